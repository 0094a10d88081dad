"""Analyze mode's analyses of genomes, as functions that return tables.

Each takes `setup`, an Avida world's `settings`; without it, the default experiment's.
"""

from typing import Any

import numpy as np
import polars

from alifelab.worlds.avida.analysis import batch
from alifelab.worlds.avida.analysis.distance import distance_rows
from alifelab.worlds.avida.analysis.landscape import Landscape, Surveyor, check_steps
from alifelab.worlds.avida.analysis.watch import Gestation, Moment, Watcher
from alifelab.worlds.avida.genome import (
    Genome,
    Genomes,
    default_setup,
    evaluate,
    sequence_in,
    sequences_in,
)
from alifelab.worlds.avida.setup import SYMBOLS, Setup
from alifelab.worlds.avida.transsmt.views import heads, stack_tops


def _genome(genome: Genome | str, setup: Setup) -> Genome:
    return Genome(sequence_in(genome, setup.instruction_set), setup.instruction_set)


def _relative_to(fitness: float) -> polars.Expr:
    ratio = polars.col("fitness") / fitness if fitness else polars.lit(None, polars.Float64)
    return ratio.alias("relative_fitness")


def knockouts(genome: Genome | str, setup: Setup | None = None) -> polars.DataFrame:
    """A row for each site: what the test CPU finds when that site does nothing.

    `lost_*` says whether the knockout loses a task that the intact genome performs.
    """
    setup = setup or default_setup()
    genome = _genome(genome, setup)
    extended = batch.with_knockout(setup)
    intact = evaluate(genome, setup).row(0, named=True)
    tried = evaluate(batch.knocked_out(extended, genome.sequence), extended)
    return tried.select(
        polars.int_range(len(genome)).alias("site"),
        polars.Series("instruction", genome.instructions),
        polars.exclude("sequence"),
        _relative_to(intact["fitness"]),
        *(
            (polars.col(f"task_{task}") == 0).alias(f"lost_{task}")
            for task in setup.tasks
            if intact[f"task_{task}"]
        ),
    )


def mutants(genome: Genome | str, setup: Setup | None = None) -> polars.DataFrame:
    """A row for each site and each instruction there, the original included."""
    setup = setup or default_setup()
    genome, names = _genome(genome, setup), setup.instruction_set.names
    table, landscape = Surveyor(setup).one_step(genome.sequence)
    columns = {
        "site": np.repeat(np.arange(len(genome)), len(names)),
        "original": np.repeat(genome.instructions, len(names)),
        "instruction": names * len(genome),
        "fitness": table.ravel(),
    }
    return polars.DataFrame(columns).with_columns(_relative_to(landscape.base_fitness))


def landscapes(genomes: Genomes, setup: Setup | None = None, *, steps: int = 1) -> polars.DataFrame:
    """A row for each genome, which sums up all its mutants with one or with two substitutions."""
    setup = setup or default_setup()
    sequences, surveyor = sequences_in(genomes, setup.instruction_set), Surveyor(setup)
    check_steps(steps)
    rows = [(sequence, *surveyor.landscape(sequence, steps)) for sequence in sequences]
    return polars.DataFrame(rows, ["sequence", *Landscape._fields], orient="row")


def trace(genome: Genome | str, setup: Setup | None = None) -> polars.DataFrame:
    """A row for each cycle of the first gestation, with the CPU as it was before that cycle."""
    setup = setup or default_setup()
    rows, tasks = [], [f"task_{task}" for task in setup.tasks]
    for moment in Watcher(setup).follow(sequence_in(genome, setup.instruction_set)):
        if isinstance(moment, Gestation):
            break
        row = (_transsmt_row if setup.is_transsmt else _heads_row)(moment)
        row["instruction"] = setup.instruction_set.names[SYMBOLS.index(row["instruction"])]
        rows.append(
            {"cycle": int(moment.cpu["time_used"]) + 1}
            | row
            | {"bonus": float(moment.cpu["bonus"]), "memory": moment.memory}
            | dict(zip(tasks, moment.tasks, strict=True))
        )
    return polars.DataFrame(rows)


def _heads_row(moment: Moment) -> dict[str, Any]:
    ip, *others = moment.cpu["heads"].tolist()
    values = (ip, moment.memory[ip], *moment.cpu["registers"].tolist(), *others)
    return dict(zip("ip instruction ax bx cx read write flow".split(), values, strict=True))


def _transsmt_row(moment: Moment) -> dict[str, Any]:
    thread = int(moment.cpu["thread"])
    places = heads(moment.cpu, thread)
    code = moment.spaces[places["ip"][0]]
    return {
        "thread": thread,
        "instruction": code[places["ip"][1] % len(code)],
        **stack_tops(moment.cpu, thread),
        **{name: position for name, (_, position) in places.items()},
        **{f"{name}_space": space for name, (space, _) in places.items()},
        "spaces": moment.spaces,
    }


def distances(
    genomes: Genomes, others: Genomes | None = None, setup: Setup | None = None
) -> polars.DataFrame:
    """A row for each pair, by their places in the two lists. Without `others`, in the one list."""
    instruction_set = (setup or default_setup()).instruction_set
    firsts = sequences_in(genomes, instruction_set)
    seconds = firsts if others is None else sequences_in(others, instruction_set)
    first, second = np.indices((len(firsts), len(seconds))).reshape(2, -1)
    hamming, levenshtein = (
        np.array(list(distance_rows(firsts, seconds, edits=edits)), np.int64).ravel()
        for edits in (False, True)
    )
    return polars.DataFrame(
        {"first": first, "second": second, "hamming": hamming, "levenshtein": levenshtein}
    )
