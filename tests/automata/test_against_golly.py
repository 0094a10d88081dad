"""The same cells as bgolly. `pytest -s` prints the tally of Golly's own patterns."""

import gzip
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import alifelab

PATTERNS = Path("/usr/share/golly/Patterns")
# Generous on purpose: any rule made of birth and survival counts, on any grid, has to be tried.
IN_SCOPE = re.compile(r"([bs]?[\d-][\w-]*|[bs]?)[/_][\w/-]+(:.*)?|life(:.*)?", re.IGNORECASE)

pytestmark = pytest.mark.skipif(not shutil.which("bgolly"), reason="bgolly is not installed")


def bgolly(path, steps, states):
    result = path.with_name("golly.rle")
    algorithm = "Generations" if states > 2 else "QuickLife"
    command = ["bgolly", "-q", "-q", "-a", algorithm, "-m", str(steps), "-o", result, path]
    result.unlink(missing_ok=True)
    subprocess.run(command, check=True, capture_output=True)
    return shape(result.read_text())


def shape(rle):
    """The size, rule and cells, as text. bgolly writes no position."""
    return "".join(line for line in rle.splitlines() if not line.startswith("#"))


def test_gollys_own_patterns_agree_after_200_generations(tmp_path):
    if not PATTERNS.is_dir():
        pytest.skip("Golly's patterns are not installed")
    tally, path = Counter(), tmp_path / "pattern.rle"
    for original in sorted(PATTERNS.rglob("*.rle*")):
        content = original.read_bytes()
        content = gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content
        rule = re.search(rb"(?m)(?:^|\r)x.*?rule *= *(\S+)", content)
        if rule and not IN_SCOPE.fullmatch(rule[1].decode()):
            continue
        path.write_bytes(content)
        try:
            world = alifelab.load(path).step(200)
        except alifelab.AlifelabError as error:
            assert rule[1].decode().partition(":")[0] in str(error)
            tally[re.search(r"one of the (.*), which", str(error))[1]] += 1
            continue
        assert shape(world.rle()) == bgolly(path, 200, world.rule.states), original
        tally["agreed"] += 1
    print(dict(tally))
    assert tally["agreed"] >= max(150, 0.9 * tally.total())


GRIDS = ["", ":T70,130", ":P65,64", ":T64,64", ":T0,33", ":P129,0", ":T31,30", ":P40,33"]


@pytest.mark.parametrize("grid", GRIDS)
def test_random_rules_agree(tmp_path, grid):
    """Half of the two-state rules have B0. Each run goes on from our own RLE at an odd step."""
    random, path = np.random.default_rng(GRIDS.index(grid)), tmp_path / "soup.rle"
    for states in (2, 2, 2, 2, 2, 2, 3, 4, 7, 34, 256):
        birth, survival = ("".join(map(str, np.flatnonzero(random.random(9) < 0.45))) for _ in "bs")
        rule = (
            f"B{birth}/S{survival}" if states == 2 else f"{survival}/{birth.lstrip('0')}/{states}"
        )
        rows = "$".join("".join(row) for row in random.choice(["b", "o"], (30, 29)))
        path.write_text(f"x = 29, y = 30, rule = {rule}{grid}\n{rows}!\n")
        world = alifelab.load(path).step(21)
        assert shape(world.rle()) == bgolly(path, 21, states), rule
        expected = bgolly(path, 70, states)
        path.write_text(world.rle())
        assert shape(world.step(49).rle()) == expected, rule
        assert alifelab.load(path).step(49).rle() == world.rle(), rule
        assert bgolly(path, 70, states) == expected, rule


@pytest.mark.parametrize("size", ["x = 0, y = 0", "x = 3, y = 3", "x = 9, y = 4", "x = 99, y = 3"])
@pytest.mark.parametrize("grid", [":P12,11", ":P0,9"])
def test_a_pattern_is_placed_on_a_bounded_grid_as_golly_places_it(tmp_path, size, grid):
    path = tmp_path / "placed.rle"
    path.write_text(f"{size}, rule = B1/S012345678{grid}\nbo$2bo$3o!\n")
    assert shape(alifelab.load(path).step(9).rle()) == bgolly(path, 9, 2)
