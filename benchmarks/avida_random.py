"""Look for differences from Avida, by running both programs on small random folders.

    uv run python benchmarks/avida_random.py PATH/TO/avida --minutes 60 --out FOLDER

A folder in which they differ is cut down to the lines that matter, and kept with a note.
"""

import argparse
import contextlib
import io
import logging
import re
import subprocess
import sys
import tempfile
import time
import traceback
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

import numpy as np

from alifelab.worlds.avida.world import AvidaWorld

sys.path.pop(0)  # This folder, whose avida.py would hide tests/avida.
sys.path.append(str(Path(__file__).parent.parent / "tests"))

from avida.recorded import harness, random_cases

from alifelab.core.errors import AlifelabError, log
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.formats.folder import read_experiment, read_setup
from alifelab.worlds.avida.formats.lines import Folder
from alifelab.worlds.avida.reports.saving import saved_batches

# The seeds of each round, and the rank-sum z that keeps a figure under suspicion. A folder has
# hundreds of figures, so only one that stands out in every round, on fresh seeds, is reported.
ROUNDS = ((16, 2.9), (48, 2.9), (128, harness.Z_LIMIT))
MOST_UPDATES = 10_000  # Loading a population again and again can put off the Exit.
PATIENCE = 2  # Seconds for a run of Avida's.
ROUNDING = 1e-6  # Avida's variance of equal values is a rounding error.

# The differences that the manual lists, by the figures that they touch.
KNOWN = (
    r".*spop (living|extinct) 19",  # gest_offset
    r".*(newtasks|newtasksplus|newreactions|age_polyethism).dat row .*",
    r".*(mutation_rates|divide_mut).dat row \d+ column ([789]|1[01])",
    r".*deme_average.dat row \d+ column 1[01]",
    r".*archive/(ft|grp).*org row 1[567] .*",  # A genotype's latest birth.
)
# With DEMES_USE_GERMLINE 2, Avida reads the founders' generations from memory that it never set.
UNSET = r".*deme_(gen_between_founders.dat row \d+ column (?!1$)\d+|average.dat row \d+ column 12)"
DRIFT = 0.003  # Of a global resource: Avida's lost step, and its stale outflow.
# And those that can reach any figure: settings and lines that such a folder has.
KNOWN_THROUGHOUT = (
    r"^SLICING_METHOD [25]",
    r"POP_CAP_ELDEST",
    r"SetRandomSeed",
    r"^RESOURCE (?!.*geometry).*:outflow=1\b",
    r"^WORLD_X 1\nWORLD_Y [23]\n|^WORLD_X [23]\nWORLD_Y 1\n",
)


class Unfit(Exception):
    """One of the programs will not run the folder."""


def _number(word):
    """Text is compared by its checksum."""
    try:
        return round(float(np.nan_to_num(float(word), posinf=1e300, neginf=-1e300)), 7)
    except ValueError:
        return float(zlib.crc32(word.encode()))


def _file_figures(name, text):
    if name.endswith(".spop"):
        yield from harness.population_figures(name, text)
        return
    # Only the comments of a genome or a trace are results; a table's are its header.
    is_table = name.endswith(".dat")
    lines = [line for line in text.splitlines() if not (is_table and line[:1] in ("#", ""))]
    if name.endswith(":divides.dat"):
        lines.sort(key=lambda line: int(line.partition(",")[0]))
    # Their rows are in another order, so only each column's values compare.
    if "org_loc" in name or "prey_flocking" in name:
        columns = zip(*(line.split(",") for line in lines if line[:1].isdigit()), strict=False)
        lines = list(
            map(",".join, zip(*(sorted(each, key=float) for each in columns), strict=True))
        )
    yield f"{name} header", _number("".join(re.findall("^#.*", text, re.MULTILINE)) * is_table)
    yield f"{name} rows", len(lines)
    for row, line in enumerate(lines[:60]):
        for column, word in enumerate(re.split(r"[\s,]+", line.strip()), 1):
            if not re.search(r"\d+-[a-z_]+", word):  # A genotype's name.
                yield f"{name} row {row} column {column}", _number(word)


def figures(files):
    """Files that are named for an update or a genotype are matched by their order."""
    found, numbers = {}, Counter()
    files = {name: text for name, text in files.items() if name != "catch_up.dat"}
    # With nobody alive, Avida begins a row and does not end it.
    if whole_rows := files.pop("dominant.dat", "").rpartition("\n")[0]:
        files["dominant.dat"] = whole_rows
    for name in sorted(files, key=lambda name: (len(name), name)):
        kind = re.sub(r"\d+-[a-z_]+|-?\d+", "N", name)
        numbers[kind] += 1
        if numbers[kind] <= 4 and not (kind == "archive/N.org" and numbers[kind] > 1):
            found |= _file_figures(f"{numbers[kind]}:{kind}", files[name])
    return found | {"files": len(files)}


def _saved_as_by_avida(population, **options):
    """Leave out a genotype that has no organisms, but an offspring in the birth chamber."""
    children = population.genotypes["children"]
    kept = children.copy()
    children[population.genotypes["held"] > 0] = 0
    batches = list(saved_batches(population, **options))
    children[:] = kept
    return batches


@mock.patch("alifelab.worlds.avida.actions.stopping.saved_batches", _saved_as_by_avida)
def _run(experiment, seed, data):
    world = AvidaWorld(experiment, seed, output=data)
    world._simulation.step(MOST_UPDATES)


def _our_runs(case, seeds):
    """Leave out the checkpoints, which would take half of the time."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(harness.write_folder(case, Path(scratch)))
        setup = read_setup(folder, "avida.cfg", {})
        if setup.config.ANALYZE_MODE:
            with contextlib.redirect_stdout(io.StringIO()):
                yield from [harness.run(case, seed) for seed in seeds]
            return
        experiment = read_experiment(folder, setup)
        for seed in seeds:
            data = OutputFolder(folder.path / f"data-{seed}")
            _run(experiment, seed, data)
            yield harness.data_files(data.path)


def sample(case, seeds, avida):
    series = defaultdict(list)
    theirs = (harness.run(case, seed, avida, PATIENCE) for seed in seeds)
    try:
        for files in theirs if avida else _our_runs(case, seeds):
            for key, value in figures(files).items():
                series[key].append(value)
    except subprocess.SubprocessError:
        raise Unfit("Avida crashes, hangs or refuses") from None
    except AlifelabError:
        raise Unfit("alifelab refuses during the run") from None
    return series


def _differs(ours, theirs, z_limit, runs, may_spread):
    """Say how two samples differ: in whether the figure is there, in place, or in spread."""
    present = [[1] * len(side) + [0] * (runs - len(side)) for side in (ours, theirs)]
    if abs(harness.rank_sum_z(*present)) > z_limit:
        return f"in {len(ours)} of {runs} runs, in Avida {len(theirs)}"
    if min(len(ours), len(theirs)) < 4:
        return None
    middle = np.median([*ours, *theirs])
    scale = max(np.mean(np.abs(ours)), np.mean(np.abs(theirs)))
    least = max(harness.NEGLIGIBLE * scale, ROUNDING)
    if len(set(ours)) == len(set(theirs)) == 1:
        least = max(harness.PRINTED * 25 * scale, ROUNDING)
    spreads = [np.abs(np.subtract(side, middle)) for side in (ours, theirs)]
    aspects = {"mean": (ours, theirs), "spread": spreads}
    if may_spread and np.mean(spreads[0]) > np.mean(spreads[1]) > 0:
        del aspects["spread"]
    for what, (one, other) in aspects.items():
        got, want = np.mean(one), np.mean(other)
        if abs(got - want) > least and abs(z := harness.rank_sum_z(one, other)) > z_limit:
            return f"{what} {got:.6g}, in Avida {want:.6g} (z = {z:+.1f})"
    return None


def _tied(key, ours, theirs):
    """Make nearly equal resource levels equal, or a trifling offset would decide their ranks."""
    if ":resource.dat row" not in key:
        return ours, theirs
    tied, least = {}, -np.inf
    for level in sorted({*ours, *theirs}):
        tied[level] = least = least if level - least <= DRIFT * abs(level) else level
    return [tied[level] for level in ours], [tied[level] for level in theirs]


def differences(draft, avida, rounds=ROUNDS, suspects=None):
    case, first = draft.case(), 1
    may_spread = not re.search("SLICING_METHOD [02]", case.settings)  # A known difference.
    known = (*KNOWN, UNSET) if "DEMES_USE_GERMLINE 2" in case.settings else KNOWN
    for runs, z_limit in rounds:
        seeds, first = range(first, first + runs), first + runs
        theirs, ours = sample(case, seeds, avida), sample(case, seeds, None)
        suspects = {
            key: how
            for key in sorted(ours.keys() | theirs.keys() if suspects is None else suspects)
            if not any(re.fullmatch(pattern, key) for pattern in known)
            and ours[key] != theirs[key]
            and (how := _differs(*_tied(key, ours[key], theirs[key]), z_limit, runs, may_spread))
        }
        if not suspects:
            break
    return suspects


def _strength(how):
    """A figure that only one program writes has no z, and needs few runs to show."""
    return abs(float(z[1])) if (z := re.search(r"z = (\S+)\)", how)) else 16.0


def cut_down(draft, avida, found, deadline):
    """Drop lines, many at a time and then fewer, for as long as one of the figures differs."""
    strongest = max(map(_strength, found.values()))
    found = {key: how for key, how in found.items() if _strength(how) > 0.8 * strongest}
    rounds = [(min(int(ROUNDS[-1][0] * (5 / strongest) ** 2), 96), 3.5)]
    for size in (8, 3, 1):
        lines = [
            line
            for line in draft.lines
            if not re.search("WORLD_[XY] |SPECULATIVE| Exit$|catch_up", line[1])
        ]
        for start in range(0, len(lines), size):
            smaller = draft.without(lines[start : start + size])
            with contextlib.suppress(Unfit):
                if time.monotonic() > deadline or smaller.fault():
                    continue
                if still := differences(smaller, avida, rounds, found):
                    draft, found = smaller, still
    return draft, found


def examine(seed, avida, out):
    """Return what came of one folder."""
    draft = random_cases.draw(seed)
    try:
        if not (found := differences(draft, avida)):
            return "agrees"
        text = draft.text("avida.cfg") + draft.text("environment.cfg") + draft.text("events.cfg")
        if any(re.search(cause, text, re.MULTILINE) for cause in KNOWN_THROUGHOUT):
            return "differs, for what may be a known cause"
        speculates = re.search("^SPECULATIVE [^0]", text, re.MULTILINE)
        if speculates and not differences(draft.without_speculation(), avida, ROUNDS[-1:], found):
            return "agrees, but only with SPECULATIVE 0"
        counts = sample(draft.case(), range(1, 17), avida)
        sizes = [max(v) for k, v in counts.items() if re.match(r"1:count.dat row \d+ column 3$", k)]
        if 0 < max(sizes, default=0) <= 3 and not differences(draft.taking_turns(), avida):
            return "agrees, but only with SLICING_METHOD 0, and has at most three organisms"
        note = [f"{key}: {how}" for key, how in found.items()]
        draft, found = cut_down(draft, avida, found, time.monotonic() + 90)
        note = [*(f"{key}: {how}" for key, how in found.items()), "", "Before cutting:", *note[:30]]
    except Unfit as unfit:
        return str(unfit)
    except Exception:
        note = [traceback.format_exc()]
    folder = harness.write_folder(draft.case(), out / str(seed))
    (folder / "NOTE").write_text("\n".join([*note, ""]))
    print(f"{folder}: {note[0]}", flush=True)
    return "differs"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("avida", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--first", type=int, default=1, help="The seed of the first folder.")
    parser.add_argument("--only", type=int, nargs="+", help="Try just the folders of these seeds.")
    parser.add_argument("--out", type=Path, default=Path("runs/differences"))
    options = parser.parse_args()
    log.setLevel(logging.ERROR)
    deadline, outcomes = time.monotonic() + 60 * options.minutes, Counter()
    for seed in options.only or range(options.first, sys.maxsize):
        outcomes[examine(seed, options.avida.resolve(), options.out.resolve())] += 1
        over = time.monotonic() > deadline
        if over or outcomes.total() % 50 == 0 or [seed] == (options.only or [])[-1:]:
            counts = ", ".join(f"{outcome}: {count}" for outcome, count in outcomes.most_common())
            print(f"{outcomes.total()} folders, up to seed {seed}. {counts}", flush=True)
        if over:
            break
    sys.exit(bool(outcomes["differs"]))


if __name__ == "__main__":
    main()
