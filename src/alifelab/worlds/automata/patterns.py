"""Reading RLE and .cells text, and writing RLE."""

import re
from typing import NamedTuple

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.files import MEGABYTE
from alifelab.core.kernels import Array, inline, kernel, widen
from alifelab.worlds.automata.runs import FARTHEST, RUN, extent, moved, note_run

MAX_PATTERN = 250 * MEGABYTE  # The largest soup takes about 200.

_ZERO, _NINE, _DEAD, _ALIVE, _DOT, _ROW_END, _END, _COMMENT, _NEWLINE, _SPACE = b"09bo.$!#\n "
_FIRST_LETTER, _LAST_LETTER, _FIRST_PREFIX, _LAST_PREFIX = b"AXpy"
_LETTERS = 24
_LINE_LENGTH = 70
_CELLS_AS_RLE = bytes.maketrans(b"O* \t\n", b"oo..$")

_PREAMBLE = re.compile(r"(?:[^\S\n]*+(?:[#!][^\n]*+)?(?:\n|\Z))*+")
_HEADER = re.compile(
    r"\s*x\s*=\s*(-?\d{1,18})[\s,]*y\s*=\s*(-?\d{1,18})[\s,]*(?:rule\s*=(.*))?", re.IGNORECASE
)


class Pattern(NamedTuple):
    """Text whose heading has been read. Its cells are read by `runs`."""

    text: str
    source: str  # What to call it in messages.
    body: int  # Where the cells begin in the text.
    is_rle: bool
    rule: str | None
    rule_line: int
    size: tuple[int, int]
    position: tuple[int, int] | None
    generation: int

    def runs(self, states: int, bounds: tuple[int, int] = (0, 0)) -> Array:
        """Return the live cells, where Golly puts them on a grid of that size (0 is endless)."""
        body = self.text[self.body :].replace("\xa0", " ")
        runs = self._decoded(
            body.encode(errors="replace") if self.is_rle else self._as_rle(body), states
        )
        if self.position or not any(bounds):
            return moved(runs, *(self.position or (0, 0)))
        left, top, width, height = extent(runs)
        size = self.size if self.is_rle else (left + width, top + height)
        fits = all(0 < side <= (bound or side) for side, bound in zip(size, bounds, strict=True))
        return moved(runs, *(-(side // 2) for side in (size if fits else bounds)))

    def _fault(self, lines_into_body: int, fault: str) -> AlifelabError:
        line = self.text.count("\n", 0, self.body) + 1 + lines_into_body
        return AlifelabError(f"{self.source}, line {line}: {fault}")

    def _decoded(self, body: bytes, states: int) -> Array:
        letters = np.frombuffer(body, np.uint8)
        count, place, state = _decode(letters, states, np.zeros(0, RUN))
        if place >= 0:
            letter = body[place : place + 4].decode(errors="replace")[0]
            fault = f"{letter!r} is not part of RLE"
            if state >= states:
                fault = f"there is a cell in state {state}, but the rule has {states} states"
                fault += " (b and o must be in lower case)" * (letter in "BO")
            elif state == _TOO_FAR:
                fault = f"the pattern is more than {FARTHEST:,} cells across"
            raise self._fault(body.count(b"\n", 0, place), fault)
        runs = np.zeros(count, RUN)
        _decode(letters, states, runs)
        return runs

    def _as_rle(self, cells: str) -> bytes:
        """A row of .cells is a row of RLE without counts."""
        rows = []
        for number, row in enumerate(map(str.rstrip, cells.split("\n"))):
            if row.lstrip().startswith(("!", "#")):
                continue
            if stray := re.search(r"[^.Oo* \t]", row):
                raise self._fault(number, f"{stray[0]!r} is neither a cell (O) nor a gap (.)")
            if "." in row and len(row.split()) > 1:
                raise self._fault(number, "a row with dots for gaps can have no spaces within it")
            rows.append(row)
        return "\n".join(rows).encode().translate(_CELLS_AS_RLE)


def parse_pattern(text: str, source: str = "pattern") -> Pattern:
    if len(text) > MAX_PATTERN:
        raise AlifelabError(f"{source} is over {MAX_PATTERN // MEGABYTE} MB, a pattern's limit")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    preamble = match[0] if (match := _PREAMBLE.match(text)) else ""
    body, line = len(preamble), preamble.count("\n") + 1
    if other := re.match(r"#Life 1\.0\d|#MCell|\[M2\]", text):
        raise AlifelabError(f"{source} is in the format {other[0]}; save it as RLE or .cells")
    first = text[body:].partition("\n")[0]
    old_rule = re.search(r"^[^\S\n]*#r[^\S\n]+(\S+)", preamble, re.MULTILINE)
    rule, size = old_rule[1] if old_rule else None, (0, 0)
    if re.match(r".*=|\s*x\s", first):
        if not (header := _HEADER.fullmatch(first)):
            raise AlifelabError(f"{source}, line {line}: expected x = 3, y = 3, rule = B3/S23")
        rule, size = (header[3] or "").strip(" \t,") or rule, (int(header[1]), int(header[2]))
        body += len(first)
    elif not first and not preamble.startswith("!"):
        raise AlifelabError(f"{source} holds no pattern")
    extended = " ".join(re.findall(r"(?im)^[^\S\n]*#CXRLE.*", preamble)).lower()
    place = re.search(r"pos\s*=\s*(-?\d+)\s*,\s*(-?\d+)", extended)
    generation = re.search(r"gen\s*=\s*(\d+)", extended)
    if re.search(r"\d{16}", place[0] if place else "") or re.search(r"\d{19}", extended):
        raise AlifelabError(f"{source}: a number in the #CXRLE line is too large")
    position = (int(place[1]), int(place[2])) if place else None
    is_rle = bool(re.search(r"[=b$!]|\d\.?[A-Xo-y]", first))
    age = int(generation[1]) if generation else 0
    return Pattern(text, source, body, is_rle, rule, line, size, position, age)


_STRAY, _TOO_FAR = -1, -2


@kernel
def _decode(text: Array, states: int, runs: Array) -> tuple[int, int, int]:
    """Return the number of runs, the place of any fault (or -1), and its state or kind."""
    count = x = y = repeat = place = 0
    while place < len(text) and text[place] != _END:
        letter = widen(text[place])
        if letter == _COMMENT:
            while place + 1 < len(text) and text[place + 1] != _NEWLINE:
                place += 1
        elif _ZERO <= letter <= _NINE:
            repeat = 10 * repeat + letter - _ZERO
        elif letter == _ROW_END:
            x, y, repeat = 0, y + max(repeat, 1), 0
        elif letter > _SPACE:
            state = 0
            if _FIRST_PREFIX <= letter <= _LAST_PREFIX:
                state = 1  # Alone, such a letter marks a live cell in old two-state files.
                if place + 1 < len(text) and _FIRST_LETTER <= text[place + 1] <= _LAST_LETTER:
                    place += 1
                    state += _LETTERS * (letter - _FIRST_PREFIX + 1) + text[place] - _FIRST_LETTER
            elif _FIRST_LETTER <= letter <= _LAST_LETTER:
                state = letter - _FIRST_LETTER + 1
            elif letter == _ALIVE:
                state = 1
            elif letter != _DEAD and letter != _DOT:
                return count, place, _STRAY
            if state >= states:
                return count, place, state
            if state:
                count = note_run(runs, count, x, y, max(repeat, 1), state)
            x, repeat = x + max(repeat, 1), 0
        if max(x, y, repeat) > FARTHEST:
            return count, place, _TOO_FAR
        place += 1
    return count, -1, 0


def rle_text(runs: Array, rule: str, states: int, generation: int) -> bytes:
    """`runs` are in reading order."""
    left, top, width, height = extent(runs)
    body = np.zeros(_encode(runs, left, top, states, np.zeros(0, np.uint8)), np.uint8)
    _encode(runs, left, top, states, body)
    heading = f"#CXRLE Pos={left},{top} Gen={generation}\nx = {width}, y = {height}, rule = {rule}"
    return f"{heading}\n".encode() + body.tobytes() + b"\n"


@inline
def _put(text: Array, size: int, letter: int) -> int:
    if size < len(text):
        text[size] = letter
    return size + 1


@inline
def _put_item(
    text: Array, size: int, line: int, repeat: int, prefix: int, letter: int
) -> tuple[int, int]:
    """Return the new size of the text, and where its last line starts."""
    if repeat == 0:
        return size, line
    power, length = 1, 1 + (prefix > 0) + (repeat > 1)
    while power * 10 <= repeat:
        power, length = power * 10, length + 1
    if size + length - line > _LINE_LENGTH:
        size = line = _put(text, size, _NEWLINE)
    while power and repeat > 1:
        size, power = _put(text, size, _ZERO + repeat // power % 10), power // 10
    return _put(text, _put(text, size, prefix) if prefix else size, letter), line


@kernel
def _encode(runs: Array, left: int, top: int, states: int, text: Array) -> int:
    """Return the size that the text needs."""
    size, line, x, y = 0, 0, left, top
    for run in runs:
        size, line = _put_item(text, size, line, run.y - y, 0, _ROW_END)
        gap = run.x - (x if run.y == y else left)
        size, line = _put_item(text, size, line, gap, 0, _DEAD if states == 2 else _DOT)
        page, letter = divmod(widen(run.state) - 1, _LETTERS)
        prefix = _FIRST_PREFIX + page - 1 if page else 0
        letter = _ALIVE if states == 2 else _FIRST_LETTER + letter
        size, line = _put_item(text, size, line, run.length, prefix, letter)
        x, y = run.x + run.length, run.y
    return _put_item(text, size, line, 1, 0, _END)[0]
