"""The TransSMT CPU and parasites: against Avida 2.14.0, under the three laws, and from Python."""

import numpy as np
import pytest
from avida.recorded.harness import (
    HERE,
    exact_faults,
    load_case,
    recorded,
    run,
    statistical_faults,
    write_folder,
)
from avida.recorded.laws import check_pauses
from avida.recorded.parasite_cases import (
    EXACT,
    FOOD,
    GENOMES,
    HOST,
    NAMES,
    PARASITE,
    PARASITES,
    RESULTS,
    STATISTICAL,
    epidemic,
    mended,
    sample_epidemic,
    transsmt,
)
from avida_folders import make_folder
from stored import EVERY, outcome, stored_arrays

import alifelab
from alifelab.avida import evaluate, genotypes, phylogeny, trace
from alifelab.core.checkpoint import Saved

SAMPLE = HERE / "parasites-1.npz"


@pytest.mark.parametrize("name", EXACT)
def test_every_field_is_avidas(name):
    assert (
        exact_faults(EXACT[name], run(EXACT[name], 7), mended(recorded(RESULTS)["exact"][name]))
        == []
    )


@pytest.mark.parametrize("name", list(STATISTICAL)[:5])
def test_epidemics_are_spread_as_in_avida(name):
    ours = sample_epidemic(STATISTICAL[name], 101)
    assert statistical_faults(ours, recorded(RESULTS)["statistical"][name]) == []


def stormy(settings):
    """All sorts of hosts and parasites keep arriving, and every instruction can arise."""
    events = "".join(
        f"u begin:30 InjectSequence {GENOMES[cell] if cell % 2 else HOST} {cell}\n"
        f"u 2:11 InjectParasiteSequence {PARASITES[cell]} {'ABCD'[cell % 4] * 2} {cell}\n"
        for cell in range(30)
    )
    rates = "COPY_MUT_PROB 0.02 INJECT_MUT_PROB 0.02 INJECT_INS_PROB 0.05 INJECT_DEL_PROB 0.02"
    files = {"events.cfg": events + "u 40 ClearParasites 0 9\nu 50 KillProb 0.3\n"}
    return transsmt(
        f"WORLD_X 6 WORLD_Y 5 AVE_TIME_SLICE 90 INFECTION_MECHANISM 0 {rates} {settings}",
        files | {"environment.cfg": FOOD},
    )


STORMS = [
    "MAX_CPU_THREADS 2 INJECT_METHOD 1 PARASITE_VIRULENCE 0.7 VIRULENCE_SOURCE 1 BIRTH_METHOD 4 "
    "FULL_VERTICAL_TRANS 0.5 PARASITE_SKIP_REACTIONS 0 MERIT_INC_APPLY_IMMEDIATE 1",
    "MAX_CPU_THREADS 4 DIVIDE_METHOD 2 THREAD_SLICING_METHOD 1 PARASITE_MEM_SPACES 0 "
    "POINT_MUT_PROB 0.001 PARENT_MUT_PROB 0.005 REVERT_FATAL 1 POPULATION_CAP 25",
    "MAX_CPU_THREADS 3 DIVIDE_METHOD 0 MIN_EXE_LINES 0 MIN_COPIED_LINES 0 REQUIRED_TASK 0 "
    "DIVIDE_FAILURE_RESETS 1 VIRULENCE_SOURCE 2 SLICING_METHOD 2 DEATH_METHOD 0",
]


@pytest.mark.parametrize("settings", STORMS)
def test_the_laws_hold(tmp_path, settings):
    folder = write_folder(stormy(settings), tmp_path / "folder")

    def steered(steps, pause):
        world = alifelab.load(folder, EVERY, seed=3)
        for _ in range(0, 90, steps):
            world = pause(world.step(steps))
            if world.steps == 30:
                world = world.set({"config.PARASITE_VIRULENCE": 0.4})
                world.act("SetMutProb INJECT_MUT 0.1")
        assert world.history()["parasites"].max() > 5
        return outcome(world)

    check_pauses(steered, 30, 1, 10)


def test_the_stored_sample_opens_whole_and_goes_on():
    world = alifelab.load(SAMPLE)
    with np.load(SAMPLE) as stored:
        arrays = stored_arrays(world)
        for name in set(stored) - {"alifelab"}:
            now = name.replace("piles", "thread_stacks").replace("pile_", "thread_stack_")
            assert arrays[now].tobytes() == stored[name].tobytes(), name
    assert world.step(5).row()["parasites"] > 0


@pytest.mark.parametrize(
    "field",
    "thread thread_count space_count owners head_spaces head_sites thread_stack_tops "
    "space_starts space_sizes parasites is_listed host_is_stopped remains_end size "
    "turns_owed".split(),
)
def test_a_forged_cpu_is_refused(field):
    world = alifelab.load(SAMPLE)
    arrays = stored_arrays(world)
    forged = np.full_like(arrays[f"cpus.{field}"], np.iinfo(arrays[f"cpus.{field}"].dtype).max)
    with pytest.raises(alifelab.AlifelabError, match="out of"):
        type(world)(world.settings, 1, saved=(0, Saved(arrays | {f"cpus.{field}": forged})))


def test_python_sees_who_is_infected_and_by_what(tmp_path):
    world = load_case(epidemic(), tmp_path / "folder").step(18)
    infected = world.population().filter(parasites=1)
    assert infected["cell"].to_list() == list(range(24, 56))
    assert set(infected["parasite_sequence"]) == {PARASITE}
    assert set(infected["virulence"]) == {0.8}
    assert world.row()["parasites"] == 32
    cell = world.cell(0, 3)
    assert cell["spaces"][cell["threads"][1]["heads"]["ip"][0]] == PARASITE
    assert [thread["parasite"] for thread in cell["threads"]] == [False, True]
    assert world.cell(0, 0)["parasite_genotype"] == -1


def test_the_ancestry_includes_parasites(tmp_path):
    case = epidemic("INJECT_MUT_PROB 0.02")
    world = load_case(case, tmp_path / "folder").step(60)
    carried = set(world.population()["parasite_genotype"]) - {-1}
    assert len(carried) > 1
    assert carried < set(genotypes(world)["id"])
    assert carried < set(phylogeny(world)["id"])


def test_the_dominant_genome_is_a_hosts(tmp_path):
    case = epidemic("COPY_MUT_PROB 0.02", events=f"u 18 InjectParasiteSequence {PARASITE} ABB 0 64")
    world = load_case(case, tmp_path / "folder").step(18)
    assert world.row()["dominant_abundance"] == world.row()["parasites"]
    assert world.dominant().sequence in set(world.population()["sequence"])


def test_a_trace_ends_at_the_divide(tmp_path):
    setup = load_case(epidemic(), tmp_path / "folder").settings
    steps = trace(HOST, setup)
    assert len(steps) == evaluate(HOST, setup)["gest_time"][0]
    last = steps.row(-1, named=True)
    assert (last["instruction"], last["write_space"], last["write"]) == (
        "Divide-Erase",
        1,
        len(HOST),
    )
    assert last["spaces"][1].startswith(HOST)


def test_a_saved_population_loads_with_its_parasites(tmp_path):
    case = epidemic("INJECT_MUT_PROB 0.01 FULL_VERTICAL_TRANS 0.3")
    first = alifelab.load(write_folder(case, tmp_path / "first"), seed=7).step(120)
    case.files |= {
        "saved.spop": run(case, 7)["detail-120.spop"],
        "events.cfg": "u 0 LoadPopulation saved.spop\n",
    }
    case.files["events.cfg"] = f"u begin InjectSequence {HOST}\n" + case.files["events.cfg"]
    second = load_case(case, tmp_path / "second")
    columns = ["cell", "sequence", "parasite_sequence"]
    assert first.population()["parasites"].sum() > 5
    assert second.population()[columns].equals(first.population()[columns])
    for name in ("src_args", "depth", "num_units"):
        assert list(second.saved_columns()[name]) == list(first.saved_columns()[name])


@pytest.mark.parametrize(
    ("settings", "events", "name"),
    [
        ("MAX_CPU_THREADS 5", "", "MAX_CPU_THREADS"),
        ("POINT_DEL_PROB 0.1", "", "POINT_DEL_PROB"),
        ("INFECTION_MECHANISM 8", "", "INFECTION_MECHANISM"),
        ("", "u 5 SetMutProb PARENT_INS 0.1", "PARENT_INS_PROB"),
        ("", f"u 5 InjectParasiteSequence {PARASITE} XYZ", "label"),
        ("", f"u 5 InjectParasiteSequence {PARASITE} A 60 70", "no cell 69"),
    ],
)
def test_what_is_not_built_is_refused_by_name(tmp_path, settings, events, name):
    with pytest.raises(alifelab.AlifelabError, match=name):
        alifelab.load(write_folder(epidemic(settings, events=events), tmp_path / "folder"))


@pytest.mark.parametrize("name", ["NULL", "h-copy"])
def test_other_instructions_are_refused_by_name(tmp_path, name):
    case = epidemic()
    case.files["instset-heads.cfg"] = case.files["instset-heads.cfg"].replace(NAMES[-1], name)
    with pytest.raises(alifelab.AlifelabError, match=f"{name} is not supported"):
        alifelab.load(write_folder(case, tmp_path / "folder"))


def test_the_heads_cpu_refuses_what_needs_transsmt(tmp_path):
    with pytest.raises(alifelab.AlifelabError, match="TransSMT"):
        alifelab.load(make_folder(tmp_path, "i InjectParasiteSequence abc A"))
