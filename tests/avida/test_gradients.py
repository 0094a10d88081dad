"""Gradient resources: what chance makes of them, changing them, and their pictures."""

import numpy as np
import pytest
from avida.recorded import harness
from avida.recorded.corners import gradients

import alifelab
from alifelab.core.errors import AlifelabError

WIDTH, HEIGHT = 31, 27


def path_figures(files):
    """Each has a value for each peak."""
    cells = np.array(harness.rows_of(files["resourceloc.dat"]), int)[:, 1:]
    y, x = np.divmod(cells, WIDTH)
    dx, dy, orbit = np.diff(x, axis=0), np.diff(y, axis=0), np.maximum(abs(x - 15), abs(y - 13))
    measures = {
        "x": x, "y": y, "orbit": orbit, "dx": dx, "dy": dy, "stride": abs(dx) + abs(dy),
        "bend": dx[1:] * dy[:-1] - dy[1:] * dx[:-1],
        "straight": dx[1:] * dx[:-1] + dy[1:] * dy[:-1],
    }  # fmt: skip
    summaries = {"first": lambda it, _: it[0], "least": np.min, "most": np.max, "mean": np.mean}
    return {
        f"{summary} {name}": summarize(values, 0).tolist()
        for name, values in measures.items()
        for summary, summarize in summaries.items()
    }


def shape_figures(files):
    """Each has a value for each map."""
    series = {}
    for update, _, *amounts in harness.rows_of(files["resources.dat"]):
        grid = np.array(amounts, float).reshape(HEIGHT, WIDTH)
        has, (y, x) = grid > 0, np.nonzero(grid)
        figures = {
            "cells": has.sum(), "total": grid.sum(), "top": grid.max(), "x": x.sum(), "y": y.sum(),
            "columns": len(set(x)), "rows": len(set(y)), "middle": has[7:14, 7:14].sum(),
            "side by side": (has[:, 1:] & has[:, :-1]).sum(), "stacked": (has[1:] & has[:-1]).sum(),
            "slanting": (has[1:, 1:] & has[:-1, :-1]).sum(),
        }  # fmt: skip
        for name, value in figures.items():
            series.setdefault(f"{name} at {update}", []).append(round(float(value), 2))
    return series


@pytest.mark.parametrize("name", [*gradients.PATHS, *gradients.SHAPES])
def test_chance_shapes_them_as_in_avida(name):
    figures = path_figures if name in gradients.PATHS else shape_figures
    ours = harness.run((gradients.PATHS | gradients.SHAPES)[name], 1001)
    theirs = harness.recorded(harness.results_of(gradients.__file__))["exact"][name]
    assert not harness.statistical_faults(figures(ours), figures(theirs))


FOOD = "food:peakx=4:peaky=3:height=3:spread=4:plateau=2"


def start(tmp_path, environment, *events, settings=""):
    events = [f"i InjectSequence {gradients.IDLER}", *events]
    lines = "".join(f"GRADIENT_RESOURCE {line}\n" for line in environment.split())
    size = f"WORLD_X 9 WORLD_Y 7 DEATH_METHOD 0 {settings}"
    case = gradients.folder(size, f"{lines}RESOURCE plain:geometry=grid\n", events, "", 100)
    return harness.load_case(case, tmp_path)


@pytest.mark.parametrize(
    ("environment", "event", "message"),
    [
        ("food:hieght=3", "", "line 1: hieght is not supported.*height"),
        ("food:height=-3", "", "line 1: height"),
        ("food:move_a_scaler=4.5", "", "line 1: move_a_scaler"),
        ("food:halo=1:height=5:plateau=1:halo_width=9", "", "line 1: .*halo_width"),
        ("wall:habitat=2:config=3", "", "wall needs a peakx and a peaky"),
        ("wall:habitat=2:count=9000:max_size=9000", "", "2,000,000 blocks"),
        (FOOD, "u 1 SetGradientPlatInflow plain 1", "plain needs to be declared"),
        (FOOD, "u 1 SetGradientResource food:height=1", "needs a line such as"),
        (FOOD, "u 1 ChangeEnvironment GRADIENT_RESOURCE plain", "making a gradient"),
        (FOOD, "u 1 ChangeEnvironment CELL food:3:inflow=1", "food is a gradient"),
        (FOOD, "u 1 SetProbabilisticResource x=9:y=1", "within the world"),
        (FOOD, "u 1 SetProbabilisticResource lambda=0", "greater than 0"),
    ],
)
def test_a_slip_is_named(environment, event, message, tmp_path):
    with pytest.raises(AlifelabError, match=message):
        start(tmp_path, environment, event)


def test_a_peak_without_a_place_draws_a_warning(tmp_path, caplog):
    assert not start(tmp_path, "food:height=3:spread=3:plateau=1").resource("food").any()
    assert "food is outside the world" in caplog.text


def test_walls_that_find_no_room_do_not_hang(tmp_path):
    world = start(tmp_path, "maze:habitat=2:plateau=1:min_size=500:max_size=500")
    assert world.resource("maze").all()


def test_a_setting_reshapes_a_running_gradient(tmp_path):
    world = start(tmp_path, f"{FOOD}:initial=0")
    assert world.set({"resources.0.gradient.plateau_inflow": 0.5}).step(2).resource("food")[31] == 1
    world.set({"resources.0.gradient.peakx": 0, "resources.0.gradient.initial": 2})
    assert world.resource("food")[[27, 31]].tolist() == [2, 3 / 5]


def test_the_table_bounds_each_resource(tmp_path):
    wall = "wall:habitat=2:plateau=1:config=3:peakx=8:peaky=2:min_size=2:max_size=2:resistance=3"
    table = start(tmp_path, f"{FOOD}:spread=2:threshold=0.5 {wall}")._population.parts["gradients"]
    assert table.own.declared[["habitat", "threshold", "resistance"]].tolist() == [
        (0, 0.5, 1), (2, 1, 3), (0, 1, 1),
    ]  # fmt: skip
    assert table.own.present["peak"][0].tolist() == [4, 3]
    assert table.own.present["corner"].tolist() == [[2, 1], [8, 2], [-1, -1]]
    assert table.own.present["far_corner"].tolist() == [[6, 5], [8, 4], [-1, -1]]


def test_dens_shelter_adults_and_paths_shelter_all(tmp_path):
    """Avida calls itself without end where a hazard meets either."""
    lair = "lair:peakx=4:peaky=3:height=9:spread=9:plateau=1"
    shelters = "den:habitat=4:peakx=1:peaky=1:height=1 road:path=1:peakx=5:peaky=5:height=1"
    events = f"i InjectSequence {gradients.IDLER} 0 63", "u 1 SetPredatoryResource lair 1"
    for period, left in ((0, [10, 50]), (1000, [50])):
        world = start(tmp_path, f"{lair} {shelters}", *events, settings=f"JUV_PERIOD {period}")
        assert world.step(3).occupied_cells().tolist() == left


def test_the_landscape_lies_under_the_organisms(tmp_path):
    wall = "wall:habitat=2:plateau=1:config=3:peakx=8:peaky=0:min_size=9:max_size=9"
    world = start(tmp_path, f"{FOOD}:spread=3 {wall} hill:{gradients.HILL}:peakx=0:peaky=6")
    empty = world.picture()
    world.inject(gradients.IDLER, 31)
    picture = world.picture()
    places = (3, 4), (3, 3), (0, 4), (0, 7), (0, 8), (6, 0)
    assert len({tuple(picture[place]) for place in places}) == len(places)
    assert (picture[3, 4] > empty[3, 4]).all() and picture[3, 4].argmax() == 1
    assert (world.picture("genotype")[:, 8] == picture[:, 8]).all()
    assert [name for name, _ in world.legend().named] == ["food", "hill", "wall", "organism"]
    assert world.row()["organisms_on_food"] == 1


def test_a_forged_checkpoint_reaches_no_kernel(tmp_path):
    case = gradients.LAWFUL["gradients"]
    harness.load_case(case, tmp_path).step(7).save(tmp_path / "a.npz")
    arrays = dict(np.load(tmp_path / "a.npz"))
    for name in ("listed", "height", "far_soiled", "corner", "axis", "count", "max_size", "peak"):
        for value in (-(2**50), 2**50):
            forged = {f"gradients.{name}": np.full_like(arrays[f"gradients.{name}"], value)}
            np.savez(tmp_path / "b.npz", **arrays | forged)
            with pytest.raises(AlifelabError, match=name):
                alifelab.load(tmp_path / "b.npz")


def test_damage_takes_its_share_of_the_bins(tmp_path):
    thorns = "thorns:peakx=1:peaky=1:height=1:plateau=1:damage=0.25"
    settings = "USE_RESOURCE_BINS 1 RESOURCE_GIVEN_ON_INJECT 64"
    world = start(tmp_path, thorns, f"i InjectSequence {gradients.IDLER} 10", settings=settings)
    assert world.step(3).traits("bins")[[0, 10], 0].tolist() == [64, 27]
