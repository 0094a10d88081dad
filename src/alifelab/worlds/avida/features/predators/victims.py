"""What an attack does to its victim, what others gain by it, and the clones that replace prey."""

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import inline, routine, widen
from alifelab.core.machine import copy_bytes
from alifelab.core.streams import normal
from alifelab.worlds.avida.access import finder
from alifelab.worlds.avida.environment.notes import note_stolen
from alifelab.worlds.avida.environment.stores import bin_level
from alifelab.worlds.avida.features.predators.hooks import hunter_in
from alifelab.worlds.avida.population.birth import RATES_FROM_PARENT, enforce_caps
from alifelab.worlds.avida.population.foragers import drawer, forager_in, prey_count
from alifelab.worlds.avida.population.genebank import add_organism
from alifelab.worlds.avida.population.heap import heap_is_full
from alifelab.worlds.avida.population.hooks import CLONED, call_hooks
from alifelab.worlds.avida.population.life import move_in, see_off_now
from alifelab.worlds.avida.population.placement import choose_cell
from alifelab.worlds.avida.population.state import LAST_GESTATION, NONE, UNDER_WAY, State
from alifelab.worlds.avida.population.stores import add_to_bin_of
from alifelab.worlds.avida.population.terrain import injure
from alifelab.worlds.avida.schedulers.in_place import change_merit
from alifelab.worlds.avida.schedulers.replay import settle

_CLONES_PER_KILL, _TRIES_FOR_A_CELL = 2, 8
_hoarder = finder("hoarding")


@routine
def wound(state: State, victim: int, share: float) -> None:
    """As in Avida, its counts of reactions become what is left of its last gestation's."""
    injure(state, victim, share)
    rules, counts = state.rules, state.counts[victim]
    for column in range(rules.task_count, rules.task_count + rules.reaction_count):
        last = counts[LAST_GESTATION, column]
        counts[UNDER_WAY, column] = last - int(last * share)


@inline
def steal_reactions(state: State, eater: int, victim: int) -> None:
    rules = state.rules
    for number in range(rules.reaction_count):
        if state.counts[victim, LAST_GESTATION, rules.task_count + number] > 0:
            note_stolen(state.counts[eater, UNDER_WAY], rules, number)


@routine
def feed_on(state: State, eater: int, victim: int, efficiency: float, share: float) -> None:
    """The victim must have been settled. Each eater drains its bins as if it ate alone."""
    rules = state.rules
    if heap_is_full(state.heap):
        raise AlifelabError("so many predators cannot share one kill")
    settle(state, eater)
    if rules.raises_merit:
        merit = state.organisms[eater].merit + state.organisms[victim].merit * share * efficiency
        change_merit(state, eater, min(merit, 1e300) if merit > 0 else 0.0)
    state.cpus[eater].bonus += state.cpus[victim].bonus * share * efficiency
    for number in range(rules.resource_count * (rules.USE_RESOURCE_BINS and rules.stores.has_bins)):
        amount = bin_level(state.counts[victim, UNDER_WAY], rules, number) * efficiency
        add_to_bin_of(_hoarder(state, eater), number, amount * share)
        add_to_bin_of(_hoarder(state, victim), number, -amount * (efficiency > 0))


@inline
def _may_be_cloned(state: State, cell: int, barred_genotype: int) -> bool:
    has_food = forager_in(state, cell).traits.forage_target >= 0
    is_other = state.organisms[cell].genotype != barred_genotype
    return has_food and is_other and not hunter_in(state, cell).traits.is_clone


_draw_original = drawer(_may_be_cloned)


@inline
def _cell_for_clone(state: State, original: int, killer: int) -> int:
    """The killer is in the middle of its instruction, and so cannot be replaced."""
    rules, cell = state.rules, killer
    allows_parent, rules.ALLOW_PARENT = rules.ALLOW_PARENT, False
    for _ in range(_TRIES_FOR_A_CELL):
        cell = widen(choose_cell(state, original)) if cell == killer else cell
    rules.ALLOW_PARENT = allows_parent
    return NONE if cell == killer else cell


@inline
def _clone(state: State, source: int, cell: int) -> None:
    rules, original, copy = state.rules, state.organisms[source], state.organisms[cell]
    if rules.counts_new_tasks:
        settle(state, cell)
    slot, generation = (
        widen(original.genotype),
        original.generation + 1 - rules.GENERATION_INC_METHOD,
    )
    inherits_rates = rules.MUT_RATE_SOURCE == RATES_FROM_PARENT
    rates = widen(state.cpus[source].rates if inherits_rates else copy.cell_rates)
    add_organism(state.clock, rules, state.genebank, slot)
    bred_true = hunter_in(state, source).traits.copied_true != 0
    move_in(state, cell, slot, original.merit, generation, bred_true, rates)
    see_off_now(state)
    copy.fitness = copy.inherited_fitness = original.fitness
    copy.gestation_time, copy.lineage_label = original.gestation_time, NONE
    copy.neutral_metric = original.neutral_metric + normal(state.clock)
    state.cpus[cell].copied_size = state.cpus[source].copied_size
    state.cpus[cell].executed_size = state.cpus[source].executed_size
    last_counts = state.counts[source, LAST_GESTATION]
    copy_bytes(state.counts[cell, LAST_GESTATION], last_counts, last_counts.nbytes)
    own, its = forager_in(state, cell).traits, forager_in(state, source).traits
    own.parent_target, own.parent_taught = its.parent_target, its.parent_taught
    copy_bytes(state.traits[-1], state.traits[source], rules.trait_size)
    call_hooks(state, CLONED, source, cell, 0.0)


@routine
def restock_prey(state: State, killer: int) -> None:
    """Under a MIN_PREY below 0, clone prey of other genotypes than the killer's."""
    me = forager_in(state, killer)
    for _ in range(min(-me.settings.MIN_PREY - prey_count(me), _CLONES_PER_KILL)):
        enforce_caps(state, killer)
        original = _draw_original(state, widen(state.organisms[killer].genotype), killer)
        cell = NONE if original == NONE else _cell_for_clone(state, original, killer)
        if cell != NONE:
            _clone(state, original, cell)
