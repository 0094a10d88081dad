"""Cases for the Print and Dump actions.

Record them with `python -m avida.recorded.report_cases PATH/TO/avida`, run in tests/.
"""

import sys
from pathlib import Path

from avida.recorded.cases import (
    ANCESTOR,
    MIXED_REWARDS,
    WORKER,
    alone,
    competition,
    population,
    side_by_side,
)
from avida.recorded.harness import HERE, record

RESULTS = HERE / "report_results.json.xz"
TABLES = [
    f"Print{name}Data"
    for name in (
        "Variance",
        "Error",
        "Totals",
        "TasksExe",
        "TasksQual",
        "Reaction",
        "Phenotype",
        "Instruction",
    )
]
GRIDS = ["DumpTaskGrid", "DumpFitnessGrid", "DumpGenotypeGrid", "DumpClassificationIDGrid"]
RESOURCES = """\
RESOURCE pool:initial=3:inflow=0.5:outflow=0.05
RESOURCE spring:geometry=grid:initial=9:inflow=7:outflow=0.1:inflowx1=0:inflowx2=0:inflowy1=1\
:inflowy2=1:outflowx1=2:outflowx2=2:outflowy1=0:outflowy2=3:xdiffuse=0.5
RESOURCE drift:geometry=torus:inflow=4:inflowx1=1:inflowx2=2:inflowy1=0:inflowy2=0:ygravity=0.3
REACTION NOT not process:value=1:type=pow requisite:max_count=1
"""
MIXTURE = f"""\
u begin InjectSequence {WORKER} 0 3 -1 4
u begin InjectSequence {WORKER.replace("y", "m", 2)} 3 5 500 9
u begin InjectSequence {WORKER[:40] + WORKER[40:].replace("y", "m", 1)} 5 6
"""
UPHEAVAL = f"u 21 KillRectangle 0 0 1 0\nu 42 InjectSequence {ANCESTOR} 2 5 70 3"


def printing(case, timing, actions):
    """Add the actions after the case's own events."""
    case.files["events.cfg"] += "".join(f"{timing} {action}\n" for action in actions)
    case.unchecked += r"|(variance|error)\.dat 14"
    return case


def _new_tasks(case, timing):
    """Avida also counts what its test CPU does for an injection, so that is cleared first."""
    case.unchecked += r"|cleared \d+"
    return printing(
        printing(case, "u begin", ["PrintNewTasksData cleared"]), timing, ["PrintNewTasksData"]
    )


def _rewarding(case, environment):
    case.files["environment.cfg"] = environment
    return case


def _long(case):
    case.files["events.cfg"] = case.files["events.cfg"].replace("u 60 Exit", "u 600 Exit")
    return case


EXACT = {
    "a mixture": printing(side_by_side(MIXTURE), "u 0:7", TABLES + GRIDS),
    "shared tasks, done often": printing(
        _rewarding(side_by_side(MIXTURE), MIXED_REWARDS), "u 0:7", TABLES + GRIDS
    ),
    "after events of the same update": printing(
        side_by_side(MIXTURE + UPHEAVAL, "u 1:20"), "u 0:21", TABLES + GRIDS
    ),
    "new tasks": _new_tasks(side_by_side(MIXTURE + "u 5 KillRectangle 0 0 1 0"), "u 0:2"),
    "before the first update": printing(alone(), "u begin", TABLES[:-1] + GRIDS[1:]),
    "no tasks": printing(_rewarding(alone(), ""), "u 0:20", TABLES + GRIDS),
    "hundreds of genomes": printing(competition(""), "u 0:30", TABLES + GRIDS),
    "the rate of replication": printing(_long(alone(timing="u 0:300")), "u 450:50", TABLES[:2]),
    "other names": printing(
        alone(),
        "u 10:20",
        [
            "PrintVarianceData v",
            "PrintInstructionData i heads_default",
            "DumpFitnessGrid f",
            "DumpClassificationIDGrid c genotype",
        ],
    ),
    "the dominant genotype": printing(
        side_by_side(f"u 15 InjectSequence {WORKER} 0 6"),
        "u 10:10",
        ["PrintDominantGenotype best.org"],
    ),
    "resources": printing(
        _rewarding(side_by_side("", "u 0:15", rows=4), RESOURCES),
        "u 0:20",
        ["PrintSpatialResources", "DumpMaxResGrid most", "PrintResourceData unmapped.dat 0"],
    ),
}
# Before update 60 fitnesses can all be equal, and Avida then prints its rounding errors.
STATISTICAL = {"evolving": _new_tasks(printing(population(side=8), "u 60:45", TABLES), "u 60:45")}

if __name__ == "__main__":
    record(RESULTS, EXACT, STATISTICAL, Path(sys.argv[1]).resolve())
