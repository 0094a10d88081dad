"""Sex and demes, as they are compared with Avida.

`python -m avida.recorded.ecology_cases PATH/TO/avida [PATTERN]`, run in tests/, records the cases
whose names match, and compares them. With `-` for the path it only compares.
"""

import json
import lzma
import re
import sys
from pathlib import Path

from avida.recorded.cases import ANCESTOR, NAMES, NO_MUTATION, WORKER, instruction_set, population
from avida.recorded.harness import HERE, exact_faults, run, sample, statistical_faults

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
}
EXACT = {}

# The test suite has time for these.
QUICK = [
    "sex",
    "sex TWO_FOLD_COST_SEX 1 RECOMBINATION_PROB 0.8",
    "crossover MODULE_NUM 4",
    "crossover MODULE_NUM 3 CONT_REC_REGS 0 CORESPOND_REC_REGS 0",
    "sex of the same length",
    "sex among the asexual",
]


def recorded():
    return json.loads(lzma.decompress(RESULTS.read_bytes()))


def faults(name, theirs):
    if name in EXACT:
        return exact_faults(EXACT[name], run(EXACT[name], 1001), theirs)
    return statistical_faults(sample(STATISTICAL[name], 1001), theirs)


def record_and_compare(avida, pattern=""):
    results = recorded()["cases"] if RESULTS.exists() else {}
    cases = EXACT | STATISTICAL
    for name in filter(re.compile(pattern).search, cases):
        if avida != "-":
            results[name] = (run if name in EXACT else sample)(
                cases[name], 1, Path(avida).resolve()
            )
            kept = {name: results[name] for name in cases if name in results}
            text = json.dumps({"version": 1, "cases": kept})
            RESULTS.write_bytes(lzma.compress(text.encode(), preset=2))
        print(name, *faults(name, results[name]) or ["agrees"], sep="\n    ", flush=True)


if __name__ == "__main__":
    record_and_compare(*sys.argv[1:])
