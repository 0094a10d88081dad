"""Sex and demes: against what Avida 2.14.0 wrote, under the three laws, and in saved files."""

import numpy as np
import pytest
from avida.recorded import ecology_cases as cases
from avida.recorded.harness import HERE, Case, load_case, recorded, run
from stored import reopened, stored_bytes

import alifelab
from alifelab import avida
from alifelab.cli.world_commands import resume
from alifelab.core.run import Plan, Recipe, Run
from alifelab.worlds.avida.reports.printing import REPORTS
from alifelab.worlds.avida.world import AvidaWorld

SMALL = {"WORLD_X": 44, "WORLD_Y": 44}
MATRIX = "DEMES_MIGRATION_METHOD 4 MIGRATION_FILE m"
LAWFUL = [
    "sex MAX_BIRTH_WAIT_TIME 1",
    "sex of the same length",
    "sex among the asexual",
    "demes by matrix",
    "demes at once by births",
    "demes germline",
    "demes germline of genotypes, sources left",
    "demes seeded DEMES_DIVIDE_METHOD 1",
    "demes compete 2",
    "demes with sex",
]


def sizes(world):
    config = world.settings.config
    return np.bincount(world.population()["cell"] // config.deme_size, minlength=config.demes)


@pytest.mark.parametrize("name", [*cases.EXACT, *cases.QUICK])
def test_as_in_avida(name):
    assert cases.faults(name, recorded(cases.RESULTS)["cases"][name]) == []


def test_the_comparison_sees_another_kind_of_crossover():
    assert cases.faults("crossover", recorded(cases.RESULTS)["cases"]["crossover MODULE_NUM 4"])


@pytest.mark.parametrize("name", LAWFUL)
def test_looking_and_resuming_change_nothing(name, tmp_path):
    world = load_case(cases.STATISTICAL[name], tmp_path)
    expected = stored_bytes(load_case(cases.STATISTICAL[name], tmp_path).step(160))
    for _ in range(4):
        for _ in range(40):
            world.step(1).cell(0, 0)
        world = reopened(world)
    assert stored_bytes(world) == expected


def test_the_stored_checkpoint_opens_whole_and_goes_on():
    world = alifelab.load(HERE / "ecology-1.npz")
    with np.load(HERE / "ecology-1.npz") as stored:
        assert len(stored["waiting_genomes"])
        assert len(stored["founders"])
        now = stored_bytes(world)
        assert all(now[name] == stored[name].tobytes() for name in now.keys() & set(stored))
        assert set(stored) - now.keys() <= {"alifelab", "history"}
    assert world.step(50).row()["organisms"]


def test_recombinants_keep_both_parents():
    world = alifelab.load("avida/sex", SMALL, seed=1).step(200)
    table = avida.genotypes(world)
    recombinants = table.filter(table["parent2_id"] != table["parent_id"])
    assert len(recombinants) > 50
    assert set(recombinants["parent2_id"]) <= set(table["id"])
    tree = dict(avida.phylogeny(world).select("id", "ancestor_list").rows())
    for child, parent, mate in table.select("id", "parent_id", "parent2_id").rows():
        assert tree[child] == f"[{parent or 'NONE'}{f',{mate}' if mate != parent else ''}]"


def test_a_loaded_population_keeps_both_parents(tmp_path):
    saved = run(cases.sexual(), 1)["detail-100.spop"]
    case = cases.sexual(events="")
    case.files |= {"old.spop": saved, "events.cfg": "u begin LoadPopulation old.spop\n"}
    after, before = (
        avida.genotypes(load_case(case, tmp_path)),
        avida.genotypes(tmp_path / "old.spop"),
    )

    def families(table):
        sequences = dict(table.select("id", "sequence").rows())
        rows = table.select("id", "parent_id", "parent2_id").rows()
        return {tuple(sequences.get(member) for member in row) for row in rows}

    assert sum(None not in family for family in families(after)) > 50
    assert families(after) <= families(before)


def test_analyze_mode_reads_the_second_parent():
    saved = run(cases.sexual(), 1)["detail-100.spop"]
    script = "LOAD old.spop\nDETAIL parents.dat parent_id parent2_id\n"
    case = cases.sexual("ANALYZE_MODE 1")
    case.files |= {"old.spop": saved, "analyze.cfg": script}
    listed = [line.split()[3] for line in saved.splitlines() if line[:1].isdigit()]
    rows = [line.split() for line in run(case, 1)["parents.dat"].splitlines() if line[:1].isdigit()]
    assert [",".join(row).removesuffix(",-1") for row in rows] == [
        parents.replace("(none)", "0") for parents in listed
    ]


def test_a_resumed_run_writes_the_same_deme_files(tmp_path):
    """The last files describe a world that has just been emptied."""
    prints = "".join(f"u begin:9 {r.action}\n" for r in REPORTS.values() if "demes" in r.needs)
    settings = f"{MATRIX} DEMES_MIGRATION_RATE 0.1 DEMES_REPLICATE_BIRTHS 5 DEMES_USE_GERMLINE 1"
    case = cases.in_demes(settings, f"u 90 KillProb 1\n{prints}", files={"m": "1,2,3,4\n" * 4})
    given = load_case(case, tmp_path).settings
    for name, steps in (("whole", 90), ("parts", 49)):
        Run.start(Recipe(AvidaWorld, given, 5), tmp_path / name, Plan(steps=steps)).complete(id)
    resume(tmp_path / "parts", 90, quiet=True)
    whole, parts = (
        {path.name: path.read_text() for path in (tmp_path / name).glob("*.dat")}
        for name in ("whole", "parts")
    )
    assert {"deme_instruction-3-heads_default.dat", "counts_offspring_migration.90.dat"} < {*whole}
    assert whole == parts


def test_a_transfer_moves_its_share_of_a_deme(tmp_path):
    settings = "WORLD_X 50 WORLD_Y 40 NUM_DEMES 2 DEMES_PROB_ORG_TRANSFER 0.3"
    world = load_case(cases.in_demes(settings, start="u begin InjectAll plain.org"), tmp_path)
    stayed, moved = sizes(world.act("ReplicateDeme 0"))
    assert stayed + moved == 1000
    assert abs(moved - 300) < 4 * np.sqrt(1000 * 0.3 * 0.7)


def test_migration_can_be_switched_on_in_a_running_world(tmp_path):
    world = load_case(cases.migrating(""), tmp_path).step(60)
    assert np.flatnonzero(sizes(world)).tolist() == [1]
    assert sizes(world.act("SetConfig DEMES_MIGRATION_RATE 0.5").step(400)).all()


@pytest.mark.parametrize(
    ("settings", "events", "matrix", "message"),
    [
        ("NUM_DEMES 5", "", "", "NUM_DEMES 5 must divide WORLD_Y"),
        ("NUM_DEMES 1 MIGRATION_RATE 0.1", "", "", "needs NUM_DEMES above 1"),
        ("DEMES_USE_GERMLINE 3", "", "", "DEMES_USE_GERMLINE 3 is not supported"),
        ("DEMES_USE_GERMLINE 2", "", "", "needs DEMES_SEED_METHOD 1"),
        ("DEMES_REPLICATE_SIZE 17", "", "", "a deme has 16 cells"),
        ("", "u 1 ReplicateDemes full", "", "there is no trigger full; there are .*full_deme"),
        ("DEMES_ORGANISM_SELECTION 7", "", "", "needs DEMES_SEED_METHOD 1"),
        ("WORLD_X 3 WORLD_Y 12", "u 1 DivideDemes", "", "even number of cells"),
        ("", "u 1 SetDemeResource food 1", "", "there is no deme resource food"),
        ("", "u 1 CompeteDemesByTaskCount 9", "", "there is no task 9"),
        ("DEMES_COMPETITION_STYLE 1", "i UnitFitness", "", "DEMES_TOURNAMENT_SIZE is 0"),
        ("", "u 1 CopyDeme 0 4", "", "there is no deme 4"),
        ("", "u 1 DumpOffspringMigrationCounts", "", "needs DEMES_MIGRATION_METHOD 4"),
        (MATRIX, "", "1,1,1,1\n1,1,1\n", "m, line 2: this row has 3 weights"),
        (MATRIX, "", "1,1,1,1\n0,0,0,0\n", "m, line 2: .* each row needs one above 0"),
        (MATRIX, "", "1,1,1,1\n", "has 1 rows, for 4 demes"),
    ],
)
def test_what_cannot_be_run_is_refused_by_name(tmp_path, settings, events, matrix, message):
    with pytest.raises(alifelab.AlifelabError, match=message):
        load_case(cases.in_demes(settings, events, files={"m": matrix}), tmp_path)


def test_a_deme_without_a_germline_cannot_replicate(tmp_path):
    case = cases.migrating("DEMES_USE_GERMLINE 1 DEMES_MIGRATION_RATE 1")
    with pytest.raises(alifelab.AlifelabError, match=r"deme 0 .* has no germline"):
        load_case(case, tmp_path).step(60).act("ReplicateDemes all")


def test_a_checkpoint_opens_after_a_route_has_been_closed_bit_by_bit(tmp_path):
    events = "u begin InjectDemes default-heads.org\nu 1:1:3 AlterMigrationConnection 0 1 -0.1\n"
    case = Case(
        settings="WORLD_X 3 WORLD_Y 9 NUM_DEMES 3 DEMES_MIGRATION_METHOD 4 MIGRATION_FILE routes",
        files={"routes": "0,0.3,1\n1,0,1\n1,1,0\n", "events.cfg": events},
    )
    load_case(case, tmp_path).step(5).save(tmp_path / "saved.npz")
    assert alifelab.load(tmp_path / "saved.npz").settings.migration[0] == (0, 0, 1)
