"""A world's features are fixed as it begins, so a later call for another is foreseen or refused."""

import pytest
from avida_folders import ANCESTOR, make_folder, read_folder

from alifelab.core.errors import AlifelabError
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.actions.settings import SetConfig
from alifelab.worlds.avida.genome import default_setup
from alifelab.worlds.avida.model.config import config_type
from alifelab.worlds.avida.world import AvidaWorld


def world_of(tmp_path, events="", environment=None, **settings):
    events = f"i InjectSequence {ANCESTOR}\n{events}"
    folder = make_folder(tmp_path / "in", events, WORLD_X=4, WORLD_Y=4, **settings)
    if environment:
        (folder / "environment.cfg").write_text(environment)
    return AvidaWorld(read_folder(folder), 1, output=OutputFolder(tmp_path / "data"))


def test_each_setting_that_wakes_a_feature_is_declared_to():
    setup, waking = default_setup(), set()
    for name in config_type().model_fields:
        action = SetConfig(name=name, value="1")
        try:
            features = action.leaves(setup).features
        except AlifelabError:
            continue
        if features != setup.features:
            waking.add(name)
            assert action.needs & {each.name for each in features}, name
    assert {"INHERIT_REPUTATION", "DEMES_ORGS_START_IN_GERM", "SET_FT_AT_BIRTH"} <= waking


@pytest.mark.parametrize(
    ("changes", "feature"),
    [
        ({"INHERIT_REPUTATION": 1}, "reputation"),
        ({"DEMES_ORGS_START_IN_GERM": 1}, "germ_soma"),
        ({"META_COPY_MUT": 0.5, "META_STD_DEV": 1}, "meta-mutation"),
    ],
)
def test_a_setting_cannot_wake_a_feature_unforeseen(tmp_path, changes, feature):
    with pytest.raises(AlifelabError, match=f"began with {feature}"):
        world_of(tmp_path, MUT_RATE_SOURCE=2).set(changes)


def test_a_reaction_cannot_wake_a_feature_unforeseen(tmp_path):
    """Without a process for its deme, the world would be refused for a change of shape."""
    world = world_of(tmp_path, environment="REACTION NOT not process:deme=0.5", NUM_DEMES=2)
    for change in (
        lambda: world.set({"reactions.0.processes.0.germline": True}),
        lambda: world.act("ChangeEnvironment REACTION NOT not process:germline=1"),
    ):
        with pytest.raises(AlifelabError, match="began with germ_soma"):
            change()
    assert world.fork().step(20).row() == world.step(20).row()


def test_a_setting_cannot_end_a_feature_that_a_restored_world_would_then_lack(tmp_path):
    world = world_of(tmp_path, INHERIT_REPUTATION=1).step(5)
    with pytest.raises(AlifelabError, match="began without reputation"):
        world.set(INHERIT_REPUTATION=0)
    assert world.set(COPY_MUT_PROB=0.01).fork().step(20).row() == world.step(20).row()


def test_an_event_can_switch_a_feature_off(tmp_path):
    world = world_of(tmp_path, "u 3 SetConfig INHERIT_REPUTATION 0", INHERIT_REPUTATION=1).step(9)
    assert world.fork().step(20).row() == world.step(20).row()


@pytest.mark.parametrize("action", ["PrintMimicDisplays", "PrintPreyFlockingData"])
def test_an_action_needs_the_features_that_its_own_requires(tmp_path, action):
    with pytest.raises(AlifelabError, match="needs a world that began with"):
        world_of(tmp_path).act(action)


def test_a_world_can_be_resumed_after_an_event_has_woken_a_feature(tmp_path):
    world = world_of(tmp_path, "u 3 SetConfig INHERIT_REPUTATION 1").step(20)
    assert world.fork().step(20).row() == world.step(20).row()
    assert "reputation" in world.row()


def test_a_lone_deme_can_be_killed_whatever_the_partition_interval(tmp_path):
    world = world_of(tmp_path, "u 2 KillDemesHighestParasiteLoad 1", DEMES_PARTITION_INTERVAL=3)
    assert world.row()["organisms"] == 1
    assert world.step(2).row()["organisms"] == 0
