"""Which events are due. Generated files have an event for every update, so this works on arrays."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import get_args

import numpy as np

from alifelab.worlds.avida.model.events import Action, Event, Trigger

_BEGIN = sys.float_info.min  # Due at once, and as good as 0 when an interval is added.
_OVER = math.inf
_TRIGGERS = get_args(Trigger)


class Timetable:
    """`reading` gives a trigger's present value. It is asked afresh, since actions change it."""

    def __init__(self, events: Sequence[Event], reading: Callable[[Trigger], float]) -> None:
        self.events, self.reading = events, reading
        self.triggers = np.array([_TRIGGERS.index(event.trigger) for event in events], int)
        self.starts = np.array([_BEGIN if e.start is None else e.start for e in events], float)
        self.stops = np.array([_OVER if e.stop is None else e.stop for e in events], float)
        self.repeats = np.array([event.interval is not None for event in events], bool)
        self.next_times = self.starts.copy()
        self._rows = {it: np.flatnonzero(self.triggers == n) for n, it in enumerate(_TRIGGERS)}
        # Any action could bring one of these due.
        self._last_unsure = max([-1, *self._rows["generation"], *self._rows["births"]])
        self.realign()

    def _readings(self) -> list[float]:
        return [self.reading(trigger) for trigger in _TRIGGERS]

    def due(self) -> Iterator[tuple[Action, bool]]:
        """Yield each due action once, in file order, and whether another may follow it.

        That reckons without a change to the update's number.
        """
        first, has_moved = 0, True
        while has_moved:
            readings, has_moved = self._readings(), False
            now, times = np.array(readings)[self.triggers], self.next_times
            is_due = ((now >= times) | (times == _BEGIN)) & (now <= self.stops)
            indices = (first + is_due[first:].nonzero()[0]).tolist()
            for index in indices:
                event, first = self.events[index], index + 1
                time = _OVER if event.interval is None else float(times[index]) + event.interval
                times[index] = _OVER if event.interval and time > self.stops[index] else time
                yield event.action, index < indices[-1] or index < self._last_unsure
                if has_moved := not event.action.only_looks and self._readings() != readings:
                    break

    def realign(self) -> None:
        """Drop what a jump in the readings has passed over, and repeat what it has gone back on."""
        readings = np.array(self._readings())[self.triggers]
        times, repeats = self.next_times, self.repeats
        is_open = (times != _OVER) & ~((times == _BEGIN) & (readings <= 0))
        is_passed = is_open & ((readings > self.stops) | ((readings > times) & ~repeats))
        times[is_passed] = _OVER
        for index in np.flatnonzero(is_open & ~is_passed & repeats).tolist():
            now, time = float(readings[index]), float(times[index])
            if interval := self.events[index].interval:
                if now + interval <= time:
                    time = float(self.starts[index])
                times[index] = time + max(float(np.ceil((now - time) / interval)), 0) * interval

    def next_time(self, trigger: Trigger) -> float:
        if not len(rows := self._rows[trigger]):
            return _OVER
        times = self.next_times[rows]
        if trigger != "generation":  # Only that reading can fall.
            soonest = np.maximum(times * (times != _BEGIN), self.reading(trigger))
            times = times[soonest <= self.stops[rows]]
        earliest = float(times[times.argmin()]) if len(times) else _OVER
        return -math.inf if earliest <= _BEGIN and _BEGIN in times else earliest
