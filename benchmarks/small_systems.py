"""Rates of the biomorphs and vehicles, in processor time on one core with a warm cache."""

import tempfile
from pathlib import Path

import numpy as np
from timing import ALIFELAB, machine, run, seconds, use_one_core

import alifelab


def picture_milliseconds(world) -> float:
    world.picture()
    return 1000 * min(seconds(world.picture) for _ in range(3))


def time_biomorphs() -> None:
    for preset in ("biomorphs/drift", "biomorphs/target"):
        worlds = [alifelab.load(preset, seed=seed) for seed in range(1, 9)]
        first = worlds[0].row()["distance"]
        spent = sum(seconds(world.step, 300) for world in worlds)
        distances = [world.row()["distance"] for world in worlds]
        print(
            f"{preset}: {sum(world.steps for world in worlds) / spent:,.0f} generations a second; "
            f"distance from {first:.1f} to between {min(distances):.1f} and {max(distances):.1f}; "
            f"a picture takes {picture_milliseconds(worlds[0]):.0f} ms"
        )


def time_vehicles(preset: str, counts: dict[str, int], scale: float) -> None:
    """The world is so many times as wide and high as the preset's."""
    settings = {f"{group}.count": count for group, count in counts.items()}
    settings |= {"width": int(900 * scale), "height": int(600 * scale), "stats_every": 1000}
    vehicles = sum(counts.values())
    world = alifelab.load(preset, settings, seed=1).step(20)
    steps = int(np.clip(2_000_000 // vehicles, 10, 20_000))
    rate = steps / seconds(world.step, steps)
    print(
        f"{preset}, {vehicles:,} vehicles: {rate:,.0f} steps a second, "
        f"{rate * vehicles / 1e6:.1f} million moves a second; "
        f"a picture takes {picture_milliseconds(world):.1f} ms"
    )


def main() -> None:
    use_one_core()
    print(machine())
    time_biomorphs()
    time_vehicles("vehicles/two", {"red": 12, "blue": 12}, 1)
    time_vehicles("vehicles/two", {"red": 50_000, "blue": 50_000}, 4.5)
    time_vehicles("vehicles/society", {"red": 10, "blue": 50}, 1)
    time_vehicles("vehicles/society", {"red": 2000, "blue": 10_000}, 4.5)
    with tempfile.TemporaryDirectory() as scratch:
        for number, preset in enumerate(("biomorphs/target", "vehicles/society")):
            cost = run(
                [*ALIFELAB, "run", preset, "--seed", "1", "--out", str(number)], Path(scratch)
            )
            print(f"alifelab run {preset}: {cost.processor_seconds:.1f} s")


if __name__ == "__main__":
    main()
