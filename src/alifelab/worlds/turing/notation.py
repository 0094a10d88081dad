"""Programs as text: quintuples, ant strings and Golly's turmite tables.

A fault is a ValueError that starts with its line, for a setting or a file to put its name to.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from alifelab.core.kernels import Array
from alifelab.worlds.turing.step import HALT, RULE

MAX_STATES = 1000
COLOURS = 256
MAX_TEXT = 1_000_000
LEFT, RIGHT = 0, 2  # A tape's head moves by the rule's turn, less one.

_COMPASS = {"R": 0, "U": 1, "L": 2, "D": 3, "E": 0, "N": 1, "W": 2, "S": 3}
_COMMENT = re.compile(r"(//|#).*")
_TITLE = re.compile(r"\A\s*+\w[\w -]*+[:=]")
_ITEM = re.compile(r"<[^<>\n]*>|[^\s,;{}]+")
_PACKED = re.compile(r"(\d+)([BX])([BX])(\d+(?=[A-Z])|\d)([A-Z]|\d)")
_SPACED = re.compile(r"(\d+) ([BX]|\d+) ([BX]|\d+) (\d+) ([A-Z]|\d+)")
_TRIPLE = re.compile(r"""\{\s*(\d+)\s*,\s*['"]?(\d+|[NESW])['"]?\s*,\s*(\d+)\s*\}""")


class Program(NamedTuple):
    table: Array  # RULE[states, COLOURS], with the first state at 0.
    first_state: int  # What the notation calls that state.
    absolute: bool = False  # Whether each turn counts from east, and not from the heading.

    @property
    def colours(self) -> int:
        return max(int(self.table["write"].max()) + 1, 2)


class _Fault(ValueError):
    def __init__(self, text: str, offset: int, message: str) -> None:
        line = text.count("\n", 0, offset) + 1
        super().__init__(f"line {line}: {message}")


def machine_program(text: str) -> Program:
    def move(symbol: str) -> int:
        if symbol not in ("L", "R"):
            raise ValueError("a head on a tape moves L or R")
        return LEFT if symbol == "L" else RIGHT

    return Program(_quintuple_table(_bare(text), move), 1)


def turmite_program(text: str, directions: int) -> Program:
    text = _bare(text)
    if "<" not in text:
        is_table = text.lstrip().startswith("{")
        return _golly_table(text, directions) if is_table else _ant(text, directions)
    compass: set[bool] = set()

    def turn(symbol: str) -> int:
        return _turn(symbol, compass, directions, lambda n: _number(n, 0, directions - 1, "turn"))

    table = _quintuple_table(text, turn)
    return Program(table, 1, True in compass)


def _bare(text: str) -> str:
    """Drop comments and any `Name:` at the start, keeping every line in its place."""
    if len(text) > MAX_TEXT:
        raise _Fault(text, MAX_TEXT, f"a program can have at most {MAX_TEXT:,} characters")
    bare = _TITLE.sub(lambda title: "\n" * title[0].count("\n"), _COMMENT.sub("", text)).upper()
    if not bare.strip("{} \t\r\n"):
        raise _Fault(text, 0, "the program is empty")
    return bare


def _number(digits: str, low: int, high: int, name: str) -> int:
    if len(digits) > 9 or not low <= int(digits) <= high:
        raise ValueError(f"a {name} must be from {low} to {high}")
    return int(digits)


def _turn(symbol: str, compass: set[bool], directions: int, read: Callable[[str], int]) -> int:
    """`compass` gathers whether the program's moves were letters."""
    compass.add(symbol.isalpha())
    if len(compass) > 1:
        raise ValueError("turns and compass moves cannot be mixed in one program")
    if symbol.isdigit():
        return read(symbol)
    if symbol not in _COMPASS:
        raise ValueError("a move is a turn's number, or one of U, D, L, R, N, E, S and W")
    if directions != 4:
        raise ValueError("compass moves need windrose 4")
    return _COMPASS[symbol]


def _colour(symbol: str) -> int:
    return "BX".index(symbol) if symbol.isalpha() else _number(symbol, 0, COLOURS - 1, "colour")


def _quintuple_table(text: str, read_move: Callable[[str], int]) -> Array:
    rules: dict[tuple[int, int], tuple[int, int, int]] = {}
    for item in _ITEM.finditer(text):
        try:
            state, read, write, after, move = _fields(item[0])
            old, new = (_number(n, 1, MAX_STATES, "state") - 1 for n in (state, after))
            if (old, _colour(read)) in rules:
                raise ValueError(f"state {state} already has a quintuple for {read}")
            rules[old, _colour(read)] = _colour(write), read_move(move), new
        except ValueError as error:
            raise _Fault(text, item.start(), f"{item[0][:40]}: {error}") from None
    if not rules:
        raise _Fault(text, 0, "the program has no quintuples")
    states = 1 + max(max(state, rule[2]) for (state, _), rule in rules.items())
    table = np.zeros((states, COLOURS), RULE)
    table["turn"] = HALT
    for place, rule in rules.items():
        table[place] = rule
    return table


def _fields(item: str) -> tuple[str, ...]:
    words = item[1:-1].replace(",", " ").split() if item[0] + item[-1] == "<>" else []
    found = _SPACED.fullmatch(" ".join(words)) or _PACKED.fullmatch("".join(words))
    if not found:
        raise ValueError(
            "a quintuple is <state, read, write, new state, move>, "
            "such as <1BX2R> or <12, B, X, 3, R>"
        )
    return found.groups()


def _named_turns(directions: int) -> dict[str, int]:
    return {"N": 0, "L": 1, "U": directions // 2, "R": directions - 1}


def _completed(rows: list[list[tuple[int, int, int]]]) -> Array:
    """Another turmite's colours are read modulo the program's own number of them."""
    return np.ascontiguousarray(np.array(rows, RULE)[:, np.arange(COLOURS) % len(rows[0])])


def _ant(text: str, directions: int) -> Program:
    if stray := re.search(r"[^LRNU\s]", text):
        raise _Fault(
            text,
            stray.start(),
            f"an ant string has only L, R, N and U, not {stray[0]!r}; "
            "quintuples go between < and >, and Golly's tables between { and }",
        )
    letters, turns = "".join(text.split()), _named_turns(directions)
    if len(letters) > COLOURS:
        raise _Fault(text, 0, f"an ant string can have at most {COLOURS} letters")
    row = [((n + 1) % len(letters), turns[letter], 0) for n, letter in enumerate(letters)]
    return Program(_completed([row]), 0)


def _golly_rows(text: str) -> Iterator[list[re.Match[str]]]:
    depth, closed = 0, False
    row: list[re.Match[str]] = []
    for token in re.finditer(rf"{_TRIPLE.pattern}|[^\s,]", text):
        if token[1] and depth == 2:
            row.append(token)
        elif token[0] == "{" and depth < 2 and not closed:
            depth, row = depth + 1, []
        elif token[0] == "}" and depth and row:
            depth, closed = depth - 1, depth == 1
            if depth:
                yield row
        else:
            form = "{{{1,2,0},{0,8,0}}}: for each state and colour, {colour, turn, state}"
            raise _Fault(text, token.start(), f"a turmite's table looks like {form}")
    if depth:
        raise _Fault(text, len(text.rstrip()), "a } is missing")


def _golly_table(text: str, directions: int) -> Program:
    rows = list(_golly_rows(text))
    states, colours = len(rows), len(rows[0])
    if states > MAX_STATES or colours > COLOURS:
        raise _Fault(text, 0, f"a table can have {MAX_STATES} states and {COLOURS} colours at most")
    named = _named_turns(directions)
    turns = {"1": named["N"], "2": named["R"], "4": named["U"], "8": named["L"]}
    compass: set[bool] = set()

    def coded_turn(code: str) -> int:
        if code not in turns:
            raise ValueError(
                "a turn is 1, 2, 4 or 8; turmites that split or vanish are not supported"
            )
        return turns[code]

    def rule(triple: re.Match[str], row_length: int) -> tuple[int, int, int]:
        try:
            if row_length != colours:
                raise ValueError(f"each state needs {colours} triples, as the first has")
            return (
                _number(triple[1], 0, colours - 1, "colour"),
                _turn(triple[2], compass, directions, coded_turn),
                _number(triple[3], 0, states - 1, "state"),
            )
        except ValueError as error:
            raise _Fault(text, triple.start(), f"{triple[0][:40]}: {error}") from None

    table = _completed([[rule(triple, len(row)) for triple in row] for row in rows])
    return Program(table, 0, True in compass)
