"""The standard genetic algorithm over a fitness function."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars
from pydantic import Field, model_validator

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record, kernel
from alifelab.core.settings import validated
from alifelab.core.streams import first_state
from alifelab.core.world import choose_seed
from alifelab.genetics.breeding import Levels, breed
from alifelab.genetics.operators import zap
from alifelab.genetics.selection import MEMBER

MAX_POPULATION = 1_000_000
MAX_TOTAL_BITS = 50_000_000


class Search(Levels):
    bits: int = Field(ge=1)
    population: int = Field(ge=2, le=MAX_POPULATION)
    generations: int = Field(ge=0)
    target: float | None
    vectorized: bool

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.bits * self.population > MAX_TOTAL_BITS:
            raise ValueError(f"bits x population can be at most {MAX_TOTAL_BITS:,}")
        return self


@dataclass(frozen=True, eq=False)
class Evolution:
    best: Array  # The fittest genome of any generation: int64[bits].
    best_fitness: float
    generations: int  # How many were bred.
    seed: int
    population: Array = field(repr=False)  # The last generation: int64[population, bits].
    fitnesses: Array = field(repr=False)  # Of the last generation.
    history: polars.DataFrame = field(repr=False)  # A row for each generation, from 0.
    settings: Search = field(repr=False)


def evolve(
    fitness: Callable[[Array], Any],
    bits: int,
    *,
    population: int = 100,
    generations: int = 200,
    seed: int | None = None,
    death: float = 2.0,
    sex: float = 0.75,
    mutation: float | None = None,
    zapping: float = 0.0,
    transposition: float = 0.0,
    target: float | None = None,
    vectorized: bool = False,
) -> Evolution:
    """Search for the string of `bits` zeros and ones that has the highest fitness.

    fitness        takes int64[bits] and returns a finite number; if `vectorized`, it takes
                   int64[population, bits] and returns a number for each row
    death          copies that the fittest genome can expect; 1 is no selection
    sex            chance that a pair crosses over
    mutation       chance that a bit flips; by default 0.25 / bits
    zapping        how many of the two worst genomes are made random, on average
    transposition  chance that two stretches of the fittest genome are swapped
    target         stop as soon as a genome is this fit
    """
    if not callable(fitness):
        raise AlifelabError(f"fitness must be a function, not {reprlib.repr(fitness)}")
    given = {"bits": bits, "population": population, "generations": generations}
    given_levels = {"death": death, "sex": sex, "zapping": zapping, "transposition": transposition}
    options = {"mutation": mutation or 0, "target": target, "vectorized": vectorized}
    search = validated(Search, given | given_levels | options)
    if mutation is None:
        search = search.model_copy(update={"mutation": 0.25 / search.bits})
    return _run(fitness, search, choose_seed(seed))


def _run(fitness: Callable[[Array], Any], search: Search, seed: int) -> Evolution:
    dice, levels = np.array([(first_state(seed),)], [("rng", "u8")])[0], search.record()
    genomes = np.zeros((search.population, (search.bits + 7) // 8), np.uint8)
    members = np.zeros(search.population, MEMBER)
    members["row"], members["bits"] = np.arange(search.population), search.bits
    _randomize(dice, genomes, search.bits)
    best, best_fitness, rows = genomes[0], -np.inf, []
    for generation in range(search.generations + 1):
        if generation:
            _breed(dice, levels, genomes, members)
        strings = _unpacked(genomes, search.bits)
        ones = strings.mean(axis=0)  # Taken first, since the fitness function may change its input.
        members["score"] = scores = _scores(fitness, strings, search.vectorized, generation)
        if (top := float(scores.max())) > best_fitness:
            best, best_fitness = genomes[scores.argmax()].copy(), top
        diversity = 4 * np.mean(ones * (1 - ones))
        rows.append((generation, top, scores.mean(), scores.min(), best_fitness, diversity))
        if search.target is not None and best_fitness >= search.target:
            break
    names = ["generation", "best", "mean", "worst", "best_so_far", "diversity"]
    return Evolution(
        best=_unpacked(best, search.bits),
        best_fitness=best_fitness,
        generations=generation,
        seed=seed,
        population=_unpacked(genomes, search.bits),
        fitnesses=scores,
        history=polars.DataFrame(rows, names, orient="row"),
        settings=search,
    )


def _unpacked(genomes: Array, bits: int) -> Array:
    """Wide and signed, so that a user's arithmetic cannot wrap around."""
    return np.unpackbits(genomes, axis=-1, count=bits, bitorder="little").astype(np.int64)


def _scores(
    fitness: Callable[[Array], Any], strings: Array, vectorized: bool, generation: int
) -> Array:
    results = fitness(strings) if vectorized else [fitness(string) for string in strings]
    try:
        scores = np.array(results)
        if scores.dtype.kind in "biufO" and scores.shape == (len(strings),):
            scores = scores.astype(float)
            if np.isfinite(scores).all():
                return scores
            results = np.array(results)[~np.isfinite(scores)].tolist()
    except (TypeError, ValueError, OverflowError):
        pass
    raise AlifelabError(
        f"fitness must return one finite number for each genome, but in generation {generation} "
        f"its results included {reprlib.repr(results)}"
    )


@kernel
def _randomize(dice: Record, genomes: Array, bits: int) -> None:
    for row in range(len(genomes)):
        zap(dice, genomes[row], bits)


@kernel
def _breed(dice: Record, levels: Record, genomes: Array, members: Array) -> None:
    breed(dice, levels, genomes, members, True)
