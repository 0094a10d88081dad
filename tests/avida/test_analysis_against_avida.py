"""Analyze mode's files, compared with those that Avida 2.14.0 wrote for the same scripts.

Record them again with `python -m avida.test_analysis_against_avida PATH/TO/avida`, run in tests/.
"""

import sys
from pathlib import Path
from unittest import mock

import pytest
from avida.recorded import harness
from avida.recorded.cases import ANCESTOR, MIXED_REWARDS, NAMES, WORKER, instruction_set
from avida.recorded.harness import Case, unpacked

RESULTS = harness.HERE / "analysis.json.xz"
SHORT = "wzcagczvfcaxgab"
EVERYTHING = (
    "id name parent_id parent_dist ancestor_dist num_cpus viable length merit gest_time "
    "fitness efficiency comp_merit fitness_ratio efficiency_ratio comp_merit_ratio task_list "
    "total_task_count total_task_performance_count task.1 task.0:binary parent_muts"
)
LANDSCAPE = "frac_dead frac_neg frac_neut frac_pos complexity land_fitness"
CLASSIC = """nop-A nop-B nop-C if-n-equ jump-f jump-b call return shift-r shift-l inc dec push pop
    swap-stk swap add sub nand copy allocate divide get put search-f search-b"""
RESOURCES = """RESOURCE food:initial=40:inflow=10:outflow=0.1
REACTION A not process:resource=food:frac=0.1:max=3:value=1:type=pow
REACTION B nand process:resource=food:frac=0.5:max=30:value=1:type=add
"""
ARITHMETIC = "REACTION A echo process\nREACTION B add process\nREACTION C sub process\n"
CONTROL = """\
SET d out
FUNCTION keep
  SET_BATCH $1
  PURGE_BATCH
  DUPLICATE 0
  SET L $2$L
  FILTER $L $3 $4
  DETAIL $d-$0-$1.dat id $L
  SET g set-in-$1
END
RECALC
SET L outer
keep 1 fitness > 0.25
keep 2 viable == 0
keep 3 length <= 99.5
keep 4 task_list != 000000000
keep 5 task.1 >= 1
keep 6 comp_merit < 2
keep 7 length > 5000
SET_BATCH 1
FOREACH x a b
  FORRANGE i -1 4 2
    PRINT_TASKS $x$i$$.dat
  END
  PRINT_TASKS twice.dat
END
forrange f 0 0.5 0.25
  PRINT_TASKS $f-$L-$g-$x$z.dat
END
"""
CHOICES = """\
DETAIL loaded.dat id task_list task.0 efficiency lineage
PRINT_TASKS
FOREACH c num_cpus total_cpus merit fitness length
  SET_BATCH 1
  PURGE_BATCH
  DUPLICATE 0 1
  FIND_GENOTYPE $c $c 99999 length
  DETAIL found-$c.dat id
  PURGE_BATCH 1
  DUPLICATE 0
  FIND_LINEAGE $c
  RECALC
  DETAIL line-$c.dat EVERYTHING
END
NAME_BATCH line
FOREACH c 0 1 2
  HAMMING hamming.dat 0 $c
  LEVENSTEIN lev.dat $c
END
HAMMING
""".replace("EVERYTHING", EVERYTHING)


def script(text, settings="", files=None):
    given = {"genomes.spop": unpacked("genomes.spop"), "analyze.cfg": text}
    return Case(f"ANALYZE_MODE 1 {settings}", given | (files or {}))


def sequences(every=1, longest=2048):
    rows = [row for row in unpacked("genomes.spop").splitlines() if row[0] != "#"]
    genomes = [row.split()[-1] for row in rows[::every]]
    return "".join(f"LOAD_SEQUENCE {genome}\n" for genome in genomes if len(genome) <= longest)


def inputs(*commands):
    return "".join(
        f"{command}\nDETAIL {number}.dat fitness task_list\n"
        for number, command in enumerate(commands)
    )


CASES = {
    "variables, loops, functions and filters": script(f"LOAD genomes.spop\n{CONTROL}"),
    "genotypes, lineages and distances": script(
        f"LOAD history.spop\n{CHOICES}", files={"history.spop": unpacked("history.spop")}
    ),
    "unrelated genomes as a lineage": script(
        f"{sequences()}RECALC\nDETAIL all.dat {EVERYTHING}\nHAMMING\nLEVENSTEIN\n",
        files={"environment.cfg": MIXED_REWARDS},
    ),
    "print": script(f"{sequences()}LOAD_ORGANISM default-heads.org\nPRINT ./data first.org\n"),
    "print with a required task": script(
        f"{sequences(3)}PRINT ./data\n",
        "REQUIRED_TASK 4 DIVIDE_METHOD 0",
        {"environment.cfg": MIXED_REWARDS},
    ),
    "trace": script(f"{sequences(25, 105)}LOAD_SEQUENCE {WORKER} worker\nTRACE ./data\n"),
    "trace with costs and inputs": script(
        f"LOAD_SEQUENCE {WORKER}\nLOAD_SEQUENCE {SHORT}\nLOAD_SEQUENCE wzcagcxyq\n"
        "TRACE ./data 0 -1 0 -241 51 85\n",
        "TEST_CPU_TIME_MOD 12 DIVIDE_METHOD 0",
        {
            "instset-heads.cfg": instruction_set(
                f"{name}:cost=3" if name in ("h-alloc", "IO") else name for name in NAMES
            )
        },
    ),
    "trace of the original CPU": script(
        f"{sequences(30, 105)}TRACE ./data\n",
        "TEST_CPU_TIME_MOD 3",
        {"instset-heads.cfg": instruction_set(CLASSIC.split())},
    ),
    "knockouts": script(
        f"{sequences(20)}MAP_TASKS ./data text fitness viable task.0 task.8 task_list sequence id\n"
        f"DETAIL after.dat fitness\nPURGE_BATCH\nLOAD_SEQUENCE {WORKER} worker\n"
        "MAP_TASKS ./data fitness use_manual_inputs 15 51 85 task_list\n"
    ),
    "one-step landscapes": script(
        f"{sequences(12, 130)}PrecalcLandscape\nDETAIL land.dat {LANDSCAPE}\n"
        "FullLandscape full.dat 1 entropy.dat counts.dat\nFILTER frac_pos > 0.01\nDumpLandscape\n"
    ),
    "a two-step landscape": script(
        f"LOAD_SEQUENCE {SHORT}\nFullLandscape full.dat 2 entropy.dat counts.dat\n"
    ),
    "manual inputs": script(
        sequences()
        + inputs(
            "RECALC use_manual_inputs 15 51 85",
            "RECALCULATE 0 -1 1 -252908704 856220990 1432502763",
        ),
    ),
    "manual inputs to arithmetic": script(
        sequences() + inputs("RECALC use_manual_inputs 1 2 3", "RECALCULATE 0 -1 0 0 0 7"),
        files={"environment.cfg": ARITHMETIC},
    ),
    "resources": script(
        f"LOAD_SEQUENCE {ANCESTOR}\n{sequences(3)}"
        + inputs("RECALC", "RECALC update 0", "RECALC use_resources update 0", "RECALCULATE 0 0")
        + f"PRINT ./data\nPURGE_BATCH\nLOAD_SEQUENCE {WORKER}\nFullLandscape\n"
        + "TRACE ./data\nMAP_TASKS ./data fitness\n",
        files={"environment.cfg": RESOURCES},
    ),
}


def files_as_written(case, avida=None):
    with mock.patch.object(harness, "_mended", str):
        return harness.run(case, 1, avida)


@pytest.mark.parametrize("name", CASES)
def test_every_file_is_avidas_to_the_letter(name):
    ours, theirs = files_as_written(CASES[name]), harness.recorded(RESULTS)["files"][name]
    assert sorted(ours) == sorted(theirs)
    for file, text in theirs.items():
        pairs = zip([*ours[file].split("\n"), None], [*text.split("\n"), None], strict=False)
        assert [(file, *pair) for pair in pairs if pair[0] != pair[1]][:3] == []


if __name__ == "__main__":
    files = {
        name: files_as_written(case, Path(sys.argv[1]).resolve()) for name, case in CASES.items()
    }
    harness.keep(RESULTS, {"version": 1, "files": files})
