"""A run's frames, and joining them into a GIF or MP4. Frames are enlarged only at the very end."""

import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from alifelab.core.kernels import Array
from alifelab.core.pictures import BACKGROUND, DISPLAY_SIDE, Indexed, enlargement, palette

if TYPE_CHECKING:
    from PIL.Image import Image

Size = tuple[int, int]

FRAMES_PER_SECOND = 20
MAX_FRAMES = 600
_CLEAR = 255  # The colour of a GIF through which the frame before shows.


def frame_interval(wanted: int, steps: int) -> int:
    """Double the steps between frames as often as it takes to stay within MAX_FRAMES."""
    return wanted << (steps // (wanted * MAX_FRAMES)).bit_length()


def frame_png(drawing: Array | Indexed, kind: str) -> bytes:
    """Return a frame for a film of that kind."""
    from PIL import Image

    if isinstance(drawing, Indexed):
        image = Image.fromarray(drawing.pixels)
        image.putpalette(drawing.palette.tobytes())
    else:
        image = _paletted(Image.fromarray(drawing)) if kind == "gif" else Image.fromarray(drawing)
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def write_film(frames: Sequence[Path | IO[bytes]], path: Path, kind: str) -> None:
    """Frames are fitted to the last one's shape, since some worlds grow."""
    from PIL import Image

    sizes = []
    for frame in frames:
        with Image.open(frame) as image:
            sizes.append(image.size)
    scale = min(enlargement(sizes[-1]), 2 * DISPLAY_SIDE / max(sizes[-1]))
    width, height = (math.ceil(side * scale) for side in sizes[-1])
    size = sizes[-1] if scale >= 1 and len(set(sizes)) == 1 else (width, height)

    def fitted(frame: Path | IO[bytes]) -> Image.Image:
        with Image.open(frame) as image:
            return image.copy() if image.size == size else _padded(image, size)

    (_write_gif if kind == "gif" else _write_mp4)(map(fitted, frames), path, size, width // size[0])


def _padded(image: "Image", size: Size) -> "Image":
    """A palette with room for the margin's colour is kept, which saves making another."""
    from PIL import Image, ImageOps

    if image.mode != "P" or (spare := int(np.asarray(image).max()) + 1) > _CLEAR:
        return ImageOps.pad(image.convert("RGB"), size, Image.Resampling.NEAREST, BACKGROUND)
    image.putpalette([*(image.getpalette() or [])[: 3 * spare], *palette(BACKGROUND)[0]])
    return ImageOps.pad(image, size, Image.Resampling.NEAREST, spare)


def _paletted(image: "Image") -> "Image":
    from PIL.Image import Quantize

    return image if image.mode == "P" else image.quantize(_CLEAR, Quantize.FASTOCTREE)


def _write_gif(images: Iterable["Image"], path: Path, size: Size, zoom: int) -> None:
    """Pillow's own writer would hold every frame, and compare them only when enlarged."""
    from PIL import GifImagePlugin, Image

    shown = np.zeros(size[::-1], np.uint32)  # No colour is 0, since each is opaque.
    options = {"duration": 1000 // FRAMES_PER_SECOND, "disposal": 1, "include_color_table": True}
    with path.open("wb") as file:
        screen = Image.new("P", (size[0] * zoom, size[1] * zoom))
        file.writelines(GifImagePlugin.getheader(screen, info={"loop": 0})[0])
        for image in map(_paletted, images):
            pixels, colours = np.array(image), np.asarray(image.convert("RGBA")).view("u4")[..., 0]
            same, shown = colours == shown, colours
            clear = pixels.max() < _CLEAR and 2 * np.count_nonzero(same) > same.size
            if clear:
                np.putmask(pixels, same, _CLEAR)
            rows, columns = _changed_span(same.all(axis=1)), _changed_span(same.all(axis=0))
            patch = Image.fromarray(pixels[rows, columns].repeat(zoom, 1).repeat(zoom, 0))
            patch.putpalette(bytes(image.getpalette() or ()).ljust(3 * 256, b"\0"))
            corner = columns.start * zoom, rows.start * zoom
            overlay = {"transparency": _CLEAR} if clear else {}
            file.writelines(GifImagePlugin.getdata(patch, corner, **options, **overlay))
        file.write(b";")


def _changed_span(same: Array) -> slice:
    """A frame in which nothing changes still needs a pixel."""
    changed = np.flatnonzero(~same).tolist() or [0]
    return slice(changed[0], changed[-1] + 1)


def _write_mp4(images: Iterable["Image"], path: Path, size: Size, zoom: int) -> None:
    import imageio_ffmpeg

    width, height = (2 * math.ceil(side * zoom / 2) for side in size)  # Codecs want even sides.
    scaling = f"scale={width}:{height}:flags=neighbor+full_chroma_inp"
    video = imageio_ffmpeg.write_frames(
        path, size, fps=FRAMES_PER_SECOND, macro_block_size=1, quality=7,
        output_params=["-vf", scaling, "-preset", "superfast", "-f", "mp4"],
    )  # fmt: skip
    video.send(None)
    for image in images:
        video.send(image.convert("RGB").tobytes())
    video.close()
