"""Properties of the engine that need no outside reference."""

import numpy as np
import pytest
from avida_folders import ANCESTOR, FILL, make_folder, read_folder, rows
from stored import stored_arrays

import alifelab
from alifelab.core.checkpoint import Saved
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.population.arrivals import ARRIVAL, FOUNDER
from alifelab.worlds.avida.population.heap import RESERVE, bytes_in, bytes_used
from alifelab.worlds.avida.population.state import NONE
from alifelab.worlds.avida.simulation import EXTINCT, Simulation

SMALL = {"WORLD_X": 12, "WORLD_Y": 10}
VARIANTS = [
    {},
    {"COPY_MUT_PROB": 0.03, "COPY_INS_PROB": 0.01, "COPY_DEL_PROB": 0.01, "BIRTH_METHOD": 4},
    {"DIVIDE_METHOD": 0, "ALLOC_METHOD": 1, "BIRTH_METHOD": 5, "ALLOW_PARENT": 0},
    {"DIVIDE_METHOD": 2, "ALLOC_METHOD": 2, "REQUIRE_ALLOCATE": 0, "SLICING_METHOD": 2},
    {"DIV_INS_PROB": 0.02, "DIV_DEL_PROB": 0.01, "MAX_LABEL_EXE_SIZE": 3, "SLICING_METHOD": 0},
]


def run(path, events, updates, **settings):
    experiment = read_folder(make_folder(path, events, **SMALL | settings))
    simulation = Simulation(experiment, 5, OutputFolder(path / "data"))
    simulation.begin()
    simulation.step(updates)
    return simulation


@pytest.mark.parametrize("settings", VARIANTS)
def test_genebank_holds_the_living_and_their_ancestors_and_nothing_else(tmp_path, settings):
    population = run(tmp_path, FILL, 400, **settings).population
    bank, slots = population.genotypes, population.state.organisms["genotype"]
    counted = np.bincount(slots[slots != NONE], minlength=len(bank))
    assert counted.tolist() == bank["living"].tolist()
    needed = set()
    for slot in np.flatnonzero(counted):
        while slot != NONE and slot not in needed:
            needed.add(slot)
            slot = bank["parent"][slot]
    assert needed == set(np.flatnonzero(bank["id"]))
    living = population.sequences(np.flatnonzero(counted))
    assert len(set(living)) == len(living) == population.census().genotypes


def test_a_run_does_not_depend_on_when_the_heap_grows(tmp_path):
    settings = {"POINT_MUT_PROB": 0.001, "PARENT_INS_PROB": 0.002}
    roomy, cramped = (run(tmp_path / name, FILL, 0, **settings) for name in ("roomy", "cramped"))
    population, growths = cramped.population, 0
    for _ in range(100):
        heap = population.state.heap[: bytes_used(population.state.heap) + RESERVE]
        population.state.heap = heap
        cramped.step(1)
        growths += population.state.heap is not heap
    roomy.step(100)
    assert growths > 10
    assert cramped.clock["rng"] == roomy.clock["rng"]


@pytest.mark.parametrize("settings", VARIANTS)
def test_heap_is_all_free_once_all_are_dead(tmp_path, settings):
    population = run(tmp_path, FILL, 200, **settings).population
    population.kill(population.occupied_cells())
    words, free = population.state.heap.view(np.int64), 0
    for lines in range(1, 513):
        block = words[lines]
        while block:
            block, free = words[block * 8 + 1], free + lines
    assert free * 64 == bytes_used(population.state.heap) > 0


def test_heap_stays_in_proportion_as_genomes_lengthen(tmp_path):
    population = run(tmp_path, FILL, 0, WORLD_X=30, WORLD_Y=30).population
    for length in range(100, 650, 25):
        founders, arrivals = np.zeros(1, FOUNDER), np.zeros(900, ARRIVAL)
        arrivals["cell"], arrivals["merit"], arrivals["gestation_time"] = range(900), 1, 300
        population.admit(["w" + "c" * length], founders, arrivals)
    in_use = bytes_in(population.state.heap, population.state.organisms["ahead"])
    assert 0 < bytes_used(population.state.heap) < 3 * in_use


def test_a_stretch_that_outlasts_its_organism_is_refused():
    world = alifelab.load("avida/default", seed=1).step(3)
    arrays = stored_arrays(world)
    arrays["cpus.lifespan"] = arrays["cpus.time_used"] + 1
    with pytest.raises(alifelab.AlifelabError, match="a stretch"):
        type(world)(world.settings, 1, saved=(3, Saved(arrays)))


def test_births_follow_merit_across_thirty_orders_of_magnitude(tmp_path):
    """A huge merit takes every cycle while it lasts, and afterwards the others run as before."""
    events = f"{FILL}u 100 InjectSequence {'c' * 100} 0 1 1e32\n"
    simulation = run(tmp_path, events, 101, DEATH_METHOD=1, AGE_LIMIT=36_000, COPY_MUT_PROB=0)
    before = simulation.clock["total_births"]
    simulation.step(9)  # 32,400 cycles.
    assert simulation.clock["total_births"] == before
    simulation.step(101)
    assert simulation.clock["total_births"] - before == pytest.approx(before - 121, rel=0.2)


def test_run_ends_when_the_population_dies_out(tmp_path):
    simulation = run(tmp_path, "i InjectSequence cccccccccc", 100)
    assert (simulation.ended, simulation.update) == (EXTINCT, 200 // 30)


def test_a_run_can_load_what_it_saved(tmp_path):
    events = f"{FILL}u 50 SavePopulation\nu 90 LoadPopulation data/detail-50.spop\n"
    run(tmp_path, events + "u 90 SavePopulation", 91)
    then, now = (
        {row[17]: row[16] for row in rows(tmp_path / f"data/detail-{update}.spop") if row[17:]}
        for update in (50, 90)
    )
    assert then == now
    assert set(then.values()) > {ANCESTOR}
