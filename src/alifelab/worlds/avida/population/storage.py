"""Putting a population in a checkpoint.

Only what cannot be worked out again is stored. Links, counts and the agenda are
rebuilt, so a file cannot make them disagree.
"""

from collections.abc import Collection
from functools import partial

import numpy as np

from alifelab.core.checkpoint import Piecemeal
from alifelab.core.kernels import Array
from alifelab.worlds.avida.model.config import RATES
from alifelab.worlds.avida.population.ancestry import HISTORY, blank
from alifelab.worlds.avida.population.genebank import block_addresses
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import (
    NONE,
    SIZE_CLASS,
)
from alifelab.worlds.avida.population.tapes import transfer_tapes

DERIVED_IN_CLOCK = (
    "phase", "unstruck", "waiting", "living", "total_generation", "eldest_end", "slots_used",
    "bytes_used", "living_genotypes", "named_genotypes", "top_abundance", "free_slots", "leaving",
)  # fmt: skip
DERIVED_IN_ORGANISM = (
    "vacancy", "waiting", "tape", "ahead", "output", "cycles", "reach", "follows_memo", "outcome",
)  # fmt: skip
DERIVED_IN_CPU = ("divide_variant", "new_errors", "is_wide")
DERIVED_IN_GENOTYPE = ("hash", "memo", "address", "next", "living", "children")
_SLOTS = ("genotype", "parent", "mate")  # Fields that are renumbered.


def without_fields(records: Array, fields: Collection[str]) -> Array:
    return records[[name for name in records.dtype.names if name not in fields]]


def memory_bounds(cpus: Array, cells: Array) -> Array:
    sizes = np.maximum(cpus["size"][cells], cpus["remains_end"][cells]).astype(int)
    return np.concatenate([[0], np.cumsum(sizes << cpus["is_wide"][cells])])


def _memories(population: Population, cells: Array) -> Array:
    """Return these organisms' memories, end to end."""
    bounds = memory_bounds(population.state.cpus, cells)
    sites = np.zeros(bounds[-1], np.uint8)
    population.work_through(transfer_tapes, cells, sites, bounds, False)
    return sites


def genomes_alone(population: Population, slots: Array) -> Array:
    """A block that is used again still ends in letters of an earlier genome; leave those out."""
    ancestry = population.ancestry
    blocks, lengths = ancestry.genome_blocks(slots), ancestry.take("length", slots)
    last_blocks = block_addresses(lengths)[1:] // SIZE_CLASS - 1
    blocks[last_blocks] *= np.arange(SIZE_CLASS) <= (lengths[:, None] - 1) % SIZE_CLASS
    return blocks


def _rates(population: Population) -> Array:
    """Leave off the last columns, where they are 0 and the first checkpoints lacked them."""
    first_lacking = (
        "DIV_TRANS_PROB" if population.setup.hardware.guest_fields else "INJECT_MUT_PROB"
    )
    width = RATES.index(first_lacking)
    return population.rates if population.rates[:, width:].any() else population.rates[:, :width]


def store(population: Population) -> dict[str, Array]:
    population.catch_up()
    state, clock, cells = population.state, population.clock, population.occupied_cells()
    ancestry = population.ancestry
    slots = ancestry.with_archived(np.flatnonzero(population.genotypes["id"]))
    new_slots, is_archivable = ancestry.renumbering(slots), ancestry.archivable()
    hardware, queue = (
        population.setup.hardware,
        np.arange(clock["eldest_first"], clock["eldest_end"]),
    )

    def columns(name: str, records: Array, rows: Array, *derived: str) -> dict[str, Piecemeal]:
        def take(field: str, some: Array) -> Array:
            values = of_genotypes(field, some) if name == "genotypes" else records[field][some]
            return (
                new_slots[values].astype(values.dtype)
                if field in _SLOTS + hardware.guest_fields
                else values
            )

        fields = [field for field in records.dtype.names if field not in derived]
        return {f"{name}.{field}": Piecemeal(partial(take, field), rows) for field in fields}

    def of_genotypes(field: str, some: Array) -> Array:
        """An ancestor is stored alike, whether or not it has been archived yet."""
        values = ancestry.take(field, some)
        if field not in HISTORY:
            values[(some > NONE) & is_archivable[np.maximum(some, 0)]] = blank(field)
        return values

    blocks = (-(-ancestry.take("length", slots) // SIZE_CLASS)).sum()
    sites = memory_bounds(state.cpus, cells)[-1]
    arrays = {
        "clock": without_fields(np.array([clock]), DERIVED_IN_CLOCK),
        **columns(
            "organisms", state.organisms, np.arange(len(state.organisms)), *DERIVED_IN_ORGANISM
        ),
        **columns("genotypes", population.genotypes, slots, *DERIVED_IN_GENOTYPE),
        "genomes": Piecemeal(partial(genomes_alone, population), slots, int(blocks)),
        **columns("cpus", state.cpus, cells, *DERIVED_IN_CPU),
        "memory": Piecemeal(partial(_memories, population), cells, int(sites)),
        "counts": Piecemeal(state.counts.__getitem__, cells),
        "stretches": state.organisms["cycles"][cells].astype(np.int64),
        "rates": _rates(population),
        "new_tasks": state.new_tasks,
        "first_performed": state.first_performed,
        "pools": state.resources.pools[["level", "moment"]],
        "amounts": state.resources.amounts,
        "vacancies": state.vacancies[: len(state.organisms) - len(cells)],
        "eldest": state.eldest[queue % max(len(state.eldest), 1)],
    }
    arrays |= {f"traits.{name}": values[cells] for name, values in population.traits.items()}
    arrays |= {f"tallies.{name}": value for name, value in population.tallies.items()}
    arrays |= population.links.store() | population.notes.store()
    for part in population.parts.values():
        arrays |= part.store(new_slots)
    return arrays
