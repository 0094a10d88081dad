"""Means and proportions over replicates, with 95% confidence intervals."""

import functools
import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import polars

from alifelab.core.kernels import Array
from alifelab.experiments.study import Outcome, outcome_fault

_LEVEL = 0.95
_MOST_POINTS = 200


class Count(NamedTuple):
    hits: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's score interval for the proportion."""
        z, (hits, total) = NormalDist().inv_cdf((1 + _LEVEL) / 2), self
        centre = (hits + z * z / 2) / (total + z * z)
        reach = z * math.sqrt(hits * (total - hits) / total + z * z / 4) / (total + z * z)
        return max(centre - reach, 0), min(centre + reach, 1)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.hits} of {self.total} ({low:.0%} to {high:.0%})"


class Band(NamedTuple):
    """A statistic's mean and interval at some steps, the last of which is the end."""

    steps: Array
    mean: Array
    low: Array
    high: Array


@functools.cache
def t_quantile(degrees: int) -> float:
    """Student's t for _LEVEL. With t = sqrt(degrees) tan a, the density is a power of cos a."""
    if degrees < 1:
        return math.nan
    edges = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(degrees)), 4001)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (degrees - 1))
    return math.sqrt(degrees) * math.tan(np.interp(_LEVEL * mass[-1], mass, edges[1:]))


def count_outcome(series: polars.LazyFrame, outcome: Outcome) -> dict[str, Count]:
    """Return a count for each treatment that has the statistic."""
    known = [name for name, kind in series.collect_schema().items() if kind.is_numeric()]
    if outcome.statistic not in known:
        if series.head(1).collect().is_empty():  # Every replicate has failed.
            return {}
        raise outcome_fault(outcome.statistic, known)
    above = polars.col(outcome.statistic).cast(polars.Float64).fill_nan(-math.inf) > outcome.above
    each = series.group_by("treatment", "replicate").agg(
        hit=above.max() if outcome.ever else above.last()
    )
    counts = each.drop_nulls().group_by("treatment").agg(polars.col("hit").sum(), polars.len())
    return {name: Count(hits, total) for name, hits, total in counts.collect().rows()}


def bands(
    series: polars.LazyFrame, ends: polars.DataFrame, names: Sequence[str]
) -> dict[str, Band]:
    """Summarize one treatment, given its rows of the series and of the results.

    A replicate that has ended keeps its last values. Leaving it out would show only survivors.
    """
    longest = ends.sort("step").row(-1, named=True)
    recorded = series.filter(replicate=longest["replicate"]).select("step").collect()["step"]
    thinned = recorded.gather_every(math.ceil(len(recorded) / _MOST_POINTS))
    steps = polars.DataFrame({"step": sorted({*thinned, longest["step"]})}).lazy()
    columns = ["step", *names]
    over = ends.lazy().select(*names, end="step").join(steps, how="cross")
    rows = polars.concat(
        [
            series.join(steps, "step", "semi").select(columns),
            over.filter(polars.col("step") > polars.col("end")).select(columns),
        ]
    )
    values = polars.col(names).cast(polars.Float64).fill_nan(None)
    measures = {
        "mean": values.mean(),
        "std": values.std(),
        "n": values.count(),
        "min": values.min(),
    }
    table = (
        rows.group_by("step")
        .agg(each.name.prefix(f"{label}:") for label, each in measures.items())
        .sort("step")
        .collect()
    )
    found = {}
    for name in names:
        mean, spread, count, least = (table[f"{label}:{name}"].to_numpy() for label in measures)
        if (known := count > 0).any():
            reach = [t_quantile(n - 1) for n in count.tolist()] * spread / np.sqrt(count + ~known)
            low = np.maximum(mean - reach, 0 if least[known].min() >= 0 else -math.inf)
            parts = (table["step"].to_numpy(), mean, low, mean + reach)
            found[name] = Band(*(part[known] for part in parts))
    return found
