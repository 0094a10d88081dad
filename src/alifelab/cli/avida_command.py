"""`alifelab avida`."""

import secrets
from collections.abc import Mapping
from pathlib import Path

import typer

from alifelab.cli.progress import progress
from alifelab.core.errors import AlifelabError, log
from alifelab.core.pacing import StopRequest, bursts
from alifelab.worlds.avida.analysis.script import Analysis
from alifelab.worlds.avida.formats.config_file import default_config_text
from alifelab.worlds.avida.formats.folder import STOCK, read_experiment, read_setup
from alifelab.worlds.avida.formats.lines import Folder
from alifelab.worlds.avida.output import DataFolder
from alifelab.worlds.avida.simulation import EXTINCT, Simulation

CONFIG = "avida.cfg"
_COMPANIONS = sorted(path.name for path in STOCK.iterdir() if path.name != CONFIG)


def generate_config() -> None:
    here = DataFolder(Path(), seed=0)
    here.write(CONFIG, [default_config_text()])
    missing = [name for name in _COMPANIONS if not Path(name).exists()]
    for name in missing:
        here.write(name, [(STOCK / name).read_text()])
    print("Wrote", ", ".join([CONFIG, *missing]))


def run(config: str | None, overrides: Mapping[str, str], definitions: Mapping[str, str]) -> None:
    folder = Folder(Path(), definitions)
    if config is None and not Path(CONFIG).exists():
        if present := [name for name in [*_COMPANIONS, "genesis"] if Path(name).exists()]:
            raise AlifelabError(
                f"this folder has {present[0]} but no {CONFIG}; "
                "name the settings file with -c, or write one with --generate-config"
            )
        log.info(
            f"No {CONFIG} here, so this is the default experiment (--generate-config to edit)."
        )
        folder = Folder(Path(), definitions, fallback=STOCK)
    setup = read_setup(folder, config or CONFIG, overrides)
    seed = setup.config.RANDOM_SEED if setup.config.RANDOM_SEED >= 0 else secrets.randbits(31)
    data = DataFolder(Path(setup.config.DATA_DIR), seed)
    if setup.config.ANALYZE_MODE:
        Analysis(setup, seed, folder, data).run()
        if setup.config.VERBOSITY and data.written:
            print(f"Wrote {', '.join(sorted(data.written))} in {data.path}")
        return
    experiment = read_experiment(folder, setup)
    print(f"Random Seed: {seed}", flush=True)
    data.write("seed.txt", [f"{seed}\n"])
    _run_population(Simulation(experiment, seed, data), setup.config.VERBOSITY)


def _run_population(simulation: Simulation, verbosity: int) -> None:
    simulation.step(1)  # Any compiling happens here, where Ctrl-C acts at once.
    every_update = verbosity >= 2
    with (
        StopRequest() as stop,
        progress(
            lambda: _status(simulation), simulation.last_update(), plain=verbosity != 1
        ) as show,
    ):
        for updates in bursts():
            over = bool(simulation.ended or stop.signal)
            if verbosity:
                show(simulation.update, over or every_update)
            if over:
                break
            simulation.step(1 if every_update else updates)
    if simulation.ended == EXTINCT:
        log.info(f"Stopped after update {simulation.update}: {EXTINCT}.")
    elif not simulation.ended:
        log.info(f"Interrupted after update {simulation.update}.")
        raise typer.Exit(128 + stop.signal)


def _status(simulation: Simulation) -> str:
    census = simulation.population.census()
    found = sum(count > 0 for count in census.performers)
    return (
        f"update {simulation.update}  generation {census.mean('generation'):.0f}  "
        f"fitness {census.mean('fitness'):.4g}  tasks {found}/{len(census.performers)}"
    )
