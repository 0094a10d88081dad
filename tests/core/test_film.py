import io

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

import alifelab
from alifelab.core.film import frame_png, write_film
from alifelab.core.pictures import to_image, to_png


def film_of(world, path, steps):
    """Return the pictures that it should show."""
    frames, pictures = [], []
    for count in steps:
        frames.append(io.BytesIO(frame_png(world.step(count).drawing(), path.suffix[1:])))
        pictures.append(np.asarray(to_image(world.picture())))
    write_film(frames, path, path.suffix[1:])
    return pictures


def shown(path):
    with Image.open(path) as film:
        return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(film)]


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("ca/life", {"width": 50, "height": 31}),
        ("ca/rug", {"width": 50, "height": 31, "start": "random"}),  # It uses all 256 colours.
        ("bots/article", {}),
    ],
)
def test_a_gif_shows_exactly_the_pictures(tmp_path, preset, changes):
    path = tmp_path / "film.gif"
    pictures = film_of(alifelab.load(preset, changes, seed=1), path, [0, 1, 0, 200, 1, 1])
    assert np.array_equal(shown(path), pictures)


def test_a_growing_world_is_fitted_to_its_last_frame(tmp_path):
    path = tmp_path / "film.gif"
    pictures = film_of(alifelab.load("turmite/langton"), path, [0, 500, 11_000])
    frames = shown(path)
    assert [frame.shape for frame in frames] == [pictures[-1].shape] * 3
    assert np.array_equal(frames[-1], pictures[-1])
    assert np.array_equal(np.unique(frames[1]), np.unique(pictures[1]))


def test_enlarged_frames_of_an_earlier_version_join_the_film(tmp_path):
    world, path = alifelab.load("bots/article", seed=1), tmp_path / "film.gif"
    frames = to_png(world.picture()), frame_png(world.drawing(), "gif")
    write_film(list(map(io.BytesIO, frames)), path, "gif")
    assert np.array_equal(shown(path), [np.asarray(to_image(world.picture()))] * 2)


def test_an_mp4_is_close_to_the_pictures(tmp_path):
    path = tmp_path / "film.mp4"
    pictures = np.array(film_of(alifelab.load("bots/article", seed=1), path, [0, 50, 50]))
    _, *frames = imageio_ffmpeg.read_frames(path)
    decoded = np.frombuffer(b"".join(frames), np.uint8).reshape(pictures.shape)
    assert np.abs(decoded.astype(int) - pictures).mean() < 3
