"""Ships and periods that are not stepped, against the board that steps everything."""

import numpy as np
import pytest

import alifelab
from alifelab.worlds.automata import open_tiles
from alifelab.worlds.automata.tiles import BitTiles
from alifelab.worlds.automata.world import AutomatonWorld

GLIDER, LIGHTWEIGHT = ["010", "001", "111"], ["01001", "10000", "10001", "11110"]
SHIPS = {
    "life": [GLIDER, LIGHTWEIGHT],
    "B3/S2-i34q": [GLIDER],
    "brain": [["11", "22"]],
    "B0123478/S01234678": [GLIDER, LIGHTWEIGHT],  # Life's negative.
}


@pytest.fixture
def eager(monkeypatch):
    for name, work in (("SURVEY", 60), ("TILE", 0), ("SHIP", 0)):
        monkeypatch.setattr(open_tiles, f"WORK_FOR_A_{name}", work)


class Stepped(AutomatonWorld):
    shortcuts = False


def both(**settings):
    settings = {"edges": "open", "start": "blank", "stats_every": 37, "seed": 1} | settings
    flying = alifelab.load("ca/life", **settings)
    stepped = Stepped(flying.settings, flying.seed)
    assert type(stepped.fork()._board) is BitTiles
    return flying, stepped


def scatter(worlds, random, shapes, reach):
    cells = np.array([list(map(int, row)) for row in shapes[random.integers(len(shapes))]])
    cells = np.rot90(cells.T if random.integers(2) else cells, random.integers(4))
    rle = "$".join("".join(".AB"[state] for state in row) for row in cells) + "!"
    place = random.integers(-reach, reach, 2)
    for each in worlds:
        each.paste(rle, *place)


def assert_same(flying, stepped):
    assert flying.recorded_rows().tolist() == stepped.recorded_rows().tolist()
    assert (flying.ended, flying.rle()) == (stepped.ended, stepped.rle())


@pytest.mark.parametrize("rule", SHIPS)
def test_random_fleets_fly_and_collide_as_if_stepped(eager, rule):
    random, lifted = np.random.default_rng(1), 0
    for _ in range(8):
        worlds, reach = both(rule=rule), random.choice([12, 40, 300])
        for _ in range(3):
            for _ in range(random.integers(1, 4)):
                scatter(worlds, random, SHIPS[rule], reach)
            steps = random.integers(200 if rule == "brain" else 1500)
            flying, stepped = (each.step(steps) for each in worlds)
            lifted += len(flying._board._fleet.ships)
            assert_same(flying, stepped)
    assert lifted > 5


@pytest.mark.parametrize("rule", ["life", "highlife", "B3/S2-i34q"])
def test_soups_shed_ships_as_if_stepped(rule):
    lifted = 0
    for seed in range(3):
        worlds = both(rule=rule, start="random", width=90, height=90, seed=seed)
        flying, stepped = (each.step(9001) for each in worlds)
        lifted += len(flying._board._fleet.ships)
        assert_same(flying.fork().step(50), stepped.step(50))
    assert lifted


def test_a_faster_ship_catches_a_glider(eager):
    caught = 0
    for lane in range(280, 330, 7):
        worlds = both()
        for each in worlds:
            each.paste("bo$2bo$3o!", 300, 0).paste("o2bo$4bo$o3bo$b4o!", 0, lane).step(3000)
        caught += worlds[1].step(1).row()["population"] not in (14, 17)
        assert_same(worlds[0].step(1), worlds[1])
    assert caught


def test_a_glider_lands_before_the_board_reaches_it(eager):
    worlds = both(rule="life")
    for each in worlds:
        each.paste("bo$2bo$3o!", 200, 0).paste("2o$2o!", 0, 0).step(100)
    assert len(worlds[0]._board._fleet.ships) == 1
    for each in worlds:  # A wall of ships, too wide to be lifted, which overtakes the glider.
        for lane in range(0, 400, 8):
            each.paste("o2bo$4bo$o3bo$b4o!", 0, lane + 20)
        each.step(200)
    assert len(worlds[0]._board._fleet.ships) == 1
    assert_same(*(each.step(1500) for each in worlds))


def test_oscillators_are_left_behind_and_catch_up(eager):
    """A row of ten cells comes to have period 15, and the other shape becomes a pulsar."""
    worlds, random = both(), np.random.default_rng(1)
    for each in worlds:
        each.paste("10o!", 60, 60).paste("2bo$b3o$obobo$obobo$b3o$2bo!", -5, -3).paste(
            "bo$2bo$3o!", 90, 90
        ).step(3000)
    assert worlds[0]._board._period == 30
    for steps in random.integers(2000, size=12):
        assert_same(*(each.step(steps) for each in worlds))
        if steps % 3 == 0:
            scatter(worlds, random, SHIPS["life"], 100)


@pytest.mark.parametrize("tiles", range(4, 40, 3))
def test_the_limit_on_area_counts_ships(eager, tiles):
    worlds = both(start="pattern", pattern="bo$3bo$2o2b3o!", max_area=tiles * 64**2)
    assert_same(*(each.step(7000) for each in worlds))


def test_the_r_pentominos_gliders_fly_for_a_trillion_generations():
    settled = alifelab.load("ca/life", edges="open", pattern="b2o$2o$bo!", stats_every=10**11)
    width = settled.step(2000)._board.extent()[2]
    assert settled.step(10**12).row()["population"] == 116
    assert settled._board.extent()[2] == width + 10**12 // 2
