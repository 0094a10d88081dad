"""Whole sweeps on local workers."""

import csv
import gzip
import json
import re
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import polars
import pytest
from avida_folders import ANCESTOR, make_folder
from stored import SAMPLES, files_in

import alifelab as api
from alifelab.core.checkpoint import FORMAT
from alifelab.core.run import OWN_FILES
from alifelab.experiments.folder import claim, stored_study
from alifelab.worlds.bots.settings import BotSettings

SAMPLE = SAMPLES / "study-1"
SMALL = {"WORLD_X": 8, "WORLD_Y": 8}
EVENTS = f"""i InjectSequence {ANCESTOR} 0 32
i InjectSequence {ANCESTOR} 32 64 -1 1
u 0:3 PrintAverageData
u 2:3 PrintCountData deep/count.dat
u 8 SavePopulation
u 13 LoadPopulation data/detail-8.spop
u 18 Exit
"""


def results(folder, name="results.csv"):
    with (folder / name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_an_avida_folder_however_the_work_is_shared_and_one_replicate_alone(tmp_path, alifelab):
    make_folder(tmp_path / "mine", EVENTS, **SMALL)
    command = "sweep mine --replicates 2 --seed 5 --vary COPY_MUT_PROB=0.02,0 --stats-every 5"
    command = [*command.split(), "--measure", "lineage_1", "--measure", "dominant_gest_time"]
    alifelab(*command, "--workers", 1, "--out", "one")
    alifelab(*command, "--workers", 2, "--out", "two", "--checkpoint-every", 0)
    one, two = tmp_path / "one", tmp_path / "two"
    assert len(results(two, "timings.csv")) > 5 * len(results(one, "timings.csv"))
    assert files_in(one, "timings.csv") == files_in(two, "timings.csv")

    rows = results(one)
    assert [(row["treatment"], row["replicate"], row["step"]) for row in rows] == [
        (f"COPY_MUT_PROB={rate}", number, "18") for rate in ("0.02", "0") for number in "12"
    ]
    assert len({row["seed"] for row in rows}) == 4
    series = polars.read_parquet(one / "series.parquet").filter(seed=int(rows[1]["seed"]))
    assert series["step"].to_list() == [0, 5, 10, 15, 18]
    assert series["dominant_gest_time"].is_null().to_list() == [True] * 4 + [False]
    assert series["lineage_1"][0] == 0.5

    (settings,) = one.glob("replicates/COPY_MUT_PROB=0.02+*/settings.toml")
    alifelab("run", settings, "--seed", rows[1]["seed"], "--out", "alone")
    alone = files_in(tmp_path / "alone", "final.png", "settings.toml", "checkpoint.npz")
    assert {"average.dat", "deep/count.dat", "detail-8.spop", "stats.csv"} == set(alone)
    assert alone == files_in(settings.parent / "2", "checkpoint.npz", "measures.csv")
    labels = api.load(settings.parent / "2").population()["lineage_label"]
    assert float(rows[1]["lineage_1"]) == labels.mean()


def test_every_kind_of_world(tmp_path):
    worlds = {name.split("/")[0]: name for name in api.presets()}
    table = api.sweep(
        "ca/life",
        treatments={family: {"world": name} for family, name in worlds.items()},
        replicates=1,
        steps=12,
        seed=1,
        out=tmp_path,
    )
    assert table["treatment"].to_list() == list(worlds)
    for row in table.to_dicts():
        expected = api.load(worlds[row["treatment"]], seed=row["seed"]).step(12).row()
        assert {name: row[name] for name in expected} == pytest.approx(expected, 0, 0, nan_ok=True)


def test_interruptions_lose_nothing_and_repeat_nothing(tmp_path, alifelab):
    events = f"i InjectSequence {ANCESTOR} 0 64\nu 0:10 PrintAverageData\n"
    make_folder(tmp_path / "mine", events, **SMALL)
    command = "sweep mine --replicates 3 --steps 3000 --workers 1 --out".split()
    cut, scratch = tmp_path / "cut", tmp_path / "scratch"
    scratch.mkdir()
    stepwise = [*command, "cut", "--checkpoint-every", "0"]

    def segments():
        return results(cut, "timings.csv") if (cut / "timings.csv").exists() else []

    for number, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        wanted = len(segments()) + 3
        with subprocess.Popen(
            ["env", f"TMPDIR={scratch}", sys.executable, "-m", "alifelab", *stepwise],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            while len(segments()) < wanted and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(number)
            said = process.communicate()[0]  # The workers share the pipe, so they have gone too.
        assert process.returncode == status and "Traceback" not in said
        assert ("same command again" in said) == (status > 0)
    assert not (cut / "results.csv").exists() and not list(scratch.iterdir())

    with (cut / "replicates/default/1/average.dat").open("a") as file:
        file.write("rows from a segment whose checkpoint was never written\n")
    alifelab(*command, "cut")
    steps = [int(segment["step"]) for segment in segments() if segment["replicate"] == "1"]
    assert steps == sorted(set(steps)) and len(steps) > 2
    alifelab(*command, "whole", "--seed", stored_study(cut).seed)
    assert files_in(cut, "timings.csv") == files_in(tmp_path / "whole", "timings.csv")


def test_the_stored_sample_is_gone_on_with_and_guarded(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "study")
    asked = {"replicates": 2, "steps": 50, "vary": {"copies": [2, 4]}, "out": folder}
    asked["settings"] = {"height": 12, "stats_every": 20}
    finished, timings = (
        files_in(folder / "replicates", "*/settings.toml"),
        results(folder, "timings.csv"),
    )
    api.sweep("bots/article", **asked)
    assert results(folder) == results(SAMPLE) and results(folder, "timings.csv") == timings

    for change, difference in [
        ({"seed": 2}, "seed was 1, and is now 2"),
        ({"steps": None}, "steps was 50, and is now not given"),
        ({"replicates": 1}, "it has 2 replicates"),
        ({"vary": {"copies": [2, 5]}}, "it has a treatment copies=4"),
        ({"settings": {"height": 13, "stats_every": 20}}, "height was 12, and is now 13"),
        ({"inputs": [__file__]}, "run without test_sweep.py"),
    ]:
        with pytest.raises(api.AlifelabError, match=f"holds another study: .*{difference}"):
            api.sweep("bots/article", **asked | change)
    assert results(folder) == results(SAMPLE)

    assert stored_study(folder).version == "0.1.0"
    assert "alifelab 0.1.0" in (folder / "report.html").read_text()
    study = folder / "study.json"
    for old in ("0.1.0", "0.2.0"):
        study.write_text(study.read_text().replace("0.1.0", old))
        with pytest.raises(api.AlifelabError, match=f"begun by alifelab {old}, .* another --out"):
            api.sweep("bots/article", **asked | {"replicates": 3})
    assert results(folder) == results(SAMPLE)

    study.write_text(study.read_text().replace("0.2.0", api.__version__))
    (unfinished,) = folder.glob("replicates/copies=4*/2/stats.csv")
    unfinished.unlink()  # Its checkpoint is enough.
    api.sweep("bots/article", **asked | {"replicates": 3})
    assert [row for row in results(folder) if row["replicate"] != "3"] == results(SAMPLE)
    saved_again = str(unfinished.with_name("checkpoint.npz").relative_to(folder / "replicates"))
    old, new = (dict(np.load(at / "replicates" / saved_again)) for at in (SAMPLE, folder))
    before, after = (json.loads(each.pop("alifelab").tobytes()) for each in (old, new))
    before["run"] |= {"origin": None, "written": sorted({*before["run"]["written"], *OWN_FILES})}
    before["settings"] = BotSettings(**before["settings"]).model_dump(mode="json")  # Newer ones.
    assert after == before | {"format": FORMAT, "version": api.__version__}
    np.testing.assert_equal(new, old)
    del finished[saved_again]
    assert finished.items() <= files_in(folder / "replicates").items()
    assert len(results(folder, "timings.csv")) == len(timings) + 3


def test_folders_that_hold_something_else_are_refused(tmp_path):
    study = stored_study(SAMPLE)
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(api.AlifelabError, match=r"holds results\.csv"):
        claim(tmp_path, study, None)
    for text, message in [("[", "damaged"), ("[]", "damaged"), ('{"format": 2}', "newer")]:
        (tmp_path / "study.json").write_text(text)
        with pytest.raises(api.AlifelabError, match=message):
            api.sweep("bots/article", out=tmp_path)
    assert (tmp_path / "results.csv").read_text() == "mine"


PLUG_IN = """
import gzip, os, pathlib, signal
from alifelab.avida import action

class Diary:
    calls = 0
    file = open("diary.txt", "w")
    packed = gzip.open("diary.gz", "wt")

@action("Note")
def note(world):
    Diary.calls += 1
    print("a plug-in may print")
    for file in (Diary.file, Diary.packed):
        file.write(f"{open('word.txt').read()} {Diary.calls}\\n")

@action("Act")
def act(world):
    fate, once = world.settings.config.WORLD_X, pathlib.Path(os.environ["ONCE"])
    if fate == 4 and not once.exists():
        once.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if fate == 5:
        raise ValueError("<five>")
    if fate == 6:
        os._exit(6)
"""


def test_failures_dead_workers_and_a_plug_ins_own_state(tmp_path, alifelab):
    make_folder(tmp_path / "mine", f"i InjectSequence {ANCESTOR}\nu 1:1 Note\nu 2 Act\nu 3 Exit")
    (tmp_path / "mine.py").write_text(PLUG_IN)
    (tmp_path / "word.txt").write_text("call")
    said = alifelab(
        *"sweep mine --vary WORLD_X=3,4,5,6 --replicates 1 --plugin mine.py".split(),
        *"--input word.txt --out out --workers 1 --checkpoint-every 0".split(),
        status=1,
        ONCE=str(tmp_path / "once"),
    )
    out = tmp_path / "out"
    assert "2 of 4 replicates failed" in said and (tmp_path / "once").exists()
    assert [row["varied_WORLD_X"] for row in results(out)] == ["3", "4"]
    five, six = (row["cause"] for row in results(out, "failures.csv"))
    assert re.fullmatch(r"mine\.py, line \d+: ValueError: <five>", five)
    assert six == "its worker died each time (exit status 6)"
    assert "ValueError: &lt;five&gt;" in (out / "report.html").read_text()
    homes = [path.parent for path in out.glob("replicates/*/1/stats.csv")]
    assert len(homes) == 2
    for home in homes:
        assert set(files_in(home)) == {"stats.csv", "checkpoint.npz", "diary.txt", "diary.gz"}
        assert (home / "diary.txt").read_text() == "call 1\ncall 2\ncall 3\n"
        assert gzip.decompress((home / "diary.gz").read_bytes()) == b"call 1\ncall 2\ncall 3\n"


def test_names_stay_text(tmp_path, alifelab):
    names = ['=1+1, "so"', "<script>alert(1)</script>", "../up", "$x_^$", "a", "A", "-1", "大"]
    tables = "".join(f"[treatments.{json.dumps(name)}]\n" for name in names)
    (tmp_path / "mine.toml").write_text(
        f'\ufefftitle = "<b>T"\nworld = "turing/marker"\nreplicates = 1\nsteps = 1\n{tables}'
        '[[outcomes]]\nname = "<i>O"\nstatistic = "marks"\nabove = -1\n',
        newline="\r\n",
    )
    assert alifelab("sweep", "mine.toml", "--quiet") == ""
    out = tmp_path / "runs/mine-sweep"
    assert [row["treatment"] for row in results(out)] == [f"'{names[0]}", *names[1:]]
    assert polars.read_parquet(out / "series.parquet")["treatment"].unique().len() == len(names)
    assert len({path.name.lower() for path in (out / "replicates").iterdir()}) == len(names)
    page = (out / "report.html").read_text()
    assert not re.search("<(script|b|i)>", page) and "&lt;script&gt;alert(1)" in page
    assert page.count("1 of 1 (21% to 100%)") == len(names)
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:"}


def test_a_mistaken_request_leaves_a_finished_study_usable(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "study")
    asked = {"replicates": 2, "steps": 50, "vary": {"copies": [2, 4]}, "out": folder}
    asked["settings"] = {"height": 12, "stats_every": 20}
    study = folder / "study.json"  # As after asking for more, and pressing Ctrl-C.
    study.write_text(study.read_text().replace('"replicates": 2', '"replicates": 5000'))
    with pytest.raises(api.AlifelabError, match="did you mean alive"):
        api.sweep("bots/article", **asked, outcomes=[{"name": "Alive", "statistic": "alvie"}])
    api.sweep("bots/article", **asked)
    assert results(folder) == results(SAMPLE)
