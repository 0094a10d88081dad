"""What a world or a run stores, in forms that can be compared."""

import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

import alifelab

SAMPLES = Path(__file__).parent / "samples"
EVERY = {"stats_every": 7}  # Pauses then fall both on rows of statistics and between them.


def stored_arrays(world):
    return {name: np.array(part) for name, part in world._parts().items()}


def stored_bytes(world):
    return {name: array.tobytes() for name, array in stored_arrays(world).items()}


def outcome(world):
    """What a user can see, and the state behind it."""
    return repr(world.row()), world.picture().tobytes(), stored_bytes(world)


def reopened(world):
    with tempfile.TemporaryDirectory() as scratch:
        world.save(Path(scratch, "saved.npz"))
        return alifelab.load(Path(scratch, "saved.npz"))


def files_in(folder, *leaving_out):
    """Each file's bytes, by its path from the folder, unless that fits one of these patterns."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    named = {str(path.relative_to(folder)): path for path in paths}
    return {
        name: path.read_bytes()
        for name, path in named.items()
        if not any(fnmatchcase(name, pattern) for pattern in leaving_out)
    }
