"""Runs of equal cells along rows: the form in which cells pass between files and boards."""

import numpy as np

from alifelab.core.kernels import Array, inline

RUN = np.dtype([("x", "i8"), ("y", "i8"), ("length", "i8"), ("state", "u1")])
FARTHEST = 10**15  # No coordinate read from a file or a user is larger.


@inline
def note_run(runs: Array, count: int, x: int, y: int, length: int, state: int) -> int:
    """Store a run if there is room, so that a first pass can count them. Return the new count."""
    if count < len(runs):
        run = runs[count]
        run.x, run.y, run.length, run.state = x, y, length, state
    return count + 1


def moved(runs: Array, across: int, down: int) -> Array:
    """Works in place."""
    runs["x"] += across
    runs["y"] += down
    return runs


def extent(runs: Array) -> tuple[int, int, int, int]:
    """Return left, top, width and height."""
    if not len(runs):
        return 0, 0, 0, 0
    left, top = int(runs["x"].min()), int(runs["y"].min())
    right, bottom = int((runs["x"] + runs["length"]).max()), int(runs["y"].max()) + 1
    return left, top, right - left, bottom - top
