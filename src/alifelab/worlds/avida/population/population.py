"""A population, as Python sees it: it owns the arrays, and grows them when a kernel asks."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record
from alifelab.core.machine import CACHE_LINE, WORD
from alifelab.core.streams import first_state
from alifelab.worlds.avida.config import RATES
from alifelab.worlds.avida.cpu.layout import MAX_GENOME, MAX_MEMORY, MAX_RATE_SETS
from alifelab.worlds.avida.cpu.rules import compile_rules, count_columns, set_rates
from alifelab.worlds.avida.cpu.trial import check_plug_ins, make_bench, pack, try_on
from alifelab.worlds.avida.environment.resources import MOMENTS, lay_out, totals
from alifelab.worlds.avida.population import engine
from alifelab.worlds.avida.population.arrivals import admit, kill
from alifelab.worlds.avida.population.census import TOTALS, add_up, find_progress
from alifelab.worlds.avida.population.chamber import empty_chamber
from alifelab.worlds.avida.population.demes import empty_demes, routes_of
from alifelab.worlds.avida.population.genebank import LITTER
from alifelab.worlds.avida.population.ledger import Ledger
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL, first_facings, neighbour_table
from alifelab.worlds.avida.population.replay import replay, restart_stretches
from alifelab.worlds.avida.population.state import (
    AHEAD,
    ANCHOR,
    CLOCK,
    GENOTYPE,
    LAST_GESTATION,
    NONE,
    ORGANISM,
    SIZE_CLASS,
    Genebank,
    State,
)
from alifelab.worlds.avida.setup import Setup, decode
from alifelab.worlds.avida.transsmt.parasites import MARGIN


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
    length = -(-max(length, old * 5 // 4) // CACHE_LINE) * CACHE_LINE
    grown = np.zeros((*array.shape[:-1], length), array.dtype)
    grown[..., :old] = array
    return grown


def block_addresses(lengths: Array) -> Array:
    """Return the bounds of genomes of these lengths, stored end to end."""
    return np.concatenate([[0], np.cumsum(-(-lengths // SIZE_CLASS) * SIZE_CLASS, dtype=np.int64)])


def _empty_state(setup: Setup, seed: int, shortcuts: bool) -> State:
    cells, threads = setup.config.cells, setup.config.MAX_CPU_THREADS if setup.is_transsmt else 1
    leaves = 1 << (cells - 1).bit_length()
    clock: Record = np.zeros(1, CLOCK)[0]
    clock["rng"] = first_state(seed)
    clock["update"] = clock["genotype_update"] = clock["free_slots"] = NONE
    clock["next_id"] = 1
    organisms: Array = np.zeros(cells, ORGANISM)
    organisms["genotype"], organisms["due"] = NONE, math.inf
    organisms["vacancy"] = np.arange(cells)
    neighbours = neighbour_table(setup.config)
    organisms["facing"] = first_facings(setup.config, neighbours)
    # Avida's queue begins with every cell in it, even those that are then injected.
    queued = clock["eldest_end"] = cells if setup.config.BIRTH_METHOD == OLDEST_OF_ALL else 0
    return State(
        rules=compile_rules(setup, shortcuts=shortcuts),
        clock=clock,
        organisms=organisms,
        cpus=np.zeros((cells, 2), setup.cpu_type),
        tapes=np.zeros((cells, 2, 0), np.uint8),
        counts=np.zeros((cells, 3, count_columns(setup)), np.int32),
        agenda=np.full(2 * leaves, math.inf).view(np.int64),
        waiting=np.zeros(cells, np.int32),
        vacancies=np.arange(cells, dtype=np.int32),
        neighbours=neighbours,
        eldest=np.arange(queued, dtype=np.int32),
        nursery=np.zeros(MAX_GENOME + 2 * WORD, np.uint8),
        new_tasks=np.zeros(len(setup.tasks), np.int64),
        dice=np.zeros(1, [("rng", "u8")])[0],
        resources=lay_out(setup, tick=0),
        bench=make_bench(setup),
        chamber=empty_chamber(setup) if setup.has_sex_or_demes else None,
        demes=empty_demes(setup) if setup.has_sex_or_demes else None,
        genebank=Genebank(
            genotypes=np.zeros(0, GENOTYPE),
            genomes=np.zeros(0, np.uint8),
            buckets=np.full(4 * leaves, NONE, np.int32),
            abundances=np.zeros(cells * threads + 2, np.int32),
        ),
    )


class Population:
    def __init__(self, setup: Setup, seed: int, *, shortcuts: bool = True) -> None:
        self.setup = setup
        self.state = _empty_state(setup, seed, shortcuts)
        self.clock = self.state.clock
        self.serve_demes: Callable[[Population], None]  # Replicates those that are due.
        if setup.has_sex_or_demes:
            self.ledger = Ledger(setup)
        self.use_rates(np.array([[getattr(setup.config, name) for name in RATES]]))

    def advance(
        self, updates: int, *, generation: float = math.inf, births: float = math.inf
    ) -> None:
        """Run that many updates; fewer on extinction or reaching the mean generation or births."""
        first = int(self.clock["tick"])
        goal = (first, first + updates, float(generation), float(births))
        while (reason := engine.advance(self.state, *goal)) != engine.ARRIVED:
            check_plug_ins(self.state.rules)
            if reason == engine.NEEDS_TAPE:
                self.reserve_tape(self.state.tapes.shape[2] + 1)
            elif reason == engine.NEEDS_GENEBANK:
                self.reserve_genotypes(LITTER, LITTER * MAX_GENOME)
            elif reason == engine.DEMES_DUE:
                self.serve_demes(self)

    def admit(self, sequences: Sequence[str], founders: Array, arrivals: Array) -> None:
        """Add organisms (ARRIVAL) of the given genotypes (FOUNDER, with one sequence each)."""
        self.place(sequences, founders, arrivals)
        self.advance(0)

    def kill(self, cells: Array) -> None:
        self.remove(cells)
        self.advance(0)

    def place(self, sequences: Sequence[str], founders: Array, arrivals: Array) -> None:
        """This and `remove` work within an update too. Newcomers wait for the next `advance`."""
        letters, bounds = pack(sequences)
        longest = int(np.diff(bounds)[arrivals["founder"]].max(initial=0))
        # Room to allocate as well, since growing the tapes later means copying them.
        allocated = min(int(longest * (1 + self.setup.config.OFFSPRING_SIZE_RANGE)), MAX_GENOME)
        if self.setup.is_transsmt:
            allocated = (longest + MARGIN) * (self.setup.config.MAX_CPU_THREADS + 1)
        self.reserve_tape(allocated + 2 * WORD)
        self.reserve_genotypes(len(founders), len(letters) + SIZE_CLASS * len(founders))
        if self.setup.config.BIRTH_METHOD == OLDEST_OF_ALL:
            self.reserve_eldest(len(arrivals))
        self._before_removing(arrivals["cell"])
        admit(self.state, founders, letters, bounds, arrivals)

    def remove(self, cells: Array) -> None:
        if len(cells):
            self._before_removing(cells)
            kill(self.state, cells)

    def _before_removing(self, cells: Array) -> None:
        if self.state.rules["counts_new_tasks"]:
            self._wind_back(self.started(cells))

    def started(self, cells: Array) -> Array:
        """Return those of the cells whose organisms are running a stretch."""
        organisms = self.state.organisms
        return cells[(organisms["genotype"][cells] != NONE) & (organisms["waiting"][cells] == 0)]

    def try_out(self, sequences: Sequence[str], dice: np.random.Generator) -> Array:
        """Return TRIAL[sequences], sooner than `run_trials` would."""
        self.state.bench.cpu["rng"] = dice.bit_generator.random_raw()
        return try_on(self.state.bench, self.state.rules, sequences, random_inputs=False).results

    def census(self) -> Census:
        totals: Record = np.zeros(1, TOTALS)[0]
        performers = np.zeros(len(self.setup.tasks), np.int64)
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

    def present_cpus(self, cells: Array) -> tuple[Array, Array, Array]:
        """Return copies of these organisms' CPUs, tapes and counts as they are at this moment."""
        state, done = self.state, self._progress(cells)
        cpus, tapes, counts = state.cpus[cells], state.tapes[cells], state.counts[cells]
        outcomes = np.zeros(len(cells), np.uint8)
        replay(state.rules, cpus, tapes, counts, np.arange(len(cells)), done, outcomes)
        return cpus[:, AHEAD], tapes[:, AHEAD], counts[:, AHEAD]

    def take_new_tasks(self) -> list[int]:
        """Count, since last asked, performances of tasks that the last gestation had lacked."""
        cells, tally = self.occupied_cells(), self.state.new_tasks
        lacked = self.state.counts[cells, LAST_GESTATION, : len(tally)] == 0
        under_way = (self.present_cpus(cells)[2][:, : len(tally)] * lacked).sum(axis=0)
        counted = tally + under_way
        tally[:] = -under_way
        return counted.tolist()

    def resource_totals(self) -> list[float]:
        return totals(self.state.resources, int(self.clock["tick"]))

    def set_resource_level(self, number: int, level: float) -> None:
        """A spatial resource is spread evenly."""
        pool, amounts = self.state.resources.pools[number], self.state.resources.amounts
        if pool["grid"] >= 0:
            amounts[pool["grid"]] = level / amounts.shape[1]
        else:
            pool["level"], pool["moment"] = level, self.clock["tick"] * MOMENTS

    def restock(self) -> None:
        """As Avida's ChangeEnvironment does: global levels start again, spatial ones are added."""
        fresh = lay_out(self.setup, int(self.clock["tick"]))
        fresh.amounts[:] += self.state.resources.amounts
        self.state = self.state._replace(resources=fresh)

    def generator(self) -> np.random.Generator:
        """Return random numbers for an action, and move the population's own stream on."""
        generator = np.random.default_rng(int(self.clock["rng"]))
        self.clock["rng"] = generator.integers(2**64, dtype=np.uint64)
        return generator

    def fresh_seed(self) -> int:
        return int(self.generator().integers(2**63))

    def restart(self, setup: Setup, seed: int | None = None) -> None:
        """Stop every organism where it is now, and go on under a new setup or seed.

        Resources keep their levels. A mutation rate that differs changes everywhere at once.
        """
        cells, old, tick = self.occupied_cells(), self.setup, int(self.clock["tick"])
        # What was run ahead does not depend on resources.
        if seed is None and (setup.config, setup.reactions) == (old.config, old.reactions):
            cells = cells[:0]
        self._wind_back(cells)
        if seed is not None:
            self.clock["rng"] = first_state(seed, purpose=2)
        resources = self.state.resources
        if setup.resources != old.resources:
            resources = lay_out(setup, tick)._replace(amounts=resources.amounts)
            resources.pools["level"], resources.pools["moment"] = (
                self.resource_totals(),
                tick * MOMENTS,
            )
        if setup.migration != old.migration:
            self.state.demes.routes[:] = routes_of(setup)
        self.setup = setup
        self.state = self.state._replace(rules=compile_rules(setup), resources=resources)
        rates = self.rates.copy()
        for column, name in enumerate(RATES):
            if getattr(setup.config, name) != getattr(old.config, name):
                rates[:, column] = getattr(setup.config, name)
        self.use_rates(rates)
        restart_stretches(self.state, cells)
        self.advance(0)

    def _wind_back(self, cells: Array) -> None:
        state, done, outcomes = self.state, self._progress(cells), np.zeros(len(cells), np.uint8)
        replay(state.rules, state.cpus, state.tapes, state.counts, cells, done, outcomes)

    def use_rates(self, rates: Array) -> None:
        """Take a row of RATES for each set."""
        self.rates = rates
        set_rates(self.state.rules, rates)
        if rates[:, RATES.index("POINT_INS_PROB")].any():  # The kernel cannot stop for room there.
            self.reserve_tape(min(self.setup.config.MAX_GENOME_SIZE, MAX_MEMORY) + 2 * WORD)

    def set_cell_rates(self, cells: slice, changes: Mapping[str, float]) -> None:
        """Change the rates that some cells give. Organisms keep those that they were born with."""
        given, occupied = self.state.organisms["cell_rates"].astype(int), self.occupied_cells()
        changed = self.rates.copy()
        changed[:, [RATES.index(name) for name in changes]] = list(changes.values())
        given[cells] += len(self.rates)
        held = self.state.cpus["rates"][occupied, ANCHOR]
        used, uses = np.unique(np.concatenate([given, held]), return_inverse=True)
        rates, places = np.unique(
            np.concatenate([self.rates, changed])[used], axis=0, return_inverse=True
        )
        if len(rates) > MAX_RATE_SETS:
            raise AlifelabError(
                f"a world can have {MAX_RATE_SETS} different sets of mutation rates"
            )
        self.state.organisms["cell_rates"] = places[uses[: len(given)]]
        self.state.cpus["rates"][occupied] = places[uses[len(given) :], None]
        self.use_rates(rates)

    def _progress(self, cells: Array) -> Array:
        done = np.zeros(len(cells), np.int64)
        find_progress(self.state, cells, done)
        return done

    @property
    def genotypes(self) -> Array:
        """The genebank's slots; those with an id of 0 hold no genotype."""
        return self.state.genebank.genotypes[: self.clock["slots_used"]]

    def dominant(self, *, hosts: bool = False) -> int:
        """Return the slot of the most abundant genotype, in a population that has one."""
        living = self.genotypes["living"] * (self.genotypes["label"] == 0 if hosts else 1)
        leaders = np.flatnonzero(living == living.max())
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
