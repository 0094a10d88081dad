"""Time every feature at the usual size and at ten times that, in milliseconds of processor time.

python benchmarks/features.py [SECTION ...] [--avida PATH]
Run it twice on a new install: the first time includes compiling.
"""

import argparse
import contextlib
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from timing import ALIFELAB, machine, run, seconds, use_one_core

Jobs = dict[str, Callable[[], object]]
Times = dict[str, float]

# A preset, its steps, and the settings and steps of a world with ten times the cells and lives.
WORLDS: dict[str, tuple[str, int, dict[str, Any], int]] = {
    "avida": ("avida/default", 1000, {"WORLD_X": 190, "WORLD_Y": 190}, 1500),
    "boppers": (
        "boppers/start", 20_000,
        {"width": 2049, "height": 1366, "all": {"population": 60}}, 20_000,
    ),
    "automata": ("ca/life", 1000, {"width": 759, "height": 759}, 1000),
    "turing": ("turing/busy_beaver_5", 4_000_000, {}, 40_000_000),
    "turmites": ("turmite/cardioid", 1_000_000, {}, 10_000_000),
    "bots": ("bots/article", 100_000, {"height": 63}, 100_000),
    "bugs": ("bugs/palmiter", 20_000, {"width": 1138, "height": 759, "first_bugs": 2000}, 20_000),
    "tierra": ("tierra/ancestor", 2000, {"soup_size": 600_000}, 20_000),
    "soup": ("soup/quick", 200, {"width": 304, "height": 202}, 200),
    "biomorphs": ("biomorphs/target", 200, {}, 2000),
    "vehicles": (
        "vehicles/society", 2000,
        {"width": 2490, "height": 1660, "red.count": 100, "blue.count": 500}, 2000,
    ),
}  # fmt: skip
REPORTS = {
    "tables": "PrintAverageData PrintDominantData PrintCountData PrintTasksData PrintTimeData",
    "more tables": "PrintVarianceData PrintTasksQualData PrintReactionData PrintPhenotypeData",
    "grids": "DumpFitnessGrid DumpGenotypeGrid DumpGenotypeIDGrid",
    "task grid": "DumpTaskGrid",
    "dominant genotype": "PrintDominantGenotype",
    "SavePopulation": "SavePopulation",
}
SAVED = "data/detail-2000.spop"
LINEAGE = "FIND_LINEAGE num_cpus\nRECALC\n"
SCRIPTS = {
    "start-up": "",
    "LoadPopulation": "",  # As an event.
    "LOAD": "PURGE_BATCH",
    "RECALC": "RECALC",
    "RECALC, DETAIL": "RECALC\nDETAIL all.dat id num_cpus fitness task_list task.0 sequence",
    "lineage": f"{LINEAGE}DETAIL line.dat id fitness parent_muts",
    "PRINT the living": "FILTER num_cpus > 0\nPRINT",
    "MAP_TASKS a lineage": f"{LINEAGE}MAP_TASKS maps fitness task.0",
    "TRACE a lineage": f"{LINEAGE}TRACE",
    "landscapes of a lineage": f"{LINEAGE}DETAIL land.dat frac_dead complexity",
    "HAMMING": "FILTER num_cpus > 1\nHAMMING",
    "LEVENSTEIN": "FILTER num_cpus > 3\nLEVENSTEIN",
    "a page of all": "RECALC\nDETAIL all.html id fitness length task.0 html",
    "ALIGN": "FILTER num_cpus > 0\nKEEP_TOP 300\nALIGN\nDETAIL aligned.dat alignment",
    "PRINT_DISTANCES": "KEEP_TOP 1000\nPRINT_DISTANCES",
    "SAMPLE_OFFSPRING": f"{LINEAGE}SAMPLE_OFFSPRING",
    "instruction counts": "RECALC\nDETAIL all.dat inst.20",
}


def timed(jobs: Jobs) -> Times:
    """The best of up to three tries, for a job that is quick."""
    times = {name: seconds(job) for name, job in jobs.items()}
    for name in 2 * list(jobs):
        if times[name] < 0.3:
            times[name] = min(times[name], seconds(jobs[name]))
    return times


def command(*words: object) -> Callable[[], object]:
    return partial(run, [*ALIFELAB, *map(str, words)], Path())


def world_times(family: str, large: bool) -> Times:
    import alifelab
    from alifelab.core.settings_file import settings_text

    preset, steps, changes, large_steps = WORLDS[family]
    changes, steps = (changes, large_steps) if large else ({}, steps)
    start = partial(alifelab.load, preset, changes, seed=1)
    world = start()
    Path("world.toml").write_text(settings_text(world.kind, world.settings, 1, family))
    world.fork().step(2)  # Loads the kernels.
    times = {"step": seconds(lambda: world.step(steps))}
    rows = len(world.recorded_rows())
    slowest = max(world.colourings, key=lambda name: seconds(partial(world.picture, name)))
    whole_run = "run", "world.toml", "--steps", steps, "--out", "run", "--overwrite"
    return times | timed(
        {
            "start": start,
            "its rows": lambda: [world.row() for _ in range(rows)],
            "history": world.history,
            "picture": lambda: world.picture(slowest),
            "PNG": world._repr_png_,
            "cell": lambda: world.cell(3, 3),
            "set": lambda: world.set(stats_every=world.settings.stats_every),
            "save": lambda: world.save("saved.npz"),
            "open": lambda: alifelab.load("saved.npz"),
            "fork": world.fork,
            "`run`": command(*whole_run),
            "`resume`": command("resume", "run"),
            "`plot`": command("plot", "run"),
            "`run --film gif`": command(*whole_run, "--film", "gif"),
            "`run --film mp4`": command(*whole_run, "--film", "mp4"),
        }
    )


def evolve_times(large: bool) -> Times:
    import alifelab

    search = partial(alifelab.evolve, bits=100, population=1000 if large else 100, seed=1)
    search(sum, generations=1)
    return timed(
        {
            "a genome at a time": lambda: search(lambda bits: bits.sum()),
            "vectorized": lambda: search(lambda bits: bits.sum(axis=1), vectorized=True),
        }
    )


def evolved(large: bool) -> Any:
    """Leave the stock files and SAVED here."""
    import alifelab
    from alifelab.core.output import OutputFolder

    command("avida", "--generate-config")()
    side = 190 if large else 60
    Path("events.cfg").write_text("u begin InjectAll default-heads.org\n")
    world = alifelab.load(".", seed=1, WORLD_X=side, WORLD_Y=side).step(2000)
    world.output = world._simulation.data = OutputFolder(Path("data"))
    return world.act("SavePopulation")


def data_times(large: bool) -> Times:
    from alifelab import avida

    world, saved = evolved(large), SAVED
    genome = world.dominant()
    return timed(
        {
            name: lambda actions=actions: [world.act(action) for action in actions.split()]
            for name, actions in REPORTS.items()
        }
        | {
            "population()": world.population,
            "read_table": lambda: avida.read_table(saved),
            "genotypes": lambda: avida.genotypes(world),
            "lineage": lambda: avida.lineage(saved),
            "phylogeny": lambda: avida.write_phylogeny(saved, "tree.csv"),
            "muller": lambda: avida.muller([saved]),
            "evaluate": lambda: avida.evaluate(world.population()["sequence"]),
            "knockouts": lambda: avida.knockouts(genome),
            "trace": lambda: avida.trace(genome),
        }
    )


def script_times(peer: str | None, large: bool) -> Times:
    side = evolved(large).settings.config.WORLD_X
    programs = {"": [*ALIFELAB, "avida"]} | ({", Avida": [peer]} if peer else {})
    times = {}
    Path("events.cfg").write_text(f"u begin LoadPopulation {SAVED}\nu begin Exit\n")
    settings = f"-set WORLD_X {side} -set WORLD_Y {side} -set DATA_DIR out -set MAX_CONCURRENCY 1"
    for name, script in SCRIPTS.items():
        Path("analyze.cfg").write_text(f"LOAD {SAVED}\n{script}\n" if script else "")
        options = ["-v0", *settings.split(), *["-a"] * (name != "LoadPopulation")]
        for suffix, program in programs.items():
            times[name + suffix] = seconds(partial(run, [*program, *options], Path()))
            shutil.rmtree("out", ignore_errors=True)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*")
    parser.add_argument("--avida", type=lambda path: str(Path(path).resolve()), help="2.14")
    options = parser.parse_args()
    sections = {family: partial(world_times, family) for family in WORLDS} | {
        "evolve": evolve_times,
        "data": data_times,
        "analyze": partial(script_times, options.avida),
    }
    use_one_core()
    print(machine(), "\n\n| Section | Feature | Usual | Ten times |\n|---|---|---|---|")
    for section in options.sections or sections:
        columns = []
        for large in (False, True):
            with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
                columns.append(sections[section](large))
        for name in columns[0]:
            figures = (f"{1000 * times[name]:,.{2 * (times[name] < 0.01)}f}" for times in columns)
            print(f"| {section} | {name} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
