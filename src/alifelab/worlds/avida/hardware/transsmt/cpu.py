"""The TransSMT CPU under the contract."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array, Record
from alifelab.worlds.avida.hardware.contract import Hardware, Scene
from alifelab.worlds.avida.hardware.transsmt import checking, labels, tracing
from alifelab.worlds.avida.hardware.transsmt.interpreter import execute_threads
from alifelab.worlds.avida.hardware.transsmt.layout import (
    CREDITED_TASKS,
    HOST_TASKS,
    INJECTING,
    MAX_TAPE,
    NOPS,
    PARASITE_TASKS,
    SMT_CPU,
    SPARE_SITES,
    TASK_BLOCKS,
    TRANSSMT,
)
from alifelab.worlds.avida.hardware.transsmt.lifecycle import (
    finish_turn,
    refuse_divide,
    resume_threads,
    start_spaces,
)
from alifelab.worlds.avida.hardware.transsmt.settings import SMT_SETTINGS, UNIT
from alifelab.worlds.avida.model.config import Config
from alifelab.worlds.avida.model.cpu import CHARGED
from alifelab.worlds.avida.model.faults import refuse
from alifelab.worlds.avida.model.registry import InstructionKind
from alifelab.worlds.avida.model.setup import Setup

if TYPE_CHECKING:
    from alifelab.worlds.avida.analysis.watch import Frames, Moment

_NOP_NAMES = ["Nop-A", "Nop-B", "Nop-C", "Nop-D"]


class TransSmt(Hardware):
    hw_type, title, blank, feature = TRANSSMT, "TransSMT", "Nop-X", UNIT.name
    cpu_type, longest_tape, spare_sites = SMT_CPU, MAX_TAPE, SPARE_SITES
    steps = MappingProxyType(
        {
            "start": start_spaces,
            "run": execute_threads,
            "finish": finish_turn,
            "resume": resume_threads,
            "call_off": refuse_divide,
        }
    )
    watchers = tracing.before_cycle, tracing.after_cycle
    lacks = ("NULL",)
    nops = NOPS
    refused_rates = ("POINT_INS_PROB", "POINT_DEL_PROB", "PARENT_INS_PROB", "PARENT_DEL_PROB")
    more_task_counts, reports_progress = TASK_BLOCKS, False
    guest_fields, guest_labels = ("parasites",), checking.LABELS
    former_names: ClassVar[Mapping[str, str]] = {
        "thread_stacks": "piles",
        "thread_stack_tops": "pile_tops",
    }

    def check_nops(self, names: Sequence[str]) -> None:
        if names[:NOPS] != _NOP_NAMES or set(_NOP_NAMES) & set(names[NOPS:]):
            refuse("a TransSMT set must begin with Nop-A to Nop-D, in order, once each")

    def heeded(self, config: Config) -> dict[str, int]:
        unstable = config.STERILIZE_UNSTABLE & 1
        return {"ALLOC_METHOD": 0, "REQUIRE_EXACT_COPY": 0, "STERILIZE_UNSTABLE": unstable}

    def fill_rules(self, rules: Record, setup: Setup, kinds: list[InstructionKind]) -> None:
        rules["opcodes"][rules["stores"]["energy_costs"] > 0] = CHARGED
        rules["opcodes"][: len(kinds) * rules["counts_instructions"]] = CHARGED
        rules["reacts_on_divide"] = False  # As in Avida.
        settings = rules["feature_settings"][: SMT_SETTINGS.itemsize].view(SMT_SETTINGS)[0]
        rules["noted_outcome"] = INJECTING * settings["INJECT_RESETS_TASKS"]

    def most_genomes(self, config: Config) -> int:
        return int(config.MAX_CPU_THREADS)

    def limits(self, config: Config) -> dict[str, tuple[float, float]]:
        return checking.LIMITS | {"thread_count": (1, config.MAX_CPU_THREADS)}

    def check_saved(self, saved: Saved, cpus: Array, genotypes: Array) -> None:
        checking.check_cpus(saved, cpus, genotypes)

    def task_counts(self, counts: Array, tasks: int, *, of_guests: bool = False) -> Array:
        block = PARASITE_TASKS if of_guests else HOST_TASKS
        return counts[:, counts.shape[1] + block * tasks :][:, :tasks]

    def qualities(self, counts: Array, tasks: int) -> Array:
        """INJECT_RESETS_TASKS overwrites the counts, but not these."""
        credited = counts[:, counts.shape[1] + CREDITED_TASKS * tasks :][:, :tasks]
        return credited * (counts[:, :tasks] > 0)

    def describe(self, cpu: Record, tape: Array) -> dict[str, Any]:
        return tracing.describe_cpu(cpu, tape)

    def memory_spaces(self, cpu: Record, tape: Array) -> Sequence[str]:
        return tracing.memory_spaces(cpu, tape)

    def scene(self, moment: "Moment", length: int, home: int) -> Scene:
        return tracing.scene(moment, length, home)

    def trace_row(self, moment: "Moment") -> dict[str, Any]:
        return tracing.trace_row(moment)

    def trace_lines(
        self, frames: "Frames", moments: Iterable["Moment"], names: list[str]
    ) -> list[str]:
        return [tracing.trace_text(moment, names) for moment in moments]

    def label_number(self, text: str) -> int:
        return labels.label_number(text)

    def label_text(self, label: int) -> str:
        return labels.label_text(label)
