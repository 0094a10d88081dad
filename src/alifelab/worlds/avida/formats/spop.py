""".spop files: a population and its ancestors, one genotype a row."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array
from alifelab.worlds.avida.config import MAX_CELLS
from alifelab.worlds.avida.events import MAX_LINEAGE_LABEL
from alifelab.worlds.avida.formats.instruction_file import check_hardware
from alifelab.worlds.avida.formats.lines import blame, real, whole
from alifelab.worlds.avida.formats.organism_file import check_set_name
from alifelab.worlds.avida.formats.spelling import Texts, lines
from alifelab.worlds.avida.formats.tables import format_line, format_of, genotype_rows, header
from alifelab.worlds.avida.setup import InstructionSet
from alifelab.worlds.avida.transsmt.labels import label_number

COLUMNS = {
    "id": "ID",
    "src": "Source",
    "src_args": "Source Args",
    "parents": "Parent ID(s)",
    "num_units": "Number of currently living organisms",
    "total_units": "Total number of organisms that ever existed",
    "length": "Genome Length",
    "merit": "Average Merit",
    "gest_time": "Average Gestation Time",
    "fitness": "Average Fitness",
    "gen_born": "Generation Born",
    "update_born": "Update Born",
    "update_deactivated": "Update Deactivated",
    "depth": "Phylogenetic Depth",
    "hw_type": "Hardware Type ID",
    "inst_set": "Inst Set Name",
    "sequence": "Genome Sequence",
    "cells": "Occupied Cell IDs",
    "gest_offset": "Gestation (CPU) Cycle Offsets",
    "lineage": "Lineage Label",
}


class SavedGenotype(NamedTuple):
    id: int
    parents: tuple[int, ...]
    sequence: str
    duplicated: bool
    merit: float
    gestation_time: float
    generation_born: int
    update_born: int
    update_extinct: int
    depth: int
    cells: tuple[int, ...]
    gestation_offsets: tuple[int, ...]
    lineage_labels: tuple[int, ...]
    label: int  # A parasite's; 0 for a host.


def population_text(columns: Mapping[str, Array | Texts], stamp: str) -> Iterator[str | bytes]:
    """The last three columns cover the living genotypes, which come first."""
    yield format_line(COLUMNS) + header("Structured Population Save", stamp, COLUMNS.values())
    yield from lines([columns[name] for name in COLUMNS])


@functools.lru_cache(maxsize=1)  # A file is read to check it, and then again to load it.
def read_population(
    text: str, name: str, instruction_set: InstructionSet
) -> tuple[SavedGenotype, ...]:
    genotypes: dict[int, SavedGenotype] = {}
    placed = 0
    for line, fields in genotype_rows(text, name):
        with blame(line):
            genotype = _genotype(fields, instruction_set, placed)
            if genotypes.setdefault(genotype.id, genotype) is not genotype:
                raise AlifelabError(f"the id {genotype.id} appears twice")
        placed += len(genotype.cells)
    if "cells" not in format_of(text, name):
        return tuple(_filling_the_world(genotypes.values()))
    return tuple(genotypes.values())


def _filling_the_world(genotypes: Iterable[SavedGenotype]) -> Iterator[SavedGenotype]:
    """As in Avida, a file without cells fills them from the first on, highest id first."""
    cells = itertools.count()
    for genotype in sorted(genotypes, reverse=True):
        yield genotype._replace(cells=tuple(itertools.islice(cells, len(genotype.cells))))


def read_sequence(fields: Mapping[str, str], instruction_set: InstructionSet) -> str:
    if "sequence" not in fields:
        raise AlifelabError("this row has no sequence")
    sequence = instruction_set.check(fields["sequence"])
    if (length := whole(fields.get("length", "0"), "length")) not in (0, len(sequence)):
        raise AlifelabError(f"the sequence has {len(sequence)} letters, but length says {length}")
    return sequence


def _genotype(
    fields: dict[str, str], instruction_set: InstructionSet, placed: int
) -> SavedGenotype:
    def number(name: str, default: str = "-1") -> int:
        return whole(fields.get(name, default), name)

    def numbers(name: str) -> tuple[int, ...]:
        listed = (
            tuple(whole(part, name) for part in fields[name].split(",")) if name in fields else ()
        )
        if name in fields and len(listed) != count:
            raise AlifelabError(f"{name} lists {len(listed)} values for {count} organisms")
        return listed

    sequence = read_sequence(fields, instruction_set)
    check_hardware(fields.get("hw_type"), instruction_set)
    check_set_name(fields.get("inst_set", "(default)"), instruction_set)
    is_parasite = fields.get("src", "").startswith(("horz", "vert"))
    if is_parasite and not instruction_set.hw_type:
        raise AlifelabError("parasites are not supported, except in TransSMT")
    count = number("num_units", fields.get("num_cpus", ""))
    if not 0 <= count <= MAX_CELLS - placed:
        raise AlifelabError(f"{count} organisms do not fit in any world")
    labels = numbers("lineage")
    if max(map(abs, labels), default=0) > MAX_LINEAGE_LABEL:
        raise AlifelabError(f"lineage labels go up to {MAX_LINEAGE_LABEL}")
    parents = fields.get("parents", fields.get("parent_id", "(none)"))
    return SavedGenotype(
        id=number("id", ""),
        parents=tuple(whole(part, "parents") for part in parents.split(",") if part != "(none)"),
        sequence=sequence,
        duplicated=fields.get("src", "").startswith("dup"),
        merit=real(fields.get("merit", "0"), "merit"),
        gestation_time=real(fields.get("gest_time", "0"), "gest_time"),
        generation_born=number("gen_born"),
        update_born=number("update_born", "0"),
        update_extinct=number("update_deactivated"),
        depth=number("depth", "0"),
        cells=numbers("cells") or tuple(range(placed, placed + count)),
        gestation_offsets=numbers("gest_offset"),
        lineage_labels=labels,
        label=label_number(fields.get("src_args", "")) if is_parasite else 0,
    )
