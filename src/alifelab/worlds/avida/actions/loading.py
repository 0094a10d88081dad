"""LoadPopulation."""

import contextlib
import functools
import itertools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from alifelab.core.errors import AlifelabError, log
from alifelab.core.files import MAX_POPULATION, read_text
from alifelab.core.kernels import Array
from alifelab.worlds.avida.actions.reading import (
    Reading,
    action_named,
    check_cells,
    first_word,
    positional,
    refuse_switches,
)
from alifelab.worlds.avida.formats.lines import whole
from alifelab.worlds.avida.formats.spop import BRED, SavedGenotype, read_further, read_population
from alifelab.worlds.avida.model.cpu import PAIRED
from alifelab.worlds.avida.model.events import Action, Label
from alifelab.worlds.avida.model.faults import blame
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.arrivals import ARRIVAL, FOUNDER
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import DUPLICATED, INJECTED, NONE, TEST_RESULTS, UNKNOWN
from alifelab.worlds.avida.reports.view import View
from alifelab.worlds.avida.test_cpu.trial import run_trials

if TYPE_CHECKING:
    from alifelab.worlds.avida.simulation import Simulation

_SWITCHES = (
    "load_groups", "load_birth_cells", "load_avatars", "load_rebirth", "load_parent_dat",
    "load_traceq",
)  # fmt: skip
_SOURCES = {"": UNKNOWN, "dup": DUPLICATED}


class LoadPopulation(Action):
    kind: Literal["load"] = "load"
    may_change_update: ClassVar[bool] = True
    file: str
    content: str | None = Field(None, description="The file's text; None if this run saves it")
    update: int = Field(-1, lt=2**31, description="If not negative, the run continues from it")
    cell_offset: int = 0
    lineage_offset: Label = 0
    with_groups: bool = False
    with_birth_cells: bool = Field(False, description="Each goes to where it was born")
    with_rebirth: bool = Field(False, description="Likewise, and is as a newborn in all else")
    with_parent_dat: bool = False

    @property
    def needs(self) -> frozenset[str]:
        knows_parents = self.with_rebirth or self.with_parent_dat
        needs = ["groups"] * self._joins_groups + ["foraging"] * knows_parents
        return frozenset(needs + ["foraging"] * (self._joins_groups and self._has_targets))

    @property
    def _joins_groups(self) -> bool:
        return self.with_groups and not self.with_rebirth

    @property
    def _has_targets(self) -> bool:
        return self.content is not None and _has_targets(self.content, PurePath(self.file).name)

    def check(self, setup: Setup) -> None:
        if self.content is not None:
            self._columns(self.content, self.genotypes(self.content, setup), setup)

    def warning(self, setup: Setup) -> str | None:
        if self.content is None or getattr(setup.config, "AVIDA_ED", False):  # Its own have one.
            return None
        genotypes = read_population(self.content, PurePath(self.file).name, setup.instruction_set)
        cells = [cell for each in genotypes if not each.label for cell in each.cells]
        if len(set(cells)) == len(cells):
            return None
        return "the population has two organisms in one cell; as in Avida, the lower id stays"

    def perform(self, run: "Simulation", view: View) -> None:
        text = self.content
        if run.data and run.data.has_written(self.file):
            text = read_text(run.data.path / self.file)
        if text is None:
            raise AlifelabError(f"LoadPopulation needs {self.file}, which has not been saved")
        genotypes = self.genotypes(text, run.experiment)
        if self.update >= 0:
            run.clock["update"] = self.update
        columns = self._columns(text, genotypes, run.experiment)
        with self._in_groups(run.population, columns):
            _load(run.population, self, genotypes, columns)
        run.realign = True

    def _columns(self, text: str, saved: Sequence[SavedGenotype], setup: Setup) -> dict[str, Array]:
        """Give the hosts' cells, and such further columns as count, in the order of arrival."""
        is_reborn, wanted = self.with_rebirth or self.with_birth_cells, dict[str, int | None]()
        if self._joins_groups:
            wanted |= {"group_id": -1, "forager_type": -1}
        if is_reborn:
            wanted["birth_cell"] = None
        if self.with_rebirth or self.with_parent_dat:
            wanted |= {"parent_ft": None, "parent_is_teach": None, "parent_merit": -1}
        if getattr(setup.config, "USE_AVATARS", 0):
            wanted |= {"avatar_cell": -1} | ({"av_bcell": -2} if is_reborn else {})
        hosts, name = (
            [each for each in sorted(saved)[::-1] if not each.label],
            PurePath(self.file).name,
        )
        found = read_further(text, name, wanted) if wanted else {}
        found["cells"] = {each.id: each.cells for each in hosts}
        columns = {
            column: np.array(
                [value for each in hosts for value in by_id[each.id]],
                float if column == "parent_merit" else int,
            )
            for column, by_id in found.items()
        }
        columns["cells"] = columns.pop("birth_cell", columns["cells"]) + self.cell_offset
        if (first := columns.pop("av_bcell", None)) is not None:
            columns["avatar_cell"] = np.where(first == -2, columns["avatar_cell"], first)
        if self._joins_groups:
            columns.setdefault("parent_ft", columns["forager_type"])
        with blame(name):
            places = columns.get("avatar_cell", columns["cells"])
            check_cells([*columns["cells"].tolist(), *places[places != NONE].tolist()], setup)
        return columns

    def _in_groups(
        self, population: Population, columns: Mapping[str, Array]
    ) -> contextlib.AbstractContextManager[None]:
        if not self._joins_groups:
            return contextlib.nullcontext()
        part: Any = population.parts.get("groups")
        if not part:
            raise AlifelabError("load_groups needs a world with groups; set USE_FORM_GROUPS")
        if "foraging" not in population.parts and np.any(columns["forager_type"] != -1):
            raise AlifelabError("a forager_type other than -1 needs a world with forage targets")
        return part.arriving_in(columns["cells"], columns["group_id"])

    def genotypes(self, text: str, setup: Setup) -> Sequence[SavedGenotype]:
        name = PurePath(self.file).name
        genotypes = read_population(text, name, setup.instruction_set)
        cells, infected = (
            [c + self.cell_offset for g in genotypes if bool(g.label) == guests for c in g.cells]
            for guests in (False, True)
        )
        with blame(name):
            check_cells(cells, setup)
            if any(len(set(g.cells)) < len(g.cells) for g in genotypes if not g.label):
                raise AlifelabError("the population has two organisms in one cell")
            if not set(infected) <= set(cells):
                raise AlifelabError("the population has a parasite without a host")
        return genotypes


@functools.lru_cache(maxsize=1)
def _has_targets(text: str, name: str) -> bool:
    targets = read_further(text, name, {"forager_type": -1})["forager_type"]
    return any(set(own) - {-1} for own in targets.values())


def _number(word: str, name: str) -> int:
    """Published files have such words as load_birth_cells=1 here, and ran with them."""
    if word.partition("=")[0] not in _SWITCHES:
        return whole(word, name)
    log.warning(f"LoadPopulation takes no names; like Avida, it reads {word} as {name} 0")
    return 0


@action_named(
    "LoadPopulation",
    "Replaces the population with one from a .spop file. Takes `file [update cell_offset "
    "lineage_offset groups birth_cells avatars rebirth parent_dat]`, of which the last five "
    "are 0 or 1. Avatars are always loaded",
)
def _parse(words: list[str], reading: Reading) -> LoadPopulation:
    name, folder = first_word(words, "a .spop file"), reading.folder
    numbers = ("update", "cell_offset", "lineage_offset", *_SWITCHES)
    given = positional(words[1:], **dict.fromkeys(numbers, _number))
    for what in ("groups", "birth_cells", "rebirth", "parent_dat"):
        given[f"with_{what}"] = bool(given.pop(f"load_{what}", 0))
    given.pop("load_avatars", 0)  # A world with avatars loads them in any case.
    refuse_switches(given, _SWITCHES)
    in_output = os.path.relpath(folder.path / name, folder.path / reading.setup.config.DATA_DIR)
    may_be_saved = reading.saves and re.fullmatch(r"(?!\.).*-[0-9]+\.spop", in_output)
    if may_be_saved and not folder.has(name):
        return LoadPopulation(file=in_output, **given)
    content = folder.text(name, MAX_POPULATION)
    return LoadPopulation(file=in_output, content=content, **given)


def _load(
    population: Population,
    action: LoadPopulation,
    saved: Sequence[SavedGenotype],
    columns: Mapping[str, Array],
) -> None:
    """As in Avida, genotypes get new ids, and organisms start from their first instruction."""
    saved = sorted(saved)
    founders, arrivals = [], []
    index_of: dict[int, int] = {}
    has_mates = any(kind.mating >= PAIRED for kind in population.setup.instruction_set.kinds)
    untested = (0,) * len(TEST_RESULTS)
    for index, genotype in enumerate(saved):
        source = INJECTED if genotype.label else _SOURCES.get(genotype.source, INJECTED)
        history = (genotype.generation_born, genotype.update_born, genotype.update_extinct)
        known = [index_of[parent] for parent in genotype.parents if parent in index_of]
        parent, mate, *_ = *known[: 1 + has_mates], NONE, NONE
        origin = (True, genotype.source == BRED, parent, mate, source, genotype.depth)
        founders.append((*origin, *history, genotype.label, NONE, *untested))
        index_of[genotype.id] = index

    hosts = [(index, genotype) for index, genotype in enumerate(saved) if not genotype.label]
    cells = iter(columns["cells"].tolist())
    # A parent's merit of -1 is one that the file lacks.
    inherits = population.setup.config.INHERIT_MERIT and "parent_merit" in columns
    legacies = iter(columns["parent_merit"].tolist()) if inherits else itertools.repeat(-1)
    has_zeros = inherits and not columns["parent_merit"].all()
    untried = [it.sequence for _, it in hosts if it.cells and (it.merit <= 0 or has_zeros)]
    trials = run_trials(population.setup, untried, seed=population.fresh_seed())
    tried_merits = dict(zip(untried, trials.results["merit"], strict=True))
    for index, genotype in reversed(hosts):
        offsets = (not action.with_rebirth and genotype.gestation_offsets) or itertools.repeat(0)
        labels = genotype.lineage_labels or itertools.repeat(-action.lineage_offset)
        for _, offset, label in zip(genotype.cells, offsets, labels, strict=False):
            merit = legacy if (legacy := next(legacies)) >= 0 else genotype.merit
            merit = merit if merit > 0 else tried_merits[genotype.sequence]
            # Extra merit lets it finish its first gestation about when it would have.
            if genotype.gestation_time > max(offset, 0):
                merit *= genotype.gestation_time / (genotype.gestation_time - offset)
            size, lineage = len(genotype.sequence), label + action.lineage_offset
            arrivals.append((index, next(cells), merit, size, 0, lineage, 0))
    arrivals += [
        (index, cell + action.cell_offset, 0, 0, 0, 0, 0)
        for index, genotype in enumerate(saved)
        if genotype.label
        for cell in genotype.cells
    ]
    if action.cell_offset == 0:
        population.kill(population.occupied_cells())
    population.admit(
        [genotype.sequence for genotype in saved],
        np.array(founders, FOUNDER),
        np.array(arrivals, ARRIVAL),
        columns,
    )
