"""What the messages of one population leave behind: counts for each deme, and logs."""

from typing import TYPE_CHECKING

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array
from alifelab.core.streams import NEVER
from alifelab.core.structs import Struct, array
from alifelab.core.world import Row
from alifelab.worlds.avida.features.messages import ALARM_LABELS, HANDLERS
from alifelab.worlds.avida.model.events import Action
from alifelab.worlds.avida.model.registry import Unit
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.journal import Journal, Page
from alifelab.worlds.avida.population.parts import Part
from alifelab.worlds.avida.population.state import NONE

if TYPE_CHECKING:
    from alifelab.worlds.avida.population.population import Population

# A deme's counts in its present life; one that never starts again; and that, as last printed.
DELIVERED, DROPPED, FAILED, EVER_DELIVERED, LAST_PRINTED = range(5)
MESSAGE_COUNTS = "message counts"  # What an action needs, if it counts them between its times.
SENT_LOG, READ_LOG, TRACKED_LOG = (
    "log_of_sent_messages",
    "log_of_read_messages",
    "log_of_tracked_messages",
)
TRACKERS = "message trackers"  # A note: the line of their log at which each began.


class Routes(Struct):
    counts: Array = array("i8", 2)
    handlers: Array = array("i8")  # Their letters, or NONE: for each type that three bits can name.
    sent: Page
    read: Page
    tracked: Page
    is_tracking: Array = array("?")
    only_copies: Array = array("?")  # Whether only copy mutations can put a new letter in memory.
    # Working space for a broadcast.
    reached: Array = array("i4")
    is_reached: Array = array("?")
    trail: Array = array("i4", 2)


def letters_of(names: list[str], wanted: tuple[str, ...]) -> list[int]:
    return [names.index(name) if name in names else NONE for name in wanted]


class Post(Part):
    own: Routes

    def __init__(self, population: "Population", feature: Unit) -> None:
        super().__init__(population, feature)
        setup, cells = population.setup, population.setup.config.cells
        self.logs = {
            name: Journal(name, columns, is_kept=name in setup.needs, burst=cells)
            for name, columns in ((SENT_LOG, 9), (READ_LOG, 7), (TRACKED_LOG, 4))
        }
        names, events = setup.instruction_set.names, getattr(setup, "events", ())
        self._counters = [each.action for each in events if MESSAGE_COUNTS in each.action.needs]
        # What each deme had ever delivered, at the last time of each of those, or of any other.
        self._counted = np.zeros((len(self._counters) + 1, setup.config.demes), np.int64)
        self._has_alarms = ALARM_LABELS[0] in names
        self.own = Routes(
            counts=np.zeros((setup.config.demes, LAST_PRINTED + 1), np.int64),
            handlers=np.array([*letters_of(names, HANDLERS), NONE, NONE]),
            sent=self.logs[SENT_LOG].page,
            read=self.logs[READ_LOG].page,
            tracked=self.logs[TRACKED_LOG].page,
            is_tracking=np.zeros(1, bool),
            only_copies=np.zeros(1, bool),
            reached=np.zeros(cells, np.int32),
            is_reached=np.zeros(cells, bool),
            trail=np.zeros((cells + 1, 3), np.int32),
        )
        self.adopt(setup)

    def adopt(self, setup: Setup) -> None:
        super().adopt(setup)
        kinds, rules = setup.instruction_set.kinds, self.population.state.rules
        may_write = rules["has_plug_ins"] or any(
            kind.group == "breed" and kind.link for kind in kinds
        )
        self.own.only_copies[0] = rules["shortcuts"] and not (may_write or rules["ALLOC_METHOD"])

    def serve(self) -> None:
        for log in self.logs.values():
            log.collect()

    def take_counts(self, action: Action) -> Array:
        """Return the messages that each deme has delivered since this action last asked."""
        number = next((n for n, each in enumerate(self._counters) if each is action), -1)
        counts = self.own.counts[:, EVER_DELIVERED] - self._counted[number]
        self._counted[number] += counts
        return counts

    def unprinted_counts(self) -> Array:
        """Likewise for each such event, but without those that have been printed."""
        counts = self.own.counts
        return counts[:, EVER_DELIVERED] - np.maximum(self._counted[:-1], counts[:, LAST_PRINTED])

    def row(self) -> Row:
        names = "messages_delivered", "messages_read", *["alarms_raised"] * self._has_alarms
        return {name: int(self.population.tallies[name][0]) for name in names}

    def store(self, new_slots: Array) -> dict[str, Array]:
        logs = {name: lines for log in self.logs.values() for name, lines in log.store().items()}
        return {"message_counts": self.own.counts, "messages_counted": self._counted, **logs}

    def restore(self, saved: Saved) -> None:
        for name, table in (
            ("message_counts", self.own.counts),
            ("messages_counted", self._counted),
        ):
            if name in saved:
                table[:] = saved.take(name, "i8", table.shape, (0, NEVER))
        for log in self.logs.values():
            log.restore(saved)
        self.own.is_tracking[0] = bool(self.population.notes.get(TRACKERS))
