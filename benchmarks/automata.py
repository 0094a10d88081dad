"""Cellular automata against bgolly, on one core: python benchmarks/automata.py [CASE ...]

Times are processor seconds of stepping alone. The whole list takes about eight minutes.
bgolly is stopped after PATIENCE seconds, and the ratio is then a lower bound.
"""

import functools
import math
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import GOLLY, machine, use_one_core

SIDE, STEPS = 4096, 500
PATIENCE = 80
TORUS = f":T{SIDE},{SIDE}"
SOUPS = {
    "life": "B3/S23",
    "life-torus": "B3/S23" + TORUS,
    "brain": "/2/3",
    "brain-torus": "/2/3" + TORUS,
    "faders": "2/2/34",
    "faders-torus": "2/2/34" + TORUS,
    "isotropic": "B3/S2-i34q",
    "hexagonal": "B2/S34H",
}
TABLES = {  # A pattern of Golly's, or the rule of a soup of 512 x 512; and the generations.
    "history": ("LifeHistory", 500),
    "evoloop": ("Loops/Evoloop.rle", 20_000),
    "loops": ("Loops/Langtons-Loops.rle", 5000),
    "primes": ("WireWorld/primes.mc", 5000),
    "gas": ("Other-Rules/HPP-demo.rle", 500),
}
SEEDS = {  # Small patterns that settle in time.
    "sparse": "bo$3bo$2o2b3o!",  # The acorn.
    "pentomino": "b2o$2o$bo!",
    "rabbits": "o3b3o$3o2bo$bo!",
}
SETTLED = {  # The rule and side of a soup that has run for 30,000 generations.
    "settled": ("B3/S23", 1024),
    "settled-large": ("B3/S23", 2048),
    "settled-highlife": ("B36/S23", 700),
    "settled-isotropic": ("B3/S2-i34q", 700),
}
ALL_CORES = """
import sys, time, alifelab
for preset in sys.argv[2:]:
    world = alifelab.load(preset, width=int(sys.argv[1]), height=int(sys.argv[1]), seed=1).step(2)
    started = time.perf_counter()
    world.step(100)
    print(f"  {preset}: {100 * int(sys.argv[1]) ** 2 / (time.perf_counter() - started) / 1e9:.1f}")
"""


def soup(rule: str, side: int) -> str:
    letters = np.frombuffer(b"bo", np.uint8)[
        np.random.default_rng(1).integers(2, size=(side, side))
    ]
    rows = "$\n".join(row.tobytes().decode() for row in letters)
    return f"x = {side}, y = {side}, rule = {rule}\n{rows}!\n"


def bgolly(
    path: Path, algorithm: str, steps: int, result: Path | None = None, limit: float | None = None
) -> float:
    """If it is stopped at the limit, there is no result."""
    command = ["bgolly", "-q", "-q", "-M", "4000", "-a", algorithm, "-m", str(steps)]
    command += ["-s", f"{GOLLY}/Rules/"]
    command += ["-o", str(result), str(path)] if result else [str(path)]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds = resource.RLIM_INFINITY if limit is None else math.ceil(limit)
    stop = functools.partial(resource.setrlimit, resource.RLIMIT_CPU, (seconds, seconds))
    done = subprocess.run(command, capture_output=True, preexec_fn=stop)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def fastest(path: Path, algorithms: list[str], steps: int) -> tuple[float, str]:
    """Reading and writing are timed apart, and taken off."""
    times: list[tuple[float, str]] = []
    for algorithm in algorithms:
        result, copy = Path(f"{path}.{algorithm}.rle"), path.with_name("copy.rle")
        reading = bgolly(path, algorithm, 0)
        limit = 2 * (min(times)[0] + reading) + 1 if times else PATIENCE
        seconds = bgolly(path, algorithm, steps, result, limit) - reading
        if result.exists():
            seconds -= bgolly(result, algorithm, 0, copy) - bgolly(result, algorithm, 0)
        times.append((max(seconds, 1e-3), algorithm))
    return min(times)


def prepare(case: str, path: Path) -> tuple[list[str], int]:
    """Write the pattern, and return bgolly's algorithms for it and the steps to take."""
    if case in SOUPS:
        path.write_text(soup(SOUPS[case], SIDE))
        return ["QuickLife", "HashLife"] if SOUPS[case][0] == "B" else ["Generations"], STEPS
    if case in TABLES:
        name, steps = TABLES[case]
        own = "/" not in name
        path.write_bytes(
            soup(name, 512).encode() if own else (GOLLY / "Patterns" / name).read_bytes()
        )
        return ["RuleLoader"], steps
    if case in SEEDS:
        path.write_text(f"x = 0, y = 0, rule = B3/S23\n{SEEDS[case]}\n")
    else:
        path.write_text(soup(*SETTLED[case]))
        bgolly(path, "QuickLife", 30_000, settled := path.with_name("ash.rle"))
        settled.replace(path)
    return ["QuickLife", "HashLife"], 20_000


def main(folder: Path) -> None:
    cores, peers = os.sched_getaffinity(0), []
    use_one_core()
    print(machine())
    for case in sys.argv[1:] or [*SOUPS, *TABLES, *SETTLED, *SEEDS]:
        path = folder / f"{case}.rle"
        algorithms, steps = prepare(case, path)
        peers.append((path, steps, *fastest(path, algorithms, steps)))
        print(f"{case}: {peers[-1][3]} {peers[-1][2]:.3f} s", flush=True)

    import alifelab

    for path, steps, peer, algorithm in peers:
        world = alifelab.load(path)
        is_quick = path.stem in SETTLED | SEEDS
        world.fork().step(steps if is_quick else 2).row()  # Loads the kernels.
        started = time.process_time()
        world.step(steps)
        ours = time.process_time() - started
        if (result := Path(f"{path}.{algorithm}.rle")).exists():
            assert world.row()["population"] == alifelab.load(result).row()["population"], path
        ratio = f"{'' if result.exists() else 'over '}{peer / ours:.2f} times as fast"
        print(f"{path.stem}: alifelab {ours:.3f} s, {ratio}", flush=True)
    for allowed in () if sys.argv[1:] else ({min(cores)}, cores):
        os.sched_setaffinity(0, allowed)
        print(f"Billion cells a second of wall time, on {len(allowed)} of the cores:", flush=True)
        presets = [f"ca/{name}" for name in "rug melt zhabotinsky ranch lambda life faders".split()]
        subprocess.run([sys.executable, "-c", ALL_CORES, str(SIDE), *presets], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
