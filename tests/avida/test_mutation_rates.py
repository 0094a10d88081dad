"""Each mutation rate against its distribution, in thousands of births of one genome.

Only one instruction can arise by mutation, and the genome has none, so every substitution shows.
"""

import math

import numpy as np
import pytest
from avida.recorded import parasite_cases
from avida.recorded.cases import ANCESTOR, NAMES, NO_MUTATION, instruction_set
from avida.recorded.harness import Case, load_case

from alifelab.worlds.avida.features.demes.settings import GERMLINE_RATES
from alifelab.worlds.avida.hardware.tape import letters_of
from alifelab.worlds.avida.model.config import RATES
from alifelab.worlds.avida.model.instruction_set import SYMBOLS, decode

BIRTHS, MOST, Z_LIMIT = 30_000, 12, 3.5
GESTATION, MARK = 389, "l"


def only_mark(names):
    return [
        f"{name}:redundancy={int(letter == MARK)}"
        for name, letter in zip(names, SYMBOLS, strict=False)
    ]


# How many mutations one genome gets: the chances of 0, 1, 2 ... Each is about 0.5 on average.
def per_site(rate, sites):
    return [math.comb(sites, k) * rate**k * (1 - rate) ** (sites - k) for k in range(MOST)]


def once(rate):
    return [1 - rate, rate]


def poisson(mean):
    return [math.exp(-mean) * mean**k / math.factorial(k) for k in range(MOST)]


def count_and_rate(name, sites):
    if name.endswith("MEAN"):
        return poisson, 0.5
    if name.startswith(("DIVIDE_", "DEATH", "GERMLINE_INS", "GERMLINE_DEL")):
        return once, 0.5
    return lambda rate: per_site(rate, sites), 0.5 / sites


def marks(genome, parent):
    return genome.count(MARK)


def growth(genome, parent):
    return len(genome) - len(parent)


def shrinkage(genome, parent):
    return len(parent) - len(genome)


def changed_sites(genome, parent):
    return sum(new != old for new, old in zip(genome, parent, strict=True))


def is_changed(genome, parent):
    return int(genome != parent)


# What to measure, and the chances of what one mutation adds to it. The first row that fits counts.
ANY_KIND = 2 * len(NAMES) + 1  # Every substitution, every insertion, and a deletion.
MEASURES = {
    "SLIP": (is_changed, {0: 0.01, 1: 0.99}),  # It may resume where it left off.
    "_TRANS": (is_changed, {0: 0.01, 1: 0.99}),  # Its run may be empty.
    "_LGT": (is_changed, {0: 0.01, 1: 0.99}),
    # While copying, an insertion or deletion only changes the site under the write head.
    "COPY_INS": (marks, {1: 1}),
    "COPY_DEL": (changed_sites, {0: 0.04, 1: 0.96}),  # It leaves a nop-A, as four sites have.
    "COPY_UNIFORM": (changed_sites, {0: 2 / ANY_KIND, 1: 1 - 2 / ANY_KIND}),
    "UNIFORM": (growth, {-1: 1 / ANY_KIND, 0: len(NAMES) / ANY_KIND, 1: len(NAMES) / ANY_KIND}),
    "_INS": (growth, {1: 1}),
    "_DEL": (shrinkage, {1: 1}),
    "DEATH": (is_changed, {1: 1}),
    "": (marks, {1: 1}),
}


def strays(values, counts, effects, most):
    """Return the greatest z, of the mean and of the share of each value."""
    one = np.array([effects.get(effect, 0) for effect in (-1, 0, 1)])
    chances, after = np.zeros(2 * MOST + 1), np.eye(2 * MOST + 1)[MOST]
    for count in counts:
        chances, after = chances + count * after, np.convolve(after, one, "same")
    sums = np.minimum(np.arange(-MOST, MOST + 1), most)
    mean = chances @ sums
    z = [(values.mean() - mean) / math.sqrt(chances @ (sums - mean) ** 2 / len(values))]
    for value in range(-1, 4):
        expected = chances[sums == value].sum() * len(values)
        z.append((np.sum(values == value) - expected) / math.sqrt(expected + 1))
    return max(map(abs, z))


def load(path, settings, events, instructions=None):
    rules = f"WORLD_X 200 WORLD_Y {BIRTHS // 100} SLICING_METHOD 0 BIRTH_METHOD 8 DEATH_METHOD 0"
    files = {
        "instset-heads.cfg": instructions or instruction_set(only_mark(NAMES)),
        "events.cfg": events,
    }
    case = Case(f"{rules} {NO_MUTATION} MAX_GENOME_SIZE 2048 {settings}", files)
    return load_case(case, path)


def genomes_in(world, cells):
    table = world.population()
    living = dict(zip(table["cell"], table["sequence"], strict=True))
    return [living.get(cell, "") for cell in cells]


def memories_in(world, cells):
    """A parent may have allocated again."""
    cpus = map(world._population.present_cpu, cells)
    memories = (letters_of(tape[: cpu["size"]], wide=False) for cpu, tape in cpus)
    return [decode(memory.tobytes()).rstrip("a") for memory in memories]


def mutants(name, rate, path):
    """Return the parent, and what the rate made of many copies of it."""
    setting, parents = f"{name} {rate}", range(0, 2 * BIRTHS, 2)
    if name in GERMLINE_RATES:
        zeros = " ".join(f"{other} 0" for other in GERMLINE_RATES)
        pairs = f"NUM_DEMES {2 * BIRTHS} WORLD_X 1 WORLD_Y {2 * BIRTHS} DEMES_PARTITION_INTERVAL 2"
        events = (
            f"i InjectSequence {ANCESTOR} 0 {2 * BIRTHS}\ni ReplicateDemesHighestBirthCount 1 1"
        )
        world = load(path, f"{pairs} DEMES_USE_GERMLINE 1 {zeros} {setting}", events)
        return ANCESTOR, genomes_in(world, [cell + 1 for cell in parents])
    if name.startswith(("POINT", "DEATH")):
        idle = "c" * len(ANCESTOR)
        world = load(path, setting, f"i InjectSequence {idle} 0 {BIRTHS}")
        return idle, (memories_in if "POINT" in name else genomes_in)(world, range(BIRTHS))
    if name.startswith("INJECT"):
        return parasites(setting, path)
    world = load(path, f"AVE_TIME_SLICE 8 {setting}", "")
    every_other = world.settings.model_dump()
    every_other["events"] = [{"action": {"kind": "inject", "sequence": ANCESTOR, "cell_step": 2}}]
    world = type(world)(type(world.settings)(**every_other), 1).step(GESTATION // 8)
    if name.startswith("PARENT"):
        return ANCESTOR, memories_in(world, parents)
    return ANCESTOR, genomes_in(world, [cell + 1 for cell in parents])


def parasites(setting, path):
    """Every parasite injects once, and most find a free host."""
    lines = [f"INST {line}\n" for line in only_mark(parasite_cases.NAMES)]
    world = load(
        path,
        f"WORLD_Y {BIRTHS // 50} BIRTH_METHOD 4 MAX_CPU_THREADS 2 INFECTION_MECHANISM 0 {setting}",
        f"i InjectSequence {'c' * 10} 0 {4 * BIRTHS}\n"
        f"i InjectParasiteSequence {parasite_cases.PARASITE} ABB 0 {BIRTHS}",
        "".join(["INSTSET smt:hw_type=2\n", *lines]),
    )
    while world.row()["parasites"] == BIRTHS:
        world.step()
    born = world.step().population()["parasite_sequence"][BIRTHS:]
    return parasite_cases.PARASITE, [genome for genome in born if genome]


@pytest.mark.parametrize("name", [*RATES, *GERMLINE_RATES])
def test_a_rate_has_its_distribution_and_one_a_tenth_off_has_not(name, tmp_path):
    sites = len(parasite_cases.PARASITE if name.startswith("INJECT") else ANCESTOR)
    counts, rate = count_and_rate(name, sites)
    measure, effects = next(row for part, row in MEASURES.items() if part in name)
    parent, genomes = mutants(name, rate, tmp_path)
    values = np.array([measure(genome, parent) for genome in genomes])
    most = 1 if measure is is_changed else MOST
    lower, right, higher = (
        strays(values, counts(rate * factor), effects, most) for factor in (0.9, 1, 1.1)
    )
    assert right < Z_LIMIT < min(lower, higher)
