"""Sex and demes, as they are compared with Avida.

`python -m avida.recorded.ecology_cases PATH/TO/avida [PATTERN]`, run in tests/, records the cases
whose names match, and compares them. With `-` for the path it only compares.
"""

import re
import subprocess
import sys
from pathlib import Path

from avida.recorded.cases import (
    ANCESTOR,
    EXACTLY,
    NAMES,
    NO_MUTATION,
    WORKER,
    instruction_set,
    population,
    prints,
)
from avida.recorded.harness import (
    HERE,
    SEEDS,
    Case,
    exact_faults,
    keep,
    recorded,
    run,
    sample,
    statistical_faults,
)

RESULTS = HERE / "ecology.json.xz"
TASKS = ("not", "nand", "and", "orn", "or", "andn", "nor", "xor", "equ")
# Small rewards, so that organisms without tasks get time too.
MILD = "".join(
    f"REACTION {task.upper()} {task} process:value=0.1:type=add requisite:max_count=1\n"
    for task in TASKS
)
LONG = ANCESTOR.replace("cc", "c" * 350, 1)
MARKED = ANCESTOR.replace("c" * 86, "c" + "k" * 60)
HALVES = f"u begin InjectSequence {WORKER} 0 32\nu begin InjectSequence {ANCESTOR} 32 64 -1 1"


def with_divide(name, *more):
    return instruction_set([name if old == "h-divide" else old for old in NAMES] + list(more))


def sexual(settings="", events=HALVES, instructions=None, updates=100):
    case = population(f"SPECULATIVE 0 {settings}", events, updates, side=8)
    case.files["environment.cfg"] = MILD
    case.files["instset-heads.cfg"] = instructions or with_divide("divide-sex")
    return case


def thirds(*genomes):
    return "\n".join(
        f"u begin InjectSequence {genome} {20 * i} {20 * i + 20} -1 {i}"
        for i, genome in enumerate(genomes)
    )


def organism(sequence):
    return "#inst_set heads_default\n#hw_type 0\n" + "".join(
        f"{NAMES[ord(letter) - ord('a')]}\n" for letter in sequence
    )


ORGANISMS = {"worker.org": organism(WORKER), "plain.org": organism(ANCESTOR)}
EACH = "u begin InjectDemes plain.org\nu begin InjectModuloDemes worker.org 2 -1 1"
CROWDED = f"u begin InjectSequence {ANCESTOR} 0 50\nu begin InjectSequence {WORKER} 10 20 -1 1"
WORK = "PerDemeTasksExeData DemeTasksExeData DemeReactionData AvgDemeTasksExeData"
CENSUS = "DemeOrgTasksData DemeOrgTasksExeData DemeOrgReactionData"


def deme_prints(timing, reports):
    names = f"DemeAverageData DemeReplicationData DemeFitnessData {reports}".split()
    return "".join(f"{timing} Print{name}\n" for name in names)


def in_demes(settings="", events="", start=EACH, reports="", files=None):
    """Four demes of 4 x 4 cells."""
    shape = "SPECULATIVE 0 WORLD_X 4 WORLD_Y 16 NUM_DEMES 4"
    text = f"{start}\n{events}\n{deme_prints('u 20:40', reports)}"
    case = population(f"{shape} {settings}", text, updates=100)
    case.files |= {"environment.cfg": MILD, **ORGANISMS, **(files or {})}
    return case


def replicating(settings="", trigger="all", reports="", start=EACH):
    return in_demes(settings, f"u 35:35 ReplicateDemes {trigger}", start, reports)


def migrating(settings, events="", files=None):
    """Six demes, of which only the second is settled at first."""
    start = f"u begin InjectSequence {WORKER} 12 24"
    return in_demes(f"WORLD_Y 18 NUM_DEMES 6 {settings}", events, start, "DemeTasksData", files)


def two_rows(settings="", events="u 20:20 ReplicateDemes all", reports="", files=None):
    """Two demes, births into the next cell and founders from the first leave nothing to chance."""
    fixed = "BIRTH_METHOD 8 SLICING_METHOD 0 DEMES_ORGANISM_SELECTION 1 DEMES_ORGANISM_PLACEMENT 3"
    reports += " DemeFoundersData NumOrgsInDeme GermlineData PerDemeGenPerFounderData"
    timing = "u 0:7:end"
    text = f"{EACH}\n{events}\n{prints(timing)}{deme_prints('u begin:7', reports)}"
    return Case(
        f"WORLD_X 8 WORLD_Y 2 NUM_DEMES 2 {EXACTLY} {fixed} {settings}",
        {"events.cfg": f"{text}u 70 SavePopulation\nu 70 Exit\n", **ORGANISMS, **(files or {})},
        unchecked=r"average.dat 14|deme_average.dat 1[01]|detail-70.spop 19",
    )


GERMS = "GERMLINE_COPY_MUT 0.004 GERMLINE_INS_MUT 0.4 GERMLINE_DEL_MUT 0.2"
NO_GERM_MUTATION = "GERMLINE_COPY_MUT 0 GERMLINE_INS_MUT 0 GERMLINE_DEL_MUT 0"
RING = "1,0,0,0,0,1\n0,1,5,0,0,2\n0,0,0,1,0,0\n0,1,0,0,0,0\n1,1,1,1,1,1\n3,0,0,0,0.5,0\n"

STATISTICAL = {
    **{
        f"sex {settings}".strip(): sexual(settings)
        for settings in (
            "",
            "RECOMBINATION_PROB 0.3 ALLOW_PARENT 0 WORLD_GEOMETRY 1",
            "TWO_FOLD_COST_SEX 1 RECOMBINATION_PROB 0.8",
            "MODULE_NUM 7 CONT_REC_REGS 0 BIRTH_METHOD 4",
            "MODULE_NUM 4 CONT_REC_REGS 0 CORESPOND_REC_REGS 0",
            f"MODULE_NUM 150 CONT_REC_REGS 0 {NO_MUTATION}",
            "LEGACY_GRID_LOCAL_SELECTION 1 WORLD_GEOMETRY 1 MAX_BIRTH_WAIT_TIME 0",
            "WORLD_GEOMETRY 3 POPULATION_CAP 40 GENERATION_INC_METHOD 0",
            "BIRTH_METHOD 5 REVERT_FATAL 1",
            "MAX_BIRTH_WAIT_TIME 1",
            "MAX_BIRTH_WAIT_TIME 0 BIRTH_METHOD 4",
        )
    },
    # Avida crashes when an offspring is longer than all before it, so a long one comes first.
    "sex of the same length": sexual(
        "SAME_LENGTH_SEX 1 BIRTH_METHOD 4 DIVIDE_INS_PROB 0.5",
        f"u begin SetMutProb COPY_MUT 0 0\nu begin InjectSequence {LONG}\n"
        + HALVES.replace("begin", "70"),
        updates=150,
    ),
    # With no mutation, and every site a marker, all variety comes from crossing over.
    **{
        f"crossover {settings}".strip(): sexual(
            f"{NO_MUTATION} {settings}", HALVES.replace(WORKER, MARKED), updates=60
        )
        for settings in (
            "",
            "RECOMBINATION_PROB 0.2",
            "MODULE_NUM 4",
            "MODULE_NUM 5 CONT_REC_REGS 0",
            "MODULE_NUM 3 CONT_REC_REGS 0 CORESPOND_REC_REGS 0",
        )
    },
    "sex from one": sexual(events=f"u begin InjectSequence {WORKER} 9", updates=150),
    "sex among the asexual": sexual(
        "COPY_MUT_PROB 0.015",
        thirds(*(ANCESTOR.replace("x", letter) for letter in "ABC")),
        with_divide("h-divide", "divide-sex", "divide-asex", "div-asex-w"),
    ),
    "sex said by a failed divide": sexual(
        NO_MUTATION,
        thirds(*(ANCESTOR.replace("cccccccc", said, 1) for said in ("cAcccccc", "cAcBcccc", "c"))),
        with_divide("h-divide", "div-sex", "div-asex"),
    ),
    "sex by repro": sexual(
        "COPY_MUT_PROB 0.03",
        thirds("yopcuyopcuuyopuycccccA", "c" * 40 + "A"),
        with_divide("h-divide", "repro-sex"),
        updates=15,
    ),
    **{
        f"demes {settings}": migrating(settings)
        for settings in (
            "MIGRATION_RATE 0.1 WORLD_GEOMETRY 1",
            "DEMES_MIGRATION_RATE 0.1 BIRTH_METHOD 6 ALLOW_PARENT 0",
            "DEMES_MIGRATION_RATE 0.1 DEMES_MIGRATION_METHOD 1 DEMES_NUM_X 2 WORLD_GEOMETRY 3",
            "DEMES_MIGRATION_RATE 0.2 DEMES_MIGRATION_METHOD 2 PREFER_EMPTY 0 BIRTH_METHOD 6",
            "DEMES_MIGRATION_RATE 0.1 DEMES_MIGRATION_METHOD 3 WORLD_GEOMETRY 3 BIRTH_METHOD 1",
        )
    },
    "demes by matrix": migrating(
        "DEMES_MIGRATION_RATE 0.2 DEMES_MIGRATION_METHOD 4 MIGRATION_FILE ring.mat",
        "u 50 AlterMigrationConnection 1 4 9\nu 80 SetMigrationRate 0.2",
        {"ring.mat": RING},
    ),
    "demes full": in_demes("", "u 5:5 ReplicateDemes", CROWDED, f"{WORK} {CENSUS}"),
    "demes corners": replicating("DEMES_PREFER_EMPTY 1", "corners", start=CROWDED),
    "demes age": in_demes(
        "DEMES_MAX_AGE 30 DEMES_REPLICATE_SIZE 3 DEMES_ORGANISM_PLACEMENT 2",
        "u 1:1 ReplicateDemes deme-age",
    ),
    "demes births": in_demes(
        "DEMES_MAX_BIRTHS 6 DEMES_PARTITION_INTERVAL 2 DEMES_ORGANISM_PLACEMENT 1 "
        "WORLD_GEOMETRY 1 DEMES_REPLICATE_SIZE 2",
        "u 3:3 ReplicateDemes birth-count",
    ),
    "demes at once by births": in_demes("DEMES_REPLICATE_BIRTHS 7", reports=WORK),
    "demes at once by size": in_demes(
        "DEMES_REPLICATE_ORGS 6 DEMES_REPLICATE_SIZE 2 DEMES_MIGRATION_RATE 0.1"
    ),
    "demes facing": replicating("DEMES_ORGANISM_FACING 2 BIRTH_METHOD 7 DEMES_REPLICATE_SIZE 6"),
    "demes sterile": in_demes(
        "DEMES_PREVENT_STERILE 1 DEMES_PREFER_EMPTY 1",
        "u 11:37 ReplicateDemes all",
        f"{EACH}\nu begin InjectSequence {WORKER} 1 4 400",
    ),
    "demes germline": replicating(f"DEMES_USE_GERMLINE 1 {GERMS}", reports="GermlineData"),
    "demes germline of genotypes": replicating(
        f"DEMES_USE_GERMLINE 2 DEMES_SEED_METHOD 1 DEMES_REPLICATE_SIZE 2 {GERMS} {NO_MUTATION}"
    ),
    "demes germline of genotypes, sources left": replicating(
        f"DEMES_USE_GERMLINE 2 DEMES_SEED_METHOD 1 DEMES_DIVIDE_METHOD 2 {GERMS}"
    ),
    **{
        f"demes seeded {settings}": replicating(
            f"DEMES_SEED_METHOD 1 DEMES_REPLICATE_SIZE 3 {settings}",
            reports="PerDemeGenPerFounderData",
            start=CROWDED,
        )
        for settings in (
            f"DEMES_MUT_ORGS_ON_REPLICATION 1 {GERMS}",
            "DEMES_DIVIDE_METHOD 1",
            "DEMES_DIVIDE_METHOD 2 DEMES_ORGANISM_SELECTION 6",
        )
    },
    **{
        f"demes compete {method}": in_demes(settings, f"u 19:20 CompeteDemes {method}", CROWDED)
        for method, settings in (
            (0, ""),
            (1, "GENERATION_INC_METHOD 0"),
            (2, "MUT_RATE_SOURCE 2"),
            (6, ""),
        )
    },
    "demes with sex": in_demes(
        "DEMES_MIGRATION_RATE 0.05 BIRTH_METHOD 6 DEMES_REPLICATE_BIRTHS 30",
        start=CROWDED,
        files={"instset-heads.cfg": with_divide("divide-sex")},
    ),
}
EXACT = {
    "exact reports": two_rows(reports=f"DemeAllStats {CENSUS}", events="u 30:30 ReplicateDeme 0"),
    "exact seeded": two_rows("DEMES_SEED_METHOD 1 DEMES_REPLICATE_SIZE 2", "u 20:20 ReplicateDeme"),
    "exact germline": two_rows(f"DEMES_USE_GERMLINE 1 {NO_GERM_MUTATION}"),
    "exact resets": two_rows(
        "DEMES_REPLICATION_ONLY_RESETS 2", reports=f"{WORK} PerDemeTasksData PerDemeReactionData"
    ),
    "exact clones": two_rows(events="u 20 ResetDemes\nu 42 CopyDeme 0 1"),
    "exact matrix": two_rows(
        "WORLD_X 1 DEMES_MIGRATION_RATE 1 DEMES_MIGRATION_METHOD 4 MIGRATION_FILE one.mat",
        "u 30 SetMigrationMatrix two.mat\nu 29:40 DumpOffspringMigrationCounts",
        files={"one.mat": "1,0\n0,1\n", "two.mat": "0,2\n0,1\n"},
    ),
}

# The test suite has time for these.
QUICK = [
    "sex",
    "sex TWO_FOLD_COST_SEX 1 RECOMBINATION_PROB 0.8",
    "crossover MODULE_NUM 4",
    "crossover MODULE_NUM 3 CONT_REC_REGS 0 CORESPOND_REC_REGS 0",
    "sex of the same length",
    "sex among the asexual",
    "demes by matrix",
    "demes full",
    "demes at once by size",
    "demes germline",
    "demes seeded DEMES_DIVIDE_METHOD 1",
    "demes compete 2",
    "demes with sex",
]


def faults(name, theirs):
    if name in EXACT:
        return exact_faults(EXACT[name], run(EXACT[name], 1001), theirs)
    return statistical_faults(sample(STATISTICAL[name], 1001), theirs)


def record(name, avida):
    """Avida crashes now and then under DEMES_SEED_METHOD 1; such a seed is left out."""
    if name in EXACT:
        return run(EXACT[name], 1, avida)
    series = {}
    for seed in range(1, SEEDS + 1):
        try:
            for key, values in sample(STATISTICAL[name], seed, avida, seeds=1).items():
                series.setdefault(key, []).extend(values)
        except subprocess.CalledProcessError:
            print(f"Avida crashed with seed {seed}")
    return series


def record_and_compare(avida, pattern=""):
    results = recorded(RESULTS)["cases"] if RESULTS.exists() else {}
    cases = EXACT | STATISTICAL
    for name in filter(re.compile(pattern).search, cases):
        if avida != "-":
            results[name] = record(name, Path(avida).resolve())
            kept = {name: results[name] for name in cases if name in results}
            keep(RESULTS, {"version": 1, "cases": kept})
        print(name, *faults(name, results[name]) or ["agrees"], sep="\n    ", flush=True)


if __name__ == "__main__":
    record_and_compare(*sys.argv[1:])
