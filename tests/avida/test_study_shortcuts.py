"""Shortcuts for TransSMT, repro, counts and maps of tasks give what the plain way does."""

import random

import numpy as np
import pytest
from avida.recorded.harness import write_folder
from avida.recorded.parasite_cases import FOOD, GENOMES, HOST, PARASITE, PARASITES, transsmt
from avida.test_shortcuts import LETTERS, random_genome, stored
from avida_folders import make_folder, read_folder

from alifelab.worlds.avida.model.cpu import REPRODUCED
from alifelab.worlds.avida.model.instruction_set import encode
from alifelab.worlds.avida.reports import grids
from alifelab.worlds.avida.reports.view import living
from alifelab.worlds.avida.simulation import Simulation
from alifelab.worlds.avida.test_cpu.mutants import SUBSTITUTE, MutantTester
from alifelab.worlds.avida.test_cpu.trial import run_trials

LOOP = "zqrwcsb"  # Search, Inst-Read, Inst-Write, Head-Push Nop-C, If-Equal Nop-B.


def compare(folder, seed):
    """Return the last population."""
    runs = [Simulation(read_folder(folder), seed, None, shortcuts=on) for on in (True, False)]
    for run in runs:
        run.begin()
    for _ in range(8):
        for run in runs:
            run.step(23)
        ours, theirs = (stored(run.population) for run in runs)
        assert [name for name in ours if ours[name] != theirs[name]] == []
        now = [run.population.present_cpus(run.population.occupied_cells())[0] for run in runs]
        differing = {it for it in now[0].dtype.names if not np.array_equal(*(c[it] for c in now))}
        assert differing <= {"new_errors"}  # Only traces read it, and they take no shortcut.
    return runs[0].population


def with_odd_loop(genome, dice):
    """Add to its copy loop, or change it, with nops and with what such loops are made of."""
    loop = list(LOOP + genome[genome.index(LOOP) + len(LOOP) :])
    for _ in range(dice.randint(0, 2)):
        place = dice.randint(1, len(loop))
        loop[place : place + dice.randint(0, 1)] = dice.choice([*"abcdqrwstuvy", "qr", "wb", ""])
    return genome[: genome.index(LOOP)] + "".join(loop)


def infested(settings, seed):
    dice, events = random.Random(seed), []
    for update in range(0, 180, 20):
        for cell in range(40):
            host = dice.choice([HOST, with_odd_loop(HOST, dice), dice.choice(GENOMES)])
            parasite = dice.choice(
                [PARASITE, with_odd_loop(PARASITE, dice), dice.choice(PARASITES)]
            )
            events += [
                f"u {update or 'begin'} InjectSequence {host} {cell}\n",
                f"u {update + dice.randint(0, 9)} InjectParasiteSequence {parasite} ABB {cell}\n",
            ]
    return transsmt(
        f"WORLD_X 8 WORLD_Y 5 AVE_TIME_SLICE 90 INFECTION_MECHANISM 0 {settings}",
        {"events.cfg": "".join(events), "environment.cfg": FOOD},
    )


EPIDEMICS = [
    "MAX_CPU_THREADS 2 INJECT_METHOD 1 PARASITE_VIRULENCE 0.8 COPY_MUT_PROB 0",
    "MAX_CPU_THREADS 2 PARASITE_MEM_SPACES 0 DIVIDE_METHOD 0 COPY_MUT_PROB 0.02",
    "MAX_CPU_THREADS 3 INJECT_METHOD 1 PARASITE_VIRULENCE 0.5 VIRULENCE_SOURCE 1 DEATH_METHOD 0",
    "MAX_CPU_THREADS 2 INJECT_IS_VIRULENT 1 DIVIDE_METHOD 2 INJECT_MUT_PROB 0.05",
]


@pytest.mark.parametrize("settings", EPIDEMICS)
def test_plans_change_no_epidemic(tmp_path, settings):
    population = compare(write_folder(infested(settings, 1), tmp_path / "folder"), 1)
    assert population.clock["total_births"] > 300
    assert population.state.rules["plans"]["sites"].all()  # Both threads have looked at loops.


AT_THE_END = {"IMPLICIT_REPRO_END": 1}
# Settings, and whether memos serve under them.
REPRODUCING = [
    (AT_THE_END, True),
    (AT_THE_END | {"IMPLICIT_REPRO_BONUS": 4, "REPRO_METHOD": 0, "DEATH_PROB": 0.1}, True),
    (
        AT_THE_END | {"MIN_EXE_LINES": 0, "DEATH_METHOD": 1, "AGE_LIMIT": 36, "AGE_DEVIATION": 9},
        True,
    ),
    (AT_THE_END | {"DIVIDE_METHOD": 0, "MIN_EXE_LINES": 0.1, "ALLOC_METHOD": 1}, False),
    (AT_THE_END | {"PARENT_MUT_PROB": 0.01}, False),
    ({"IMPLICIT_REPRO_TIME": 60, "MIN_EXE_LINES": 0.2, "REQUIRED_BONUS": 2}, True),
    ({"IMPLICIT_REPRO_CPU_CYCLES": 250}, True),
    ({}, True),
]


def reproducing(folder, settings, seed):
    """Genomes that run off their ends, execute repro, or copy themselves. All are counted."""
    dice = random.Random(seed)
    kinds = [LETTERS + "A", "abcdefkmopstuyyz" * 3 + "ghij", "cccuyyopA", "abc"]
    events = "".join(
        f"u {update or 'begin'} InjectSequence {genome} {cell}\n"
        for update in range(0, 180, 30)
        for cell, letters in enumerate(kinds * 15)
        for genome in ["".join(dice.choices(letters, k=40)) if cell % 5 else random_genome(dice)]
    )
    events += "u 0:100 PrintInstructionData\n"
    folder = make_folder(folder, events, WORLD_X=10, WORLD_Y=6, **settings)
    with (folder / "instset-heads.cfg").open("a") as file:
        file.write("\nINST repro\n")
    return folder


@pytest.mark.parametrize(("settings", "has_memos"), REPRODUCING)
def test_quiet_cycles_and_memos_change_no_repro(tmp_path, settings, has_memos):
    folder = reproducing(tmp_path, settings, 1)
    assert compare(folder, 1).clock["total_births"] > 500
    run = Simulation(read_folder(folder), 1, None)
    run.begin()
    organisms = run.population.state.organisms
    assert (organisms["follows_memo"] & (organisms["outcome"] == REPRODUCED)).any() == has_memos


def test_only_those_that_execute_repro_germ_flag_become_germ_cells(tmp_path):
    """Each deme's genome ends with one kind of repro, and begins with the other, which fails."""
    events = f"u begin InjectSequence A{'c' * 20}B 0\nu begin InjectSequence B{'c' * 20}A 10\n"
    folder = make_folder(tmp_path, events, WORLD_X=5, WORLD_Y=4, NUM_DEMES=2, COPY_MUT_PROB=0)
    with (folder / "instset-heads.cfg").open("a") as file:
        file.write("\nINST repro\nINST repro-germ-flag\n")
    run = Simulation(read_folder(folder, DIVIDE_INS_PROB=0, DIVIDE_DEL_PROB=0), 1, None)
    run.begin()
    run.step(20)
    assert run.population.traits["is_germ"].tolist() == [1] * 10 + [0] * 10


@pytest.mark.parametrize("settings", [AT_THE_END, {"IMPLICIT_REPRO_TIME": 150}])
def test_foresight_allows_for_implicit_repro(tmp_path, settings):
    dice, setup = random.Random(1), read_folder(make_folder(tmp_path, "", **settings))
    parents = [encode(random_genome(dice)) for _ in range(12)]
    quick, plain = (
        MutantTester(setup, shortcuts=on).mutants(parents, SUBSTITUTE).fitness
        for on in (True, False)
    )
    assert np.array_equal(quick, plain, equal_nan=True)
    assert (plain > 0).any()


def test_instructions_are_counted_through_the_shortcuts(tmp_path):
    dice = random.Random(1)
    events = "".join(
        f"u {update or 'begin'} InjectSequence {random_genome(dice)} {cell}\n"
        for update in range(0, 180, 30)
        for cell in range(100)
    )
    events += "u 0:100 PrintInstructionData\n"
    population = compare(make_folder(tmp_path, events, WORLD_X=10, WORLD_Y=10), 1)
    assert population.state.organisms["follows_memo"].any()


def test_maps_of_tasks_follow_genotypes_and_the_environment(tmp_path):
    events = (
        "u begin InjectAll filename=default-heads.org\n"
        "u 30 InjectSequence wzcagcyopcuybcccccccccccccccczvfcaxgab 0 30\n"
        "u 150 SetReactionTask NOT equ\n"
    )
    folder = make_folder(tmp_path, events, WORLD_X=8, WORLD_Y=8, COPY_MUT_PROB=0.03)
    run, seen = Simulation(read_folder(folder), 1, None), set()
    run.begin()
    for _ in range(20):
        run.step(10)
        population = run.population
        trials = run_trials(population.setup, population.sequences(living(population, "genotype")))
        mapped = grids.tasks(population)[population.occupied_cells()]
        assert np.array_equal(mapped, grids.as_bits(trials.task_counts))
        seen |= set(mapped)
    assert len(seen) > 1
