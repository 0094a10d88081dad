"""The heads CPU with threads, promoters, further costs or implicit reproduction."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array, Record, link
from alifelab.core.streams import NEVER
from alifelab.worlds.avida.hardware.heads import tracing, turns
from alifelab.worlds.avida.hardware.heads.cpu import Heads
from alifelab.worlds.avida.hardware.heads.decoding import (
    CHARGING,
    PAUSING,
    PLAIN,
)
from alifelab.worlds.avida.hardware.heads.extension import (
    EXTENDED,
    LEGACY,
    MAX_PROMOTERS,
    MAX_THREADS,
    PROMOTER,
    THREAD,
    TO_CLOSE,
    extended_type,
    room_size,
)
from alifelab.worlds.avida.hardware.heads.instructions import IO
from alifelab.worlds.avida.hardware.heads.interpreter import execute, execute_cycle
from alifelab.worlds.avida.hardware.heads.watching import GOING_BACK
from alifelab.worlds.avida.hardware.rules import instruction_types
from alifelab.worlds.avida.model.config import Config
from alifelab.worlds.avida.model.cpu import MAX_LABEL, MAX_MEMORY, STACK_DEPTH, WRITE
from alifelab.worlds.avida.model.registry import INSTRUCTIONS, InstructionKind
from alifelab.worlds.avida.model.setup import Setup

if TYPE_CHECKING:
    from alifelab.worlds.avida.analysis.watch import Frames, Moment

_COUNT = (0, 2**31 - 1)
_OF_THREADS = {
    "thread_id": (0, MAX_THREADS - 1),
    "active_head": (0, WRITE),
    "post_cost": _COUNT,
    "interrupt": (0, 6),  # 0, or 1 + the type of the message that began the thread.
    "executed_since_promoter": _COUNT,
}


class ExtendedHeads(Heads):
    def __init__(self, is_wide: bool, threads: int, promoters: int, costs: int) -> None:
        super().__init__(is_wide)
        self.threads, self.promoters, self.costs = threads, promoters, costs
        self.cpu_type = extended_type(room_size(threads, promoters, costs))
        self.drifting = ["thread_count"] * (threads > 1)
        self.steps = {
            "start": turns.start,
            "run": turns.run,
            "finish": turns.finish,
            "resume": turns.resume,
            "call_off": turns.call_off_turn,
            "inherit": turns.inherit,
            "reset": turns.reset,
        }

    @property
    def step_type(self) -> np.dtype[Any]:
        return EXTENDED

    def fill_rules(self, rules: Record, setup: Setup, kinds: list[InstructionKind]) -> None:
        super().fill_rules(rules, setup, kinds)
        fill_further_costs(rules, setup, self.threads)
        rules["interpreter"] = link(execute, *instruction_types(self.is_wide))
        if not self.is_wide:  # Too rare to be worth compiling.
            rules["cycle_interpreter"] = link(execute_cycle, *instruction_types(False))
        rules["is_extended"], rules["runs_in_place"] = True, False
        rules["promoters_at"] = room_size(self.threads, 0, 0) // 4
        rules["owed_at"] = room_size(self.threads, self.promoters, 0) // 4
        config, has_costs = setup.config, rules["further_costs"].view(np.uint8).any()
        rules["watching"] |= GOING_BACK * config.IMPLICIT_REPRO_END
        _let_outputs_be_quiet(rules, config)
        is_watched = config.NO_CPU_CYCLE_TIME
        if config.PROMOTERS_ENABLED:  # Unless each cycle is one instruction, and draws nothing.
            is_charged = any(each.is_charged for each in setup.instruction_set.instructions)
            is_watched = is_watched or is_charged or config.PROMOTER_PROCESSIVITY < 1
        rules["watches_each_cycle"] = is_watched or has_costs or not rules["shortcuts"]
        has_history = config.PROMOTERS_ENABLED or config.EPIGENETIC_METHOD or rules["raises_merit"]
        rules["makes_memos"] &= not (has_history or rules["watches_each_cycle"])
        rules["may_begin_oddly"] = True

    def limits(self, config: Config) -> dict[str, tuple[float, float]]:
        return _OF_THREADS | {
            "gestation_start": (-NEVER, NEVER),
            "thread": (0, self.threads - 1),
            "thread_count": (1, self.threads),
            "round_size": (1, self.threads),
            "turns_left": (-1, self.threads),
            "stage": (0, TO_CLOSE),
            "stall": _COUNT,
            "promoter_count": (0, self.promoters),
            "promoter_offset": (0, 32),
            "divides_unbidden": (0, 0),
        }

    def _tables(self, cpus: Array) -> tuple[Array, Array]:
        """Return each CPU's waiting threads, and its promoters."""
        room = np.ascontiguousarray(cpus["room"]).view(np.uint8)
        start, end = (room_size(self.threads, each, 0) for each in (0, self.promoters))
        return room[:, :start].copy().view(THREAD), room[:, start:end].copy().view(PROMOTER)

    def check_saved(self, saved: Saved, cpus: Array, genotypes: Array) -> None:
        threads, promoters = self._tables(cpus)
        limits = _OF_THREADS | {
            "stack_top": (0, STACK_DEPTH - 1),
            "active_stack": (0, 1),
            "copied_label": (0, 4**MAX_LABEL - 1),
        }
        for name, (least, most) in limits.items():
            saved.require_within(threads[name], least, most, f"a thread's {name}")
        legacies = np.ascontiguousarray(cpus["legacy"]).view(LEGACY)
        saved.require_within(legacies["stack_top"], 0, STACK_DEPTH - 1, "a stack")
        saved.require_within(promoters["site"], 0, MAX_MEMORY, "a promoter")
        saved.require_within(
            cpus["promoter"], -1, np.maximum(cpus["promoter_count"] - 1, -1), "a promoter"
        )
        saved.require_within(cpus["turn_letter"], -1, 255, "an instruction")
        saved.require_within(cpus["thread"], 0, cpus["thread_count"] - 1, "a thread")
        ids = np.bitwise_count(cpus["thread_ids"].view(np.uint32))
        saved.require(np.array_equal(ids, cpus["thread_count"]), "the threads are misnumbered")

    def trace_lines(
        self, frames: "Frames", moments: Iterable["Moment"], names: list[str]
    ) -> list[str]:
        cpus, (threads, promoters) = frames.cpus.copy(), self._tables(frames.cpus)
        later = cpus["thread"] > 0  # Avida always shows the first thread's stack.
        cpus["stacks"][later, 0] = threads["stack"][later, 0]
        cpus["stack_tops"][later, 0] = threads["stack_top"][later, 0]
        texts = map(_promoters_text, cpus, promoters) if self.promoters else [""] * len(cpus)
        return tracing.trace_lines(frames._replace(cpus=cpus), names, texts)


def _let_outputs_be_quiet(rules: Record, config: Config) -> None:
    """Unless something is to be done in the cycle of one."""
    is_watched = config.IMPLICIT_REPRO_BONUS or rules["raises_merit"] or rules["must_pause"].any()
    if not (is_watched or rules["elaborate"] or rules["stock_count"]):
        tables = rules["tables"]
        is_output = tables[PLAIN] & 255 == IO
        tables[PAUSING, is_output] = tables[CHARGING, is_output]


def _promoters_text(cpu: Record, promoters: Array) -> str:
    listed = promoters[: cpu["promoter_count"]].tolist()
    return (
        f"\n  Promoters: index={cpu['promoter']} offset={cpu['promoter_offset']} "
        f"exe_inst={cpu['executed_since_promoter']}"
    ) + "".join(f" {site}:Ox{(code ^ flips) % 2**32:08x} " for site, code, flips in listed)


def fill_further_costs(rules: Record, setup: Setup, threads: int) -> None:
    config, costs, instructions = setup.config, rules["further_costs"], setup.instruction_set
    costs[: len(instructions.instructions)] = [
        (each.initial_cost, each.post_cost, each.addl_time_cost, each.bonus_cost)
        for each in instructions.instructions
    ]
    rules["most_threads"], rules["threads_at_once"] = threads, config.THREAD_SLICING_METHOD
    rules["has_owed"], rules["has_bonus_costs"] = costs["initial"].any(), costs["bonus"].any()
    rules["most_time_cost"] = max(costs["time"].max() * threads, config.NO_CPU_CYCLE_TIME)
    rules["raises_merit"] = config.MERIT_INC_APPLY_IMMEDIATE
    if config.CONSTITUTIVE_REGULATION and (
        linked := INSTRUCTIONS[instructions.hw_type]["s-regulate"].link
    ):
        rules["sense_address"] = linked(setup.hardware.is_wide)


def room_needed(setup: Setup) -> tuple[int, int, int]:
    """Count the threads, promoters and initial costs that a CPU must have room for."""
    config, instructions = setup.config, setup.instruction_set
    threads = config.MAX_CPU_THREADS if any(kind.forks for kind in instructions.kinds) else 1
    has_owed = any(each.initial_cost for each in instructions.instructions)
    promoters = MAX_PROMOTERS * config.PROMOTERS_ENABLED
    return min(max(threads, 1), MAX_THREADS), promoters, len(instructions.instructions) * has_owed


_extended = functools.cache(ExtendedHeads)


def extended_for(setup: Setup, is_wide: bool) -> ExtendedHeads:
    return _extended(is_wide, *room_needed(setup))
