"""The headers and rows of Avida's data files."""

from collections.abc import Iterable, Sequence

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
