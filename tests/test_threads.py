"""Worlds shared between threads, and used in forked processes."""

import copy
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import alifelab

PRESETS = ["avida/default", "bots/article", "ca/life"]


def start(preset):
    small = {"WORLD_X": 15, "WORLD_Y": 15} if "avida" in preset else {}
    return alifelab.load(preset, small, seed=1, stats_every=10)


@pytest.mark.parametrize("preset", PRESETS)
def test_threads_that_step_one_world_add_up(preset):
    world = start(preset)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(world.step, [20] * 40))
    assert world.history().equals(start(preset).step(800).history())


@pytest.mark.parametrize("preset", PRESETS)
def test_a_world_is_seen_and_saved_whole_while_another_thread_steps_it(preset, tmp_path):
    world, copies, is_over = start(preset), [], threading.Event()

    def step():
        while not is_over.is_set():
            world.step(30)

    with ThreadPoolExecutor(1) as pool:
        stepping = pool.submit(step)
        try:
            for _ in range(5):
                world.save(tmp_path / "live.npz")
                world.picture(), world.history(), world.cell(0, 0)
                copies += [alifelab.load(tmp_path / "live.npz"), copy.deepcopy(world)]
        finally:
            is_over.set()
        stepping.result()
    plain = start(preset)
    for each in [*copies, world]:
        assert each.history().equals(plain.step(each.steps - plain.steps).history())


POOL = """
import multiprocessing, threading, alifelab

def job(seed):
    return alifelab.load("bots/article", seed=seed).step(100).history().height

def go_on(steps):
    return watched.step(steps).steps >= steps

def in_pool(function, values):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.map_async(function, values).get(100)

print(job(0), in_pool(job, [1, 2]))

watched = alifelab.load("bots/article")
threading.Thread(target=watched.step, args=[10**12], daemon=True).start()
print(in_pool(go_on, [5]))

watched.history().group_by("generation").len()
try:
    in_pool(job, [1])
except alifelab.AlifelabError as error:
    print(error, flush=True)
import os; os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks by default")
def test_a_pool_works_after_a_trial_run_or_fails_at_once_with_the_cure():
    done = subprocess.run([sys.executable, "-c", POOL], capture_output=True, text=True, timeout=300)
    heights, stepped, refusal = done.stdout.splitlines()
    assert (heights, stepped) == ("2 [2, 2]", "[True]")
    assert 'get_context("spawn")' in refusal
