"""What every kind of CPU provides. Nothing outside this folder asks which kind it has.

Kernels reach a CPU's code by the addresses in its rules, so one engine serves every kind.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array, Record, call_at, call_for_float, inline
from alifelab.core.machine import copy_extended
from alifelab.worlds.avida.model.config import Config
from alifelab.worlds.avida.model.cpu import IP, MAX_NARROW, NOPS
from alifelab.worlds.avida.model.registry import HARDWARE, InstructionKind

if TYPE_CHECKING:
    from alifelab.worlds.avida.analysis.watch import Frames, Moment
    from alifelab.worlds.avida.model.setup import Setup

# What a trace notes beside the CPU.
NOTE = np.dtype([("errors", "i8"), ("has_output", "i8"), ("base_merit", "f8"), ("donations", "i8")])
# Each is a kernel function of (cpu, tape, counts, rules, a number), and is described below.
STEPS = ("start", "run", "finish", "resume", "call_off", "inherit", "reset", "is_hopeless")
STEP_ADDRESSES = np.dtype([(name, "i8") for name in STEPS])


class Scene(NamedTuple):
    """A moment of any kind of CPU, in the one form that the lab draws."""

    memory: str  # The parent's sites, and then the offspring's.
    copied: bytes  # Not 0 for each site that has been copied into.
    heads: list[int]  # The instruction, read, write and flow heads' sites.
    numbers: dict[str, int]  # Registers, inputs and the output.
    stacks: dict[str, list[int]]  # Top first.
    tasks: list[int]
    bonus: float


class Hardware(ABC):
    hw_type: ClassVar[int]
    title: ClassVar[str]
    cpu_type: np.dtype[Any]  # It begins with CPU's fields.
    longest_tape: int  # bytes
    is_wide = False
    most_instructions: ClassVar[int] = MAX_NARROW
    nops: ClassVar[int] = NOPS
    blank: ClassVar[str]  # The instruction that does nothing, and is no part of a label.
    steps: Mapping[str, Callable[..., Any]]
    # For traces: functions of (cpu, tape, counts, rules, note), for before a cycle and after it.
    watchers: ClassVar[tuple[Callable[..., Any], Callable[..., Any]]]
    # For traces in a population, if Avida has them: functions of (cpu, tape, counts, rules, TURN).
    # One fills that in. The other takes the turn, gives it its ending and returns the outcome.
    followers: ClassVar[tuple[Callable[..., Any], ...]] = ()

    feature: ClassVar[str] = ""  # That has its settings.
    lacks: ClassVar[Collection[str]] = ()  # Avida's instructions for it that are refused.
    refused_rates: ClassVar[Collection[str]] = ()
    spare_sites: int = 0  # That `start` needs on a tape of its own.
    more_task_counts: ClassVar[int] = 0  # Blocks at the end of its counts, a column for each task.
    reports_progress: ClassVar[bool] = True  # Whether a .spop has its gestation offsets.
    traces_trail: ClassVar[bool] = True  # Whether Avida's traces show its walk on a state grid.
    drifting: Collection[str] = ()  # Fields that reports read, and that change within a stretch.
    # Guests are parasites. These fields of its record hold their genotypes' slots.
    guest_fields: ClassVar[tuple[str, ...]] = ()
    guest_labels: ClassVar[tuple[int, int]] = (0, 0)
    former_names: ClassVar[Mapping[str, str]] = {}  # Of fields, in checkpoint format 1.

    def __init_subclass__(cls) -> None:
        if "hw_type" in vars(cls):
            HARDWARE[cls.hw_type] = cls()

    def suited_to(self, setup: "Setup") -> "Hardware":
        """Give the form of this CPU that has what the setup needs."""
        return self

    @property
    def step_type(self) -> np.dtype[Any]:
        """The record that its steps are compiled for."""
        return self.cpu_type

    @abstractmethod
    def check_nops(self, names: Sequence[str]) -> None:
        """Refuse an instruction set whose nops are out of place."""

    @abstractmethod
    def fill_rules(self, rules: Record, setup: "Setup", kinds: list[InstructionKind]) -> None:
        """Add what is its own, once the rest is there."""

    @abstractmethod
    def describe(self, cpu: Record, tape: Array) -> dict[str, Any]:
        """Give its `memory`, `heads` and `registers`, and anything else that it has."""

    @abstractmethod
    def scene(self, moment: "Moment", length: int, home: int) -> Scene:
        """`length` is the genome's, and `home` its memory space: 1 for a guest."""

    @abstractmethod
    def trace_row(self, moment: "Moment") -> dict[str, Any]:
        """Give the letter of the next `instruction`, and the registers and heads."""

    @abstractmethod
    def trace_lines(
        self, frames: "Frames", moments: Iterable["Moment"], names: list[str]
    ) -> list[str]:
        """Give Avida's text for each cycle, from whichever of the two suits it."""

    def heeded(self, config: Config) -> dict[str, int]:
        """Give the settings that it takes to have other values."""
        return {}

    def most_genomes(self, config: Config) -> int:
        """In one organism, with its guests."""
        return 1

    def limits(self, config: Config) -> dict[str, tuple[float, float]]:
        """For the fields of saved CPUs."""
        return {}

    def check_saved(self, saved: Saved, cpus: Array, genotypes: Array) -> None:
        """Require whatever else keeps its code within bounds."""
        return None

    def task_counts(self, counts: Array, tasks: int, *, of_guests: bool = False) -> Array:
        """Return the organisms' own part of these counts, or their guests'."""
        return counts[:, :tasks] * (not of_guests)

    def qualities(self, counts: Array, tasks: int) -> Array:
        """Return the summed quality of each task's performances, which is 1 for each."""
        return counts[:, :tasks]

    def memory_spaces(self, cpu: Record, tape: Array) -> Sequence[str]:
        """If it has more than its memory."""
        return ()

    def label_number(self, text: str) -> int:
        return 0

    def label_text(self, label: int) -> str:
        return ""


@inline
def start_hardware(cpu: Record, tape: Array, counts: Array, rules: Record) -> None:
    """Do whatever `start_cpu` has left undone."""
    if rules.steps.start:
        call_at(rules.steps.start, cpu, tape, counts, rules, 0)


@inline
def run_cpu(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    """Run for at most `cycles`, or to the end of its life, and return why it stopped.

    DIVIDED leaves the offspring on the tape. REACTED leaves an output whose reward depends on
    shared resources. The tape must have room for the longest.
    """
    return call_at(rules.steps.run, cpu, tape, counts, rules, cycles)


@inline
def finish_instruction(
    cpu: Record, tape: Array, counts: Array, rules: Record, outcome: int
) -> float:
    """Complete the one at which it stopped, unless to divide. Return the merit it has by now."""
    return call_for_float(rules.steps.finish, cpu, tape, counts, rules, outcome)


@inline
def resume_after_divide(
    cpu: Record, tape: Array, counts: Array, rules: Record, outcome: int
) -> None:
    call_at(rules.steps.resume, cpu, tape, counts, rules, outcome)


@inline
def call_off_divide(cpu: Record, tape: Array, counts: Array, rules: Record) -> None:
    """Make a divide fail after all, for a reason that the interpreter cannot see."""
    call_at(rules.steps.call_off, cpu, tape, counts, rules, 0)


@inline
def inherit_state(cpu: Record, tape: Array, counts: Array, rules: Record) -> None:
    """Give a newborn what it takes from the CPU that has just divided."""
    if rules.steps.inherit:
        call_at(rules.steps.inherit, cpu, tape, counts, rules, 0)


@inline
def finish_reset(cpu: Record, tape: Array, counts: Array, rules: Record) -> None:
    """Do whatever `reset_hardware` has left undone, where no divide is the cause."""
    if rules.steps.reset:
        call_at(rules.steps.reset, cpu, tape, counts, rules, 0)


@inline
def is_hopeless(cpu: Record, tape: Array, counts: Array, rules: Record) -> bool:
    """Whether it can never divide, if it has no mutations. False says nothing."""
    address = rules.steps.is_hopeless
    return address != 0 and call_at(address, cpu, tape, counts, rules, 0) != 0


@inline
def is_at_tally(cpu: Record, tape: Array, rules: Record) -> bool:
    """Whether the shared instruction at which it stopped `only_tallies`."""
    return bool(rules.only_tallies[tape[cpu.heads[IP] << cpu.is_wide] & ~rules.flag_mask])


@inline
def copy_cpu(target: Record, source: Record, rules: Record) -> None:
    copy_extended(target, source, rules.cpu_size)
