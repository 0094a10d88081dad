"""What the comparisons with Avida leave out, of groups and mate choice."""

import pytest
from avida.recorded.corners.groups import MATING, founded, suitors
from avida.recorded.harness import load_case, write_folder

import alifelab
from alifelab.core.errors import AlifelabError


@pytest.mark.parametrize(
    ("settings", "event", "fault"),
    [
        ("MATING_TYPES 1 MAX_GLOBAL_BIRTH_CHAMBER_SIZE 0", "", "SIZE must be 1 or more"),
        ("USE_FORM_GROUPS 1 TOLERANCE_WINDOW 2 MAX_TOLERANCE 0", "", "must be 1 or more"),
        ("USE_FORM_GROUPS 1 TOLERANCE_WINDOW 500 MAX_TOLERANCE 500", "", "must be below 200"),
        ("USE_FORM_GROUPS 1 TOLERANCE_WINDOW -5", "", "needs two resources"),
        ("USE_FORM_GROUPS 1 OPINION_BUFFER_SIZE 0", "", "OPINION_BUFFER_SIZE cannot be 0"),
        ("", "PrintToleranceData", "needs TRACK_TOLERANCE 1"),
        ("", "InjectGroup default-heads.org 0 1 -1 1", "trace"),
    ],
)
def test_a_fault_is_named_before_the_run(tmp_path, settings, event, fault):
    case = founded(MATING, settings, suitors(), "", environment="")
    case.files["events.cfg"] += f"u 1 {event}\n" * bool(event)
    with pytest.raises(AlifelabError, match=fault):
        alifelab.load(write_folder(case, tmp_path))


def test_thousands_of_groups_are_told_apart(tmp_path):
    """Each organism joins the group that its first input numbers."""
    case = founded("join-group", "USE_FORM_GROUPS 1", ["y join-group"], "", side=50)
    world = load_case(case, tmp_path).step(2)
    opinions = world.traits("opinion")[world.occupied_cells()]
    assert world.row()["groups"] == len(set(opinions.tolist())) > 2400


def test_choosy_females_make_a_display_evolve():
    def display(forced):
        world = alifelab.load(
            "avida/mate-choice", seed=1, WORLD_X=30, WORLD_Y=30, FORCED_MATE_PREFERENCE=forced
        )
        return world.step(1500).row()["male_display_a"]

    assert display(-1) > 2 * display(0)
