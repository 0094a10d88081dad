"""Events that change the settings in one update are adopted at once, and in their order."""

import pytest
from avida_folders import make_folder, read_folder

import alifelab
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.simulation import Simulation

ENVIRONMENT = """
RESOURCE food:inflow=0:outflow=0:initial=7
REACTION NOT not process:value=1:type=pow
REACTION NAND nand process:resource=food
"""
CHANGES = [
    "SetReactionValue NOT 3",
    "SetResourceInflow food 2",
    "SetReactionValueMult NOT 0.5",
    "IncInflow food 1",
    "SetConfig AGE_LIMIT 30",
]


def write_world(folder, lines):
    events = "u begin Inject default-heads.org\n" + "".join(f"u 5 {line}\n" for line in lines)
    make_folder(folder, events, WORLD_X=4, WORLD_Y=4)
    (folder / "environment.cfg").write_text(ENVIRONMENT)
    return folder


def test_each_change_builds_on_those_before_it(tmp_path, monkeypatch):
    restarts, restart = [], Population.restart
    monkeypatch.setattr(Population, "restart", lambda *it: restarts.append(restart(*it)))
    run = Simulation(read_folder(write_world(tmp_path, CHANGES)), 1, None)
    run.begin()
    run.step(16)
    assert len(restarts) == 1
    assert run.population.setup.reactions[0].processes[0].value == 1.5
    assert run.population.setup.config.AGE_LIMIT == 30
    assert run.population.resource_totals() == [pytest.approx(7 + 10 * 3)]


def test_another_action_finds_them_adopted(tmp_path):
    lines = ["SetConfig AGE_LIMIT 30", "Inject default-heads.org 9", "SetConfig AGE_LIMIT 40"]
    run = Simulation(read_folder(write_world(tmp_path, lines)), 1, None)
    run.begin()
    run.step(6)
    assert run.population.state.cpus["lifespan"][9] == 30 * 100
    assert run.experiment.config.AGE_LIMIT == 40


def test_a_change_through_the_api_is_adopted_before_it_returns(tmp_path):
    world = alifelab.load(write_world(tmp_path, []))
    world.act("SetReactionValue NOT 4")
    assert world.settings.reactions[0].processes[0].value == 4
