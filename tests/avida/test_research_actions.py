"""Each action that changes a running world changes what it should, and nothing else."""

import pytest
from avida.recorded.cases import ANCESTOR, WORKER
from avida_folders import make_folder

import alifelab

ENVIRONMENT = """\
RESOURCE food:initial=100:inflow=10:outflow=0.1
RESOURCE moss:geometry=grid:initial=72
REACTION NOT not process:value=2:type=mult requisite:max_count=1
REACTION NAND nand process:value=3:type=mult requisite:max_count=1
"""
FAITHFUL = {"COPY_MUT_PROB": 0, "DIVIDE_INS_PROB": 0, "DIVIDE_DEL_PROB": 0}
GENERATIONS = 60  # Updates in which every organism divides a few times.


@pytest.fixture
def start(tmp_path):
    def start(**settings):
        events = f"u begin InjectSequence {WORKER} 0 36\n"
        make_folder(tmp_path, events, **{"WORLD_X": 6, "WORLD_Y": 6} | FAITHFUL | settings)
        (tmp_path / "environment.cfg").write_text(ENVIRONMENT)
        return alifelab.load(tmp_path, seed=1)

    return start


def merits(world):
    return set(world.step(GENERATIONS).population()["merit"])


@pytest.mark.parametrize(
    ("action", "bonus"),
    [
        ("SetReactionValue NOT 5", 5 * 3),
        ("SetReactionValue ALL 4", 4 * 4),
        ("SetReactionValueMult NAND 7", 2 * 21),
        ("ChangeEnvironment REACTION NOT not process:value=11:type=mult", 2 * 11 * 3),
        ("ChangeEnvironment SET_ACTIVE REACTION NAND 0", 2),
        ("SetConfig DEFAULT_BONUS 10", 10 * 2 * 3),
    ],
)
def test_rewards_change_merit(start, action, bonus):
    world = start(BASE_MERIT_METHOD=0, BASE_CONST_MERIT=1, SLICING_METHOD=0)
    assert merits(world) == {2 * 3}
    assert merits(world.act(action)) == {bonus}


def test_a_random_reaction_changes(start):
    world = start(BASE_MERIT_METHOD=0, BASE_CONST_MERIT=1, SLICING_METHOD=0)
    forks = [world.fork(seed=seed).act("SetReactionValue RANDOM:1 5") for seed in range(8)]
    assert set().union(*map(merits, forks)) == {5 * 3, 2 * 5}


@pytest.mark.parametrize(
    ("actions", "food", "moss"),
    [
        (["SetResource moss 9", "SetResourceOutflow food 0", "SetResource food 7"], 7 + 30, 9),
        (["SetResourceInflow food 0", "SetResource food 1000"], 1000 * 0.9**3, 72),
        (["SetResourceInflow moss 5", "ChangeEnvironment RESOURCE food:outflow=0"], 130, 159),
    ],
)
def test_resources_follow_their_new_levels_and_flows(start, actions, food, moss):
    world = start()
    for action in actions:
        world.act(action)
    row = world.step(3).row()
    assert (row["resource_food"], row["resource_moss"]) == pytest.approx((food, moss))


def mutated_cells(world):
    return {row["cell"] for row in world.population().to_dicts() if row["sequence"] != WORKER}


def test_mutation_rates_change_in_the_given_cells_only(start):
    """Offspring go to the next cell, and only the even cells have parents."""
    world = start(BIRTH_METHOD=8, SLICING_METHOD=0).act("SetMutProb DIVIDE_INS 1 10 14")
    world.act(f"InjectSequence {WORKER} 0 36").act("KillRectangle 0 0 5 0")
    for cell in range(7, 36, 2):
        world.act(f"KillRectangle {cell % 6} {cell // 6} {cell % 6} {cell // 6}")
    while not mutated_cells(world) and world.steps < GENERATIONS:
        world.step(1)
    assert mutated_cells(world) == {11, 13}


def test_zero_muts_stops_mutation_in_those_born_afterwards(start):
    world = start(COPY_MUT_PROB=0.02, DIVIDE_INS_PROB=0.5)
    control, world = world.fork(), world.act("ZeroMuts")
    for each in (control, world):
        each.act(f"InjectSequence {WORKER} 0 36").step(GENERATIONS)
    assert (bool(mutated_cells(control)), mutated_cells(world)) == (True, set())


def test_a_new_seed_changes_the_future_reproducibly(start):
    world = start(COPY_MUT_PROB=0.01)
    futures = [
        world.fork().act(f"SetRandomSeed {seed}").step(GENERATIONS).population()["sequence"]
        for seed in (1, 1, 2)
    ]
    assert futures[0].to_list() == futures[1].to_list() != futures[2].to_list()


def test_kill_prob_kills_that_share(start):
    world = start()
    left = [world.fork(seed=n).act("KillProb 0.25").row()["organisms"] for n in range(20)]
    assert sum(left) / len(left) == pytest.approx(27, abs=2)
    assert len(set(left)) > 1


def test_kill_rectangle_wraps_round(start):
    left = start().act("KillRectangle 5 1 0 2").population()["cell"]
    assert set(range(36)) - set(left) == {6, 11, 12, 17}


def test_serial_transfer_keeps_a_sample_of_the_viable(start):
    world = start().act(f"InjectSequence {'c' * 20} 0 30").act(f"InjectSequence {ANCESTOR} 0 2")
    assert len(world.fork().act("SerialTransfer 20 0").population()) == 20
    assert set(world.fork().act("SerialTransfer 20").population()["cell"]) == {0, 1, *range(30, 36)}
    sequences = world.act("SerialTransfer 3").population()["sequence"]
    assert len(sequences) == 3
    assert set(sequences) <= {ANCESTOR, WORKER}
