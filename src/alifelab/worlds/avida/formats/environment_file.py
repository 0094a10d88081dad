"""environment.cfg."""

from alifelab.core.errors import AlifelabError, hint
from alifelab.worlds.avida.formats.lines import Line, blame, options, real, whole
from alifelab.worlds.avida.setup import Reaction

_UNLIMITED = 2**31 - 1


def parse_environment(lines: list[Line]) -> tuple[Reaction, ...]:
    reactions: dict[str, Reaction] = {}
    for line in lines:
        with blame(line):
            keyword, *words = line.text.split()
            if keyword.upper() != "REACTION":
                raise AlifelabError(f"{keyword} is not supported{hint(keyword, ['REACTION'])}")
            if len(words) < 2:
                raise AlifelabError("a REACTION needs a name and a task")
            if words[0] in reactions:
                raise AlifelabError(f"the reaction {words[0]} is defined twice")
            reactions[words[0]] = _reaction(words[0], words[1], words[2:])
    return tuple(reactions.values())


def _reaction(name: str, task: str, parts: list[str]) -> Reaction:
    factor, addend, limits = 1.0, 0.0, []
    for part in parts:
        kind, _, rest = part.partition(":")
        if kind.lower() == "process":
            given = options(rest, "a process", ("value", "type"))
            value, effect = real(given.get("value", "1"), "value"), given.get("type", "add")
            if effect == "add":
                addend += value
            elif effect == "mult":
                factor *= value
            elif effect != "pow":
                raise AlifelabError(f"type={effect} is not supported; add, mult and pow are")
            elif value >= 1024:
                raise AlifelabError(f"2 to the power {value:g} is too large a reward")
            else:
                factor *= 2**value
        elif kind.lower() == "requisite":
            given = options(rest, "a requisite", ("max_count",))
            limit = whole(given["max_count"], "max_count") if given else _UNLIMITED
            limits.append(min(max(limit, 0), _UNLIMITED))
        else:
            known = ("process", "requisite")
            raise AlifelabError(f"{kind} is not supported in a reaction{hint(kind, known)}")
    # Meeting any one requisite is enough.
    limit = max(limits, default=_UNLIMITED)
    return Reaction(name=name, task=task, factor=factor, addend=addend, max_count=limit)
