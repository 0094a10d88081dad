"""A deme's life ends: it is reset, replicates, or replaces another."""

from alifelab.core.kernels import Array, inline, kernel, routine, widen
from alifelab.core.machine import CACHE_LINE, WORD, word_at
from alifelab.core.streams import below
from alifelab.worlds.avida.environment.resources import restock_deme
from alifelab.worlds.avida.features.demes.founding import (
    clone,
    count_founder,
    empty,
    fetch_germ,
    inject_nursery,
    remove,
)
from alifelab.worlds.avida.features.demes.labour import (
    add_living_workers,
    flag_first_cell,
    forget_labour,
    note_castes,
    note_labour,
    sum_work,
)
from alifelab.worlds.avida.features.demes.records import catch_up, check_due, set_alarm, set_timer
from alifelab.worlds.avida.features.demes.seeding import found_from
from alifelab.worlds.avida.features.demes.state import (
    ALL_DEMES,
    INHERITED,
    LATEST,
    OF_CASTES,
    OF_LABOUR,
    SPAWN,
    TREATABLE,
    UNTREATABLE,
    DemeState,
    cells_of,
    germ_of,
)
from alifelab.worlds.avida.model.cpu import MAX_GENOME
from alifelab.worlds.avida.population.demes import ALONE, AS_SOURCE, AS_TARGET
from alifelab.worlds.avida.population.feeding import moment_of
from alifelab.worlds.avida.population.hazards import point_mutate
from alifelab.worlds.avida.population.heap import heap_is_short
from alifelab.worlds.avida.population.hooks import (
    DEME_REPLACED,
    DEME_REPLACING,
    DEME_RESET,
    call_hooks,
)
from alifelab.worlds.avida.population.journal import note_line
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL, any_other
from alifelab.worlds.avida.population.state import INJECTED_GERM, NONE, SEEDED, State
from alifelab.worlds.avida.schedulers.agenda import first_due
from alifelab.worlds.avida.schedulers.in_place import change_merit

NO_ROOM, NO_GERM = -2, -3  # Hitches. Nothing has been changed.
REINJECT = 2  # DEMES_REPLICATION_ONLY_RESETS
RESTOCK_BOTH, RESTOCK_TARGET = 0, 1  # DEMES_RESET_RESOURCES


@routine
def _has_room(state: State, own: DemeState) -> bool:
    clock, bank, count = state.clock, state.genebank, own.control.most_founders
    queued = clock.eldest_end - clock.eldest_first
    return (
        clock.slots_used + count <= len(bank.genotypes)
        and clock.bytes_used + count * MAX_GENOME + WORD <= len(bank.genomes)
        and word_at(state.heap, 0) * CACHE_LINE + own.control.heap_needed <= len(state.heap)
        and (state.rules.BIRTH_METHOD != OLDEST_OF_ALL or queued + count < len(state.eldest))
    )


@routine
def _reset(state: State, own: DemeState, number: int, role: int, restocks: int) -> None:
    deme, rules = own.records[number], state.rules
    catch_up(deme, state.clock.tick, state.clock.now)
    deme.age = deme.births = deme.injected = deme.parasite_memory = 0
    deme.messages_sent = deme.events_killed = deme.kill_attempts = 0
    deme.cycles = deme.time = deme.time_variance = deme.luck = 0.0
    deme.is_satisfied = False
    sum_work(state, own, number)
    for column in range(own.work.shape[1]):
        own.work[number, column] -= own.sums[column]
    forget_labour(own, number)
    for resource in range(rules.resource_count, rules.stock_count * restocks):
        restock_deme(state.resources, resource, number * rules.deme_size, moment_of(state.clock))
    check_due(state, own, number)
    call_hooks(state, DEME_RESET, number, role, float(restocks))


@kernel
def reset_all(state: State, own: DemeState) -> None:
    """As in Avida's CompeteDemes, one that has never replicated keeps its resources."""
    for number in range(len(own.records)):
        _reset(state, own, number, ALONE, widen(own.past[number].generation > 0))


@routine
def _begin_life(state: State, own: DemeState, number: int, parent: int, role: int) -> None:
    """Give a deme its parent's record, and set its counts to 0."""
    deme, past, elder = own.records[number], own.past[number], own.records[parent]
    catch_up(deme, state.clock.tick, state.clock.now)
    generations = 0.0  # Avida measures this before the new founders arrive.
    for founder in own.founders[number, : past.founder_count]:
        generations += founder.generation
    mean = generations / max(past.founder_count, 1)
    past.generations_gained = mean - own.past[parent].founder_generation
    past.founder_generation, past.generation = mean, own.past[parent].generation + 1
    past.cycles, past.time = elder.cycles, elder.time
    deme.last_living, deme.last_births = elder.last_living, elder.births
    sum_work(state, own, parent)
    for column in range(own.work.shape[1]):
        own.parents_work[number, column] = own.sums[column]
    for column in range(own.censuses.shape[2]):
        own.censuses[number, INHERITED, column] = own.censuses[parent, LATEST, column]
    last_restocked = RESTOCK_TARGET if role == AS_TARGET else RESTOCK_BOTH
    _reset(state, own, number, role, widen(last_restocked >= own.settings.DEMES_RESET_RESOURCES))


@inline
def _count_replication(state: State, own: DemeState, source: int) -> None:
    deme = own.records[source]
    figures = (
        1.0, float(deme.age), float(deme.births), float(own.past[source].generation),
        deme.living / state.rules.deme_size, deme.next_merit,
    )  # fmt: skip
    own.totals.replications += 1
    for row in (ALL_DEMES, TREATABLE if deme.is_treatable else UNTREATABLE):
        for column in range(len(figures)):
            own.replications[row, column] += figures[column]
    if own.control.notes[OF_CASTES]:
        note_castes(state, own, source)
    flag_first_cell(state, own, source)


@inline
def _note_founders(state: State, own: DemeState, target: int) -> None:
    own.past[target].newly_founded = True
    for cell in cells_of(state, target):
        slot = state.organisms[cell].genotype
        own.founder_ids[cell] = 0 if slot == NONE else state.genebank.genotypes[slot].id


@routine
def _replace(state: State, own: DemeState, source: int, target: int) -> None:
    parent, heir, past = own.records[source], own.records[target], own.past[target]
    catch_up(parent, state.clock.tick, state.clock.now)
    _count_replication(state, own, source)
    call_hooks(state, DEME_REPLACING, source, target, 0.0)
    _begin_life(state, own, target, source, AS_TARGET)
    _begin_life(state, own, source, source, AS_SOURCE)
    if found_from(state, own, source, target):
        heir.merit, heir.next_merit = parent.next_merit, 1.0
        if source != target:
            past.parent, past.ancestor = source, own.past[source].ancestor
            past.replacements += 1
    parent.merit, parent.next_merit = parent.next_merit, 1.0
    for number in (source, target):  # Those that have just died belong to the life before.
        if own.control.notes[OF_LABOUR]:
            sum_work(state, own, number)
            forget_labour(own, number)
    _note_founders(state, own, target)
    call_hooks(state, DEME_REPLACED, source, target, 0.0)


@inline
def _lacks_germ(own: DemeState, number: int) -> bool:
    return own.settings.DEMES_USE_GERMLINE != 0 and germ_of(own, number) == NONE


@kernel
def replace(state: State, own: DemeState, source: int, target: int) -> int:
    """Return the target, or an obstacle."""
    if not _has_room(state, own):
        return NO_ROOM
    if _lacks_germ(own, source):
        return NO_GERM
    _replace(state, own, source, target)
    return target


@inline
def _choose_target(state: State, own: DemeState, source: int) -> int:
    span = own.settings.DEMES_PARTITION_INTERVAL or len(own.records)
    first, empties = source - source % span, 0
    for number in range(first, first + span * own.settings.DEMES_PREFER_EMPTY):
        empties += own.records[number].living == 0
    if not empties:
        return first + any_other(state.clock, span, source - first)
    skipped = below(state.clock, empties)
    while own.records[first].living or skipped:
        skipped, first = skipped - (own.records[first].living == 0), first + 1
    return first


@routine
def _inject_again(state: State, own: DemeState, number: int) -> None:
    for cell in cells_of(state, number):
        organism = state.organisms[cell]
        if state.occupied[cell]:
            size = fetch_germ(state, own, organism.genotype, 0)
            inject_nursery(state, own, cell, size, organism.lineage_label, SEEDED)


@routine
def _replicate(state: State, own: DemeState, source: int) -> int:
    clock, settings, deme = state.clock, own.settings, own.records[source]
    is_sterile = settings.DEMES_PREVENT_STERILE and not deme.births
    if not deme.living:
        return NONE
    if not _has_room(state, own):
        return NO_ROOM
    if _lacks_germ(own, source) and not (is_sterile or settings.DEMES_REPLICATION_ONLY_RESETS):
        return NO_GERM
    if own.control.notes[OF_LABOUR]:
        add_living_workers(state, own, source)
    if is_sterile:
        empty(state, own, source, 0)
        return NONE
    if own.control.notes[OF_LABOUR]:
        note_labour(state, own, source)
    if settings.DEMES_REPLICATION_ONLY_RESETS:
        _begin_life(state, own, source, source, ALONE)
        if settings.DEMES_REPLICATION_ONLY_RESETS == REINJECT:
            _inject_again(state, own, source)
        return NONE
    target = _choose_target(state, own, source)
    if settings.LOG_DEMES_REPLICATE and clock.update >= settings.DEMES_REPLICATE_LOG_START:
        note_line(state, own.replication_log, (clock.update, source, target))
    _replace(state, own, source, target)
    return target


@kernel
def replicate(state: State, own: DemeState, source: int) -> int:
    """Return the deme that it has replaced, NONE, or an obstacle."""
    return _replicate(state, own, source)


@kernel
def reseed(state: State, own: DemeState, cell: int, into: int) -> int:
    slot = germ_of(own, cell // state.rules.deme_size)
    slot = state.organisms[cell].genotype if slot == NONE else slot
    if slot == NONE:
        return NONE
    if not _has_room(state, own):
        return NO_ROOM
    size = fetch_germ(state, own, slot, 0)
    remove(state, own, cell, 0)
    inject_nursery(state, own, into, size, 0, INJECTED_GERM)
    count_founder(state, own, cell)
    return cell


@routine
def _spawn(state: State, own: DemeState, source: int) -> int:
    """One of a deme's organisms is cloned into another deme, which is emptied for it."""
    clock, size = state.clock, state.rules.deme_size
    if not _has_room(state, own):
        return NO_ROOM
    if not own.records[source].living:
        return NONE
    target, original = any_other(clock, len(own.records), source), NONE
    while original == NONE or not state.occupied[original]:
        original = source * size + below(clock, size)
    for cell in cells_of(state, target):
        remove(state, own, cell, 0)
    clone(state, own, original, target * size + below(clock, size))
    return target


@routine
def _mutate(state: State, cell: int) -> None:
    if state.occupied[cell]:
        point_mutate(state, cell, min(state.rules.heads.INST_POINT_MUT_PROB, 1.0))


def answer_alarm(state: State, own: DemeState, _: int) -> None:
    control, source, result = own.control, first_due(own.agenda), NONE
    if control.deferred == SPAWN:
        result = _spawn(state, own, control.deferred_cell // state.rules.deme_size)
    elif control.deferred:
        _mutate(state, control.deferred_cell)
    else:
        result = _replicate(state, own, source)
        for number in (widen(source), widen(result)):
            if result >= NONE and number != NONE:
                set_timer(state, own, number, 1)
    if result < NONE:
        control.obstacle, control.blocked_deme, state.wants_python[0] = result, source, True
    else:
        control.deferred = 0
    set_alarm(state, own)


@kernel
def set_merits(state: State, cells: Array, done: int, merit: float) -> int:
    while done < len(cells) and not heap_is_short(state.heap):
        if state.occupied[cells[done]]:
            change_merit(state, cells[done], merit)
        done += 1
    return done
