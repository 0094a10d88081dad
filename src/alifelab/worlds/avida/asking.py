"""What the core asks of a feature about the organism on a CPU, even in a replay or a trial."""

from collections.abc import Callable

from alifelab.core.kernels import Array, Record, inline, link, widen
from alifelab.worlds.avida.access import Organism, _organism_maker
from alifelab.worlds.avida.hardware.rules import instruction_types
from alifelab.worlds.avida.model.assembly import number_of
from alifelab.worlds.avida.model.registry import FEATURES


def owner(feature: str) -> Callable[[Record, Record], Organism]:
    """Give a kernel function of a CPU and the rules, which shows whose CPU that is.

    A private instruction may read by it those traits that only the organism itself changes.
    """
    make, number = _organism_maker(FEATURES[feature]), number_of(feature)

    @inline
    def find(cpu: Record, rules: Record) -> Organism:
        cell = widen(cpu.cell)
        return make(rules, rules.feature_places[number], cell, cell, cpu, False)

    return find


def link_question(function: Callable[[Record, Record, int], int]) -> int:
    """Give the address for `rules.own_cost`, `rules.divide_veto` or `rules.selector`.

    The function is of a CPU, the rules and an instruction's letter, and must change nothing.
    """
    cpu, _, _, rules, letter = instruction_types(False)
    return link(function, cpu, rules, letter)


def privacy_test(feature: str, test: Callable[[int, int, Organism], bool]) -> Callable[[], int]:
    """Give a `link_privacy_test` for a shared instruction, which then runs ahead if the test holds.

    That is an inline function of the variant, the value of BX or of the register that a nop names,
    and the organism. The instruction must then change no trait, and read only those that the
    organism itself changes.
    """
    find = owner(feature)

    def ask(cpu: Record, rules: Record, which: int, operand: int) -> bool:
        return test(rules.variants[which], operand, find(cpu, rules))

    cpu, _, _, rules, number = instruction_types(False)
    return lambda: link(ask, cpu, rules, number, number)


def as_task(feature: str, body: Callable[..., float]) -> Callable[..., float]:
    find = owner(feature)

    def grade(cpu: Record, counts: Array, rules: Record, number: int) -> float:
        outputs = counts[len(counts) + rules.notes.outputs : len(counts) + rules.notes.end]
        return body(rules.tasks[number], outputs, find(cpu, rules))

    return grade
