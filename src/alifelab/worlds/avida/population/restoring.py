"""Taking a population from a checkpoint, and checking all that could lead a kernel astray."""

import math
import sys

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array, kernel, widen
from alifelab.core.streams import NEVER
from alifelab.worlds.avida.environment.notes import (
    buffer_sizes,
    is_elaborate,
    note_span,
    reads_traits,
)
from alifelab.worlds.avida.environment.resources import MOMENTS
from alifelab.worlds.avida.hardware.tape import copy_letters, letters_of
from alifelab.worlds.avida.model.config import MAX_MEAN, RATES
from alifelab.worlds.avida.model.cpu import (
    CPU,
    CROSSING,
    INPUTS,
    MAX_GENOME,
    MAX_LABEL,
    MAX_MEMORY,
    MAX_RATE_SETS,
    STACK_DEPTH,
)
from alifelab.worlds.avida.population.genebank import block_addresses, enlist, hash_genome
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL
from alifelab.worlds.avida.population.population import Population, rates_in_use
from alifelab.worlds.avida.population.state import (
    CLOCK,
    NONE,
    SIZE_CLASS,
    UNKNOWN,
    State,
)
from alifelab.worlds.avida.population.storage import (
    DERIVED_IN_CLOCK,
    DERIVED_IN_CPU,
    DERIVED_IN_GENOTYPE,
    DERIVED_IN_ORGANISM,
    memory_bounds,
)
from alifelab.worlds.avida.population.tapes import transfer_tapes
from alifelab.worlds.avida.schedulers.agenda import build_agenda
from alifelab.worlds.avida.schedulers.engine import LONGEST_STRETCH

_FINITE, _COUNT = (0, sys.float_info.max), (0, 4 * NEVER)
# A checkpoint from before these fields, or from a world without use for them, lacks them.
_LATER_IN_GENOTYPE = ("mate", "held", "label", "test_merit", "test_gest_time", "test_exe_length")


def restore(population: Population, saved: Saved) -> None:
    """Fill a new, empty population."""
    limits = dict.fromkeys(("now", "last_merit", "last_generation"), _FINITE)
    counts = ("eldest_first", "next_id", "next_rank", "replication_count", "names_given")
    limits |= dict.fromkeys(counts, _COUNT) | {"update": (-1, NEVER), "tick": (0, NEVER // MOMENTS)}
    clock = saved.take_records("clock", CLOCK, 1, limits, DERIVED_IN_CLOCK)[0]
    clock["free_slots"] = clock["leaving"] = NONE
    for name in CLOCK.names or ():
        population.clock[name] = clock[name]
    _restore_environment(population, saved)
    _restore_genotypes(population, saved)
    _restore_cells(population, saved)
    _archive_early(population)
    _restore_cpus(population, saved)
    _count_living(population)
    population.links.restore(saved)
    population.notes.restore(saved)
    _restore_features(population, saved)
    _index(population.state)
    if population.state.rules["has_point_mutations"]:  # Nothing else asks before a stretch is due.
        _find_reaches(population)


def _restore_environment(population: Population, saved: Saved) -> None:
    state, resources = population.state, population.state.resources
    rates = saved.take("rates", "f8", (None, None))  # An older checkpoint lacks the later ones.
    saved.require(rates.shape[1] <= len(RATES), "rates has the wrong shape")
    rates = np.pad(rates, ((0, 0), (0, len(RATES) - rates.shape[1])))
    saved.require(1 <= len(rates) <= MAX_RATE_SETS, "rates has the wrong shape")
    most = [1 if name.endswith("PROB") else MAX_MEAN for name in RATES]
    saved.require_within(rates, 0, np.array(most), "rates")
    population.setup.check_hardware_rates(rates_in_use(rates))
    population.use_rates(rates)
    state.new_tasks[:] = saved.take("new_tasks", "i8", state.new_tasks.shape)
    if "first_performed" in saved:
        state.first_performed[:] = saved.take("first_performed", "i8", state.new_tasks.shape)
    resources.pools["level"] = saved.take("pools.level", "f8", resources.pools.shape)
    moments = (0, int(population.clock["tick"]) * MOMENTS)
    resources.pools["moment"] = saved.take("pools.moment", "i8", resources.pools.shape, moments)
    resources.amounts[:] = saved.take("amounts", "f8", resources.amounts.shape)


def _restore_genotypes(population: Population, saved: Saved) -> None:
    limits = {
        "length": (1, MAX_GENOME),
        "id": (1, population.clock["next_id"] - 1),
        "source": (0, UNKNOWN),
        "held": (0, 2**30),
        "label": population.setup.hardware.guest_labels,
        "test_merit": (-math.inf, math.inf),
        "test_gest_time": _COUNT,
        "test_exe_length": (0, MAX_MEMORY),
    }
    unused = saved.lacking("genotypes", _LATER_IN_GENOTYPE)
    lengths = saved.take("genotypes.length", "i4", (None,), limits["length"])
    addresses, genotypes = (
        _append_genomes(population, lengths, saved, "genomes"),
        population.genotypes,
    )
    saved.fill_records("genotypes", genotypes, slice(None), limits, DERIVED_IN_GENOTYPE + unused)
    genotypes["address"] = addresses
    if "mate" in unused:
        genotypes["mate"] = NONE
    for parents in (genotypes["parent"], genotypes["mate"]):
        saved.require_within(parents, NONE, np.arange(len(lengths)) - 1, "a genotype's parent")
        genotypes["children"] += np.bincount(parents[parents != NONE], minlength=len(lengths))


def append_slots(population: Population, slots: Array, saved: Saved, name: str) -> None:
    """Add these records to the genebank, with the genomes that are saved under that name."""
    first = len(population.genotypes)
    slots["address"] = _append_genomes(population, slots["length"], saved, name)
    population.genotypes[first:] = slots


def _append_genomes(population: Population, lengths: Array, saved: Saved, name: str) -> Array:
    """Add an empty slot for each too. Return their addresses."""
    clock, bounds = population.clock, block_addresses(lengths)
    letters = (0, len(population.setup.instruction_set.instructions) - 1)
    genomes = saved.take(name, "u1", (bounds[-1] // SIZE_CLASS, SIZE_CLASS))
    saved.require_within(genomes.max(initial=0), *letters, name)
    population.reserve_genotypes(len(lengths), genomes.size)
    first = int(clock["bytes_used"])
    clock["slots_used"] += len(lengths)
    clock["bytes_used"] += genomes.size
    population.state.genebank.genomes[first : clock["bytes_used"]] = genomes.ravel()
    return first + bounds[:-1]


def _archive_early(population: Population) -> None:
    """A large world has no room for its CPUs beside all its ancestors in full."""
    parts, hardware = population.parts.values(), population.setup.hardware
    if not (hardware.guest_fields or any(part.stores_slots for part in parts)):
        _count_living(population)
        population.ancestry.tidy()
        if len(population.ancestry.archived):
            population.ancestry.shrink()


def _restore_features(population: Population, saved: Saved) -> None:
    """A trait or tally that was not saved has its first value."""
    state, cells = population.state, population.occupied_cells()
    state.traits[:] = state.rules["first_traits"][: state.traits.shape[1]]
    limits = {k: v.within for each in population.assembly.features for k, v in each.traits.items()}
    for kind, arrays, rows in (
        ("traits", population.traits, cells),
        ("tallies", population.tallies, [0]),
    ):
        for name, values in arrays.items():
            if f"{kind}.{name}" in saved:
                shape = len(rows), *values.shape[1:]
                within = limits.get(name) if kind == "traits" else None
                values[rows] = saved.take(f"{kind}.{name}", values.dtype, shape, within)
    for part in population.parts.values():
        part.restore(saved)


def _restore_cells(population: Population, saved: Saved) -> None:
    state, clock, genotypes = population.state, population.clock, population.genotypes
    size = len(state.organisms)
    limits = {
        "genotype": (NONE, len(genotypes) - 1),
        "due": (0, math.inf),
        "merit": (0, math.inf),
        "gestation_time": (0, NEVER),
        "facing": (0, size - 1),
        "cell_rates": (0, len(population.rates) - 1),
    }
    organisms, derived = (
        state.organisms,
        DERIVED_IN_ORGANISM + saved.lacking("organisms", ["is_ahead", "way"]),
    )
    saved.fill_records("organisms", organisms, slice(None), limits, derived)
    cells, empty = population.occupied_cells(), np.flatnonzero(organisms["genotype"] == NONE)
    vacancies = saved.take("vacancies", "i4", (len(empty),))
    saved.require(
        np.array_equal(np.sort(vacancies), empty), "the vacancies are not the empty cells"
    )
    saved.require(np.isinf(organisms["due"][empty]).all(), "an empty cell has something due")
    state.vacancies[: len(empty)], state.occupied[cells] = vacancies, True
    organisms["vacancy"][vacancies] = np.arange(len(empty))

    saved.require(not genotypes["label"][organisms["genotype"][cells]].any(), "a host has a label")
    clock["living"], clock["total_generation"] = len(cells), organisms["generation"][cells].sum()

    clock["eldest_end"] = clock["eldest_first"]
    if population.setup.config.BIRTH_METHOD == OLDEST_OF_ALL:
        queue = saved.take("eldest", "i4", (None,), (NONE, size - 1))
        population.reserve_eldest(len(queue) + 1)
        ring = population.state.eldest
        ring[(clock["eldest_first"] + np.arange(len(queue))) % len(ring)] = queue
        clock["eldest_end"] += len(queue)


def _count_living(population: Population) -> None:
    state, clock, genotypes = population.state, population.clock, population.genotypes
    cells, abundances = population.occupied_cells(), state.genebank.abundances
    slots = state.organisms["genotype"][cells]
    for field in population.setup.hardware.guest_fields:
        slots = np.append(slots, state.cpus[field][cells])
    living = genotypes["living"] = np.bincount(slots[slots != NONE], minlength=len(genotypes))
    abundances[:] = np.bincount(living[living > 0], minlength=len(abundances))
    clock["top_abundance"], clock["living_genotypes"] = (
        living.max(initial=0),
        np.count_nonzero(living),
    )
    current = (living > 0) | (genotypes["held"] > 0)
    clock["named_genotypes"] = np.count_nonzero(genotypes["name"][current] != NONE)


def _restore_cpus(population: Population, saved: Saved) -> None:
    cells, inputs = population.occupied_cells(), buffer_sizes(population.setup)[0]
    limits: dict[str, tuple[float, float]] = {
        "size": (1, MAX_MEMORY),
        "genome_size": (1, MAX_GENOME),
        "remains_end": (0, MAX_MEMORY),
        "copied_label": (0, 4**MAX_LABEL - 1),
        "stack_tops": (0, STACK_DEPTH - 1),
        "active_stack": (0, 1),
        "next_input": (0, inputs - 1),
        "rates": (0, len(population.rates) - 1),
        "mating": (0, CROSSING),
        "copy_rate": (0, float(np.finfo("f4").max)),
        "extra_time": (-NEVER, NEVER),
        "cycles_paid": (-(2**30), 2**30),
        "inputs_read": (0, inputs),
        **dict.fromkeys(("true_copies_left", "gestation_start", "lifespan"), _COUNT),
    }
    state, cpus, hardware = population.state, population.state.cpus, population.setup.hardware
    limits |= hardware.limits(population.setup.config)
    for name, former in hardware.former_names.items():
        saved.rename(f"cpus.{former}", f"cpus.{name}")
    later = saved.lacking("cpus", ["mating", "copy_rate", "extra_time", "is_fasting"])
    saved.fill_records("cpus", cpus, cells, limits, DERIVED_IN_CPU + later)
    cpus["is_wide"] = hardware.is_wide
    saved.require(np.array_equal(cpus["cell"][cells], cells), "a CPU is not in its cell")
    if hardware.cpu_type != CPU:
        hardware.check_saved(saved, cpus[cells], population.genotypes)
    age, lifespan = cpus["time_used"][cells], cpus["lifespan"][cells]
    saved.require_within(cpus["inputs_at_output"][cells, INPUTS], 0, inputs, "an input")
    saved.require_within(cpus["heads"][cells], 0, cpus["size"][cells, None] - 1, "a head")
    earliest = np.maximum(cpus["gestation_start"][cells] - cpus["extra_time"][cells], 0)
    saved.require_within(age, earliest, lifespan - 1, "an age")
    _restore_counts(population, saved, cells)
    bounds = memory_bounds(cpus, cells)
    memory = saved.take("memory", "u1", (int(bounds[-1]),))
    instructions = len(population.setup.instruction_set.instructions)
    letters = letters_of(memory, wide=hardware.is_wide)
    saved.require_within(letters, 0, instructions - 1, "an instruction")
    population.work_through(transfer_tapes, cells, memory, bounds, True)

    stretches = saved.take("stretches", "i8", (len(cells),), (1, LONGEST_STRETCH))
    to_run = np.where(state.organisms["is_ahead"][cells], 1, stretches)
    saved.require_within(to_run, 1, lifespan - age, "a stretch")
    state.organisms["cycles"][cells] = stretches


def _find_reaches(population: Population) -> None:
    """Running a stretch may read any trait, so this waits until all is restored."""
    organisms, cells = population.state.organisms, population.occupied_cells()
    stretches = organisms["cycles"][cells].astype(np.int64)
    organisms["reach"][cells] = population.cpus_after(cells, stretches)[0]["size"]


def _restore_counts(population: Population, saved: Saved, cells: Array) -> None:
    state, setup = population.state, population.setup
    counts = saved.take("counts", "i4", (len(cells), state.counts.shape[1], None))
    notes, more = note_span(setup, state.counts), counts.shape[2] - state.counts.shape[2]
    if more > 0 and reads_traits(setup) and not is_elaborate(setup):  # An older one has notes.
        counts = np.delete(counts, slice(notes.start, notes.start + more), axis=2)
    saved.require(counts.shape[2] == state.counts.shape[2], "counts has the wrong shape")
    state.counts[cells] = counts
    for part in (counts[..., : notes.start], counts[..., notes.stop :]):
        saved.require_within(part, *_COUNT, "counts")


@kernel
def _index(state: State) -> None:
    bank = state.genebank
    for slot in range(state.clock.slots_used):
        genotype = bank.genotypes[slot]
        if genotype.living or genotype.held:
            copy_letters(state.nursery, 0, bank.genomes, genotype.address, widen(genotype.length))
            digest = hash_genome(state.nursery, widen(genotype.length))
            genotype.hash = digest ^ np.uint64(genotype.label)
            enlist(bank, slot)
    build_agenda(state.agenda, state.organisms)
