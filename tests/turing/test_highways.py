"""Highways that are skipped, against the same turmites when they walk every step."""

import numpy as np
import pytest
from stored import reopened, stored_bytes

from alifelab import AlifelabError, load
from alifelab.worlds.turing import highways
from alifelab.worlds.turing.highway import Highway
from alifelab.worlds.turing.plane import MOVE, SIDE, TILE, TURMITE, Plane
from alifelab.worlds.turing.turmites import TurmiteWorld

STAIRS = "<1BX23> <2BX11> <1XX10> <2XB20>"


class Walked(TurmiteWorld):
    shortcuts = False


def walked(world):
    """The same world, from its start."""
    plain = Walked(world.settings, world.seed).step(world.steps)
    assert plain._highways is None
    return plain


def seen(world):
    """All but the memory, which is less on a highway."""
    picture = world.picture()
    spots = np.argwhere(picture[:, :, 2] != picture[0, 0, 2])
    cells = [world.cell(x, y) for y, x in spots[:: len(spots) // 5 + 1].tolist()]
    tables = world.population(), world.marks().sort("x", "y")
    rows = world.recorded_rows()[:, :-1].tolist()
    return rows, picture.tobytes(), cells, [table.rows() for table in tables]


def random_breed(random, scatter):
    windrose, states, colours = int(random.choice([4, 4, 6, 8, 24])), *random.integers(1, 4, 2)
    program = " ".join(
        f"<{1 + state} {colour} {random.integers(colours + 1)} {1 + random.integers(states)} "
        f"{random.integers(windrose)}>"
        for state in range(states)
        for colour in range(colours + 1)
    )
    return {"program": program, "windrose": windrose, "scatter": scatter}


@pytest.mark.parametrize(("breeds", "scatter"), [(1, 0), (2, 4), (3, 40)])
def test_random_turmites_do_as_if_they_walked(monkeypatch, breeds, scatter):
    random, skipped = np.random.default_rng(breeds), 0
    for seed in range(60):
        monkeypatch.setattr(highways, "FIRST_SEARCH", 1 << random.integers(7).item())
        crowd = [random_breed(random, scatter) for _ in range(breeds)]
        world = load("turmite/crowd", turmites=crowd, stats_every=97, seed=seed)
        steps = random.choice([70, 300, 1500]) + seed
        if world.step(steps)._highways:
            assert seen(world.fork()) == seen(walked(world)), crowd
            skipped += 1
    assert skipped > 3


def test_a_turmite_that_will_cross_a_distant_highway_is_not_skipped():
    crowd = [{"program": STAIRS}, {"program": STAIRS, "x": 50_000, "y": 4000, "direction": 2}]
    world = load("turmite/crowd", turmites=crowd, stats_every=1000)
    assert not world.step(30_000)._highways
    assert seen(world.step(120_000)) == seen(walked(world))


@pytest.mark.parametrize(("y", "is_in_the_way"), [(50_000, True), (50_003, False)])
def test_a_lone_mark_far_ahead_is_noticed(y, is_in_the_way):
    crowd = [{"program": STAIRS}, {"program": "<1BX20>", "x": 50_000, "y": y}]
    world = load("turmite/crowd", turmites=crowd, stats_every=1000)
    assert (world.step(30_000)._highways is None) == is_in_the_way
    assert seen(world.step(120_000)) == seen(walked(world))


@pytest.mark.parametrize(
    ("between", "is_endless"), [((1, 1), True), ((1, 0), False), ((1, 2), False)]
)
def test_the_cells_between_those_of_a_round_must_be_right(between, is_endless):
    """The round marks a blank cell, and then reads the one three behind it in the same lane."""
    cells = np.zeros((1, TILE), np.uint8)
    cells[0, :3] = 1, *between
    plane = Plane(np.zeros(0, TURMITE), (0, 0, SIDE, SIDE), np.zeros((1, 2), "i8"), cells)
    moves = np.array([(3, 0, 0, 0, 1), (0, 0, 1, 1, 1), (4, 0, 0, 0, 1), (1, 0, 1, 1, 1)], MOVE)
    assert bool(Highway.proved(moves, plane)) == is_endless


def test_the_laws_hold_on_a_highway():
    whole, world = load("turmite/langton").step(70_000), load("turmite/langton")
    for steps in (16_383, 1, 1, 20_000):
        snapshot = world.step(steps).snapshot()
        world.picture()
        world = reopened(world)
    assert stored_bytes(world.step(33_615)) == stored_bytes(whole)
    assert stored_bytes(world.as_of(snapshot).step(33_615)) == stored_bytes(whole)


def test_langtons_ant_goes_on_to_the_last_step():
    world = load("turmite/langton", stats_every=10**12).step(12_000)
    before, rounds = world.row(), 9 * 10**11
    after = world.step(104 * rounds).row()
    assert after["marks"] - before["marks"] == 12 * rounds
    assert after["width"] - before["width"] == 2 * rounds
    assert np.count_nonzero(world.picture("cells")[:, :, 0] > 100) > 500
    with pytest.raises(AlifelabError, match="max_megabytes allows"):
        world.marks()
    assert world.step(10**15).steps == 10**14
    assert "highways are followed only to" in world.ended
