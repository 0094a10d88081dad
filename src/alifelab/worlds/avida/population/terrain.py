"""The terrain: what each of the world's resources is to an animal, and where it lies.

The feature "gradients" owns it, and is used wherever a resource is a gradient. `terrain_of(state)`
gives it if `has_terrain(state)`. Without one, and on the test CPU, every resource has the defaults
of `Gradient`: it is food, with a threshold of 1. Both tables have a row for each resource.

`declared` has the fields of `Gradient`, as organisms sense them: habitat, threshold, resistance,
plateau, refuge, path, detection_chance and the rest.

`present` has where it is now. `peak` is the centre's x and y; hills and walls have none. `corner`
and `far_corner` bound the cells that were last given some, and include both ends. They are -1 if
there are none, as for a resource that is no gradient. The other fields are the feature's own.
"""

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.streams import below, chance
from alifelab.core.structs import Struct, array, record, struct_at, struct_type
from alifelab.worlds.avida.access import finder
from alifelab.worlds.avida.environment.gradient import (
    DEN,
    HIDDEN_DEN,
    HILL,
    WALL,
    WINDING,
    Gradient,
)
from alifelab.worlds.avida.environment.resources import STREWN
from alifelab.worlds.avida.environment.stores import add_to_bin, bin_level
from alifelab.worlds.avida.model.assembly import number_of
from alifelab.worlds.avida.population.avatars import has_avatars, headcount, nth_in, roll_call
from alifelab.worlds.avida.population.heap import NO_BLOCK, heap_is_full
from alifelab.worlds.avida.population.life import die
from alifelab.worlds.avida.population.state import NONE, UNDER_WAY, State
from alifelab.worlds.avida.population.stores import show_bins
from alifelab.worlds.avida.population.tapes import own_tape
from alifelab.worlds.avida.schedulers.in_place import change_merit
from alifelab.worlds.avida.schedulers.replay import present_age, settle

PASSES, HELD, KILLED = range(3)  # What comes of a step.
HUNTING, WOUNDING, POISONING = range(3)  # What a predatory, a damaging and a deadly plateau do.


def _each(kind: str, names: str, *shape: int) -> list[tuple[str, str, tuple[int, ...]]]:
    return [(name, kind, shape) for name in names.split()]


DECLARED = np.dtype(
    [(name, "f8" if it.annotation is float else "i8") for name, it in Gradient.model_fields.items()]
)
PRESENT = np.dtype(
    [
        *_each("i8", "peak corner far_corner", 2),
        # The options that it acts on. As in Avida, some actions change only these, or only those.
        *((name, DECLARED[name]) for name in DECLARED.names or ()),
        ("grid", "i8"),  # Its row of the amounts, or -1 if it is no gradient.
        *_each("i8", "first room listed"),  # Its part of the terrain's lists.
        ("flat_cells", "i8"),  # In a plateau that nothing cuts short.
        *_each("i8", "earlier_peak heading soiled far_soiled", 2),
        *_each("i8", "axis turning rests rested since_turn since_bite since_built"),
        *_each("i8", "is_scattered is_steady"),
        *_each("f8", "pace summit shared_level mean_loss"),
    ],
    align=True,
)
STATUS = np.dtype(
    [("update", "i8"), ("harm_is_due", "?"), ("merit_follows_bonus", "?")], align=True
)


class Terrain(Struct):
    declared: Array = array(DECLARED)
    present: Array = array(PRESENT)
    cells: Array = array("i4")  # Lists: a plateau's cells, a wall's blocks or scattered cells.
    levels: Array = array("f8")  # What each of a plateau's cells was last given.
    status: Record = record(STATUS)


_NUMBER, _TERRAIN = number_of("gradients"), struct_type(Terrain)
_hoarder, _forager = finder("hoarding"), finder("foraging")


@inline
def has_terrain(state: State) -> bool:
    return state.owns[_NUMBER] != 0


@inline
def terrain_of(state: State) -> Terrain:
    terrain: Terrain = struct_at(state.owns[_NUMBER], _TERRAIN)
    return terrain


@inline
def gradient_in(state: State, number: int, cell: int) -> float:
    """Return a resource's amount in a cell, or 0 if it is no gradient."""
    grid = terrain_of(state).present[number].grid
    return state.resources.amounts[grid, cell] if grid >= 0 else 0.0


@inline
def has_habitat(state: State, cell: int, habitat: int) -> bool:
    for number in range(len(terrain_of(state).declared) if has_terrain(state) else 0):
        is_such = terrain_of(state).declared[number].habitat == habitat
        if is_such and gradient_in(state, number, cell) > 0:
            return True
    return False


@inline
def obstacle_in(state: State, cell: int) -> int:
    """Return WALL, or else HILL, or else 0."""
    return WALL if has_habitat(state, cell, WALL) else HILL * has_habitat(state, cell, HILL)


@inline
def is_den(state: State, cell: int) -> bool:
    return has_habitat(state, cell, DEN) or has_habitat(state, cell, HIDDEN_DEN)


@inline
def _path_and_hammer(state: State, cell: int) -> tuple[bool, bool]:
    has_path = has_hammer = False
    for number in range(len(terrain_of(state).declared)):
        it = terrain_of(state).declared[number]
        if (it.path or it.hammer) and gradient_in(state, number, cell) > 0:
            has_path, has_hammer = has_path or it.path != 0, has_hammer or it.hammer != 0
    return has_path, has_hammer


@routine
def injure(state: State, cell: int, share: float) -> None:
    """Take a share of a living organism's bonus and bins, and of a merit that follows its bonus."""
    organism = state.organisms[cell]
    settle(state, cell)
    if organism.tape == NO_BLOCK:  # It would follow its genotype's memo, which has a whole bonus.
        own_tape(state, cell, state.rules.spare_sites)
    if state.rules.raises_merit or (
        has_terrain(state) and terrain_of(state).status.merit_follows_bonus
    ):
        change_merit(state, cell, min(organism.merit * (1 - share), 1e300))
    state.cpus[cell].bonus *= 1 - share
    rules, counts = state.rules, state.counts[cell, UNDER_WAY]
    if rules.USE_RESOURCE_BINS and rules.stores.has_bins:
        for number in range(rules.resource_count):
            add_to_bin(counts, rules, number, -share * bin_level(counts, rules, number))
        show_bins(_hoarder(state, cell), counts)


@inline
def _cannot_matter(state: State, number: int, source: int, destination: int) -> bool:
    """Say so without reading its amounts, which are seldom in the cache."""
    it, present = terrain_of(state).declared[number], terrain_of(state).present[number]
    if present.grid < 0:
        return True
    if not (it.kill_chance or it.deadly or it.damage or it.resistance > 1 or it.habitat == WALL):
        return True
    # Only straight walls are sure to leave nothing outside their box.
    is_boxed = present.habitat == WALL and present.config != WINDING and present.corner[0] != NONE
    if not is_boxed or state.resources.touches[present.grid] & STREWN:
        return False
    width, near, far = state.rules.WORLD_X, present.corner, present.far_corner
    for cell in (source, destination):
        if near[0] <= cell % width <= far[0] and near[1] <= cell // width <= far[1]:
            return False
    return True


@routine
def _cross(state: State, walker: int, source: int, destination: int) -> int:
    has_path, has_hammer = _path_and_hammer(state, destination)
    if has_path and not has_hammer:
        return PASSES
    clock, steepest, is_on_slope, is_on_wall, faces_wall = state.clock, 1.0, False, False, False
    for number in range(len(terrain_of(state).declared)):
        if _cannot_matter(state, number, source, destination):
            continue
        it = terrain_of(state).declared[number]
        here, there = gradient_in(state, number, source), gradient_in(state, number, destination)
        if there > 0 and (chance(clock, it.kill_chance) or chance(clock, it.deadly)):
            return KILLED
        if it.damage and there > it.threshold:
            injure(state, walker, it.damage)
        if it.path:
            continue
        if here != 0 and it.resistance > steepest:
            steepest, is_on_slope = it.resistance, here > 0
        if it.habitat == WALL:
            is_on_wall |= here > 0
            faces_wall |= there > 0 and it.resistance != 0
    slips = is_on_slope and not chance(clock, 1 / steepest)
    return HELD if slips or (faces_wall and not is_on_wall) else PASSES


@inline
def crossing(state: State, walker: int, source: int, destination: int) -> int:
    """Judge a step by the organism in `walker`, or by its avatar. It is for the caller to kill."""
    if not has_terrain(state):
        return PASSES
    return _cross(state, widen(walker), widen(source), widen(destination))


@inline
def is_juvenile(state: State, cell: int) -> bool:
    return present_age(state, cell) < state.rules.JUV_PERIOD


@inline
def _kill_by_chance(state: State, cell: int, risk: float, times: int) -> None:
    if chance(state.clock, 1 - (1 - min(max(risk, 0.0), 1.0)) ** float(times)):
        settle(state, cell)
        die(state, cell)


@routine
def _afflict_avatars(state: State, it: Record, harm: int, place: int, times: int) -> None:
    """A hunter takes one avatar in the open. In a den it takes the young that no guard covers."""
    is_hunt = harm == HUNTING
    if is_hunt and not is_den(state, place):
        for _ in range(times):
            if headcount(state, place):
                victim = nth_in(state, place, below(state.clock, headcount(state, place)))
                _kill_by_chance(state, victim, it.kill_chance, 1)
        return
    roll, exposed = roll_call(state, place), 0
    for cell in roll:
        if not is_hunt or is_juvenile(state, cell):
            exposed += 1
        elif _forager(state, cell).traits.is_guard:
            exposed -= it.juveniles_per_guard
    for cell in roll:
        if exposed <= 0 or (is_hunt and not is_juvenile(state, cell)):
            continue
        if heap_is_full(state.heap):
            raise AlifelabError("a hazard cannot strike so many avatars in one cell")
        exposed -= 1
        if harm == WOUNDING:
            injure(state, widen(cell), 1 - min((1 - it.damage) ** float(times), 1e300))
        else:
            _kill_by_chance(state, widen(cell), it.kill_chance if is_hunt else it.deadly, times)


@routine
def afflict(state: State, it: Record, harm: int, cell: int, times: int) -> None:
    """Let a plateau, a row of `present`, do one kind of harm to whoever is in one of its cells."""
    is_empty = not (headcount(state, cell) if has_avatars(state.rules) else state.occupied[cell])
    if is_empty or (_path_and_hammer(state, cell)[0] and not it.hammer):
        return
    if has_avatars(state.rules):
        _afflict_avatars(state, it, harm, cell, times)
    elif harm == WOUNDING:
        injure(state, cell, 1 - min((1 - it.damage) ** float(times), 1e300))
    elif harm == POISONING or not is_den(state, cell) or is_juvenile(state, cell):
        _kill_by_chance(state, cell, it.deadly if harm == POISONING else it.kill_chance, times)
