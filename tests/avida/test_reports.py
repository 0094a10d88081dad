"""Reports that Avida 2.14 cannot check, their file names, and the laws that they keep."""

import math
from collections import Counter

import numpy as np
import pytest
from avida.recorded.cases import WORKER
from avida.recorded.corners.reports import FOOD
from avida.recorded.report_cases import RESOURCES
from avida_folders import ANCESTOR, make_folder, read_folder, rows
from stored import files_in

from alifelab.cli.world_commands import resume
from alifelab.core.errors import AlifelabError
from alifelab.core.output import OutputFolder
from alifelab.core.run import OWN_FILES, Plan, Recipe, Run
from alifelab.worlds.avida.model.registry import ACTIONS
from alifelab.worlds.avida.reports.printing import REPORTS
from alifelab.worlds.avida.world import AvidaWorld

START = f"u begin InjectSequence {WORKER} 0 20\n"
OF_DEMES = [name for name, report in REPORTS.items() if "demes" in report.needs]
# These need every task to be optimize, and groups with tolerance.
OF_OTHER_WORLDS = [
    name
    for name, report in REPORTS.items()
    if report.action in ("PrintDynamicMaxMinData", "PrintToleranceData")
]
# They take no file name.
FIXED_NAMES = ("deme_all", "deme_fitness", "deme_tasks", "deme_sizes", "divide_log")
FIXED_NAMES += ("deme_life_fitness", "deme_donors", "deme_resources", "deme_global_resources")
FIXED_NAMES += ("deme_merits", "donations", "cell_visits")
# Those that need arguments, or have others before the file's name.
WORDS = {
    "data": "{} update,breed_in,ave_memory,ave_age",
    "detailed_fitness": "1 1 100 10 {}",
    "edit_distance": "0 {}",
    "genetic_distance": "default-heads.org {}",
    "population_distance": "default-heads.org {}",
    "colour_grid": "3 3 {}",
    "flame": "filename=../{}",
    "organisms": "0.5 0 0 {}",
    "plasticity": "{} 3",
}


def naming(report, file):
    return f"{REPORTS[report].action} {WORDS.get(report, '{}').format(file)}"


EVERYTHING = "".join(
    f"u 0:10 {naming(report, report) if report in WORDS else REPORTS[report].action}\n"
    for report in REPORTS
    if report not in (*OF_DEMES, *OF_OTHER_WORLDS)
)
NAMING = [naming(report, "../out") for report in REPORTS if report not in FIXED_NAMES]


def experiment(tmp_path, events, environment=None, **settings):
    settings = {"WORLD_X": 6, "WORLD_Y": 5, "TRACK_CCLADES": 1} | settings
    folder = make_folder(tmp_path / "in", events, **settings)
    if environment is not None:
        (folder / "environment.cfg").write_text(environment)
    return read_folder(folder)


def world_of(tmp_path, events, environment=None, **settings):
    given = experiment(tmp_path, events, environment, **settings)
    return AvidaWorld(given, 3, output=OutputFolder(tmp_path / "data"))


def numbers(tmp_path, name):
    return np.array(rows(tmp_path / "data" / name), float)


def test_stats_follow_from_the_population(tmp_path):
    events = f"{START}u 80 PrintStatsData\nu 79:1 PrintCountData\nu 80 PrintDominantData"
    world = world_of(tmp_path, events, DIVIDE_MUT_PROB=0.1).step(80)
    organisms, (stats,) = world.population(), numbers(tmp_path, "stats.dat")
    (dominant,) = rows(tmp_path / "data/dominant.dat")
    shares = organisms["genotype"].value_counts()["count"].to_numpy() / len(organisms)
    lengths = np.array([organisms["sequence"].str.len_bytes().mean(), float(dominant[5])])
    fidelities = (1 - 0.0075 * 25 / 26) ** lengths * (1 - 0.1 * 25 / 26) * 0.95**2
    before, after = numbers(tmp_path, "count.dat")[:, 3]
    energy = math.log(float(dominant[3]) / organisms["fitness"].mean())
    assert len(shares) > 3
    assert stats[:6] == pytest.approx(
        [80, energy, *(1 - fidelities), *-np.log(fidelities)], abs=2e-5
    )
    assert stats[6:8] == pytest.approx([after - before, -shares @ np.log(shares)], abs=2e-5)


@pytest.mark.parametrize("timing", ["u 5:7", "g 1:1", "b 30:20"])
def test_stats_give_the_change_in_genotypes_under_any_trigger(tmp_path, timing):
    world_of(tmp_path / "a", f"{START}{timing} PrintStatsData").step(150)
    world_of(tmp_path / "b", f"{START}u 0:1 PrintCountData").step(150)
    stats, genotypes = (
        numbers(tmp_path / "a", "stats.dat"),
        numbers(tmp_path / "b", "count.dat")[:, 3],
    )
    changes = np.diff(genotypes, prepend=0)[stats[:, 0].astype(int)]
    assert changes.any()
    assert stats[:, 6].tolist() == changes.tolist()


def test_the_coalescence_is_the_saved_populations_last_common_ancestor(tmp_path):
    events = (
        f"u begin InjectSequence {ANCESTOR}\nu 200:200 PrintStatsData\nu 200:200 SavePopulation"
    )
    world_of(tmp_path, events).step(3000)
    stats = numbers(tmp_path, "stats.dat").astype(int)
    for update, depth in stats[:, [0, 9]]:
        saved = {row[0]: row for row in rows(tmp_path / f"data/detail-{update}.spop")}

        def line(id_, saved=saved):
            return {id_} | line(saved[id_][3]) if id_ in saved else set()

        common = set.intersection(*(line(id_) for id_, row in saved.items() if row[4] != "0"))
        assert depth == max(int(saved[id_][13]) for id_ in common)
    assert stats[-1, 9] > 0


def test_the_old_genotype_grid_holds_each_cells_genotype(tmp_path):
    world = world_of(tmp_path, f"{START}u 30 KillProb 0.3\nu 30 DumpGenotypeIDGrid").step(30)
    expected = np.full((5, 6), -1)
    organisms = world.population()
    expected[organisms["y"], organisms["x"]] = organisms["genotype"]
    assert numbers(tmp_path, "grid_genotype_id-30.dat").tolist() == expected.tolist()


def test_tasks_beyond_the_thirty_second_keep_their_own_bits(tmp_path):
    unmet = [f"logic_3{first}{second}" for first in "AB" for second in "ABCDEFGHIJKLMNOPQRST"]
    environment = "".join(f"REACTION R{task} {task}\n" for task in [*unmet, "equ"])
    world_of(tmp_path, f"{START}u 0 DumpTaskGrid", environment)
    assert int(rows(tmp_path / "data/grid_task.0.dat")[0][0]) >> 40 == 1


def test_the_dominant_genotype_can_be_injected_again(tmp_path):
    world = world_of(tmp_path, f"{START}u 40 PrintDominantGenotype\nu 40 PrintDominantData").step(
        40
    )
    path = tmp_path / f"data/archive/{rows(tmp_path / 'data/dominant.dat')[0][-1]}.org"
    again = experiment(tmp_path, f"u begin Inject {path}")
    assert again.events[0].action.sequence == world.dominant().sequence


def test_a_resumed_run_writes_the_same_bytes(tmp_path):
    given = experiment(tmp_path, f"{START}u 20:20 KillProb 0.2\n{EVERYTHING}", RESOURCES)
    for name, steps in (("whole", 70), ("parts", 29)):
        run = Run.start(Recipe(AvidaWorld, given, 5), tmp_path / name, Plan(steps=steps))
        run.complete(lambda last: None)
    for steps in (40, 70):
        resume(tmp_path / "parts", steps, quiet=True)
    whole = files_in(tmp_path / "whole", *OWN_FILES)
    assert {"resource_spring.m", "grid_dumps/max_res_grid.70.dat", "stats.dat"} <= whole.keys()
    assert files_in(tmp_path / "parts", *OWN_FILES) == whole


@pytest.mark.parametrize("environment", [RESOURCES, FOOD], ids=["plain", "with food"])
def test_reports_do_not_change_the_run(tmp_path, environment):
    events = f"{START}u 20:20 KillProb 0.2\n"
    plain = world_of(tmp_path / "a", events, environment).step(100)
    watched = world_of(tmp_path / "b", events + EVERYTHING, environment).step(100)
    assert watched.population().select(plain.population().columns).equals(plain.population())
    assert watched.row().items() >= plain.row().items()  # A report's feature adds columns.


@pytest.mark.parametrize("timing", ["u 5", "b 21"])
def test_a_report_describes_the_updates_end_whatever_came_before_it(tmp_path, timing):
    report, newcomers = f"{timing} PrintVarianceData\n", f"u 5 InjectSequence {WORKER} 20 30 999\n"
    world_of(tmp_path / "a", f"{START}u 5 PrintVarianceData\n").step(6)
    world_of(tmp_path / "b", START + newcomers + report).step(6)
    assert rows(tmp_path / "b/data/variance.dat") == rows(tmp_path / "a/data/variance.dat")


def test_a_long_log_of_divides_is_whole_and_leaves_demes_alone(tmp_path):
    """Its room fills several times within one stretch of updates."""
    settings = {"NUM_DEMES": 5, "BIRTH_METHOD": 3, "ALLOW_PARENT": 0, "DEATH_METHOD": 0}
    events = f"u begin InjectSequence {ANCESTOR} 0 30\n"
    plain = world_of(tmp_path / "a", events, **settings).step(1000)
    events += "u begin PrintReproData\nu 1000 PrintNumDivides"
    assert world_of(tmp_path / "b", events, **settings).step(1000).row() == plain.row()
    logged = Counter(row[2] for row in rows(tmp_path / "b/data/repro_data.dat"))
    counted = (line.split(",") for (line,) in rows(tmp_path / "b/data/divides.dat"))
    assert logged == {organism: int(divides) for organism, _, divides in counted}
    assert logged.total() > 2000


def test_edit_distances_are_those_of_the_only_possible_pairs(tmp_path):
    """Demes of two, with distances of 0, 3 and 94; a lone organism and an empty deme count as 0."""
    genomes = [ANCESTOR, ANCESTOR, ANCESTOR, f"mm{ANCESTOR[:-1]}", WORKER, "e" * 8, WORKER]
    events = "".join(f"u begin InjectSequence {each} {n}\n" for n, each in enumerate(genomes))
    world_of(tmp_path, f"{events}u 0 PrintEditDistance", WORLD_X=2, NUM_DEMES=5)
    assert numbers(tmp_path, "edit_distance.dat")[0, 1] == pytest.approx((3 + 94) / 5)


def test_clades_must_be_tracked(tmp_path):
    with pytest.raises(AlifelabError, match="needs TRACK_CCLADES 1"):
        experiment(tmp_path, "u 1 PrintCCladeCounts", TRACK_CCLADES=0)


def test_an_empty_world_can_be_reported(tmp_path):
    events = f"u begin InjectSequence {ANCESTOR}\nu 10 KillProb 1\n{EVERYTHING}"
    world_of(tmp_path, EVERYTHING.replace("0:10", "begin") + events).step(10)
    assert (numbers(tmp_path, "grid_task.10.dat") == -1).all()
    assert numbers(tmp_path, "phenotype_count.dat")[:, 1].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("events", "message"),
    [
        *((f"u 1 {action}", "outside the output folder") for action in NAMING),
        ("u 1 PrintDetailedFitnessData 0 1 1 0.1 a b ../c", "outside the output folder"),
        ("u 1 PrintDetailedFitnessData 0 1 1 0", "a step above 0"),
        ("u 1 PrintLogFitnessHistogram h current 0 1e-9 5", "100,000 steps"),
        ("u 1 PrintLogFitnessHistogram h current 5 1 0", "least value"),
        ("u 1 PrintLogFitnessHistogram h test_cpu", "only CURRENT and ACTUAL"),
        ("u 1 PrintData", "needs a file's name"),
        ("u 1 PrintData d.dat update, generation", "'generation' is not supported"),
        ("u 1 PrintPopulationDistanceData", "needs an organism file"),
        ("u 1 DumpGenotypeColorGrid -1", "colours"),
        ("u 1 PrintCountData divides.dat\nu 2 PrintNumDivides", "would overwrite"),
        ("u 1 CalcConsensus", "and then crashes"),
        ("u 1 DumpTaskGrid checkpoint.npz", "is taken"),
        ("u 1 PrintCountData\nu 2 DumpTaskGrid ./count.dat", "would overwrite"),
        ("u 1 PrintResourceData\nu 2 DumpTaskGrid resource_drift.m", "would overwrite"),
        ("u 1 DumpClassificationIDGrid ids clade", "'clade' is not supported"),
        ("u 1 PrintInstructionData i.dat other_set", "other_set"),
        ("u 1 PrintVarianceData v.dat 1", "'1' is not supported"),
    ],
)
def test_a_bad_report_is_refused_before_the_run(tmp_path, events, message):
    with pytest.raises(AlifelabError, match=message):
        experiment(tmp_path, events, RESOURCES)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("PrintInstructionData", "needs an event"),
        ("PrintNewTasksData", "needs an event"),
        ("PrintStatsData", "needs an event"),
        ("PrintReactionRewardData", "needs an event"),
        ("PrintData d.dat breed_in", "needs a world that began with"),
        ("DumpTaskGrid count.dat", "would overwrite"),
    ],
)
def test_a_report_that_cannot_be_made_on_request_is_refused(tmp_path, action, message):
    world = world_of(tmp_path, f"{START}u 0 PrintCountData").step(5)
    with pytest.raises(AlifelabError, match=message):
        world.act(action)


def test_a_report_with_other_arguments_says_so_in_its_help():
    for name, report in REPORTS.items():
        takes_only_a_file = ACTIONS[report.action.lower()].meaning.endswith("Takes `[file]`")
        assert not (takes_only_a_file and (name in WORDS or name in FIXED_NAMES)), report.action
