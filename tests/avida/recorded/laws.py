"""The three laws, for any Avida folder."""

import json

from avida.recorded.harness import write_folder
from stored import EVERY, outcome, reopened

import alifelab


def look(world):
    """In every way that replays organisms."""
    corner = min(1, *(side - 1 for side in world.picture().shape[:2]))
    json.dumps([world.row(), world.cell(0, 0), world.cell(corner, corner)])
    world.population()
    return world


def check_pauses(run, at_once, looking, resuming):
    """`run(steps, pause)` pauses after every so many steps, and returns its outcome."""
    assert run(at_once, lambda world: world) == run(looking, look) == run(resuming, reopened)


def check_the_laws(case, tmp_path, refusals=()):
    """A run may stop at one of `refusals`, if it does so however it is run."""
    folder = write_folder(case, tmp_path / "folder")

    def run(steps, pause):
        world = alifelab.load(folder, EVERY, seed=1)
        for _ in range(0, 24, steps):
            try:
                world.step(steps)
            except refusals as refusal:
                return str(refusal)
            world = pause(world)
        return outcome(world)

    check_pauses(run, 24, 1, 6)
