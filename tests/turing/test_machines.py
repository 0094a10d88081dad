"""Turing machines against the book, the busy beavers' records and a plain simulation."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alifelab import AlifelabError, load


def test_marker_marks_for_ever_and_halts_at_a_mark():
    assert load("turing/marker").step(500).tape() == "X" * 500
    blocked = load("turing/marker", tape="3B X").step(500)
    assert (blocked.steps, blocked.halted, blocked.tape()) == (3, True, "XXXX")


def test_flipper_flips():
    assert load("turing/flipper", tape="BXXBX").step(7).tape() == "XBBXBXX"


@pytest.mark.parametrize("marks", [0, 1, 2, 7, 300])
def test_table_2_1_computes_its_functions(marks):
    for name, result in (("add_one", marks + 1), ("add_three", marks + 3), ("doubler", 2 * marks)):
        world = load(f"turing/{name}", tape=marks, stats_every=10**6).step(10**6)
        assert (world.halted, world.tape()) == (True, "X" * result)


def test_redoubler_doubles_again_and_again():
    world, rows = load("turing/redoubler"), []
    while len(rows) < 4:
        if world.step().row()["state"] == 1 and "B" not in world.tape():
            rows += [] if world.row()["marks"] in rows else [world.row()["marks"]]
    assert rows == [4, 8, 16, 32]


@pytest.mark.parametrize(("states", "steps", "marks"), [(4, 107, 13), (5, 47_176_870, 4098)])
def test_busy_beavers(states, steps, marks):
    world = load(f"turing/busy_beaver_{states}").step(10**9)
    assert (world.steps, world.halted, world.tape().count("X")) == (steps, True, marks)
    assert world.row()["marks"] == marks


def plain_run(rules, steps):
    """Yield the tape, the head and the state at each step."""
    tape, head, state = defaultdict(int), 0, 1
    for step in range(steps + 1):
        yield tape, head, state
        if step == steps or (state, tape[head]) not in rules:
            return
        tape[head], state, move = rules[state, tape[head]]
        head += 1 if move == "R" else -1


ACTIONS = st.tuples(st.integers(0, 2), st.integers(1, 3), st.sampled_from("LR"))


@given(st.lists(ACTIONS, min_size=7, max_size=9), st.integers(0, 4000))
def test_random_machines_and_their_diagrams_match_a_plain_run(actions, steps):
    rules = {(1 + index // 3, index % 3): action for index, action in enumerate(actions)}
    text = "\n".join("<{}, {}, {}, {}, {}>".format(*key, *rule) for key, rule in rules.items())
    world = load("turing/marker", program=text, stats_every=999).step(steps)
    height, width, _ = world.picture().shape
    places = [(x, y) for y in {0, height // 3, height - 1} for x in (0, width // 2, width - 1)]
    pixels = [world.cell(*place) for place in places]
    for step, (tape, head, state) in enumerate(plain_run(rules, steps)):
        for pixel in (pixel for pixel in pixels if pixel["step"] == step):
            cells = range(pixel["first_cell"], pixel["first_cell"] + pixel["cells"])
            assert pixel["sum_of_colours"] == sum(tape[cell] for cell in cells)
            assert (pixel["head"], pixel["state"]) == (head, state)
    row = world.row()
    assert (row["step"], row["head"], row["state"]) == (step, head, state)
    assert row["marks"] == np.count_nonzero(list(tape.values()))


def test_a_long_diagram_ignores_grouping_and_resuming(tmp_path):
    whole, pieces = (load("turing/busy_beaver_5", seed=1) for _ in range(2))
    for steps in (719, 1, 721, 100_003, 1_999_999):
        pieces.step(steps).save(tmp_path / "saved.npz")
        pieces = load(tmp_path / "saved.npz")
    assert pieces.cell(0, 0)["cells"] > 1
    assert np.array_equal(whole.step(pieces.steps).picture("state"), pieces.picture("state"))


def test_the_tape_has_a_limit_that_can_be_raised():
    world = load("turing/marker", max_cells=1000).step(5000)
    assert world.steps == 1000
    assert "max_cells" in world.ended
    assert world.set(max_cells=9000).step(4000).tape() == "X" * 5000
    with pytest.raises(AlifelabError, match="longer than max_cells"):
        load("turing/marker", tape="999999999999X")


def test_a_program_file_runs_to_its_halt_or_limit(tmp_path, alifelab):
    text = "\ufeffAddOne:\r\n{\r\n<1XX1R>, // skip <marks>\r\n< 1 b x 2 r > # one more\r\n}"
    (tmp_path / "Add.TM").write_bytes(text.encode())
    assert "halted with 6 marks" in alifelab("run", "Add.TM", "--set", "tape=5", "--out", "a")
    assert (tmp_path / "a/tape.txt").read_text() == "XXXXXX\n"
    alifelab("run", "Add.TM", "--set", "tape=50", "--set", "step_limit=9", "--out", "b")
    assert load(tmp_path / "b").steps == 9


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("tm", "// nothing", "line 1: the program is empty"),
        ("tm", "<1BX2R>\n\n<1BX3R>", "line 3: .*already has a quintuple for B"),
        ("tm", "Name:\n{\n<1XXR1>}", "line 3: .*new state, move"),
        ("tm", "<1BX2R>\n<2BX1R", "line 2"),
        ("tm", "<1BX2U>", "moves L or R"),
        ("tm", "<1BX1001R>", "state must be from 1 to 1000"),
        ("tm", "<1,B,256,1,R>", "colour must be from 0 to 255"),
        ("turmite", "<1BX23>\n<2BX14>", "line 2: .*turn must be from 0 to 3"),
        ("turmite", "<1BX23>\n<2BX1U>", "line 2: .*cannot be mixed"),
        ("turmite", "<1BX211>", "line 1: .*a quintuple is"),
        ("turmite", "# ant\nLLQR", "line 2: .*not 'Q'"),
        ("turmite", "{{{1,2,0},\n{0,10,0}}}", "line 2: .*split or vanish"),
        ("turmite", "{{{1,2,0},{0,8,1}}}", "state must be from 0 to 0"),
        ("turmite", "{{{1,2,0},{0,8,1}},\n{{0,1,0}}}", "line 2: .*needs 2 triples"),
        ("turmite", "{{{1,2,0},{0,8,0}}", "a } is missing"),
    ],
)
def test_faults_name_the_file_and_line(tmp_path, suffix, text, message):
    (path := tmp_path / f"bad.{suffix}").write_text(text)
    with pytest.raises(AlifelabError, match=f"bad.{suffix}, .*{message}"):
        load(path)


@given(st.lists(st.sampled_from(["{", "}", "{1,2,0}", "{0,'N',0}", "<1BX1R>", *"<>1BL,\n:"])))
def test_any_text_runs_or_is_refused(parts):
    for preset in ("turing/marker", "turmite/langton"):
        try:
            assert load(preset, program="".join(parts)).step(3).steps <= 3
        except AlifelabError as error:
            assert "line " in str(error)
