"""Queued outputs give exactly what stopping at each one does."""

import random

import numpy as np
import pytest
from avida.test_shortcuts import random_genome, stored
from avida_folders import make_folder, read_folder

from alifelab.core.checkpoint import Saved, by_field
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.hardware.rules import compile_rules
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.restoring import restore
from alifelab.worlds.avida.population.storage import store
from alifelab.worlds.avida.reports import histograms
from alifelab.worlds.avida.simulation import Simulation

NOT, NAND = "yopcuy", "ycyuy"  # Each does its task wherever it stands.
POOLS = """
RESOURCE a:inflow=40:outflow=0.01:initial=500 b:inflow=5:outflow=0.05 c:outflow=0
RESOURCE near:geometry=torus:initial=300:inflow=9:inflowx1=0:inflowx2=4:inflowy1=0:inflowy2=9
"""
CHAIN = """
REACTION NOT not process:resource=a:frac=0.01:max=5:product=c:conversion=0.5
REACTION NOT2 not process:resource=b:frac=0.2:min=0.3:type=lin:value=0.1 requisite:max_count=9
REACTION NAND nand process:resource=c:frac=0.01:max=0.05:type=pow
REACTION ORN orn process:resource=near:frac=0.5:max=1
"""
MIXED = """
REACTION NOT not process:resource=a:frac=0.01:max=5
REACTION NAND nand process:value=1.01:type=mult requisite:max_count=30
"""
RUINOUS = """
REACTION NOT not process:resource=a:frac=0.001:max=0.4:value=1
REACTION NAND nand process:resource=a:frac=0.001:max=0.4:value=-1.2
"""
WORLDS = [
    (CHAIN, {}),
    (CHAIN, {"SLICING_METHOD": 0, "DIVIDE_METHOD": 0, "AGE_LIMIT": 40}),
    (CHAIN, {"POINT_MUT_PROB": 0.0002, "COPY_DEL_PROB": 0.01, "COPY_INS_PROB": 0.005}),
    (CHAIN, {"REQUIRE_SINGLE_REACTION": 1, "MAX_UNIQUE_TASK_COUNT": 2, "DIVIDE_FAILURE_RESETS": 1}),
    (CHAIN, {"SLICING_METHOD": 2, "BIRTH_METHOD": 8, "DEATH_PROB": 0.002}),
    (MIXED, {"REQUIRE_EXACT_COPY": 1, "COPY_MUT_PROB": 0.003}),
    (RUINOUS, {}),
    (RUINOUS, {"REQUIRED_BONUS": 0.5, "BIRTH_METHOD": 4}),
]


def feeder(dice):
    """A random replicator, with tasks in its copy loop."""
    body, loop = random_genome(dice), "".join(dice.choices([NOT, NAND, "y", "lu"], k=3))
    return body.replace("zv", f"z{loop}v") if dice.random() < 0.8 else body


def write_world(folder, reactions, settings, genomes):
    events = [
        f"u {update or 'begin'} InjectSequence {genomes()} {cell} {cell + 2}"
        for update in range(0, 300, 60)
        for cell in range(0, 100, 4)
    ]
    events += [
        "u 20:40 SetResourceInflow a 10", "u 40:40 SetResourceInflow a 40",
        "u 130 SetMutProb COPY_MUT 0.02 0 50", "u 170 SetReactionValue NOT 0.7",
        "u 0:50 PrintInstructionData",
    ]  # fmt: skip
    usual = {"WORLD_X": 10, "WORLD_Y": 10, "AVE_TIME_SLICE": 120}
    make_folder(folder, "\n".join(events), **usual | settings)
    (folder / "environment.cfg").write_text(POOLS + reactions)


def compare(folder, seed):
    """Return the shares of organisms that had a queue, and that had one from a memo."""
    runs = [Simulation(read_folder(folder), seed, None, shortcuts=on) for on in (True, False)]
    quick, plain = (run.population for run in runs)
    shares = []
    for run in runs:
        run.begin()
    for look in range(10):
        for run in runs:
            run.step(29)
        cells = plain.occupied_cells()
        has_queue = quick.state.queues["block"][cells] != 0
        shares.append(
            [
                has_queue.mean(),
                has_queue[quick.state.organisms["follows_memo"][cells]].sum() / len(cells),
            ]
        )
        assert not plain.state.queues["block"].any()
        (cpus, counts), (plain_cpus, plain_counts) = (
            it.present_cpus(cells) for it in (quick, plain)
        )
        differing = {it for it in cpus.dtype.names if not np.array_equal(cpus[it], plain_cpus[it])}
        assert differing <= {"new_errors"}  # Only traces read it.
        assert np.array_equal(counts, plain_counts)
        if look % 3 == 1:
            quick.renew_heap()
        if look % 3 == 0:  # Not always, since storing ends every queue.
            ours, theirs = stored(quick), stored(plain)
            assert [name for name in ours if ours[name] != theirs[name]] == []
    assert quick.clock["total_births"] > 400
    return np.mean(shares, axis=0)


@pytest.mark.parametrize(("reactions", "settings"), WORLDS)
def test_queues_change_no_population(tmp_path, reactions, settings):
    dice = random.Random(1)
    write_world(tmp_path, reactions, settings, lambda: feeder(dice))
    queued, remembered = compare(tmp_path, 1)
    assert queued > 0.1
    assert remembered > 0 or settings.keys() & {"DIVIDE_METHOD", "REQUIRE_SINGLE_REACTION"}


@pytest.mark.parametrize("tasks", [NOT * 12, NOT + NAND * 20], ids=["limited", "unlimited"])
def test_more_outputs_than_a_queue_holds(tmp_path, tasks):
    reactions = MIXED.replace("value=1.01:type=mult requisite:max_count=30", "value=0.001")
    genomes = iter([f"wzcagcz{tasks}vfcaxgab", f"wzcagc{NOT * 2}z{tasks[6:]}vfcaxgab"] * 99)
    write_world(tmp_path, reactions, {"DEATH_METHOD": 0, "AVE_TIME_SLICE": 600}, genomes.__next__)
    assert compare(tmp_path, 2)[0] > 0


def test_a_reaction_that_depends_on_another_is_not_queued(tmp_path):
    dice = random.Random(3)
    reactions = CHAIN.replace("type=pow", "type=pow requisite:reaction=NOT2")
    write_world(tmp_path, reactions, {}, lambda: feeder(dice))
    assert compare(tmp_path, 3)[0] == 0


GOODS = """
REACTION MAKE exploded process:resource=a:frac=0.01:max=1:value=0.1:product=near:conversion=3
REACTION SHOW ai-display-cost process:value=0.1 requisite:max_count=2
REACTION NOT not process:resource=near:min=1:max=1:value=0.2:type=pow
REACTION ECHO echo process:resource=b:frac=0.1
"""
SHARING = "lyse display-lyse explode donate-rnd move".split()


def write_public_goods(folder, settings, reactions=GOODS, instructions=SHARING):
    dice = random.Random(4)

    def genome():
        deeds = dice.choices("ABCDE"[: len(instructions)] + "cc", k=2)
        return feeder(dice).replace("gc", f"gc{deeds[0]}", 1).replace("v", f"{deeds[1]}v", 1)

    write_world(folder, reactions, {"KABOOM_PROB": 0.03, "KABOOM_RADIUS": 1} | settings, genome)
    with (folder / "instset-heads.cfg").open("a") as file:
        file.writelines(f"\nINST {name}" for name in instructions)
    return folder


@pytest.mark.parametrize(
    ("reactions", "settings"),
    [(GOODS, {}), (GOODS, {"SLICING_METHOD": 0}), (RUINOUS, {"REQUIRED_BONUS": 0.5})],
)
def test_queues_end_at_shared_instructions(tmp_path, reactions, settings):
    assert compare(write_public_goods(tmp_path, settings, reactions), 1)[0] > 0.05


def test_tasks_of_its_own_deeds_earn_what_they_do_at_their_true_moments(tmp_path):
    """A report of rewards makes all reactions elaborate. Here nothing is left to chance."""
    settings = {
        "SLICING_METHOD": 0, "KABOOM_PROB": 1, "COPY_MUT_PROB": 0, "DIVIDE_INS_PROB": 0,
        "DIVIDE_DEL_PROB": 0, "DEATH_METHOD": 0, "MIN_CYCLES": 10_000,
    }  # fmt: skip
    found = []
    for report in ("", "u 999 PrintReactionRewardData"):
        reactions = GOODS.partition("REACTION ECHO")[0]
        folder = write_public_goods(tmp_path / str(len(report)), settings, reactions, SHARING[:2])
        with (folder / "events.cfg").open("a") as file:
            file.write(f"\n{report}")
        run = Simulation(read_folder(folder), 1, None)
        run.begin()
        run.step(25)
        population = run.population
        cpus, counts = population.present_cpus(population.occupied_cells())
        found.append((cpus["bonus"].tolist(), counts[:, :6].tolist(), population.resource_totals()))
        assert bool(population.state.rules["elaborate"]) == bool(report)
    assert found[0] == found[1]
    assert np.sum(found[0][1], axis=0).all()


def test_a_checkpoint_that_has_notes_for_such_tasks_still_opens(tmp_path):
    run = Simulation(read_folder(write_public_goods(tmp_path, {}, GOODS, SHARING[:2])), 1, None)
    run.begin()
    run.step(20)
    arrays = {name: np.asarray(part) for name, part in by_field(store(run.population)).items()}
    arrays["counts"] = np.pad(arrays["counts"], ((0, 0), (0, 0), (0, 17)), constant_values=-1)
    restored = Population(run.population.setup, 0)
    restore(restored, Saved(arrays))
    assert stored(restored) == stored(run.population)


def test_nothing_is_queued_where_organisms_read_each_others_memories(tmp_path):
    setup = read_folder(write_public_goods(tmp_path, {}, GOODS, ["lyse", "rotate-l"]))
    assert not compile_rules(setup)["queues_outputs"]


@pytest.mark.parametrize("chance", [0.05, -1])
def test_lysis_is_queued_until_it_changes_a_trait(tmp_path, chance):
    """Nothing here does a task, so the queues hold nothing else."""
    genomes = iter(["wzcagclllllllllmmmAzAcmvAAfcaxgab", "wzcagcmmmmzBvmABfcaxgab"] * 99)
    write_world(tmp_path, GOODS, {"KABOOM_PROB": chance, "COPY_MUT_PROB": 0}, genomes.__next__)
    with (tmp_path / "instset-heads.cfg").open("a") as file:
        file.write("\nINST lyse\nINST display-lyse")
    assert compare(tmp_path, 1)[0] > 0.5


def test_a_memo_lists_once_what_a_loop_repeats(tmp_path):
    """Each genome does more arithmetic on its inputs than a memo has room for."""
    dice = random.Random(4)

    def calculator():
        steps = "".join(dice.choices(["r", "s", "u", "k", "l", "dc", "ec", "rc", "y"], k=8))
        return f"wzcagc{'c' * 30}z{NAND}{steps}yrvfcaxgab"

    write_world(tmp_path, CHAIN, {"COPY_MUT_PROB": 0.002}, calculator)
    assert compare(tmp_path, 4)[1] > 0.3


def test_actual_fitnesses_are_for_the_inputs_that_get_2_has_just_drawn(tmp_path, monkeypatch):
    write_world(tmp_path, MIXED, {"COPY_MUT_PROB": 0}, lambda: f"wzcagczA{NOT}vfcaxgab")
    with (tmp_path / "instset-heads.cfg").open("a") as file:
        file.write("\nINST get-2")
    with (tmp_path / "events.cfg").open("a") as file:
        file.write("\nu 9 PrintLogFitnessHistogram fitnesses.dat ACTUAL")
    tried, real = [], histograms.try_genotypes
    monkeypatch.setattr(histograms, "try_genotypes", lambda *it: tried.append(it[2]) or real(*it))
    run = Simulation(read_folder(tmp_path), 1, OutputFolder(tmp_path / "data"))
    run.begin()
    run.step(10)
    assert run.population.state.queues["block"].any()
    cpus, _ = run.population.present_cpus(run.population.occupied_cells())
    assert np.array_equal(tried, [cpus["inputs"]])
