"""Time Turing machines and turmites on one core, and the same ants in Golly's bgolly."""

import tempfile
from pathlib import Path

from timing import ALIFELAB, GOLLY, machine, run, seconds, use_one_core

import alifelab

RATES = (
    ("turing/busy_beaver_5", {}, 47_176_870),
    ("turmite/cardioid", {}, 50_000_000),
    *(("turmite/langton", {"count": 10**n, "scatter": 1000}, 1000) for n in (2, 3, 4, 5)),
)
# Golly's hashing leaps best by powers of two, and skips along a highway at almost no cost.
RACES = (
    ("turmite/langton", "Other-Rules/Langtons-Ant", 2**13),
    ("turmite/langton", "Other-Rules/Langtons-Ant", 2**20),
    ("turmite/langton", "Other-Rules/Langtons-Ant", 2**27),
    ("turmite/langton", "Other-Rules/Langtons-Ant", 2**30),
    ("turmite/cardioid", "Turmites/LangtonsAnt_LLRR", 2**19),
)


def stepping_seconds(preset: str, changes: dict[str, int], steps: int) -> float:
    world = alifelab.load(preset, changes, stats_every=1_000_000, seed=1)
    world.fork().step(1 if changes else 20_000)  # Loads the kernels.
    return seconds(world.step, steps)


def golly_seconds(pattern: str, steps: int, folder: Path) -> float:
    """In one leap, with no output, and less the time that it takes to start."""
    command = ["bgolly", "-q", "-q", "-a", "RuleLoader", "-s", f"{GOLLY}/Rules/"]
    path = f"{GOLLY}/Patterns/{pattern}.rle"
    idle, busy = (
        min(
            run([*command, "-m", str(n), "-i", str(n), path], folder).processor_seconds
            for _ in range(3)
        )
        for n in (1, steps)
    )
    return busy - idle


def main() -> None:
    use_one_core()
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(2):  # The first may compile.
            cost = run([*ALIFELAB, "run", "turing/busy_beaver_5"], Path(scratch))
        print(f"alifelab run turing/busy_beaver_5: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB")
        for preset, changes, steps in RATES:
            rate = steps * changes.get("count", 1) / stepping_seconds(preset, changes, steps)
            print(f"{preset} {changes or ''}: {rate / 1e6:.0f} million moves a second")
        for preset, pattern, steps in RACES:
            ours = stepping_seconds(preset, {}, steps)
            theirs = golly_seconds(pattern, steps, Path(scratch))
            print(
                f"{preset}, {steps:,} steps: {ours:.4f} s, bgolly {theirs:.4f} s, "
                f"{theirs / ours:.3g} times as fast"
            )


if __name__ == "__main__":
    main()
