"""The same cells as bgolly. benchmarks/golly_survey.py compares all of Golly's own patterns."""

import base64
import gzip
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from golly import GOLLY, needs_bgolly, needs_gollys_files

import alifelab

PATTERNS = GOLLY / "Patterns"
# Generous on purpose: any rule made of birth and survival counts, on any grid, has to be tried.
IN_SCOPE = re.compile(r"([bs]?[\d-][\w-]*|[bs]?)[/_][\w/-]+(:.*)?|life(:.*)?", re.IGNORECASE)

pytestmark = needs_bgolly


def bgolly(path, steps, states, algorithm=None, rules=None):
    result = path.with_name("golly.rle")
    algorithm = algorithm or ("Generations" if states > 2 else "QuickLife")
    command = ["bgolly", "-q", "-q", "-s", f"{rules or path.parent}/", "-a", algorithm]
    result.unlink(missing_ok=True)
    subprocess.run(
        [*command, "-m", str(steps), "-o", result, path], check=True, capture_output=True
    )
    return shape(result.read_text())


def shape(rle):
    """The size, rule and cells, as text. bgolly writes no position."""
    return re.sub(r"(?m)^#.*|\n", "", rle).partition("!")[0]


def write_soup(path, random, rule, states, width=29, height=30, live=0.5):
    letters = [".", *(page + cell for page in ("", "p") for cell in "ABCDEFGHIJKLMNOPQRSTUVWX")]
    cells = random.integers(1, states, (height, width)) * (random.random((height, width)) < live)
    rows = "$\n".join("".join(letters[state] for state in row) for row in cells)
    path.write_text(f"x = {width}, y = {height}, rule = {rule}\n{rows}!\n")
    return path


@needs_gollys_files
def test_gollys_own_patterns_agree_after_200_generations(tmp_path):
    agreed, path = 0, tmp_path / "pattern.rle"
    for original in sorted(PATTERNS.rglob("*.rle*")):
        content = original.read_bytes()
        content = gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content
        rule = re.search(rb"(?m)(?:^|\r)x.*?rule *= *(\S+)", content)
        if rule and not IN_SCOPE.fullmatch(rule[1].decode()):
            continue
        path.write_bytes(content)
        world, agreed = alifelab.load(path).step(200), agreed + 1
        assert shape(world.rle()) == bgolly(path, 200, world.rule.states), original
    assert agreed >= 170


@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B3/S2-i34q"])
def test_soups_agree_long_after_their_ships_have_left(tmp_path, rule):
    path = write_soup(tmp_path / "soup.rle", np.random.default_rng(4), rule, 2, 150, 150)
    world = alifelab.load(path).step(12_001)
    assert len(world._board._fleet.ships)
    assert shape(world.rle()) == bgolly(path, 12_001, 2)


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


JOINED = ":T29+7,30 :T29,30-4 :K29*,30 :K30*+1,30 :K29,30* :K29,30*+1 :C29,30 :S30".split()
LETTERS = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce", ""]


def uneven_rules(random, states):
    """One of each notation that is more than a count of eight neighbours. Some have B0."""

    def conditions(letters, least=0):
        return "".join(
            f"{count}{''.join(letter for letter in letters[count] if random.random() < 0.55)}"
            for count in range(least, len(letters))
            if random.random() < 0.6
        )

    for letters, ending in ((LETTERS, ""), ([""] * 7, "H"), ([""] * 5, "V")):
        birth, survival = conditions(letters, least=states > 2), conditions(letters)
        yield (f"B{birth}/S{survival}" if states == 2 else f"{survival}/{birth}/{states}") + ending
    for size in (512, 128, 32):
        outcomes = random.random(size) < 0.4
        outcomes[0] &= states == 2
        letters = base64.b64encode(np.packbits(outcomes)).decode().rstrip("=")
        yield f"MAP{letters}" + f"/{states}" * (states > 2)


@pytest.mark.parametrize("grid", ["", ":T70,33", ":P65,64", *JOINED])
def test_other_neighbourhoods_agree_on_every_kind_of_grid(tmp_path, grid):
    random = np.random.default_rng(list(grid.encode()))
    more = {2: ["B3/S23", "B017/S1", f"W{2 * random.integers(128)}"], 5: ["345/2/5"]}
    for states in (2, 5):
        for rule in [*uneven_rules(random, states), *more[states]]:
            path = write_soup(tmp_path / "soup.rle", random, rule + grid, 2)
            world = alifelab.load(path).step(3).fork().step(20)
            assert shape(world.rle()) == bgolly(path, 23, states), rule


def test_each_of_hensels_letters_agrees(tmp_path):
    for count, letters in enumerate(LETTERS):
        for letter in letters:
            rule, random = f"B{count}{letter}/S{count}-{letter}", np.random.default_rng(1)
            path = write_soup(tmp_path / "soup.rle", random, rule, 2, live=count / 8)
            assert shape(alifelab.load(path).step().rle()) == bgolly(path, 1, 2), rule


@pytest.mark.parametrize("grid", ["", ":T31,40", ":P40,30"])
@pytest.mark.parametrize(
    "rule", ["R2,C0,M1,S7..12,B8..11,NM", "R3,C4,M0,S5..12,B6..9,NN", "R4,C3,M1,S14..33,B15..24,NC"]
)
def test_larger_than_life_agrees(tmp_path, rule, grid):
    path = write_soup(tmp_path / "soup.rle", np.random.default_rng(1), rule + grid, 2, live=0.4)
    world = alifelab.load(path).step(5).fork().step(20)
    assert world.row()["population"]
    assert shape(world.rle()) == bgolly(path, 25, 0, "Larger than Life")


SYMMETRIES = {
    ("vonNeumann", 4): "none rotate4 rotate4reflect reflect_horizontal permute",
    ("Moore", 8): "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute",
    ("hexagonal", 6): "none rotate2 rotate3 rotate6 rotate6reflect permute",
    ("oneDimensional", 2): "none reflect permute",
}


@pytest.mark.parametrize(("neighbourhood", "size"), SYMMETRIES)
def test_random_tables_agree_under_every_symmetry(tmp_path, neighbourhood, size):
    """Transitions overlap, and repeat variables, so the order in which they are tried matters."""
    random, grids = np.random.default_rng(size), ["", ":T70,65", ":P64,30", ":T0,30", ":K29*,30"]
    variables = "var b={3,1,2}\nvar a={2,0}\nvar c={1,a}\n"
    variables += "".join(f"var any{place}={{0,b}}\n" for place in range(9))
    for number, symmetry in enumerate(SYMMETRIES[neighbourhood, size].split()):
        lines = []
        for _ in range(24):
            inputs = [f"any{place}" for place in range(size + 1)]
            for place in random.choice(size + 1, min(size, 4), replace=False):
                inputs[place] = random.choice(list("0123aabbc"))
            inputs[place] = random.choice(list("123b"))  # So that empty space stays empty.
            results = [word for word in inputs if word in "abc"] + list("0123")
            lines.append(",".join([*inputs, random.choice(results)]))
        heading = f"@RULE Mine\n@TABLE\nn_states:4\nneighborhood:{neighbourhood}\n"
        table = f"{heading}symmetries:{symmetry}\n{variables}" + "\n".join(lines) + "\n"
        (tmp_path / "Mine.rule").write_text(table)
        path = write_soup(tmp_path / "soup.rle", random, f"Mine{grids[number % 5]}", 4)
        world = alifelab.load(path).step(4).fork().step(20)
        assert shape(world.rle()) == bgolly(path, 24, 4, "RuleLoader"), symmetry


@pytest.mark.parametrize(
    ("rule", "states"),
    [("WireWorld", 4), ("LifeHistory", 7), ("Langtons-Loops", 8), ("JvN29", 29), ("Nobili32", 32)],
)
@needs_gollys_files
def test_our_own_tables_agree_with_gollys_on_a_soup(tmp_path, rule, states):
    """The soup holds nearly every neighbourhood of Langton's rule, several times over."""
    random, live = np.random.default_rng(1), 1 - 1 / states
    path = write_soup(tmp_path / "soup.rle", random, rule, states, 300, 300, live)
    expected = bgolly(path, 3, states, "JvN" if states > 8 else "RuleLoader", GOLLY / "Rules")
    assert shape(alifelab.load(path).step(3).rle()) == expected


@pytest.mark.parametrize("name", ["Life-Like/persian-rugs.lif", "Generations/Lava.mcl"])
@needs_gollys_files
def test_gollys_older_files_agree(tmp_path, name):
    path = Path(shutil.copy(PATTERNS / name, tmp_path))
    world = alifelab.load(path).step(60)
    assert shape(world.rle()) == bgolly(path, 60, world.rule.states)


@pytest.mark.parametrize(("rule", "states"), [("B1/S012345678", 2), ("012345678/1/9", 9)])
def test_a_macrocell_file_of_gollys_opens_in_its_place(tmp_path, rule, states):
    path = write_soup(tmp_path / "soup.rle", np.random.default_rng(1), f"{rule}:P150,141", states)
    command = ["bgolly", "-a", "HashLife" if states == 2 else "Generations", "-m", "7", "-o"]
    subprocess.run([*command, tmp_path / "soup.mc.gz", path], check=True, capture_output=True)
    assert alifelab.load(tmp_path / "soup.mc.gz").rle() == alifelab.load(path).step(7).rle()
