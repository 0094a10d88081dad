import os
import subprocess
import sys

import pytest
from hypothesis import settings

from alifelab.worlds.avida.actions.calls import CALLEES
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.model.registry import ACTIONS, FEATURES, INSTRUCTIONS

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

_SLOWEST = ("tests/test_checkpoints", "tests/avida/test_research_laws", "tests/lab/")


def pytest_collection_modifyitems(items):
    """Begin with the slowest files, so that no core is left waiting for them at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(_SLOWEST))


@pytest.fixture
def passing_plug_ins():
    """Forget whatever the test declares."""
    import alifelab.avida  # noqa: F401 - It declares the plug-ins' own feature, which must stay.

    tables = (FEATURES, INSTRUCTIONS[0], INSTRUCTIONS[3], ACTIONS, CALLEES, TASKS)
    copies = [dict(table) for table in tables]
    yield
    for table, copy in zip(tables, copies, strict=True):
        table.clear()
        table.update(copy)


@pytest.fixture
def alifelab(tmp_path):
    """Run the command in a scratch folder; it must end with `status` and no traceback."""

    def run(*arguments, status=0, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "alifelab", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def with_bounds_checks():
    """Run Python in a process whose kernels check every index; it must succeed."""

    def run(*arguments):
        checking = {"NUMBA_BOUNDSCHECK": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
        done = subprocess.run(
            [sys.executable, *arguments], env=os.environ | checking, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-200:] + done.stderr[-2000:]

    return run
