"""Avida folders for tests: the default experiment, with some files or settings replaced."""

import shutil

from alifelab.worlds.avida.formats.folder import STOCK, read_experiment, read_setup
from alifelab.worlds.avida.formats.lines import Folder

ANCESTOR = "wzcag" + "c" * 86 + "zvfcaxgab"
DOES_NOT = "wzcagcyopcuyb" + "c" * 28 + "zvfcaxgab"
FILL = "u begin InjectAll filename=default-heads.org\n"
INCLUDE = "#include instset-heads.cfg\n"


def make_folder(path, events=None, **settings):
    shutil.copytree(STOCK, path, dirs_exist_ok=True)
    lines = "".join(f"{name} {value}\n" for name, value in settings.items())
    (path / "avida.cfg").write_text(lines + INCLUDE)
    if events is not None:
        (path / "events.cfg").write_text(events)
    return path


def read_folder(path, definitions=None, **overrides):
    folder = Folder(path, definitions or {})
    overrides = {name: str(value) for name, value in overrides.items()}
    return read_experiment(folder, read_setup(folder, "avida.cfg", overrides))


def rows(path):
    lines = path.read_text().splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]
