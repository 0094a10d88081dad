"""Draw a shipped study's figure in docs/pictures, and print its counts and time as Markdown.

Usage: python docs/make_studies.py lenski2003|flattest DIR
"""

import sys
from pathlib import Path

import polars
from matplotlib.figure import Figure

from alifelab.experiments.charts import colours_for, draw_bands, draw_counts
from alifelab.experiments.folder import RESULTS, TIMINGS, stored_study
from alifelab.experiments.report import estimate

# For each study: the curves' statistics and titles, and then the title of its first outcome.
PANELS = {
    "lenski2003": (
        {"tasks_found": "Tasks performed", "task_equ": "Organisms that perform EQU"},
        "Populations that evolved EQU",
    ),
    "flattest": ({"lineage_1": "The flat lineage's share"}, "Populations that it won"),
}


def main(name: str, folder: Path) -> None:
    study, (titles, outcome_title) = stored_study(folder), PANELS[name]
    counts, curves = estimate(folder, study, polars.read_csv(folder / RESULTS))
    colours = colours_for(list(study.treatments))
    figure = Figure((10, 3.2), layout="constrained")
    *panels, last = figure.subplots(1, len(titles) + 1)
    for axes, (statistic, title) in zip(panels, titles.items(), strict=True):
        draw_bands(axes, curves[statistic], colours, counts=True)
        axes.set_title(title, loc="left", fontsize="medium")
        axes.set_xlabel("update")
    draw_counts(last, counts[0], colours)
    last.set_title(outcome_title, loc="left", fontsize="medium")
    path = Path(__file__).with_name("pictures") / f"{name}.png"
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=100)

    print("| Treatment |", *(f"{outcome.name} |" for outcome in study.outcomes))
    print("|---" * (len(counts) + 1) + "|")
    for treatment in study.treatments:
        print(f"| {treatment} |", *(f"{count[treatment]} |" for count in counts))
    timings = polars.read_csv(folder / TIMINGS).filter(polars.col("replicate") <= study.replicates)
    seconds = timings["cpu_seconds"].sum()
    print(f"\n{seconds / 60:.1f} core-minutes, or {seconds / study.size:.1f} s a replicate.")
    print(f"Wrote {path}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
