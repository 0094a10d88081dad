"""A population, as Python sees it: it owns the arrays, and grows them when a kernel asks."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record
from alifelab.core.machine import WORD
from alifelab.core.streams import first_state
from alifelab.core.structs import address_of
from alifelab.worlds.avida.environment.notes import carry_over, note_sizes
from alifelab.worlds.avida.environment.resources import MOMENTS, STIRRED, STREWN, lay_out, totals
from alifelab.worlds.avida.hardware.rules import blaming_plug_ins, compile_rules, set_rates
from alifelab.worlds.avida.model.assembly import Assembly, number_of
from alifelab.worlds.avida.model.config import RATES
from alifelab.worlds.avida.model.cpu import MAX_GENOME, MAX_RATE_SETS
from alifelab.worlds.avida.model.instruction_set import decode
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.allocation import (
    empty_heap,
    empty_state,
    lengthened,
    with_spare,
)
from alifelab.worlds.avida.population.ancestry import Ancestry
from alifelab.worlds.avida.population.arrivals import admit, kill
from alifelab.worlds.avida.population.census import TOTALS, add_up, find_progress
from alifelab.worlds.avida.population.genebank import LITTER, block_addresses
from alifelab.worlds.avida.population.heap import NO_BLOCK, RESERVE, bytes_in, bytes_used
from alifelab.worlds.avida.population.injection_log import injection_rows
from alifelab.worlds.avida.population.links import Links
from alifelab.worlds.avida.population.networks import draw_network
from alifelab.worlds.avida.population.notes import Notes
from alifelab.worlds.avida.population.parts import Part
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL, RANDOM_NETWORK, SCALE_FREE
from alifelab.worlds.avida.population.state import (
    LAST_GESTATION,
    NONE,
    SIZE_CLASS,
)
from alifelab.worlds.avida.population.tapes import move_tapes
from alifelab.worlds.avida.schedulers import engine
from alifelab.worlds.avida.schedulers.replay import replay, restart_stretches
from alifelab.worlds.avida.test_cpu.trial import pack, try_on

# The parts of a setup that a CPU depends on.
_STEERING = ("instruction_set", "config", "reactions", "inputs")


class Census(NamedTuple):
    organisms: int
    genotypes: int
    named_genotypes: int
    totals: Record  # TOTALS
    performers: list[int]  # By task.

    def mean(self, name: str) -> float:
        return float(self.totals[name]) / max(self.organisms, 1)


def rates_in_use(rates: Array) -> list[str]:
    """Name the rates that are above 0 in any set."""
    return [RATES[column] for column in np.flatnonzero(rates.any(axis=0))]


def _only_flows_differ(old: Setup, new: Setup) -> bool:
    initials = ([it.initial for it in each.declared_resources] for each in (old, new))
    others = Setup.model_fields.keys() - {"resources", "deme_resources"}
    return operator.eq(*initials) and all(getattr(old, it) == getattr(new, it) for it in others)


class Population:
    def __init__(self, setup: Setup, seed: int, *, shortcuts: bool = True) -> None:
        self.setup, self.assembly = setup, Assembly(setup)
        self.state = empty_state(setup, self.assembly, seed, shortcuts)
        self.clock, self.state.rules["world"] = self.state.clock, address_of(self.state)
        self.use_rates(np.array([[getattr(setup.config, name) for name in RATES]]))
        self.traits = self.assembly.traits(self.state.traits[:-1])
        self.tallies = self.assembly.tallies(self.state.tallies)
        self.links, self.notes, self.ancestry = Links(self.state), Notes(), Ancestry(self.state)
        self.injections: list[list[int]] = []  # Rows that have yet to be written.
        self.parts = {f.name: (f.part or Part)(self, f) for f in self.assembly.features}
        for part in self.parts.values():
            if part.feature.is_built_in:
                self.state.owns[number_of(part.feature.name)] = address_of(part.own)
            for moment, linked in part.feature.hooks:
                row = self.state.hooks[moment]
                row[np.count_nonzero(row["address"])] = linked(part.own), address_of(part.own)
        self._failure: BaseException | None = None

    def advance(
        self, updates: int, *, generation: float = math.inf, births: float = math.inf
    ) -> None:
        """Run that many updates; fewer on extinction or reaching the mean generation or births."""
        first = int(self.clock["tick"])
        goal = (first, first + updates, float(generation), float(births))
        while True:
            if updates:  # Without any, an action is under way, and may have noted some slots.
                self.ancestry.tidy()
            if (reason := self.call(engine.advance, *goal)) == engine.ARRIVED:
                return
            if reason == engine.NEEDS_HEAP:
                self.renew_heap()
            elif reason == engine.NEEDS_GENEBANK:
                self.reserve_genotypes(LITTER, LITTER * MAX_GENOME)
            elif reason == engine.NEEDS_PYTHON:
                for part in self.parts.values():
                    part.serve()
                self.state.wants_python[0] = False

    def call(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        """A kernel that fails has left an event half done, so none may run after it."""
        if self._failure:
            raise self._failure
        try:
            with blaming_plug_ins(self.state.rules):
                return kernel(self.state, *arguments)
        except Exception as error:
            self._failure = error
            raise

    def lay_network(self) -> None:
        """Draw the links of a new world, if its geometry is left to chance."""
        if self.setup.config.WORLD_GEOMETRY in (RANDOM_NETWORK, SCALE_FREE):
            self.links.lay(draw_network(self.setup.config, self.generator()))

    def start_waiting(self) -> None:
        """Begin the stretches of organisms that have been placed or stopped."""
        self.advance(0)

    def work_through(self, kernel: Callable[..., int], items: Array, *arguments: Any) -> None:
        """Call a kernel that stops whenever room is short, until it has done all the items."""
        if bytes_used(self.state.heap) + RESERVE > len(self.state.heap):
            self.renew_heap()
        done = 0
        while (done := self.call(kernel, items, done, *arguments)) < len(items):
            self.reserve_genotypes(LITTER, LITTER * MAX_GENOME)
            self.renew_heap()

    def admit(
        self, sequences: Sequence[str], founders: Array, arrivals: Array,
        columns: Mapping[str, Array] | None = None,
    ) -> None:  # fmt: skip
        """Add organisms (ARRIVAL) of the given genotypes (FOUNDER, with one sequence each).

        Any `columns` are for the features, and have a value for each of the first arrivals.
        """
        self.place(sequences, founders, arrivals)
        if columns:
            cells = arrivals["cell"][: min(map(len, columns.values()))]
            last = np.sort(len(cells) - 1 - np.unique(cells[::-1], return_index=True)[1])
            last = last[self.state.occupied[cells[last]]]
            for part in self.parts.values():
                part.take_in(cells[last], {name: each[last] for name, each in columns.items()})
        self.start_waiting()

    def kill(self, cells: Array) -> None:
        self.remove(cells)
        self.start_waiting()

    def place(self, sequences: Sequence[str], founders: Array, arrivals: Array) -> None:
        """This and `remove` work within an update too. Newcomers wait to be started."""
        letters, bounds = pack(sequences)
        self.reserve_genotypes(len(founders), len(letters) + SIZE_CLASS * len(founders))
        if self.setup.config.BIRTH_METHOD == OLDEST_OF_ALL:
            self.reserve_eldest(len(arrivals))
        self.before_removing(arrivals["cell"])
        is_tested, config = arrivals["executed_size"] == 0, self.setup.config
        self.work_through(admit, arrivals, founders, letters, bounds)
        if config.LOG_INJECT and self.clock["update"] >= config.INJECT_LOG_START:
            is_injected = is_tested & (founders["label"][arrivals["founder"]] == 0)
            self.injections += injection_rows(self.state, config, arrivals["cell"][is_injected])

    def remove(self, cells: Array) -> None:
        if len(cells):
            self.before_removing(cells)
            self.work_through(kill, np.asarray(cells, np.int64))

    def before_removing(self, cells: Array) -> None:
        if self.state.rules["counts_new_tasks"]:
            self.cut_short(np.unique(self.started(cells)))

    def started(self, cells: Array) -> Array:
        """Return those of the cells whose organisms are running a stretch."""
        organisms = self.state.organisms
        return cells[(organisms["genotype"][cells] != NONE) & (organisms["waiting"][cells] == 0)]

    def try_out(self, sequences: Sequence[str], dice: np.random.Generator) -> Array:
        """Return TRIAL[sequences], sooner than `run_trials` would."""
        self.state.test_cpu.cpu["rng"] = dice.bit_generator.random_raw()
        return try_on(self.state.test_cpu, self.state.rules, sequences, random_inputs=False).results

    def census(self) -> Census:
        totals: Record = np.zeros(1, TOTALS)[0]
        performers = np.zeros(len(self.setup.tasks), np.int64)
        add_up(self.state, totals, performers)
        counts = (self.clock[name] for name in ("living", "living_genotypes", "named_genotypes"))
        organisms, genotypes, named = map(int, counts)
        return Census(organisms, genotypes, named, totals, performers.tolist())

    def guests(self) -> tuple[Array, Array]:
        """Return the cells and genotypes of all that live within other organisms."""
        each = [(np.zeros(0, int),) * 2, *(part.guests() for part in self.parts.values())]
        cells, slots = map(np.concatenate, zip(*each, strict=True))
        return cells, slots

    def task_counts(self, counts: Array, *, of_guests: bool = False) -> Array:
        """Return the organisms' own tasks among some of their counts, or their guests' tasks."""
        tasks = int(self.state.rules["task_count"])
        return self.setup.hardware.task_counts(counts, tasks, of_guests=of_guests)

    def occupied_cells(self) -> Array:
        return np.flatnonzero(self.state.organisms["genotype"] != NONE)

    def gestation_cycles(self, cells: Array) -> Array:
        """Return the cycles that these organisms have run since their birth or last divide."""
        cpus = self.state.cpus
        return cpus["time_used"][cells] - cpus["gestation_start"][cells] + self._progress(cells)

    def present_cpus(self, cells: Array) -> tuple[Array, Array]:
        """Return copies of these organisms' CPUs and counts as they are at this moment."""
        return self.cpus_after(cells, self._progress(cells))

    def present_cpu(self, cell: int) -> tuple[Record, Array]:
        """Likewise, one organism's CPU and tape."""
        return self.present_cpus(np.array([cell]))[0][0], self.state.scratch.tape.copy()

    def cpus_after(self, cells: Array, cycles: Array) -> tuple[Array, Array]:
        cpus, counts = self._room_for_cpus(len(cells))
        self.work_through(replay, cells, cycles, False, cpus, counts)
        return cpus, counts

    def _room_for_cpus(self, count: int) -> tuple[Array, Array]:
        columns = len(self.state.scratch.counts)
        return np.zeros(count, self.setup.hardware.cpu_type), np.zeros((count, columns), np.int32)

    def take_new_tasks(self) -> list[int]:
        """Count, since last asked, performances of tasks that the last gestation had lacked."""
        cells, tally = self.occupied_cells(), self.state.new_tasks
        lacked = self.state.counts[cells, LAST_GESTATION, : len(tally)] == 0
        under_way = (self.present_cpus(cells)[1][:, : len(tally)] * lacked).sum(axis=0)
        counted = tally + under_way
        tally[:] = -under_way
        return counted.tolist()

    def resource_totals(self) -> list[float]:
        """Of the world's own resources."""
        shared = slice(len(self.setup.resources))
        return totals(self.state.resources, int(self.clock["tick"]), shared)

    def set_resource_level(self, pools: int | slice, level: float) -> None:
        """Of a resource by its number, or of the demes' pools of one. It is spread evenly."""
        resources = self.state.resources
        table, first = resources.pools, resources.pools[pools].flat[0]
        if first["grid"] >= 0:
            resources.amounts[first["grid"]] = level / first["cells"]
            resources.touches[first["grid"]] |= STREWN | STIRRED
        else:
            table["level"][pools], table["moment"][pools] = level, self.clock["tick"] * MOMENTS

    def restock(self) -> None:
        """As Avida's ChangeEnvironment does: global levels start again, spatial ones are added."""
        fresh = lay_out(self.setup, int(self.clock["tick"]))
        fresh.amounts[:] += self.state.resources.amounts
        self.state.resources = fresh
        for part in self.parts.values():
            part.restock()

    def generator(self) -> np.random.Generator:
        """Return random numbers for an action, and move the population's own stream on."""
        generator = np.random.default_rng(int(self.clock["rng"]))
        self.clock["rng"] = generator.integers(2**64, dtype=np.uint64)
        return generator

    def fresh_seed(self) -> int:
        return int(self.generator().integers(2**63))

    def onlookers_seed(self) -> int:
        """Return a seed for a report, which must leave the run as it would be without it."""
        return int(self.clock["rng"]) >> 1

    def restart(self, setup: Setup, seed: int | None = None) -> None:
        """Stop every organism where it is now, and go on under a new setup or seed.

        Resources keep their levels. A mutation rate that differs changes everywhere at once.
        """
        cells, old, tick = self.occupied_cells(), self.setup, int(self.clock["tick"])
        rates = self.rates.copy()
        for column, name in enumerate(RATES):
            if getattr(setup.config, name) != getattr(old.config, name):
                rates[:, column] = getattr(setup.config, name)
                self.notes.pop(f"nominal {name}", None)
        setup.check_rates(rates_in_use(rates))
        # What was run ahead does not depend on resources.
        if seed is None and all(getattr(setup, it) == getattr(old, it) for it in _STEERING):
            cells = cells[:0]
        self.cut_short(cells)
        if len(cells):
            self.renew_heap()
        if note_sizes(setup) != note_sizes(old):
            for owner in (self.state, self.state.scratch, self.state.test_cpu):
                owner.counts = carry_over(old, owner.counts, setup)
        if seed is not None:
            self.clock["rng"] = first_state(seed, purpose=2)
        resources = self.state.resources
        if setup.declared_resources != old.declared_resources:
            levels = totals(resources, tick, slice(None))
            kept = {"amounts": resources.amounts, "touches": resources.touches}
            resources = lay_out(setup, tick).replaced(**kept)
            resources.pools["level"] = levels
        self.setup, shortcuts = setup, bool(self.state.rules["shortcuts"])
        if not _only_flows_differ(old, setup):  # Those may change at every update.
            self.state.rules = compile_rules(setup, shortcuts=shortcuts, assembly=self.assembly)
        self.state.rules["world"], self.state.resources = address_of(self.state), resources
        for part in self.parts.values():
            part.adopt(setup)
        self.use_rates(rates)
        restart_stretches(self.state, cells)
        self.start_waiting()

    def cut_short(self, cells: Array) -> None:
        """Bring these organisms, each named once, to the present."""
        self.work_through(replay, cells, self._progress(cells), True, *self._room_for_cpus(0))

    def catch_up(self) -> None:
        """Bring the CPUs that queues of outputs have left behind to where their stretches began."""
        if len(cells := np.flatnonzero(self.state.queues["block"])):
            self.work_through(replay, cells, np.zeros_like(cells), True, *self._room_for_cpus(0))

    def use_rates(self, rates: Array) -> None:
        """Take a row of RATES for each set."""
        self.rates = rates
        set_rates(self.state.rules, rates)

    def set_cell_rates(
        self, cells: slice, changes: Mapping[str, float], *, of_organisms: bool = False
    ) -> None:
        """Change the rates that some cells give, or else those that their organisms have."""
        self.catch_up()
        given, occupied = self.state.organisms["cell_rates"].astype(int), self.occupied_cells()
        changed = self.rates.copy()
        changed[:, [RATES.index(name) for name in changes]] = list(changes.values())
        held = self.state.cpus["rates"].astype(int)
        (held if of_organisms else given)[cells] += len(self.rates)
        used, uses = np.unique(np.concatenate([given, held[occupied]]), return_inverse=True)
        rates, places = np.unique(
            np.concatenate([self.rates, changed])[used], axis=0, return_inverse=True
        )
        self.setup.check_rates(rates_in_use(rates))
        if len(rates) > MAX_RATE_SETS:
            raise AlifelabError(
                f"a world can have {MAX_RATE_SETS} different sets of mutation rates"
            )
        self.state.organisms["cell_rates"] = places[uses[: len(given)]]
        self.state.cpus["rates"][occupied] = places[uses[len(given) :]]
        self.renew_heap()
        self.use_rates(rates)

    def _progress(self, cells: Array) -> Array:
        done = np.zeros(len(cells), np.int64)
        find_progress(self.state, cells, done)
        return done

    @property
    def genotypes(self) -> Array:
        """The genebank's table; a slot with an id of 0 holds none. `ancestry` has the rest too."""
        return self.state.genebank.genotypes[: self.clock["slots_used"]]

    def dominant(self, *, hosts: bool = False) -> int:
        """Return the slot of the most abundant genotype, in a population that has one."""
        living = self.genotypes["living"] * (self.genotypes["label"] == 0 if hosts else 1)
        leaders = np.flatnonzero(living == living.max())
        return int(leaders[self.genotypes["rank"][leaders].argmin()])

    def sequences(self, slots: Array) -> list[str]:
        text = decode(self.ancestry.genome_blocks(slots).tobytes())
        lengths = self.ancestry.take("length", slots)
        starts = block_addresses(lengths)[:-1]
        ends = starts + lengths
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def renew_heap(self) -> None:
        """Move the tapes to a new heap with room to spare, and forget all memos and copies.

        That frees blocks of lengths that are no longer asked for. It is also needed after a
        change to the rules, or to CPUs whose stretches go on. Call `catch_up` before making one.
        """
        old, organisms, queues = self.state.heap, self.state.organisms, self.state.queues
        owned = np.concatenate(
            [organisms["tape"], organisms["ahead"], queues["block"], self.genotypes["memo"]]
        )
        heap = empty_heap(with_spare(bytes_in(old, owned)))
        move_tapes(organisms, queues, old, heap)
        self.genotypes["memo"] = NO_BLOCK
        self.state.heap = heap

    def reserve_genotypes(self, slots: int, size: int) -> None:
        bank = self.state.genebank
        bank.genotypes = lengthened(bank.genotypes, self.clock["slots_used"] + slots)
        bank.genomes = lengthened(bank.genomes, self.clock["bytes_used"] + size + WORD)

    def reserve_eldest(self, more: int) -> None:
        old = self.state.eldest
        entries = np.arange(self.clock["eldest_first"], self.clock["eldest_end"])
        if len(entries) + more >= len(old):
            ring = np.zeros(2 * (len(entries) + more), np.int32)
            ring[entries % len(ring)] = old[entries % len(old)]
            self.state.eldest = ring
