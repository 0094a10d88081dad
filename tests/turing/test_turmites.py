"""Turmites against the book's tables, Golly and a plain simulation."""

import re
import subprocess

import numpy as np
import pytest
from golly import GOLLY, needs_gollys_files
from hypothesis import given
from hypothesis import strategies as st

from alifelab import load
from alifelab.worlds.turing.windroses import DIRECTIONS, MOVES, NAMES, WINDROSES

RADII = {4: 1, 8: 1, 6: 2, 12: 2, 16: 2, 24: 3, 32: 4, 64: 8, 128: 16}  # Table 6-2.


def marks(world):
    return {(x, y): colour for x, y, colour in world.marks().iter_rows()}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("4", "1 0 -1 0 / 0 1 0 -1"),
        ("6", "2 1 -1 -2 -1 1 / 0 2 2 0 -2 -2"),
        ("12", "2 2 1 0 -1 -2 -2 -2 -1 0 1 2 / 0 1 2 2 2 1 0 -1 -2 -2 -2 -1"),
        ("corner_cube", "2 1 -1 -2 -1 1 / 0 -2 -2 0 2 2 / 0 -1 1 0 1 -1"),
        ("edge_cube", "2 0 -1 -2 0 1 / 0 -2 -1 0 2 1 / 0 0 2 0 0 -2"),
        ("lattice", "2 2 0 -2 -2 -2 0 2 / 0 -2 -2 -2 0 2 2 2 / 0 -1 0 1 0 1 0 -1"),
    ],
)
def test_tabulated_windroses(name, changes):
    axes, rose = [list(map(int, axis.split())) for axis in changes.split("/")], NAMES.index(name)
    assert MOVES[rose, : DIRECTIONS[rose], : len(axes)].T.tolist() == axes


@pytest.mark.parametrize(("size", "radius"), RADII.items())
def test_flat_windroses_go_once_round_at_their_radius(size, radius):
    x, y, z = np.array(WINDROSES[str(size)]).T
    assert (len(x), set(np.maximum(abs(x), abs(y))), set(z)) == (size, {radius}, {0})
    assert np.all(np.diff(np.arctan2(y, x) % (2 * np.pi)) > 0)


def test_table_2_4_adds_turns_to_directions():
    def heading(direction, turn):
        world = load("turmite/stairs", program=f"<1BX1{turn}>", direction=direction)
        return world.step().population()["direction"][0]

    table = [[heading(direction, turn) for direction in range(4)] for turn in range(4)]
    assert table == [[0, 1, 2, 3], [1, 2, 3, 0], [2, 3, 0, 1], [3, 0, 1, 2]]


def test_stairs_climbs_to_the_right():
    assert marks(load("turmite/stairs").step(200)) == {
        ((n + 1) // 2, n // 2): 1 for n in range(200)
    }


def test_notations_agree():
    programs = ("rl", "{{{1, 2, 0}, {0, 8, 0}}}", "Ant = { <1BX13>, <1, X, B, 1, 1> }")
    ant, table, quintuples = (marks(load("turmite/langton", program=p).step(999)) for p in programs)
    assert ant == table == quintuples


def test_a_highway_has_period_104_and_takes_no_memory():
    world = load("turmite/langton", stats_every=10**6).step(11_000)
    before, after = world.row(), world.step(104 * 100_000).row()
    assert after["marks"] - before["marks"] == 12 * 100_000
    assert after["width"] > 200_000
    assert after["megabytes"] < 0.1
    assert max(world.picture().shape) <= 1024


def test_the_plane_has_a_limit_that_can_be_raised():
    crowd = {"count": 100, "scatter": 10_000, "stats_every": 10**6, "seed": 1}
    worlds = [load("turmite/stairs", max_megabytes=size, **crowd) for size in (1, 9)]
    assert "max_megabytes" in worlds[0].step(10**6).ended
    assert worlds[0].row()["megabytes"] <= 1
    worlds[0].set(max_megabytes=9).step(1000 - worlds[0].steps)
    assert marks(worlds[0]) == marks(worlds[1].step(1000))


def test_a_turmite_file_takes_its_windrose_from_the_settings(tmp_path):
    (tmp_path / "ring.turmite").write_text("<1, B, X, 1, 11>")
    world = load(tmp_path / "ring.turmite", windrose=12).step(100)
    assert (world.steps, world.row()["marks"], world.ended) == (12, 12, "every turmite has halted")


@st.composite
def breeds(draw):
    size = draw(st.sampled_from(list(RADII)))
    action = st.tuples(st.integers(0, 2), st.integers(1, 2), st.integers(0, size - 1))
    actions = draw(st.lists(action, min_size=5, max_size=6))
    rules = {(1 + index // 3, index % 3): action for index, action in enumerate(actions)}
    text = " ".join("<{} {} {} {} {}>".format(*key, *rule) for key, rule in rules.items())
    return rules, {
        "program": text,
        "windrose": size,
        "count": draw(st.integers(1, 2)),
        "scatter": 3,
    }


@given(st.lists(breeds(), min_size=1, max_size=3))
def test_random_crowds_match_a_plain_run(crowd):
    world = load("turmite/crowd", turmites=[breed for _, breed in crowd], seed=1)
    turmites, cells = world.population().to_dicts(), {}
    for one in turmites * 400:
        (rules, breed), place = crowd[one["breed"]], (one["x"], one["y"])
        one["halted"] |= (one["state"], cells.get(place, 0)) not in rules
        if not one["halted"]:
            cells[place], one["state"], turn = rules[one["state"], cells.get(place, 0)]
            one["direction"] = (one["direction"] + turn) % breed["windrose"]
            across, up, _ = WINDROSES[str(breed["windrose"])][one["direction"]]
            one["x"], one["y"] = one["x"] + across, one["y"] + up
    assert world.step(150).fork().step(250).population().to_dicts() == turmites
    assert marks(world.step(250)) == {place: colour for place, colour in cells.items() if colour}
    assert world.row()["marks"] == len(marks(world))


def golly_cells(pattern, steps, output, *options):
    rules = f"{GOLLY}/Rules/"
    command = ["bgolly", "-q", "-q", "-a", "RuleLoader", "-s", rules, "-m", str(steps), "-o"]
    subprocess.run([*command, output, *options, pattern], check=True, capture_output=True)
    body = "".join(line for line in output.read_text().split("\n") if line[:1] not in "#x")
    cells, x, y = {}, 0, 0
    for count, symbol in re.findall(r"(\d*)([.A-X$])", body):
        count = int(count or 1)
        if symbol.isalpha():
            cells |= {(x + n, y): ord(symbol) - ord("@") for n in range(count)}
        x, y = (0, y - count) if symbol == "$" else (x + count, y)
    return cells


@needs_gollys_files
@pytest.mark.parametrize(
    ("name", "colours", "states_on_a_colour", "program", "direction"),
    [
        ("Other-Rules/Langtons-Ant", 2, 4, "RL", 2),
        ("Turmites/LangtonsAnt_LLRR", 4, 4, "LLRR", 2),
        *((f"Turmites/{n}", 2, 8, "", 1) for n in ("ComputerArt", "FibonacciSpiral", "WormTrails")),
        *((f"Turmites/{n}", 2, 3, "", 1) for n in ("AlienCounter", "Perfectionist")),
        ("Turmites/Highway2074575", 2, 4, "", 1),
    ],
)
def test_against_golly(tmp_path, name, colours, states_on_a_colour, program, direction):
    """Golly's states above the colours are the turmite, on each colour in turn."""
    pattern, steps = GOLLY / "Patterns" / f"{name}.rle", 30_000
    program = program or re.search(r"\{\{\{.*?\}\}\}", pattern.read_text(), re.DOTALL)[0]
    world = load("turmite/langton", program=program.replace("#", ""), direction=direction)
    theirs = golly_cells(pattern, steps, tmp_path / "out.rle")
    assert_same_cells(world.step(steps), theirs, colours, states_on_a_colour)


def assert_same_cells(world, theirs, colours, states_on_a_colour):
    [head] = [place for place, state in theirs.items() if state >= colours]
    theirs[head] = (theirs[head] - colours) // states_on_a_colour
    x, y = world.population().select("x", "y").row(0)
    moved = {(a - head[0] + x, b - head[1] + y): colour for (a, b), colour in theirs.items()}
    assert marks(world) == {place: colour for place, colour in moved.items() if colour}


@needs_gollys_files
def test_a_long_highway_against_golly(tmp_path):
    pattern, steps = GOLLY / "Patterns/Other-Rules/Langtons-Ant.rle", 2**18
    world = load("turmite/langton", direction=2, stats_every=10**6).step(steps)
    theirs = golly_cells(pattern, steps, tmp_path / "out.rle", "-i", str(steps))
    assert_same_cells(world, theirs, 2, 4)
    assert world.row()["megabytes"] < 0.1
