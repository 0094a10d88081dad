"""Going back in time, and the limits that keep memory flat."""

import random

import pytest

import alifelab
from alifelab.lab import dish as dish_module
from alifelab.lab import timeline
from alifelab.lab.dish import UNLIMITED, Dish
from alifelab.lab.gallery import picture_name, tips_for
from alifelab.lab.widgets import STATIC

EDITS = {
    "avida/default": lambda world: world.set(COPY_MUT_PROB=0.02).inject(world.dominant(), 77),
    "boppers/start": lambda world: world.randomize("everything"),
    "bots/sensing": lambda world: world.paint([(3, 3), (4, 3)], "wall").set_genes([8, 16]),
    "bugs/garden": lambda world: world.paint([(9, 9)], "food").set_genes(
        [1, 9, 1, 1, 1, 1], (5, 5)
    ),
    "ca/faders": lambda world: world.paste("2o$2o!", 3, 3),
    "turmite/crowd": lambda world: world.set(step_limit=5),
}


def state(world):
    return world.steps, {name: array.tobytes() for name, array in world.snapshot().arrays.items()}


def settle(dish):
    while dish.work() == 0:
        pass
    return state(dish.world)


@pytest.mark.parametrize("preset", EDITS)
def test_every_earlier_step_comes_back_with_its_edits(preset, monkeypatch):
    """Snapshots are taken often and dropped soon, and the run branches from its past."""
    monkeypatch.setattr(timeline, "WORK_PER_COST", 0)
    monkeypatch.setattr(timeline, "LEAST_SPACING", 0)
    monkeypatch.setattr(timeline, "MAX_SNAPSHOTS", 4)
    dice, dish = random.Random(preset), Dish(alifelab.load(preset, seed=1), preset)
    past = [state(dish.world)]
    for _ in range(60):
        if dice.random() < 0.15:
            dish.seek(step := dice.randrange(len(past)))
            assert settle(dish) == past[step]
            dish.edit(EDITS[preset])
            past[step:] = [state(dish.world)]
        dish.step_once()
        past.append(state(dish.world))
    for step in dice.sample(range(len(past)), min(len(past), 12)):
        dish.seek(step)
        assert settle(dish) == past[step]


def test_running_on_from_the_past_drops_later_edits():
    dish = Dish(alifelab.load("ca/life", seed=1), "")
    for _ in range(5):
        dish.step_once()
    dish.edit(lambda world: world.clear())
    dish.seek(2)
    dish.set_speed(UNLIMITED)
    dish.play()
    while dish.world.steps < 9:
        dish.work()
    dish.seek(8)
    assert settle(dish) == state(alifelab.load("ca/life", seed=1).step(8))


def test_history_is_thinned_but_a_restart_is_as_before(monkeypatch):
    monkeypatch.setattr(dish_module, "MAX_ROWS", 10)
    dish = Dish(alifelab.load("bots/article", seed=1, stats_every=1), "")
    for _ in range(70):
        dish.step_once()
    expected = alifelab.load("bots/article", seed=1, stats_every=8).step(70)
    assert dish.world.history().equals(expected.history())
    dish.set({"food_gain": 3})
    dish.plan({"height": 30})
    dish.restart(1)
    settings = dish.world.settings
    assert (settings.stats_every, settings.food_gain, settings.height) == (1, 3, 30)


@pytest.mark.parametrize("preset", alifelab.presets())
def test_every_preset_fits_the_lab_and_has_a_picture_and_a_tip(preset):
    dish = Dish(alifelab.load(preset), preset)
    assert dish.planned() == dish.world.settings
    assert (STATIC / "gallery" / picture_name(preset)).is_file()
    assert len(tips_for(preset, dish.world.kind)) > len(tips_for("", dish.world.kind)) > 0
