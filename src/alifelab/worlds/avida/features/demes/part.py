"""The demes of one population, as Python sees them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array
from alifelab.core.machine import CACHE_LINE
from alifelab.core.output import OutputFolder
from alifelab.core.world import Row
from alifelab.worlds.avida.environment.resources import totals
from alifelab.worlds.avida.features.demes import (
    CASTES,
    LABOUR,
    has_deme_merit,
    replication,
    storage,
)
from alifelab.worlds.avida.features.demes.competing import draw_winners, pair_off
from alifelab.worlds.avida.features.demes.founding import clone_all
from alifelab.worlds.avida.features.demes.labour import find_work
from alifelab.worlds.avida.features.demes.records import catch_up_all, check_all_due
from alifelab.worlds.avida.features.demes.seeding import RESTORE_SOURCE, adopt_germs
from alifelab.worlds.avida.features.demes.settings import ALL_GERMS, GERM_GENOME, GERMLINE_RATES
from alifelab.worlds.avida.features.demes.state import OF_CASTES, OF_LABOUR, DemeState
from alifelab.worlds.avida.hardware.tape import SLACK
from alifelab.worlds.avida.model.cpu import MAX_GENOME
from alifelab.worlds.avida.model.registry import Unit
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.allocation import lengthened
from alifelab.worlds.avida.population.heap import RESERVE, bytes_used
from alifelab.worlds.avida.population.injection_log import injection_row
from alifelab.worlds.avida.population.journal import Journal
from alifelab.worlds.avida.population.parts import Part
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import NONE

MOST_COLUMNS = 100  # Of demes' sizes, among the statistics.
_ALL = slice(None)
_MUTATING_OTHERS = {"point-mut-gs", "point-mut-rand"}


class Deme(NamedTuple):
    deme: int
    organisms: int
    replacements: int  # Times that another deme has taken its place.
    parent: int | None  # The last to do so.
    ancestor: int  # The deme in which its line began.


class Demes(Part):
    """It has the methods that population/demes.py describes."""

    own: DemeState
    stores_slots = True

    def __init__(self, population: Population, feature: Unit) -> None:
        super().__init__(population, feature)
        setup, size = population.setup, population.setup.config.deme_size
        self._replications = Journal("log of deme replications", 3, is_kept=True)
        self._injections = Journal("log of injections", 4, is_kept=True, burst=2 * size)
        self.own = storage.empty_demes(
            population, self.settings, self._replications.page, self._injections.page
        )
        self.own.control["notes"][[OF_CASTES, OF_LABOUR]] = [
            it in setup.needs for it in (CASTES, LABOUR)
        ]
        self.fitnesses: Array = np.zeros(0)  # At the last competition, until they are printed.
        self._migration, self._log = setup.migration, list[str]()
        self._fit_rules(setup)

    def _fit_rules(self, setup: Setup) -> None:
        config, rules, control = setup.config, self.population.state.rules, self.own.control
        rules["has_boosts"] = has_deme_merit(setup)
        if rules["heads"]["INST_POINT_MUT_PROB"] and _MUTATING_OTHERS & {
            *setup.instruction_set.names
        }:
            # A mutation must find an organism as it is at that moment.
            rules["has_point_mutations"], rules["runs_in_place"] = True, False
        takes_any_number = (
            config.DEMES_PROB_ORG_TRANSFER
            or config.DEMES_ORGANISM_SELECTION == ALL_GERMS
            or config.DEMES_DIVIDE_METHOD == RESTORE_SOURCE
            or config.DEMES_REPLICATION_ONLY_RESETS
        )
        most = 2 * (config.deme_size if takes_any_number else config.DEMES_REPLICATE_SIZE) + 2
        tapes = most * bool(rules["spare_sites"])
        if rules["stores"]["has_energy"] or rules["stores"]["has_bins"]:
            tapes += 2 * config.deme_size  # For those that are settled as they go.
        tape = setup.hardware.longest_tape + SLACK + 2 * CACHE_LINE
        control["most_founders"], control["heap_needed"] = most, RESERVE + tapes * tape

    def adopt(self, setup: Setup) -> None:
        before = self.settings.tobytes()
        super().adopt(setup)
        self._fit_rules(setup)
        if setup.migration != self._migration:
            self.own.routes, self._migration = storage.routes(setup), setup.migration
        if self.settings.tobytes() != before:
            self.check_limits()

    def check_limits(self) -> None:
        """After Python has changed a deme's counts, or the limits on them."""
        check_all_due(self.population.state, self.own)

    def rearrange(self, cells: Array, sources: Array) -> None:
        own, occupied = self.own, self.population.state.occupied
        own.members[cells] = own.members[sources]
        own.records["living"] = occupied.reshape(len(own.records), -1).sum(axis=1)
        self.check_limits()

    def _run(self, kernel: Callable[..., int], *numbers: int) -> int:
        while (result := self.population.call(kernel, self.own, *numbers)) < NONE:
            self._clear_obstacle(result, numbers[0])
        self._collect_logs()
        return int(result)

    def _clear_obstacle(self, obstacle: int, deme: int) -> None:
        if obstacle == replication.NO_GERM:
            raise AlifelabError(
                f"deme {deme} is to replicate, but has no germline; InjectDemes gives each one"
            )
        population, count = self.population, int(self.own.control["most_founders"])
        population.reserve_genotypes(count, count * MAX_GENOME)
        if population.setup.config.BIRTH_METHOD == OLDEST_OF_ALL:
            population.reserve_eldest(count)
        state, needed = population.state, int(self.own.control["heap_needed"])
        if bytes_used(state.heap) + needed > len(state.heap):
            population.renew_heap()
            state.heap = lengthened(state.heap, 2 * (bytes_used(state.heap) + needed))

    def serve(self) -> None:
        self._collect_logs()
        obstacle, self.own.control["obstacle"] = int(self.own.control["obstacle"]), 0
        if obstacle:
            self._clear_obstacle(obstacle, int(self.own.control["blocked_deme"]))

    def _collect_logs(self) -> None:
        if self.own.injection_log.used[0]:
            config, lines = self.population.setup.config, self._injections.lines().tolist()
            self.population.injections += [injection_row(config, *line) for line in lines]
            self._injections.clear()
        if self.own.replication_log.used[0]:
            self._log += [
                "{},{},{}\n".format(*line) for line in self._replications.lines().tolist()
            ]
            self._replications.clear()

    def write_log(self, data: OutputFolder | None, stamp: str) -> None:
        self._collect_logs()
        if data and self._log:
            data.append("deme_replication.dat", "", "".join(self._log))
        self._log.clear()

    def present(self, demes: slice = _ALL) -> Array:
        # As bytes, since NumPy would copy the records a field at a time.
        records = self.own.records[demes].view(np.uint8).copy().view(self.own.records.dtype)
        catch_up_all(records, self.population.clock)
        return records

    def work(self, demes: slice = _ALL) -> Array:
        numbers = np.arange(*demes.indices(len(self.own.records)))
        found = np.zeros((len(numbers), self.own.work.shape[1]), np.int64)
        self.population.call(find_work, self.own, numbers, found)
        return found

    def resource_totals(self) -> Array:
        population = self.population
        pools = slice(len(population.setup.resources), None)
        levels = totals(population.state.resources, int(population.clock["tick"]), pools)
        return np.reshape(levels, (len(self.own.records), len(population.setup.deme_resources)))

    def replicate(self, source: int) -> int:
        return self._run(replication.replicate, source)

    def compete(self, fitnesses: Array) -> None:
        config, records = self.population.setup.config, self.own.records
        is_fertile = (records["births"] > 0) | (not config.DEMES_PREVENT_STERILE)
        self.fitnesses = np.where(is_fertile, fitnesses, 0.0)
        if len(records) == 1:
            return
        strengths = np.ones(len(records)) if config.DEMES_OVERRIDE_FITNESS else self.fitnesses
        entrants = np.flatnonzero(is_fertile & (records["living"] > 0))
        wins = draw_winners(config, strengths, entrants, self.population.generator())
        survivors = np.flatnonzero(wins == 1).tolist()
        for source, target in [*zip(survivors, survivors, strict=True), *pair_off(wins).tolist()]:
            self._run(replication.replace, source, target)

    def reseed(self, cells: Array, into: Array) -> None:
        for cell, place in zip(cells.tolist(), into.tolist(), strict=True):
            self._run(replication.reseed, cell, place)

    def clone(self, sources: Array, targets: Array) -> None:
        """Cell by cell, in order. An empty source leaves its target as it is."""
        if self.population.setup.config.BIRTH_METHOD == OLDEST_OF_ALL:
            self.population.reserve_eldest(len(sources))
        self.population.work_through(clone_all, np.stack([sources, targets], axis=1), self.own)

    def cells(self, demes: Array | int) -> Array:
        size = self.population.setup.config.deme_size
        return (np.reshape(demes, (-1, 1)) * size + np.arange(size)).ravel()

    def note_replacement(self, sources: Array, targets: Array) -> None:
        past = self.own.past
        past["replacements"][targets] += 1
        past["parent"][targets], past["ancestor"][targets] = sources, past["ancestor"][sources]

    def germs(self) -> dict[int, str]:
        """The latest genome of each germline of genomes."""
        return storage.germs(self.population, self.own)

    def add_germs(self, germs: Mapping[int, str]) -> None:
        storage.put_germs(self.population, self.own, germs)
        self.own.past["germ_count"][list(germs)] += 1

    def note_injection(self, arrivals: Array, sequences: list[str], slots: Array) -> None:
        """A deme's first begins a germline of genomes, and its last replaces one of genotypes."""
        if not (kind := self.settings["DEMES_USE_GERMLINE"]):
            return
        in_turn = arrivals if kind == GERM_GENOME else arrivals[::-1]
        deme_size = self.population.setup.config.deme_size
        demes, firsts = np.unique(in_turn["cell"] // deme_size, return_index=True)
        founders = in_turn["founder"][firsts]
        if kind == GERM_GENOME:
            lacking = np.flatnonzero(self.own.past["germ"][demes] == NONE)
            self.add_germs({int(demes[it]): sequences[founders[it]] for it in lacking})
        else:
            adopt_germs(self.population.state, self.own, demes, slots[founders])

    def mean_generation(self) -> float:
        count, total = self.own.germ_replications.tolist()
        return float(total / count) if count else 0.0

    def means(self, values: Array) -> Array:
        """Average a value of each cell over each deme's organisms. An empty deme gives 0."""
        return self.sums(values) / np.maximum(self.own.records["living"], 1)

    def sums(self, values: Array) -> Array:
        occupied = self.population.state.occupied
        return np.where(occupied, values, 0).reshape(len(self.own.records), -1).sum(axis=1)

    def life_fitnesses(self) -> Array:
        """Each cell's. It follows any change of merit since the last divide."""
        organisms, traits = self.population.state.organisms, self.population.traits
        with np.errstate(divide="ignore", invalid="ignore"):
            changed = organisms["merit"] / organisms["gestation_time"]
        return np.where(traits.get("merit_was_changed", 0), changed, organisms["fitness"])

    def snapshot(self) -> tuple[Array, Array]:
        return self.present(), self.own.past.view(np.uint8).copy().view(self.own.past.dtype)

    def records(self) -> Row:
        setup, sizes = self.population.setup, self.own.records["living"].tolist()
        levels = zip(setup.deme_resources, self.resource_totals().mean(axis=0), strict=True)
        found: Row = {f"resource_{each.name}": float(level) for each, level in levels}
        if has_deme_merit(setup):
            found["deme_merit"] = float(self.own.records["merit"].mean())
        if len(sizes) > 1:
            found["deme_replacements"] = int(self.own.past["replacements"].sum())
            shown = enumerate(sizes if len(sizes) <= MOST_COLUMNS else ())
            found |= {f"deme_{number}": size for number, size in shown}
        return found

    def table(self) -> list[Deme]:
        sizes = self.own.records["living"].tolist()
        pedigrees = self.own.past[["replacements", "parent", "ancestor"]].tolist()
        return [
            Deme(number, sizes[number], replacements, None if parent == NONE else parent, ancestor)
            for number, (replacements, parent, ancestor) in enumerate(pedigrees)
            if len(sizes) > 1
        ]

    def mutation_rates(self) -> dict[str, float]:
        names = GERMLINE_RATES if self.settings["DEMES_USE_GERMLINE"] else ()
        return {name: float(self.settings[name]) for name in names}

    def store(self, new_slots: Array) -> dict[str, Array]:
        arrays = storage.store(self.population, self.own, new_slots)
        return arrays | {"demes_fitnesses": self.fitnesses}

    def restore(self, saved: Saved) -> None:
        storage.restore(self.population, self.own, saved)
        if "demes_fitnesses" in saved:
            self.fitnesses = saved.take("demes_fitnesses", "f8", (None,))
            saved.require(
                len(self.fitnesses) in (0, len(self.own.records)),
                "demes_fitnesses has the wrong shape",
            )
