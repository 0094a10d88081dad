"""Giving avatars to newcomers, and keeping each place's lists."""

from collections.abc import Mapping

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, inline, kernel, routine, widen
from alifelab.core.machine import prefetch
from alifelab.core.streams import below
from alifelab.worlds.avida.access import lens
from alifelab.worlds.avida.experimental_access import set_fasting
from alifelab.worlds.avida.features.avatars import (
    ANYWHERE,
    BEFORE_PARENT,
    IN_FIRST_CELL,
    IN_MIDDLE,
    feature,
)
from alifelab.worlds.avida.features.avatars.fasting import (
    break_fasts,
    fasting_cycles,
    link_task_counter,
    may_fast,
)
from alifelab.worlds.avida.model.registry import Unit
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population import hooks
from alifelab.worlds.avida.population.avatars import (
    CROWD,
    LINK,
    PREDATOR,
    Avatars,
    avatar_in,
    enlist,
    put_avatar,
    withdraw,
)
from alifelab.worlds.avida.population.facing import BEARINGS, is_on_edge
from alifelab.worlds.avida.population.parts import Part
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import NONE, State
from alifelab.worlds.avida.schedulers.agenda import first_due

_bounded = lens("world_edges")


@kernel
def _put_all(state: State, cells: Array, places: Array) -> None:
    for index in range(len(cells)):
        put_avatar(state, cells[index], places[index], 0)


class Crowds(Part):
    own: Avatars

    def __init__(self, population: Population, feature: Unit) -> None:
        super().__init__(population, feature)
        cells = population.setup.config.cells
        self.own = Avatars(
            crowds=np.zeros(2 * cells, CROWD),
            links=np.zeros(cells, LINK),
            roll=np.zeros(cells, np.int32),
            can_fast=np.zeros(1, bool),
        )
        self._link(np.zeros(0, int))
        self.adopt(population.setup)

    def adopt(self, setup: Setup) -> None:
        super().adopt(setup)
        rules = self.population.state.rules
        self.own.can_fast[0] = may_fast(setup, rules)
        if self.own.can_fast[0]:
            rules["experimental"]["task_counter"] = link_task_counter(setup)

    def note_change(self) -> None:
        if self.own.can_fast[0]:
            self.population.work_through(break_fasts, self.population.occupied_cells(), self.own)
            self.population.start_waiting()

    def _order(self) -> Array:
        """Return the organisms, each list's together and in its order."""
        following, firsts, order = self.own.links["next"].tolist(), self.own.crowds["first"], []
        for cell in firsts[firsts != NONE].tolist():
            while cell != NONE:
                order.append(cell)
                cell = following[cell]
        return np.array(order, np.int64)

    def _link(self, order: Array) -> None:
        traits, crowds, links = self.population.traits, self.own.crowds, self.own.links
        rows = 2 * traits["avatar_cell"][order] + traits["avatar_is_predator"][order]
        order, rows = order[np.argsort(rows, kind="stable")], np.sort(rows)
        is_first = np.diff(rows, prepend=NONE) != 0
        crowds["first"], crowds["count"] = NONE, np.bincount(rows, minlength=len(crowds))
        crowds["first"][rows[is_first]], links["crowd"] = order[is_first], NONE
        links["crowd"][order] = rows
        links["previous"][order] = np.where(is_first, NONE, np.roll(order, 1))
        links["next"][order] = np.where(np.roll(is_first, -1), NONE, np.roll(order, -1))

    def rearrange(self, cells: Array, sources: Array) -> None:
        new_cells = np.arange(len(self.own.links))
        new_cells[sources] = cells
        self._link(new_cells[self._order()])

    def take_in(self, cells: Array, columns: Mapping[str, Array]) -> None:
        traits = self.population.traits
        given = columns.get("avatar_cell", np.full(len(cells), NONE))
        if not np.all((given >= NONE) & (given < len(self.own.links))):
            raise AlifelabError(f"an avatar's cell must be from 0 to {len(self.own.links) - 1}")
        traits["avatar_birth_cell"][cells] = given.clip(0)
        traits["avatar_is_predator"][cells] = columns.get("forager_type", NONE) <= PREDATOR
        self.population.call(_put_all, cells, np.where(given == NONE, cells, given))

    def store(self, new_slots: Array) -> dict[str, Array]:
        return {"avatar_order": self._order()}

    def restore(self, saved: Saved) -> None:
        cells, traits = self.population.occupied_cells(), self.population.traits
        order = saved.take("avatar_order", "i8", cells.shape)
        saved.require(np.array_equal(np.sort(order), cells), "the avatars are not the organisms'")
        for name in ("avatar_cell", "avatar_faced_cell"):
            saved.require_within(traits[name][cells], 0, len(self.own.links) - 1, name)
        self._link(order)


feature.part = Crowds


@feature.hook(hooks.MOVED_IN)
def embody(state: State, _: Avatars, cell: int) -> None:
    put_avatar(state, cell, cell, 0)


@inline
def _birthplace(state: State, is_orphan: bool) -> int:
    """The parent's traits are in the last row. One that is replaced has lost its avatar."""
    cells = len(state.organisms)
    parent = avatar_in(state, cells)
    method, own = parent.settings.AVATAR_BIRTH, parent.traits
    if method == ANYWHERE:
        return below(state.clock, cells)
    if method in (IN_FIRST_CELL, IN_MIDDLE):
        return cells // 2 * (method == IN_MIDDLE)
    if is_orphan:
        return NONE
    return own.avatar_faced_cell if method == BEFORE_PARENT else own.avatar_cell


@routine
def _follow_parent(state: State, cell: int, is_orphan: bool) -> None:
    me, place = avatar_in(state, cell), _birthplace(state, is_orphan)
    if place == NONE or (_bounded(me).has_feature and is_on_edge(state.rules, place)):
        me.traits.avatar_birth_cell = NONE
        return
    me.traits.avatar_birth_cell = place
    is_turned = me.settings.AVATAR_BIRTH_FACING == 1
    put_avatar(state, cell, place, below(state.clock, widen(BEARINGS)) if is_turned else 0)


@feature.hook(hooks.BORN)
def place_newborn(state: State, _: Avatars, parent: int, cell: int) -> None:
    _follow_parent(state, cell, parent == cell)


@feature.hook(hooks.CLONED)
def place_clone(state: State, _: Avatars, original: int, cell: int) -> None:
    _follow_parent(state, cell, original < 0)
    traits = avatar_in(state, cell).traits
    traits.avatar_birth_cell = traits.avatar_cell


@feature.hook(hooks.DIVIDED_AND_DONE)
def kill_homeless(state: State, _: Avatars) -> None:
    for offspring in state.litter:
        if offspring.cell != NONE:
            me = avatar_in(state, offspring.cell)
            if me.traits.avatar_birth_cell == NONE:
                me.kill()


@feature.hook(hooks.DYING)
def vanish(state: State, _: Avatars, cell: int) -> None:
    withdraw(state, cell)


@feature.hook(hooks.SWAPPED)
def follow_organisms(state: State, _: Avatars, one: int, other: int) -> None:
    for cell in (one, other):
        withdraw(state, cell)
        if state.occupied[cell]:
            enlist(state, cell)


@inline
def _prefetch_surroundings(state: State, own: Avatars, cell: int) -> None:
    """Of the avatar that acts next. Its food is usually the first resource."""
    traits, amounts = avatar_in(state, cell).traits, state.resources.amounts
    prefetch(own.links, cell, 0)
    for place in (traits.avatar_cell, traits.avatar_faced_cell):
        prefetch(own.crowds, 2 * place, 0)
        prefetch(amounts, 0, amounts.itemsize * place)


@feature.hook(hooks.FASTING)
def foresee_hunger(state: State, own: Avatars, cell: int) -> int:
    _prefetch_surroundings(state, own, first_due(state.agenda))
    cycles = fasting_cycles(state, own, cell)
    set_fasting(state.cpus[cell], state.rules, cycles > 0)
    return cycles


@feature.hook(hooks.LOCATING)
def tell_place(state: State, _: Avatars, cell: int) -> int:
    return 1 + avatar_in(state, cell).traits.avatar_cell
