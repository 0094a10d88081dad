"""The cache of compiled code, tried with tiny kernels in processes of their own."""

import errno
import os
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import filelock
import numpy as np
import pytest

from alifelab.core import code_cache, kernels

START = """
import logging, sys
import numpy as np
from alifelab.core.kernels import kernel, subroutine
logging.basicConfig(level="INFO")
"""
ANSWER = """
from helper import helper
from constants import OFFSET

@kernel
def answer(x):
    return helper(x) + OFFSET

exec(sys.argv[1])
print(answer(1))
"""
HELPER = "from alifelab.core.kernels import inline\n@inline\ndef helper(x):\n    return x * {}\n"
# The subroutine is too long to be inlined, so it keeps a symbol of its own.
NAMESAKES = f"""
@subroutine
def slowly(record):
    x = record.a
    {"; ".join(["x = (x * x + record.a) % 1009"] * 60)}
    return x + record.b

@kernel
def read(records):
    return slowly(records[0]) + slowly(records[1])

for fields in sys.argv[1:]:
    records = np.zeros(2, [(name, "i8") for name in fields])
    records["b"] = 21
    print(read(records))
"""


# Its kernel calls a routine, which is compiled only when it is asked for, and can raise an error.
STRUCT = """
from alifelab.core.kernels import routine
from alifelab.core.structs import Struct, array

class Numbers(Struct):
    values: object = array(sys.argv[1])

@routine
def last(numbers) -> float:
    if not len(numbers.values):
        raise ValueError("empty")
    return numbers.values[-1]

@kernel
def last_or_zero(numbers, is_wanted):
    return last(numbers) if is_wanted else 0.0

numbers = Numbers(values=np.arange(int(sys.argv[2]), dtype=sys.argv[1]))
try:
    print(last_or_zero(numbers, sys.argv[3] == "yes"))
except ValueError as error:
    print(error)
print("numba" in sys.modules)
"""

# Ctrl-C comes as Python enters the function that is named, on the way to linking a routine.
INTERRUPTED = """
from alifelab.core.kernels import routine

@routine
def doubled(x) -> int:
    return 2 * x

@kernel
def answer(x):
    return doubled(x)

def interrupt(frame, event, _):
    if (event, frame.f_code.co_name) == ("call", sys.argv[1]):
        raise KeyboardInterrupt

sys.setprofile(interrupt)  # Its exception also removes it.
try:
    answer(1)
except KeyboardInterrupt:
    print(answer(21))
"""


@pytest.fixture
def job(tmp_path):
    """Run main.py, and return what it printed and whether it compiled."""

    def run(*arguments, **environment):
        done = subprocess.run(
            [sys.executable, "-B", "main.py", *arguments],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), "Compiling" in done.stderr

    (tmp_path / "main.py").write_text(START + ANSWER)
    (tmp_path / "helper.py").write_text(HELPER.format(2))
    (tmp_path / "constants.py").write_text("OFFSET = 10")
    return run


def test_jobs_that_start_together_compile_once_until_a_constant_changes(job, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(job, [""] * 3)) == [("12", False), ("12", False), ("12", True)]
    (tmp_path / "constants.py").write_text("OFFSET = 20")
    assert job("") == ("22", True)


def test_a_job_that_outlives_an_upgrade_leaves_no_stale_code(job):
    assert job(f"open('helper.py', 'w').write({HELPER.format(3)!r})") == ("12", True)
    assert job("") == ("13", True)


def test_a_function_that_is_reached_through_its_module_counts_too(job, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/user.py").write_text(
        f"{START}from parts import helper\n@kernel\ndef answer(x):\n    return helper.helper(x)\n"
    )
    (tmp_path / "main.py").write_text("from parts.user import answer\nprint(answer(1))")
    for factor in (2, 3):
        (tmp_path / "parts/helper.py").write_text(HELPER.format(factor))
        assert job() == (str(factor), True)


def test_the_methods_that_a_facade_inherits_count_too():
    def digest(constant):
        class Base:
            def answer(self):
                return constant

        class Derived(Base):
            _fields = ()

        return code_cache.fingerprint(lambda: Derived)

    assert digest(1) == digest(1) != digest(2)


def test_code_from_two_processes_is_not_confused_in_a_third(job, tmp_path):
    (tmp_path / "main.py").write_text(START + NAMESAKES)
    assert [job("ab"), job("ba")] == [("42", True)] * 2
    assert job("ab", "ba") == ("42\n42", False)


def test_numba_is_imported_only_to_compile(job, tmp_path):
    (tmp_path / "main.py").write_text(START + STRUCT)
    assert job("i4", "5", "no") == ("0.0\nTrue", True)
    assert job("i4", "5", "yes") == ("4.0\nTrue", True)
    assert job("i4", "6", "yes", NUMBA_NUM_THREADS="1") == ("5.0\nFalse", False)
    output, has_compiled = job("i4", "0", "yes")
    assert (output.split()[0], has_compiled) == ("empty", False)
    assert job("f8", "7", "yes") == ("6.0\nTrue", True)
    assert job("f8", "7", "no", NUMBA_BOUNDSCHECK="1") == ("0.0\nTrue", True)


@pytest.mark.parametrize("function", ["_resolve", "_link_routine"])
def test_ctrl_c_while_a_routine_is_linked_stops_only_that_call(job, tmp_path, function):
    (tmp_path / "main.py").write_text(START + INTERRUPTED)
    assert job(function)[0] == "42"


def test_each_form_of_argument_has_its_own_code():
    second = kernels.kernel(lambda values: values[1])
    values = np.arange(6)
    given = [values, values[::2], values[::-1].astype("u1"), (0.5, 1.5)]
    assert [*map(second, given * 2)] == [1, 2, 4, 1.5] * 2
    with pytest.raises(TypeError, match="cannot take a list"):
        second([1, 2])


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert code_cache.cached("entry", lambda: b"first") == b"first"
    return tmp_path / "kernels/entry"


def test_threads_can_first_call_a_kernel_together(entry):
    double = kernels.kernel(lambda x: 2 * x)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(double, range(8))) == list(range(0, 16, 2))


def test_a_damaged_entry_is_made_again(entry):
    entry.write_bytes(entry.read_bytes()[:-1])
    assert code_cache.cached("entry", lambda: b"second") == b"second"
    assert code_cache.cached("entry", lambda: b"third") == b"second"


def test_a_suspended_holder_of_the_lock_is_not_awaited_for_ever(entry, monkeypatch):
    entry.unlink()
    monkeypatch.setattr(code_cache, "_PATIENCE", 0.1)
    with filelock.FileLock(f"{entry}.lock"), ThreadPoolExecutor(1) as pool:
        assert pool.submit(code_cache.cached, "entry", lambda: b"second").result() == b"second"


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_needs_no_locks(entry, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    assert code_cache.cached("other", lambda: b"made") == b"made"
    assert zlib.decompress(entry.with_name("other").read_bytes()) == b"made"


def test_a_spare_folder_serves_if_the_usual_one_cannot_be_made(entry, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(entry))
    (spare := tmp_path / "spare").mkdir(mode=0o700)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(spare))
    assert code_cache.cached("other", lambda: b"made") == b"made"
    assert code_cache.cached("other", lambda: b"made again") == b"made"
    assert (spare / "alifelab/other").exists()
