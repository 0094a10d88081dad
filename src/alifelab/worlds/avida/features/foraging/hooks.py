"""What a newborn knows of its parent, the caps on prey, and where each kind may breed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, routine, widen
from alifelab.core.output import OutputFolder
from alifelab.core.world import Row
from alifelab.worlds.avida.access import Organism, lens
from alifelab.worlds.avida.asking import link_question, owner
from alifelab.worlds.avida.environment.gradient import FOOD
from alifelab.worlds.avida.features.foraging import feature, needs_habitat
from alifelab.worlds.avida.hardware.tape import copy_off_tape
from alifelab.worlds.avida.model.cpu import BY_REPRO
from alifelab.worlds.avida.model.registry import Unit
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population import hooks
from alifelab.worlds.avida.population.avatars import PREDATOR, avatar, has_avatars, place_of
from alifelab.worlds.avida.population.demes import KEPT_BY_CLONES
from alifelab.worlds.avida.population.feeding import resource_level
from alifelab.worlds.avida.population.foragers import (
    ANY_PREY,
    FIRST_TARGET_TASK,
    MOVING_TARGET_TASK,
    NO_PREDATORS,
    count_forager,
    cull,
    draw_target,
    forager_in,
    give_target,
    is_full_of_prey,
    is_prey,
    listed_targets,
    set_target,
)
from alifelab.worlds.avida.population.heap import heap_is_short
from alifelab.worlds.avida.population.journal import Journal, Page, note_line
from alifelab.worlds.avida.population.parts import Part
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import NONE, State
from alifelab.worlds.avida.population.tapes import tape_of
from alifelab.worlds.avida.population.terrain import has_terrain, terrain_of
from alifelab.worlds.avida.reports.printing import number_rows

_BIRTH_COLUMNS = "Update", "OrgID", "ParentFT", "BirthCellX", "BirthCellY"
_LOADED = {"parent_ft": "parent_target", "parent_is_teach": "parent_taught"}

_numbered, _owner = lens("locations"), owner("foraging")


@kernel
def _set_targets(state: State, cells: Array, done: int, targets: Array) -> int:
    while done < len(cells) and not heap_is_short(state.heap):
        if state.occupied[cells[done]]:
            set_target(forager_in(state, cells[done]), targets[done])
        done += 1
    return done


class Foragers(Part):
    own: Page

    def __init__(self, population: Population, feature: Unit) -> None:
        super().__init__(population, feature)
        is_kept = bool(self.settings["TRACK_BIRTH_LOCS"])
        self._births = Journal("birthlocs", len(_BIRTH_COLUMNS), is_kept=is_kept, burst=2)
        self.own = self._births.page

    def take_in(self, cells: Array, columns: Mapping[str, Array]) -> None:
        population, traits = self.population, self.population.traits
        for column in _LOADED.keys() & columns.keys():
            traits[_LOADED[column]][cells] = columns[column]
        if "parent_merit" in columns:
            traits["parent_merit"][cells] = columns["parent_merit"].clip(0)
        places = traits["avatar_birth_cell"][cells] if "avatar_cell" in traits else cells
        y, x = np.divmod(places, population.setup.config.WORLD_X)
        updates = np.full(len(cells), population.clock["update"])
        ids, targets = traits["organism_id"][cells], traits["parent_target"][cells]
        self._births.collect()
        self._births.add(np.stack([updates, ids, targets, x, y], axis=1))
        if "forager_type" in columns:
            population.work_through(_set_targets, cells, columns["forager_type"])
            if "cells" in columns:  # They come from a file.
                population.tallies["miscounted_prey"] += np.sum(columns["forager_type"] <= PREDATOR)

    def serve(self) -> None:
        self._births.collect()

    def write_log(self, data: OutputFolder | None, stamp: str) -> None:
        if data and len(self._births):
            rows = number_rows(self._births.lines().ravel(), len(_BIRTH_COLUMNS), ",")
            heading = f"# {','.join(_BIRTH_COLUMNS)}\n\n"
            data.append("birthlocs", heading, "".join(f"{row}\n" for row in rows))
        self._births.clear()

    def row(self) -> Row:
        predators = int(self.population.tallies["predator_count"][0])
        row = {"prey": int(self.population.clock["living"]) - predators, "predators": predators}
        return {**row} if self.settings["PRED_PREY_SWITCH"] != NO_PREDATORS else {}


KEPT_BY_CLONES.update(_LOADED.values())


@feature.hook(hooks.BORN)
def inherit(state: State, page: Page, parent_cell: int, cell: int) -> None:
    me, parent = forager_in(state, cell), forager_in(state, len(state.organisms)).traits
    me.traits.parent_target, me.traits.parent_taught = parent.forage_target, parent.is_teacher
    me.traits.parent_merit = state.organisms[parent_cell].merit
    if me.settings.SET_FT_AT_BIRTH:
        give_target(me, draw_target(me, parent_cell))
        me.traits.has_set_target = 1
    if len(page.rows) and has_avatars(state.rules) and avatar(me).traits.avatar_birth_cell != NONE:
        y, x = divmod(place_of(me), state.rules.WORLD_X)
        number = _numbered(me).traits.organism_id
        note_line(state, page, (state.clock.update, number, parent.forage_target, x, y))


@feature.hook(hooks.PLACING)
def make_room(state: State, _: Page, cell: int) -> None:
    me = forager_in(state, cell)
    if is_full_of_prey(me) and is_prey(me):
        cull(state, widen(ANY_PREY), cell)


@feature.hook(hooks.DYING)
def strike_off(state: State, _: Page, cell: int) -> None:
    count_forager(forager_in(state, cell), -1)


@inline
def _wanted_habitat(me: Organism) -> tuple[int, float]:
    settings = me.settings
    if is_prey(me):
        return settings.REQUIRED_PREY_HABITAT, settings.REQUIRED_PREY_HABITAT_VALUE
    return settings.REQUIRED_PRED_HABITAT, settings.REQUIRED_PRED_HABITAT_VALUE


@routine
def _stands_in(state: State, cell: int, habitat: int, least: float) -> bool:
    place = place_of(forager_in(state, cell))
    for number in range(state.rules.resource_count):
        own = terrain_of(state).declared[number].habitat if has_terrain(state) else FOOD
        if own == habitat and resource_level(state.rules, place, number) >= least:
            return True
    return False


@feature.hook(hooks.VETTING)
def vet(state: State, _: Page, cell: int) -> int:
    me, cpu = forager_in(state, cell), state.cpus[cell]
    habitat, least = _wanted_habitat(me)
    if habitat != NONE and not _stands_in(state, cell, habitat, least):
        if cpu.divide_variant != BY_REPRO:  # That one measures before it is judged.
            cpu.executed_size = state.divide.former_executed_size
        return 1
    if not (me.settings.PREY_MUT_OFF and cpu.divide_variant == BY_REPRO and is_prey(me)):
        return 0
    size = widen(cpu.offspring_start)  # The parent's own memory has none of the copy's mutations.
    copy_off_tape(state.nursery, tape_of(state, cell), 0, size, cpu.is_wide != 0)
    return 1 + size


def _lacks_habitat_alone(cpu: Record, rules: Record, _: int) -> int:
    """On the test CPU no level ever changes, so the answer for each kind is known beforehand."""
    me = _owner(cpu, rules)
    return me.cell < 0 and rules.lacks_habitat[widen(not is_prey(me))]


def _tell_target(cpu: Record, rules: Record, _: int) -> int:
    return widen(_owner(cpu, rules).traits.forage_target)


def _select_tasks(rules: Record, setup: Setup) -> None:
    """A shortcut: an output is tried only on the tasks of the organism's own target."""
    tasks = rules["tasks"][: len(setup.tasks)]
    is_eating = (tasks["variant"] >= FIRST_TARGET_TASK) & (tasks["variant"] < MOVING_TARGET_TASK)
    if rules["shortcuts"] and is_eating.sum() > 1 and not rules["extras"]["credits_genotype"].any():
        tasks["is_selective"], rules["selector"] = is_eating, link_question(_tell_target)


def _fill_rules(rules: Record, setup: Setup) -> None:
    own, targets = rules["experimental"], listed_targets(setup)
    own["target_count"], own["targets"][: len(targets)] = len(targets), targets
    _select_tasks(rules, setup)
    config: Any = setup.config
    if needs_habitat(config):
        for number, kind in enumerate(("PREY", "PRED")):
            habitat = getattr(config, f"REQUIRED_{kind}_HABITAT")
            least = getattr(config, f"REQUIRED_{kind}_HABITAT_VALUE")
            rules["lacks_habitat"][number] = habitat != NONE and not any(
                (it.gradient.habitat if it.gradient else FOOD) == habitat and level >= least
                for it, level in zip(setup.resources, rules["stocks"]["initial"], strict=False)
            )
        rules["divide_veto"], rules["makes_memos"] = link_question(_lacks_habitat_alone), False


feature.part, feature.fill_rules = Foragers, _fill_rules
