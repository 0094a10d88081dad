"""The bugs' rules one at a time, their walks against theory, and what they evolve."""

import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stored import SAMPLES, stored_arrays

from alifelab import AlifelabError, load
from alifelab.core.checkpoint import read_checkpoint, write_checkpoint

WINDROSE = [(2, 0), (1, 2), (-1, 2), (-2, 0), (-1, -2), (1, -2)]  # The book's Table 2-1.
BARREN = {"first_food": 0, "food_growth": 0}
LONG_LIVED = {"max_energy": 10**6, "split_energy": 10**6, "split_age": 10**9}
SMALL = {"width": 31, "height": 19, "first_bugs": 10, "food_growth": 0.001}
SEEDS = range(5)


def even(seed=1, **changes):
    return load("bugs/palmiter", changes, seed=seed)


def share(bugs, habit):
    return (bugs["habit"] == habit).mean()


@pytest.mark.parametrize("seed", SEEDS)
def test_even_food_breeds_cruisers(seed):
    world = even(seed)
    assert share(world.population(), "jitterer") == 1
    row = world.step(world.planned_steps()).row()
    assert row["cruisers"] > 0.95 * row["bugs"]
    assert row["straight_chance"] > 0.8


@pytest.mark.parametrize("seed", SEEDS)
def test_a_garden_breeds_twirlers_inside_and_cruisers_outside(seed):
    world = load("bugs/garden", seed=seed)
    bugs = world.step(world.planned_steps()).population()
    inside, outside = bugs.filter("in_garden"), bugs.filter(~pl.col("in_garden"))
    assert share(inside, "twirler") > 0.75
    assert share(outside, "cruiser") > 0.75
    row = world.row()
    assert row["garden_bugs"] == len(inside)
    assert row["garden_twirlers"] == (inside["habit"] == "twirler").sum()
    assert row["twirlers"] == (bugs["habit"] == "twirler").sum()


def test_twirlers_die_out_when_their_garden_goes():
    world = load("bugs/garden", seed=1).step(50_000)
    assert world.row()["twirlers"] > 50
    assert world.set(garden_radius=0).step(5000).row()["twirlers"] == 0


def test_nothing_evolves_without_mutation():
    bugs = even(mutation=0).step(10_000).population()
    assert bugs["generation"].min() > 0
    assert (bugs["genes"].to_numpy() == 5).all()


def test_turns_follow_their_weights_and_moves_the_windrose():
    genes = np.array([0, 4, 1, 3, 2, 5])
    world = even(first_bugs=20_000, first_genes=genes.tolist(), **BARREN, **LONG_LIVED)
    before, after = world.population(), world.step(1).population()
    turns = np.bincount((after["direction"] - before["direction"]).to_numpy() % 6)
    expected = 20_000 * 2**genes / (2**genes).sum()
    assert (abs(turns - expected) < 4 * np.sqrt(expected)).all()
    moved = before["x", "y"].to_numpy() + np.array(WINDROSE)[after["direction"].to_numpy()]
    assert (after["x", "y"].to_numpy() == moved % (360, 240)).all()


@pytest.mark.parametrize(
    ("genes", "habit"),
    [
        ([5, 5, 5, 5, 5, 5], "jitterer"),
        ([4, 0, 0, 0, 0, 0], "cruiser"),
        ([0, 4, 0, 0, 0, 4], "cruiser"),  # A zigzag.
        ([0, 6, 0, 0, 0, 0], "twirler"),  # A wide circle.
        ([0, 0, 4, 0, 0, 0], "twirler"),
    ],
)
def test_roaming_predicts_how_far_bugs_get(genes, habit):
    world = even(
        width=1000, height=1000, first_bugs=3000, first_genes=genes, **BARREN, **LONG_LIVED
    )
    before, after = world.population(), world.step(600).population()
    offsets = (after["x", "y"].to_numpy() - before["x", "y"].to_numpy() + 500) % 1000 - 500
    hexagonal = offsets * (1 / 2, math.sqrt(3) / 4)  # Here every move has length 1.
    spread = (hexagonal**2).sum(axis=1).mean() / 600
    assert spread == pytest.approx(after["roaming"][0], rel=0.1)
    assert after["habit"][0] == habit


@given(st.integers(0, 2**32), st.integers(8, 40), st.integers(8, 40), st.floats(0.1, 1))
def test_energy_is_food_eaten_less_moves_made(seed, width, height, food):
    field = {"width": width, "height": height, "first_food": food, "food_growth": 0}
    world = even(seed, first_bugs=5, split_age=3, max_energy=10**6, **field)
    energy, crumbs, moves = world.population()["energy"].sum(), world.row()["food"], 0
    for _ in range(20):
        moves += world.row()["bugs"]
        world.step(1)
    eaten = crumbs - world.row()["food"]
    assert world.population()["energy"].sum() == energy + 40 * eaten - moves
    assert world.row()["food"] == world.fork().row()["food"]  # A fork counts afresh.


def test_a_bug_clears_nine_cells_and_stores_no_more_than_it_can():
    world = even(first_bugs=1, first_food=1, food_growth=0, max_energy=450).step(1)
    assert (world.row()["food"], world.row()["energy"]) == (360 * 240 - 9, 450)
    x, y = world.population()["x", "y"].row(0)
    corner, beyond = world.cell((x + 1) % 360, (y - 1) % 240), world.cell((x + 2) % 360, y)
    assert (corner["food"], [bug["energy"] for bug in corner["bugs"]]) == (False, [450])
    assert (beyond["food"], beyond["bugs"]) == (True, [])


@given(st.integers(0, 2**32), st.integers(8, 20), st.integers(8, 20))
def test_exactly_the_food_under_a_bug_goes(seed, width, height):
    world = even(seed, width=width, height=height, first_bugs=3, first_food=0.1, food_growth=0)
    for _ in range(5):
        expected = world._crumbs()
        for x, y in world.step(1).population()["x", "y"].rows():
            expected[np.ix_(np.arange(y - 1, y + 2) % height, np.arange(x - 1, x + 2) % width)] = 0
        assert (world._crumbs() == expected).all()


def test_starvation_ends_the_world():
    world = even(**BARREN).step(1000)
    assert (world.steps, world.ended) == (200, "every bug has starved")
    assert world.row()["bugs"] == len(world.population()) == len(world.fork().population()) == 0
    assert all(world.picture(colouring).any() for colouring in world.colourings)


def test_splitting_waits_for_age_halves_energy_and_changes_one_gene():
    world = even(first_bugs=30, food_growth=1, split_age=20)
    assert world.step(19).row()["bugs"] == 30
    bugs = world.step(1).population()
    assert bugs["energy", "age", "generation"].rows() == [(300, 0, 1)] * 60
    assert (abs(bugs["genes"].to_numpy() - 5).sum(axis=1) == 1).all()


def test_splitting_stops_when_the_field_is_full():
    world = even(**SMALL | {"food_growth": 1}, split_age=1).step(500)
    assert world.row()["bugs"] == 31 * 19 // 4


@pytest.mark.parametrize("radius", [0, 100])
def test_food_falls_at_its_rate(radius):
    growth = {"food_growth": 0.00003 * (not radius), "garden_growth": 0.00003}
    world = even(first_bugs=1, first_food=0, garden_radius=radius, **growth, **LONG_LIVED)
    area = math.pi * radius**2 if radius else 360 * 240
    assert world.step(1000).row()["food"] == pytest.approx(area * -math.expm1(-0.03), rel=0.1)


def test_cruisers_are_blue_and_twirlers_orange():
    for genes, strongest in (([9, 0, 0, 0, 0, 0], 2), ([0, 0, 9, 0, 0, 0], 0)):
        world = even(first_bugs=1, first_genes=genes).step(30)
        x, y = world.population()["x", "y"].row(0)
        assert world.picture()[y, x].argmax() == strongest


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"width": 5000}, "width.*4096"),
        ({"first_bugs": 10**6}, "first_bugs can be at most 21600"),
        ({"garden_radius": 120}, "garden_radius can be at most 119"),
        ({"split_energy": 601}, "above max_energy"),
        ({"first_genes": [1, 2, 3]}, "first_genes"),
        ({"first_genes": [11] * 6}, "first_genes"),
        ({"food_growth": math.nan}, "food_growth"),
    ],
)
def test_bad_settings_are_refused(changes, message):
    with pytest.raises(AlifelabError, match=message):
        even(**changes)


def test_the_field_cannot_be_resized_while_running():
    with pytest.raises(AlifelabError, match="width cannot change"):
        even().set(width=100)


@pytest.mark.parametrize(
    ("name", "value"), [("x", 31), ("y", -1), ("genes", 11), ("path", 6 << 9), ("energy", 0)]
)
def test_a_damaged_checkpoint_is_refused(tmp_path, name, value):
    path, world = tmp_path / "saved.npz", even(**SMALL).step(5)
    world.save(path)
    arrays = stored_arrays(world)
    arrays[f"bugs.{name}"][0] = value
    write_checkpoint(path, read_checkpoint(path)[0], arrays)
    with pytest.raises(AlifelabError, match=f"bugs.{name} is out of range"):
        load(path)


def test_a_format_1_checkpoint_goes_on_as_a_fresh_run_does():
    saved = load(SAMPLES / "bugs-1.npz")
    fresh = type(saved)(saved.settings, saved.seed).step(saved.steps + 500)
    assert saved.step(500).population().equals(fresh.population())
    assert len(fresh.population())


def test_a_followed_bugs_fate_is_known_long_after():
    world = load("bugs/palmiter", seed=1, first_food=0, food_growth=0).follow(9, 9)
    watched = world.fork().follow(9, 9)
    while one := watched.followed():
        last = one
        watched.step()
    fate = world.step(10_000).fate()
    assert fate == watched.fate() and (fate["step"], last["energy"]) == (watched.steps, 1)
    assert abs(fate["y"] - last["y"]) % world.settings.height <= 2


def test_genes_go_to_a_row_that_numpy_has_picked():
    world, genes = load("bugs/palmiter", seed=1), [10, 0, 0, 0, 0, 0]
    row = world.population()["x"].to_numpy().argmax()
    assert np.flatnonzero(world.set_genes(genes, row).population()["habit"] == "cruiser") == [row]
    with pytest.raises(AlifelabError, match="no bug in row 200"):
        world.set_genes(genes, np.int64(200))
