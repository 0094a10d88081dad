"""What the recorded cases cannot show: the preset, and what Avida crashes on."""

import numpy as np
import pytest
from avida.recorded.corners import altruism as cases
from avida.recorded.harness import Case, load_case, write_folder

import alifelab
from alifelab.core.errors import AlifelabError


def test_in_the_preset_only_those_that_give_to_kin_spread():
    world = alifelab.load("avida/altruism", seed=1)
    assert world.ancestors() == {0: 2880, 1: 360, 2: 360}
    counts = world.step(200).ancestors()
    assert counts[1] < 300 < 800 < counts[2]


@pytest.mark.parametrize(
    ("settings", "survivors"), [("MERIT_GIVEN 500", [1]), ("MERIT_RECEIVED -500", [0])]
)
def test_one_that_is_left_without_merit_dies(settings, survivors, tmp_path):
    """Within the first update, only the first comes to its donation."""
    bodies = ["donate-gbg", "m" * 40 + " donate-gbg"]
    case = cases.mixed("donate-gbg", bodies, f"SLICING_METHOD 0 {settings}", "")
    case.files["events.cfg"] = "".join(
        f"i InjectSequence {cases.replicator(body, 'donate-gbg')} {cell}\n"
        for cell, body in enumerate(bodies)
    )
    world = load_case(case, tmp_path)
    assert world.occupied_cells().tolist() == survivors


def test_the_resource_counts_the_sites_of_the_fragments_that_are_saved(tmp_path):
    world = load_case(cases.STATISTICAL["gene transfer"], tmp_path)
    for changes in ({}, {"HGT_FRAGMENT_SIZE_MEAN": 25}, {"HGT_MAX_FRAGMENTS_PER_CELL": 2}):
        world.set(changes).step(12).save(tmp_path / "saved.npz")
        with np.load(tmp_path / "saved.npz") as saved:
            assert world.row()["resource_remains"] == len(saved["hgt.letters"]) > 0


@pytest.mark.parametrize(
    ("settings", "resource", "complaint"),
    [
        ("", "hgt=1", "needs ENABLE_HGT 1"),
        ("ENABLE_HGT 1", "hgt=1:inflow=5", "no initial, inflow or outflow"),
        ("ENABLE_HGT 1 HGT_SOURCE 2", "", "HGT_SOURCE must be from 0 to 1"),
        ("ENABLE_HGT 1 HGT_FRAGMENT_SIZE_MEAN 0.5 HGT_FRAGMENT_SIZE_VARIANCE 0", "", "one site"),
        ("ENABLE_HGT 1 HGT_COMPETENCE_P 1 HGT_MAX_FRAGMENTS_PER_CELL 999999", "", "2 GB"),
    ],
)
def test_gene_transfer_that_cannot_run_is_refused(settings, resource, complaint, tmp_path):
    case = Case(settings, {"environment.cfg": f"RESOURCE remains:{resource}\n"})
    with pytest.raises(AlifelabError, match=complaint):
        alifelab.load(write_folder(case, tmp_path))


def test_the_old_name_of_explode_gives_the_same_run(tmp_path):
    def after(name):
        case = cases.mixed(name, [name, "m" * 40], "KABOOM_PROB 0.5", "")
        world = load_case(case, tmp_path / name).step(20)
        return world.take_tallies("kabooms", "kaboom_kills"), world.occupied_cells().tolist()

    (kabooms, kills), cells = after("explode3")
    assert kabooms and kills
    assert after("kazi3") == ([kabooms, kills], cells)
