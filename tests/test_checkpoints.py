"""Checkpoints that are old, damaged, foreign or forged."""

import io
import json
import tracemalloc

import numpy as np
import pytest
from avida_folders import ANCESTOR
from stored import SAMPLES, stored_arrays

import alifelab

CHECKPOINTS = sorted(SAMPLES.glob("*.npz"))
SAMPLE = SAMPLES / "avida-1.npz"


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("**/*-?.npz")), ids=lambda path: path.name)
def test_stored_samples_open_whole_and_go_on(path):
    world = alifelab.load(path)
    with np.load(path) as stored:
        assert world.recorded_rows().tobytes() == stored["history"].tobytes()
        for name, array in stored_arrays(world).items():
            assert name not in stored or array.tobytes() == stored[name].tobytes(), name
    before = world.steps
    assert world.step(5).steps == before + 5


def test_stored_settings_file_opens():
    world = alifelab.load(SAMPLES / "settings-1.toml")
    assert (world.seed, world.settings) == (1, alifelab.load(SAMPLE).settings)


def test_a_large_world_is_not_held_twice_while_it_opens_or_forks(tmp_path):
    world = alifelab.load("avida/default", seed=1, WORLD_X=200, WORLD_Y=200)
    world.act(f"InjectSequence {ANCESTOR} 0 40000").step(20).fork().save(tmp_path / "large.npz")
    for copy in (world.fork, lambda: alifelab.load(tmp_path / "large.npz")):
        tracemalloc.start()
        made = copy()
        kept, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert made.row() == world.row()
        assert peak - kept < 0.6 * (tmp_path / "large.npz").stat().st_size


def test_damage_anywhere_is_refused_or_harmless(tmp_path):
    good, path = SAMPLE.read_bytes(), tmp_path / "damaged.npz"
    expected = alifelab.load(SAMPLE).step(20).row()
    random, refused = np.random.default_rng(1), 0
    for position in random.integers(len(good), size=150):
        flipped = good[:position] + bytes([good[position] ^ 0x10]) + good[position + 1 :]
        path.write_bytes(good[:position] if position % 3 == 0 else flipped)
        try:
            assert alifelab.load(path).step(20).row() == expected
        except alifelab.AlifelabError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 100


def archive(**arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def with_pickled_history():
    return archive(**dict(np.load(SAMPLE)) | {"history": np.array([print], object)})


def with_header(**changes):
    arrays = dict(np.load(SAMPLE))
    header = json.loads(arrays["alifelab"].tobytes()) | changes
    return archive(**arrays | {"alifelab": np.frombuffer(json.dumps(header).encode(), "u1")})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not an alifelab checkpoint"),
        (archive(x=np.arange(3)), "is not an alifelab checkpoint"),
        (archive(alifelab=np.array([print], object)), "is not an alifelab checkpoint"),
        (with_pickled_history(), "history.npy is damaged"),
        (with_header(format=99), "from a newer alifelab"),
        (with_header(world="os:system"), "no kind of world"),
    ],
    ids=["empty", "another archive", "pickle", "pickled array", "newer", "unknown world"],
)
def test_foreign_files_are_named_as_such(tmp_path, content, message):
    (tmp_path / "foreign.npz").write_bytes(content)
    with pytest.raises(alifelab.AlifelabError, match=message):
        alifelab.load(tmp_path / "foreign.npz")


def test_a_checkpoint_cannot_touch_files_outside_its_folder(tmp_path, alifelab):
    (tmp_path / "run").mkdir()
    (tmp_path / "mine.txt").write_text("mine")
    plan = {"marks": {"../mine.txt": [0, 0]}}
    (tmp_path / "run/checkpoint.npz").write_bytes(with_header(run=plan))
    assert "outside the output folder" in alifelab("resume", "run", status=1)
    assert (tmp_path / "mine.txt").read_text() == "mine"


FORGE = """
import sys, numpy as np, alifelab
from alifelab.core.checkpoint import Saved
from stored import stored_arrays
np.seterr(all="ignore")
for path in sys.argv[1:]:
    world = alifelab.load(path)
    arrays, refused = stored_arrays(world), 0
    for name, array in arrays.items():
        if array.dtype.kind not in "iuf" or not array.size:
            continue
        extremes = np.finfo(array.dtype) if array.dtype.kind == "f" else np.iinfo(array.dtype)
        for value in (extremes.min, extremes.max, 0, 100, np.nan if array.dtype.kind == "f" else 1):
            for where in (0, slice(None)):
                forged = np.array(array, order="C")
                forged.reshape(-1)[where] = value
                print(path, name, value, where, flush=True)
                try:
                    saved = world.steps, Saved(arrays | {name: forged})
                    type(world)(world.settings, 1, saved=saved).step(15).picture()
                except alifelab.AlifelabError:
                    refused += 1
    assert refused
"""


def test_forged_values_are_refused_or_stay_in_bounds(with_bounds_checks):
    with_bounds_checks("-c", FORGE, *CHECKPOINTS)
