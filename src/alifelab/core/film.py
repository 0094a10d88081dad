"""Joining a run's frames into a GIF or MP4."""

import math
from pathlib import Path

import numpy as np

from alifelab.core.pictures import BACKGROUND, DISPLAY_SIDE

FRAMES_PER_SECOND = 20
MAX_FRAMES = 600  # A GIF is held in memory as it is made.


def frame_interval(wanted: int, steps: int) -> int:
    """Double the steps between frames as often as it takes to stay within MAX_FRAMES."""
    return wanted << (steps // (wanted * MAX_FRAMES)).bit_length()


def write_film(frames: list[Path], path: Path, kind: str) -> None:
    """Frames are fitted to the last one's shape, since some worlds grow."""
    from PIL import Image, ImageOps

    with Image.open(frames[-1]) as last:
        shrink = max(max(last.size) / (2 * DISPLAY_SIDE), 1)
        # Video codecs want even sides.
        width, height = (2 * math.ceil(side / shrink / 2) for side in last.size)

    def fitted(frame: Path) -> Image.Image:
        with Image.open(frame) as image:
            return ImageOps.pad(image, (width, height), Image.Resampling.NEAREST, BACKGROUND)

    if kind == "gif":
        images = (fitted(frame).quantize(method=Image.Quantize.FASTOCTREE) for frame in frames)
        milliseconds = 1000 // FRAMES_PER_SECOND
        next(images).save(
            path, "GIF", save_all=True, append_images=images, duration=milliseconds, loop=0
        )
        return
    import imageio_ffmpeg

    video = imageio_ffmpeg.write_frames(
        path, (width, height), fps=FRAMES_PER_SECOND, macro_block_size=2, quality=7,
        output_params=["-f", "mp4"],
    )  # fmt: skip
    video.send(None)
    for frame in frames:
        video.send(np.asarray(fitted(frame)))
    video.close()
