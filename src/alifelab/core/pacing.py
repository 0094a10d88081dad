"""Running in short bursts, so that signals and progress get their turn."""

import signal
import threading
import time
from collections.abc import Iterator
from types import FrameType
from typing import Any, Self

BURST_SECONDS = 0.1


def bursts() -> Iterator[int]:
    """Yield numbers of steps, adjusted so that the work on each takes about BURST_SECONDS."""
    steps = 1
    while True:
        started = time.perf_counter()
        yield steps
        seconds = max(time.perf_counter() - started, 1e-9)
        steps = max(1, min(2 * steps, int(steps * BURST_SECONDS / seconds), 1 << 40))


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
