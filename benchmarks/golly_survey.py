"""Every pattern that Golly ships, against bgolly: python benchmarks/golly_survey.py [WORD ...]

Each is run for 200 generations, and the two programs' RLE must be the same: size, rule and cells.
Words choose the patterns whose paths hold one. A digest of each of bgolly's answers is kept in the
user's cache folder, so only the first survey waits for it.
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from timing import GOLLY

import alifelab
from alifelab.worlds.automata.lookup import TableRule
from alifelab.worlds.automata.rules import RangeRule
from alifelab.worlds.sources import find_recipe

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "alifelab-golly-survey"
STEPS = 200


def digest(rle: str) -> str:
    """bgolly writes no position, and breaks its lines elsewhere."""
    cells = re.sub(r"(?m)^#.*|\n", "", rle).partition("!")[0]
    return hashlib.sha256(cells.encode()).hexdigest()


def algorithm(path: Path, rule) -> str:
    if isinstance(rule, TableRule):
        return "JvN" if rule.name in ("JvN29", "Nobili32") else "RuleLoader"
    if isinstance(rule, RangeRule):
        return "Larger than Life"
    return (
        "Generations" if rule.states > 2 else "HashLife" if ".mc" in path.suffixes else "QuickLife"
    )


def bgolly(path: Path, world) -> str:
    command = ["bgolly", "-q", "-q", "-M", "2000", "-s", f"{GOLLY}/Rules/"]
    command += [
        "-a",
        algorithm(path, world.rule),
        "-m",
        str(world.settings.first_generation + STEPS),
    ]
    kept = CACHE / hashlib.sha256(repr(command).encode() + path.read_bytes()).hexdigest()
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder, "result.rle")
            subprocess.run([*command, "-o", result, path], check=True, capture_output=True)
            CACHE.mkdir(parents=True, exist_ok=True)
            kept.write_text(digest(result.read_text()))
    return kept.read_text()


def survey(path: Path) -> tuple[str, str]:
    started = time.process_time()
    try:
        recipe = find_recipe(str(path), {})
        world = recipe.world_type(recipe.settings)
    except alifelab.AlifelabError as error:
        return "refused", str(error).replace(str(path), "it")
    ours, seconds = digest(world.step(STEPS).rle()), time.process_time() - started
    if ours != bgolly(path, world):
        return "differs", world.ended or world.rule.name
    return "agrees", f"in {seconds:.1f} s" * (seconds > 1)


if __name__ == "__main__":
    tally = Counter()
    for path in sorted(filter(Path.is_file, (GOLLY / "Patterns").rglob("*"))):
        is_pattern = path.suffix not in (".zip", ".lua")
        if is_pattern and any(word in str(path) for word in sys.argv[1:] or [""]):
            verdict, remark = survey(path)
            tally[verdict] += 1
            if remark:
                print(f"{path.relative_to(GOLLY / 'Patterns')} {verdict}: {remark}", flush=True)
    print(f"Of {tally.total()}: {dict(tally)}")
    sys.exit(tally["differs"] > 0)
