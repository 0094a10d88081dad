"""Facing and moving, where Avida cannot say what is right. recorded/corners has the rest."""

import pytest
from avida.recorded.corners import movement
from avida.recorded.harness import load_case, run

from alifelab.core.errors import AlifelabError

GRID = "GRID g:width=2:height=1:initx=0:inity=0:initfacing=2:states=a,b:grid=a,b"


@pytest.mark.parametrize(
    ("names", "settings", "environment", "event", "complaint"),
    [
        ("rotate-label", "WORLD_GEOMETRY 3", "", "", "rotate-label needs WORLD_GEOMETRY"),
        ("move", "DEADLY_BOUNDARIES 1 WORLD_X 2", "", "", "at least 3 x 3"),
        ("sg-move", "", "", "", "sg-move needs a GRID"),
        ("move", "", "REACTION A sg_path_traversal:pathlen=1,sgname=g,poison=a", "", "a GRID"),
        ("sg-move", "", GRID.replace("grid=a,b", "grid=a"), "", "cannot have 1 cells"),
        ("sg-move", "", GRID.replace("grid=a,b", "grid=a,c"), "", "'c', which is not among"),
        ("sg-move", "", GRID.replace("states=a,b", "states=a,a"), "", "named twice"),
        ("sg-move", "", GRID.replace("initx=0", "initx=2"), "", "less than width"),
        ("sg-move", "", GRID.replace(":height=1", ""), "", "GRID needs height"),
        ("move", "", "", "u 0 DelayedDemeEvent 0 0 4 0 1 1", "within a deme of 4 x 4"),
        ("move", "", "", "u 0 DelayedDemeEvent", "x1 y1 x2 y2"),
        ("move", "", "", "u 0 DelayedDemeEventsPerSlots 0 0 0 0 1 1 1 2 3 3 1", "2 levels"),
        ("move", "", "", "i Pred_DemeEventMoveCenter", "1 or more events"),
    ],
)
def test_what_crashes_avida_is_refused(names, settings, environment, event, complaint):
    case = movement.crowd(names, settings, events=[event], environment=f"{environment}\n")
    case.files["events.cfg"] = f"{event}\nu 1 Exit\n"
    with pytest.raises(AlifelabError, match=complaint):
        run(case, 1)


def test_walkers_are_neither_lost_nor_doubled(tmp_path):
    world = load_case(
        movement.crowd(movement.WALKS, "SLICING_METHOD 1", empty=movement.GAPS), tmp_path
    )
    before = sorted(world.step(1).population()["genotype"])
    after = world.step(6).population()
    assert sorted(after["genotype"]) == before
    assert after["steps"].sum() == world.row()["moves"] > 100


def test_each_slot_has_its_own_number_of_events(tmp_path):
    """Avida leaves a flag of these events unset, and then never ends them."""
    slots = "u 0 DelayedDemeEventsPerSlots 0 0 0 0 -1 1 0 4 5 1 3"
    case = movement.crowd("move", "NUM_DEMES 2 DEMES_MAX_AGE 40", events=[slots], updates=44)
    world = load_case(case, tmp_path)
    active = [world.step(1).row()["active_events"] for _ in range(43)]
    # Each lasts one update. Only one that was due at the first update can have been missed.
    assert 8 - 2 <= sum(active) <= 40
    assert active[-1] == 0 == world.row()["marked_cells"]


@pytest.mark.parametrize(("ratio", "is_replaced"), [(0.5, True), (2, False)])
def test_a_deme_that_kills_its_events_replicates(ratio, is_replaced, tmp_path):
    events = [
        "u 0 DelayedDemeEventsPerSlots 0 0 0 0 2 3 1 2 2 1 2",
        "u 5 ReplicateDemes events-killed",
    ]
    settings = f"NUM_DEMES 2 DEMES_MAX_AGE 20 DEMES_MIM_EVENTS_KILLED_RATIO {ratio}"
    case = movement.crowd("kill-cell-event", settings, events=events)
    row = load_case(case, tmp_path).step(7).row()
    assert row["events_killed"] == 2
    assert (row["deme_replacements"] > 0) == is_replaced
