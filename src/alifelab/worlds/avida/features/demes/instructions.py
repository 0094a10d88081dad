"""Instructions that concern a deme, or its germ and soma."""

from alifelab.core.kernels import inline, widen
from alifelab.worlds.avida.access import Cpu, Organism, finder, own_struct
from alifelab.worlds.avida.features.demes import feature, germ_soma
from alifelab.worlds.avida.features.demes.state import MUTATE, SPAWN, DemeState

_demes, _find = own_struct("demes", DemeState), finder("germ_soma")
_IF_GERM, _IF_SOMA, _JOIN, _EXIT, _DONATE = range(5)


@inline
def _defer(me: Organism, deferred: int, cell: int) -> None:
    """Other organisms cannot be run or replaced while this one is in the middle of a cycle."""
    control = _demes(me.world).control
    control.deferred, control.deferred_cell, me.world.alarm[0] = deferred, cell, me.world.clock.now


@feature.instruction("spawn-deme", shared=True, group="breed")
def spawn(cpu: Cpu, me: Organism) -> None:
    """Empties another deme, and clones one of its own deme's organisms into it."""
    if me.cell >= 0 and len(_demes(me.world).records) > 1:
        _defer(me, widen(SPAWN), me.cell)


@feature.instruction("repro_deme", group="breed")
def ask_to_replicate(cpu: Cpu) -> None:
    """Does nothing, as in Avida, where no trigger looks at its flag."""
    if cpu.cell < 0:
        cpu.fail()


@feature.instruction("suicide", register="AX", shared=True)
def suicide(cpu: Cpu, me: Organism) -> None:
    """Dies, with AX modulo 100 as the chance in percent, and so earns its deme points."""
    number = widen(cpu.registers[cpu.register])
    if me.cell < 0:
        cpu.fail()
    elif number > 0 and cpu.random < number % 100 / 100:
        own = _demes(me.world)
        deme = own.records[me.cell // me.rules.deme_size]
        deme.points += own.settings.DEMES_PROTECTION_POINTS
        deme.suicides += 1
        own.totals.has_points |= deme.points > 0
        cpu.die()


def heed_caste(cpu: Cpu, me: Organism) -> None:
    # On the test CPU a trait begins as 0, whatever the settings say.
    flipped = me.cell < 0 and me.settings.DEMES_ORGS_START_IN_GERM != 0
    if cpu.variant <= _IF_SOMA:
        cpu.skip = ((me.traits.is_germ != 0) != flipped) == (cpu.variant == _IF_SOMA)
    elif cpu.variant <= _EXIT:
        me.traits.is_germ = (cpu.variant == _JOIN) != flipped
    elif me.cell >= 0:
        deme = _demes(me.world).records[me.cell // me.rules.deme_size]
        deme.consumed += me.traits.resources_consumed
        me.traits.resources_consumed = 0.0


for _name, _variant, _group, _meaning in (
    ("if-germ", _IF_GERM, "flow", "Runs the next instruction only if it is a germ cell"),
    ("if-soma", _IF_SOMA, "flow", "Runs the next instruction only if it is not a germ cell"),
    ("join-germline", _JOIN, "breed", "Becomes a germ cell"),
    ("exit-germline", _EXIT, "breed", "Becomes part of the soma"),
    (
        "donate-res-to-deme",
        _DONATE,
        "other",
        "Credits its deme with the resources that it has used",
    ),
):
    germ_soma.instruction(_name, shared=True, variant=_variant, group=_group, meaning=_meaning)(
        heed_caste
    )
germ_soma.alias("repro-germ-flag", "repro", "Does as repro, and then becomes a germ cell")


def mutate_mate(cpu: Cpu, me: Organism) -> None:
    if me.cell < 0:
        cpu.fail()
        return
    size = me.rules.deme_size
    first, start = me.cell - me.cell % size, int(cpu.random * size)
    for step in range(size):
        other = _find(me.world, first + (start + step) % size)
        if other.is_alive and (not cpu.variant or other.traits.is_germ == me.traits.is_germ):
            _defer(me, widen(MUTATE), other.cell)
            return


for _name, _variant, _whom in (
    ("point-mut-rand", 0, ""),
    ("point-mut-gs", 1, ", germ or soma as it is"),
):
    _meaning = f"Mutates the memory of one of its deme's organisms{_whom}"
    germ_soma.instruction(_name, shared=True, variant=_variant, group="breed", meaning=_meaning)(
        mutate_mate
    )
