"""Named ancestors, and resources on regions."""

import csv

import numpy as np
import pytest
from avida_folders import ANCESTOR, DOES_NOT, make_folder

import alifelab
from alifelab.core.errors import AlifelabError
from alifelab.core.run import stats_text
from alifelab.worlds.avida.environment.definitions import supplied
from alifelab.worlds.avida.environment.regions import PLACES, Region
from alifelab.worlds.avida.model.ancestors import Ancestor, ancestor_cells


def dish(*ancestors, width=12, height=8, **settings):
    placed = [{"sequence": ANCESTOR} | each for each in ancestors]
    settings = {"events": [], "ancestors": placed, "WORLD_X": width, "WORLD_Y": height} | settings
    return alifelab.load("avida/default", settings, seed=1)


def test_each_ancestors_descendants_are_counted_and_coloured_by_name(tmp_path):
    names = [f"strain {number}" for number in range(11)] + ['=a, "b"']
    world = dish(*({"name": name} for name in names), {"name": names[0], "x": 0, "y": 0})
    assert world.cell(0, 0)["ancestor"] == names[0]
    assert [world.row()[f"descendants_{name}"] for name in names] == [2] + [1] * 11
    world.inject(ANCESTOR, 95, lineage_label=2)
    row, everyone = world.step(40).row(), world.population()
    assert row["organisms"] > 50
    inks, picture = dict(world.legend("lineage").named), world.picture("lineage").reshape(-1, 3)
    assert list(inks) == [*names, "2"]
    assert len({ink.tobytes() for ink in inks.values()}) == 13
    for name in names:
        cells = everyone.filter(ancestor=name)["cell"].to_numpy()
        assert row[f"descendants_{name}"] == len(cells)
        assert (picture[cells] == inks[name]).all()
    assert (row["ancestor_2"], row["ancestor_other"]) == (len(everyone.filter(ancestor="")), 0)
    assert next(csv.reader(stats_text(world).splitlines())) == list(row)
    world.save(tmp_path / "saved.npz")
    assert alifelab.load(tmp_path / "saved.npz").step(9).row() == world.step(9).row()


@pytest.mark.parametrize(
    ("count", "width", "height", "places"),
    [
        (1, 30, 30, [(15, 15)]),
        (2, 30, 30, [(15, 7), (15, 22)]),
        (2, 40, 30, [(10, 15), (30, 15)]),
        (3, 30, 30, [(10, 7), (10, 22), (20, 15)]),
        (4, 30, 30, [(6, 6), (24, 6), (6, 24), (24, 24)]),
        (7, 61, 31, [(10, 7), (30, 7), (50, 7), (10, 22), (30, 22), (50, 22), (20, 15)]),
    ],
)
def test_those_without_a_place_stand_where_avida_ed_puts_them(count, width, height, places):
    cells = ancestor_cells([Ancestor(name="a", sequence=ANCESTOR)] * count, width, height)
    assert cells == [y * width + x for x, y in places]


def test_any_number_have_cells_of_their_own():
    for count in range(1, 120):
        cells = ancestor_cells([Ancestor(name="a", sequence=ANCESTOR)] * count, 31, 20)
        assert len(set(cells) & set(range(31 * 20))) == count


@pytest.mark.parametrize(
    ("ancestor", "message"),
    [
        ({"name": "far", "x": 12, "y": 0}, "far is at x 12, y 0, outside a world of 12 x 8"),
        ({"name": "half", "x": 1}, "both x and y"),
        ({"name": "two\nlines"}, "one line"),
        ({"name": "odd", "sequence": "ABC" * 9}, "the ancestor odd"),
    ],
)
def test_a_bad_ancestor_is_refused(ancestor, message):
    with pytest.raises(AlifelabError, match=message):
        dish(ancestor)


def test_a_run_is_planned_to_its_pause():
    world = dish({"name": "a"}, pause_at=7)
    assert world.planned_steps() == world.step(7).planned_steps() == 7
    assert world.step().planned_steps() is None


def stocked(path, width, height, environment):
    make_folder(path, f"u begin InjectSequence {ANCESTOR}", WORLD_X=width, WORLD_Y=height)
    (path / "environment.cfg").write_text(environment)
    return alifelab.load(path, seed=1)


def test_a_resource_flows_in_its_cellbox_as_in_a_world_of_that_size(tmp_path):
    flows = "RESOURCE food:geometry=grid:xgravity=0.2:ygravity=-0.1:ydiffuse=0.5"
    small = stocked(tmp_path, 4, 3, f"{flows}\nCELL food:3:initial=90:inflow=2")
    lines = f"{flows}:cellbox=2,1,4,3\nCELL food:12:initial=90:inflow=2\nCELL food:0:initial=5"
    expected = np.zeros((6, 7))
    expected[0, 0], expected[1:4, 2:6] = 5, small.step(9).resource("food").reshape(3, 4)
    assert (expected[1:4, 2:6] > 0).all()
    assert stocked(tmp_path, 7, 6, lines).step(9).resource("food") == pytest.approx(
        expected.ravel()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("geometry=grid:cellbox=3,0,3,2", "reaches outside a world of 5 x 5"),
        ("geometry=grid:cellbox=0,0,2", "line 1: cellbox takes x,y,width,height"),
        ("geometry=grid:cellbox=0,0,0,2", "a width and height from 1"),
        ("geometry=torus:cellbox=0,0,2,2", "not supported with geometry=torus"),
    ],
)
def test_a_bad_cellbox_is_refused(tmp_path, options, message):
    with pytest.raises(AlifelabError, match=message):
        stocked(tmp_path, 5, 5, f"RESOURCE food:{options}")


def test_a_global_resource_pays_only_within_its_cellbox(tmp_path):
    reaction = "REACTION NOT not process:resource=food:type=pow requisite:max_count=1"
    world = stocked(tmp_path, 9, 9, f"RESOURCE food:initial=999:cellbox=0,4,9,5\n{reaction}")
    for cell in (8, 80):
        world.inject(DOES_NOT, cell)
    world.set(COPY_MUT_PROB=0, DIVIDE_INS_PROB=0, DIVIDE_DEL_PROB=0).step(14)
    assert world.cell(8, 8)["merit"] == 2 * world.cell(8, 0)["merit"]


def test_quarters_and_halves_tile_a_world_of_any_size():
    for width, height in [(30, 30), (7, 5), (1, 2)]:
        times = np.zeros((height, width), int)
        for place in PLACES:
            x, y, columns, rows = Region(place=place).box(width, height)
            times[y : y + rows, x : x + columns] += 1
        assert (times == 4).all()


def test_a_region_is_stocked_cell_by_cell_and_eaten_only_there():
    food, eating = supplied("not", 1, Region(place="right", initial=3))
    rain, _ = supplied("or", 3, Region(place="top", inflow=2, outflow=0.5), diffuses=True)
    eaters = [{"name": "a", "sequence": DOES_NOT, "x": x, "y": 4} for x in (0, 11)]
    world = dish(*eaters, resources=[food, rain], reactions=[eating]).step(2)
    left = np.tile([0.0] * 6 + [3.0] * 6, (8, 1))
    left[4, 11] = 2
    assert world.resource("not_right").tolist() == left.ravel().tolist()
    assert world.row()["resource_not_right"] == 3 * 48 - 1
    assert world.step(40).resource("or_top") == pytest.approx([4] * 48 + [0] * 48)
