"""Time alifelab and Avida on other experiments than the default.

Times are the processor seconds of whole processes, on one core: the median of three seeds for
alifelab, and one for Avida. The whole list takes Avida about half an hour.
"""

import argparse
import re
import shutil
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from avida import default_folder
from timing import ALIFELAB, machine, run, use_one_core

from alifelab.worlds.avida.formats.folder import STOCK

OURS = [*ALIFELAB, "avida"]
TASKS = {"not": 1, "nand": 1, "and": 2, "orn": 2, "or": 3, "andn": 3, "nor": 4, "xor": 4, "equ": 5}
EVERYWHERE = ":".join(
    f"{flow}{axis}1=0:{flow}{axis}2=59" for flow in ("inflow", "outflow") for axis in "xy"
)
# The dominant genome after 53,000 updates of the default experiment. It does all nine tasks.
LATE = "ddtkxwjagcjxnbikyycucdtpjjnkuyulsdpycpswurpsyuyumcscouycotdymprttycnsrmpxuyvuryyzvvvvvfcxga"
CELLS = 3600  # In the default world.


def size(side: int) -> list[str]:
    return ["-set", "WORLD_X", str(side), "-set", "WORLD_Y", str(side)]


def filled_with(genome: str, cells: int = CELLS) -> str:
    return f"InjectSequence {genome} 0 {cells}"


def ancestor(length: int = 100) -> str:
    return f"wzcag{'c' * (length - 14)}zvfcaxgab"


def full(genome: str, scratch: Path, updates: int, cells: int = CELLS) -> Path:
    return default_folder(scratch, updates, filled_with(genome, cells))


def with_resources(supply: str, use: str, scratch: Path, updates: int) -> Path:
    """Each task can be rewarded any number of times, so every performance is an event."""
    (default_folder(scratch, updates) / "environment.cfg").write_text(
        "".join(
            f"RESOURCE {task}_food:inflow=100:outflow=0.01{supply}\n"
            f"REACTION {task} {task} process:resource={task}_food:value={value}:{use}:max=25\n"
            for task, value in TASKS.items()
        )
    )
    return scratch


def with_seasons(scratch: Path, updates: int) -> Path:
    """Every 50 updates, the tasks that were rewarded are punished, and the others rewarded."""
    with (full(LATE, scratch, updates) / "events.cfg").open("a") as events:
        for number, task in enumerate(TASKS):
            for start, value in ((0, (-1) ** number), (50, -((-1) ** number))):
                events.write(f"u {start}:100 SetReactionValue {task.upper()} {value}\n")
    return scratch


def preset(name: str, scratch: Path, updates: int) -> Path:
    shutil.copytree(STOCK, scratch / "stock")
    folder = shutil.copytree(STOCK.with_name("presets"), scratch / "presets")
    (folder / "avida.cfg").write_text(f"VERSION_ID 2.14.0\n{(folder / f'{name}.cfg').read_text()}")
    records = folder / "records.events"
    records.write_text(records.read_text().replace("100000", str(updates)))
    return folder


# What writes its folder, its further arguments, and its updates.
EXPERIMENTS: dict[str, tuple[Callable[[Path, int], Path], list[str], int]] = {
    "late": (partial(full, LATE), [], 5000),
    "500 instructions": (partial(full, ancestor(500)), [], 5000),
    "mass action": (partial(full, ancestor()), ["-set", "BIRTH_METHOD", "4"], 5000),
    # Avida takes over a minute to start so large a world.
    "300 x 300": (partial(full, ancestor(), cells=300**2), size(300), 200),
    "limited resources": (partial(with_resources, "", "frac=0.0025"), [], 5000),
    "spatial resources": (
        partial(with_resources, f":geometry=torus:{EVERYWHERE}:xgravity=0.1", "frac=0.5"),
        [],
        5000,
    ),
    "changing rewards": (with_seasons, [], 2000),
    "sex": (partial(preset, "sex"), [], 1900),
    # Avida sooner or later crashes under the preset's own method.
    "demes": (partial(preset, "demes"), ["-set", "DEMES_SEED_METHOD", "0"], 3300),
    "parasites": (partial(preset, "parasites"), [], 400),
}


def seconds(command: list[str], name: str, length: float, seed: int) -> float:
    write_folder, arguments, updates = EXPERIMENTS[name]
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_folder(Path(scratch), last := round(updates * length))
        cost = run([*command, *arguments, "-v0", "-s", str(seed)], folder)
        last_row = (folder / "data/count.dat").read_text().splitlines()[-1]
        assert int(last_row.split()[0]) == last - last % 100, "the run ended early"
        return cost.processor_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("avida", type=Path, help="path of an Avida 2.14 binary")
    parser.add_argument("pattern", nargs="?", default="", help="only the experiments that match")
    parser.add_argument("--length", type=float, default=1, help="multiplies the runs' updates")
    options = parser.parse_args()
    use_one_core()
    print(machine())
    for name in filter(re.compile(options.pattern).search, EXPERIMENTS):
        # The first run compiles.
        _, *times = (seconds(OURS, name, options.length, seed) for seed in (1, 1, 2, 3))
        ours = statistics.median(times)
        theirs = seconds([str(options.avida.resolve())], name, options.length, 1)
        print(f"{name}: {ours:.2f} s, Avida {theirs:.1f} s, ratio {theirs / ours:.1f}", flush=True)


if __name__ == "__main__":
    main()
