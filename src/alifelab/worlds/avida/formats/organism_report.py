"""A genome as Avida prints it: what the test CPU found, and then the instructions."""

from alifelab.worlds.avida.analysis.watch import Watcher
from alifelab.worlds.avida.setup import Setup, encode


def organism_report(
    setup: Setup, sequence: str, file_name: str, stamp: str, *, update: int = -1, seed: int = 0
) -> str:
    """`stamp` takes the line on which Avida gives the time."""
    return watched_report(Watcher(setup, seed), sequence, file_name, stamp, update)


def watched_report(
    watcher: Watcher, sequence: str, file_name: str, stamp: str, update: int = -1
) -> str:
    """One watcher can serve many genomes."""
    setup, line = watcher.setup, watcher.gestations(sequence)
    genomes, last = [gestation.genome for gestation in line], len(line) - 1
    viable = line[-1].offspring in genomes
    cycle = last - genomes.index(line[-1].offspring) if viable else 0
    notes = [
        stamp,
        _entry("Filename", file_name),
        _entry("Update Output", update if update >= 0 else "N/A"),
        _entry("Is Viable", int(viable)),
        _entry("Repro Cycle Size", cycle),
        _entry("Depth to Viable", last if viable else -1),
        "",
    ]
    for number, gestation in enumerate(line):
        fates = {"": "NONE", gestation.genome: "SELF"}
        fate = fates.get(gestation.offspring, last - cycle if cycle else number + 1)
        notes += [
            f"Generation: {number}",
            _entry("Merit", f"{gestation.merit:f}"),
            _entry("Gestation Time", gestation.gestation_time),
            _entry("Fitness", f"{gestation.fitness:f}"),
            _entry("Errors", gestation.errors),
            _entry("Genome Size", len(sequence)),
            _entry("Copied Size", len(gestation.genome)),
            _entry("Executed Size", gestation.executed_size),
            _entry("Offspring", fate),
            "",
        ]
    notes.append("Tasks Performed:")
    notes += [
        f"{task} {count} ({count:f})"
        for task, count in zip(setup.tasks, line[0].tasks, strict=True)
    ]
    names = map(setup.instruction_set.names.__getitem__, encode(sequence))
    return "\n".join([*(f"# {note}" for note in notes), "", "", *names, ""])


def _entry(label: str, value: object) -> str:
    return f"{label:.<16}: {value}"
