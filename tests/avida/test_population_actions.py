"""What the recorded cases cannot show: resuming, refusals, messages, and the shape of networks."""

import logging

import numpy as np
import pytest
from avida.recorded.cases import NAMES, instruction_set
from avida.recorded.corners import population as cases
from avida.recorded.harness import Case, load_case, write_folder
from stored import EVERY, outcome, reopened

import alifelab
from alifelab.cli import avida_command
from alifelab.core.errors import AlifelabError

WITH_STATE = [
    "kills in turn",
    "walls in a bounded grid",
    "germlines",
    "an exit by replications",
    "a valley",
    "instructions that fail",
    "a listed genome, PRECALC_PHENOTYPE 1",
    "a scale-free network",
    "well mixed, and mixed",
    "kills by chance in squares",
    "rates that mutate",
    "a rate that is added to",
    "BIRTH_METHOD 9",
    "DEATH_PROB_PARENT 1 ALLOW_PARENT 0",
    "a contest that parents survive",
]


def load(path, settings="", events="i Inject default-heads.org", **files):
    case = Case(f"WORLD_X 6 WORLD_Y 6 {settings}", {"events.cfg": events} | files)
    return load_case(case, path)


@pytest.mark.parametrize("name", WITH_STATE)
def test_a_resumed_run_equals_the_uninterrupted_one(name, tmp_path):
    folder = write_folder((cases.EXACT | cases.STATISTICAL)[name], tmp_path / "folder")
    whole, resumed = (alifelab.load(folder, EVERY, seed=1) for _ in range(2))
    for steps in (1, 3, 4, 12):
        resumed = reopened(resumed.step(steps))
        whole.step(steps)
    assert outcome(resumed) == outcome(whole)


def test_mixing_moves_every_organism_whole_and_demes_count_them(tmp_path):
    world = load(tmp_path, "NUM_DEMES 3", "i InjectRange default-heads.org 0 4").step(30)
    before = world.population()
    after = world.act("MixPopulation").population()
    kept = [name for name in before.columns if name not in ("cell", "x", "y")]
    assert sorted(after[kept].rows()) == sorted(before[kept].rows())
    sizes = np.bincount(after["cell"].to_numpy() // 12, minlength=3)
    assert [deme.organisms for deme in world.demes()] == sizes.tolist()
    assert sizes.all()
    assert world.step(80).row()["organisms"] > 30


def test_changes_to_a_rate_add_up_even_across_a_checkpoint(tmp_path):
    world = load(tmp_path).act("SetMutProb DIVIDE_INS 0.25").act("ModMutProb DIVIDE_INS 0.125")
    world.save(tmp_path / "saved.npz")
    world = alifelab.load(tmp_path / "saved.npz").act("ModMutProb DIVIDE_INS 0.125")
    assert world.mutation_rates()["DIVIDE_INS_PROB"] == 0.5


def test_a_wall_holds_until_it_is_joined(tmp_path):
    world = load(tmp_path, "WORLD_GEOMETRY 1 COPY_MUT_PROB 0").act("SeverGridCol 2").step(150)
    assert set(world.population()["x"]) == {0, 1}
    assert set(world.act("JoinGridCol 2").step(150).population()["x"]) == set(range(6))


@pytest.mark.parametrize("geometry", [7, 8])
def test_a_network_is_connected_within_each_deme(tmp_path, geometry):
    links = load(tmp_path, f"WORLD_GEOMETRY {geometry} NUM_DEMES 2")._population.links
    reached = {0}
    for _ in range(18):
        reached |= {other for cell in reached for other in links.of(cell)}
    assert reached == set(range(18))
    assert all(cell in links.of(other) for cell in range(36) for other in links.of(cell))


SEXUAL = {"instset-heads.cfg": instruction_set([*NAMES, "divide-sex"])}


@pytest.mark.parametrize(
    ("settings", "events", "files", "fault"),
    [
        ("", "u 9 SetConfig MATING_TYPES 1", SEXUAL, "MATING_TYPES cannot change"),
        ("DIVIDE_LGT_PROB 0.1 LGT_FILL_MODE 1", "", {}, "Avida stops on any but 0"),
        ("WORLD_GEOMETRY 8 WORLD_X 90000", "", {}, "about 25,000 cells"),
        ("WORLD_GEOMETRY 3", "u 1 SeverGridRow", {}, "not supported in a clique"),
        ("", "u 1 SeverGridCol 6", {}, "there is no column 6"),
        ("", "u 1 ConnectCells 0 0 1 6", {}, "there is no cell 1, 6"),
        ("", "u 1 SwapCells 0 36", {}, "there is no cell 36"),
        ("", "u 1 KillInstLimit 1 nund", {}, "did you mean nand"),
        ("", "u 1 SetProbFail nand 2", {}, "prob_fail"),
        ("", "i InjectAllRandomRepro 9", {}, "repro is not in the instruction set"),
        ("", "i LoadHostGenotypeList some", {"some": "abc\nabZ\n"}, "some, line 2"),
        ("", "u 1 SaveFlameData filename=../../out", {}, "out"),
    ],
)
def test_a_fault_is_named_before_the_run(tmp_path, settings, events, files, fault):
    with pytest.raises(AlifelabError, match=fault):
        load(tmp_path, settings, events, **files)


def test_a_competition_of_unequal_trials_stops_the_run(tmp_path):
    events = "i Inject default-heads.org\nu 1 NewTrial\nu 2 Inject default-heads.org 5\n"
    with pytest.raises(AlifelabError, match="as many trials"):
        load(tmp_path, events=f"{events}u 3 CompeteOrganisms").step(5)


def test_events_talk_and_change_how_much_is_printed(tmp_path, monkeypatch, capsys, caplog):
    events = "u 1 Echo half way\nu 2 SetVerbose ON\nu 5 VERBOSE silent\nu 6 Pause\nu 9 Exit"
    write_folder(Case("", {"events.cfg": f"i Inject default-heads.org\n{events}"}), tmp_path)
    monkeypatch.chdir(tmp_path)
    with caplog.at_level(logging.INFO, "alifelab"):
        avida_command.run(None, {"VERBOSITY": "0"}, {})
    assert "half way" in caplog.messages
    assert (
        len([line for line in capsys.readouterr().out.splitlines() if "update" in line.lower()])
        == 3
    )
