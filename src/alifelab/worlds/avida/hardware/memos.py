"""Remembered gestations, for the scheduler. It may use them whenever `rules.makes_memos`."""

from alifelab.worlds.avida.hardware.heads.dataflow import begin_trace
from alifelab.worlds.avida.hardware.heads.memo import (
    UNFIT,
    check_memo,
    draft_memo,
    follow_memo,
    memo_in,
    outcome_of,
    outputs_in,
    retract_memo,
    write_memo,
)

__all__ = [
    "UNFIT", "begin_trace", "check_memo", "draft_memo", "follow_memo", "memo_in", "outcome_of",
    "outputs_in", "retract_memo", "write_memo",
]  # fmt: skip
