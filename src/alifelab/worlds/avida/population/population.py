"""A population, as Python sees it: it owns the arrays, and grows them when a kernel asks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alifelab.core.kernels import Array, Record
from alifelab.core.machine import WORD
from alifelab.core.streams import first_state
from alifelab.worlds.avida.cpu.layout import CPU, MAX_GENOME
from alifelab.worlds.avida.cpu.rules import compile_rules
from alifelab.worlds.avida.cpu.trial import pack
from alifelab.worlds.avida.population import engine
from alifelab.worlds.avida.population.arrivals import admit
from alifelab.worlds.avida.population.census import DICE, TOTALS, add_up, find_progress
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL, neighbour_table
from alifelab.worlds.avida.population.replay import replay, restart_stretches
from alifelab.worlds.avida.population.state import (
    AHEAD,
    ANCHOR,
    CLOCK,
    GENOTYPE,
    NONE,
    ORGANISM,
    SIZE_CLASS,
    Genebank,
    State,
)
from alifelab.worlds.avida.setup import Setup, decode

_CACHE_LINE = 64


class Census(NamedTuple):
    organisms: int
    genotypes: int
    named_genotypes: int
    totals: Record  # TOTALS
    performers: list[int]  # By task.

    def mean(self, name: str) -> float:
        return float(self.totals[name]) / max(self.organisms, 1)


def _lengthened(array: Array, length: int) -> Array:
    """Return an array whose last axis holds `length`, with some to spare if it had to grow."""
    old = array.shape[-1]
    if length <= old:
        return array
    length = -(-max(length, old * 5 // 4) // _CACHE_LINE) * _CACHE_LINE
    grown = np.zeros((*array.shape[:-1], length), array.dtype)
    grown[..., :old] = array
    return grown


def block_addresses(lengths: Array) -> Array:
    """Return the bounds of genomes of these lengths, stored end to end."""
    return np.concatenate([[0], np.cumsum(-(-lengths // SIZE_CLASS) * SIZE_CLASS, dtype=np.int64)])


def _empty_state(setup: Setup, seed: int, shortcuts: bool) -> State:
    cells = setup.config.cells
    leaves = 1 << (cells - 1).bit_length()
    clock: Record = np.zeros(1, CLOCK)[0]
    clock["rng"] = first_state(seed)
    clock["update"] = clock["genotype_update"] = clock["free_slots"] = NONE
    clock["next_id"] = 1
    organisms: Array = np.zeros(cells, ORGANISM)
    organisms["genotype"], organisms["due"] = NONE, math.inf
    organisms["vacancy"] = np.arange(cells)
    # Avida's queue begins with every cell in it, even those that are then injected.
    queued = clock["eldest_end"] = cells if setup.config.BIRTH_METHOD == OLDEST_OF_ALL else 0
    return State(
        rules=compile_rules(setup, shortcuts=shortcuts),
        clock=clock,
        organisms=organisms,
        cpus=np.zeros((cells, 2), CPU),
        tapes=np.zeros((cells, 2, 0), np.uint8),
        task_counts=np.zeros((cells, 3, len(setup.tasks)), np.int32),
        agenda=np.full(2 * leaves, math.inf).view(np.int64),
        waiting=np.zeros(cells, np.int32),
        vacancies=np.arange(cells, dtype=np.int32),
        neighbours=neighbour_table(setup.config),
        eldest=np.arange(queued, dtype=np.int32),
        nursery=np.zeros(MAX_GENOME + 2 * WORD, np.uint8),
        genebank=Genebank(
            genotypes=np.zeros(0, GENOTYPE),
            genomes=np.zeros(0, np.uint8),
            buckets=np.full(4 * leaves, NONE, np.int32),
            abundances=np.zeros(cells + 2, np.int32),
        ),
    )


class Population:
    def __init__(self, setup: Setup, seed: int, *, shortcuts: bool = True) -> None:
        self.setup, self.seed = setup, seed
        self.state = _empty_state(setup, seed, shortcuts)
        self.clock = self.state.clock

    def advance(
        self, updates: int, *, generation: float = math.inf, births: float = math.inf
    ) -> None:
        """Run that many updates; fewer on extinction or reaching the mean generation or births."""
        first = int(self.clock["tick"])
        goal = (first, first + updates, float(generation), float(births))
        while (reason := engine.advance(self.state, *goal)) != engine.ARRIVED:
            if reason == engine.NEEDS_TAPE:
                self.reserve_tape(self.state.tapes.shape[2] + 1)
            elif reason == engine.NEEDS_GENEBANK:
                self.reserve_genotypes(1, MAX_GENOME)

    def admit(
        self, sequences: Sequence[str], founders: Array, arrivals: Array, *, clear: bool = False
    ) -> None:
        """Add organisms (ARRIVAL) of the given genotypes (FOUNDER, with one sequence each)."""
        letters, bounds = pack(sequences)
        longest = int(np.diff(bounds)[arrivals["founder"]].max(initial=0))
        # Room to allocate as well, since growing the tapes later means copying them.
        allocated = min(int(longest * (1 + self.setup.config.OFFSPRING_SIZE_RANGE)), MAX_GENOME)
        self.reserve_tape(allocated + 2 * WORD)
        self.reserve_genotypes(len(founders), len(letters) + SIZE_CLASS * len(founders))
        if self.setup.config.BIRTH_METHOD == OLDEST_OF_ALL:
            self.reserve_eldest(len(arrivals))
        admit(self.state, founders, letters, bounds, arrivals, clear)
        self.advance(0)

    def census(self) -> Census:
        totals: Record = np.zeros(1, TOTALS)[0]
        performers = np.zeros(self.state.task_counts.shape[2], np.int64)
        add_up(self.state, totals, performers)
        counts = (self.clock[name] for name in ("living", "living_genotypes", "named_genotypes"))
        organisms, genotypes, named = map(int, counts)
        return Census(organisms, genotypes, named, totals, performers.tolist())

    def occupied_cells(self) -> Array:
        return np.flatnonzero(self.state.organisms["genotype"] != NONE)

    def gestation_cycles(self, cells: Array) -> Array:
        """Return the cycles that these organisms have run since their birth or last divide."""
        anchors = self.state.cpus[:, ANCHOR]
        return (
            anchors["time_used"][cells] - anchors["gestation_start"][cells] + self._progress(cells)
        )

    def present_cpu(self, cell: int) -> tuple[Record, Array]:
        """Return copies of an organism's CPU and memory as they are at this moment."""
        state, done = self.state, self._progress(np.array([cell]))
        cpus, tapes, counts = state.cpus[[cell]], state.tapes[[cell]], state.task_counts[[cell]]
        replay(state.rules, cpus, tapes, counts, np.arange(1), done, np.zeros(1, np.uint8))
        cpu = cpus[0, AHEAD]
        return cpu, tapes[0, AHEAD, : cpu["size"]]

    def restart(self, setup: Setup, seed: int | None = None) -> None:
        """Stop every organism where it is now, and go on under a new setup or seed."""
        state, cells = self.state, self.occupied_cells()
        outcomes = np.zeros(len(cells), np.uint8)
        replay(
            state.rules,
            state.cpus,
            state.tapes,
            state.task_counts,
            cells,
            self._progress(cells),
            outcomes,
        )
        if seed is not None:
            self.seed, self.clock["rng"] = seed, first_state(seed, purpose=2)
        self.setup, self.state = setup, state._replace(rules=compile_rules(setup))
        restart_stretches(self.state, cells)
        self.advance(0)

    def _progress(self, cells: Array) -> Array:
        done = np.zeros(len(cells), np.int64)
        find_progress(self.state, cells, done, np.zeros(1, DICE)[0])
        return done

    @property
    def genotypes(self) -> Array:
        """The genebank's slots; those with an id of 0 are free."""
        return self.state.genebank.genotypes[: self.clock["slots_used"]]

    def dominant(self) -> int:
        """Return the slot of the most abundant genotype, in a population that has one."""
        leaders = np.flatnonzero(self.genotypes["living"] == self.clock["top_abundance"])
        return int(leaders[self.genotypes["rank"][leaders].argmin()])

    def sequences(self, slots: Array) -> list[str]:
        text = decode(self.genome_blocks(slots).tobytes())
        lengths = self.genotypes["length"][slots]
        starts = block_addresses(lengths)[:-1]
        ends = starts + lengths
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def genome_blocks(self, slots: Array) -> Array:
        """Return these genotypes' blocks, end to end, as uint8[blocks, SIZE_CLASS]."""
        bounds = block_addresses(self.genotypes["length"][slots])
        shifts = np.repeat(
            self.genotypes["address"][slots] - bounds[:-1], np.diff(bounds) // SIZE_CLASS
        )
        blocks = self.state.genebank.genomes.reshape(-1, SIZE_CLASS)
        return blocks[np.arange(len(shifts)) + shifts // SIZE_CLASS]

    def reserve_tape(self, size: int) -> None:
        self.state = self.state._replace(tapes=_lengthened(self.state.tapes, size))

    def reserve_genotypes(self, slots: int, size: int) -> None:
        bank = self.state.genebank
        bank = bank._replace(
            genotypes=_lengthened(bank.genotypes, self.clock["slots_used"] + slots),
            genomes=_lengthened(bank.genomes, self.clock["bytes_used"] + size + WORD),
        )
        self.state = self.state._replace(genebank=bank)

    def reserve_eldest(self, more: int) -> None:
        old = self.state.eldest
        entries = np.arange(self.clock["eldest_first"], self.clock["eldest_end"])
        if len(entries) + more >= len(old):
            ring = np.zeros(2 * (len(entries) + more), np.int32)
            ring[entries % len(ring)] = old[entries % len(old)]
            self.state = self.state._replace(eldest=ring)
