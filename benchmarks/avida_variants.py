"""Time alifelab and Avida on other cases than the default: whole process, one core."""

import argparse
import itertools
import statistics
import tempfile
from pathlib import Path

from avida import default_folder, run_default
from timing import ALIFELAB, machine, run, use_one_core

OURS = [*ALIFELAB, "avida"]
LATE = 30_000  # updates
CELLS = 3600  # In the default world.


def size(side: int) -> list[str]:
    return ["-set", "WORLD_X", str(side), "-set", "WORLD_Y", str(side)]


def late_population(folder: Path) -> Path:
    """Evolve one, from the first seed in which most organisms come to do each of the nine tasks."""
    default_folder(folder, LATE)
    for seed in itertools.count(1):
        run([*OURS, "-v0", "-s", str(seed), "-set", "DATA_DIR", str(seed)], folder)
        performers = (folder / f"{seed}/tasks.dat").read_text().splitlines()[-1].split()[1:]
        if min(map(int, performers)) > CELLS / 2:
            print(f"the late population is from seed {seed}", flush=True)
            return folder / f"{seed}/detail-{LATE}.spop"


def filled_with(length: int, cells: int = CELLS) -> str:
    """The ancestor, with more or fewer nops in its middle."""
    return f"InjectSequence wzcag{'c' * (length - 14)}zvfcaxgab 0 {cells}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("avida", type=Path, help="path of an Avida 2.14 binary")
    parser.add_argument("--updates", type=int, default=5000, help="a multiple of 2,500")
    parser.add_argument("--million", type=int, default=1000, help="updates of the largest world")
    options = parser.parse_args()
    use_one_core()
    print(machine())
    run_default(OURS, 0, 1)
    peer, updates = [str(options.avida.resolve())], options.updates

    with tempfile.TemporaryDirectory() as scratch:
        cases = {
            "late": (f"LoadPopulation {late_population(Path(scratch))}", [], updates),
            "500 instructions": (filled_with(500), [], updates),
            "mass action": (filled_with(100), ["-set", "BIRTH_METHOD", "4"], updates),
            "300 x 300": (filled_with(100, 300**2), size(300), updates * CELLS // 300**2),
        }
        for name, (arrival, settings, length) in cases.items():
            times = [run_default(OURS + settings, length, s, arrival).seconds for s in (1, 2, 3)]
            print(f"{name}: alifelab {', '.join(f'{t:.2f}' for t in times)} s", flush=True)
            theirs = run_default(peer + settings, length, 1, arrival).seconds
            print(f"    Avida {theirs:.0f} s, ratio {theirs / statistics.median(times):.1f}")

    for side, length in ((60, 10_000), (1000, options.million)):
        cost = run_default(OURS + size(side), length, 1, filled_with(100, side**2))
        rate = 30 * side**2 * length / cost.seconds / 1e6
        print(f"{side} x {side}, full: {rate:.0f} M instructions/s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
