"""Tierra side by side with Tierra 6.02: `python benchmarks/tierra.py FOLDER [PART]...`

FOLDER holds its programs `tierra` and `arg`, and its `gb0`. Build them with -O2 and the text front
end. The parts are speed, exact, mutations and evolution, which are the default; scale; and record,
which writes the results of Tierra that the tests keep.

Tierra chooses between free gaps of equal length by the shape that its tree happens to have. For
exact and record, make its MemAlloc first rebuild that tree with the earlier of equal gaps higher.

Speed and evolution start from Ray's ancestor of 80 instructions. Here it takes 827 instructions for
its first daughter and 809 for its second, as its file says. Exact runs 41 soups for 200 steps with
nothing left to chance: 20 of mutants of our genomes under various settings, and one for each of
Ray's 21 genomes. Mutations counts the births in 200 steps with one rate at 1, over six seeds.

Evolution tries each banked genotype without mutation, alone and beside the ancestor; a parasite is
one that breeds only beside it. For the manual's figures on mutations and evolution, Tierra was
spared a slow look-up that serves only its analysis of threads.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from timing import ALIFELAB, Cost, machine, run, seconds, use_one_core

import alifelab
from alifelab.worlds.tierra.genome import Genome, letters, parse, read, tie_text
from alifelab.worlds.tierra.settings import STEP, TierraSettings

sys.path.append(str(Path(__file__).parent.parent / "tests/tierra"))
from cases import CASE_STEPS, NO_CHANCE, RECORDED, course, digest, drawn_case

FOLDER = Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__)).resolve()
STEPS_IN_MILLION = 10**6 // STEP
LATER_OPERATORS = "DivMut CroInsSamSiz InsIns DelIns CroIns DelSeg InsSeg CroSeg".split()
MAL_MODES = {"better_fit": 1, "anywhere": 2, "near_mother": 3}


def soup_in(settings: TierraSettings, steps: int, seed: int, more: dict) -> dict:
    """The same world in Tierra's words, with nothing that it need not do."""
    return {
        **{f"GenPer{name}": 0 for name in LATER_OPERATORS},
        **dict.fromkeys("AliveGen DiskOut GeneBnker DiskBank SaveFreq TierraNice".split(), 0),
        **dict.fromkeys("EjectRate DropDead JmpSouTra SlicFixFrac".split(), 0),
        "GenebankPath": "gb/",
        "DistFreq": -1,
        "BrkupSiz": 0,
        "alive": steps // STEPS_IN_MILLION,
        "seed": seed,
        "SoupSize": settings.soup_size,
        "GenPerBkgMut": int(settings.cosmic_ray_every),
        "GenPerMovMut": int(settings.copy_error_every),
        "GenPerFlaw": int(settings.flaw_every),
        "MutBitProp": settings.bit_flips,
        "SizDepSlice": int(settings.slicer == "by_size"),
        "SliceSize": settings.slice_size,
        "SlicePow": settings.slice_power,
        "SliceStyle": 2 * settings.random_slices,
        "MalMode": MAL_MODES[settings.placement],
        "MalTol": settings.placement_limit,
        "ReapRndProp": settings.reaper_share,
        "LazyTol": settings.lazy_limit,
        "SearchLimit": settings.search_limit,
        "MinTemplSize": settings.min_template,
        **more,
    }


@contextmanager
def run_tierra(
    settings: TierraSettings, steps: int, seed: int = 1, **more: object
) -> Iterator[tuple[Cost, Path]]:
    """Give the cost, and the folder of its gene bank."""
    with tempfile.TemporaryDirectory() as scratch:
        bank, names, files = Path(scratch, "gb"), [], {}
        bank.mkdir()
        shutil.copy(FOLDER / "gb0/opcode.map", bank)
        for number, founder in enumerate(settings.founders):
            genome = founder.genome._replace(label=letters(number))
            names.append(f"{len(genome.codes):04}{genome.label}")
            (bank / f"{names[-1]}.tie").write_text(tie_text(genome))
            files.setdefault(f"{names[-1][:4]}.gen", []).append(f"{names[-1]}.tie")
        for archive, members in files.items():
            arg(bank, "c", archive, *members)
        space = (settings.soup_size - sum(int(name[:4]) for name in names)) // 2
        values = soup_in(settings, steps, seed, more | {"NumCells": len(names) + 1})
        lines = [*(f"{name} = {value}" for name, value in values.items()), f"space {space}", *names]
        Path(scratch, "soup_in").write_text("\n".join([*lines, "", ""]))
        yield run([str(FOLDER / "tierra"), "soup_in"], Path(scratch)), bank


def arg(bank: Path, *words: str) -> None:
    subprocess.run([FOLDER / "arg", *words], cwd=bank, check=True, capture_output=True)


def logged_course(bank: Path, steps: int, founders: int) -> np.ndarray:
    """As `course`, from Tierra's log. A line leaves out what is as in the line before."""
    changes, clock, sign, size = np.zeros((steps + 1, 3), int), 0, 1, 0
    for line in (bank / "tierra.run").read_text().splitlines():
        elapsed, *words = line.split()
        clock += int(elapsed)
        for word in words:
            sign = {"b": 1, "d": -1}.get(word, sign)
            size = int(word) if word.isdecimal() else size
        changes[min(clock // STEP, steps)] += sign > 0, sign < 0, sign * size
    return changes[:steps].cumsum(axis=0) - (founders, 0, 0)


def tierras_course(values: dict, steps: int) -> np.ndarray:
    settings = TierraSettings(**values)
    with run_tierra(settings, steps, DiskOut=1) as (_, bank):
        return logged_course(bank, steps, len(settings.founders))


def exact(cases: int = 20) -> None:
    """With nothing left to chance, the same creatures should be born and die in the same steps."""
    drawn = {f"case {seed}": drawn_case(seed) for seed in range(1000, 1000 + cases)}
    for path in sorted(FOLDER.glob("gb0/*.tie")):
        programs = [str(read(each)) for each in (path, FOLDER / "gb0/0080aaa.tie")]
        founders = [{"program": program} for program in programs]
        drawn[path.name] = drawn_case(0) | {"founders": founders}
    same = births = 0
    for name, values in drawn.items():
        ours, theirs = course(values, CASE_STEPS), tierras_course(values, CASE_STEPS)
        differing = np.flatnonzero((ours != theirs).any(axis=1))
        same, births = same + (not len(differing)), births + theirs[-1, 0]
        if len(differing):
            print(f"{name} differs from step {differing[0] + 1} on")
    print(f"exact: {same} of {len(drawn)} soups are the same, with {births:,} births in all")


def mutations(seeds: int = 6, steps: int = 200) -> None:
    """Each kind alone, at a rate that costs the soup many births."""
    for name in (None, *NO_CHANCE):
        values = NO_CHANCE | ({name: 1} if name else {}) | {"soup_size": 20_000}
        values["founders"] = [{"program": "ancestor"}] * 20
        births: dict[str, list[int]] = {"Tierra": [], "alifelab": []}
        for seed in range(1, seeds + 1):
            with run_tierra(TierraSettings(**values), steps, seed, DiskOut=1) as (_, bank):
                births["Tierra"].append(int(logged_course(bank, steps, 20)[-1, 0]))
            world = alifelab.load("tierra/ancestor", values, seed=seed)
            births["alifelab"].append(world.step(steps).row()["births"])
        means = (
            f"{who} {statistics.mean(each):.0f} ± {statistics.stdev(each) / seeds**0.5:.0f}"
            for who, each in births.items()
        )
        print(f"births with {name or 'no mutation'}:", ", ".join(means), flush=True)


def record(cases: int = 24) -> None:
    courses = (tierras_course(drawn_case(seed), CASE_STEPS) for seed in range(cases))
    RECORDED.write_text("[\n" + ",\n".join(json.dumps(digest(each)) for each in courses) + "\n]\n")


def speed(steps: int = 2000, longer: int = 25) -> None:
    """Whole commands, start-up included. Ours also runs `longer` times as far."""
    path = FOLDER / "gb0/0080aaa.tie"
    with run_tierra(alifelab.load(path).step().settings, steps) as (cost, _):
        theirs = steps * STEP / cost.processor_seconds / 1e6
    print(f"Tierra, {steps:,} steps: {theirs:.1f} million instructions a second")
    for count in (steps, longer * steps):
        with tempfile.TemporaryDirectory() as scratch:
            command = [*ALIFELAB, "run", str(path), "--seed", "1", "--steps", str(count)]
            ours = count * STEP / run(command, Path(scratch)).processor_seconds / 1e6
        print(f"alifelab run, {count:,} steps: {ours:.0f} million, {ours / theirs:.0f} times")
    ours = rate(alifelab.load(path, seed=1), steps)
    print(f"world.step({steps}): {ours:.0f} million, {ours / theirs:.0f} times")


def rate(world, steps: int) -> float:
    return steps * STEP / seconds(world.step, steps) / 1e6


def scale() -> None:
    for size in (6000, 60_000, 1_000_000, 16_000_000):
        copies = min(size // 200, 10**5)
        world = alifelab.load("tierra/ancestor", soup_size=size, copies=copies, seed=1)
        world.step(min(size // 1000, 8000))
        speed, creatures = rate(world, 5000), world.row()["creatures"]
        print(f"{size:,} sites, {creatures:,} creatures: {speed:.0f} million instructions a second")


def breeds(genome: Genome, *hosts: Genome) -> bool:
    """Whether it has true daughters in a small soup without mutation."""
    founders = [{"program": tie_text(each)} for each in (genome, *hosts)]
    values = NO_CHANCE | {"soup_size": 4000, "founders": founders}
    world = alifelab.load("tierra/ancestor", values, seed=1)
    name = world.creature(1)["genotype"]
    return world.step(10).genotype(name)["most"] > 2


def survey(genomes: list[Genome], ancestor: Genome) -> tuple[int, int]:
    """Among those of a gene bank: the parasites, and the shortest that breeds alone."""
    alone = [breeds(genome) for genome in genomes]
    hosts = [ancestor, *(genome for genome, does in zip(genomes, alone, strict=True) if does)]
    others = (genome for genome, does in zip(genomes, alone, strict=True) if not does)
    return sum(breeds(each, ancestor) for each in others), min(len(each.codes) for each in hosts)


def evolution(seeds: int = 5, steps: int = 10_000) -> None:
    """Both gene banks are put through the same trials."""
    ancestor = read(FOLDER / "gb0/0080aaa.tie")
    values = {"founders": [{"program": tie_text(ancestor)}]}
    settings = TierraSettings(**values)
    banking = {"GeneBnker": 1, "DiskBank": 1, "SavMinNum": 10, "SavThrMem": 0.02, "DiskOut": 1}
    results: dict[str, list] = {"Tierra": [], "alifelab": []}
    for seed in range(1, seeds + 1):
        with run_tierra(settings, steps, seed, **banking) as (_, bank):
            for path in bank.glob("*.gen"):
                arg(bank, "x", path.name)
            banked = [read(path) for path in bank.glob("[0-9]" * 4 + "[a-z]" * 3)]
            births, deaths, sites = logged_course(bank, steps, 1).T
        results["Tierra"].append(outcome(sites / (1 + births - deaths), banked, ancestor))
        world = alifelab.load("tierra/ancestor", values, seed=seed)
        sizes = world.step(steps).history()["mean_size"].to_numpy()
        banked = [parse(world.tie(name)) for name in world.genotypes().filter("banked")["name"]]
        results["alifelab"].append(outcome(sizes, banked, ancestor))
        print(seed, *(f"{name}: {rows[-1]}" for name, rows in results.items()), flush=True)
    for name, rows in results.items():
        for measure in rows[0]:
            found = [row[measure] for row in rows]
            low, middle, high = min(found), statistics.median(found), max(found)
            print(f"{name}, {measure}: median {middle:g}, from {low:g} to {high:g}")


def outcome(mean_sizes: np.ndarray, banked: list[Genome], ancestor: Genome) -> dict:
    parasites, shortest = survey(banked, ancestor)
    return {
        "last mean size": round(float(mean_sizes[-1])),
        "banked": len(banked),
        "parasites": parasites,
        "shortest independent": shortest,
    }


if __name__ == "__main__":
    use_one_core()
    print(machine())
    parts = {part.__name__: part for part in (speed, exact, mutations, evolution, scale, record)}
    for name in sys.argv[2:] or ("speed", "exact", "mutations", "evolution"):
        parts[name]()
