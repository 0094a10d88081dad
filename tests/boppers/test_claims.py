"""What the book says will happen, over several seeds."""

import numpy as np
import pytest

import alifelab
from alifelab.worlds.boppers import canvas

COLONIES = ("green", "red", "blue")
pytestmark = pytest.mark.parametrize("seed", range(5))


def places(world, colony=None):
    rows = world.population()
    return (rows.filter(colony=colony) if colony else rows).select("x", "y").to_numpy()


def apart(first, second):
    """All distances between two sets of places, on the usual wrapped world."""
    gaps = abs(first[:, None] - second[None])
    return np.linalg.norm(np.minimum(gaps, [648, 432] - gaps), axis=-1)


def test_entropy_sorts_the_colonies(seed):
    late = alifelab.load("boppers/entropy", seed=seed).step(200_000).history().tail(100).mean()
    green, red, blue = (late[f"{name}_entropy"].item() for name in COLONIES)
    assert green < 25 and 40 < red < 60 and blue > 70


def test_scores_rise_in_bouncers(seed):
    """They are compared with the same world without selection."""

    def late_score(**colony):
        world = alifelab.load("boppers/bouncers", all=colony, seed=seed).step(60_000)
        scores = sum(world.history()[f"{name}_score"] for name in COLONIES) / 3
        return scores[1], scores.tail(30).mean()

    first, evolved = late_score()
    assert evolved > first + 50
    assert evolved > late_score(death=1)[1] + 50


def test_one_colony_takes_over_boidwar(seed):
    row = alifelab.load("boppers/boidwar", seed=seed).step(20_000).row()
    assert sorted((row["green_population"], row["red_population"])) == [0, 21]


def test_boids_align(seed):
    def alignment(world):
        tangents = np.array(world.population()["tangent"].to_list())
        nearest = (apart(places(world), places(world)) + 1e6 * np.eye(len(tangents))).argmin(axis=1)
        return (tangents * tangents[nearest]).sum(axis=1).mean()

    alone = {"green.population": 60, "red.population": 0, "blue.population": 0}
    world = alifelab.load("boppers/herd", alone, breeding=False, seed=seed)
    assert abs(alignment(world)) < 0.35
    assert np.mean([alignment(world.step(50)) for _ in range(20)]) > 0.5


def test_boids_flee_predators_and_chase_prey(seed):
    """The red boppers are held still, so only green's opinion of them differs."""

    def distance(value):
        settings = {"green.eats.red": value, "green.population": 6, "blue.population": 0}
        world = alifelab.load("boppers/herd", settings, breeding=False, seed=seed)
        for row in world.population().filter(colony="red").iter_rows(named=True):
            world.drag(row["bopper"], row["x"], row["y"])
        red = places(world, "red")
        return np.mean([apart(places(world.step(20), "green"), red).min(1) for _ in range(100)])

    assert distance(-1) > distance(0) > distance(1)


def test_wolves_gather_on_food(seed):
    """Time spent on the newest patch, as a multiple of chance. Boids take no notice of food."""

    def time_on_food(bopper_type):
        world = alifelab.load("boppers/wolf", all={"bopper_type": bopper_type}, seed=seed)
        world.step(10_000)
        shares = []
        for _ in range(800):
            x, y, _ = canvas.coordinates(world.step(50)._boppers["place"])
            food_x, food_y, _ = canvas.coordinates(world._land["patch_places"][0])
            shares.append(np.mean(np.hypot(x - food_x, y - food_y) < 25))
        return np.mean(shares) / (np.pi * 25**2 / (648 * 432))

    assert time_on_food("wolf") > 2 > time_on_food("boid")


def test_slow_turmites_cannot_cross_the_maze(seed):
    def crossings(**colony):
        settings = {"width": 160, "height": 160, "all": {"population": 30, **colony}}
        world = alifelab.load("boppers/maze", settings, seed=seed)
        walls = (world.picture("trails") == (0x90, 0x96, 0xA0)).all(axis=-1)
        path = np.array([places(world.step()) for _ in range(400)])
        steps = (np.diff(path, axis=0) + 80) % 160 - 80
        # A step goes through a wall if every way along it, rounding either way, meets one.
        blocked = np.ones(steps.shape[:2], bool)
        for round_x in (np.floor, np.ceil):
            for round_y in (np.floor, np.ceil):
                along = path[:-1] + steps * np.linspace(0, 1, 9)[:, None, None, None]
                x, y = round_x(along[..., 0]).astype(int), round_y(along[..., 1]).astype(int)
                blocked &= walls[y % 160, x % 160].any(axis=0)
        left = (world.picture("trails") == (0x90, 0x96, 0xA0)).all(axis=-1)
        return blocked.sum(), walls.sum() - left.sum(), world.population()["score"].min()

    crossed, lost, worst = crossings(eats={"wall": -1000})
    assert (crossed, lost) == (0, 0)
    assert worst < 0  # They did meet it.
    assert crossings(speed=4)[0] > 0


@pytest.mark.parametrize("bopper_type", ["turmite", "wolf", "beaver", "dog", "owl"])
def test_genomes_act_alike_in_any_colony(seed, bopper_type):
    """Every bopper moves on to the next colony, and the symmetrical ecology hides the change."""
    settings = {"width": 150, "height": 120, "breeding": False, "all": {"bopper_type": bopper_type}}
    world = alifelab.load("boppers/start", settings, seed=seed)
    turned = world.fork()
    turned._boppers["colony"] = (turned._boppers["colony"] + 1) % 3
    first, second = (one.clear().step(1500).population() for one in (world, turned))
    assert first.drop("colony").equals(second.drop("colony"))
    assert first["score"].n_unique() > 5


def test_the_lambda_patch_starts_with_a_lively_rule(seed):
    world = alifelab.load("boppers/lambda", boppers_on=False, seed=seed).step(1000)
    before = world._states.copy()
    assert np.mean(world.step(120)._states != before) > 0.05
