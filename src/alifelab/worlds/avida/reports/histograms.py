"""How many there are of each depth, abundance, instruction, lineage, fitness and clade."""

import itertools
import math
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, kernel, widen
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.actions.reading import Reading, positional
from alifelab.worlds.avida.formats.lines import real
from alifelab.worlds.avida.formats.tables import header, row
from alifelab.worlds.avida.hardware.tape import letter
from alifelab.worlds.avida.model.instruction_set import encode
from alifelab.worlds.avida.model.setup import PRESENT_MEMORY, Setup
from alifelab.worlds.avida.population.heap import heap_is_short
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import State
from alifelab.worlds.avida.reports.colonies import actual_fitnesses, try_genotypes
from alifelab.worlds.avida.reports.notes import NOTES, Notes
from alifelab.worlds.avida.reports.printing import (
    Print,
    add_bare_row,
    as_bare_table,
    declare_report,
    file_and_set,
    unlabelled,
    word,
)
from alifelab.worlds.avida.reports.view import Columns, View, living
from alifelab.worlds.avida.schedulers.replay import progress, run_on_scratch

MAX_BINS = 100_000
_ONLY_CLADE = -1  # Avida 2.14 no longer reads the clades' founders.
_LABEL_BUCKETS = 23  # Avida lists lineages by the remainder of their labels.


def check_bins(least: float, step: float, most: float) -> None:
    if not (step > 0 and least <= most and (most - least) / step <= MAX_BINS):
        raise AlifelabError(
            f"a histogram needs a step above 0, and 0 to {MAX_BINS:,} steps from its least value "
            "up to its greatest"
        )


def _by_depth(view: View, is_counted: Array) -> Columns:
    """With none to count, the least depth is the largest number that Avida has."""
    genotypes = view.population.genotypes
    counted = is_counted & (genotypes["living"] > 0)
    depths, sizes = genotypes["depth"][counted], genotypes["living"][counted]
    least, most = depths.min(initial=2**31 - 1), depths.max(initial=0)
    counts = np.bincount(depths - least, sizes).astype(int)
    return [("Update", view.update), ("Minimum", least), ("Maximum", most), *unlabelled(counts)]


def _depths(view: View) -> Columns:
    return _by_depth(view, np.array(True))


def _guests_depths(view: View) -> Columns:
    return _by_depth(view, view.population.genotypes["label"] > 0)


class PrintHostDepths(Print):
    kind: Literal["print_host_depths"] = "print_host_depths"

    def warning(self, setup: Setup) -> str:
        return (
            "as in Avida, PrintHostDepthHistogram counts parasites; PrintDepthHistogram counts all"
        )

    def write(self, view: View, data: OutputFolder, name: str, stamp: str) -> None:
        add_bare_row(data, name, _guests_depths(view))


def _write_abundances(view: View, data: OutputFolder, name: str, _: str) -> None:
    counts = np.bincount(view.population.genotypes["living"])[1:].tolist()
    heading = "" if name in data.marks else header(None, None, ["Update", *[""] * len(counts)])
    data.append(name, heading, row([view.update, *counts]))


@kernel
def _count_letters(state: State, cells: Array, done: int, counts: Array) -> int:
    """Add up what is in these organisms' memories now. Return how many are done."""
    cpu, tape = state.scratch.cpu, state.scratch.tape
    while done < len(cells) and not heap_is_short(state.heap):
        cell = widen(cells[done])
        run_on_scratch(state, cell, max(progress(state, cell), 0))
        for site in range(cpu.size):
            counts[widen(tape[2 * site]) if cpu.is_wide else letter(tape, site)] += 1
        done += 1
    return done


def _instructions(view: View) -> Columns:
    population, sets = view.population, view.population.setup.instruction_set
    own, cells = (
        sets.member(view.action.inst_set if view.action else ""),
        population.occupied_cells(),
    )
    if len(sets.members) > 1:
        sequences = population.sequences(population.state.organisms["genotype"][cells])
        cells = cells[[sets.members[sets.set_of(each)] == own for each in sequences]]
    counts = np.zeros(len(population.state.rules["opcodes"]), np.int64)
    population.work_through(_count_letters, cells, counts)
    return [("Update", view.update), *((sets.names[n], int(counts[n])) for n in encode(own))]


def _write_lineages(view: View, data: OutputFolder, name: str, _: str) -> None:
    """The columns are those of the labels that were there at the first row."""
    notes, labels = Notes.of(view.population).lists, living(view.population, "lineage_label")
    present, firsts, counts = np.unique(labels, return_index=True, return_counts=True)
    if name not in data.marks:
        notes[name] = present[np.lexsort((firsts, abs(present) % _LABEL_BUCKETS))].tolist()
    found = dict(zip(present.tolist(), counts.tolist(), strict=True))
    columns = [(f"Lineage Label {label}", found.get(label, 0)) for label in notes[name]]
    add_bare_row(data, name, [("Update", view.update), ("Generation", view.generation), *columns])


def _check_clades(setup: Setup) -> None:
    if not getattr(setup.config, "TRACK_CCLADES", 0):
        raise AlifelabError("this action needs TRACK_CCLADES 1")


def _write_clades(view: View, data: OutputFolder, name: str, _: str) -> None:
    heading = (
        "# Each line is formatted as follows:\n"
        "#   update number_cclades ccladeID0 ccladeID0_count ccladeID1\n\n"
    )
    count = int(view.population.clock["living"])
    data.append(name, heading, row([view.update, *([1, _ONLY_CLADE, count] if count else [0])]))


class PrintLogFitnesses(Print):
    kind: Literal["print_log_fitnesses"] = "print_log_fitnesses"
    mode: Literal["CURRENT", "ACTUAL"] = "CURRENT"
    least: float = -3.0
    step: float = 0.5
    most: float = 12.0

    @classmethod
    def read(cls, words: list[str], reading: Reading) -> dict[str, Any]:
        def mode(text: str, _: str) -> str:
            if text.upper() not in ("CURRENT", "ACTUAL"):
                raise AlifelabError(
                    f"the mode {text} is not supported; Avida runs only CURRENT and ACTUAL"
                )
            return text.upper()

        return positional(words, file=word, mode=mode, least=real, step=real, most=real)

    @model_validator(mode="after")
    def _has_bins(self) -> Self:
        check_bins(self.least, self.step, self.most)
        return self

    def warning(self, setup: Setup) -> str | None:
        if self.step == 1:
            return None
        return "as in Avida, each bin of log fitness is 1 wide; its label holds only at a step of 1"

    def _fitnesses(self, population: Population) -> Array:
        if self.mode == "CURRENT":
            return living(population, "fitness")
        inputs = population.present_cpus(population.occupied_cells())[0]["inputs"]
        tests = try_genotypes(population, living(population, "genotype"), inputs)
        return actual_fitnesses(population, tests)

    def _histogram(self, population: Population) -> tuple[list[str], list[int]]:
        steps, least = math.ceil((self.most - self.least) / self.step), self.least
        edges = (least + self.step * np.arange(steps + 1)).tolist()
        spans = (f"({low:f}, {high:f}]" for low, high in itertools.pairwise(edges))
        labels = ["Inviable", f"[<{least:f}, {least:f})", *spans, f"[>{edges[-1]:f}]"]
        fitnesses, last = self._fitnesses(population), len(labels) - 1
        logs = np.log10(np.where(fitnesses > 0, fitnesses, 1))
        # Avida divides only the least value by the step.
        within = (np.trunc(logs - least / self.step) + 2).clip(0, last).astype(int)
        bins = np.select([fitnesses <= 0, logs < least, logs > edges[-1]], [0, 1, last], within)
        return labels, np.bincount(bins, minlength=len(labels)).tolist()

    def write(self, view: View, data: OutputFolder, name: str, stamp: str) -> None:
        labels, counts = self._histogram(view.population)
        if self.report == "log_fitnesses":
            first: Columns = [("Update", view.update), ("Generation", view.generation)]
            add_bare_row(data, name, [*first, *zip(labels, counts, strict=True)])
        elif view.population.clock["living"]:
            heading = f"# PrintCCladeFitnessHistogram\n# Bins:  {' '.join(labels)}\n\n"
            data.append(name, heading, row([view.update, 1, _ONLY_CLADE, "[", *counts, "]"]))


declare_report(
    "depths", "PrintDepthHistogram", "depth_histogram.dat", as_bare_table(_depths),
    "the least and greatest depth in the phylogeny, and the organisms at each depth between",
)  # fmt: skip
declare_report(
    "host_depths", "PrintHostDepthHistogram", "depth_host_histogram.dat", PrintHostDepths,
    "the parasites at each depth in the phylogeny. As in Avida, it counts no hosts, despite its "
    "name, and without parasites the least depth is 2147483647",
)  # fmt: skip
declare_report(
    "abundances", "PrintGenotypeAbundanceHistogram", "genotype_abundance_histogram.dat",
    _write_abundances,
    "how many genotypes have one organism, how many have two, and so on",
)  # fmt: skip
declare_report(
    "instruction_abundances", "PrintInstructionAbundanceHistogram", "instruction_histogram.dat",
    as_bare_table(_instructions),
    "how many sites hold each instruction in all memories, unborn offspring included. Takes "
    "`[file instruction_set]`",
    options=file_and_set, needs=[PRESENT_MEMORY],
)  # fmt: skip
declare_report(
    "lineages", "PrintLineageCounts", "lineage_counts.dat", _write_lineages,
    "the organisms with each lineage label that was present at the first row",
    needs=[NOTES],
)  # fmt: skip
declare_report(
    "log_fitnesses", "PrintLogFitnessHistogram", "fitness_log_hist.dat", PrintLogFitnesses,
    "organisms by the logarithm of their fitness to base 10. Takes `[file mode=CURRENT least=-3 "
    "step=0.5 most=12]`. Use a step of 1: as in Avida, each bin is 1 wide whatever its label "
    "says. The mode CURRENT takes the recorded fitness, and ACTUAL takes merit over gestation "
    "time on the test CPU",
)  # fmt: skip
declare_report(
    "clades", "PrintCCladeCounts", "cclade_count.dat", _write_clades,
    "the organisms in each coalescence clade. It needs TRACK_CCLADES 1. Avida 2.14 does not read "
    "the clades' founders, so there is only one clade, -1",
    check=_check_clades,
)  # fmt: skip
declare_report(
    "clade_fitnesses", "PrintCCladeFitnessHistogram", "cclade_fitness_hist.dat", PrintLogFitnesses,
    "a histogram of fitness for the one clade of PrintCCladeCounts. Takes the arguments of "
    "PrintLogFitnessHistogram",
    check=_check_clades,
)  # fmt: skip
