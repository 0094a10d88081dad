"""What an installed copy is made of, and what it needs."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src"


def test_the_wheel_holds_every_file_of_the_package():
    """The builder leaves out whatever .gitignore matches."""
    files = (path for path in (SOURCE / "alifelab").rglob("[!.]*") if path.is_file())
    wanted = {path.relative_to(SOURCE) for path in files if "__pycache__" not in path.parts}
    packed = WheelBuilder(str(ROOT)).recurse_included_files()
    assert {Path(file.distribution_path) for file in packed} == wanted


def test_the_dependencies_are_just_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    required = [*project["dependencies"], *project["optional-dependencies"]["cluster"]]
    modules = set()
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    outside = {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, "alifelab"}
    providers = packages_distributions()
    imported = {providers[name][0].lower().replace("_", "-") for name in outside}
    assert imported == {re.match(r"[\w-]+", line)[0] for line in required}
