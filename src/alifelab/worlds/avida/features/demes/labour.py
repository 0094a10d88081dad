"""What a deme's organisms have done, and how they have shared that out."""

import math

from alifelab.core.kernels import Array, Record, inline, kernel, routine, widen
from alifelab.worlds.avida.access import finder
from alifelab.worlds.avida.features.demes.settings import ALL_GERMS
from alifelab.worlds.avida.features.demes.state import (
    LATEST,
    OF_CASTES,
    OF_LABOUR,
    WINDOW,
    DemeState,
    cells_of,
)
from alifelab.worlds.avida.hardware.lifecycle import PARENT_CARRIES_ON
from alifelab.worlds.avida.population.state import LAST_GESTATION, UNDER_WAY, State
from alifelab.worlds.avida.schedulers.replay import progress, run_on_scratch

_germ_soma, _divides = finder("germ_soma"), finder("divides")
_DIVIDING_IS_WORK = 2  # DEMES_TRACK_SHANNON_INFO


@routine
def replay_to_now(state: State, cell: int) -> None:
    """Put an organism on the scratch CPU, as it is at this moment."""
    run_on_scratch(state, cell, max(progress(state, cell), 0))


@inline
def _stalls(cpu: Record, counts: Array, rules: Record) -> int:
    """Those that it still owes do not count."""
    return counts[rules.notes.stalls] + min(cpu.cycles_paid, 0) if rules.elaborate else 0


def count_work(state: State, own: DemeState, cell: int) -> None:
    number, counts = cell // state.rules.deme_size, state.counts[cell, UNDER_WAY]
    for column in range(own.work.shape[1]):
        own.work[number, column] += counts[column]
    own.records[number].stalls += _stalls(state.cpus[cell], counts, state.rules)


@routine
def sum_work(state: State, own: DemeState, number: int) -> None:
    """Fill `own.sums`, counting the gestations under way."""
    columns, scratch = own.work.shape[1], state.scratch
    for column in range(columns):
        own.sums[column] = own.work[number, column]
    own.sums[columns] = own.records[number].stalls
    for cell in cells_of(state, number):
        if state.rules.counts_new_tasks and state.occupied[cell]:
            replay_to_now(state, cell)
            for column in range(columns):
                own.sums[column] += scratch.counts[column]
            own.sums[columns] += _stalls(scratch.cpu, scratch.counts, state.rules)


@kernel
def find_work(state: State, own: DemeState, demes: Array, found: Array) -> None:
    for index, number in enumerate(demes):
        sum_work(state, own, number)
        for column in range(found.shape[1]):
            found[index, column] = own.sums[column]


@inline
def forget_labour(own: DemeState, number: int) -> None:
    """`own.sums` must be the deme's."""
    deme = own.records[number]
    deme.stalls -= own.sums[own.work.shape[1]]
    deme.consumed = deme.specialization = deme.workers = deme.breeders = 0
    for reaction in range(own.shares.shape[1]):
        own.shares[number, reaction] = 0.0


@routine
def take_census(state: State, own: DemeState, number: int) -> None:
    census, tasks = own.censuses[number, LATEST], state.rules.task_count
    for column in range(len(census)):
        census[column] = 0
    for cell in cells_of(state, number):
        for column in range(own.work.shape[1] * state.occupied[cell]):
            count = state.counts[cell, LAST_GESTATION, column]
            census[tasks + column] += count
            census[column] += count > 0 and column < tasks


@inline
def _reactions(state: State, cell: int, counts: Array, reaction: int) -> int:
    """A parent that carries on counts its last gestation too."""
    column, carries_on = (
        state.rules.task_count + reaction,
        state.rules.DIVIDE_METHOD == PARENT_CARRIES_ON,
    )
    return counts[column] + state.counts[cell, LAST_GESTATION, column] * carries_on


@routine
def _add_worker(state: State, own: DemeState, cell: int, counts: Array) -> None:
    number, divides = cell // state.rules.deme_size, _divides(state, cell).traits.divides
    deme, total = own.records[number], 0
    deme.breeders += divides > 0
    for is_summed in (False, True):
        for reaction in range(state.rules.reaction_count):
            count = _reactions(state, cell, counts, reaction)
            if reaction == 0 and own.settings.DEMES_TRACK_SHANNON_INFO == _DIVIDING_IS_WORK:
                count = divides
            if not is_summed:
                total += count
            elif count:
                own.shares[number, reaction] += count / total
                deme.specialization += count / total * math.log(count / total)
    deme.workers += total > 0


def note_death(state: State, own: DemeState, cell: int) -> None:
    if own.control.notes[OF_LABOUR] and own.settings.DEMES_TRACK_SHANNON_INFO:
        _add_worker(state, own, cell, state.counts[cell, UNDER_WAY])


@routine
def add_living_workers(state: State, own: DemeState, number: int) -> None:
    for cell in cells_of(state, number):
        if state.occupied[cell]:
            replay_to_now(state, cell)
            _add_worker(state, own, cell, state.scratch.counts)


@inline
def _next_row(own: DemeState, history: int) -> int:
    own.totals.noted[history] += 1
    return (own.totals.noted[history] - 1) % WINDOW


@routine
def note_labour(state: State, own: DemeState, number: int) -> None:
    """The mutual information is between organisms and reactions."""
    deme, row = own.records[number], own.histories[OF_LABOUR, _next_row(own, OF_LABOUR)]
    sum_work(state, own, number)
    kinds, information = 0, deme.specialization / deme.workers
    for reaction in range(state.rules.reaction_count):
        kinds += own.sums[state.rules.task_count + reaction] > 0
        share = own.shares[number, reaction] / deme.workers
        information -= share * math.log(share) if share > 0 else 0.0
    information = information if deme.workers > 1 and abs(information) > 1e-12 else 0.0
    stalls, lives = own.sums[own.work.shape[1]], float(deme.injected + deme.births)
    row[0], row[1], row[2] = kinds, stalls / lives if stalls > 0 else 0.0, information
    row[3], row[4] = information / math.log(float(deme.workers)), deme.workers
    row[5] = 100 * deme.breeders / lives


@inline
def _workload(state: State, cell: int, counts: Array) -> float:
    """Reactions weigh as much as they mutate. The first is taken to be reproduction."""
    slope, load = state.rules.heads.INST_POINT_MUT_SLOPE, 0.0
    for reaction in range(1, state.rules.reaction_count):
        load += _reactions(state, cell, counts, reaction) * (slope * reaction if slope > 0 else 1.0)
    return load


@routine
def flag_first_cell(state: State, own: DemeState, number: int) -> None:
    """Where founders are not chosen as germ cells, Avida makes one of whoever is there."""
    it = _germ_soma(state, number * state.rules.deme_size)
    if it.has_feature and it.is_alive and own.settings.DEMES_ORGANISM_SELECTION < ALL_GERMS:
        it.traits.is_germ = 1


@routine
def note_castes(state: State, own: DemeState, number: int) -> None:
    """Note the germ's size, and then means and variances: of mutations, then of work."""
    row, counts = own.histories[OF_CASTES, _next_row(own, OF_CASTES)], state.scratch.counts
    for column in range(len(row)):
        row[column] = 0.0
    germs = 0
    for cell in cells_of(state, number):
        row[0] += state.occupied[cell] and _germ_soma(state, cell).traits.is_germ != 0
    flag_first_cell(state, own, number)
    for cell in cells_of(state, number):
        if not state.occupied[cell]:
            continue
        is_germ = _germ_soma(state, cell).traits.is_germ != 0
        germs, first = germs + is_germ, 2 if is_germ else 4
        replay_to_now(state, cell)
        mutations = float(counts[state.rules.notes.mutations])
        for column, value in ((first, mutations), (first + 4, _workload(state, cell, counts))):
            row[column] += value
            row[column + 1] += value * value
    living = own.records[number].living
    row[1] = 100 * row[0] / living
    for column in range(2, len(row), 2):
        count = widen(germs if column % 4 == 2 else living - germs)
        squares = row[column + 1] - row[column] ** 2 / max(count, 1)
        row[column], row[column + 1] = row[column] / max(count, 1), squares / max(count - 1, 1)
