"""The headers and rows of Avida's data files."""

import re
from collections.abc import Iterable, Iterator, Sequence

from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.formats.lines import Line

Value = int | float | str


def header(
    title: str | None, stamp: str | None, labels: Iterable[str], notes: Sequence[str] = ()
) -> str:
    """`stamp` takes the line on which Avida gives the time, so that equal runs give equal files."""
    legend = [f"{number:2}: {label}" for number, label in enumerate(labels, 1)]
    return (
        "".join(f"# {line}\n" for line in (title, stamp, *notes, *legend) if line is not None)
        + "\n"
    )


def format_line(names: Iterable[str]) -> str:
    return "#filetype genotype_data\n#format " + row(names)


def spelt(values: Iterable[Value]) -> list[str]:
    return [f"{value:g} " if isinstance(value, float) else f"{value} " for value in values]


def row(values: Iterable[Value]) -> str:
    return "".join(spelt(values)) + "\n"


def format_of(text: str, name: str) -> list[str]:
    declared = re.search(r"(?im)^[^\S\n]*#format\s([^#\n]*)", text)
    if not declared:
        raise AlifelabError(f"{name} has no #format line to name its columns")
    return declared[1].lower().split()


def genotype_rows(text: str, name: str) -> Iterator[tuple[Line, dict[str, str]]]:
    """Yield each row of a file with a #format line, by column name. Rows may end early."""
    columns = format_of(text, name)
    for number, whole_line in enumerate(text.split("\n"), 1):
        line, fields = Line("", name, number), whole_line.partition("#")[0].split()
        if whole_line.startswith(("#include", "#import")):
            raise AlifelabError(f"{line.place}: includes are not supported in a file of genotypes")
        if fields and fields[-1].endswith("\\"):
            raise AlifelabError(f"{line.place}: a row of a file of genotypes cannot be continued")
        if len(fields) > len(columns):
            raise AlifelabError(f"{line.place}: {len(fields)} fields, for {len(columns)} columns")
        if fields:
            yield line, dict(zip(columns, fields, strict=False))
