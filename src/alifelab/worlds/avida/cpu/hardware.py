"""Choosing between the heads CPU and TransSMT as a kernel is compiled, by the record it is given.

Only the chosen function is compiled, so that neither kind of world pays for the other.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _by_hardware(_: Any, cpu: Any, for_heads: Any, for_transsmt: Any) -> Any:
    """Give one of two compiled functions."""
    chosen = for_transsmt if "piles" in cpu.fields else for_heads
    return chosen(cpu, for_heads, for_transsmt), lambda context, *_: context.get_dummy_value()


def _nothing(_: Any, *arguments: Any) -> Any:
    """Stand for a step that one kind of hardware lacks, and give False. It costs no compiling."""
    return types.boolean(types.StarArgTuple(arguments)), lambda *_: cgutils.false_bit


by_hardware: Callable[[Any, Any, Any], Any] = intrinsic(_by_hardware)
nothing: Callable[..., bool] = intrinsic(_nothing)
