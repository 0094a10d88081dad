"""A shortcut: while an avatar's cell is eaten bare, its outputs need not wait for their moment.

Grazers give outputs every few cycles, and nearly all find nothing. Where every reward needs food
from a still gradient, nothing but regrowth can change that before the avatar next moves.
An action can, so a fast is run on a copy of the CPU, and can be cut short.
"""

import math

from alifelab.core.kernels import Array, Record, call_for_float, inline, kernel, link, widen
from alifelab.worlds.avida.environment.definitions import Reaction
from alifelab.worlds.avida.environment.gradient import HILL, WALL
from alifelab.worlds.avida.environment.notes import PERFORMANCE_SUMS, add_real
from alifelab.worlds.avida.environment.rewards import ON_OUTPUT
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.environment.triggering import begin_attempt, note_output
from alifelab.worlds.avida.experimental_access import is_fasting
from alifelab.worlds.avida.hardware.rules import instruction_types
from alifelab.worlds.avida.model.cpu import EXPERIMENTAL
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.avatars import Avatars, avatar_in
from alifelab.worlds.avida.population.heap import heap_is_short
from alifelab.worlds.avida.population.state import State
from alifelab.worlds.avida.population.terrain import terrain_of
from alifelab.worlds.avida.schedulers.agenda import speed_of
from alifelab.worlds.avida.schedulers.replay import progress, settle

_FEATURES_THAT_FEED = "demes", "energy", "hoarding", "performances", "pheromones"
_MOST_UPDATES = 32.0
# It is given this share of the cycles that it can expect in those updates, less a few. The chance
# that they last longer than the updates is below 1e-22.
_SHARE, _SPARE_CYCLES = 0.25, 12


def _needs_food(reaction: Reaction, gradients: set[str]) -> bool:
    task = TASKS[reaction.task]
    is_plain = task.is_private if task.judge else not (task.grading or task.dependence)
    return is_plain and all(
        it.resource in gradients
        and it.min > 0
        and it.frac <= 1
        and not it.product
        and it.phenplastbonus == "default"
        for it in reaction.processes
    )


def may_fast(setup: Setup, rules: Record) -> bool:
    gradients = {each.name for each in setup.resources if each.gradient}
    is_unusual = rules["always_waits"] or rules["raises_merit"] or rules["has_plug_ins"]
    return bool(
        rules["shortcuts"]
        and rules["elaborate"]
        and setup.reactions
        and all(each.processes for each in setup.reactions)
        and setup.instruction_set.hw_type == EXPERIMENTAL
        and not is_unusual
        and not any(each.name in _FEATURES_THAT_FEED for each in setup.features)
        and all(_needs_food(each, gradients) for each in setup.reactions)
    )


def _count_tasks(cpu: Record, counts: Array, rules: Record, output: int) -> None:
    note_output(cpu, counts, rules, output)
    begin_attempt(cpu, counts, rules, widen(ON_OUTPUT))
    for task in range(rules.task_count):
        quality = call_for_float(rules.tasks[task].judge, cpu, counts, rules, task)
        counts[task] += quality != 0
        add_real(counts, rules.notes.qualities, task, max(quality, 0.0))


def _always_counts(reaction: Reaction) -> bool:
    is_usual = reaction.active and not (reaction.requisites or reaction.performs)
    return is_usual and TASKS[reaction.task].feature == "foraging"


def link_task_counter(setup: Setup) -> int:
    """Give the address of all that an output does in a fast, if that is only to count its tasks.

    It is, where the foragers' tasks have no requisites. Otherwise give 0.
    """
    if PERFORMANCE_SUMS in setup.needs or not all(map(_always_counts, setup.reactions)):
        return 0
    cpu, _, counts, rules, output = instruction_types(True)
    return link(_count_tasks, cpu, counts, rules, output)


@inline
def _updates_below(state: State, it: Record, place: int, least: float) -> float:
    """Count the coming updates in which a gradient is sure to have less than that there."""
    level = state.resources.amounts[it.grid, place]
    is_restless = it.move_a_scaler > 1 or it.decay != 1 or it.common or it.is_scattered
    if level >= least or is_restless or it.plateau_outflow < 0 or it.habitat in (HILL, WALL):
        return 0.0
    y, x = divmod(place, state.rules.WORLD_X)
    distance = math.sqrt((x - it.peak[0]) ** 2 + (y - it.peak[1]) ** 2)
    if distance > min(it.height - 1, it.spread if it.plateau >= 0 else 0):
        # Any update may make a slope whole again.
        is_rich = distance <= it.spread and max(it.height / (distance + 1), it.floor) >= least
        return 0.0 if is_rich else _MOST_UPDATES
    growth = max(it.plateau_inflow, 0.0) + max(it.gradient_inflow, 0.0)
    return (least - level) / growth - 1.001 if growth else _MOST_UPDATES


@inline
def fasting_cycles(state: State, own: Avatars, cell: int) -> int:
    """Count the cycles in which no output of that organism can earn anything."""
    rules, clock, updates = state.rules, state.clock, _MOST_UPDATES
    if not own.can_fast[0] or clock.update <= 0 or not clock.total_rate > 0:
        return 0
    place = avatar_in(state, cell).traits.avatar_cell
    for process in rules.processes[: rules.reactions[rules.reaction_count - 1].end_process]:
        it = terrain_of(state).present[process.resource]
        updates = min(updates, _updates_below(state, it, place, process.min))
    share = speed_of(rules, state.organisms[cell]) / clock.total_rate
    expected = updates * rules.AVE_TIME_SLICE * min(share * clock.living, 1.0)
    return max(int(_SHARE * expected) - _SPARE_CYCLES, 0)


@kernel
def break_fasts(state: State, cells: Array, done: int, own: Avatars) -> int:
    """Cut short those that are no longer sure to last."""
    while done < len(cells) and not heap_is_short(state.heap):
        cell, done = widen(cells[done]), done + 1
        if is_fasting(state.cpus[cell], state.rules):
            left = state.organisms[cell].cycles - progress(state, cell)
            if left > fasting_cycles(state, own, cell):
                settle(state, cell)
    return done
