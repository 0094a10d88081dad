"""The open plane of a rule that `BitTiles` can step. It has two shortcuts for what has settled.

Ships that fly away are lifted off the table. And once the table has come back to an earlier
generation, it is left behind, and catches up by less than a period when it is read.
"""

from alifelab.worlds.automata.rules import BlockRule
from alifelab.worlds.automata.runs import FARTHEST
from alifelab.worlds.automata.settings import AutomatonSettings
from alifelab.worlds.automata.ships import TILES_UNDER_A_SHIP, Fleet
from alifelab.worlds.automata.tiles import BitTiles

# The work between surveys, in steps of a tile: several times what a survey costs.
WORK_FOR_A_SURVEY, WORK_FOR_A_TILE, WORK_FOR_A_SHIP = 2000, 30, 200
MOST_BACKOFF = 4  # Surveys that lift nothing become this much rarer.


class OpenTiles(BitTiles):
    """The table is completed before its cells are read or changed, so no result can tell."""

    def __init__(self, settings: AutomatonSettings, rule: BlockRule, generation: int) -> None:
        super().__init__(settings, rule, generation)
        self._fleet = Fleet(self._ledger, self._planes, self._scratch)
        self._generation = self._safe_until = self._earlier_generation = generation
        self._most_live = int(self._ledger["most_live"])
        self._work_to_survey, self._backoff = WORK_FOR_A_SURVEY, 1
        self._forget_the_past()

    def _forget_the_past(self) -> None:
        self._earlier, self._ledger["has_recurred"] = self._table.words[0, :0], 0
        self._period = self._lag = self._wait = 0
        self._populations: dict[int, int] = {}  # Of the table, by phase.

    def _wake(self) -> None:
        super()._wake()
        self._forget_the_past()

    def population(self) -> int:
        flying = self._fleet.population(self._generation)
        if not self._period:
            return super().population() + flying
        if (phase := self._generation % self._period) not in self._populations:
            self._catch_up()
            self._populations[phase] = super().population()
        return self._populations[phase] + flying

    def advance(self, generation: int, steps: int) -> int:
        fleet, end = self._fleet, generation + steps
        while self._generation < end and (self._period or not self.outgrown):
            if self._work_to_survey <= 0 and not self._period:
                self._survey()
            if len(fleet.ships) and self._generation >= self._safe_until:
                self._watch_ships()
            left = (min(end, self._safe_until) if len(fleet.ships) else end) - self._generation
            if self._period and self._generation < FARTHEST:
                left = min(left, FARTHEST - self._generation)
                self._generation, self._lag = self._generation + left, self._lag + left
            else:
                self._step_table(left)
        return self._generation - generation

    def _step_table(self, most: int) -> None:
        self._catch_up()
        ledger, busy = self._ledger, int(self._ledger["queued"]) + 1
        steps = most if self._period else min(most, max(self._work_to_survey, 0) // busy + 1)
        taken = super().advance(self._generation, steps)
        self._generation += taken
        self._work_to_survey -= busy * taken
        if self.outgrown:  # Perhaps only by the allowance for ships.
            self._complete()
        elif ledger["has_recurred"]:
            self._forget_the_past()
            self._period = self._generation - self._earlier_generation
        elif busy > 1 and not ledger["queued"]:  # All has come to rest, so the period is at hand.
            self._work_to_survey = self._wait = 0

    def _catch_up(self) -> None:
        if self._lag:
            super().advance(self._generation, self._lag % self._period)
            self._lag = 0

    def _survey(self) -> None:
        ledger, fleet, flying = self._ledger, self._fleet, len(self._fleet.ships)
        found = fleet.lift(self._table, self._generation) if self._generation < FARTHEST else 0
        if len(fleet.ships) > flying:
            places, words = self._live()
            is_live = words.any((1, 2))  # The tiles that ships have just left are not.
            self._rebuild(places[is_live], words[is_live])
            ledger["most_live"] = self._most_live - TILES_UNDER_A_SHIP * len(fleet.ships)
            self._safe_until, self._backoff = self._generation, 1
            if self.outgrown:
                self._complete()
        else:
            self._backoff = min(2 * self._backoff, MOST_BACKOFF)
        work = WORK_FOR_A_TILE * int(ledger["used"]) + found * (WORK_FOR_A_SHIP + flying + found)
        self._work_to_survey = self._backoff * (WORK_FOR_A_SURVEY + work)
        self._renew_earlier()

    def _renew_earlier(self) -> None:
        """Each generation is awaited for longer than the last, so any period is found in time."""
        ledger, waited = self._ledger, self._generation - self._earlier_generation
        is_awaited = len(self._earlier) == ledger["used"]
        if not is_awaited or waited >= self._wait:
            self._earlier = self._table.words[ledger["parity"], : ledger["used"]].copy()
            ledger["earlier_parity"], ledger["unlike"] = ledger["parity"], 0
            self._earlier_generation, self._wait = self._generation, 2 * waited * int(is_awaited)

    def _watch_ships(self) -> None:
        steps = self._fleet.safe_steps(self._table, self._generation, any_tile=self._period > 0)
        self._safe_until = self._generation + steps
        if not steps:
            self._complete()

    def _complete(self) -> None:
        fleet = self._fleet
        self._catch_up()
        if len(fleet.ships):
            self._rebuild(*self._live(), lambda: fleet.draw(self._table, self._generation))
            fleet.ships, self._ledger["most_live"] = fleet.ships[:0], self._most_live
