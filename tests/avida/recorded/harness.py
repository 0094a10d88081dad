"""Running one case in alifelab or in Avida, and comparing what the two wrote."""

import contextlib
import functools
import gzip
import json
import lzma
import math
import re
import shutil
import subprocess
import tempfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import alifelab
from alifelab.cli import avida_command
from alifelab.core.output import OutputFolder
from alifelab.core.run import OWN_FILES
from alifelab.worlds.avida.formats.folder import STOCK

HERE = Path(__file__).parent
RESULTS = HERE / "results.json.xz"
SEEDS = 32
Z_LIMIT = 4.2  # A faithful program exceeds this rank-sum z about once in 40,000 comparisons.
NEGLIGIBLE = 0.01  # Means closer than this share are equal, whatever z says.
PRINTED = 2e-5  # Avida prints six significant digits.
_STAMP = re.compile(r"^# (alifelab .*|\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4})$", re.MULTILINE)


@dataclass
class Case:
    """The default experiment's folder, with these settings and files in place of its own."""

    settings: str = ""
    files: dict[str, str] = field(default_factory=dict)
    unchecked: str = ""  # A pattern for "file column" where chance decides, in an exact case.
    tolerance: float = PRINTED


def unpacked(name):
    return gzip.decompress((HERE / f"{name}.gz").read_bytes()).decode()


def write_folder(case, path, seed=1):
    """Write a case's files over the stock ones. OWN_SEED in them is a number for that seed."""
    shutil.copytree(STOCK, path, dirs_exist_ok=True)
    words = case.settings.split()
    settings = dict(zip(words[::2], words[1::2], strict=True))
    lines = [f"{name} {value}\n" for name, value in settings.items()]
    if "INST_SET_LOAD_LEGACY" not in words:
        lines.append("#include instset-heads.cfg\n")
    for name, text in {"avida.cfg": "".join([*lines, "VERSION_ID 2.14.0\n"]), **case.files}.items():
        (path / name).write_text(text.replace("OWN_SEED", str(5000 + seed)))
    return path


def load_case(case, path, seed=1):
    return alifelab.load(write_folder(case, path), seed=seed)


def run(case, seed, avida=None, patience=60):
    """Return the text of each data file, from alifelab or from the Avida at that path."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        write_folder(case, Path(), seed)
        if avida:
            command = [avida, "-s", str(seed), "-v0"]
            subprocess.run(command, check=True, capture_output=True, timeout=patience)
        else:
            avida_command.run(None, {"RANDOM_SEED": str(seed), "VERBOSITY": "0"}, {})
        return data_files(Path("data"))


def _run_bare(case, seed):
    """As `run`, in half the time: without the settings file and checkpoints of a run folder."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        write_folder(case, Path(), seed)
        recipe = avida_command.read_recipe(Path(), None, {"VERBOSITY": "0"}, {})
        if recipe.settings.config.ANALYZE_MODE:
            return run(case, seed)
        world = recipe.world_type(recipe.settings, seed, output=OutputFolder(Path("data")))
        world.follows_plan = True
        while not world.ended and world.steps != world.planned_steps():
            world.step(world.planned_steps() - world.steps if world.planned_steps() else 100)
        world.output.sync()
        return data_files(Path("data"))


def _mended(text):
    """Avida puts the unlabelled counts of a table's first row before the header.

    It also puts spaces in the source of a doubled genome.
    """
    text = re.sub("whole-genome [a-z ]*(?= [(0-9])", lambda name: name[0].replace(" ", "_"), text)
    return re.sub(r"\A([-\w.+ ]+)(# .*?\n\n.*?)(?=\n)", r"\2\1", text, flags=re.DOTALL)


def data_files(folder):
    written = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        str(path.relative_to(folder)): _mended(_STAMP.sub("# stamp", path.read_text()))
        for path in written
        if path.name not in OWN_FILES and not path.name.startswith(".")
    }


def rows_of(text):
    return [line.split() for line in text.splitlines() if line.strip() and line[0] != "#"]


def _in_order(name, text):
    """Avida lists saved populations and locations in the order of its own containers."""
    rows = sorted(rows_of(text)) if "org_loc" in name else rows_of(text)
    return sorted(rows, key=lambda row: int(row[0])) if name.endswith(".spop") else rows


def _same(ours, theirs, tolerance):
    try:
        return ours == theirs or math.isclose(float(ours), float(theirs), rel_tol=tolerance)
    except ValueError:
        return False


def exact_faults(case, ours, theirs):
    faults = [f"only one wrote {name}" for name in ours.keys() ^ theirs.keys()]
    for name in sorted(ours.keys() & theirs.keys()):
        headers = [re.findall("^#.*|^$", files[name], re.MULTILINE) for files in (ours, theirs)]
        if headers[0] != headers[1]:
            faults.append(f"{name}: headers differ in {set(headers[0]) ^ set(headers[1])}")
        rows = _in_order(name, ours[name]), _in_order(name, theirs[name])
        if list(map(len, rows[0])) != list(map(len, rows[1])):
            starts = [[row[0] for row in side[:30]] for side in rows]
            faults.append(f"{name}: rows begin {starts[0]}, in Avida {starts[1]}")
            continue
        faults += [
            f"{name} {column}: {got} in row {row[0]}, in Avida {want}"
            for row, their_row in zip(*rows, strict=True)
            for column, (got, want) in enumerate(zip(row, their_row, strict=True), 1)
            if not _same(got, want, case.tolerance)
            and not re.fullmatch(case.unchecked, f"{name} {column}")
        ]
    return faults


def population_figures(name, text):
    """Yield the mean of every number in a .spop."""
    for state, width in (("living", 20), ("extinct", 17)):
        group = [row for row in rows_of(text) if len(row) == width]
        yield f"{name} {state}", len(group)
        for column in (1, *range(5, 15), *range(18, width + 1)):
            values = [float(part) for row in group for part in row[column - 1].split(",")]
            yield f"{name} {state} {column}", float(f"{np.mean(values or [0]):g}")


def _figures(files):
    """Yield every number in the .dat files, and those of the saved populations."""
    for name, text in files.items():
        if not name.endswith(".dat"):
            yield from population_figures(name, text)
            continue
        for row in rows_of(text):
            for column, value in enumerate(row[1:], 2):
                if not re.fullmatch(r"\d+-[a-z_]+", value):
                    yield f"{name} {column} at {row[0]}", float(value)


def sample(case, first_seed, avida=None, seeds=SEEDS):
    """Return each figure's values over the seeds."""
    once = functools.partial(run, avida=avida) if avida else _run_bare
    return series_of(once(case, seed) for seed in range(first_seed, first_seed + seeds))


def results_of(file):
    return Path(file).with_suffix(".json.xz")


@functools.cache
def recorded(path):
    return json.loads(lzma.decompress(path.read_bytes()))


def keep(path, results):
    path.write_bytes(lzma.compress(json.dumps(results).encode()))
    recorded.cache_clear()


def record(path, exact, statistical, avida):
    """Keep Avida's results for those of these cases that are new, or have changed."""
    old = recorded(path) if path.exists() else {}
    results = {"version": 1, "digests": {}}
    for kind, cases, find in (("exact", exact, run), ("statistical", statistical, sample)):
        results[kind] = {}
        for name, case in cases.items():
            digest = results["digests"][name] = zlib.crc32(
                repr((case.settings, case.files)).encode()
            )
            is_kept = old.get("digests", {}).get(name) == digest and name in old[kind]
            results[kind][name] = old[kind][name] if is_kept else find(case, 1, avida)
    keep(path, results)


def series_of(runs):
    series = {}
    for files in runs:
        for key, value in _figures(files):
            series.setdefault(key, []).append(value)
    return series


def rank_sum_z(one, other):
    """Mann-Whitney z, corrected for ties."""
    _, places, counts = np.unique([*one, *other], return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - (counts - 1) / 2)[places]
    spread = ranks.var(ddof=1) * len(one) * len(other) / len(ranks)
    return (ranks[: len(one)] - ranks.mean()).sum() / math.sqrt(spread) if spread else 0.0


def statistical_faults(ours, theirs, z_limit=Z_LIMIT):
    faults = [f"only one gave {key}" for key in ours.keys() ^ theirs.keys()]
    for key in sorted(ours.keys() & theirs.keys()):
        z, got, want = rank_sum_z(ours[key], theirs[key]), np.mean(ours[key]), np.mean(theirs[key])
        if not np.isfinite(got) or (
            abs(z) > z_limit and not math.isclose(got, want, rel_tol=NEGLIGIBLE)
        ):
            faults.append(f"{key}: mean {got:.5g}, in Avida {want:.5g} (z = {z:+.1f})")
    return faults
