"""`alifelab avida`, as a user meets it."""

import os
import pty
import re
import signal
import subprocess
import sys

from avida_folders import ANCESTOR, make_folder, rows

SHORT = (
    "u begin Inject default-heads.org\nu 0:10:end PrintCountData\nu 60 SavePopulation\nu 60 Exit"
)
COMMAND = [sys.executable, "-m", "alifelab", "avida", "-s", "1"]


def test_rerun_with_the_printed_seed_repeats_the_run_and_keeps_the_old_files(tmp_path, alifelab):
    make_folder(tmp_path, SHORT)
    seed = re.search(r"Random Seed: (\d+)", alifelab("avida", "-v0"))[1]
    assert f"seed = {seed}\n" in (tmp_path / "data/settings.toml").read_text()
    assert "data/replaced-1" in alifelab("avida", "-s", seed)
    for name in ("count.dat", "detail-60.spop"):
        assert (tmp_path / "data" / name).read_text() == (
            tmp_path / "data/replaced-1" / name
        ).read_text()


def test_a_second_run_does_without_numba(tmp_path, alifelab):
    make_folder(tmp_path, SHORT)
    alifelab("avida", "-s", 1)
    imports = alifelab("avida", "-s", 1, PYTHONPROFILEIMPORTTIME="1")
    assert " numpy\n" in imports and " numba\n" not in imports


def test_avidas_options(tmp_path, alifelab):
    make_folder(tmp_path, SHORT.replace("u 60 Exit", "u $END Exit"))
    (tmp_path / "avida.cfg").rename(tmp_path / "mine.cfg")
    assert "no avida.cfg" in alifelab("avida", status=1)
    said = alifelab(
        *["avida", "-config", "mine.cfg", "-seed", 3, "-def", "END", 20, "-v2"],
        *["-set", "DATA_DIR", "out/a", "-set", "AVE_TIME_SLICE", 7],
    )
    assert re.findall(r"update (\d+)", said) == [str(update) for update in range(21)]
    assert [row[:2] for row in rows(tmp_path / "out/a/count.dat")] == [
        [u, "7"] for u in ("0", "10", "20")
    ]
    assert "did you mean WORLD_X" in alifelab(
        "avida", "-c", "mine.cfg", "-set", "WORLDX", 1, status=1
    )


def test_generated_files_run_in_analyze_mode(tmp_path, alifelab):
    (tmp_path / "avida.cfg").write_text("mine")
    (tmp_path / "events.cfg").write_text("mine too")
    alifelab("avida", "--generate-config")
    assert (tmp_path / "replaced-1/avida.cfg").read_text() == "mine"
    assert (tmp_path / "events.cfg").read_text() == "mine too"
    (tmp_path / "analyze.cfg").write_text(
        f"LOAD_SEQUENCE {ANCESTOR}\nRECALC\nDETAIL a.dat merit gest_time"
    )
    alifelab("avida", "-a")
    assert rows(tmp_path / "data/a.dat") == [["97", "389"]]


def test_default_experiment_shows_a_bar_and_stops_tidily_on_ctrl_c(tmp_path):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        COMMAND, cwd=tmp_path, stdout=terminal, stderr=terminal, env=environment
    ) as run:
        os.close(terminal)
        shown = b""
        while not re.search(rb"update \d{4,}  generation .* fitness .* tasks .* left", shown):
            shown += os.read(screen, 4096)
        run.send_signal(signal.SIGINT)
        assert run.wait() == 128 + signal.SIGINT
    os.close(screen)
    tables = [rows(path) for path in (tmp_path / "data").glob("*.dat")]
    assert len(tables) == 6
    assert len({table[-1][0] for table in tables}) == 1
    assert all(len(table[-1]) == len(table[0]) for table in tables)


def test_kernels_stay_in_bounds_under_heavy_mutation(tmp_path, alifelab):
    events = "u 0:50 InjectAll filename=default-heads.org\nu 150 SavePopulation\n"
    events += "u 200 LoadPopulation data/detail-150.spop\nu 299 PrintCountData\nu 299 Exit"
    rates = dict.fromkeys(["COPY_INS_PROB", "COPY_DEL_PROB", "DIV_INS_PROB", "DIV_MUT_PROB"], 0.02)
    make_folder(tmp_path, "i Inject default-heads.org\n" + events, WORLD_X=30, WORLD_Y=30, **rates)
    for method in range(3):
        methods = [["-set", f"{kind}_METHOD", method] for kind in ("DIVIDE", "ALLOC", "SLICING")]
        others = ["-set", "BIRTH_METHOD", 3 + method, "-set", "REQUIRE_ALLOCATE", method % 2]
        alifelab("avida", "-s", 1, *sum(methods, others), NUMBA_BOUNDSCHECK="1")
        assert int(rows(tmp_path / "data/count.dat")[0][2]) > 0


def test_extinction_is_reported(tmp_path, alifelab):
    make_folder(tmp_path, "i InjectSequence cccccccccc\nu 100 Exit")
    assert "Stopped at step 6: no organism is alive" in alifelab("avida", "-v0")
