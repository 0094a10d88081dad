"""The test CPU for a parasite, which never divides: it runs in an idle host until it injects."""

from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record, kernel, widen
from alifelab.core.machine import view_as
from alifelab.core.streams import NEVER, failures_before_success
from alifelab.worlds.avida.analysis import batch
from alifelab.worlds.avida.analysis.watch import Frames, Gestation, Watcher, record_frame
from alifelab.worlds.avida.environment.rewards import ON_OUTPUT
from alifelab.worlds.avida.features.parasites.infection import mutate_injected
from alifelab.worlds.avida.genome import Genome, evaluate
from alifelab.worlds.avida.hardware.contract import NOTE, run_cpu
from alifelab.worlds.avida.hardware.lifecycle import take_offspring
from alifelab.worlds.avida.hardware.transsmt.labels import label_number
from alifelab.worlds.avida.hardware.transsmt.layout import INJECTING, MUST_RESET, SMT_CPU
from alifelab.worlds.avida.hardware.transsmt.lifecycle import take_in
from alifelab.worlds.avida.model.cpu import DIVIDED, MAX_GENOME, REACTED, REACTED_FOR_GUEST
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.test_cpu.trial import TestCpu, begin_gestation, react_alone

if TYPE_CHECKING:
    import polars

_HOST, _PARASITE, _OFFSPRING = range(3)  # Their places in the test CPU's line.
_HOST_SIZE = 100


def _has_parasites(setup: Setup) -> bool:
    return setup.uses("parasites") and setup.config.MAX_CPU_THREADS > 1


class ParasiteWatcher(Watcher):
    """Its gestations are rounds of infection. Their fitness is injections per cycle."""

    def __init__(self, setup: Setup, label: str, seed: int = 0, *, mutating: bool = False) -> None:
        if not _has_parasites(setup):
            raise AlifelabError("a parasite needs TransSMT hosts, with MAX_CPU_THREADS above 1")
        super().__init__(setup, seed, mutating=mutating)
        self.label = label_number(label)
        self.test_cpu.sizes[_HOST] = _HOST_SIZE

    def _gestation(
        self, genome: str, generation: int, moments: bool
    ) -> Generator[Frames, None, Gestation]:
        test_cpu, frames = self.test_cpu, self.frames
        self._load(_PARASITE, genome)
        note, fresh, ended = np.zeros(1, NOTE)[0], True, False
        while not ended:
            count, ended = _watch(
                test_cpu, self.rules, frames, note, self.label, fresh, self.mutating, moments
            )
            fresh = False
            if count:
                yield frames.span(0, count)
        (after,) = self.moments(frames.span(count, count + 1))
        cycles = int(after.cpu["time_used"])
        if not test_cpu.sizes[_OFFSPRING]:
            return Gestation(genome, "", cycles, 0, 0, 0.0, 0, 0, [0] * len(after.tasks), after)
        copy, born, origins = self._give_birth(_OFFSPRING, _mutate_injected)
        return Gestation(
            genome, born, cycles, 0, cycles, 1 / cycles, 0, 0, after.tasks, after, copy, origins
        )


def evaluate_parasites(sequences: Sequence[str], setup: Setup, label: str) -> "polars.DataFrame":
    """Like `evaluate`. A viable parasite's line repeats a genome, as a viable host's does."""
    import polars

    watcher, rows = ParasiteWatcher(setup, label), []
    for sequence in sequences:
        rounds = [each for each in watcher.record(sequence, False) if isinstance(each, Gestation)]
        first, viable = rounds[0], rounds[-1].offspring in [each.genome for each in rounds]
        scores = first.gestation_time, first.fitness
        rows.append((sequence, viable, len(sequence), *scores, *first.tasks))
    names = ["sequence", "viable", "length", "gest_time", "fitness"]
    return polars.DataFrame(rows, names + [f"task_{task}" for task in setup.tasks], orient="row")


def is_parasite(sequence: str, setup: Setup, label: str) -> bool:
    """Whether it cannot live as a host, but can as a parasite."""
    if not _has_parasites(setup) or evaluate(sequence, setup)["viable"][0]:
        return False
    return evaluate_parasites([sequence], setup, label)["viable"][0]


def parasite_knockouts(sequence: str, setup: Setup, label: str) -> "polars.DataFrame":
    """Like `knockouts`. One whose line cannot go on has a relative fitness of 0."""
    import polars

    extended = batch.with_knockout(setup)
    tried = evaluate_parasites([sequence, *batch.knocked_out(extended, sequence)], extended, label)
    intact, column = tried.row(0, named=True), polars.col
    if not intact["viable"]:
        raise AlifelabError("this parasite does not spread, so there are no effects to show")
    return tried.slice(1).select(
        polars.int_range(len(sequence)).alias("site"),
        polars.Series("instruction", Genome(sequence, setup.instruction_set).instructions),
        (column("fitness") * column("viable") / intact["fitness"]).alias("relative_fitness"),
        *(
            (column(f"task_{task}") == 0).alias(f"lost_{task}")
            for task in setup.tasks
            if intact[f"task_{task}"]
        ),
    )


@kernel
def _mutate_injected(cpu: Record, rules: Record, genome: Array, size: int) -> int:
    return mutate_injected(cpu, rules, rules.rate_sets[0], genome, size)


@kernel
def _watch(
    test_cpu: TestCpu, rules: Record, frames: Frames, note: Record, label: int, fresh: bool,
    mutating: bool, records: bool,
) -> tuple[int, bool]:  # fmt: skip
    """Return the frame that was recorded last, and whether the round has ended."""
    cpu, size = view_as(test_cpu.cpu, SMT_CPU), test_cpu.sizes[_PARASITE]
    if fresh:
        begin_gestation(test_cpu, rules, widen(_HOST), False)
        cpu.thread = take_in(cpu, test_cpu.tape, rules, test_cpu.line[_PARASITE], size, label)
        cpu.host_is_stopped, cpu.lifespan, test_cpu.sizes[_OFFSPRING] = 1, NEVER, 0
        if mutating:
            cpu.true_copies_left = failures_before_success(cpu, rules.rate_sets[0].any_copy)
    count, ended = widen(0), cpu.thread == 0
    for _ in range(len(frames.cpus) - 1):
        if ended:
            break
        if records:
            record_frame(frames, count, test_cpu, rules, note)
            count += 1
        outcome = run_cpu(cpu, test_cpu.tape, test_cpu.counts[0], rules, widen(1))
        note.has_output = cpu.has_output
        if outcome in (REACTED, REACTED_FOR_GUEST):
            react_alone(cpu, test_cpu.counts[0], rules, widen(ON_OUTPUT))
        elif outcome == INJECTING and cpu.offspring_size <= MAX_GENOME:
            test_cpu.sizes[_OFFSPRING] = take_offspring(
                cpu, test_cpu.tape, test_cpu.line[_OFFSPRING]
            )
        # Dividing, which would be the host's doing, ends the trial too.
        ended = outcome in (INJECTING, DIVIDED, MUST_RESET) or cpu.time_used >= min(
            rules.TEST_CPU_TIME_MOD * size, cpu.lifespan
        )
    record_frame(frames, count, test_cpu, rules, note)
    return count, ended
