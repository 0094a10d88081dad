"""Forage targets, and the numbers of prey and predators. Import it late, as avatars.py says.

A feature that changes targets or reads the numbers must require "foraging", and must change a
target only by `set_target` or `make_predator`.
"""

from collections.abc import Callable

from alifelab.core.kernels import Array, Record, inline, routine, view, widen
from alifelab.core.streams import below
from alifelab.worlds.avida.access import Organism, finder, lens
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.avatars import (
    NO_TARGET,
    PREDATOR,
    TOP_PREDATOR,
    switch_kind,
)
from alifelab.worlds.avida.population.state import NONE, State

ONLY_COUNTING, NO_PREDATORS, ONE_WAY, BOTH_WAYS, BY_KILLING = range(-2, 3)  # PRED_PREY_SWITCH
# Whom to draw, unless it is those of one target. The young count as what their parents were.
ANY_PREY, ANY_PREDATOR = -1, -2
# The variants of the tasks that name a target, as their first argument.
FIRST_TARGET_TASK, MOVING_TARGET_TASK = 0x6600, 0x66FF

forager, forager_in = lens("foraging"), finder("foraging")


@inline
def target_of(it: Organism) -> int:
    """Also in a world without foraging."""
    return forager(it).traits.forage_target if forager(it).has_feature else NO_TARGET


@inline
def is_prey(it: Organism) -> bool:
    return target_of(it) > PREDATOR


@inline
def _is_counting(me: Organism) -> bool:
    switch = me.settings.PRED_PREY_SWITCH
    return me.cell >= 0 and (switch == ONLY_COUNTING or switch > NO_PREDATORS)


@inline
def predator_count(it: Organism) -> int:
    """With the top predators. As in Avida, 0 under PRED_PREY_SWITCH -1."""
    return forager(it).tallies.predator_count if _is_counting(forager(it)) else 0


@inline
def prey_count(it: Organism) -> int:
    me = forager(it)
    if not _is_counting(me):
        return 0
    return me.world.clock.living - me.tallies.predator_count + me.tallies.miscounted_prey


@inline
def count_forager(me: Organism, change: int) -> None:
    """For one that is seen through `forager`."""
    target, tallies = me.traits.forage_target, me.tallies
    tallies.predator_count += change * (target <= PREDATOR)
    tallies.top_predator_count += change * (target < PREDATOR)
    tallies.foragers_of_0 += change * (target == 0)
    tallies.foragers_of_1 += change * (target == 1)
    tallies.foragers_of_2 += change * (target == 2)


@inline
def _is_of_sort(state: State, cell: int, sort: int) -> bool:
    own = forager_in(state, cell).traits
    if sort == ANY_PREDATOR:
        return min(own.forage_target, own.parent_target) <= PREDATOR
    is_young = own.forage_target == NO_TARGET and own.parent_target > PREDATOR
    return own.forage_target == sort if sort >= 0 else own.forage_target >= 0 or is_young


def drawer(is_wanted: Callable[[State, int, int], bool]) -> Callable[[State, int, int], int]:
    """Give a function that draws any organism of a sort but the spared one, or else NONE."""

    @inline
    def draw(state: State, sort: int, spared: int) -> int:
        cells, chosen, found = len(state.organisms), NONE, 0
        for _ in range(cells // 8):
            cell = below(state.clock, cells)
            if cell != spared and state.occupied[cell] and is_wanted(state, cell, sort):
                return cell
        for cell in range(cells):
            if cell != spared and state.occupied[cell] and is_wanted(state, cell, sort):
                found += 1
                chosen = cell if below(state.clock, found) == 0 else chosen
        return chosen

    return draw


draw_forager = drawer(_is_of_sort)


@routine
def cull(state: State, sort: int, spared: int) -> None:
    victim = draw_forager(state, sort, spared)
    if victim != NONE:
        forager_in(state, victim).kill()


@inline
def is_full_of_prey(me: Organism) -> bool:
    return me.settings.MAX_PREY != 0 and prey_count(me) >= me.settings.MAX_PREY


@inline
def _is_full_of_predators(me: Organism) -> bool:
    return me.settings.MAX_PRED != 0 and predator_count(me) >= me.settings.MAX_PRED


@inline
def give_target(me: Organism, target: int) -> None:
    """Without regard to the caps."""
    count_forager(me, -1)
    me.traits.forage_target = target
    count_forager(me, 1)
    if me.traits.shown_target == NO_TARGET:
        me.traits.shown_target = target


@inline
def set_target(it: Organism, target: int) -> None:
    """Under MAX_PRED or MAX_PREY this may kill another. The avatar stays of the kind that it is."""
    me = forager(it)
    if me.cell >= 0:
        if me.traits.parent_target <= PREDATOR and _is_full_of_predators(me):
            cull(me.world, widen(ANY_PREDATOR), me.cell)
        elif target > PREDATOR and is_full_of_prey(me):
            cull(me.world, widen(ANY_PREY), me.cell)
    give_target(me, target)


@inline
def make_predator(it: Organism, target: int) -> None:
    """Raise it to PREDATOR or TOP_PREDATOR, with its avatar, unless it is that high already."""
    me = forager(it)
    rises = me.traits.forage_target > max(target, TOP_PREDATOR)
    if rises and is_prey(me):
        if me.cell >= 0 and _is_full_of_predators(me):
            cull(me.world, widen(ANY_PREDATOR), me.cell)
        switch_kind(me)
    if rises:
        set_target(me, target)


@inline
def draw_target(me: Organism, spared: int) -> int:
    """Return 0, 1 or, half of the time, 2. Under MAX_PREY_BT, make room among those."""
    target, tallies = min(below(me.dice, 4), 2), me.tallies
    count = (tallies.foragers_of_0, tallies.foragers_of_1, tallies.foragers_of_2)[target]
    if me.cell >= 0 and me.settings.MAX_PREY_BT and count >= me.settings.MAX_PREY_BT:
        cull(me.world, target, spared)
    return target


@view
def targets_in(rules: Record) -> Array:
    """Give those that the environment's tasks name, in order."""
    return rules.experimental.targets[: rules.experimental.target_count]


@inline
def is_listed(rules: Record, target: int) -> bool:
    is_found = False
    for listed in targets_in(rules):
        is_found |= listed == target
    return is_found


def listed_targets(setup: Setup) -> list[int]:
    """Give them all in order, in Python."""
    variants = range(FIRST_TARGET_TASK, MOVING_TARGET_TASK + 1)
    naming = (each for each in setup.reactions if TASKS[each.task].variant in variants)
    return sorted({int(each.task_arguments["target_id"]) for each in naming})


def counts_foragers(setup: Setup) -> bool:
    switch: int = getattr(setup.config, "PRED_PREY_SWITCH", NO_PREDATORS)
    return switch == ONLY_COUNTING or switch > NO_PREDATORS


def trophic_targets(setup: Setup) -> list[int]:
    """Give those that the files of top predators and of victims list."""
    hunters = [TOP_PREDATOR, PREDATOR] * counts_foragers(setup)
    return [*hunters, NO_TARGET, *(each for each in listed_targets(setup) if each >= 0)]
