"""The record that every kind of CPU begins with, and the limits that they share."""

import numpy as np

from alifelab.core.kernels import Record, inline, widen

MIN_GENOME = 8
MAX_GENOME = 2048
MAX_MEMORY = 2 * MAX_GENOME  # Insertions on copy can take memory past MAX_GENOME.
MAX_INSTRUCTIONS = 255
MAX_NARROW = 62  # Instructions that are one letter or digit each, and fit a site of one byte.
MAX_REACTIONS = 512
MAX_RESOURCES = 512
MAX_SETS = 8  # Of instructions, in one run.
MAX_PARTS = 512  # Processes in all reactions, and likewise requisites.
MAX_RATE_SETS = 256
OWN_RATES, SCALED_RATES = MAX_RATE_SETS, MAX_RATE_SETS + 1  # Two more, to work in.
MAX_FEATURES = 128  # That are built in.
MAX_LABEL = 10
STACK_DEPTH = 10
MAX_STACK = 64  # Of the experimental CPU, whose instruction set chooses its depth.
NOPS = 3
INPUTS = 3

# What becomes of an organism's offspring. The latest instruction to say so decides, even if it
# failed, and the plain divides say nothing.
UNSAID, ALONE, PAIRED, CROSSING = range(4)

# A divide's variant is its place among these factors, by which it makes some mutations rarer,
MULTIPLIERS = (
    *map(float, (*range(1, 11), 16, 32, 50, 100, 500, 1000, 5000, 10000, 50000)),
    0.5,
    0.1,
    0.05,
    0.01,
    0.001,
)
RESAMPLING = len(MULTIPLIERS)  # or else this, plus the most mutations that it allows, if any;
BY_REPRO = 255  # or this, for a repro that splits off a copy of its memory.

# The opcodes that are no one instruction's.
CALLED = 60  # Its code is compiled apart.
SHARED = 61  # Likewise, and it is executed only when it is due, against the world as it then is.
CHARGED = 62  # Stands in for an instruction that has a cost or can fail.

EXPERIMENTAL = 3  # The hw_type. That CPU notes where a value has come from:
FROM_ENVIRONMENT, FROM_SENSOR, FROM_MESSAGE = 1, 2, 4

AX, BX, CX = range(3)
IP, READ, WRITE, FLOW = range(4)

# Why the interpreter stopped. A kind of CPU may add reasons of its own.
RUNNING, DIVIDED, REPRODUCED, REACTED, REACTED_FOR_GUEST, AT_SHARED = range(6)
TURNS_LEFT, TURNS_RIGHT = 12, 13  # For a CPU that has no shared instructions.
QUEUED = 14  # In place of REACTED, where it was run on past that output.
HAS_RESET = 15  # Without dividing, where a feature asks to know.
GOES_ON = -1  # In place of a reason, from an instruction that is compiled apart.

CPU = np.dtype(
    [
        ("rng", "u8"),  # Its own stream, so that a stretch can be replayed.
        ("time_used", "i8"),
        ("gestation_start", "i8"),
        ("lifespan", "i8"),
        ("true_copies_left", "i8"),  # Before the next copy mutation.
        ("bonus", "f8"),
        ("heads", "i4", 4),
        ("registers", "i4", 3),
        ("size", "i4"),  # Of its memory.
        ("copied_label", "i4"),  # The nops copied since the last other instruction.
        ("inputs", "i4", INPUTS),
        ("recent_inputs", "i4", INPUTS),  # Newest first.
        ("output", "i4"),  # The latest.
        ("inputs_at_output", "i4", INPUTS + 1),  # And how many, when it stopped as REACTED.
        ("cell", "i4"),
        ("cycles_paid", "i4"),  # Towards the next instruction's cost.
        ("stacks", "i4", (2, STACK_DEPTH)),
        ("genome_size", "i2"),
        ("copied_size", "i2"),  # How much of this organism its parent copied.
        ("executed_size", "i2"),
        ("offspring_start", "i2"),
        ("offspring_size", "i2"),
        ("offspring_copied_size", "i2"),
        # For ALLOC_METHOD 1: how much of the tape holds old instructions, and could hold them.
        ("remains_end", "i2"),
        ("reserved", "i2"),
        ("stack_tops", "u1", 2),
        ("active_stack", "u1"),
        ("next_input", "u1"),
        ("inputs_read", "u1"),
        ("allocated", "u1"),
        ("fertile", "u1"),
        ("rates", "u1"),  # Which set of mutation rates.
        ("mating", "u1"),
        ("divide_variant", "u1"),  # Of the instruction that it last divided by.
        ("new_errors", "u1"),  # That a trace has yet to note.
        ("is_wide", "u1"),  # Whether its tape has two bytes for a site.
        ("copy_rate", "f4"),  # Unless 0, its own COPY_MUT_PROB.
        ("extra_time", "i8"),  # By which it has aged beyond its cycles.
    ],
    align=True,
)


@inline
def age_of(cpu: Record) -> int:
    """Avida's "time used". `time_used` counts only cycles, without any costs in time."""
    return widen(cpu.time_used + cpu.extra_time)
