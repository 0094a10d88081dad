"""Running in short bursts, so that signals and progress get their turn."""

import signal
import threading
import time
from collections.abc import Iterator
from types import FrameType
from typing import Any, Self

BURST_SECONDS = 0.1


def bursts(steps: int = 1) -> Iterator[int]:
    """Yield numbers of steps, adjusted so that the work on each takes about BURST_SECONDS."""
    while True:
        started = time.perf_counter()
        yield steps
        steps = next_burst(steps, time.perf_counter() - started, BURST_SECONDS)


def next_burst(steps: int, seconds_taken: float, seconds_wanted: float) -> int:
    fitting = int(steps * seconds_wanted / max(seconds_taken, 1e-9))
    return max(1, min(2 * steps, fitting, 1 << 40))


class StopRequest:
    """Holds SIGINT and SIGTERM until the run can stop tidily. A second signal acts at once."""

    def __init__(self) -> None:
        self.signal = 0
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self._handlers[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: FrameType | None) -> None:
        self.signal = number
        self.__exit__()
