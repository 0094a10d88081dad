"""The heads CPU under the contract."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from alifelab.core.kernels import Array, Record, link
from alifelab.worlds.avida.hardware.contract import Hardware, Scene
from alifelab.worlds.avida.hardware.heads import tracing
from alifelab.worlds.avida.hardware.heads.decoding import (
    PAUSE,
    PAUSING,
    PLAIN,
    decoding_table,
    stand_ins,
)
from alifelab.worlds.avida.hardware.heads.dividing import call_off, carry_on
from alifelab.worlds.avida.hardware.heads.extension import MAX_THREADS
from alifelab.worlds.avida.hardware.heads.hopeless import is_caught
from alifelab.worlds.avida.hardware.heads.instructions import HEADS_CPU, REPRO
from alifelab.worlds.avida.hardware.heads.interpreter import execute, finish
from alifelab.worlds.avida.hardware.heads.settings import HeadsSettings
from alifelab.worlds.avida.hardware.heads.sharing import run_among_others
from alifelab.worlds.avida.hardware.heads.spending import run_on_energy
from alifelab.worlds.avida.hardware.heads.watching import COUNTING
from alifelab.worlds.avida.hardware.heads.widening import widen_tape
from alifelab.worlds.avida.hardware.lifecycle import ALLOCATE_BLANK, PARENT_RESTARTS
from alifelab.worlds.avida.hardware.rules import instruction_types
from alifelab.worlds.avida.model.cpu import (
    CHARGED,
    CPU,
    EXPERIMENTAL,
    MAX_GENOME,
    MAX_INSTRUCTIONS,
    MAX_MEMORY,
    MAX_NARROW,
    NOPS,
    SHARED,
)
from alifelab.worlds.avida.model.faults import refuse
from alifelab.worlds.avida.model.instruction_set import SYMBOLS
from alifelab.worlds.avida.model.registry import (
    FEATURES,
    INSTRUCTIONS,
    InstructionKind,
    Unit,
    fields_of,
)
from alifelab.worlds.avida.model.setup import Setup

if TYPE_CHECKING:
    from alifelab.worlds.avida.analysis.watch import Frames, Moment

_IMPLICIT = [name for name in HeadsSettings.model_fields if name.startswith("IMPLICIT_")]
_EXTENDING = (
    *_IMPLICIT, "NO_CPU_CYCLE_TIME", "EPIGENETIC_METHOD", "PROMOTERS_ENABLED",
    "MERIT_INC_APPLY_IMMEDIATE",
)  # fmt: skip
_NOP_NAMES = {"nop-A", "nop-B", "nop-C"}


class Heads(Hardware):
    hw_type, title, blank = HEADS_CPU, "the heads CPU", "nop-X"
    cpu_type, most_instructions = CPU, MAX_INSTRUCTIONS
    watchers = tracing.before_cycle, tracing.after_cycle

    def __init__(self, is_wide: bool = False) -> None:
        self.is_wide, self.longest_tape = is_wide, MAX_MEMORY << is_wide
        self.spare_sites = MAX_GENOME * is_wide
        self.steps = {
            "run": execute,
            "finish": finish,
            "resume": carry_on,
            "call_off": call_off,
            "is_hopeless": is_caught,
            **({"start": widen_tape} if is_wide else {}),
        }

    def suited_to(self, setup: Setup) -> Hardware:
        instructions, config = setup.instruction_set, setup.config
        is_wide = len(instructions.instructions) > MAX_NARROW
        if instructions.extends_cpu or any(getattr(config, name) for name in _EXTENDING):
            from alifelab.worlds.avida.hardware.heads.extended_cpu import extended_for

            return extended_for(setup, is_wide)
        return _WIDE if is_wide else self

    def check_nops(self, names: Sequence[str]) -> None:
        nops, known = _NOP_NAMES.intersection(names), INSTRUCTIONS[HEADS_CPU]
        # Labels are read as if the first three letters were nops.
        needs_all = not names or not all(
            name in nops or _reads_no_label(known.get(name)) for name in names
        )
        count = NOPS if needs_all else len(nops)
        if len(nops) < count or set(names[:count]) != nops or nops.intersection(names[count:]):
            refuse("an instruction set must begin with nop-A, nop-B and nop-C, once each")

    def fill_rules(self, rules: Record, setup: Setup, kinds: list[InstructionKind]) -> None:
        opcodes, is_charged = [kind.opcode for kind in kinds], rules["opcodes"] == CHARGED
        is_public = np.zeros(len(is_charged), bool)
        is_public[: len(kinds)] = [not kind.is_private for kind in kinds]
        is_public |= rules["must_pause"] != 0
        has_labels = sorted(opcodes[:NOPS]) == list(range(NOPS))
        skips_nops = bool(
            rules["shortcuts"] and has_labels and not (is_charged[:NOPS].any() or self.is_wide)
        )
        tables = rules["tables"]
        tables[:] = plain = decoding_table(tuple(opcodes), skips_nops=skips_nops)
        for rows, letters, named in ((slice(PLAIN), is_charged, 0), (PAUSING, is_public, PAUSE)):
            tables[rows] = np.where(letters.repeat(NOPS + 1), stand_ins(plain, named), tables[rows])
        if has_labels:
            complements = [(opcode + 1) % NOPS for opcode in opcodes[:NOPS]]
            rules["sought_complements"] = [opcodes.index(opcode) for opcode in complements]
            # Avida's if-label compares with the letters copied, as if the nops were in order.
            rules["copied_complements"] = complements
        fill_codes(rules, setup)
        rules["watching"] = COUNTING * rules["counts_instructions"]
        rules["may_begin_oddly"], rules["seeks_calm"] = REPRO in opcodes, True
        for number, symbol in enumerate(SYMBOLS[: len(kinds)]):  # Avida heeds its first character.
            spelt = setup.instruction_set.spelt_out(symbol)
            rules["is_spared"][number] = spelt[0] in setup.config.NO_MUT_INSTS
        is_sociable = rules["runs_in_place"] and rules["shortcuts"]
        if self.steps["run"] is execute and (rules["stores"]["costs_energy"] or is_sociable):
            around = run_on_energy if rules["stores"]["costs_energy"] else run_among_others
            rules["interpreter"] = rules["steps"]["run"]
            rules["steps"]["run"] = link(around, *instruction_types(self.is_wide))
        rules["makes_memos"] = rules["shortcuts"] and not self.is_wide and _suits_memos(rules)
        rules["suits_queues"] = self.steps["run"] is execute and not any(map(_bars_queues, kinds))

    def describe(self, cpu: Record, tape: Array) -> dict[str, Any]:
        return tracing.describe(cpu, tape)

    def scene(self, moment: "Moment", length: int, home: int) -> Scene:
        return tracing.scene(moment)

    def trace_row(self, moment: "Moment") -> dict[str, Any]:
        return tracing.trace_row(moment)

    def trace_lines(
        self, frames: "Frames", moments: Iterable["Moment"], names: list[str]
    ) -> list[str]:
        return tracing.trace_lines(frames, names, itertools.repeat(""))


_WIDE = Heads(is_wide=True)


def _bars_queues(kind: InstructionKind) -> bool:
    """A feature's private instruction may use the bonus. A shared one is the end of a queue."""
    return (
        kind.reads_memories
        if kind.opcode == SHARED
        else kind.uses_bonus or bool(kind.feature and kind.link)
    )


def _reads_no_label(kind: InstructionKind | None) -> bool:
    return kind is not None and (kind.only_numbers or kind.opcode == REPRO or "IObuf" in kind.name)


def fill_codes(rules: Record, setup: Setup) -> None:
    config, instructions, names = setup.config, setup.instruction_set, setup.instruction_set.names
    rules["heads"] = UNIT.settings_record(config)
    for name in ("promoter", "else", "catch", "label"):
        rules[f"{name}_letter"] = names.index(name) if name in names else 0
    width = config.INST_CODE_LENGTH
    for number, instruction in enumerate(instructions.instructions):
        code = instruction.inst_code[:width]
        rules["inst_codes"][number] = (
            int(code, 2) if code else number * config.INST_CODE_DEFAULT_TYPE
        )


def _suits_memos(rules: Record) -> bool:
    """Whether gestations begin alike, and go alike in any cell."""
    return bool(
        rules["DIVIDE_METHOD"] == PARENT_RESTARTS
        and rules["ALLOC_METHOD"] == ALLOCATE_BLANK
        and rules["REQUIRE_ALLOCATE"]
        and not (rules["DIVIDE_FAILURE_RESETS"] or rules["DEATH_PROB_PARENT"])
        and not (rules["other_task_count"] or rules["elaborate"] or rules["has_set_inputs"])
        and not rules["requisites"]["box"].any()
    )


def _check(setup: Setup) -> None:
    instructions, config = setup.instruction_set, setup.config
    if instructions.hw_type not in (HEADS_CPU, EXPERIMENTAL):
        for name in _IMPLICIT:
            if getattr(config, name):
                refuse(f"{name} is not supported with TransSMT, where Avida stops on it")
        return
    needs = {kind.needs: kind.name for kind in instructions.kinds if kind.needs}
    for needed, by in (
        needs | ({"promoter": "PROMOTERS_ENABLED"} if config.PROMOTERS_ENABLED else {})
    ).items():
        if needed not in instructions.names:
            refuse(f"{by} needs {needed} in the instruction set")
    forks = any(kind.forks for kind in instructions.kinds)
    if forks and not 1 <= config.MAX_CPU_THREADS <= MAX_THREADS:
        refuse(f"MAX_CPU_THREADS is supported from 1 to {MAX_THREADS}")


UNIT = FEATURES["heads"] = Unit(
    "heads", fields_of(HeadsSettings), is_used=lambda _: False, checks=[_check]
)
