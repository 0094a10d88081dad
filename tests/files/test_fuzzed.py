"""Mangled copies of our samples are read or refused: no other exception, and no hang.

For a longer search, give FUZZ_ROUNDS (a multiple of the usual number) and FUZZ_SEED.
"""

import json
import os
import random
import re
import signal
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from files.kinds import FILES, READERS, write_samples
from hypothesis import given, settings
from hypothesis import strategies as st
from stored import SAMPLES

import alifelab
from alifelab.core.errors import AlifelabError

ROUNDS, SEED = int(os.environ.get("FUZZ_ROUNDS", 1)), os.environ.get("FUZZ_SEED", "")
CHECKPOINTS = sorted(SAMPLES.glob("*.npz"))
TOKEN = re.compile(r"[\w.-]+|\s+|.")
NUMBERS = [0, 1, -1, 2, 7, 255, 256, 2049, 2**31, -(2**31), 2**63, 10**30, 0.5, 1e308, -1e-320]
ODD = [
    *"#$\\:=,\"'<>{}[]!\n\t-.²٣é",
    "",
    "nan",
    "inf",
    "1e999",
    "9" * 5000,
    "a" * 300,
    "true",
    "[]",
]
WORDS = sorted({token for text in FILES.values() for token in TOKEN.findall(text)})


@contextmanager
def read_or_refused(seconds=5):
    def hang(*_):
        pytest.fail(f"still running after {seconds} s of CPU time")

    signal.signal(signal.SIGVTALRM, hang)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        with suppress(AlifelabError):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def mangled(text, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        by_line = rng.random() < 0.2
        parts = (text.splitlines(keepends=True) if by_line else TOKEN.findall(text)) or [""]
        at = rng.randrange(len(parts))
        word = str(rng.choice(rng.choice([NUMBERS, ODD, WORDS, parts])))
        numeric = [place for place, part in enumerate(parts) if part[:1].isdigit()]
        if numeric and not by_line and rng.random() < 0.4:
            parts[rng.choice(numeric)] = str(rng.choice(NUMBERS))
        elif rng.random() < 0.1:
            del parts[at:]
        else:
            parts[at] = rng.choice([word, word, word + parts[at], parts[at] * 2, ""])
        text = "".join(parts)
    return text


def try_text(path, text):
    if path.name == "analyze.cfg":
        text = text.replace("/", "")  # It writes files, which must stay in the scratch folder.
    path.write_text(text, "utf-8")
    with read_or_refused():
        READERS[path.name](path)


@pytest.mark.parametrize("name", FILES)
def test_mangled_text(name, tmp_path):
    path, rng = write_samples(tmp_path) / name, random.Random(name + SEED)
    READERS[name](path)
    for _ in range(20 * ROUNDS):
        try_text(path, mangled(FILES[name], rng))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_samples(tmp_path_factory.mktemp("samples"))
    for name, read in READERS.items():  # So that compiling is not taken for a hang.
        read(folder / name)
    return folder


@settings(max_examples=100 * ROUNDS)
@given(st.sampled_from(list(FILES)), st.integers(0, 999), st.text())
def test_any_text_within_a_file(folder, name, place, text):
    clean = FILES[name]
    place %= len(clean)
    try:
        try_text(folder / name, clean[:place] + text + clean[place:])
    finally:
        (folder / name).write_text(clean, "utf-8")


def forge_field(holder, rng):
    key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    if holder[key] and isinstance(holder[key], dict | list) and rng.random() < 0.9:
        forge_field(holder[key], rng)
    elif rng.random() < 0.1:
        del holder[key]
    elif isinstance(holder[key], str) and rng.random() < 0.7:
        holder[key] = mangled(holder[key], rng)
    else:
        holder[key] = rng.choice([*NUMBERS, None, "", [], {}, [1], True])


def forge_array(array, rng):
    if rng.random() < 0.3 or not array.size:
        flat = array.reshape(-1)
        longer, empty = np.concatenate([flat, flat]), np.zeros((10**12, 0), array.dtype)
        shorter = array[:-1] if array.ndim else flat
        return rng.choice([flat[:0], shorter, longer, empty, array.T, np.zeros(array.shape, "c8")])
    flat = array.flatten()
    if array.dtype.kind in "iuf":
        value = rng.choice([flat[rng.randrange(len(flat))], rng.randrange(-3, 300), 2**31 - 1])
        flat[rng.randrange(len(flat))] = np.array(value).astype(array.dtype)
    else:
        flat.view("u1")[rng.randrange(flat.nbytes)] = rng.randrange(256)
    return flat.reshape(array.shape)


@pytest.mark.parametrize("sample", CHECKPOINTS, ids=lambda path: path.name)
def test_forged_checkpoints(sample, tmp_path):
    """They have right checksums. Stepping them is safe to try only with bounds checks on."""
    rng, path = random.Random(sample.name + SEED), tmp_path / "forged.npz"
    steps = 10 if os.environ.get("NUMBA_BOUNDSCHECK") == "1" else 0
    alifelab.load(sample).step(steps)
    with np.load(sample) as stored:
        good = dict(stored)
    for _ in range(8 * ROUNDS):
        arrays, header = dict(good), json.loads(good["alifelab"].tobytes())
        if rng.random() < 0.4:
            forge_field(header if rng.random() < 0.2 else header["settings"], rng)
        else:
            for name in rng.sample(sorted(good), rng.choice([1, 1, 2])):
                arrays[name] = forge_array(good[name], rng)
        arrays["alifelab"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        np.savez(path, **arrays)
        with read_or_refused(60), np.errstate(all="ignore"):  # Other settings may need compiling.
            world = alifelab.load(path)
            if steps:
                world.step(steps).picture()
