"""The studies that come with alifelab. This imports no world."""

import shutil
import tomllib
from pathlib import Path

from alifelab.core.errors import AlifelabError

STUDY_FILE = "study.toml"
SHIPPED = {
    path.parent.name: path
    for path in sorted(Path(__file__).with_name("studies").glob(f"*/{STUDY_FILE}"))
}


def titles() -> dict[str, str]:
    return {name: tomllib.loads(path.read_text("utf-8"))["title"] for name, path in SHIPPED.items()}


def copy_study(name: str, folder: Path) -> None:
    if folder.exists():
        raise AlifelabError(f"{folder} already exists; name another folder with --out")
    # Without the installed files' modes, which may forbid editing.
    folder.mkdir(parents=True)
    for path in filter(Path.is_file, SHIPPED[name].parent.iterdir()):
        shutil.copyfile(path, folder / path.name)
