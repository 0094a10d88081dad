"""The laws in worlds whose organisms keep notes, and what the environment refuses."""

import numpy as np
import pytest
from avida.recorded.corners import environment as cases
from avida.recorded.harness import Case, write_folder
from avida.recorded.laws import check_pauses
from stored import outcome

import alifelab
from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.population.state import LAST_GESTATION
from alifelab.worlds.avida.simulation import Simulation

START = f"i InjectSequence {cases.WORKER} 0 12"
WORLDS = {
    "sorting and switching": (
        "TASK_SWITCH_PENALTY_TYPE 2 TASK_SWITCH_PENALTY 2 TASK_REFRACTORY_PERIOD 4",
        cases.twice(cases.reactions(f"{cases.SORTS} fibonacci_seq:target=2 optimize:function=2")),
        "u 25:25 PrintIntrinsicTaskSwitchingCostData",
    ),
    "processes": (
        "GENOTYPE_PHENPLAST_CALC 3",
        f"{cases.PROCESSES}REACTION X not process:lethal=0.01:inst=inc\n",
        "u 3:1 SetPeriodicResourceInflow rich 9\nu 0 SetResourceInflow rich 5",
    ),
    "notes that come and go": (
        "",
        cases.NINE,
        "u 10:20 SetConfig TASK_REFRACTORY_PERIOD 3\nu 20:20 SetConfig TASK_REFRACTORY_PERIOD 0\n"
        f"u 10:10 PrintTasksQualData\n{cases.FIXED_INPUTS}\nu 15 SetEnvironmentRandomMask 255",
    ),
}


def world_of(path, settings, environment, events):
    files = {"environment.cfg": environment, "events.cfg": f"{START}\n{events}\n"}
    return alifelab.load(
        write_folder(Case(f"WORLD_X 4 WORLD_Y 4 AVE_TIME_SLICE 90 {settings}", files), path), seed=1
    )


@pytest.mark.parametrize("name", WORLDS)
def test_looking_and_resuming_change_nothing(tmp_path, name):
    def run(steps, pause):
        world = world_of(tmp_path / "folder", *WORLDS[name])
        for _ in range(0, 48, steps):
            world = pause(world.step(steps))
        assert world.row()["generation"] > 1
        return outcome(world)

    check_pauses(run, 48, 4, 12)


def test_memos_suit_a_task_that_any_output_performs(tmp_path):
    experiment = world_of(tmp_path, "", cases.reactions("dontcare not"), "").settings
    runs = [Simulation(experiment, 1, None, shortcuts=each) for each in (True, False)]
    for run in runs:
        run.begin(), run.step(80)
    assert runs[0].population.state.rules["makes_memos"]
    assert np.array_equal(*(run.population.state.counts[:, LAST_GESTATION] for run in runs))


@pytest.mark.parametrize(
    ("environment", "event", "complaint"),
    [
        ("REACTION A match_number:target=1", "", "needs halflife"),
        ("REACTION A match_number:taget=1", "", "no argument taget"),
        ("REACTION A match_number:target=x,halflife=1", "", "target needs a whole number"),
        ("REACTION A sort_inputs:size=900,halflife=1", "", "254 inputs"),
        ("REACTION A optimize:function=9,numvars=5", "", "would read past"),
        ("REACTION A royal-road:length=4", "", "block_count must be above 0"),
        ("REACTION A all-ones:length=3", "SetTaskArgInt 0 0 9", "would read past"),
        ("REACTION A not", "SetTaskArgInt 0 0 9", "not has no int argument 0"),
        ("REACTION A not", "SetOptimizeMinMax", "every task to be optimize"),
        ("REACTION A not", "SetReactionTask A nand", "no reaction has the task nand"),
        ("REACTION A not", "SetEnvironmentInputs 1 2 3", "top bytes"),
        ("REACTION A not", "ChangeEnvironment REACTION B not", "SET_ACTIVE"),
        ("REACTION A not process:type=enzyme", "", "needs a resource"),
        ("REACTION A not process:inst=h-divide", "", "inst=h-divide is not supported"),
        ("REACTION A nor-resourceDependent", "", "resource called pheromone"),
        ("RESOURCE food:outflow=2", "", "only with geometry=grid or torus"),
        ("RESOURCE food", "SetPeriodicResourceInflow food 0", "period cannot be 0"),
    ],
)
def test_what_avida_would_crash_on_is_refused_with_its_cause(
    tmp_path, environment, event, complaint
):
    with pytest.raises(AlifelabError, match=complaint):
        world_of(tmp_path, "", f"{environment}\n", event and f"u 5 {event}")
