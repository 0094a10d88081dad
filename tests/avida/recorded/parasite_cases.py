"""Cases for the TransSMT CPU and parasites.

Record them with `python -m avida.recorded.parasite_cases PATH/TO/avida [NAME...]`, run in tests/.
With `-` for the path, it compares every statistical case; the suite runs the first five.
"""

import re
import sys
from pathlib import Path

import numpy as np
from avida.recorded.cases import EXACTLY, MEASURED, MIXED_REWARDS, prints
from avida.recorded.harness import (
    HERE,
    SEEDS,
    Case,
    _figures,
    keep,
    recorded,
    run,
    statistical_faults,
    unpacked,
)

from alifelab.worlds.avida.formats.folder import STOCK

RESULTS = HERE / "parasite_results.json.xz"
PRESETS = STOCK.parent / "presets"
NAMES = [
    *(
        line.split()[1]
        for line in (PRESETS / "parasites.cfg").read_text().splitlines()
        if line.startswith("INST ")
    ),
    *"Nop-X If-Greater-Equal Call-Flow Call-Label Return Apoptosis".split(),
    *"Thread-Create Thread-Cancel Thread-Kill".split(),
]
# 1,400 evolved in Avida, 1,500 of their mutants, 500 with random arithmetic, and 200 random.
GENOMES = unpacked("transsmt.txt").split()
PARASITES = unpacked("parasites.txt").split()  # Evolved in Avida; every other one mutated.


def creature(task, last, padding):
    """The presets' design, with these instructions for its tasks."""
    return f"czcbmAbcobyc{'c' * padding}{task}zqrwcsb{last}yad"


NOT, NAND = "FbbgbbbFbb", "FaaFbbgbbaFbb"
HOST, PARASITE = creature(NOT, "H", 40), creature(NOT, "G", 0)
BOTH = creature(NOT + NAND, "H", 27)
TABLES = [
    f"Print{name}Data"
    for name in "Parasite HostTasks ParasiteTasks HostPhenotype ParasitePhenotype TasksExe".split()
]
DUMPS = [
    "PrintParasiteDepthHistogram",
    "PrintThreadsData",
    "DumpParasiteVirulenceGrid",
    "DumpParasiteGenotypeGrid",
    *(
        f"Dump{who}{what}"
        for who in ("Host", "Parasite")
        for what in ("TaskGrid", "TaskGridComma", "GenotypeList")
    ),
]
FOOD = """RESOURCE food:initial=20:inflow=5:outflow=0.1
REACTION NOT not process:resource=food:value=0.5:type=pow:frac=0.1:max=2 requisite:max_count=2
REACTION NAND nand process:value=1:type=pow requisite:parasite_only=1:max_count=1
"""


def transsmt(settings, files, options=None):
    """`options` are for the instructions, by name. The set takes the heads set's file name."""
    lines = [f"INST {name}{(options or {}).get(name, '')}\n" for name in NAMES]
    return Case(
        settings, {"instset-heads.cfg": "".join(["INSTSET smt:hw_type=2\n", *lines])} | files
    )


def analysis(settings="", count=400, script=None, options=None, **files):
    rows = [f"{number} {genome}\n" for number, genome in enumerate(GENOMES[:count], 1)]
    files |= {
        "genomes.spop": "#filetype genotype_data\n#format id sequence\n" + "".join(rows),
        "analyze.cfg": "LOAD genomes.spop\n" + (script or f"RECALC\nDETAIL d.dat {MEASURED}\n"),
    }
    if "environment" in files:
        files["environment.cfg"] = files.pop("environment")
    return transsmt(f"ANALYZE_MODE 1 {settings}", files, options)


def each(timing, actions):
    return "".join(f"{timing} {action}\n" for action in actions)


def pair(settings="", hosts=(HOST, BOTH), parasite=PARASITE, events="", options=None, **files):
    """In a clique of two cells, a parasite's offspring has one place to go."""
    lines = [
        *(f"u begin InjectSequence {host} {cell}\n" for cell, host in enumerate(hosts)),
        f"u 15 InjectParasiteSequence {parasite} ABB 0\n{events}\n",
        prints("u 0:4") + each("u 0:4", TABLES) + each("u 30:30", [*DUMPS, "SavePopulation"]),
        "u 90 Exit\n",
    ]
    rules = "SLICING_METHOD 0 BIRTH_METHOD 3 ALLOW_PARENT 0 MAX_CPU_THREADS 2 INJECT_METHOD 1"
    if "environment" in files:
        files["environment.cfg"] = files.pop("environment")
    case = transsmt(
        f"WORLD_X 2 WORLD_Y 1 WORLD_GEOMETRY 3 {EXACTLY} {rules} AGE_LIMIT 50 {settings}",
        {"events.cfg": "".join(lines)} | files,
        options,
    )
    case.unchecked = "average.dat 14"
    return case


def reloaded():
    """Avida gives loaded parasites new genotypes, so only the other files can agree."""
    case = pair("DIVIDE_METHOD 2")
    case.files["events.cfg"] = (
        f"u begin InjectSequence {HOST} 0 2\nu 15 InjectParasiteSequence {PARASITE} ABB 0\n"
        "u 20 SavePopulation\nu 21 LoadPopulation data/detail-20.spop\n"
        + each("u 0:5", TABLES)
        + "u 22 DumpParasiteGenotypeGrid\nu 90 Exit\n"
    )
    return case


def crowd(settings=""):
    """Many hosts, each with a parasite that shares its CPU but cannot spread. None reads inputs."""
    events = "".join(
        f"u begin InjectSequence {host.replace('F', 'm')} {cell}\n"
        f"u 3 InjectParasiteSequence {parasite.replace('F', 'm')} ABB {cell}\n"
        for cell, (host, parasite) in enumerate(zip(GENOMES, PARASITES, strict=False))
    )
    case = pair(f"WORLD_X {len(PARASITES)} {settings}", hosts=(), events=events)
    case.files["events.cfg"] = case.files["events.cfg"].replace("u 0:4", "u 0:15")
    # Avida crashes if a host starts a second thread, and a dead host would leave room for births.
    case.files["instset-heads.cfg"] = case.files["instset-heads.cfg"].replace("Apoptosis", "Nop-X")
    case.files["instset-heads.cfg"] = case.files["instset-heads.cfg"].replace(
        "Thread-Create", "Nop-X"
    )
    case.settings += " DEATH_METHOD 0"
    return case


def epidemic(settings="", parasite=PARASITE, events="", **files):
    """Two kinds of host evolve with their parasites, in 64 cells."""
    lines = [
        f"u begin InjectSequence {HOST} 0 40\nu begin InjectSequence {BOTH} 40 64\n",
        f"u 18 InjectParasiteSequence {parasite} ABB 24 56\n{events}\n",
        prints("u 40:40") + each("u 40:40", TABLES),
        "u 120 DumpParasiteVirulenceGrid virulence\nu 120 SavePopulation\nu 120 Exit\n",
    ]
    rules = (
        "MAX_CPU_THREADS 2 INJECT_METHOD 1 PARASITE_VIRULENCE 0.8 AGE_LIMIT 40 COPY_MUT_PROB 0.002"
    )
    rewards = files.pop("environment", (PRESETS / "parasites.environment").read_text())
    files |= {"events.cfg": "".join(lines), "environment.cfg": rewards}
    unused = dict.fromkeys(NAMES[-3:], ":redundancy=0")
    return transsmt(f"WORLD_X 8 WORLD_Y 8 {rules} {settings}", files, unused)


def mended(files):
    """Avida puts the counts of the depth histogram's first row before the header."""
    name = "depth_parasite_histogram.dat"
    if name not in files:
        return files
    mend = r"\A([^#]*)(.*?\n\n[^\n]*)"
    return files | {name: re.sub(mend, r"\2\1", files[name], flags=re.DOTALL)}


def sample_epidemic(case, first_seed, avida=None):
    """The harness's figures, and those of the living parasites."""
    series = {}
    for seed in range(first_seed, first_seed + SEEDS):
        files = run(case, seed, avida)
        for key, value in (*_figures(files), *_parasite_figures(files)):
            series.setdefault(key, []).append(value)
    return series


def _parasite_figures(files):
    virulences = np.array(files["virulence"].split(), float)
    virulences = virulences[virulences >= 0] if (virulences >= 0).any() else np.zeros(1)
    yield "mean virulence", round(virulences.mean(), 6)
    yield "spread of virulence", round(virulences.std(), 6)
    rows = [line.split() for line in files["detail-120.spop"].splitlines() if " horz:" in line]
    living = [row for row in rows if row[4] != "0"]
    yield "parasite genotypes", len(living)
    for column in (5, 6, 7, 11, 12, 14):
        yield (
            f"parasites {column}",
            round(np.mean([int(row[column - 1]) for row in living] or 0), 6),
        )


COSTS = {"Inst-Write": ":cost=3", "Val-Nand": ":cost=7", "Nop-X": ":prob_fail=1"}
EXACT = {
    "thousands of genomes": analysis(count=len(GENOMES)),
    **{
        settings: analysis(settings)
        for settings in (
            "OFFSPRING_SIZE_RANGE 5 MIN_COPIED_LINES 0 MIN_EXE_LINES 0 BASE_MERIT_METHOD 2",
            "DIVIDE_FAILURE_RESETS 1 REQUIRED_TASK 1 MAX_LABEL_EXE_SIZE 3 ALLOC_METHOD 1",
            "REQUIRE_SINGLE_REACTION 1 MIN_GENOME_SIZE 90 REQUIRE_EXACT_COPY 1 MIN_CYCLES 560",
            "INJECT_METHOD 1 MERIT_INC_APPLY_IMMEDIATE 1 DEATH_METHOD 0 TEST_CPU_TIME_MOD 30",
            "INJECT_RESETS_TASKS 1",
        )
    },
    "costs and mixed rewards": analysis(options=COSTS, environment=MIXED_REWARDS),
    "traces": analysis("TEST_CPU_TIME_MOD 7", 8, "TRACE ./data\n"),
    "printed": analysis("REQUIRED_TASK 0", 60, "PRINT ./data\n"),
    "knocked out": analysis("", 4, "RECALC\nMAP_TASKS ./data fitness gest_time\n"),
    **{
        f"pair {settings}": pair(settings)
        for settings in (
            "",
            "PARASITE_VIRULENCE 1",
            "PARASITE_VIRULENCE 0",
            "INJECT_METHOD 0",
            "DIVIDE_METHOD 0",
            "DIVIDE_METHOD 2",
            "DIVIDE_METHOD 2 MAX_CPU_THREADS 3",
            "DIVIDE_METHOD 2 INJECT_RESETS_TASKS 1 PARASITE_SKIP_REACTIONS 0",
            "DIVIDE_METHOD 2 PARASITE_MEM_SPACES 0",
            "INJECT_STERILIZES_HOST 1",
            "INJECT_STERILIZES_HOST 1 DIVIDE_FAILURE_RESETS 1",
            "INJECT_IS_VIRULENT 1",
            "INJECT_SKIP_FIRST_TASK 1",
            "INJECT_SKIP_FIRST_TASK 1 INJECT_DEFAULT_SUCCESS 1",
            "MAX_CPU_THREADS 1",
            "MERIT_INC_APPLY_IMMEDIATE 1 PARASITE_SKIP_REACTIONS 0",
        )
    },
    **{
        f"mechanism {mechanism}, {name}": pair(
            f"INFECTION_MECHANISM {mechanism}", (HOST, host), creature(tasks, "G", 0)
        )
        for mechanism in (0, 1, 2, 3, 4, 6)
        for name, host, tasks in (
            ("equal", HOST, NOT),
            ("fewer", BOTH, NOT),
            ("more", HOST, NOT + NAND),
            ("none", HOST, ""),
        )
    },
    "a host that injects": pair("INFECTION_MECHANISM 0", (creature(NOT, "Gab", 9), HOST)),
    "inherited": pair("BIRTH_METHOD 8 FULL_VERTICAL_TRANS 1", (HOST, creature(NOT, "H", 200))),
    "reloaded": reloaded(),
    # Here no Inject falls in the cycle of a Divide, which alifelab would put off by one.
    "both threads at once": pair("THREAD_SLICING_METHOD 1", parasite=creature(NOT, "G", 1)),
    "cleared early": pair(
        "DIVIDE_METHOD 2 INFECTION_MECHANISM 2", events="u 45 ClearParasites 0 2"
    ),
    "parasites feed": pair(
        "PARASITE_SKIP_REACTIONS 0",
        parasite=creature(NOT + NAND, "G", 0),
        environment=FOOD.replace("resource=food:", ""),
    ),
    "instructions counted": pair(events="u 0:10 PrintInstructionData", options=COSTS),
    "a parasite's threads": pair(
        "MAX_CPU_THREADS 4 DIVIDE_METHOD 2 INFECTION_MECHANISM 2",
        parasite=creature("obbOddOcIQdd" + NOT + "P", "G", 0),
    ),
    "from files": pair(
        events="u 25:20 InjectParasite p.org AB 0 2 2 1\nu 50 InjectParasitePair h.org p.org C 1",
        **{f"{name[0]}.org": (PRESETS / f"{name}.org").read_text().replace("transsmt", "smt")
           for name in ("host", "parasite")},
    ),
    **{
        f"crowd {settings}": crowd(settings)
        for settings in (
            "", "DIVIDE_METHOD 2 PARASITE_MEM_SPACES 0", "DIVIDE_METHOD 0 INJECT_METHOD 0"
        )
    },
}  # fmt: skip
INJECT_MUTATIONS = "INJECT_MUT_PROB 0.01 INJECT_INS_PROB 0.01 INJECT_DEL_PROB 0.004"
STATISTICAL = {
    "well mixed": epidemic("BIRTH_METHOD 4 PREFER_EMPTY 0 REQUIRE_SINGLE_REACTION 1"),
    "mutations on injection": epidemic(f"{INJECT_MUTATIONS} PARENT_MUT_PROB 0.002"),
    "spared from copy mutations": epidemic("COPY_MUT_PROB 0.01 PARASITE_NO_COPY_MUT 1"),
    "evolving virulence": epidemic(
        "VIRULENCE_SOURCE 1 VIRULENCE_MUT_RATE 0.5 VIRULENCE_SD 0.2 PARASITE_VIRULENCE 0.6"
    ),
    "donations and inheritance": epidemic(
        "VIRULENCE_SOURCE 2 VIRULENCE_MUT_RATE 0.6 FULL_VERTICAL_TRANS 0.5 PARASITE_VIRULENCE 0.5"
    ),
    "matching by degrees": epidemic(
        "INFECTION_MECHANISM 5 INJECT_QMA_EXPONENT 9 INJECT_DEFAULT_SUCCESS 0.2 WORLD_GEOMETRY 1"
    ),
    "parasites compete for food": epidemic(
        "PARASITE_SKIP_REACTIONS 0 MERIT_INC_APPLY_IMMEDIATE 1 DIVIDE_METHOD 2",
        creature(NOT + NAND, "G", 0),
        environment=FOOD,
    ),
    "all threads at once": epidemic("THREAD_SLICING_METHOD 1 MAX_CPU_THREADS 3 WORLD_GEOMETRY 3"),
    "without resetting": epidemic("INJECT_METHOD 0 POINT_MUT_PROB 0.0005 DEATH_PROB 0.005"),
    "castration": epidemic("INJECT_IS_VIRULENT 1 INJECT_STERILIZES_HOST 1 AGE_LIMIT 12"),
    "screened": epidemic("COPY_MUT_PROB 0.01 STERILIZE_UNSTABLE 1 REVERT_DETRIMENTAL 1"),
}


def record(avida, chosen):
    results = {"version": 1, "exact": {}, "statistical": {}}
    if chosen:
        results = recorded(RESULTS)
    for kind, cases, method in (
        ("exact", EXACT, run),
        ("statistical", STATISTICAL, sample_epidemic),
    ):
        results[kind] |= {
            name: method(cases[name], 1, avida) for name in chosen or cases if name in cases
        }
    keep(RESULTS, results)


def compare():
    theirs = recorded(RESULTS)["statistical"]
    for name, case in STATISTICAL.items():
        print(name, statistical_faults(sample_epidemic(case, 101), theirs[name]) or "agrees")


if __name__ == "__main__":
    if sys.argv[1] == "-":
        compare()
    else:
        record(Path(sys.argv[1]).resolve(), sys.argv[2:])
