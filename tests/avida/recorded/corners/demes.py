"""Cases for deme resources, germ and soma, and the ways in which demes replicate and compete.

After changing a case, run `python -m avida.recorded.corners.demes PATH/TO/avida` in tests/.
"""

import sys
from pathlib import Path

from avida.recorded.cases import ANCESTOR, EXACTLY, NAMES, NO_MUTATION, instruction_set
from avida.recorded.genomes import executing
from avida.recorded.harness import Case, record, recorded, results_of, sample, statistical_faults

from alifelab.worlds.avida.model.instruction_set import SYMBOLS

OWN = """repro repro-germ-flag if-germ if-soma join-germline exit-germline donate-res-to-deme
    suicide spawn-deme repro_deme point-mut-gs point-mut-rand""".split()
REPRO, FLAG, IF_GERM, IF_SOMA, JOIN, EXIT, DONATE, SUICIDE, SPAWN, _, BY_CASTE, ANYONE = SYMBOLS[
    len(NAMES) : len(NAMES) + len(OWN)
]
NOT, NAND, ORN = "yopcuy", "yycuy", "yycuuy"
NO_GERM_MUTATION = "GERMLINE_COPY_MUT 0 GERMLINE_INS_MUT 0 GERMLINE_DEL_MUT 0"
PLAIN = "".join(
    f"REACTION {task.upper()} {task} process:value=0.1:type=add\n"
    for task in ("not", "nand", "orn")
)
STOCKED = """\
RESOURCE air:initial=500:inflow=30:outflow=0.05
RESOURCE sea:outflow=0.3
RESOURCE food:initial=20:inflow=2:outflow=0.1:deme=true
RESOURCE soil:geometry=torus:initial=40:inflow=5:outflow=0.2:inflowx1=0:inflowy1=0:\\
  outflowx1=2:outflowy1=0:outflowy2=1:xgravity=0.3:ygravity=0.2:deme=1
CELL soil:1,5:initial=7:inflow=1
RESOURCE waste:deme=1
REACTION NOT not process:resource=food:frac=0.2:max=9:product=waste process:resource=air:frac=0.1
REACTION NAND nand process:resource=soil:frac=0.3:max=2:value=0.5:product=food
"""
STILL = """\
RESOURCE food:initial=200:deme=1
REACTION NOT not process:resource=food:max=3.5
REACTION NAND nand process:resource=food:max=2
REACTION ORN orn process
"""
GERMINATING = """\
REACTION NOT not process:germline=1
REACTION NAND nand process:value=3:type=mult:germline=1
REACTION ORN orn process:value=0
"""
SHARING = """\
REACTION NOT not process:value=2:type=pow:deme=0.5 process:value=1:germline=1 requisite:max_count=1
REACTION NAND nand process:value=3:type=mult:deme=0.4 process:value=2:type=pow:germline=1
REACTION ORN orn process:value=2:type=add:deme=1
"""


def body(text, end=REPRO, length=41):
    return f"{text}m".ljust(length, "c") + end  # No nop follows the last output.


def prints(timing, names):
    return "".join(f"{timing} Print{name}\n" for name in f"AverageData CountData {names}".split())


def world(settings, start, events, environment, more=None):
    """`start` has a genome, or None, for each cell."""
    lines = [f"i InjectSequence {each} {cell}" for cell, each in enumerate(start) if each]
    files = {
        "events.cfg": "\n".join([*lines, events]),
        "environment.cfg": environment,
        "instset-heads.cfg": instruction_set([*NAMES, *OWN]),
    }
    return Case(settings, files | (more or {}), r"average.dat 14|deme_average.dat 1[01]")


PAIR = body(f"{NOT}{NAND}{DONATE}"), body(f"{NAND}{ORN}{NOT}{NOT}", length=52)


def two(settings, events, reports, genomes=PAIR, environment=PLAIN, files=None):
    """Two demes of 4 x 2 cells. Turns, founders and stillbirths leave nothing to chance."""
    fixed = "SLICING_METHOD 0 BIRTH_METHOD 12 DEATH_METHOD 0 DEMES_REPLICATE_SIZE 4"
    fixed += f" DEMES_ORGANISM_SELECTION 1 DEMES_ORGANISM_PLACEMENT 3 {NO_GERM_MUTATION}"
    shape = f"WORLD_X 4 WORLD_Y 4 NUM_DEMES 2 AVE_TIME_SLICE 10 {EXACTLY}"
    tables = prints("u 0:3", f"DemeAverageData DemeReplicationData {reports}")
    one, other = genomes
    start = [one, one, other, None, body(ORN), None, None, None, other, None, body(""), other, one]
    if environment.startswith(STOCKED[:30]):  # With empty cells, its flow is timed less exactly.
        start = [each or one for each in (*start, None, None, None)]
        fixed += " BIRTH_METHOD 3 ALLOW_PARENT 0 DEMES_REPLICATE_SIZE 8"
    events = f"{events}\n{tables}u 60 Exit\n"
    return world(f"{shape} {fixed} {settings}", start, events, environment, files)


MIXED = (PAIR[0], body(""), body(ORN), PAIR[1])


def several(settings, events, reports="", genomes=MIXED, environment=PLAIN):
    """Four demes of 3 x 3 cells."""
    shape = f"WORLD_X 3 WORLD_Y 12 NUM_DEMES 4 SPECULATIVE 0 {NO_MUTATION}"
    tables = prints("u 20:20", f"TasksData DemeReplicationData DemeFitnessData {reports}")
    start = [each for genome in genomes for each in (genome, *[None] * 8)]
    return world(f"{shape} {settings}", start, f"{events}\n{tables}u 40 Exit\n", environment)


def without_counts(case):
    """Avida goes on counting, in their genotypes, those that DEMES_DIVIDE_METHOD 4 kills."""
    case.files["events.cfg"] = case.files["events.cfg"].replace(
        "CountData", "CurrentMeanDemeDensity"
    )
    return case


LEVELS = "ResourceData DemeResourceStats DemeGlobalResources"
CASTES = "DemeGermlineSequestration DemeOrgGermlineSequestration DemeGermResourcesData"
LABOUR = "DemeReactionDiversityReplicationData"
WINNERS = "WinningDeme DemeCompetitionData"
CASTE_PAIR = (
    body(f"{IF_GERM}{NOT}{IF_SOMA}{NAND}{DONATE}", FLAG),
    body(f"{NAND}{DONATE}{NOT}{IF_SOMA}{JOIN}{NAND}{IF_GERM}{EXIT}{JOIN}", length=47),
)
TOURNAMENT = "DEMES_COMPETITION_STYLE 1 DEMES_TOURNAMENT_SIZE 2 DEMES_REPLICATE_SIZE 2"
SEEDED = "DEMES_SEED_METHOD 1"
EVERY_KIND = """\
u 8 CompeteDemesByTaskCount 2
u 9 InjectSequence {} 0 2
u 17 DemeBalanceTwoTasks 1 3
u 18 InjectSequence {} 8
u 26 PhenotypeMatch wanted
u 35 DemeReactionDiversity
u 44 DemeReactionDiversity 1
u 50 CompeteDemesByMerit
u 56 UnitFitness
""".format(*PAIR)

EXACT = {
    "deme resources": two(
        "DEMES_RESET_RESOURCES 1",
        "u 10 SetDemeResource food 70\nu 13 SetDemeResource soil 9\nu 16 ReplicateDeme 1\n"
        "u 20 SetDemeResourceOutflow 1 food 0.3\nu 22 SetDemeResourceOutflow 0 soil 0.6\n"
        "u 20 SetDemeResourceInflow 1 food 9\nu 40 MergeResourceAcrossDemes food sea",
        LEVELS,
        environment=STOCKED,
    ),
    "deme resources out of order, with a threshold": two(
        "LOG_DEMES_REPLICATE 1 DEMES_REPLICATE_LOG_START 20 LOG_INJECT 1",
        "i DemeResourceThresholdPredicate soil >= 75\nu 1:1 ReplicateDemes sat-deme-predicate",
        LEVELS,
        environment=STOCKED.replace("RESOURCE sea", "#").replace("waste:deme=1", "waste"),
    ),
    "deme merit": two(
        "REACTION_THRESH 2",
        "u 1:2 ReplicateDemes perf-reactions\nu 30 ReplicateDeme 0",
        "DemeCurrentTaskExeData DemesMeritsData DemesTasksData DemesReactionsData "
        "DemesFitnessData CurrentMeanDemeDensity DemeGLSFounders",
        environment=SHARING,
    ),
    **{
        f"germ and soma {settings}": two(
            f"{SEEDED} DEMES_ORGANISM_SELECTION 7 RES_FOR_DEME_REP 14 {settings}",
            "u 1:4 ReplicateDemes consume-res\nu 50 SaveDemeFounders",
            f"{CASTES} DemeFoundersData PerDemeGenPerFounderData",
            CASTE_PAIR,
            STILL,
        )
        for settings in (
            "DEMES_ORGS_START_IN_GERM 1 DIVIDE_METHOD 0",
            "DEMES_DIVIDE_METHOD 3 INST_POINT_MUT_SLOPE 0.5",
            "DEMES_DIVIDE_METHOD 1",
        )
    },
    **{
        f"division of labour {settings}": two(
            f"TASK_SWITCH_PENALTY_TYPE 2 TASK_SWITCH_PENALTY 3 {settings}",
            "u 22:19 ReplicateDeme 1",
            f"{LABOUR} {CASTES}",
        )
        for settings in ("DEMES_TRACK_SHANNON_INFO 2", "DEMES_REPLICATION_ONLY_RESETS 1")
    },
    "every kind of competition": two(
        TOURNAMENT, EVERY_KIND, WINNERS, files={"wanted": "110 211 000 100 010 002 111\n"}
    ),
    "the best demes replicate, and full ones divide": two(
        "",
        "i SetFracDemeTreatable 1\nu 9 ReplicateDemesHighestBirthCount 1 1\n"
        "u 12 KillDemePercent 1\nu 20 SetFracDemeTreatable 0\n"
        "u 28 ReplicateDemesHighestFecundity 1 1\n"
        f"u 40 InjectSequence {PAIR[1]} 0 8\nu 50 DivideDemes",
        "DemeTreatableCount DemeTreatableReplicationData DemeUntreatableReplicationData "
        "AvgTreatableDemeTasksExeData AvgUntreatableDemeTasksExeData NumOrgsKilledData "
        "DemeLifeFitnessData DemeDonorStats",
    ),
    "life fitness follows merit": two(
        "MERIT_INC_APPLY_IMMEDIATE 1", "u 30 ResetDemes", "DemeAllStats"
    ),
    "deme instructions alone": executing(OWN, "DEMES_ORGS_START_IN_GERM 1", count=30),
}
EXACT["deme resources"].tolerance = 5e-4  # Avida can be one of an update's 10,000 steps behind.

RICH = [*[body(NOT + NAND * 3)] * 2, *[body(NOT)] * 5, *[body(ORN)] * 2]
POOR = [body(NOT), *[body(ORN)] * 8]
DOOMED = body(f"{NOT}mamamalala{SUICIDE}")
BY_CHANCE = {
    "deme merit buys cycles": several(
        "DEMES_MAX_AGE 6", "u 1:1 ReplicateDemes deme-age", "DemeAverageData", environment=SHARING
    ),
    "demes replicate by cycles": several("DEMES_REPLICATE_CPU_CYCLES 900", ""),
    "demes replicate by time": several("DEMES_REPLICATE_TIME 9 DEMES_PREFER_EMPTY 1", ""),
    **{
        f"founders by propensity {way}": world(
            f"WORLD_X 3 WORLD_Y 36 NUM_DEMES 12 SPECULATIVE 0 {NO_MUTATION} BASE_MERIT_METHOD 0 "
            f"{SEEDED} DEMES_ORGANISM_SELECTION {way} DEMES_PARTITION_INTERVAL 2",
            # Half the demes seldom have two organisms with a propensity.
            [*RICH, *RICH, *POOR, *POOR] * 3,
            f"u 2 ReplicateDemesHighestBirthCount 1 1\n{prints('u 2:4', 'TasksData')}u 6 Exit\n",
            GERMINATING,
        )
        for way in (2, 3, 4, 5)
    },
    "suicides steer migrants": several(
        "DEMES_MIGRATION_RATE 0.2 DEMES_MIGRATION_METHOD 3 DEMES_PROTECTION_POINTS 1",
        "u 25 DecayPoints 300",
        "DemeMigrationSuicidePoints DemeTasksData",
        (body(NAND), DOOMED, body(ORN), body("")),
    ),
    "organisms spawn demes": several(
        "", "", "DemeTasksData", (body(NOT + SPAWN, length=200), body(NAND), body(""), body(ORN))
    ),
    "germ cells mutate each other": several(
        f"INST_POINT_MUT_PROB 0.02 {SEEDED} DEMES_ORGANISM_SELECTION 8",
        "u 12:12 ReplicateDeme 0",
        "DemeGermlineSequestration",
        [body(f"{NOT}{IF_GERM}{BY_CASTE}cc{IF_SOMA}{ANYONE}", FLAG)] * 4,
    ),
    "demes compete in proportion": several(
        "DEMES_REPLICATE_SIZE 2", "u 9:10 CompeteDemesByTaskCount 0", "DemeCompetitionData"
    ),
    "founders leave their deme": without_counts(
        several(
            f"{SEEDED} DEMES_DIVIDE_METHOD 4 DEMES_ORGANISM_SELECTION 6 DEMES_REPLICATE_SIZE 3 "
            "DEMES_ORGANISM_FACING 1 BIRTH_METHOD 7",
            "u 9:5 ReplicateDemes all",
        )
    ),
    "demes compete in tournaments": several(
        TOURNAMENT, "u 9:10 DemeReactionDiversity 1", "DemeCompetitionData"
    ),
}
# The test suite has time for these. Recording compares them all.
STATISTICAL = {
    name: BY_CHANCE[name]
    for name in (
        "deme merit buys cycles",
        "demes replicate by cycles",
        "founders by propensity 2",
        "suicides steer migrants",
    )
}

LAWFUL = {
    "deme resources and merit": several(
        "DEMES_REPLICATE_CPU_CYCLES 700 DEMES_REPLICATE_TIME 3 LOG_DEMES_REPLICATE 1",
        "i DemeResourceThresholdPredicate food <= 12\nu 1:5 ReplicateDemes sat-deme-predicate",
        f"{LEVELS} {LABOUR}",
        environment=STOCKED + SHARING.replace("REACTION N", "REACTION DEME_N"),
    ),
    "germ and soma": several(
        f"INST_POINT_MUT_PROB 0.02 {SEEDED} DEMES_ORGANISM_SELECTION 7 DEMES_DIVIDE_METHOD 4 "
        "DEMES_REPLICATE_ORGS 7 RES_FOR_DEME_REP 5",
        "u 4:7 DemeReactionDiversity",
        f"{CASTES} {WINNERS}",
        (*CASTE_PAIR, body(BY_CASTE + ANYONE, FLAG), body(SPAWN + DOOMED, length=150)),
        STOCKED,
    ),
}


def timed(settings, events, updates, genome=ANCESTOR, environment=None):
    """100 demes of 5 x 5 cells."""
    shape = "WORLD_X 5 WORLD_Y 500 NUM_DEMES 100"
    tables = prints("u 0:100", "TasksData DemeAverageData DemeReplicationData")
    text = f"i InjectSequence {genome} 0 2500\n{events}\n{tables}u {updates} Exit\n"
    files = {"events.cfg": text}
    if environment:
        names = [*NAMES, *OWN[2:7]]
        files |= {"environment.cfg": environment, "instset-heads.cfg": instruction_set(names)}
    return Case(f"{shape} {settings}", files)


_OF_CASTES = "".join(SYMBOLS[len(NAMES) + n] for n in (2, 0, 4, 1, 3, 2))
TIMED = {
    "small demes": timed("DEMES_REPLICATE_ORGS 25", "", 7000),
    "competing demes": timed(TOURNAMENT, "u 100:100 CompeteDemesByTaskCount 0", 2000),
    "germ and soma": timed(
        f"{SEEDED} DEMES_ORGANISM_SELECTION 8 RES_FOR_DEME_REP 600",
        "u 1:1 ReplicateDemes consume-res",
        1500,
        ANCESTOR.replace("c" * 20, f"c{NOT}{NAND}{_OF_CASTES}cc", 1),
        STOCKED,
    ),
}

if __name__ == "__main__":
    record(results_of(__file__), EXACT, BY_CHANCE, str(Path(sys.argv[1]).resolve()))
    theirs = recorded(results_of(__file__))["statistical"]
    for name in sys.argv[2:] or BY_CHANCE:
        if name in BY_CHANCE:
            print(
                name,
                *statistical_faults(sample(BY_CHANCE[name], 1001), theirs[name]) or ["agrees"],
            )
