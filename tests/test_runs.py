"""`run`, `resume`, `init`, `list` and `plot`, through the command."""

import resource
import signal
import subprocess
import sys
import time

import imageio_ffmpeg
import pytest
from avida_folders import make_folder
from PIL import Image

SMALL = ["avida/default", "--seed", 4, "--set", "WORLD_X=15", "--set", "WORLD_Y=11", "-q"]
EVENTS = """u begin Inject default-heads.org
u 0:1:end PrintCountData
g 0:7:end PrintDominantData
u 0:2000:end SavePopulation
u 9000 Exit"""


def results(folder):
    """Everything that a run writes, but its checkpoint."""
    paths = (path for path in folder.iterdir() if path.is_file() and path.name[0] != ".")
    return {path.name: path.read_bytes() for path in paths if path.suffix != ".npz"}


def start(folder, *arguments, **options):
    command = [sys.executable, "-m", "alifelab", *map(str, arguments)]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, **options)


def wait_for_size(path, size, process):
    while not (path.exists() and path.stat().st_size > size):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = make_folder(tmp_path_factory.mktemp("whole"), EVENTS, WORLD_X=20, WORLD_Y=20)
    with start(folder, "avida", "-s", 4, "-v0") as process:
        assert process.wait() == 0
    return results(folder / "data")


def test_resumed_run_equals_the_uninterrupted_one_film_included(tmp_path, alifelab):
    options = [*SMALL, "--stats-every", 50, "--film", "gif", "--frame-every", 40, "--colour", "age"]
    alifelab("run", *options, "--steps", 333, "--out", "whole")
    alifelab("run", *options, "--steps", 77, "--out", "parts")
    alifelab("resume", "parts", "--steps", 333)
    assert results(tmp_path / "parts") == results(tmp_path / "whole")
    steps = [line.split(",")[0] for line in (tmp_path / "parts/stats.csv").read_text().split()]
    assert steps == ["step", "0", "50", "100", "150", "200", "250", "300", "333"]
    with Image.open(tmp_path / "parts/film.gif") as film:
        assert film.n_frames == 10
    assert "already at step 333" in alifelab("resume", "parts", "--steps", 5, status=1)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_avida_resumes_after_a_signal(tmp_path, alifelab, uninterrupted, stop):
    make_folder(tmp_path, EVENTS, WORLD_X=20, WORLD_Y=20)
    with start(tmp_path, "avida", "-s", 4, "-v0") as process:
        wait_for_size(tmp_path / "data/count.dat", 100_000, process)
        process.send_signal(stop)
        assert process.wait() in (128 + stop, -stop)
    alifelab("resume", ".")
    assert results(tmp_path / "data") == uninterrupted


def test_run_resumes_after_the_disk_fills(tmp_path, alifelab, uninterrupted):
    make_folder(tmp_path, EVENTS, WORLD_X=20, WORLD_Y=20)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    arguments = ["run", ".", "--seed", 4, "--out", "out", "--checkpoint-every", 0, "-q"]
    with start(tmp_path, *arguments, preexec_fn=limit_files) as process:
        assert process.wait() == 1
        assert process.stderr.read() == "error: cannot write: File too large\n"
    alifelab("resume", "out")
    assert results(tmp_path / "out") == uninterrupted


def test_a_run_is_neither_overwritten_nor_joined_nor_resumed_over_edits(tmp_path, alifelab):
    with start(tmp_path, "run", *SMALL, "--steps", 10**9, "--out", "out") as process:
        wait_for_size(tmp_path / "out/checkpoint.npz", 0, process)
        said = alifelab("resume", "out", status=1)
        process.terminate()
    assert "another run is writing" in said
    before = results(tmp_path / "out")
    assert "already holds a run" in alifelab("run", *SMALL, "--out", "out", status=1)
    alifelab("run", *SMALL, "--steps", 0, "--out", "out", "--overwrite")
    assert results(tmp_path / "out/replaced-1").items() >= {
        (n, before[n]) for n in ("stats.csv", "time.dat")
    }
    (tmp_path / "out/time.dat").write_text("mine")
    assert "time.dat is missing or has been edited" in alifelab("resume", "out", status=1)


def test_steps_go_past_an_exit_event(tmp_path, alifelab):
    make_folder(tmp_path, "i Inject default-heads.org\nu 20 Exit")
    alifelab("avida")
    assert "step 20" in alifelab("resume", "data")
    assert "past the Exit event at update 20" in alifelab("resume", "data", "--steps", 30)
    assert (tmp_path / "data/stats.csv").read_text().split()[-1].startswith("30,30,")


def test_list_init_edit_run_film_and_plot(tmp_path, alifelab):
    assert "avida/default" in [line.split()[0] for line in alifelab("list").splitlines()]
    alifelab("init", "avida/default")
    assert "already exists" in alifelab("init", "avida/default", status=1)
    path = tmp_path / "avida-default.toml"
    text = path.read_text()
    assert "# Width of the world, in cells\nWORLD_X = 60\n" in text
    path.write_text(text.replace("WORLD_X = 60", "WORLD_X = 0"))
    line = text.split("\n").index("WORLD_X = 60") + 1
    assert f"line {line}: config.WORLD_X: it should be" in alifelab("run", path, status=1)
    path.write_text(text.replace("WORLD_X = 60", "WORLD_X = 30"))
    alifelab("run", path, "--steps", 20, "--film", "mp4")
    run = tmp_path / "runs/avida-default-1"
    assert imageio_ffmpeg.count_frames_and_secs(run / "film.mp4")[0] == 21
    alifelab("plot", run)
    with Image.open(run / "final.png") as final, Image.open(run / "plot.png") as plot:
        assert final.size == (360, 720)
        assert plot.width > 1000
