"""The moments at which demes, and their germ cells, are kept up."""

from alifelab.core.kernels import Record, widen
from alifelab.core.world import Row
from alifelab.worlds.avida.access import Organism, finder, own_struct
from alifelab.worlds.avida.features.demes import (
    feature,
    germ_soma,
    labour,
    migration,
    records,
    replication,
)
from alifelab.worlds.avida.features.demes.part import Demes
from alifelab.worlds.avida.features.demes.state import DemeState
from alifelab.worlds.avida.model.cpu import IP, REPRODUCED
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population import hooks
from alifelab.worlds.avida.population.demes import KEPT_BY_CLONES
from alifelab.worlds.avida.population.parts import Part, Place
from alifelab.worlds.avida.population.state import State
from alifelab.worlds.avida.population.tapes import tape_of

feature.part = Demes
for _moment, _function in (
    (hooks.MERIT_CHANGES, records.reweigh),
    (hooks.CONCEIVED, records.note_divide),
    (hooks.BORN, records.note_birth),
    (hooks.SWAPPED, records.follow_swap),
    (hooks.FED, records.reward_deme),
    (hooks.UPDATE_ENDS, records.end_update),
    (hooks.CLOCK_MOVED, records.follow_clock),
    (hooks.GESTATION_ENDS, labour.count_work),
    (hooks.DYING, labour.note_death),
    (hooks.PLACING, migration.place_offspring),
    (hooks.SENDING, migration.destination_cell),
    (hooks.ALARM, replication.answer_alarm),
):
    feature.hook(_moment)(_function)

KEPT_BY_CLONES.update(["is_germ", "germ_propensity", "resources_consumed", "divide_type"])
_demes, _find = own_struct("demes", DemeState), finder("germ_soma")


class GermSoma(Part):
    def row(self) -> Row:
        are_germs = self.population.traits["is_germ"][self.population.state.occupied] != 0
        return {"germ_cells": int(are_germs.sum())}


germ_soma.part = GermSoma


@germ_soma.on_arrival
def start(me: Organism) -> None:
    me.traits.is_germ = me.settings.DEMES_ORGS_START_IN_GERM != 0
    me.traits.germ_propensity = me.settings.DEMES_DEFAULT_GERMLINE_PROPENSITY
    me.traits.next_germ_propensity = me.settings.DEMES_DEFAULT_GERMLINE_PROPENSITY


@germ_soma.on_divide
def begin_gestation(me: Organism) -> None:
    me.traits.given_germ_propensity = me.traits.next_germ_propensity
    me.traits.next_germ_propensity = me.settings.DEMES_DEFAULT_GERMLINE_PROPENSITY
    me.traits.resources_consumed = 0.0


@germ_soma.on_birth
def pass_on(parent: Organism, child: Organism) -> None:
    child.traits.germ_propensity = parent.traits.given_germ_propensity


@germ_soma.hook(hooks.FED)
def note_meal(state: State, _: Place, cell: int, __: int, consumed: float) -> None:
    traits, yields = _find(state, cell).traits, state.rules.yields
    traits.resources_consumed += consumed
    if state.rules.elaborate:
        traits.next_germ_propensity += yields.germ_addend
        traits.next_germ_propensity *= yields.germ_factor


def _fill_rules(rules: Record, setup: Setup) -> None:
    """A memo does not say which instruction made the offspring."""
    rules["makes_memos"] &= "repro-germ-flag" not in setup.instruction_set.names


germ_soma.fill_rules = _fill_rules


@germ_soma.hook(hooks.DIVIDING)
def note_instruction(state: State, _: Place, cell: int) -> None:
    own, cpu = _demes(state), state.cpus[cell]
    own.control.is_flagging = False
    if state.organisms[cell].outcome == REPRODUCED:
        site = tape_of(state, cell)[widen(cpu.heads[IP]) << widen(cpu.is_wide)]
        own.control.is_flagging = own.flagging[site & ~state.rules.flag_mask]


@germ_soma.hook(hooks.DIVIDED_AND_DONE)
def flag_parent(state: State, _: Place, cell: int, survives: int) -> None:
    if survives and _demes(state).control.is_flagging:
        _find(state, cell).traits.is_germ = 1
