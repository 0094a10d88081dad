"""Intervals against published tables, and against what they promise."""

import numpy as np
import polars
import pytest

from alifelab.experiments.estimates import Count, bands, count_outcome, t_quantile
from alifelab.experiments.study import Outcome


def test_students_t_agrees_with_the_tables():
    table = {1: 12.706, 2: 4.303, 5: 2.571, 9: 2.262, 30: 2.042, 120: 1.980, 10**6: 1.960}
    assert {degrees: round(t_quantile(degrees), 3) for degrees in table} == table


@pytest.mark.parametrize("hits", [0, 1, 23, 50])
def test_wilsons_limits_are_where_the_score_test_begins_to_reject(hits):
    low, high = Count(hits, 50).interval
    assert low <= hits / 50 <= high + 1e-15 and high - low > 0.07
    for limit in (low, high):
        assert (hits - 50 * limit) ** 2 == pytest.approx(
            3.841459 * 50 * limit * (1 - limit), abs=1e-5
        )


def test_bands_cover_the_true_mean_19_times_in_20():
    names = [f"x{index}" for index in range(20)]
    values = np.random.default_rng(1).normal(size=(20, 4 * 200))
    series = polars.DataFrame(
        {"replicate": np.repeat(range(4), 200), "step": np.tile(range(200), 4)}
        | dict(zip(names, values, strict=True))
    )
    found = bands(series.lazy(), series.filter(step=199), names).values()
    assert np.mean([(band.low < 0) & (band.high > 0) for band in found]) == pytest.approx(
        0.95, 0.01
    )


SERIES = polars.DataFrame(
    [("t", 1, 0, 4), ("t", 1, 10, 8), ("t", 1, 20, 6), ("t", 2, 0, 4), ("t", 2, 7, 0)],
    ["treatment", "replicate", "step", "alive"],
    orient="row",
)


def test_a_replicate_that_died_out_still_counts():
    band = bands(SERIES.lazy(), SERIES[[2, 4]], ["alive"])["alive"]
    assert (band.steps.tolist(), band.mean.tolist()) == ([0, 10, 20], [4, 4, 3])
    assert band.low.tolist() == [4, 0, 0]


@pytest.mark.parametrize(("above", "ever", "hits"), [(0, False, 1), (0, True, 2), (6, False, 0)])
def test_outcomes(above, ever, hits):
    outcome = Outcome(name="", statistic="alive", above=above, ever=ever)
    assert count_outcome(SERIES.lazy(), outcome) == {"t": (hits, 2)}
