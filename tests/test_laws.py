"""The World contract and its three laws, over every preset."""

import functools
import json

import numpy as np
import pytest
from stored import EVERY, outcome, reopened

import alifelab
from alifelab.core.settings_file import settings_text

STEPS = 120
SMALLER = {"soup/paper": {"width": 32, "height": 16}}  # At its own size it would take a minute.

pytestmark = pytest.mark.parametrize("preset", alifelab.presets())


def start(preset, seed=3):
    return alifelab.load(preset, EVERY | SMALLER.get(preset, {}), seed=seed)


@functools.cache
def undisturbed(preset):
    return outcome(start(preset).step(STEPS))


def test_same_settings_and_seed_give_the_same_run(preset, tmp_path):
    """The second run's settings have been through a TOML file."""
    world = start(preset)
    path = tmp_path / "settings.toml"
    path.write_text(settings_text(world.kind, world.settings, world.seed, preset), "utf-8")
    assert outcome(alifelab.load(path).step(STEPS)) == undisturbed(preset)


def test_looking_changes_nothing(preset, tmp_path):
    watched = start(preset)
    for step in range(STEPS):
        watched.step(1).row()
        if step % 40 == 11:
            for colouring in watched.colourings_for(watched.settings):
                assert any(watched.legend(colouring)[:2])
                height, width, _ = watched.picture(colouring).shape
            json.dumps([watched.cell(0, 0), watched.cell(width - 1, height - 1)])
            watched.history()
            watched.save(tmp_path / "saved.npz")
            watched.fork().step(3)
    assert outcome(watched) == undisturbed(preset)


def test_resumed_run_equals_the_uninterrupted_one(preset):
    world = start(preset)
    for steps in (0, 45, 5, STEPS - 50):
        world = reopened(world).step(steps)
    assert outcome(world) == undisturbed(preset)


def test_thinning_the_history_and_going_back_change_nothing(preset):
    world = start(preset).step(45)
    snapshot = world.snapshot()
    world.step(30).limit_history(6)
    again = world.as_of(snapshot).step(STEPS - snapshot.steps)
    thinly = {"stats_every": world.settings.stats_every} | SMALLER.get(preset, {})
    plain = alifelab.load(preset, thinly, seed=3).step(STEPS)
    assert outcome(world.step(STEPS - world.steps)) == outcome(again) == outcome(plain)


def test_statistics_and_pictures_keep_their_form(preset):
    world = start(preset)
    forms = [{name: type(value) for name, value in world.step(n).row().items()} for n in (0, 30)]
    assert forms[0] == forms[1]
    assert set(forms[0].values()) <= {int, float}
    assert set(world.headline) <= set(forms[0])
    assert world.history()["step"].to_list() == sorted({*range(0, world.steps, 7), world.steps})
    for colouring in world.colourings:
        picture = world.picture(colouring)
        assert (picture.dtype, picture.ndim, picture.shape[2]) == (np.uint8, 3, 3)
    with pytest.raises(alifelab.AlifelabError, match="outside"):
        world.cell(picture.shape[1], 0)
    assert world._repr_png_().startswith(b"\x89PNG")
