"""Fields, generations, settings and checkpoints."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stored import SAMPLES

import alifelab
from alifelab.worlds.bots.state import BOT, EMPTY, FOOD, POISON, WALL

PRESETS = ["bots/article", "bots/sensing"]


def count(world, content):
    return np.sum(world._field == content)


@pytest.mark.parametrize(
    ("preset", "changes", "shape", "bots", "food", "walls"),
    [
        ("bots/article", {}, (22, 32), 32, 50, 104),
        ("bots/article", {"height": 40}, (42, 62), 144, 200, 204),
        ("bots/sensing", {}, (26, 47), 64, 60, 142 + 16),
    ],
)
def test_the_field_has_the_originals_numbers(preset, changes, shape, bots, food, walls):
    world = alifelab.load(preset, changes, seed=1)
    assert world.picture().shape[:2] == shape
    assert [count(world, kind) for kind in (BOT, FOOD, POISON, WALL)] == [bots, food, food, walls]


@given(
    preset=st.sampled_from(PRESETS),
    seed=st.integers(0, 1000),
    height=st.integers(6, 20),
    width=st.integers(9, 20),
    inner_walls=st.integers(0, 3),
    cells_per_bot=st.integers(3, 6),
    cells_per_food=st.sampled_from([0, 4, 12]),
    cells_per_poison=st.sampled_from([0, 6, 12]),
    copies=st.integers(2, 8),
    bots_per_mutant=st.integers(0, 3),
    selection=st.booleans(),
)
def test_the_books_balance(preset, seed, **changes):
    world = alifelab.load(preset, changes, seed=seed)
    settings, walls = world.settings, world._field == WALL
    for _ in range(5):
        row = world.step(23).row()
        assert settings.survivors < row["alive"] == count(world, BOT) <= settings.bots
        assert (row["food"], row["poison"]) == (count(world, FOOD), count(world, POISON))
        assert row["food"] + row["poison"] == settings.food + settings.poison
        assert row["food"] >= settings.food
        assert np.array_equal(world._field == WALL, walls)
    lifetimes = world.generations()["lifetime"]
    assert (lifetimes.sum(), lifetimes.max()) == (world.steps, row["best_lifetime"])
    assert len(lifetimes) == row["generation"] + 1
    assert world.fork().row() == row


@pytest.mark.parametrize(("preset", "mutants"), [("bots/article", 1), ("bots/sensing", 8)])
def test_each_survivor_leaves_eight_copies_and_mutants_differ_in_one_gene(preset, mutants):
    world = alifelab.load(preset, seed=2)
    while not world.row()["generation"]:
        before = world.population()["genes"].to_numpy()
        world.step()
    born = world.population()
    differences = (born["genes"].to_numpy()[:, None] != before).sum(axis=2)
    assert differences.min(axis=1).tolist() == born["mutant"].cast(int).to_list()
    assert set(np.bincount(differences.argmin(axis=1))) - {0} == {8}
    assert born["mutant"].sum() == world.row()["mutants"] == mutants
    assert set(born["health"]) == {world.settings.start_health}
    colours = {True: set(), False: set()}
    for x, y, mutant in born.select("x", "y", "mutant").rows():
        colours[mutant].add(world.picture()[y, x].tobytes())
    assert len(colours[True]) == len(colours[False]) == 1
    assert colours[True] != colours[False]


def test_generation_ends_within_the_sweep_in_which_all_would_starve():
    world = alifelab.load("bots/article", first_genes=[8], start_health=1, commands_per_turn=1)
    row = world.step().row()
    assert (row["generation"], row["commands"], row["last_lifetime"]) == (1, 28, 1)


@pytest.mark.parametrize("typed", [[3, 39, 0], "3,39,0", "3 39 0", "[3, 39, 0]"])
def test_first_genes_begin_every_founder(typed):
    world = alifelab.load("bots/article", first_genes=typed, seed=1)
    genes = world.population()["genes"].to_numpy()
    assert (genes[:, :3] == [3, 39, 0]).all()
    assert set(genes[:, 3:].flat) == set(range(40))


def test_cell_shows_a_bots_genes_and_pointer():
    world = alifelab.load("bots/sensing", seed=1).step(3)
    for bot in world.population().to_dicts():
        assert world.cell(bot["x"], bot["y"]) == bot | {"content": "bot"}
    assert len(bot["genes"]) == 64
    assert world.cell(0, 3) == {"x": 0, "y": 3, "content": "wall"}


def test_live_changes_act_and_fixed_ones_are_refused():
    world = alifelab.load("bots/sensing", seed=1)
    row = world.set(cells_per_food=4, start_health=5, max_health=20).step().row()
    assert row["food"] >= 270
    assert row["mean_health"] <= 19
    with pytest.raises(alifelab.AlifelabError, match="height cannot change"):
        world.set(height=30)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"first_genes": 40}, "first_genes: a gene is 0 to 39"),
        ({"first_genes": [-1]}, "first_genes: a gene is 0 to 39"),
        ({"first_genes": [1] * 11}, "at most 10 genes"),
        ({"height": 3000}, "over the limit of 4,000,000 cells"),
        ({"height": 5}, "too small for 8 bots"),
        ({"cells_per_food": 1}, "would fill over 90%"),
        ({"inner_walls": 11}, "has room for 10"),
        ({"max_health": 9}, "start_health is over max_health"),
    ],
)
def test_impossible_settings_are_refused(changes, message):
    with pytest.raises(alifelab.AlifelabError, match=message):
        alifelab.load("bots/article", changes)


@pytest.mark.parametrize(
    ("name", "index", "value", "message"),
    [
        ("field", (0, 4), EMPTY, "wall has a gap"),
        ("field", (4, 4), 9, "field is out of range"),
        ("field", np.s_[1:19], WALL, "would fill"),
        ("bots.cell", 0, 10**6, "not where the field has them"),
        ("bots.genes", (31, 5), 40, "genes is out of range"),
        ("bots.pointer", 0, 64, "pointer is out of range"),
        ("bots.health", 0, 0, "health is out of range"),
        ("clock.alive", 0, 4, "alive is out of range"),
        ("clock.generation", 0, 7, "lifetimes has the wrong shape"),
    ],
)
def test_damaged_checkpoint_is_refused(tmp_path, name, index, value, message):
    path = tmp_path / "saved.npz"
    alifelab.load("bots/article", seed=1).save(path)
    with np.load(path) as archive:
        arrays = dict(archive)
    arrays[name][index] = value
    np.savez(path, **arrays)
    with pytest.raises(alifelab.AlifelabError, match=message):
        alifelab.load(path)


def test_checkpoint_of_the_first_format_still_opens():
    world = alifelab.load(SAMPLES / "bots-1.npz")
    assert world.generations()["lifetime"].to_list() == [35] * 7 + [45, 10]
    assert world._bots["mutant"].tolist() == [False] * 7 + [True]
    assert world.cell(8, 2)["health"] == 25
    assert world.step(100).row()["generation"] > 8


def test_a_built_wall_has_no_holes():
    world = alifelab.load("bots/sensing", seed=1, inner_walls=0, bots_per_mutant=0)
    line = [(11 + step, 1 + step) for step in range(24)]
    on_bots = world.population().select("x", "y").rows()[:3]
    world.build_wall(line + on_bots).fork()
    assert {world.cell(*place)["content"] for place in line + on_bots} == {"wall"}
    world.set_genes([1, 1, 1, 1, 1, 1, 3, 3, 3, 3, 3, 3, 25])
    for x, y in world.population().select("x", "y").rows():
        one = world.fork().follow(x, y).step(8)
        end = one.followed() or one.fate()
        assert (end["x"] - end["y"] > 10) == (x - y > 10)


@pytest.mark.parametrize(
    ("content", "cause", "step"),
    [("empty", "hunger", 10), ("poison", "poison", 1), ("wall", "walking into a wall", 2)],
)
def test_a_followed_bots_fate_is_known_long_after(content, cause, step):
    world = alifelab.load("bots/article", seed=1, cells_per_food=0, cells_per_poison=0)
    x, y = world.set(food_gain=100).population().select("x", "y").row(0)
    around = [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    world.set_genes([8] * 64).set_genes(
        [{"empty": 8, "poison": 16, "wall": 0}[content]] * 64, (x, y)
    )
    assert world.paint(around, content).follow(x, y).fate() is None
    assert world.step(500).fate() == {"step": step, "x": x, "y": y, "cause": cause}


def test_a_wall_map_is_checked():
    world = alifelab.load("bots/article", wall_map=".\n..##")
    assert [world.cell(x, 2)["content"] == "wall" for x in (2, 3, 4, 5)] == [
        False,
        True,
        True,
        False,
    ]
    with pytest.raises(alifelab.AlifelabError, match="row 2 has 'x'"):
        alifelab.load("bots/article", wall_map="#\n.x#")
    with pytest.raises(alifelab.AlifelabError, match="open cells"):
        alifelab.load("bots/article", wall_map=("#" * 99 + "\n") * 99)
