"""Ordinary slips lose no run, and pass none off as another."""

import shutil
from pathlib import Path

import pytest
from avida_folders import ANCESTOR, make_folder, rows
from stored import files_in

from alifelab import AlifelabError, avida, load, sweep
from alifelab.cli import avida_command, world_commands
from alifelab.core.output import OutputFolder
from alifelab.core.writers import exclusive
from alifelab.experiments.sweeping import report_on

EVENTS = """u begin Inject default-heads.org
u 0:10 PrintTasksData
u 0:20 PrintDominantGenotype
u 10 SavePopulation
u 20 LoadPopulation data/detail-10.spop
u 40 SavePopulation
u 40 Exit
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(make_folder(tmp_path, EVENTS, WORLD_X=6, WORLD_Y=6))
    Path("analyze.cfg").write_text(f"LOAD_SEQUENCE {ANCESTOR}\nRECALC\nPRINT_TASKS")


def run(seed=1, **settings):
    avida_command.run(None, {"RANDOM_SEED": str(seed), "VERBOSITY": "0", **settings}, {}, ())


def resume(folder="data", steps=None, out=None, ignore_edits=False):
    world_commands.resume(Path(folder), steps, out, ignore_edits=ignore_edits, quiet=True)


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def test_moving_the_exit_later_gives_the_run_that_the_edited_files_would():
    run()
    edit("events.cfg", "u 40", "u 90")
    edit("avida.cfg", "WORLD_X", "# A remark.\nWORLD_X")
    resume()
    resume()
    Path("data").rename("resumed")
    run()
    assert load("resumed/settings.toml").planned_steps() == 90
    unlike = "checkpoint.npz", "detail-40.spop", "settings.toml"  # That now holds detail-10.spop.
    assert files_in("resumed", *unlike) == files_in("data", *unlike)
    assert rows(Path("resumed/tasks.dat"))[-1][0] == "90"


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("avida.cfg", "WORLD_X", "COPY_MUT_PROB 0.02\nWORLD_X", "was 0.0075, and is now 0.02"),
        ("avida.cfg", "WORLD_X 6", "WORLD_X six", "needs a whole number"),
        ("events.cfg", "0:10", "0:5", "the events differ"),
        ("events.cfg", "u 40 Exit", "u 30 Exit", "already past the new time of Exit"),
        ("default-heads.org", "nop-C", "nop-A", "the events differ"),
        ("environment.cfg", "value=1", "value=2", "reactions.0.processes.0.value was 1"),
        ("instset-heads.cfg", "INST inc", "INST inc:cost=2", "cost was 1"),
        ("data/settings.toml", "WORLD_X = 6", "WORLD_X = 7", "only a record"),
    ],
)
def test_any_other_edit_is_named_and_the_run_is_left_alone(name, old, new, cause):
    run()
    edit(name, old, new)
    before = files_in("data")
    with pytest.raises(AlifelabError, match=f"^{name} has changed since .*{cause}"):
        resume()
    assert files_in("data") == before
    resume(steps=45, ignore_edits=True)
    assert load("data").steps == 45


def test_the_manuals_job_script_and_a_copy_of_the_whole_experiment(alifelab, tmp_path):
    Path("mine.py").write_text("")
    alifelab("avida", "-s", 1, "--plugin", "mine.py")
    shutil.copytree(tmp_path, tmp_path / "copy", ignore=shutil.ignore_patterns("copy"))
    edit("copy/avida.cfg", "WORLD_X 6", "WORLD_X 7")
    assert "copy/avida.cfg has changed" in alifelab("resume", "copy/data", status=1)
    resume()
    Path("mine.py").write_text("changed = True")
    with pytest.raises(AlifelabError, match=r"mine\.py has changed"):
        resume()


def test_edits_are_noticed_in_every_family(alifelab):
    Path("ant.toml").write_text('world = "turmite"\nstep_limit = 10\n')
    alifelab("run", "ant.toml", "--out", "out")
    edit("ant.toml", "10", "30")
    resume("out")
    assert load("out").steps == 30
    edit("ant.toml", "step_limit", "seed = 1\nstep_limit")
    with pytest.raises(AlifelabError, match=r"ant\.toml has changed .* and is now 1\."):
        resume("out")


def test_a_replaced_run_moves_as_a_whole_and_can_be_resumed():
    run()
    OutputFolder(Path("data"), keeps_journal=True).write("late.spop", ["after the checkpoint"])
    first = files_in("data")
    Path("data/notes.txt").write_text("mine")
    Path("events.cfg").write_text("i LoadPopulation data/detail-40.spop\nu 5 Exit")
    run(seed=2)
    assert files_in("data/replaced-1") == first
    assert {path.name for path in Path("data").iterdir()} == {
        "checkpoint.npz", "stats.csv", "settings.toml", "final.png", "replaced-1",
        "notes.txt", "detail-40.spop",  # Not the run's, and an input of the new one.
    }  # fmt: skip
    resume("data/replaced-1", 60)
    assert [row[0] for row in rows(Path("data/replaced-1/tasks.dat"))][-3:] == ["40", "50", "60"]


def test_no_writer_enters_the_folder_of_a_live_run():
    run()
    before = files_in("data")
    with exclusive(Path("data")):
        for write in (
            lambda: run(ANALYZE_MODE="1"),
            avida.run_script,
            lambda: load("data").save("data/checkpoint.npz"),
        ):
            with pytest.raises(AlifelabError, match="a run is writing to data"):
                write()
        assert avida.run_script(DATA_DIR="analysis") == [Path("analysis/tasks.dat")]
        edit("analyze.cfg", "PRINT_TASKS", "PRINT_TASKS ./data/tasks.dat")
        with pytest.raises(AlifelabError, match="a run is writing to"):
            avida.run_script(DATA_DIR="analysis")
    assert files_in("data") == before


def test_a_run_takes_back_a_file_whose_name_an_analysis_used():
    run()
    avida.run_script()
    analysed = Path("data/tasks.dat").read_text()
    resume(steps=50)
    assert [row[0] for row in rows(Path("data/tasks.dat"))] == [str(n) for n in range(0, 51, 10)]
    assert Path("data/replaced-2/tasks.dat").read_text() == analysed
    whole = Path("data/tasks.dat").read_text()
    avida.run_script()
    run(seed=2)
    assert Path("data/replaced-4/tasks.dat").read_text() == whole
    assert Path("data/replaced-5/tasks.dat").read_text() == analysed


def test_a_saved_world_is_kept_and_goes_on_elsewhere():
    Path("frozen").mkdir()
    load("ca/life", seed=1).step(5).save("frozen/checkpoint.npz")
    before = files_in("frozen")
    resume("frozen", 20)
    resume("frozen/checkpoint.npz", 30, out=Path("further"))
    resume("runs/frozen-1", 25)
    assert files_in("frozen") == before
    assert [load(folder).steps for folder in ("runs/frozen-1", "further")] == [25, 30]
    with pytest.raises(AlifelabError, match="further is not empty"):
        resume("frozen", 40, out=Path("further"))


def test_a_study_keeps_its_replicates_and_its_results(alifelab):
    asked = {"replicates": 2, "seed": 1, "workers": 1, "out": "study"}
    sweep(".", **asked)
    before, replicate = files_in("study"), Path("study/replicates/default/1")
    with exclusive(Path("study")), pytest.raises(AlifelabError, match="a run is writing to"):
        resume(replicate, 60)
    resume(replicate, 60)
    assert rows(Path("runs/study-1/tasks.dat"))[:-2] == rows(replicate / "tasks.dat")
    for folder in (replicate, "study"):
        assert "choose another folder" in alifelab("run", ".", "--out", folder, status=1)
    with pytest.raises(AlifelabError, match="no statistic"):
        sweep(".", **asked, outcomes=[{"name": "Typo", "statistic": "alvie"}])
    assert files_in("study", "study.json") == {n: before[n] for n in before if n != "study.json"}

    Path("study/study.json").write_bytes(before["study.json"])
    (replicate / "stats.csv").write_text("damaged")
    with pytest.raises(AlifelabError, match="damaged"):
        report_on(Path("study"))
    assert Path("study/results.csv").read_bytes() == before["results.csv"]
    (replicate / "stats.csv").unlink()
    edit("study/study.json", '"version": "', '"version": "0.2.0-')
    with pytest.raises(AlifelabError, match=r"begun by alifelab 0\.2\.0.*alifelab report study"):
        sweep(".", **asked)
    assert "1 of 2 replicates are finished" in alifelab("report", "study")
    assert len(Path("study/results.csv").read_text().splitlines()) == 2
