"""Rules and bounded grids, by the names and strings that people give them."""

import re
from typing import NamedTuple

from alifelab.core.errors import hint

MAX_STATES = 256
ALL_COUNTS = frozenset(range(9))


class Rule(NamedTuple):
    """State 1 fires, and any higher state rests. Only Life-like and Generations rules have
    `birth` and `survival`: the numbers of firing neighbours that start and keep a cell firing."""

    name: str  # As Golly writes it.
    states: int
    birth: frozenset[int] = frozenset()
    survival: frozenset[int] = frozenset()

    @property
    def is_golly_rule(self) -> bool:
        return self.name not in BOOK_STATES

    def on_empty_ground(self) -> tuple["Rule", "Rule"]:
        """Return the rules of even and odd generations, which leave an empty plane empty.

        Under B0 the background lights up, so Golly shows the cells that differ from it.
        """
        if 0 not in self.birth:
            return self, self
        birth, survival = (frozenset(8 - n for n in part) for part in (self.survival, self.birth))
        if 8 in self.survival:
            inverse = self._replace(birth=ALL_COUNTS - birth, survival=ALL_COUNTS - survival)
            return inverse, inverse
        return (
            self._replace(birth=ALL_COUNTS - self.birth, survival=ALL_COUNTS - self.survival),
            self._replace(birth=birth, survival=survival),
        )


BOOK_STATES = {"rug": 256, "melt": 256, "ranch": 16, "zhabotinsky": 32, "lambda": 16}
NICKNAMES = {
    "life": "B3/S23",
    "highlife": "B36/S23",
    "vote": "B4678/S35678",
    "brain": "/2/3",
    "faders": "2/2/34",
}
_SPELLINGS = (
    r"b(?P<b>[0-8]*)(?:[/_]?s(?P<s>[0-8]*)(?:/?[cg]|/|$)(?P<c>\d{0,9}))?",
    r"s(?P<s>[0-8]*)[/_]?b(?P<b>[0-8]*)(?:/?[cg]|/|$)(?P<c>\d{0,9})",
    r"(?P<s>[0-8]*)/(?P<b>[0-8]*)(?:/(?P<c>\d{1,9}))?",
    r"b(?P<b>[0-8]*)/(?P<s>[0-8]*)(?P<c>)",
    r"g(?P<c>\d{1,9})/?b(?P<b>[0-8]*)/?s(?P<s>[0-8]*)",
)
_LACKING = {
    r"[bs\d/_]+h": "hexagonal rules",
    r"[bs\d/_]+v": "von Neumann rules",
    r"(?=.*[/_])[bs\d/_][bs\d/_cekainyqjrtwz-]*[cekainyqjrtwz][bs\d/_]*": "non-totalistic rules",
    r"r\d+,.*|\d+(,\d+){4}": "Larger than Life rules",
    r"map.{20,}": "MAP rules",
    r"w\d+": "one-dimensional rules",
}
_TOPOLOGIES = {"k": "Klein bottles", "c": "cross-surfaces", "s": "spheres"}


def parse_rule(text: str) -> Rule:
    """Raise ValueError, naming the rule, if it is not one that we run."""
    plain = "".join(text.lower().split())[:200]
    if plain in BOOK_STATES:
        return Rule(plain, BOOK_STATES[plain])
    plain = NICKNAMES.get(plain, plain).lower()
    match = next(filter(None, (re.fullmatch(form, plain) for form in _SPELLINGS)), None)
    if not match:
        for form, family in _LACKING.items():
            if re.fullmatch(form, plain):
                raise ValueError(f"{text[:80]} is one of the {family}, which are not supported")
        names = [*NICKNAMES, *BOOK_STATES]
        raise ValueError(
            f"{text[:80] or 'an empty rule'} is not supported{hint(text, names)}; give a Life-like "
            f"rule (B3/S23), a Generations rule (345/2/4), or one of {', '.join(names)}"
        )
    birth, survival = ("".join(sorted(set(match[part] or ""))) for part in "bs")
    states = int(match["c"] or 2)
    if not 2 <= states <= MAX_STATES:
        raise ValueError(f"{text} must have 2 to {MAX_STATES} states")
    if states > 2 and "0" in birth:
        raise ValueError(f"{text} is a Generations rule with B0, which is not supported")
    name = f"B{birth}/S{survival}" if states == 2 else f"{survival}/{birth}/{states}"
    return Rule(name, states, frozenset(map(int, birth)), frozenset(map(int, survival)))


def split_suffix(text: str) -> dict[str, str | int]:
    """Turn `B3/S23:T30,20` into the settings rule, edges, width and height."""
    rule, _, suffix = (part.strip() for part in text.partition(":"))
    if not suffix:
        return {"rule": rule}
    match = re.fullmatch(r"([tp])(\d{1,12})(?:,(\d{1,12})?)?", "".join(suffix.lower().split()))
    if not match:
        family = "shifted tori" if re.match(r"[tT].*[+-]", suffix) else None
        if family := family or _TOPOLOGIES.get(suffix[0].lower()):
            raise ValueError(f":{suffix[:80]} is one of the {family}, which are not supported")
        raise ValueError(f":{suffix[:80]} should be a torus (:T30,20) or a plane (:P30,20)")
    width, height = int(match[2]), int(match[3] or match[2])
    edges = "wrapped" if match[1] == "t" else "dead"
    return {"rule": rule, "edges": edges, "width": width, "height": height}
