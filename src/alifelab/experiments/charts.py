"""Drawing estimates, with a colour for each treatment."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.ticker import PercentFormatter

from alifelab.core.plots import dress
from alifelab.experiments.estimates import Band, Count

# Okabe and Ito's, which stay apart for colour-blind readers.
_DISTINCT = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_LONGEST_LABEL = 40


def colours_for(treatments: Sequence[str]) -> dict[str, str]:
    ramp = map(to_hex, colormaps["turbo"](np.linspace(0.05, 0.95, len(treatments))))
    colours = _DISTINCT if len(treatments) <= len(_DISTINCT) else ramp
    return dict(zip(treatments, colours, strict=False))


def draw_bands(
    axes: Axes, bands: Mapping[str, Band], colours: Mapping[str, str], *, counts: bool
) -> None:
    """`counts` says that these are means of counts or shares."""
    for name, band in bands.items():
        axes.plot(band.steps, band.mean, color=colours[name], linewidth=1.3, label=name)
    dress(axes, np.concatenate([band.mean for band in bands.values()]), counts=counts)
    if axes.get_yscale() == "log":  # A band that reaches 0 has no lower edge to fit.
        axes.set_ylim(bottom=axes.get_ylim()[0], top=axes.get_ylim()[1] * 2)
    for name, band in bands.items():
        axes.fill_between(
            band.steps, band.low, band.high, color=colours[name], alpha=0.18, linewidth=0
        )


def draw_counts(axes: Axes, counts: Mapping[str, Count], colours: Mapping[str, str]) -> None:
    for row, (name, count) in enumerate(counts.items()):
        axes.plot(count.interval, (row, row), color=colours[name], linewidth=2)
        axes.plot(count.hits / count.total, row, "o", color=colours[name], clip_on=False)
    labels = [n if len(n) <= _LONGEST_LABEL else f"…{n[-_LONGEST_LABEL:]}" for n in counts]
    axes.set_yticks(range(len(counts)), labels, parse_math=False)
    dress(axes, np.zeros(1), counts=True)
    axes.set(xlim=(-0.02, 1.02), ylim=(len(counts) - 0.5, -0.5), xticks=np.linspace(0, 1, 5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
