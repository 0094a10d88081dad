"""Genomes as objects, and what the test CPU makes of them."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from alifelab.core.errors import AlifelabError
from alifelab.core.files import replacing
from alifelab.worlds.avida.cpu.trial import TEST_INPUTS, run_trials
from alifelab.worlds.avida.formats.folder import STOCK, read_setup
from alifelab.worlds.avida.formats.lines import Folder
from alifelab.worlds.avida.formats.organism_file import organism_text, read_organism
from alifelab.worlds.avida.setup import InstructionSet, Setup, encode

if TYPE_CHECKING:
    import polars


@functools.cache
def default_setup() -> Setup:
    return read_setup(Folder(STOCK), "avida.cfg", {})


@dataclass(frozen=True)
class Genome:
    """A sequence of letters, in the default instruction set unless another is given."""

    sequence: str
    instruction_set: InstructionSet = field(
        default_factory=lambda: default_setup().instruction_set, repr=False
    )

    def __post_init__(self) -> None:
        self.instruction_set.check(self.sequence)

    @classmethod
    def ancestor(cls) -> Self:
        """The default experiment's first organism."""
        return cls.read(STOCK / "default-heads.org")

    @classmethod
    def read(cls, path: str | PathLike[str], instruction_set: InstructionSet | None = None) -> Self:
        """Read an .org file."""
        instruction_set = instruction_set or default_setup().instruction_set
        return cls(read_organism(Folder(Path()), str(path), instruction_set), instruction_set)

    @classmethod
    def of(cls, names: Iterable[str], instruction_set: InstructionSet | None = None) -> Self:
        """Make a genome from instructions' names."""
        instruction_set = instruction_set or default_setup().instruction_set
        return cls("".join(map(instruction_set.symbol, names)), instruction_set)

    @property
    def instructions(self) -> list[str]:
        return [self.instruction_set.names[letter] for letter in encode(self.sequence)]

    def replace(self, site: int, name: str) -> Self:
        """Return a copy with another instruction at one site."""
        symbols = list(self.sequence)
        symbols[site] = self.instruction_set.symbol(name)
        return type(self)("".join(symbols), self.instruction_set)

    def write(self, path: str | PathLike[str]) -> None:
        """Write an .org file."""
        with replacing(Path(path)) as file:
            file.write(organism_text(self.instructions, self.instruction_set).encode())

    def __len__(self) -> int:
        return len(self.sequence)

    def __str__(self) -> str:
        return self.sequence


def sequence_in(genome: Genome | str, instruction_set: InstructionSet) -> str:
    """A string is taken to be in this set already; a Genome is respelled in it."""
    if isinstance(genome, str):
        return genome
    if not isinstance(genome, Genome):
        raise AlifelabError(f"a genome is a Genome or a string of letters, not {genome!r}")
    if genome.instruction_set.names == instruction_set.names:
        return genome.sequence
    return Genome.of(genome.instructions, instruction_set).sequence


Genomes = Genome | str | Iterable[Genome | str]


def sequences_in(genomes: Genomes, instruction_set: InstructionSet) -> list[str]:
    genomes = [genomes] if isinstance(genomes, Genome | str) else genomes
    return [instruction_set.check(sequence_in(genome, instruction_set)) for genome in genomes]


def evaluate(
    genomes: Genomes, setup: Setup | None = None, *, inputs: Sequence[int] = TEST_INPUTS,
    random_inputs: bool = False, seed: int = 0,
) -> "polars.DataFrame":  # fmt: skip
    """Run genomes on the test CPU, and return a row for each.

    `setup` is an Avida world's `settings`; without it, the default experiment's.
    """
    import polars

    setup = setup or default_setup()
    sequences = sequences_in(genomes, setup.instruction_set)
    results, task_counts = run_trials(
        setup, sequences, seed=seed, random_inputs=random_inputs, inputs=inputs
    )
    return polars.DataFrame(
        {
            "sequence": polars.Series(sequences, dtype=polars.String),
            **{name: results[name] for name in results.dtype.names},
            **{f"task_{task}": task_counts[:, index] for index, task in enumerate(setup.tasks)},
        }
    )
