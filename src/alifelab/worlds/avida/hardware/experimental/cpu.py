"""The experimental CPU under the contract."""

import functools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array, Record
from alifelab.core.streams import NEVER
from alifelab.worlds.avida.environment.notes import note_sizes
from alifelab.worlds.avida.hardware.contract import Hardware, Scene
from alifelab.worlds.avida.hardware.experimental import following, tracing, turns
from alifelab.worlds.avida.hardware.experimental.layout import (
    BLANK,
    LABEL_MARK,
    LARGEST,
    REGISTERS,
    STOPPED,
    THREAD_WORDS,
    TO_CLOSE,
    cpu_type,
    stack_words,
)
from alifelab.worlds.avida.hardware.heads.cpu import fill_codes
from alifelab.worlds.avida.hardware.heads.extended_cpu import fill_further_costs, room_needed
from alifelab.worlds.avida.hardware.heads.extension import MAX_THREADS, room_size
from alifelab.worlds.avida.hardware.heads.promoters import STOPS
from alifelab.worlds.avida.model.avida_names import avida_names
from alifelab.worlds.avida.model.config import Config
from alifelab.worlds.avida.model.cpu import (
    EXPERIMENTAL,
    MAX_GENOME,
    MAX_INSTRUCTIONS,
    MAX_MEMORY,
    STACK_DEPTH,
)
from alifelab.worlds.avida.model.faults import refuse
from alifelab.worlds.avida.model.registry import InstructionKind
from alifelab.worlds.avida.model.setup import ORIGIN_COUNTS, Setup

if TYPE_CHECKING:
    from alifelab.worlds.avida.analysis.watch import Frames, Moment

_COUNT = (0, 2**31 - 1)
_WATCHED = (
    "PROMOTERS_ENABLED", "NO_CPU_CYCLE_TIME", "IMPLICIT_REPRO_BONUS", "IMPLICIT_REPRO_CPU_CYCLES",
    "IMPLICIT_REPRO_TIME", "IMPLICIT_REPRO_ENERGY",
)  # fmt: skip


_NOPS = [f"nop-{letter}" for letter in "ABCDEFGH"]


class Experimental(Hardware):
    hw_type, title, blank, nops = EXPERIMENTAL, "the experimental CPU", "nop-X", REGISTERS
    is_wide, longest_tape, spare_sites = True, 2 * MAX_MEMORY, MAX_GENOME
    most_instructions, lacks = MAX_INSTRUCTIONS, avida_names("experimental instruction")
    watchers, traces_trail = (tracing.before_turn, tracing.after_turn), False
    followers = following.read_turn, following.take_turn

    def __init__(
        self, depth: int = STACK_DEPTH, threads: int = 1, promoters: int = 0, costs: int = 0
    ) -> None:
        self.depth, self.threads, self.promoters, self.costs = depth, threads, promoters, costs
        self.cpu_type = cpu_type(threads, depth, promoters, costs)
        self.drifting = ("thread_count", "is_multithreaded") * (threads > 1)
        self.steps = {
            "start": turns.start,
            "run": turns.run,
            "finish": turns.finish,
            "resume": turns.resume,
            "call_off": turns.call_off_turn,
            "inherit": turns.inherit,
            "reset": turns.reset,
        }

    def suited_to(self, setup: Setup) -> Hardware:
        return _with_room(setup.instruction_set.stack_size, *room_needed(setup))

    def check_nops(self, names: Sequence[str]) -> None:
        nops = [name for name in names if name in _NOPS]
        if nops != list(names[: len(set(nops))]) or not set(nops) >= set(_NOPS[:3]):
            refuse("a set must begin with its nops, once each, and have nop-A to nop-C")

    def heeded(self, config: Config) -> dict[str, int]:
        return {"REQUIRE_EXACT_COPY": 0}

    @property
    def step_type(self) -> np.dtype[Any]:
        return LARGEST

    def fill_rules(self, rules: Record, setup: Setup, kinds: list[InstructionKind]) -> None:
        config, own = setup.config, rules["experimental"]
        fill_codes(rules, setup)
        fill_further_costs(rules, setup, self.threads)
        own["stack_depth"], own["stacks_at"] = self.depth, self.threads * THREAD_WORDS
        rules["promoters_at"] = own["stacks_at"] + stack_words(self.threads, self.depth)
        rules["owed_at"] = rules["promoters_at"] + room_size(0, self.promoters, 0) // 4
        own["marks"][: len(kinds)] = [
            kind.opcode + 1 if kind.opcode < REGISTERS else LABEL_MARK * (kind.name == "label")
            for kind in kinds
        ]
        own["is_private"][: len(kinds)] = [kind.is_private for kind in kinds]
        own["threading_is_inherited"] = config.INHERIT_MULTITHREAD
        own["halts_without_promoter"] = self.promoters and config.NO_ACTIVE_PROMOTER_EFFECT == STOPS
        if ORIGIN_COUNTS in setup.needs:
            own["origin_counts_at"] = rules["task_count"] + rules["reaction_count"] + len(kinds)
        costs = rules["further_costs"]
        # What others take or give must be found by the next instruction that pays.
        has_stores = rules["stores"]["costs_energy"] or rules["stores"]["costs_resource"]
        # And others must be able to find its age, which is then more than a count of cycles.
        rules["runs_in_place"] &= not (has_stores or rules["most_time_cost"])
        is_costly = (
            has_stores
            or self.costs
            or rules["has_stalls"]
            or costs["time"].any()
            or costs["bonus"].any()
        )
        is_costly = is_costly or any(getattr(config, name) for name in _WATCHED)
        has_history = any(kind.name.startswith("execurate") for kind in kinds)
        own["notes_turns"] = note_sizes(setup)["turns"] > 0
        is_noted = has_history or own["origin_counts_at"] or own["notes_turns"]
        own["is_watched"] = is_costly or is_noted
        own["skips_idling"] = rules["shortcuts"] and not is_costly
        own["skims"] = rules["shortcuts"] and not (own["is_watched"] or rules["sense_address"])
        is_plain = (costs["post"] <= 1) & (rules["failure_chances"] == 0)
        does_nothing = is_plain & (rules["plain_opcodes"] <= BLANK)
        own["is_used"], own["skimmed_costs"] = True, 2 * rules["costs"] + does_nothing

    def limits(self, config: Config) -> dict[str, tuple[float, float]]:
        return {
            "gestation_start": (-NEVER, NEVER),
            "thread": (0, self.threads - 1),
            "thread_count": (1, self.threads),
            "turns_left": (0, self.threads),
            "turn_letter": (0, 255),
            "stage": (0, TO_CLOSE),
            "stall": _COUNT,
            "shared_top": (0, self.depth - 1),
            "output_register": (0, REGISTERS - 1),
            "promoter_count": (0, self.promoters),
            "promoter_offset": (0, 32),
            **dict.fromkeys(("is_held", "is_ageless", "is_fasting"), (0, 1)),
            "divides_unbidden": (0, 0),
        }

    def _rooms(self, cpus: Array) -> tracing.Rooms:
        return tracing.Rooms.of(cpus, self.threads, self.depth, self.promoters)

    def check_saved(self, saved: Saved, cpus: Array, genotypes: Array) -> None:
        threads, _, promoters = self._rooms(cpus)
        for name, most in {
            "id": MAX_THREADS - 1,
            "active_stack": 1,
            "stack_top": self.depth - 1,
            "watched": REGISTERS - 1,
            "wakes_into": REGISTERS - 1,
            "heads": MAX_MEMORY,
            **dict.fromkeys(("cycles_owed", "post_cost"), _COUNT[1]),
        }.items():
            saved.require_within(threads[name], 0, most, f"a thread's {name}")
        saved.require_within(promoters["site"], 0, MAX_MEMORY, "a promoter")
        saved.require_within(cpus["promoter"], -1, cpus["promoter_count"] - 1, "a promoter")
        count = cpus["thread_count"]
        saved.require_within(cpus["thread"], 0, count - 1, "a thread")
        exists = np.arange(self.threads) < count[:, None]
        ids = np.bitwise_or.reduce(exists.astype(np.uint32) << threads["id"], axis=1)
        waits = (threads["relation"] != 0) & exists
        saved.require(
            np.array_equal(ids, cpus["thread_ids"].view(np.uint32))
            and np.array_equal(np.bitwise_count(ids), count)
            and np.array_equal(waits.sum(axis=1), cpus["waiting_count"])
            and not waits[np.arange(len(cpus)), cpus["thread"]][cpus["stage"] != TO_CLOSE].any()
            and (cpus["waiting_count"] < count).all()
            and STOPPED not in cpus["stage"],
            "the threads disagree with their CPU",
        )

    def _one(self, cpu: Record) -> tuple[Array, tracing.Rooms]:
        cpus = np.array([cpu], self.cpu_type)
        return cpus, self._rooms(cpus)

    def describe(self, cpu: Record, tape: Array) -> dict[str, Any]:
        return tracing.describe(*self._one(cpu), tape)

    def scene(self, moment: "Moment", length: int, home: int) -> Scene:
        return tracing.scene(*self._one(moment.cpu), moment)

    def trace_row(self, moment: "Moment") -> dict[str, Any]:
        return tracing.trace_row(*self._one(moment.cpu), moment)

    def trace_lines(
        self, frames: "Frames", moments: Iterable["Moment"], names: list[str]
    ) -> list[str]:
        return tracing.trace_lines(frames, self._rooms(frames.cpus), names)


_with_room = functools.cache(Experimental)
