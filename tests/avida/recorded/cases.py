"""What is compared with Avida. After changing a case, record it again with record.py."""

from avida.recorded.harness import Case, unpacked
from avida_folders import ANCESTOR

from alifelab.worlds.avida.formats.folder import STOCK

WORKER = (  # Evolved; it performs all nine tasks.
    "wljaqgcflmqvthjustxkyctcycqjtycucuoyycdonvpbjaybzucydltmlfvoptbxposdmfbzruocvayrbpyfovqfcaxgab"
)
NAMES = [
    line.split()[1]
    for line in (STOCK / "instset-heads.cfg").read_text().splitlines()
    if line.startswith("INST ")
]
REORDERED = """nop-A nop-B nop-C push IO add h-copy shift-l nand if-n-equ swap-stk h-alloc h-search
    if-label sub inc set-flow mov-head get-head if-less jmp-head pop h-divide dec swap shift-r"""
TASKS = " ".join(f"task.{task}" for task in range(9))
MEASURED = f"id viable length copy_length exe_length merit gest_time fitness {TASKS}"
EVERY_COLUMN = (
    f"{MEASURED} name parent_id num_cpus total_cpus num_units total_units update_born gen_born "
    "update_dead update_deactivated depth hw_type inst_set sequence task.0:binary"
)
MIXED_REWARDS = """\
REACTION A not process:value=1.5:type=add
REACTION B nand process:value=1.25:type=mult requisite:max_count=3
REACTION C and process:value=0.5:type=pow
REACTION D orn process:value=-1:type=pow requisite:max_count=2
REACTION E or process:value=2:type=mult process:value=3:type=add requisite:max_count=1
REACTION F andn process
REACTION G nor process:value=-0.5:type=add requisite:max_count=0
REACTION H not process:value=3:type=mult requisite:max_count=1
REACTION I equ process:value=2 requisite:max_count=1 requisite:max_count=4
REACTION J xor
REACTION K nand process:value=2:type=mult requisite:max_count=1
"""
NO_MUTATION = "COPY_MUT_PROB 0 DIVIDE_INS_PROB 0 DIVIDE_DEL_PROB 0"
EXACTLY = f"SPECULATIVE 0 {NO_MUTATION}"  # Speculation would add cycles to the offsets in a .spop.


def instruction_set(names):
    return "INSTSET heads_default:hw_type=0\n" + "".join(f"INST {name}\n" for name in names)


def analysis(settings="", files=None, script=f"RECALC\nDETAIL detail.dat {MEASURED}"):
    given = {
        "genomes.spop": unpacked("genomes.spop"),
        "analyze.cfg": f"LOAD genomes.spop\n{script}\n",
    }
    return Case(f"ANALYZE_MODE 1 {settings}", given | (files or {}))


def prints(timing):
    reports = ("Average", "Count", "Dominant", "Tasks", "Time", "Resource")
    return "".join(f"{timing} Print{report}Data\n" for report in reports)


def alone(settings="", events=f"u begin InjectSequence {WORKER}", timing="u 0:3:end", files=None):
    """One cell and no mutation leave only the neutral metric to chance."""
    text = f"{events}\n{prints(timing)}u 30:30 SavePopulation\nu 60 Exit\n"
    return Case(
        f"WORLD_X 1 WORLD_Y 1 SLICING_METHOD 0 {EXACTLY} {settings}",
        {"events.cfg": text} | (files or {}),
        unchecked="average.dat 14",
    )


def side_by_side(events, timing="u 0:3:end", settings="", rows=3):
    """Equal time slices, and offspring that find no room, leave as little to chance."""
    full = f"u begin InjectSequence {ANCESTOR} 0 {3 * rows}\n{events}"
    rules = "SLICING_METHOD 0 BIRTH_METHOD 3 ALLOW_PARENT 0 DEATH_METHOD 0"
    case = alone("", full, timing, {"saved.spop": unpacked("saved.spop")})
    case.settings = f"WORLD_X 3 WORLD_Y {rows} {EXACTLY} {rules} {settings}"
    return case


def many_gestations(settings):
    """Hundreds of genomes divide again and again. None reads the inputs, which are random."""
    genomes = [row.split()[-1] for row in unpacked("genomes.spop").splitlines() if row[0] != "#"]
    injections = [
        f"u begin InjectSequence {genome.replace('y', 'm')} {cell}"
        for cell, genome in enumerate(genomes)
    ]
    return side_by_side("\n".join(injections), "u 0:20", f"WORLD_X {len(genomes) // 3} {settings}")


def competition(settings):
    """Replacing the eldest needs no chance, so genotypes rise and fall exactly as in Avida."""
    case = many_gestations(f"BIRTH_METHOD 5 {settings}")
    case.unchecked += "|.*spop 19"  # A newborn's place in the round of turns can differ by a cycle.
    return case


def population(settings="", events=f"u begin InjectSequence {WORKER} 0 30", updates=150, side=10):
    schedule = f"{prints(f'u {updates // 5}:{updates // 5 * 2}')}u {updates} SavePopulation"
    return Case(
        f"WORLD_X {side} WORLD_Y {side} {settings}",
        {"events.cfg": f"{events}\n{schedule}\nu {updates} Exit\n"},
    )


ANALYSIS_SETTINGS = [
    "ALLOC_METHOD 1",
    "ALLOC_METHOD 1 REQUIRE_ALLOCATE 0",
    "DIVIDE_METHOD 0",
    "DIVIDE_METHOD 2",
    "REQUIRE_ALLOCATE 0",
    "DIVIDE_FAILURE_RESETS 1",
    "DIVIDE_FAILURE_RESETS 1 REQUIRED_TASK 1",
    "DIVIDE_FAILURE_RESETS 1 REQUIRED_BONUS 8 MIN_CYCLES 300",
    "BASE_MERIT_METHOD 0 BASE_CONST_MERIT 7",
    "BASE_MERIT_METHOD 0 BASE_CONST_MERIT 0",
    "BASE_MERIT_METHOD 1",
    "BASE_MERIT_METHOD 2 MAX_LABEL_EXE_SIZE 0",
    "BASE_MERIT_METHOD 3",
    "BASE_MERIT_METHOD 5",
    "INHERIT_MERIT 0",
    "DEFAULT_BONUS 0.25 REQUIRED_BONUS 2",
    "DEFAULT_BONUS 0",
    "REQUIRED_TASK 2 IMMUNITY_TASK 4",
    "IMMUNITY_TASK 1 MAX_UNIQUE_TASK_COUNT 3",
    "MAX_UNIQUE_TASK_COUNT 0",
    "MIN_GENOME_SIZE 60 MAX_GENOME_SIZE 105",
    "OFFSPRING_SIZE_RANGE 1",
    "OFFSPRING_SIZE_RANGE 3.3 MIN_COPIED_LINES 0 MIN_EXE_LINES 0",
    "OFFSPRING_SIZE_RANGE 1.1 MIN_COPIED_LINES 1 MIN_EXE_LINES 0.9",
    "MIN_CYCLES 389",
    "JUV_PERIOD 389",
    "DEATH_METHOD 0 TEST_CPU_TIME_MOD 35",
    "DEATH_METHOD 1 AGE_LIMIT 389",
    "AGE_LIMIT 4",
]
ALONE_SETTINGS = [
    "",
    "ALLOW_PARENT 0",
    "ALLOW_PARENT 0 DIVIDE_METHOD 0 AGE_LIMIT 12",
    "ALLOW_PARENT 0 DIVIDE_METHOD 2 GENERATION_INC_METHOD 0",
    "ALLOW_PARENT 0 INHERIT_MERIT 0 ALLOC_METHOD 1",
    "BIRTH_METHOD 4 SLICING_METHOD 2 AVE_TIME_SLICE 200 THRESHOLD 1",
    "BIRTH_METHOD 5 BASE_MERIT_METHOD 1 DEFAULT_BONUS 3",
    "DEATH_METHOD 1 AGE_LIMIT 200",
    "REQUIRED_TASK 8 DIVIDE_FAILURE_RESETS 1",
]
REPEATED_SETTINGS = [
    "",
    "DIVIDE_METHOD 0",
    "DIVIDE_METHOD 2 BASE_MERIT_METHOD 1",
    "ALLOC_METHOD 1",
    "ALLOC_METHOD 1 DIVIDE_METHOD 0 REQUIRE_ALLOCATE 0 MIN_COPIED_LINES 0.1",
    "DIVIDE_METHOD 0 MIN_CYCLES 500 MIN_EXE_LINES 0.1",
    "DIVIDE_METHOD 2 JUV_PERIOD 500",
]
TIMINGS = [
    "u begin", "u begin:7", "u 0:all:9", "u 5:once", "u 2.5:1.5:20", "u 10:10:30", "i",
    "g 0:1", "g 1.5:all:3", "g begin:2:end", "b 0:10", "b 12:all", "b 5",
]  # fmt: skip
ARRIVALS = {
    "Inject": "u 7 Inject default-heads.org 4 250 3 1.5",
    "InjectAll": "u 9 InjectAll filename=default-heads.org:merit=50:lineage_label=2",
    "InjectRange": "u 6 InjectRange default-heads.org 2 5 -1 4",
    "InjectSequence": f"u 6 InjectSequence {WORKER} 3 9 77 5 2\nu 20 InjectSequence {WORKER} 1",
    "Inject one that cannot divide": "u 6 InjectSequence cccccccccccc 2 8",
    "LoadPopulation with offsets": "u 6 LoadPopulation saved.spop -1 3 10",
}
FILES = {
    "LoadPopulation": "u 6 LoadPopulation saved.spop",
    "LoadPopulation later": "u 6 LoadPopulation saved.spop 22",
    "LoadPopulation earlier": "u 20 LoadPopulation saved.spop 4",
    "LoadPopulation first": "u begin LoadPopulation saved.spop 12",
    "LoadPopulation of this run": "u 5 SavePopulation\nu 9 LoadPopulation data/detail-5.spop",
    "SavePopulation": f"u 2 InjectSequence {WORKER} 0 6\nu 4 SavePopulation\n"
    "u 4 SavePopulation filename=now:save_historic=0",
    "names in any case": "u 3 printcountdata other.dat\nu 5 PRINTCOUNTDATA other.dat\nu 12 exit",
}

EXACT = {
    "analyze": analysis(),
    "analyze reordered": analysis(
        "BASE_MERIT_METHOD 2 OFFSPRING_SIZE_RANGE 1.5 MIN_EXE_LINES 0.8 MAX_LABEL_EXE_SIZE 3",
        {
            "instset-heads.cfg": instruction_set(REORDERED.split()),
            "genomes.spop": unpacked("reordered.spop"),
        },
    ),
    **{f"analyze {settings}": analysis(settings) for settings in ANALYSIS_SETTINGS},
    **{
        f"analyze nops {order}": analysis(
            files={"instset-heads.cfg": instruction_set([f"nop-{n}" for n in order] + NAMES[3:])}
        )
        for order in ("BCA", "ACB", "CBA")
    },
    "analyze legacy set": analysis(
        "INST_SET_LOAD_LEGACY 1 INST_SET old.cfg",
        {"old.cfg": "".join(f"{name} 1\n" for name in NAMES)},
    ),
    "analyze mixed rewards": analysis(files={"environment.cfg": MIXED_REWARDS}),
    "analyze every column": analysis(
        files={"genomes.spop": unpacked("saved.spop")},
        script=f"LOAD_SEQUENCE {WORKER}\nLOAD_SEQUENCE {ANCESTOR} first\nLOAD_SEQUENCE abc\n"
        f"DETAIL before.dat {EVERY_COLUMN}\nRECALCULATE\nDETAIL after.dat {EVERY_COLUMN}",
    ),
    **{f"alone {settings}": alone(settings) for settings in ALONE_SETTINGS},
    "alone mixed rewards": alone(files={"environment.cfg": MIXED_REWARDS}),
    **{f"timing {timing}": side_by_side("", timing) for timing in TIMINGS[:7]},
    **{f"timing {timing}": alone("AVE_TIME_SLICE 150", timing=timing) for timing in TIMINGS[7:]},
    **{name: side_by_side(events) for name, events in ARRIVALS.items()},
    **{name: side_by_side(events, rows=2) for name, events in FILES.items()},
    "competition": competition("ALLOW_PARENT 1"),
    "competition of survivors": competition("DIVIDE_METHOD 0 GENERATION_INC_METHOD 0 THRESHOLD 2"),
    "no demes": alone("NUM_DEMES 0"),
    "late start": alone(events=f"u 4 InjectSequence {WORKER}"),
    "extinction": alone("AGE_LIMIT 1", f"u begin InjectSequence {WORKER}", "u 0:all"),
    **{f"many gestations {settings}": many_gestations(settings) for settings in REPEATED_SETTINGS},
}

FROM_ANCESTOR = "u begin Inject default-heads.org"
POPULATION_SETTINGS = [
    "DIVIDE_METHOD 0",
    "DIVIDE_METHOD 2 GENERATION_INC_METHOD 0 RESET_INPUTS_ON_DIVIDE 1",
    "ALLOC_METHOD 1 COPY_INS_PROB 0.005 COPY_DEL_PROB 0.005",
    "ALLOC_METHOD 2 DIV_DEL_PROB 0.005 DIV_INS_PROB 0.003 DIV_MUT_PROB 0.003",
    "DEATH_METHOD 1 AGE_LIMIT 600 AGE_DEVIATION 200",
    "BIRTH_METHOD 3 ALLOW_PARENT 0 AGE_LIMIT 8 AGE_DEVIATION 3",
    "BIRTH_METHOD 4 ALLOW_PARENT 0 PREFER_EMPTY 0 INHERIT_MERIT 0",
    "BIRTH_METHOD 5 ALLOW_PARENT 0",
    "BIRTH_METHOD 2 SLICING_METHOD 2 WORLD_GEOMETRY 1",
]
STATISTICAL = {
    "stock": population("", FROM_ANCESTOR, updates=600),
    "sweep of extreme merit": population(
        "",
        f"u begin InjectSequence {ANCESTOR} 0 144\nu 20 InjectSequence {WORKER} 77 80 3e9",
        updates=110,
        side=12,
    ),
    "one ancestor in a full world": population("", f"u begin InjectSequence {ANCESTOR} 0 100"),
    "loaded": population("", "u begin LoadPopulation saved.spop", updates=100),
    "redundancy": population("COPY_MUT_PROB 0.02"),
    **{settings: population(settings) for settings in POPULATION_SETTINGS},
}
STATISTICAL["loaded"].files["saved.spop"] = unpacked("saved.spop")
STATISTICAL["redundancy"].files["instset-heads.cfg"] = instruction_set(
    f"{name}:redundancy={ {'nop-C': 30, 'h-divide': 0, 'IO': 7.5}.get(name, 1) }" for name in NAMES
)
