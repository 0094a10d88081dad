"""Corners in which Avida does what its documentation would not lead one to expect.

After changing a case, run `python -m avida.recorded.corners.quirks PATH/TO/avida` in tests/.
"""

import sys
from pathlib import Path

from avida.recorded import parasite_cases
from avida.recorded.cases import EXACTLY, NAMES, WORKER, alone, instruction_set, side_by_side
from avida.recorded.harness import Case, record, results_of
from avida.recorded.research_cases import REPRO_WORKER, WIDER_SET

SHORT = "wzcagcyopcuybcccccccccccccccccccccccccccczvfcaxgab"  # It performs NOT.
EAT = "REACTION NOT not process:resource=food:value=1:type=pow:frac=0.01\n"
SMALL_TRANSSMT = "INSTSET small:hw_type=2\n" + "".join(
    f"INST {name}\n"
    for name in "Nop-A Nop-B Nop-C Nop-D IO SetMemory Head-Move Inst-Write Divide".split()
)


def _named(files):
    return {name.replace("__", "-").replace("_", "."): text for name, text in files.items()}


def world(settings, events, updates, environment=None, **files):
    """`|` parts the events. The counts and averages are printed halfway and at the end."""
    every = f"u {updates // 2}:{updates // 2}"
    ending = f"{every} PrintCountData\n{every} PrintAverageData\nu {updates} Exit\n"
    files = _named(files)
    files["events.cfg"] = events.replace(" | ", "\n") + f"\n{ending}"
    return Case(settings, files | ({"environment.cfg": environment} if environment else {}))


def script(commands, settings="", **files):
    return Case(f"ANALYZE_MODE 1 {settings}", {"analyze.cfg": commands, **_named(files)})


def demes(settings, events, updates, size=(4, 8, 2)):
    shape = "WORLD_X {} WORLD_Y {} NUM_DEMES {}".format(*size)
    start = f"u begin InjectDemes default-heads.org | {events}"
    return world(f"{shape} {settings}", start, updates)


def resources(environment, events):
    case = side_by_side(f"{events}\nu 0:4 PrintSpatialResources")
    case.files["environment.cfg"] = environment + EAT
    return case


def lone(settings, sequence):
    prints = "u 0 PrintDominantGenotype\nu 5:5 PrintTasksQualData\nu 5:5 PrintTasksData\n"
    events = {"events.cfg": f"i InjectSequence {sequence}\n{prints}u 15 Exit\n"}
    return parasite_cases.transsmt(f"{EXACTLY} WORLD_X 1 WORLD_Y 1 {settings}", events)


def mutants(settings, events):
    start = f"u begin InjectSequence {SHORT} 0 36 | {events}"
    return world(f"WORLD_X 6 WORLD_Y 6 COPY_MUT_PROB 0.02 {settings}", start, 30)


def ageing(settings, events, updates=40):
    """Each nand ages an organism by 9 more cycles. WORKER executes many, and SHORT only one."""
    start = f"i InjectSequence {SHORT} 0 18 100 | i InjectSequence {WORKER} 18 36 100 | {events}"
    names = [name + ":addl_time_cost=9" * (name == "nand") for name in NAMES]
    return world(
        f"WORLD_X 6 WORLD_Y 6 SPECULATIVE 0 {settings}",
        start,
        updates,
        "REACTION NOT not process:value=0:type=add\nREACTION OR or process:value=0:type=add\n",
        instset__heads_cfg=instruction_set(names),
    )


def in_the_older_format():
    columns = "id parent_id num_cpus total_cpus length merit gest_time update_born depth sequence"
    rows = [f"7 -1 4 9 50 40 200 3 5 {SHORT}", f"9 7 5 9 51 40 200 6 6 {SHORT[:20]}m{SHORT[20:]}"]
    case = side_by_side("u begin LoadPopulation old.pop", "u 4:4", "BIRTH_METHOD 5")
    case.files["old.pop"] = f"#filetype genotype_data\n#format {columns}\n" + "\n".join([*rows, ""])
    case.unchecked += "|.*spop 19"  # A newborn's place in the round of turns can differ by a cycle.
    return case


EXACT = {
    "a population in the older format": in_the_older_format(),
    "every update, by generations": alone(timing="g begin:all:end"),
    "every update, from before the first until it": alone(timing="u begin:all:0"),
    "a deme's last injection is its germ": world(
        f"{EXACTLY} WORLD_X 1 WORLD_Y 6 NUM_DEMES 2 DEMES_USE_GERMLINE 2 DEMES_SEED_METHOD 1 "
        "GERMLINE_COPY_MUT 0 GERMLINE_INS_MUT 0 GERMLINE_DEL_MUT 0",
        f"i InjectSequence {SHORT} 0 6 | i InjectSequence {WORKER} 1 | i InjectSequence {WORKER} 4 "
        "| u 0 InjectWholeGenomeDuplications | u 0 ReplicateDemes all",
        2,
    ),
    "a CELL line comes first": resources("CELL food:4:initial=1\nRESOURCE food:inflow=10\n", ""),
    "SetResource after a CELL line": resources(
        "CELL food:4:initial=1\nCELL light:2:initial=3\nRESOURCE air:geometry=grid light\n"
        "CELL water:1:initial=5\nRESOURCE water\n",
        "u 5 SetResource light 90\nu 13 SetResource water 18",
    ),
    "resources flow through skipped updates": resources(
        "RESOURCE food:geometry=grid:inflow=9:inflowx1=1:inflowy1=1\n",
        "u 5 LoadPopulation saved.spop 15",
    ),
    "no reward as TransSMT divides": script(
        "LOAD_SEQUENCE eefbgchhhhhhhhhi\nRECALC\nDETAIL detail.dat merit fitness task.0\n",
        "MIN_COPIED_LINES 0 MIN_EXE_LINES 0",
        instset__heads_cfg=SMALL_TRANSSMT,
        environment_cfg="REACTION ECHO echo process:value=3:type=pow requisite:divide_only=1\n",
    ),
    "empty resource bins": script(
        f"LOAD_SEQUENCE {SHORT}\nRECALC\nPRINT ./data/ a.gen\nTRACE ./data/\n",
        "USE_RESOURCE_BINS 1",
        environment_cfg=f"RESOURCE food:initial=50 waste\n{EAT}",
    ),
    "a living genotype is not tested again": side_by_side(
        f"u 1 InjectSequence {WORKER} 0 1\nu 2 SetReactionValue EQU 1\n"
        f"u 4 InjectSequence {WORKER} 1 2\nu 40 KillRectangle 0 0 1 0\n"
        f"u 43 InjectSequence {WORKER} 0 2"
    ),
    "old organisms count while founders arrive": world(
        f"{EXACTLY} WORLD_X 2 WORLD_Y 8 NUM_DEMES 4 DEMES_PARTITION_INTERVAL 2 DEMES_SEED_METHOD 1",
        f"i InjectSequence {WORKER} 8 16 | i InjectSequence {SHORT} | u 0 ReplicateDeme",
        2,
    ),
    "merit without offspring": lone(
        "MERIT_INC_APPLY_IMMEDIATE 1 REQUIRE_SINGLE_REACTION 30", parasite_cases.HOST
    ),
    "Inject records tasks, without their quality": lone(
        "MAX_CPU_THREADS 2 INJECT_RESETS_TASKS 1", parasite_cases.PARASITE
    ),
    "a divide outside its habitat measures nothing": alone("REQUIRED_PREY_HABITAT 4"),
    "THRESHOLD is read once": side_by_side(
        f"u 1 SetConfig THRESHOLD 1\nu 2 InjectSequence {WORKER} 0 2"
    ),
}

STATISTICAL = {
    "SetConfig cannot start the tests of mutants": mutants(
        "", "u 1 SetConfig REVERT_FATAL 1 | u 1 SetConfig STERILIZE_NEUTRAL 1"
    ),
    "nor those of parents": mutants("REVERT_FATAL 1", "u 1 SetConfig STERILIZE_NEUTRAL 1"),
    "nor stop them": mutants(
        "REVERT_FATAL 1",
        "u 0 SetConfig REVERT_FATAL 0 | u 2 SetConfig REVERT_NEUTRAL 1",
    ),
    "a repro that fails still mutates the parent": world(
        "WORLD_X 6 WORLD_Y 6 MIN_CYCLES 120 PARENT_INS_PROB 0.02",
        f"u begin InjectSequence {REPRO_WORKER} 0 20",
        20,
        instset__heads_cfg=WIDER_SET["instset-heads.cfg"],
    ),
    **{
        f"costs in time decide BIRTH_METHOD {method}": ageing(
            f"{EXACTLY} BIRTH_METHOD {method}", "u 10:10 PrintTasksData"
        )
        for method in (9, 10)
    },
    "costs in time count between tasks": ageing(
        "TASK_SWITCH_PENALTY_TYPE 2", "u 20 PrintIntrinsicTaskSwitchingCostData", 20
    ),
    "costs in time count in judging a parent": ageing(f"{EXACTLY} STERILIZE_BENEFICIAL 1", "", 60),
    # With one number for all, Avida's runs would share their mutations, and be no fair sample.
    "SetRandomSeed": mutants("", "u 0 SetRandomSeed OWN_SEED"),
    "ZeroMuts reaches germlines": demes(
        "DEMES_USE_GERMLINE 1 GERMLINE_COPY_MUT 0.05", "i ZeroMuts | u 5:5 ReplicateDemes all", 24
    ),
    "a germ counts towards a name": demes(
        f"{EXACTLY} DEMES_USE_GERMLINE 2 DEMES_SEED_METHOD 1 DEMES_DIVIDE_METHOD 2 THRESHOLD 2 "
        "GERMLINE_COPY_MUT 0.02",
        "u 5:5 ReplicateDemes all",
        24,
    ),
    "clones stay sterile": demes(
        f"{EXACTLY} DIV_MUT_PROB 0.9 DEATH_METHOD 0 STERILIZE_UNSTABLE 2 ALLOW_PARENT 0",
        "u 20 ResetDemes",
        60,
    ),
    "a clone is judged at its first divide": demes(
        f"{EXACTLY} STERILIZE_DETRIMENTAL 1 STERILIZE_BENEFICIAL 1", "u 2 ResetDemes", 40
    ),
    **{
        f"demes of {width} x {height} in geometry {geometry}": demes(
            f"{EXACTLY} WORLD_GEOMETRY {geometry}",
            "u 15:10 ReplicateDemes corners",
            40,
            (width, 12 * height, 12),
        )
        for geometry, width, height in ((1, 2, 2), (1, 2, 1), (4, 5, 1), (4, 2, 2), (4, 3, 2))
    },
}

if __name__ == "__main__":
    record(results_of(__file__), EXACT, STATISTICAL, Path(sys.argv[1]).resolve())
