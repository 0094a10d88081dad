import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numba

from alifelab.core import kernels

KERNEL = """
import logging
from alifelab.core.kernels import kernel
from helper import helper
from constants import OFFSET
logging.basicConfig(level="INFO")

@kernel
def answer(x):
    return helper(x) + OFFSET

print(answer(1))
"""
HELPER = "from alifelab.core.kernels import inline\n@inline\ndef helper(x):\n    return x * {}\n"


def test_cache_is_used_until_a_callee_or_constant_in_another_file_changes(tmp_path):
    def run(factor, offset):
        (tmp_path / "helper.py").write_text(HELPER.format(factor))
        (tmp_path / "constants.py").write_text(f"OFFSET = {offset}\n")
        done = subprocess.run(
            [sys.executable, "-B", tmp_path / "main.py"],
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            capture_output=True,
            text=True,
            check=True,
        )
        return int(done.stdout), "Compiling" in done.stderr

    (tmp_path / "main.py").write_text(KERNEL)
    assert run(2, 10) == (12, True)
    assert run(2, 10) == (12, False)
    assert run(3, 10) == (13, True)
    assert run(3, 20) == (23, True)


def test_threads_that_first_call_a_kernel_together_share_one_cache_folder(tmp_path, monkeypatch):
    def slow_fingerprint(function):
        time.sleep(0.02)
        return "version"

    def double(x):
        return 2 * x

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernels, "_fingerprint", slow_fingerprint)
    compiled = kernels.kernel(double)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(compiled, range(8))) == list(range(0, 16, 2))
    assert str(tmp_path) == numba.config.CACHE_DIR
    assert {path.parent.parent for path in tmp_path.rglob("*.nbi")} == {tmp_path / "version"}
