"""What the recorded cases cannot show of messages and consensus: limits, refusals and counts."""

import numpy as np
import pytest
from avida.recorded.corners import messages as cases
from avida.recorded.harness import load_case, rows_of, run

from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.population import journal


@pytest.mark.parametrize(
    ("names", "settings", "complaint"),
    [
        ("send-msg", "MESSAGE_RECV_BUFFER_SIZE 0", "needs MESSAGE_RECV_BUFFER_BEHAVIOR 1"),
        ("send-msg", "MESSAGE_RECV_BUFFER_SIZE 257", "from -1 to 256"),
        ("send-msg", "MESSAGE_RECV_BUFFER_BEHAVIOR 2", "is 0 or 1"),
        ("send-alarm-msg-local alarm-label-low", "", "needs alarm-label-high"),
        ("bcast1", cases.ACTIVE, "needs msg-handler-type0"),
        ("msg-handler-type0", "", "needs end-handler"),
        ("move moved-handler end-handler", cases.ACTIVE, "crashes when a move starts a thread"),
        ("network-rotate", "", "deme network"),
    ],
)
def test_what_avida_stops_on_is_refused(names, settings, complaint, tmp_path):
    with pytest.raises(AlifelabError, match=complaint):
        load_case(cases.living(names, settings), tmp_path)


def test_an_inbox_without_a_limit_keeps_its_oldest_messages(tmp_path):
    settings = "SLICING_METHOD 0 MESSAGE_RECV_BUFFER_SIZE -1"
    world = load_case(cases.demes(["inc send-msg"], "", settings, (2, 1), 99), tmp_path).step(40)
    assert world.traits("messages_waiting").tolist() == [256, 256]
    labels = world.traits("inbox")[0, ::3] >> 32
    assert labels.tolist() == list(range(1, 257))
    assert world.row()["messages_delivered"] == 30


def test_a_log_that_is_never_printed_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MOST_LINES", 20_000)
    case = cases.demes(["bcast1"], "u 999 PrintMessageLog", cases.LOGGED, (3, 3), 999)
    with pytest.raises(AlifelabError, match="print it more often"):
        load_case(case, tmp_path).step(30)


def test_interrupts_are_counted_by_type():
    names = cases.INTERRUPTS
    endless = cases.spelt(
        f"send-msg-interrupt-type3{' inc' * 99} msg-handler-type3{' inc' * 99}", names
    )
    events = f"i InjectSequence {endless} 0 2\nu 0 PrintInterruptData\nu 0 Exit"
    case = cases.with_set(
        cases.Case(f"WORLD_X 2 WORLD_Y 1 {cases.ACTIVE}", {"events.cfg": events}), names
    )
    assert rows_of(run(case, 1)["interrupt.dat"]) == ["0 2 4 0 0 0 2 0 0 0 0 0 0".split()]


def test_a_consensus_is_replaced_by_a_value_within_the_range(tmp_path):
    events = "i AssignRandomCellData\nu 1:1 IteratedConsensus 99 1 0 1"
    world = load_case(cases.demes([cases.ELECTOR] * 20, events, "", (3, 1), 99), tmp_path)
    marks = world._population.parts["cell_data"].own.marks["data"].reshape(20, 3)
    before = marks.copy()
    row = world.step(10).row()
    assert (row["agreement"], row["consensuses"]) == (1, 20)
    changed = marks != before
    assert np.array_equal(before[changed], before.min(axis=1))
    assert (before.min(axis=1) < marks[changed]).all()
    assert (marks[changed] < before.max(axis=1)).all()
