"""The commands that serve every world."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typer

from alifelab.cli.progress import progress
from alifelab.core.errors import AlifelabError, log
from alifelab.core.run import CHECKPOINT, STATS, Plan, Run, exclusive, holds_a_run
from alifelab.core.settings import validated
from alifelab.core.settings_file import settings_text
from alifelab.core.world import World, choose_seed
from alifelab.worlds.catalogue import presets, short_name
from alifelab.worlds.sources import find_recipe, open_checkpoint


def init(source: str, path: Path | None, changes: Mapping[str, str]) -> None:
    recipe = find_recipe(source, changes)
    title = f"{source}: {presets()[source].description}" if source in presets() else source
    path = path or Path(f"{short_name(source)}.toml")
    if path.exists():
        raise AlifelabError(f"{path} already exists; name another file with --out")
    text = settings_text(recipe.world_type.kind, recipe.settings, recipe.seed, title)
    path.write_text(text, "utf-8")
    print(f"Wrote {path}. Edit it, then: alifelab run {path}")


def run(
    source: str, seed: int | None, folder: Path | None, changes: Mapping[str, str],
    plan_options: Mapping[str, Any], *, overwrite: bool, quiet: bool,
) -> None:  # fmt: skip
    recipe = find_recipe(source, changes)
    recipe = recipe._replace(seed=choose_seed(recipe.seed if seed is None else seed))
    plan = validated(Plan, plan_options)
    recipe.world_type.check_colouring(plan.colouring, recipe.settings)
    folder = folder or _new_folder(source)
    with exclusive(folder):
        if holds_a_run(folder) and not overwrite:
            raise AlifelabError(
                f"{folder} already holds a run. Go on with `alifelab resume {folder}`, "
                "choose another --out, or replace it with --overwrite"
            )
        if not quiet:
            print(f"Running {source} with seed {recipe.seed} in {folder}", flush=True)
        complete(Run.start(recipe, folder, plan), verbosity=0 if quiet else 1)


def resume(folder: Path, steps: int | None, *, quiet: bool) -> None:
    if folder.is_file():
        folder = folder.parent if folder.name == CHECKPOINT else _folder_for(folder)
    folder = _find_run(folder, CHECKPOINT)
    with exclusive(folder):
        world, plan = open_checkpoint(folder / CHECKPOINT)
        resumed = Run.resume(world, folder, plan, steps)
        if not quiet:
            print(f"Resuming {folder} from step {world.steps}", flush=True)
        complete(resumed, verbosity=0 if quiet else 1)


def plot(folder: Path, columns: list[str], out: Path | None) -> None:
    from alifelab.core.plots import plot_curves, read_stats

    folder = _find_run(folder, STATS)
    out = out or folder / "plot.png"
    if out.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise AlifelabError(f"{out} should end in .png, .svg or .pdf")
    plot_curves(read_stats(folder / STATS, columns), str(folder)).savefig(out, dpi=110)
    print(f"Wrote {out}")


def _new_folder(source: str) -> Path:
    numbered = (Path("runs", f"{short_name(source)}-{number}") for number in itertools.count(1))
    return next(choice for choice in numbered if not choice.exists())


def _folder_for(checkpoint: Path) -> Path:
    """A lone checkpoint, such as the lab gives, goes on in a new folder."""
    world, folder = open_checkpoint(checkpoint)[0], _new_folder(str(checkpoint))
    folder.mkdir(parents=True)
    world.save(folder / CHECKPOINT)
    return folder


def _find_run(folder: Path, needed: str) -> Path:
    """An Avida folder stands for the run in its data folder."""
    for choice in (folder, folder / "data"):
        if (choice / needed).is_file():
            return choice
    raise AlifelabError(f"{folder} holds no run: there is no {needed} in it")


def complete(run: Run, *, verbosity: int) -> None:
    world, every_step = run.world, verbosity >= 2
    with progress(lambda: _status(world), run.target, plain=verbosity != 1) as show:

        def report(last: bool) -> None:
            if verbosity:
                show(world.steps, last or every_step)

        signal = run.complete(report, step_by_step=every_step)
    folder = run.output.path
    if signal:
        log.info(f"Interrupted at step {world.steps}. To go on: alifelab resume {folder}")
        raise typer.Exit(128 + signal)
    if world.ended and world.steps != run.target:
        log.info(f"Stopped at step {world.steps}: {world.ended}.")
    if verbosity:
        print(f"Results are in {folder}")


def _status(world: World[Any]) -> str:
    row = world.row()
    names = world.headline if {"step", "update"} & {*world.headline} else ("step", *world.headline)
    return "  ".join(
        f"{name.replace('_', ' ')} {row[name]:{'d' if isinstance(row[name], int) else '.5g'}}"
        for name in names
    )
