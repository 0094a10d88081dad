"""The files on the tasks and reactions of demes and of their organisms."""

import math
from functools import partial

import numpy as np

from alifelab.core.kernels import Array
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.actions.selection import DEME_WORK
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.features.demes.actions import check_needs
from alifelab.worlds.avida.features.demes.reporting import (
    declare,
    demes_of,
)
from alifelab.worlds.avida.features.demes.state import INHERITED
from alifelab.worlds.avida.reports.printing import add_row
from alifelab.worlds.avida.reports.view import Columns, Table, View

_NEXT = "First column gives the current update, next columns give the number"
_FURTHER = "First column gives the current update, all further columns give the number"
_PERFORMERS = "of organisms that have the particular task as a component of their merit"
_PERFORMANCES = "of times a task has contributed to the merit of all organisms"
_IN_DEME, _AT_DIVIDE = "in a particular deme", "in a particular deme when the deme last divided."


Figures = tuple[list[str], Array]  # Labels, and a row of values for each deme.


def _labels(view: View, of_reactions: bool) -> tuple[list[str], slice]:
    """Also return where their counts are, in a row that ends with tasks and then reactions."""
    setup = view.population.setup
    if of_reactions:
        return [reaction.name for reaction in setup.reactions], slice(len(setup.tasks), None)
    return [TASKS[task].title for task in setup.tasks], slice(len(setup.tasks))


def _work(view: View, of_reactions: bool = False) -> Figures:
    check_needs(view.population, DEME_WORK)
    labels, columns = _labels(view, of_reactions)
    return labels, demes_of(view).own.parents_work[:, columns]


def _work_so_far(view: View) -> Figures:
    check_needs(view.population, DEME_WORK)
    labels, columns = _labels(view, False)
    return labels, demes_of(view).work()[:, columns]


def _own_tasks(view: View, of_reactions: bool) -> Columns:
    """A deme performs tasks itself only with the experimental CPU."""
    labels = _labels(view, of_reactions)[0]
    return _of_each(
        view, (labels, np.zeros((view.population.setup.config.demes, len(labels)), int))
    )


def _census(view: View, of_reactions: bool = False, *, performers: bool = False) -> Figures:
    labels, columns = _labels(view, of_reactions)
    first = 0 if performers else len(view.population.setup.tasks)
    return labels, demes_of(view).own.censuses[:, INHERITED, first:][:, columns]


def _of_each(view: View, figures: Figures, most: float = math.inf) -> Columns:
    labels, counts = figures
    cells = np.ndenumerate(counts)
    return [("Update", view.update), *((f"{d}.{labels[i]}", min(n, most)) for (d, i), n in cells)]


@np.errstate(divide="ignore", invalid="ignore")
def _per_occupied(view: View, of_reactions: bool) -> Columns:
    """Avida starts each task's sum from the number of tasks."""
    labels, counts = _work(view, of_reactions)
    counts = counts[demes_of(view).own.records["living"] > 0]
    sums = counts.sum(axis=0) + (0 if of_reactions else len(labels))
    return [("Update", view.update), *zip(labels, sums / len(counts), strict=True)]


def _average_work(view: View, kind: str) -> Table:
    """Of all demes, or of those that are "treatable" or "untreatable"."""
    labels, counts = _work(view)
    is_treatable = demes_of(view).own.records["is_treatable"] != 0
    chosen = counts[is_treatable == (kind == "treatable")] if kind else counts
    means = chosen.mean(axis=0) if len(chosen) else np.full(len(labels), math.nan)
    return Table(
        f"Avida average tasks data for {kind} demes" if kind else "Avida average deme tasks data",
        lambda view: [("Update", view.update), *zip(labels, means, strict=True)],
        (
            "First column is the update, remaining columns are the average number of times",
            f"each task has been executed by {kind or 'the'} demes",
            f"Data based on {len(counts)} demes and {len(labels)} tasks",
        ),
    )


def _write_average_work(kind: str, view: View, data: OutputFolder, name: str, stamp: str) -> None:
    add_row(_average_work(view, kind), view, data, name, stamp)


declare(
    "deme_current_tasks",
    "PrintDemeCurrentTaskExeData",
    "deme_cur_task_exe.dat",
    Table(
        "Avida deme current task exe data",
        lambda view: _of_each(view, _work_so_far(view)),
        (
            "First column gives update number, next columns give the number",
            "of times a given task has been executed in a given deme by",
            "some organism in that deme.",
        ),
    ),
    "each task's performances in each deme's present life",
    needs=DEME_WORK,
)
declare(
    "demes_tasks",
    "PrintDemesTasksData",
    "demes_tasks.dat",
    Table("Avida current tasks done by each deme", partial(_own_tasks, of_reactions=False)),
    "the tasks that each deme has performed as a whole. They are always 0",
)
declare(
    "demes_reactions",
    "PrintDemesReactionsData",
    "demes_reactions.dat",
    Table("Avida current reactions done by each deme", partial(_own_tasks, of_reactions=True)),
    "the reactions that each deme has triggered as a whole. They are always 0",
)
declare(
    "deme_org_tasks",
    "PrintDemeOrgTasksData",
    "deme_org_tasks.dat",
    Table(
        "Avida deme org tasks data",
        lambda view: _of_each(view, _census(view, performers=True)),
        (_NEXT, _PERFORMERS, _AT_DIVIDE),
    ),
    "how many of each deme's organisms performed each task, as counted at an earlier replication",
)
declare(
    "deme_org_tasks_exe",
    "PrintDemeOrgTasksExeData",
    "deme_org_tasks_exe.dat",
    Table(
        "Avida deme org tasks exe data",
        lambda view: _of_each(view, _census(view)),
        (_NEXT, _PERFORMANCES, _AT_DIVIDE),
    ),
    "each task's performances by each deme's organisms, as counted at an earlier replication",
)
declare(
    "deme_org_reactions",
    "PrintDemeOrgReactionData",
    "deme_org_reactions.dat",
    Table(
        "Avida deme org reactions data",
        lambda view: _of_each(view, _census(view, True)),
        (_FURTHER, "of currently living organisms each reaction has affected", _AT_DIVIDE),
    ),
    "how often each deme's organisms triggered each reaction, as counted at an earlier replication",
)
declare(
    "per_deme_tasks",
    "PrintPerDemeTasksData",
    "per_deme_tasks.dat",
    Table(
        "Avida deme tasks data",
        lambda view: _of_each(view, _work(view), most=1),
        (_NEXT, _PERFORMERS, _IN_DEME),
    ),
    "whether each task was performed in the life of each deme's parent",
    needs=DEME_WORK,
)
declare(
    "per_deme_tasks_exe",
    "PrintPerDemeTasksExeData",
    "per_deme_tasks_exe.dat",
    Table(
        "Avida deme tasks exe data",
        lambda view: _of_each(view, _work(view)),
        (_NEXT, _PERFORMANCES, _IN_DEME),
    ),
    "each task's performances in the life of each deme's parent",
    needs=DEME_WORK,
)
declare(
    "per_deme_reactions",
    "PrintPerDemeReactionData",
    "per_deme_reactions.dat",
    Table(
        "Avida deme reactions data",
        lambda view: _of_each(view, _work(view, True)),
        (_FURTHER, "of currently living organisms each reaction has affected."),
    ),
    "how often each reaction was triggered in the life of each deme's parent",
    needs=DEME_WORK,
)
declare(
    "deme_tasks_exe",
    "PrintDemeTasksExeData",
    "deme_tasks_exe.dat",
    Table(
        "Avida deme tasks exe data",
        lambda view: _per_occupied(view, False),
        (
            _NEXT,
            "of times per deme that a given task counted as a component of an",
            "organisms's merit during the lifetime of the deme",
        ),
    ),
    "each task's performances in the life of a deme's parent, as a mean over the occupied "
    "demes. As in Avida, each sum starts from the number of tasks",
    needs=DEME_WORK,
)
declare(
    "deme_reactions",
    "PrintDemeReactionData",
    "deme_reactions.dat",
    Table(
        "Avida deme reactions data",
        lambda view: _per_occupied(view, True),
        (_FURTHER, "of times each reaction has affected a deme."),
    ),
    "how often each reaction was triggered in the life of a deme's parent, as a mean over the "
    "occupied demes",
    needs=DEME_WORK,
)
declare(
    "deme_average_tasks_exe",
    "PrintAvgDemeTasksExeData",
    "avg_deme_tasks_exe.dat",
    partial(_write_average_work, ""),
    "each task's performances in the life of a deme's parent, as a mean over all demes",
    needs=DEME_WORK,
)
declare(
    "treatable_tasks_exe",
    "PrintAvgTreatableDemeTasksExeData",
    "avg_treatable_deme_tasks_exe.dat",
    partial(_write_average_work, "treatable"),
    "the means of PrintAvgDemeTasksExeData, for the treatable demes",
    needs=DEME_WORK,
)
declare(
    "untreatable_tasks_exe",
    "PrintAvgUntreatableDemeTasksExeData",
    "avg_untreatable_deme_tasks_exe.dat",
    partial(_write_average_work, "untreatable"),
    "the means of PrintAvgDemeTasksExeData, for the demes that are not treatable",
    needs=DEME_WORK,
)
