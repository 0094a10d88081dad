"""Rates and memory of the boppers, on one core with a warm cache. Times are CPU times.

uv run --with mesa --with networkx python benchmarks/boppers.py

The crowds have the book's density, 27 boppers to 648 x 432 cells, with speed 1, thin lines, a
flock_radius of 150 and 250 cells of trail each. They are timed over cycles 300 to 550, which
include a breeding, and the best of three runs counts. Ten times the boppers take more than ten
times as long, since flocks grow larger in a larger world, and it outgrows the processor's caches.

Mesa's rules differ: its boids follow Reynolds's three rules within one radius (150 here), and have
no trails, scores or breeding.
"""

import statistics
import tempfile
import time
from pathlib import Path

from timing import ALIFELAB, machine, run, seconds, use_one_core

import alifelab

WIDTH, HEIGHT, BOPPERS = 648, 432, 27  # The book's screen, and the most that it held.


def seconds_a_step(step, steps: int, spells: int = 5) -> float:
    """The middle one of some spells."""
    return statistics.median(seconds(step, steps) for _ in range(spells)) / steps


def sides(count: int) -> dict[str, int]:
    """A world of the book's shape and density."""
    scale = (count / BOPPERS) ** 0.5
    return {"width": round(WIDTH * scale), "height": round(HEIGHT * scale)}


def crowd(preset: str, count: int) -> float:
    """Seconds a cycle, over cycles 300 to 550: flocks have formed, and one breeding is included.

    Small worlds vary with their genes, so many are run. They are timed beneath `step`, whose
    fixed cost would flatter the ratios.
    """
    colony = {"population": count // 3, "trail": 250, "speed": 1}
    total, worlds = 0.0, max(5400 // count, 1)
    for seed in range(worlds):
        settings = sides(count) | {"flock_radius": 150}  # As it is for a crowd, whatever the size.
        world = alifelab.load(preset, settings, all=colony | {"breed_every": 250}, seed=seed)
        total += seconds_a_step(world.step(300)._advance, 250, spells=1)
    return total / worlds


def time_crowds(preset: str) -> dict[int, float]:
    """The best of three runs each, since other work on the machine empties the caches."""
    counts = 27, 270, 2700, 27_000
    runs = [[crowd(preset, count) for count in counts] for _ in range(3)]
    costs = dict(zip(counts, map(min, *runs), strict=True))
    for count, cost in costs.items():
        fewer = costs.get(count // 10)
        print(
            f"{preset}, {count:,} boppers: {1 / cost:,.0f} cycles a second, "
            f"{count / cost / 1e6:.2f} million updates a second"
            + (f", {cost / fewer:.1f} times the time of a tenth as many" if fewer else "")
        )
    return costs


def compare_with_mesa(count: int, our_cost: float) -> None:
    """Mesa's boids follow Reynolds's three rules within one radius, and leave no trails."""
    import mesa
    from mesa.examples.basic.boid_flockers.model import BoidFlockers

    model = BoidFlockers(population_size=count, **sides(count), speed=4, vision=150, separation=20)
    started, steps = time.process_time(), max(2700 // count, 1)
    for _ in range(steps):
        model.step()
    cost = (time.process_time() - started) / steps
    print(
        f"Mesa {mesa.__version__}, whose rules differ, {count:,} boids: "
        f"{count / cost:,.0f} updates a second; ours are {cost / our_cost:,.0f} times as many"
    )


def measure_memory() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for number, (side, trail) in enumerate(
            ((432, 600), (432, 600), (32_000, 600), (32_000, 300_000))
        ):
            settings = (f"width={side}", f"height={side}", f"all={{trail={trail}}}")
            command = [*ALIFELAB, "run", "boppers/fatbirds", "--seed", "1", "--steps", "100000"]
            command += ["--out", str(number), *(f"--set={setting}" for setting in settings)]
            cost = run(command, Path(scratch))
            if number:  # The first run fills the cache.
                print(f"3D, side {side:,}, {12 * trail:,} trail cells: {cost.megabytes:.0f} MB")


def main() -> None:
    use_one_core()
    print(machine())
    measure_memory()  # First, because a child process starts with its parent's peak.
    for preset, steps in (("start", 200_000), ("fatbirds", 20_000), ("surfin", 10_000)):
        world = alifelab.load(f"boppers/{preset}", seed=1).step(5000)
        print(f"boppers/{preset}: {1 / seconds_a_step(world.step, steps):,.0f} cycles a second")
    costs = time_crowds("boppers/herd")
    time_crowds("boppers/start")
    for count in (270, 27_000):
        compare_with_mesa(count, costs[count])


if __name__ == "__main__":
    main()
