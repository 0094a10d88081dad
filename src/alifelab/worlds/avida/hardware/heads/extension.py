"""The state that the heads CPU has only if a setup needs it: threads, promoters and further costs.

The thread whose turn is next is in the CPU's own fields. The others wait in its `room`, and after
them come its promoters, and then what it has still to pay of each instruction's initial cost.
"""

from typing import Any

import numpy as np

from alifelab.core.kernels import Record, inline
from alifelab.core.machine import record_in, view_as
from alifelab.worlds.avida.hardware.heads.settings import HEADS_SETTINGS
from alifelab.worlds.avida.model.cpu import CPU, MAX_INSTRUCTIONS, STACK_DEPTH

MAX_THREADS = 32
MAX_PROMOTERS = 256

# What a thread has that the plain CPU lacks.
_OF_THREAD = ("thread_id", "active_head", "post_cost", "executed_since_promoter", "interrupt")
THREAD = np.dtype(
    [
        ("heads", "i4", 4),
        ("registers", "i4", 3),
        ("stack", "i4", STACK_DEPTH),
        *((name, "i4") for name in ("stack_top", "active_stack", "copied_label", "cycles_paid")),
        *((name, "i4") for name in _OF_THREAD),
    ]
)
PROMOTER = np.dtype([("site", "i4"), ("code", "i4"), ("regulation", "i4")])
OWED = np.dtype([("cycles", "i4")])
# What a CPU begins with, under EPIGENETIC_METHOD.
LEGACY = np.dtype([("registers", "i4", 3), ("stack", "i4", STACK_DEPTH), ("stack_top", "i4")])

# The stages of a turn. It can stop after each, to divide or to meet the world.
TO_BEGIN, TO_REPRO, TO_TERMINATE, TO_END, TO_MOVE_ON, TO_CHECK, TO_CLOSE = range(7)

_FIELDS = [
    ("age_limit", "i8"),  # In place of its lifespan.
    ("cycles_at_divide", "i8"),
    ("bonus_before", "f8"),  # An output whose effect it is to be told.
    *(
        (name, "i4")
        for name in (
            *_OF_THREAD, "thread", "thread_count", "thread_ids", "round_size", "turns_left",
            "stage", "first_ip", "turn_letter", "stall", "promoter_count", "promoter",
            "promoter_offset",
        )
    ),
    ("legacy", "i4", LEGACY.itemsize // 4),
    *(
        (name, "u1")
        for name in (
            "has_legacy", "has_matched", "wants_feedback", "has_failed", "is_doomed", "is_ageless",
            "divides_unbidden",
        )
    ),
]  # fmt: skip


def room_size(threads: int, promoters: int, costs: int) -> int:
    return threads * THREAD.itemsize + promoters * PROMOTER.itemsize + costs * OWED.itemsize


def extended_type(room: int) -> np.dtype[Any]:
    plain = [(name, CPU[name]) for name in CPU.names or ()]
    return np.dtype([*plain, *_FIELDS, ("room", "i4", (room // 4,))], align=True)


# Kernels are compiled for the most room, and use only what the rules say there is.
EXTENDED = extended_type(room_size(MAX_THREADS, MAX_PROMOTERS, MAX_INSTRUCTIONS))

_COSTS = np.dtype([("initial", "i8"), ("post", "i8"), ("time", "i8"), ("bonus", "f8")])
EXTENDED_FIELDS: list[tuple[Any, ...]] = [
    ("heads", HEADS_SETTINGS),
    *((name, "i8") for name in ("most_threads", "promoters_at", "owed_at", "interpreter")),
    *((name, "i8") for name in ("sense_address", "promoter_letter", "else_letter")),
    *((name, "i8") for name in ("catch_letter", "label_letter")),
    ("cycle_interpreter", "i8"),  # The address of one that is quicker for a single cycle, or 0.
    ("most_time_cost", "i8"),  # By which a cycle can age a CPU further; 0 only if none differs.
    ("watching", "i8"),  # The bits of watching.py.
    ("last_site", "i8"),  # Where the interpreter's latest cycle began, if it watches for that.
    *((name, "?") for name in ("is_extended", "threads_at_once", "raises_merit", "has_owed")),
    *((name, "?") for name in ("has_bonus_costs", "watches_each_cycle")),
    ("may_begin_oddly", "?"),  # Whether a memo must ask more of a CPU than the plain one has.
    ("seeks_calm", "?"),  # As schedulers/in_place.py describes.
    ("further_costs", _COSTS, MAX_INSTRUCTIONS + 1),
    ("inst_codes", "i8", MAX_INSTRUCTIONS + 1),
    ("bequest", LEGACY),  # From the CPU that has just divided.
]


@inline
def extended(cpu: Record) -> Record:
    return view_as(cpu, EXTENDED)


@inline
def thread_at(cpu: Record, number: int) -> Record:
    return record_in(cpu.room, number * _THREAD_WORDS, THREAD)


@inline
def promoter_at(cpu: Record, rules: Record, number: int) -> Record:
    return record_in(cpu.room, rules.promoters_at + number * _PROMOTER_WORDS, PROMOTER)


_THREAD_WORDS, _PROMOTER_WORDS = THREAD.itemsize // 4, PROMOTER.itemsize // 4
