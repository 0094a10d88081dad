"""What the benchmarks share: one core, whole-process timing, and the machine's description."""

import os
import platform
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ALIFELAB = [sys.executable, "-m", "alifelab"]
GOLLY = Path(shutil.which("bgolly") or "bgolly").resolve().parent.parent / "share/golly"
_AS_INSTALLED = {"PYTHONDONTWRITEBYTECODE": ""}  # Or Python would parse every module at each start.


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # Peak resident memory.
    processor_seconds: float  # Unlike `seconds`, these hardly depend on what else is running.


def use_one_core() -> None:
    """Child processes inherit this."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def machine() -> str:
    return f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"


def seconds(job: Callable[..., object], *arguments: object) -> float:
    """Of processor time, with that of any child processes."""

    def clock() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started = clock()
    job(*arguments)
    return clock() - started


def run(command: list[str], folder: Path, **environment: str) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | _AS_INSTALLED | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as process:
        complaint = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed:\n{complaint}")
    elapsed = time.perf_counter() - started
    return Cost(elapsed, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime)
