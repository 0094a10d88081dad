"""A real Dask scheduler with two worker processes, on loopback."""

import os
import signal
import socket

import dask
import pytest
from avida_folders import ANCESTOR, make_folder
from distributed import Client, LocalCluster

import alifelab as api
from alifelab.experiments.folder import store

# The first worker to reach update 20 is killed, so it dies in the middle of a replicate.
PLUG_IN = """
import os, signal
from alifelab.avida import action, task

@task("low-byte")
def low_byte(output, inputs):
    return len(inputs) > 0 and output == inputs[0] & 255

@action("Trap")
def trap(world):
    if world.row()["update"] == 20 and "TRAP" in os.environ:
        try:
            os.mkdir(os.environ["TRAP"])
        except FileExistsError:
            return
        os.kill(os.getpid(), signal.SIGKILL)
"""


def test_results_equal_local_ones_though_workers_die(tmp_path, alifelab, monkeypatch):
    events = f"i InjectSequence {ANCESTOR} 0 25\nu 0:10 PrintTasksData\nu 20 Trap\nu 50 Exit"
    folder = make_folder(tmp_path / "mine", events, WORLD_X=5, WORLD_Y=5)
    (folder / "environment.cfg").write_text("REACTION LOW low-byte process:value=1:type=pow\n")
    (tmp_path / "mine.py").write_text(PLUG_IN)
    command = "sweep mine --plugin mine.py --replicates 3 --seed 1 --vary COPY_MUT_PROB=0,0.02"
    bots = {"replicates": 6, "steps": 8, "seed": 1, "settings": {"height": 12}}
    stored = []
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=tmp_path / "dask",
            env={"TRAP": str(tmp_path / "sprung")},
        ) as cluster,
        Client(cluster) as client,
    ):
        # The workers' working folder is not this one, so they find none of these files.
        alifelab(*command.split(), "--out", "dask-avida", "--scheduler", cluster.scheduler_address)
        assert (tmp_path / "sprung").exists()
        client.wait_for_workers(2)

        def store_and_kill(*arguments):
            stored.append(store(*arguments))
            if len(stored) == 10:
                os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)

        monkeypatch.setattr("alifelab.experiments.dispatch.store", store_and_kill)
        there = api.sweep(
            "bots/article", **bots, out=tmp_path / "bots", scheduler=cluster, checkpoint_every=0
        )
    assert len(stored) > 20
    for row in there.to_dicts():
        expected = api.load("bots/article", height=12, seed=row["seed"]).step(8).row()
        assert {name: row[name] for name in expected} == expected
    assert len(there) == 6

    alifelab(*command.split(), "--out", "local", "--workers", 1)
    names = [path.relative_to(tmp_path / "local") for path in tmp_path.glob("local/**/*.*")]
    assert sum(name.name == "tasks.dat" for name in names) == 6
    for name in names:
        if name.name != "timings.csv" and (here := tmp_path / "local" / name).is_file():
            assert here.read_bytes() == (tmp_path / "dask-avida" / name).read_bytes(), name


def test_a_scheduler_that_is_not_there(tmp_path):
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(api.AlifelabError, match=f"cannot reach a Dask scheduler at {address}"):
            api.sweep("bots/article", out=tmp_path, scheduler=address)
