"""What a sweep adds to its replicates, and what a second core gives. It needs two quiet cores.

Usage: python benchmarks/sweep.py [overhead|cores]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from timing import ALIFELAB, machine, run

import alifelab

SHORT, SHORT_SETTINGS, SHORT_STEPS, MANY = "bots/article", {"height": 12}, 100, 1000
LONG = "sweep lenski2003 --replicates 12 --steps 2000 --quiet".split()


def resident_megabytes() -> float:
    """Of this process and its workers."""
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    pages = (Path(f"/proc/{pid}/statm").read_text().split()[1] for pid in ("self", *children))
    return sum(map(int, pages)) * os.sysconf("SC_PAGE_SIZE") / 2**20


def overhead(folder: Path) -> None:
    settings = alifelab.load(SHORT, SHORT_SETTINGS).step(1).settings
    kind, started = type(alifelab.load(SHORT)), time.perf_counter()
    for seed in range(MANY):
        kind(settings, seed).step(SHORT_STEPS)
    alone, memory = time.perf_counter() - started, {}

    def note(status) -> None:
        if status.finished >= MANY // 10:
            memory[status.finished] = resident_megabytes()

    started, used = time.perf_counter(), sum(os.times()[:4])
    alifelab.sweep(
        SHORT, settings=SHORT_SETTINGS, steps=SHORT_STEPS, replicates=MANY, workers=1,
        out=folder / "many", progress=note,
    )  # fmt: skip
    swept, used = time.perf_counter() - started, sum(os.times()[:4]) - used
    print(f"{MANY} short replicates: {alone:.1f} s in a loop, {swept:.1f} s as a sweep")
    print(f"  added to each: {1000 * (swept - alone) / MANY:.1f} ms")
    print(f"  in processor time: {1000 * (used - alone) / MANY:.1f} ms")
    print(*(f"  memory after {n}: {memory[n]:.0f} MB" for n in (min(memory), MANY)), sep="\n")


def cores(folder: Path) -> None:
    run([*ALIFELAB, *"sweep lenski2003 --replicates 1 --steps 1 --out warm".split()], folder)
    one, two = (run([*ALIFELAB, *LONG, "--workers", n, "--out", n], folder).seconds for n in "12")
    assert (folder / "1/results.csv").read_bytes() == (folder / "2/results.csv").read_bytes()
    print(f"24 Avida replicates: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}")


if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        for part in (overhead, cores):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(Path(scratch))
