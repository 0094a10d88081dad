"""From what a user asks for, in a study file or in arguments, to the treatments' settings."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from alifelab.core.errors import AlifelabError, near_match
from alifelab.core.files import NOT_UTF8
from alifelab.core.run import Recipe
from alifelab.core.settings import Settings, validated
from alifelab.core.settings_file import check_format, placing_faults, read_toml
from alifelab.experiments.measures import check_measures
from alifelab.experiments.shipped import SHIPPED, STUDY_FILE
from alifelab.experiments.study import FORMAT, MAX_REPLICATES, MAX_TREATMENTS, Outcome, Treatment
from alifelab.worlds.catalogue import presets, short_name
from alifelab.worlds.sources import ONLY_IN_STUDIES, find_recipe


class Design(Settings):
    """A study file's keys. Arguments have the same names."""

    format: int = FORMAT
    title: str = ""
    description: str = ""
    world: str | None = None
    replicates: int = Field(10, ge=1)
    steps: int | None = Field(None, ge=0, lt=2**62)
    seed: int | None = Field(None, ge=0, lt=2**63)
    settings: dict[str, Any] = Field(default_factory=dict)
    treatments: dict[str, dict[str, Any]] = Field(default_factory=dict)
    vary: dict[str, list[Any]] = Field(default_factory=dict)
    measures: tuple[str, ...] = ()
    outcomes: tuple[Outcome, ...] = ()


class Source(NamedTuple):
    design: Design
    base: Path  # What the worlds' paths are relative to.
    name: str  # For the default folder.


def read_source(source: str | PathLike[str], given: Mapping[str, Any]) -> Source:
    """`given` goes over what a study file says."""
    name, path = str(source), Path(source)
    if name in SHIPPED and not any(map(Path.exists, (path / STUDY_FILE, path / "avida.cfg"))):
        path = SHIPPED[name]
    elif name not in presets() and (path / STUDY_FILE).is_file():
        path /= STUDY_FILE
    elif not path.exists() and name not in presets() and (match := near_match(name, SHIPPED)):
        raise AlifelabError(f"there is no study or file called {name} (did you mean {match}?)")
    stem = short_name(str(path.parent) if path.name == STUDY_FILE else name)
    in_file = _read_file(path)
    values: dict[str, Any] = {"title": stem} | (in_file or {"world": name})
    for key, value in given.items():
        if key in ("settings", "vary") and isinstance(value, Mapping):
            value = values.get(key, {}) | _flat(value)
        if key == "measures" and isinstance(value, list | tuple):
            value = [*values.get(key, ()), *value]
        values[key] = value
    design = validated(Design, values)
    for key in _flat(given.get("settings", {})):
        if any(_sets(each, key) for each in (design.vary, *map(_flat, design.treatments.values()))):
            raise AlifelabError(f"{key} differs between treatments, so it cannot be set for all")
    return Source(design, path.parent if in_file else Path(), stem)


def _read_file(path: Path) -> dict[str, Any]:
    """Return nothing if this is no study file."""
    if path.suffix.lower() != ".toml" or not path.exists():
        return {}
    values = read_toml(path)
    if path.name != STUDY_FILE and not ONLY_IN_STUDIES & set(values):
        return {}
    check_format(path, values.get("format", FORMAT), FORMAT)
    if NOT_UTF8 in str(values):
        raise AlifelabError(f"{path} is not UTF-8; save it as UTF-8")
    if {"plugin", "plugins", "plug_ins"} & set(values):
        raise AlifelabError(f"{path}: a file cannot load a plug-in; name it with --plugin")
    values |= {
        key: _flat(values[key]) for key in ("settings", "vary") if isinstance(values.get(key), dict)
    }
    with placing_faults(path):
        validated(Design, values)
    return {"world": "."} | values


def _flat(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML reads a dotted key as tables within tables."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        path = f"{prefix}{key}"
        flat |= _flat(value, f"{path}.") if isinstance(value, Mapping) else {path: _plain(value)}
    return flat


def _sets(table: Mapping[str, Any], key: str) -> bool:
    """Whether the table has this setting, under its dotted path or any ending of that."""
    return any(f".{key}".endswith(f".{own}") or f".{own}".endswith(f".{key}") for own in table)


def _plain(value: Any) -> Any:
    """Turn NumPy's arrays and numbers, ranges and paths into what TOML would have given."""
    if isinstance(value, list | tuple | range):
        return [_plain(each) for each in value]
    if isinstance(value, PathLike):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _typed(value: Any) -> str:
    return (
        value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
    )


def make_treatments(source: Source) -> Iterator[tuple[str, Treatment, Recipe]]:
    """Cross each named treatment with every combination of the varied values."""
    design = source.design
    _check_size(design)
    seen = set()
    for heading, table in (design.treatments or {"": {}}).items():
        own = _flat(table)
        world = str(own.pop("world", design.world))
        world = world if world in presets() else str(source.base / world)
        if both := [key for key in design.vary if _sets(own, key)]:
            raise AlifelabError(f"{min(both)} is varied, and also set by the treatment {heading}")
        for values in itertools.product(*design.vary.values()):
            chosen = dict(zip(design.vary, values, strict=True))
            varied = {key: _typed(value) for key, value in chosen.items()}
            words = [heading, *(f"{key}={varied[key]}" for key in sorted(varied))]
            name = " ".join(filter(None, words)) or "default"
            if name in seen:
                raise AlifelabError(f"there are two treatments called {name}")
            seen.add(name)
            try:
                recipe = _recipe(world, design.settings, own | chosen, design.measures)
            except AlifelabError as error:
                if name == "default":
                    raise
                raise AlifelabError(f"treatment {name}: {error}") from None
            settings = recipe.settings.model_dump(mode="json")
            kind = recipe.world_type.kind
            yield name, Treatment(world=kind, settings=settings, varied=varied), recipe


def _recipe(
    world: str, common: Mapping[str, Any], own: Mapping[str, Any], measures: Sequence[str]
) -> Recipe:
    if any(key.rpartition(".")[2] == "RANDOM_SEED" for key in own):
        raise AlifelabError("replicates get their seeds from the study's, not from RANDOM_SEED")
    recipe = find_recipe(world, {**{k: v for k, v in common.items() if not _sets(own, k)}, **own})
    check_measures(measures, recipe.settings)
    return recipe


def _check_size(design: Design) -> None:
    if empty := [key for key, values in design.vary.items() if not values]:
        raise AlifelabError(f"{empty[0]} is varied over no values")
    count = max(len(design.treatments), 1) * math.prod(map(len, design.vary.values()))
    if count > MAX_TREATMENTS or count * design.replicates > MAX_REPLICATES:
        raise AlifelabError(
            f"a study can have {MAX_TREATMENTS:,} treatments and {MAX_REPLICATES:,} replicates in "
            f"all; this has {count:,} and {count * design.replicates:,}"
        )
