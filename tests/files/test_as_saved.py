"""Every kind of file, as people save and type it."""

import re

import pytest
from files.kinds import FILES, READERS, write_samples

from alifelab.core.errors import AlifelabError
from alifelab.core.settings_file import settings_text
from alifelab.worlds.sources import find_recipe
from alifelab.worlds.turing.settings import MachineSettings

AT_A_LINE = r"\w, line \d+: |\.toml: .*at line \d"
OF_A_WHOLE_FILE = r"is not plain text|a line that names its kind|cannot read .*did you mean"
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: re.sub(r'(?m) (?=([^"\n]*"[^"\n]*")*[^"\n]*$)', "\t", text).encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t \n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n \n{text}\n\n".encode(),
    "indented": lambda text: re.sub(r"(?m)^(?=\w.* )", "  ", text).encode(),
    "accents in a comment": lambda text: f"# Zoë, 25 °C\n{text}".encode(),
    "Latin-1 in a comment": lambda text: "# Zoë, 25 °C\n".encode("latin-1") + text.encode(),
}
# These may change what a file means.
TYPED = {
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
    "upper-case keywords": lambda text: re.sub(
        r"(?m)^#?\w+", lambda m: m[0].upper(), text
    ).encode(),
    "lower-case keywords": lambda text: re.sub(
        r"(?m)^#?\w+", lambda m: m[0].lower(), text
    ).encode(),
    "continued lines": lambda text: re.sub(r"(?m)^([^#!\s]+) ", "\\1 \\\\\n  ", text).encode(),
    "no-break spaces": lambda text: re.sub(r"(?m)^(\S+) ", "\\1\xa0", text).encode(),
    "Latin-1": lambda text: text.encode("latin-1"),
    "UTF-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_form_gives_the_clean_result_or_says_where_it_is_wrong(name, tmp_path):
    path = write_samples(tmp_path) / name
    clean = READERS[name](path)
    for form, save in (SAVED | TYPED).items():
        if (name, form) == ("count.dat", "continued lines"):
            continue  # In a table, a backslash is a value.
        path.write_bytes(save(FILES[name]))
        try:
            assert READERS[name](path) == clean, form
        except AlifelabError as error:
            assert form in TYPED, f"{form}: {error}"
            assert re.search(f"{AT_A_LINE}|{OF_A_WHOLE_FILE}", str(error)), form


@pytest.mark.parametrize("note", ["plain \\ and \t", "'''", "ends in ''", "bell \a"])
def test_a_long_text_comes_back_from_a_settings_file(note, tmp_path):
    settings = MachineSettings(program="<1BX1R>" + "\n" * 100_000 + f"# {note}")
    (tmp_path / "long.toml").write_text(settings_text("turing", settings, None, ""))
    assert find_recipe(str(tmp_path / "long.toml"), {}).settings == settings


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("glider.cells", ". O .\n. . O\n", "line 1: a row with dots for gaps can have no spaces"),
        ("glider.cells", ".0.\n..0\n000\n", "line 1: '0' is neither a cell"),
        ("glider.rle", "x = 3, y = 1\nBOO!", "line 2: .*must be in lower case"),
        ("settings.toml", FILES["settings.toml"].replace("t = 3", "t = 0"), "line 9: turmites.1"),
        ("study.toml", FILES["study.toml"].replace("two", "zwölf"), "save it as UTF-8"),
        ("events.cfg", f"#define A {'$B' * 2000}\n#define B {'x' * 4000}\n{'$A' * 99}", "100 MB"),
        ("events.cfg", "\n" * 1_000_001, "limit of 1,000,000 lines"),
    ],
    ids=range(7),
)
def test_what_could_be_misread_or_take_all_memory_is_refused(name, text, message, tmp_path):
    path = write_samples(tmp_path) / name
    path.write_text(text, "latin-1")
    with pytest.raises(AlifelabError, match=message):
        READERS[name](path)


def test_a_numbered_remark_is_no_column(tmp_path):
    path = write_samples(tmp_path) / "count.dat"
    path.write_text("# 2024: second run\n" + FILES["count.dat"])
    assert READERS["count.dat"](path)[0] == {"update": 0, "mean_size": 1.5}
