"""Each command, on a field laid out by hand, against the numbers of the originals."""

import numpy as np
import pytest

import alifelab
from alifelab.worlds.bots.state import BOT, CONTENTS, EMPTY, WALL

CODES = {name: code for code, name in CONTENTS.items()}
AROUND = [(5, 4), (6, 4), (6, 5), (6, 6), (5, 6), (4, 6), (4, 5), (4, 4)]  # Clockwise from north.
HOME, NORTH = (5, 5), AROUND[0]


def one_turn(rules, genes, things=(), *, heading=0, health=50, commands=1):
    """The bot at HOME takes a turn. The others spin in the bottom row, and nothing is topped up."""
    world = alifelab.load(
        f"bots/{rules}",
        {"height": 12, "width": 12, "inner_walls": 0, "cells_per_food": 0, "cells_per_poison": 0},
        commands_per_turn=commands,
        seed=1,
    )
    field, bots = world._field, world._bots
    field[field != WALL] = EMPTY
    bots["cell"] = [5 * 14 + 5, *(12 * 14 + x for x in range(1, 8))]
    field.flat[bots["cell"]] = BOT
    bots["genes"] = 8 if rules == "article" else 24
    bots["genes"][0] = np.resize(genes, 64)
    bots["heading"][0], bots["health"][0], bots["strain"][0] = heading, health, -1
    for (x, y), content in dict(things).items():
        field[y, x] = CODES[content]
    rows = world.step().population().filter(strain=-1).to_dicts()
    return world, rows and rows[0] | {"place": (rows[0]["x"], rows[0]["y"])}


@pytest.mark.parametrize(
    ("gene", "ahead", "place", "change", "left"),
    [
        (0, "empty", NORTH, 0, "bot"),
        (0, "food", NORTH, 10, "bot"),
        (0, "poison", NORTH, -15, "bot"),
        (0, "wall", HOME, -5, "wall"),
        (0, "bot", HOME, -3, "bot"),
        (16, "food", HOME, 10, "empty"),
        (16, "poison", HOME, -15, "empty"),
        (16, "wall", HOME, 0, "wall"),
        (16, "bot", HOME, 0, "bot"),
        (24, "food", HOME, 10, "empty"),
        (24, "poison", HOME, 15, "empty"),
        (24, "wall", HOME, 0, "wall"),
        (32, "food", NORTH, 10, "bot"),
        (32, "poison", NORTH, -15, "bot"),
        (32, "wall", AROUND[1], 0, "wall"),
        (32, "bot", AROUND[1], 0, "bot"),
    ],
)
def test_article_command(gene, ahead, place, change, left):
    world, bot = one_turn("article", [gene], {NORTH: ahead})
    assert (bot["place"], bot["health"], bot["pointer"]) == (place, 49 + change, gene + 1)
    assert CONTENTS[world._field[4, 5]] == left


@pytest.mark.parametrize(
    ("gene", "ahead", "place", "change", "left", "pointer"),
    [
        (0, "wall", HOME, 0, "wall", 2),
        (0, "bot", HOME, 0, "bot", 3),
        (0, "food", NORTH, 10, "bot", 4),
        (0, "empty", NORTH, 0, "bot", 5),
        (8, "poison", HOME, 0, "food", 1),
        (8, "wall", HOME, 0, "wall", 2),
        (8, "food", HOME, 10, "empty", 4),
        (8, "empty", HOME, 0, "empty", 5),
        (16, "poison", HOME, 0, "poison", 1),
        (16, "bot", HOME, 0, "bot", 3),
        (16, "food", HOME, 0, "food", 4),
        (24, "food", HOME, 0, "food", 1),
        (32, "food", HOME, 0, "food", 32),
        (63, "food", HOME, 0, "food", 63),
    ],
)
def test_sensing_command(gene, ahead, place, change, left, pointer):
    world, bot = one_turn("sensing", [gene], {NORTH: ahead})
    assert (bot["place"], bot["health"], bot["pointer"]) == (place, 49 + change, pointer)
    assert CONTENTS[world._field[4, 5]] == left


@pytest.mark.parametrize("rules", ["article", "sensing"])
@pytest.mark.parametrize("direction", range(8))
def test_directions_count_clockwise_from_the_heading(rules, direction):
    assert one_turn(rules, [direction], heading=3)[1]["place"] == AROUND[(3 + direction) % 8]
    turn = (8 if rules == "article" else 24) + direction
    assert one_turn(rules, [turn], heading=3)[0]._bots["heading"][0] == (3 + direction) % 8


@pytest.mark.parametrize(
    ("rules", "ending", "values"),
    [("article", [*range(8), *range(32, 40)], 40), ("sensing", range(16), 64)],
)
def test_which_commands_end_the_turn(rules, ending, values):
    for gene in range(values):
        world, _ = one_turn(rules, [gene], commands=10)
        assert world.row()["commands"] - 7 * 10 == (1 if gene in ending else 10)


def test_hemmed_in_bot_walks_safely_nowhere():
    _, bot = one_turn("article", [34], dict.fromkeys(AROUND, "wall"))
    assert (bot["place"], bot["heading"], bot["health"]) == (HOME, "north", 49)


def test_only_sensing_health_is_capped():
    assert one_turn("article", [0], {NORTH: "food"}, health=95)[1]["health"] == 104
    assert one_turn("sensing", [0], {NORTH: "food"}, health=95)[1]["health"] == 99


@pytest.mark.parametrize(
    ("rules", "genes", "health"),
    [("sensing", [0], 100), ("article", [8], 1), ("article", [16, 25], 15)],
    ids=["stepping on poison", "starving", "no meal after a fatal one"],
)
def test_deaths(rules, genes, health):
    things = {NORTH: "poison", AROUND[1]: "food"}
    world, bot = one_turn(rules, genes, things, health=health, commands=10)
    assert not bot
    assert world.row()["alive"] == np.sum(world._field == BOT) == 7
