"""Setting, reading and testing an opinion. On the test CPU, none is ever held."""

from alifelab.core.kernels import inline, widen
from alifelab.worlds.avida.access import Cpu, Organism
from alifelab.worlds.avida.asking import privacy_test
from alifelab.worlds.avida.features.opinions import feature
from alifelab.worlds.avida.model.cpu import BX, FROM_ENVIRONMENT
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.opinions import hold_opinion, hundredths_of

_SET, _GET, _GET_ALONE, _CLEAR, _IF_SET, _IF_NOT_SET, _SENSE, GET_GROUP, _SET_UNDATED = range(9)


@inline
def _holds_already(does: int, opinion: int, me: Organism) -> bool:
    """Whether to set it again would change nothing that an instruction could tell."""
    is_full = me.traits.has_opinion == me.settings.OPINION_BUFFER_SIZE
    return does == _SET_UNDATED and is_full and me.traits.opinion == opinion


def use_opinion(cpu: Cpu, me: Organism) -> None:
    traits, does = me.traits, cpu.variant
    is_held = me.cell >= 0 and traits.has_opinion != 0
    if does in (_IF_SET, _IF_NOT_SET):
        cpu.skip = is_held != (does == _IF_SET)
    elif does == _CLEAR:
        if is_held:
            traits.opinion = traits.has_opinion = 0
    elif does in (_SET, _SET_UNDATED):
        opinion = widen(cpu.registers[cpu.take_nop(BX)])
        if me.cell >= 0 and not _holds_already(does, opinion, me):
            hold_opinion(me, opinion)
    elif does == _SENSE and is_held:
        cpu.put(cpu.take_nop(BX), hundredths_of(me, traits.opinion))
    elif does == _GET_ALONE or is_held or (does == GET_GROUP and traits.has_opinion):
        register, origin = cpu.take_nop(BX), FROM_ENVIRONMENT * (does == _GET)
        cpu.put(register, traits.opinion * (is_held or does == GET_GROUP), origin)
        if does == _GET:
            age = me.world.clock.update - traits.opinion_update
            cpu.put((register + 1) % len(cpu.registers), age, origin)


def _setting(setup: Setup) -> int:
    """Only get-opinion tells an opinion's age."""
    return _SET if "get-opinion" in setup.instruction_set.names else _SET_UNDATED


feature.instruction(
    "set-opinion", shared=True, variant=_setting, group="talk", meaning="Takes BX as its opinion",
    heeds_resets=True, link_privacy_test=privacy_test("opinions", _holds_already),
)(use_opinion)  # fmt: skip

for _name, _does, _group, _meaning in (
    ("get-opinion", _GET, "talk", "Puts any opinion in BX, and its age in updates in CX"),
    ("get-opinionOnly", _GET_ALONE, "talk", "Puts its opinion in BX, or else 0"),
    ("clear-opinion", _CLEAR, "talk", "Gives up its opinion"),
    ("if-opinion-set", _IF_SET, "flow", "Runs the next instruction only if it has an opinion"),
    ("if-opinion-notset", _IF_NOT_SET, "flow", "Runs the next instruction only if it has none"),
    (
        "sense-opinion-resource-quantity", _SENSE, "other",
        "Puts in BX 100 times the level here of the resource that its opinion numbers",
    ),
):  # fmt: skip
    feature.instruction(
        _name, shared=True, variant=_does, meaning=_meaning, group=_group, heeds_resets=True,
        only_reads_own=_does in (_GET_ALONE, _IF_SET, _IF_NOT_SET),
    )(use_opinion)  # fmt: skip
