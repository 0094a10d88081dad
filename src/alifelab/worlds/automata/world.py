"""Cellular automata under the World contract. A step is a generation.

Users see Golly's coordinates, in which a grid's middle is (0, 0). Boards count from its top left.
"""

import operator
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.effects import Idle
from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array
from alifelab.core.pictures import Indexed, Legend
from alifelab.core.run import Recipe
from alifelab.core.settings import changed, validated
from alifelab.core.world import Row, World
from alifelab.worlds.automata import drawing
from alifelab.worlds.automata.byte_step import EDGES, LAMBDA_SHAPE, byte_rule, lambda_table
from alifelab.worlds.automata.formats.pattern import Pattern
from alifelab.worlds.automata.formats.patterns import parse_pattern, read_pattern
from alifelab.worlds.automata.formats.rle import rle_text
from alifelab.worlds.automata.formats.rule_file import rule_name
from alifelab.worlds.automata.grid import Grid
from alifelab.worlds.automata.lookup import TableRule
from alifelab.worlds.automata.open_tiles import OpenTiles
from alifelab.worlds.automata.rule_search import folders_near
from alifelab.worlds.automata.rules import BlockRule, RangeRule, Rule
from alifelab.worlds.automata.runs import FARTHEST, RUN, clipped, extent, moved, wrapped
from alifelab.worlds.automata.settings import (
    MAX_FILLED_CELLS,
    AutomatonSettings,
    rule_settings,
    split_suffix,
)
from alifelab.worlds.automata.surfaces import Expanse, Surface, stepper
from alifelab.worlds.automata.table_tiles import TableTiles
from alifelab.worlds.automata.tiles import BitTiles, Tiles
from alifelab.worlds.automata.topology import suffix_settings

Board = Grid | Surface | Expanse | Tiles


class AutomatonWorld(World[AutomatonSettings]):
    """A cellular automaton. A step is a generation, and `population` counts the live cells.

    Coordinates are Golly's: y grows downwards, and a grid's middle is (0, 0). State 0 is dead. If
    the rule is changed, cells in states that the new one lacks are cleared.

    A pattern with a cell outside the grid is refused. So is one with a state that the rule lacks,
    except in an MCell file, where that state becomes 1. Under a Generations rule, at least half of
    a random start's live cells fire. Ranch's states add 1 for land, 2 for former land, 4 for firing
    and 8 for resting.

    Each live tile of 64 x 64 cells takes about 1 KB under Life, 7 KB under Faders and 8 KB under a
    rule file. Larger than Life keeps the whole rectangle around its live cells, up to 2^28 cells.
    A picture has at most 1,024 pixels a side, or 512 on the open plane.

    Large grids use every core, or as many as `NUMBA_NUM_THREADS` says. Rule files, Larger than
    Life, and edges that are frozen, shifted, mirrored or a sphere's use one.

    On the open plane, spaceships that have escaped and patterns that repeat are not stepped. A
    subclass that sets `shortcuts` to False steps them too, with the same results.
    """

    kind = "ca"
    settings_type = AutomatonSettings
    colourings = ("state",)
    headline = ("population",)
    shortcuts: ClassVar[bool] = True

    @property
    def rule(self) -> Rule:
        """The rule in use, with its `name` and its number of `states`."""
        return self.settings.parsed_rule

    @property
    def generation(self) -> int:
        """The steps run, plus the generation at which the first pattern was saved."""
        return self.settings.first_generation + self.steps

    @property
    def _middle(self) -> tuple[int, int]:
        return self.settings.width // 2, self.settings.height // 2

    def _start(self) -> None:
        settings, states = self.settings, self.rule.states
        self._lambda = self._draw_lambda(settings)
        self._board = self._blank_board(settings, self._lambda)
        if settings.start == "pattern":
            self._board.put(_first_runs(parse_pattern(settings.pattern), settings))
        elif settings.start == "random":
            random, shape = np.random.default_rng([self.seed, 1]), (settings.height, settings.width)
            cells = random.integers(1, states, shape, np.uint8)
            if isinstance(self.rule, BlockRule | RangeRule) and states > 3:
                # Among many resting states, too few cells would fire for anything to last.
                cells[random.integers(2, size=shape, dtype=bool)] = 1
            cells *= random.integers(2**16, size=shape, dtype=np.uint16) < settings.density * 2**16
            self._board.fill(cells)

    def _draw_lambda(self, settings: AutomatonSettings) -> Array:
        random = np.random.default_rng([self.seed, 2, settings.lambda_draw])
        return lambda_table(settings.lambda_share, random)

    def _blank_board(self, settings: AutomatonSettings, table: Array) -> Board:
        rule, topology = settings.parsed_rule, settings.topology
        if settings.has_byte_cells and rule.has_byte_step and topology.is_plain:
            cells = np.zeros((settings.height, settings.width), np.uint8)
            return Grid(cells, rule.states, byte_rule(rule, table), EDGES[settings.edges])
        if settings.has_byte_cells:
            return Surface(topology, rule.states, stepper(rule, table, settings.edges == "frozen"))
        board: Tiles
        if isinstance(rule, TableRule):
            board = TableTiles(settings, rule)
        elif isinstance(rule, BlockRule):
            kind = OpenTiles if self.shortcuts and not any(settings.bounds) else BitTiles
            board = kind(settings, rule, self.generation)
        else:
            return Expanse(rule.states, stepper(rule, table, True), settings.max_area)
        board.put(np.zeros(0, RUN))
        return board

    def _advance(self, steps: int) -> int:
        return self._board.advance(self.generation, steps)

    @property
    def ended(self) -> str | None:
        return f"the pattern {excess}" if (excess := self._board.outgrown) else None

    def planned_steps(self) -> int | None:
        # Melt soon leaves nothing to see.
        return 40 if self.settings.rule == "melt" else super().planned_steps()

    def _statistics(self) -> Row:
        return {"population": self._board.population()}

    def window(self) -> drawing.Window:
        """The part of the board that the picture shows now."""
        if all(self.settings.bounds):
            return drawing.whole_grid(*self.settings.bounds)
        return drawing.around(*self._board.extent())

    def _draw(self, colouring: str) -> Indexed:
        return self.drawing_of(self.window())

    def drawing_of(self, window: drawing.Window) -> Indexed:
        """Draw one part of the board, given in the form that `window` returns."""
        *spots, zoom = window
        states = self._board.view(*spots)
        states = states.repeat(zoom, 0).repeat(zoom, 1) if zoom > 1 else states
        return Indexed(states, drawing.colours(self.settings.palette, self.rule))

    def _legend(self, colouring: str) -> Legend:
        return drawing.legend(self.settings.palette, self.rule)

    def _describe(self, x: int, y: int) -> dict[str, Any] | None:
        _, _, width, height, scale, zoom = window = self.window()
        if x >= width * zoom or y >= height * zoom:
            return None
        return self.spot(*self.under(window, x, y), scale)

    def under(self, window: drawing.Window, x: int, y: int) -> tuple[int, int]:
        """The cell under a pixel of a picture; or the top left one, if it covers several."""
        left, top, _, _, scale, zoom = window
        return left + x // zoom * scale - self._middle[0], top + y // zoom * scale - self._middle[1]

    def spot(self, x: int, y: int, scale: int) -> dict[str, Any]:
        """Describe `scale` x `scale` cells as a pixel shows them."""
        state = self._board.view(x + self._middle[0], y + self._middle[1], 1, 1, scale)[0, 0]
        return {"x": x, "y": y, "state": int(state), "scale": scale}

    def cells(self, left: int, top: int, width: int, height: int) -> Array:
        """Return the states in a rectangle, as uint8[height, width]."""
        left, top, width, height = _coordinates(left, top, width, height)
        if min(width, height) < 1 or width * height > MAX_FILLED_CELLS:
            raise AlifelabError(f"the rectangle must hold 1 to {MAX_FILLED_CELLS:,} cells")
        return self._board.view(left + self._middle[0], top + self._middle[1], width, height, 1)

    def set_cell(self, x: int, y: int, state: int = 1) -> Self:
        """Put one cell into a state."""
        return self.paint([(x, y)], state)

    def paint(self, places: Iterable[tuple[int, int]], state: int = 1) -> Self:
        """Put the cell at each (x, y) into a state."""
        (state,) = _coordinates(state)
        runs = np.array([(*_coordinates(x, y), 1, state) for x, y in places], RUN)
        if not 0 <= state < self.rule.states:
            raise AlifelabError(f"the rule's states are 0 to {self.rule.states - 1}, not {state}")
        self._board.put(_on_board(runs, self.settings, "the cell"))
        return self

    def erase(self, corners: Iterable[tuple[int, int]], side: int = 1) -> Self:
        """Empty the squares whose top left cells are at each (x, y)."""
        live, cut = self._board.runs(), [np.zeros(0, RUN)]
        for x, y in corners:
            x, y, side = _coordinates(x + self._middle[0], y + self._middle[1], side)
            cut.append(clipped(live, x, y, side))
        runs = np.concatenate(cut)
        runs["state"] = 0
        self._board.put(runs)
        return self

    def clear(self) -> Self:
        """Empty every cell."""
        self._board = self._blank_board(self.settings, self._lambda)
        return self

    def paste(self, text: str, x: int = 0, y: int = 0) -> Self:
        """Add the live cells of a pattern file's text, with its top left corner at (x, y).

        On a torus, what passes an edge comes in at the other.
        """
        runs = parse_pattern(text).from_corner(self.rule.states, self.settings.max_area)
        runs, (width, height) = moved(runs, *_coordinates(x, y)), self.settings.bounds
        if self.settings.edges == "wrapped" and self.settings.topology.is_plain:
            runs = wrapped(runs, width, height)
        self._board.put(_on_board(runs, self.settings, "the pattern"))
        return self

    def rle(self) -> str:
        """The pattern as RLE text, with its place, rule and generation, and then any rule file."""
        settings, rule = self.settings, self.rule
        runs = moved(self._board.runs(), -self._middle[0], -self._middle[1])
        text = rle_text(runs, rule.name + settings.topology.suffix(), rule.states, self.generation)
        if not _uses_rule_file(settings):
            return text.decode()
        return f"{text.decode()}\n{settings.rule_file[settings.rule_file.index('@RULE') :]}"

    def final_files(self) -> dict[str, bytes]:
        return {"final.rle": self.rle().encode()}

    def _state(self) -> dict[str, Array]:
        return {**self._board.state(), "lambda_table": self._lambda}

    def _restore(self, saved: Saved) -> None:
        self._lambda = saved.take("lambda_table", "u1", LAMBDA_SHAPE, (0, LAMBDA_SHAPE[0] - 1))
        self._board = self._blank_board(self.settings, self._lambda)
        self._board.restore(saved)

    def _retune(self, settings: AutomatonSettings) -> None:
        """Cells in states that a new rule lacks are cleared."""
        old, table = self.settings, self._lambda
        if (old.lambda_share, old.lambda_draw) != (settings.lambda_share, settings.lambda_draw):
            table = self._draw_lambda(settings)
        before, after = ((each.rule, each.rule_file, each.topology) for each in (old, settings))
        if before != after or table is not self._lambda:
            runs = moved(self._board.runs(), -self._middle[0], -self._middle[1])
            runs = runs[runs["state"] < settings.parsed_rule.states]
            board = self._blank_board(settings, table)
            board.put(_on_board(runs, settings, "the pattern"))
            self._board, self._lambda = board, table

    @classmethod
    def idle_settings(cls, settings: AutomatonSettings) -> dict[str, Idle]:
        idle = {}
        if settings.start != "random":
            idle["density"] = Idle("unless start is random")
        if settings.rule != "lambda":
            why = Idle("unless the rule is lambda", may_wake=True)
            idle |= dict.fromkeys(("lambda_share", "lambda_draw"), why)
        if not _uses_rule_file(settings):
            idle["rule_file"] = Idle("unless the rule is the one that it defines", may_wake=True)
        for name in ("shift_x", "shift_y"):
            if getattr(settings, name) and not getattr(settings.topology, name):
                reason = "unless it moves a torus's edge, or a Klein bottle's even, mirrored edge"
                idle[name] = Idle(reason, may_wake=True)
        return idle

    def _reseed(self, seed: int) -> None:
        """Nothing is random after the start, except for new lambda tables."""


def _coordinates(*values: Any) -> list[int]:
    for value in values:
        if not isinstance(value, int | np.integer) or abs(int(value)) > FARTHEST:
            raise AlifelabError(f"expected a whole number within {FARTHEST:,}, not {value!r}")
    return [operator.index(value) for value in values]


def _on_board(runs: Array, settings: AutomatonSettings, name: str) -> Array:
    """Move runs from Golly's coordinates to a board's, and check that they lie on it."""
    left, top, width, height = extent(moved(runs, settings.width // 2, settings.height // 2))
    for start, length, bound in zip((left, top), (width, height), settings.bounds, strict=True):
        if bound and not 0 <= start <= bound - length:
            raise AlifelabError(
                f"{name} ({width:,} x {height:,} at {left - settings.width // 2}, "
                f"{top - settings.height // 2}) reaches outside the grid of "
                f"{settings.width:,} x {settings.height:,}, whose middle is at 0, 0"
            )
    return runs


def _first_runs(pattern: Pattern, settings: AutomatonSettings) -> Array:
    runs = pattern.runs(settings.parsed_rule.states, settings.bounds, settings.max_area)
    return _on_board(runs, settings, pattern.source)


def _uses_rule_file(settings: AutomatonSettings) -> bool:
    return rule_name(settings.rule_file) == settings.rule


def read_pattern_file(path: Path, changes: Mapping[str, Any]) -> Recipe:
    return pattern_recipe(read_pattern(path), changes, folders_near(path))


def read_rule_file(path: Path, changes: Mapping[str, Any]) -> Recipe:
    """A soup under that rule."""
    try:
        return Recipe(AutomatonWorld, validated(AutomatonSettings, rule_settings(str(path))))
    except ValueError as error:
        raise AlifelabError(str(error)) from None


def pattern_recipe(
    pattern: Pattern, changes: Mapping[str, Any], near: Sequence[Path] = ()
) -> Recipe:
    """A rule among the changes replaces the pattern's, which may then be one that we lack.

    Rule files are looked for first in the folders that are `near`.
    """
    values: dict[str, Any] = {"edges": "open", "first_generation": pattern.generation}
    name, suffix = split_suffix(pattern.rule or "life")
    given, carried = str(changes.get("rule", "")), str(changes.get("rule_file", pattern.rule_file))
    try:
        if not split_suffix(given)[1]:
            values |= suffix_settings(suffix)
        rule = {} if "rule" in changes else rule_settings(name, carried, near)
        settings = validated(AutomatonSettings, values | {"pattern": pattern.text})
    except (ValueError, AlifelabError) as error:
        raise pattern.fault(pattern.rule_line, str(error)) from None
    if "rule" in changes:
        with suppress(ValueError):  # `changed` reports it.
            rule = {"rule_file": rule_settings(given, carried, near)["rule_file"]}
    settings = changed(settings, {**rule, **changes})
    _first_runs(pattern, settings)  # Any fault is reported here, with the file's name.
    return Recipe(AutomatonWorld, settings)
