"""Turning what a user names (a preset, a file, a folder) into a world."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from alifelab.core.checkpoint import read_checkpoint
from alifelab.core.errors import AlifelabError, hint
from alifelab.core.files import exists
from alifelab.core.run import CHECKPOINT, Recipe
from alifelab.core.settings import changed, validated
from alifelab.core.settings_file import placing_faults, read_settings_file
from alifelab.core.world import World, choose_seed
from alifelab.worlds.catalogue import imported, offered, presets

ONLY_IN_STUDIES = {"treatments", "vary", "replicates", "settings"}  # Keys of a TOML file.


def load(
    source: str | PathLike[str],
    settings: Mapping[str, Any] | None = None,
    /,
    *,
    seed: int | None = None,
    **more: Any,
) -> World[Any]:
    """Start a world from a preset, a settings file or an Avida folder, or reopen a saved one.

    Settings to change may be given as a mapping, or as keywords.
    """
    changes = {**(settings or {}), **more}
    if checkpoint := checkpoint_at(source):
        world, _ = open_checkpoint(checkpoint)
        world = world if seed is None else world.fork(seed=seed)
        return world.set(changes) if changes else world
    recipe = find_recipe(str(source), changes)
    return recipe.world_type(recipe.settings, recipe.seed if seed is None else seed)


def checkpoint_at(source: str | PathLike[str]) -> Path | None:
    path = Path(source)
    if str(source) in presets() or not exists(path):
        return None
    if _reader_of(path) or _suffix_of(path) == ".toml":
        return None
    return next(filter(Path.is_file, (path / CHECKPOINT, path)), None)


def _suffix_of(path: Path) -> str:
    return "" if path.is_dir() else path.suffix.lower()


def _reader_of(path: Path) -> str | None:
    own = () if path.is_dir() else (path.name, _suffix_of(path))
    suits = (name for name in offered("readers") if name in own or (path / name).is_file())
    return next(suits, None)


def world_type(kind: str) -> type[World[Any]]:
    if kind not in offered("worlds"):
        raise AlifelabError(
            f"there is no kind of world called {kind}{hint(kind, offered('worlds'))}"
        )
    return imported("worlds", kind)


def find_recipe(source: str, changes: Mapping[str, Any]) -> Recipe:
    """A reader is given the changes, and removes those that it applies itself."""
    changes, preset = dict(changes), presets().get(source)
    path = preset.file if preset and preset.file else Path(source)
    if preset and not preset.file:
        kind = world_type(preset.world)
        recipe = Recipe(kind, validated(kind.settings_type, preset.settings))
    elif not exists(path):
        raise AlifelabError(
            f"there is no preset or file called {source}{hint(source, presets())}; "
            "`alifelab list` shows the presets"
        )
    elif _suffix_of(path) == ".toml":
        recipe = _read_toml(path)
    elif reader := _reader_of(path):
        recipe = imported("readers", reader)(path, changes)
    else:
        suffixes = ", ".join(name for name in offered("readers") if name[0] == ".")
        names = " or ".join(name for name in offered("readers") if name[0] != ".")
        advice = (
            "; to go on with a run, use `alifelab resume`" if (path / CHECKPOINT).exists() else ""
        )
        raise AlifelabError(
            f"{source} is not a .toml file, one of {suffixes}, or a folder with {names}{advice}"
        )
    return recipe._replace(settings=changed(recipe.settings, changes))


def _read_toml(path: Path) -> Recipe:
    file = read_settings_file(path)
    if ONLY_IN_STUDIES & set(file.values):
        raise AlifelabError(f"{path} is a study, which `alifelab sweep` runs")
    with placing_faults(path):
        kind = world_type(file.world)
        seed = None if file.seed is None else choose_seed(file.seed)
        return Recipe(kind, validated(kind.settings_type, file.values), seed)


def open_checkpoint(
    path: Path, vet: Callable[[Recipe], object] = id
) -> tuple[World[Any], dict[str, Any]]:
    """Also return the plan of the run that wrote it, if any. `vet` may refuse it unmade."""
    header, saved = read_checkpoint(path)
    try:
        kind = world_type(header.world)
        settings = validated(kind.settings_type, header.settings)
        vet(Recipe(kind, settings))
        return kind(settings, header.seed, saved=(header.steps, saved)), header.run or {}
    except AlifelabError as error:
        raise AlifelabError(f"{path} is not a usable checkpoint: {error}") from None
