"""Rates of the bugs on small and large fields, and of breeding: one core, warm cache."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import ALIFELAB, machine, run, seconds, use_one_core

import alifelab
from alifelab.core.kernels import kernel
from alifelab.genetics.breeding import Levels, breed
from alifelab.genetics.selection import MEMBER


def time_bugs(width: int, height: int, steps: int) -> None:
    """Every field has the presets' density of bugs and food."""
    settings = {"width": width, "height": height, "first_bugs": width * height // 432}
    world = alifelab.load("bugs/palmiter", settings, seed=1).step(2000)
    rate = steps / seconds(world.step, steps)
    bugs = world.history()["bugs"][2:].mean()
    print(
        f"{width} x {height}, {bugs:,.0f} bugs: {rate:,.0f} steps a second, "
        f"{bugs * rate / 1e6:.0f} million moves a second"
    )


@kernel
def breed_often(dice, levels, genomes, members, times):
    for _ in range(times):
        breed(dice, levels, genomes, members, True)


def time_breeding(size: int, genome_bytes: int = 384) -> None:
    members, genomes = np.zeros(size, MEMBER), np.zeros((size, genome_bytes), np.uint8)
    members["row"], members["bits"] = np.arange(size), 8 * genome_bytes
    members["score"] = np.random.default_rng(1).normal(size=size)
    levels = Levels(death=1.33, sex=0.5, mutation=0.001, zapping=1, transposition=0.66).record()
    dice, times = np.zeros(1, [("rng", "u8")])[0], 1_000_000 // size
    breed_often(dice, levels, genomes, members, 1)
    microseconds = seconds(breed_often, dice, levels, genomes, members, times) / times * 1e6
    print(f"breeding {size:,} genomes of {genome_bytes} bytes: {microseconds:,.1f} microseconds")


def time_evolve(vectorized: bool) -> None:
    search = partial(
        alifelab.evolve, lambda bits: bits.sum(axis=-1), 100, seed=1, vectorized=vectorized
    )
    search(generations=1)
    rate = 2000 / seconds(partial(search, generations=2000))
    print(f"evolve, 100 genomes of 100 bits, {vectorized=}: {rate:,.0f} generations a second")


def survey(seeds: int = 20) -> None:
    """What the presets have evolved at the end of their planned steps."""
    for preset, part, whole in (
        ("bugs/palmiter", "cruisers", "bugs"),
        ("bugs/garden", "garden_twirlers", "garden_bugs"),
    ):
        worlds = (alifelab.load(preset, seed=1000 + seed) for seed in range(seeds))
        rows = [world.step(world.planned_steps()).row() for world in worlds]
        shares = [row[part] / row[whole] for row in rows]
        print(f"{preset}, {seeds} seeds, {part} / {whole}: {min(shares):.0%} to {max(shares):.0%}")


def main() -> None:
    use_one_core()
    print(machine())
    time_bugs(360, 240, 200_000)
    time_bugs(1440, 960, 10_000)
    time_bugs(4096, 4096, 1000)
    with tempfile.TemporaryDirectory() as scratch:
        command = [*ALIFELAB, "run", "bugs/garden", "--seed", "1", "--out"]
        least = min(run([*command, name], Path(scratch)).processor_seconds for name in "ab")
        print(f"alifelab run bugs/garden: {least:.1f} s")
    for size in (9, 27_000):
        time_breeding(size)
    for vectorized in (False, True):
        time_evolve(vectorized)
    survey()


if __name__ == "__main__":
    main()
