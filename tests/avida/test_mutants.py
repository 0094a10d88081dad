"""Trying mutants: the shortcuts change nothing, and what Avida cannot run agrees with theory."""

import itertools
import random
import sys

import numpy as np
import pytest
from avida.recorded import harness
from avida.recorded.cases import NAMES, WORKER, instruction_set, side_by_side
from avida.recorded.corners.analyze import script
from avida.recorded.corners.landscapes import NOT, PLASTIC, STERILE, loading
from avida.recorded.harness import Case, rows_of, unpacked
from avida.test_shortcuts import random_genome
from avida_folders import read_folder

from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.analysis.frames import site_tables as tables
from alifelab.worlds.avida.analysis.landscape import changed
from alifelab.worlds.avida.genome import evaluate
from alifelab.worlds.avida.model.instruction_set import decode, encode
from alifelab.worlds.avida.test_cpu.mutants import DELETE, INSERT, SUBSTITUTE, MutantTester
from alifelab.worlds.avida.test_cpu.trial import run_trials


def with_set(*more, costly=()):
    names = (f"{name}:cost=3" if name in costly else name for name in [*NAMES, *more])
    return {"instset-heads.cfg": instruction_set(names)}


FOOD = "RESOURCE food:initial=9\nREACTION A not process:resource=food:frac=0.5:max=9:type=pow\n"
WORLDS = {
    "default": Case(),
    "other limits": Case(
        "TEST_CPU_TIME_MOD 9 OFFSPRING_SIZE_RANGE 3 MIN_COPIED_LINES 0.1 MIN_EXE_LINES 0.8 "
        "MAX_LABEL_EXE_SIZE 3 AGE_LIMIT 7"
    ),
    "a required task and a resource": Case("REQUIRED_TASK 0", {"environment.cfg": FOOD}),
    "costs": Case(files=with_set(costly=("h-search", "nand"))),
    "instructions that the shortcuts do not know": Case(
        files=with_set("nop-X", "jump-b", "copy", "divide", "allocate", "repro", "put", "get")
    ),
    "a parent that carries on": Case("DIVIDE_METHOD 0 ALLOC_METHOD 1 REQUIRE_ALLOCATE 0"),
}


def parents(setup, seed):
    dice, evolved = random.Random(seed), [row[-1] for row in rows_of(unpacked("genomes.spop"))]
    given = [random_genome(dice) for _ in range(12)] + dice.sample(evolved, 3) + ["a", "wz"]
    genomes, letters = list(map(encode, given)), len(setup.instruction_set.names)
    return [changed(it, dice.randrange(len(it)), dice.randrange(letters)) for it in genomes]


def compare(setup, seed):
    """Return how many mutants were viable."""
    genomes, viable = parents(setup, seed), 0
    for colonies in (False, True):
        testers = [MutantTester(setup, colonies=colonies, shortcuts=on) for on in (True, False)]
        for change in (SUBSTITUTE, INSERT, DELETE):
            some = genomes if change == SUBSTITUTE else genomes[::5]
            quick, plain = (tester.mutants(some, change, tasks=True) for tester in testers)
            np.testing.assert_array_equal(quick.fitness, plain.fitness)
            np.testing.assert_array_equal(quick.tasks, plain.tasks)
            viable += (quick.fitness > 0).sum() * colonies
    return viable


@pytest.mark.parametrize("name", WORLDS)
def test_shortcuts_change_no_mutant(tmp_path, name):
    assert compare(read_folder(harness.write_folder(WORLDS[name], tmp_path)), 1) > 100


def test_mutants_are_as_the_test_cpu_finds_them_one_by_one(tmp_path):
    setup = read_folder(harness.write_folder(Case(), tmp_path))
    for genome in parents(setup, 2)[10:15]:
        mutants = [changed(genome, at, new) for at in range(len(genome)) for new in range(26)]
        results, tasks = run_trials(setup, list(map(decode, mutants)), shortcuts=False)
        first, colony = (
            MutantTester(setup, colonies=on).mutants([genome], SUBSTITUTE, tasks=True)
            for on in (False, True)
        )
        differs = np.array([mutant != genome for mutant in mutants])
        assert (first.fitness.ravel() == results["fitness"]).tolist() == differs.tolist()
        assert (first.tasks.reshape(tasks.shape) == tasks)[differs].all()
        assert ((colony.fitness.ravel() > 0) == results["viable"])[differs].all()


def test_mutants_stay_in_bounds(with_bounds_checks):
    with_bounds_checks(__file__, "5", "6", "1")


def test_mean_fitness_under_failure_is_as_in_theory():
    """Without its one nand, this genome only loses the doubling that NOT earns."""
    names = (f"{name}:prob_fail=0.5" if name == "nand" else name for name in NAMES)
    text = f"{loading(NOT, STERILE)}ANALYZE_REDUNDANCY_BY_INST_FAILURE r.dat 4000 -1 0 0.5"
    files = harness.run(script(text, files={"instset-heads.cfg": instruction_set(names)}), 1)
    ((name, _, *figures),) = rows_of(files["r.dat"])
    intact, *means = map(float, figures)
    assert (name, intact) == ("org-1", 0.5)
    assert means == pytest.approx([0.5 - 0.25 * 10**power for power in (-1, -0.5, 0)], rel=0.02)
    assert "#  5: Avg fitness when inst prob fail 0.316\n" in files["r.dat"]


def test_a_population_has_the_landscapes_that_analyze_mode_gives():
    events = (
        f"i InjectSequence {STERILE} 0\ni InjectSequence {NOT} 1 9\nu 9 AnalyzePopulation 1 1 1"
    )
    files = harness.run(side_by_side(f"{events}\nu 8 AnalyzePopulation 0.5"), 1)
    sterile, *others = rows_of(files["pop-analysis-9.dat"])
    (landscape,) = rows_of(harness.run(script(f"{loading(NOT)}FullLandscape"), 1)["land-full.dat"])
    assert sterile[:4] == ["0", "021-no_name-u9-c0", "21", "0"] and len(sterile) == 7
    assert [row[0] for row in others] == list("12345678")
    assert others[0][3] == "0.5" and others[0][7:] == ["9", *landscape[1:]]
    assert {f"archive/{row[1]}.org" for row in [sterile, *others]} <= files.keys()
    assert 0 < len(rows_of(files["pop-analysis-8.dat"])) < 9


def test_a_run_finds_its_plastic_organisms():
    events = f"i InjectSequence {PLASTIC} 1 3\nu 1 PrintPlasticGenotypeSummary"
    (row,) = rows_of(harness.run(side_by_side(events), 1)["genotype_plasticity.dat"])
    assert row[:7] == "1 0 1 1 9 2 2".split() and 0.5 < float(row[7]) == float(row[8])


def test_the_python_functions_agree_with_the_commands():
    text = (
        f"{loading(WORKER)}CALC_FUNCTIONAL_MODULARITY\nDETAIL m.dat insts_tasks sites_per_task.1\n"
        "ANALYZE_COMPLEXITY 0.0075\nGET_SKELETONS 1\nDETAIL s.dat sequence"
    )
    files = {name: rows_of(it) for name, it in harness.run(script(text), 1).items()}
    found = tables.modularity([WORKER, STERILE])
    assert found["task_sites", "sites_nand"].rows() == [tuple(map(int, files["m.dat"][0])), (0, 0)]
    assert 0 < found["overlap"][0] < 1
    sites = list(map(float, files["complexity/nonlineage.complexity.dat"][0][1:]))
    assert tables.complexity(WORKER)["information"].to_list() == pytest.approx(sites, abs=1e-5)
    kept = "".join(itertools.compress(WORKER, tables.skeleton(WORKER)["kept"]))
    assert kept == files["s.dat"][0][0].replace("A", "")
    (pairs,) = rows_of(harness.run(script(f"{loading(NOT)}PairTestLandscape"), 1)["land-pairs.dat"])
    shares = list(map(float, pairs[17:21]))
    assert tables.epistasis(NOT, pairs=0)["share"].to_list() == pytest.approx(shares, rel=1e-5)
    for variant in (variants := tables.plasticity(PLASTIC)).rows(named=True):
        assert evaluate(PLASTIC, inputs=variant["inputs"])["fitness"][0] == variant["fitness"]
    assert sorted(variants["task_not"]) == [0, 1] and variants["frequency"].sum() == pytest.approx(
        1
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ANALYZE_COMPLEXITY 0", "between 0 and 1"),
        ("ANALYZE_COMPLEXITY_TWO_SITES 0.1 x 0 1 0", "accuracy above 0"),
        ("ANALYZE_NEWINFO 0.1", "must be a lineage"),
        ("ANALYZE_MUTS", "aligned by ALIGN"),
        ("ANALYZE_LINEAGE_COMPLEXITY 3", "from 1 to 2"),
        ("ANALYZE_COMPLEXITY_DELTA x 1 0 0 0", "one must be"),
        ("ANALYZE_COMPLEXITY_DELTA", "3 organisms or more"),
        ("ANALYZE_REDUNDANCY_BY_INST_FAILURE", "prob_fail above 0"),
        ("ANALYZE_MUTATION_TRACEBACK", "only ever writes an empty file"),
        ("COMMUNITY_COMPLEXITY 2", "of one length"),
        ("COUNT_NEW_SIG_LINEAGES 5 5", "cannot be 0"),
        ("GET_LARGEST_SKELETON 7", "detail-7.spop"),
        ("RandomLandscape x 22", "21 sites cannot have 22"),
        ("SampleLandscape x -1", "from 0 to"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_line(line, cause):
    with pytest.raises(AlifelabError, match=f"line 4.*{cause}"):
        harness.run(script(loading(NOT, PLASTIC) + line), 1)


if __name__ == "__main__":  # Give a range of seeds, and how many of the worlds.
    import tempfile
    from pathlib import Path

    for case in list(WORLDS.values())[: int(sys.argv[3])]:
        with tempfile.TemporaryDirectory() as scratch:
            world = read_folder(harness.write_folder(case, Path(scratch)))
        for number in range(int(sys.argv[1]), int(sys.argv[2])):
            compare(world, number)
        MutantTester(world, colonies=True).mutants(
            [encode("wzcagc" + "c" * 2033 + NOT[-9:])], DELETE
        )
