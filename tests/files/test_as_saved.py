"""Every kind of file, as people save and type it."""

import re

import pytest
from files.kinds import FILES, READERS, write_samples

from alifelab.core.errors import AlifelabError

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
