"""Turmites under the World contract. In a step each moves once, in the order of the settings."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array
from alifelab.core.pictures import Legend
from alifelab.core.world import Row, World, rows_of
from alifelab.worlds.turing.highways import LAST_STEP, Highways, next_search
from alifelab.worlds.turing.notation import turmite_program
from alifelab.worlds.turing.plane import SIDE, TILE, TURMITE, Plane
from alifelab.worlds.turing.settings import TurmiteSettings
from alifelab.worlds.turing.view import COLOURINGS, View, draw, legend
from alifelab.worlds.turing.windroses import DIRECTIONS, NAMES

if TYPE_CHECKING:
    import polars

_SAVED_FIELDS = ["x", "y", "state", "direction", "halted"]
_FARTHEST = 1 << 40  # No plane within the limits reaches so far.
_TILES_IN_A_MEGABYTE = 2**20 // TILE
_BYTES_OF_A_MARK = 8  # A little less than the plane takes for each along Langton's highway.


class TurmiteWorld(World[TurmiteSettings]):
    """Turing machines that walk on an endless plane, as Langton's ant does.

    | Statistic | Meaning |
    |---|---|
    | `marks` | Cells that are not blank |
    | `width`, `height` | The size of the area that has been visited |
    | `running` | Turmites that have not halted |
    | `megabytes` | The memory that the plane takes |

    The colouring `turmites` shows them in red, and `cells` leaves them out. Each visited tile of
    32 x 32 cells takes 1 KB of `max_megabytes`, until every turmite is proved to be on a highway.
    That proof is tried at step 16,384 and at each doubling, if at most 64 turmites are running.
    A subclass that sets `shortcuts` to False walks every step, at a cost in time and memory.

    Direction 0 is east, and y counts upwards. Windrose 6 moves by (2, 0), (1, 2), (-1, 2) and their
    opposites. Windrose 12 moves by (2, 0), (2, 1), (1, 2) and their turns through right angles.
    """

    kind = "turmite"
    settings_type = TurmiteSettings
    colourings = COLOURINGS
    headline = ("step", "marks", "width", "height")
    shortcuts: ClassVar[bool] = True

    def _read_breeds(self) -> Array:
        """Read the programs, and return the turmites with all that their breeds decide."""
        breeds = self.settings.turmites
        self._programs = [turmite_program(breed.program, breed.windrose) for breed in breeds]
        self._table = np.concatenate([program.table for program in self._programs])
        founders = np.zeros(len(breeds), TURMITE)
        founders["breed"] = range(len(breeds))
        founders["table"][1:] = np.cumsum([len(program.table) for program in self._programs[:-1]])
        founders["absolute"] = [program.absolute for program in self._programs]
        founders["windrose"] = [NAMES.index(str(breed.windrose)) for breed in breeds]
        return founders.repeat([breed.count for breed in breeds])

    def _start(self) -> None:
        turmites, random = self._read_breeds(), np.random.default_rng(self.seed)
        for index, breed in enumerate(self.settings.turmites):
            own, count = turmites["breed"] == index, breed.count
            for axis, middle in (("x", breed.x), ("y", breed.y)):
                offsets = random.integers(-breed.scatter, breed.scatter + 1, count)
                turmites[axis][own] = middle + offsets
            up = breed.windrose // 4
            usual = random.integers(breed.windrose, size=count) if breed.scatter else up
            turmites["direction"][own] = usual if breed.direction is None else breed.direction
        x, y = turmites["x"], turmites["y"]
        box = x.min(), y.min(), x.max(), y.max()
        self._plane = Plane(turmites, box, np.zeros((0, 2), "i8"), np.zeros((0, TILE), "u1"))
        self._highways: Highways | None = None

    @property
    def _present(self) -> Plane | Highways:
        return self._highways or self._plane

    @property
    def _max_tiles(self) -> int:
        return self.settings.max_megabytes * _TILES_IN_A_MEGABYTE

    def _advance(self, steps: int) -> int:
        if self._highways:
            taken = min(steps, LAST_STEP - self.steps)
            self._highways.steps += taken
            return taken
        search = next_search(self.steps)
        taken = self._plane.run(self._table, self._max_tiles, min(steps, search - self.steps))
        if self.shortcuts and self.steps + taken == search:
            self._highways = Highways.found_on(self._plane, self._table, search)
        return taken

    @property
    def ended(self) -> str | None:
        if self._highways:
            is_over = self.steps >= LAST_STEP
            return f"highways are followed only to step {LAST_STEP:,}" if is_over else None
        if not self._plane.ledger["running"]:
            return "every turmite has halted"
        if self._plane.tiles_needed > self._max_tiles:
            most = self.settings.max_megabytes
            return f"the plane needs more than {most:,} MB, the setting max_megabytes"
        return None

    def planned_steps(self) -> int:
        return self.settings.step_limit

    def _statistics(self) -> Row:
        left, bottom, right, top, marks = self._present.totals()
        *_, tiles, _, running = self._plane.ledger.item()
        return {
            "marks": marks,
            "width": right - left + 1,
            "height": top - bottom + 1,
            "running": running,
            "megabytes": tiles / _TILES_IN_A_MEGABYTE,
        }

    def marks(self) -> "polars.DataFrame":
        """A row for each cell that is not blank: x, y and colour.

        On a highway, a table of over 131,072 marks for each of `max_megabytes` is refused.
        """
        import polars

        most = self._max_tiles * TILE // _BYTES_OF_A_MARK
        if self._highways and (count := self._highways.totals()[-1]) > most:
            raise AlifelabError(
                f"there are {count:,} marks, and max_megabytes allows a table of {most:,}"
            )
        places, colours = self._present.marks()
        return polars.DataFrame({"x": places[:, 0], "y": places[:, 1], "colour": colours})

    def population(self) -> "polars.DataFrame":
        """A row for each turmite."""
        import polars

        return polars.DataFrame(self._columns(self._present.turmites))

    def _columns(self, turmites: Array) -> dict[str, Array]:
        first_states = np.array([program.first_state for program in self._programs])
        return {
            **{name: turmites[name].copy() for name in ("breed", "x", "y", "direction")},
            "state": turmites["state"] + first_states[turmites["breed"]],
            "halted": turmites["halted"] == 1,
        }

    def _draw(self, colouring: str) -> Array:
        return draw(self._present, colouring)

    def _legend(self, colouring: str) -> Legend:
        return legend(colouring, max(program.colours for program in self._programs))

    def _describe(self, x: int, y: int) -> dict[str, Any] | None:
        view, turmites = View.of(self._present), self._present.turmites
        if x >= view.width or y >= view.height:
            return None
        rows, columns = view.pixels(turmites)
        here = self._columns(turmites[(rows == y) & (columns == x)])
        x, y = view.left + (x << view.shift), view.top - (y << view.shift)
        return {
            "x": x,
            "y": y,
            "colour": self._present.colour_at(x, y),
            "cells_across": 1 << view.shift,
            "turmites": rows_of(here),
        }

    def _state(self) -> dict[str, Array]:
        plane, highways = self._plane, self._highways
        return {
            **({"highways_since": np.array(highways.since, "i8")} if highways else {}),
            "turmites": plane.turmites[_SAVED_FIELDS],
            "box": np.array(plane.box, "i8"),
            "corners": plane.corners,
            "cells": plane.cells,
        }

    def _restore(self, saved: Saved) -> None:
        turmites = self._read_breeds()
        left, bottom, right, top = box = saved.take("box", "i8", (4,), (-_FARTHEST, _FARTHEST))
        states = np.array([len(program.table) for program in self._programs])
        limits = {
            "x": (left, right),
            "y": (bottom, top),
            "state": (0, states[turmites["breed"]] - 1),
            "direction": (0, DIRECTIONS[turmites["windrose"]] - 1),
            "halted": (0, 1),
        }
        for name, within in limits.items():
            turmites[name] = saved.take(f"turmites.{name}", "i8", turmites.shape, within)
        corners = saved.take("corners", "i8", (None, 2), (-_FARTHEST, _FARTHEST))
        are_distinct = len(np.unique(corners, axis=0)) == len(corners)
        saved.require(are_distinct and not np.any(corners % SIDE), "the tiles overlap")
        self._plane = Plane(turmites, box, corners, saved.take("cells", "u1", (len(corners), TILE)))
        self._highways = None
        if "highways_since" in saved:
            since = int(saved.take("highways_since", "i8", (), (0, self.steps)))
            self._highways = Highways.found_on(self._plane, self._table, since)
            if not self._highways or self.steps > LAST_STEP:
                raise AlifelabError("the turmites are not on highways")
            self._highways.steps = self.steps - since

    def _retune(self, settings: TurmiteSettings) -> None:
        """The limits are read from the settings as they are needed."""

    def _reseed(self, seed: int) -> None:
        """Only the start is random."""
