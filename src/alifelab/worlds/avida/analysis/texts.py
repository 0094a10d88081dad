"""The text of analyze mode's output files."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from alifelab.core.kernels import Array
from alifelab.worlds.avida.analysis.columns import Column, Genotype
from alifelab.worlds.avida.analysis.landscape import Landscape
from alifelab.worlds.avida.analysis.watch import Gestation, Moment, Watcher
from alifelab.worlds.avida.cpu.layout import MAX_LABEL
from alifelab.worlds.avida.formats.tables import Value, format_line, row
from alifelab.worlds.avida.setup import SYMBOLS, encode
from alifelab.worlds.avida.transsmt.labels import label_text
from alifelab.worlds.avida.transsmt.views import heads, stack_tops

_RULE = "-" * 27 + "\n"
_LANDSCAPE_LEGEND = (
    "Update", "Probability Lethal", "Probability Deleterious", "Probability Neutral",
    "Probability Beneficial", "Average Beneficial Size", "Average Deleterious Size",
    "Total Mutants", "Distance", "Base Fitness", "Base Merit", "Base Gestation", "Peak Fitness",
    "Average Fitness", "Average Square Fitness", "Total Entropy", "Total Complexity",
    "Probability Lethal Epistasis", "Probability Synergistic Epistasis",
    "Probability Antagonistic Epistasis", "Probability No Epistasis",
    "Average Synergistic Epistasis Size", "Average Antagonistic Epistasis Size",
    "Average Size - No Epistasis", "Total Epistasis Count",
)  # fmt: skip


def _legend(labels: Iterable[str]) -> str:
    return "".join(f"# {number:2}: {label}\n" for number, label in enumerate(labels, 1)) + "\n"


def detail_text(genotypes: Iterable[Genotype], columns: Sequence[Column]) -> Iterator[str]:
    yield format_line(column.name for column in columns) + "\n# Legend:\n"
    yield from (f"# {number}: {column.legend}\n" for number, column in enumerate(columns, 1))
    yield "\n"
    yield from (row(column.value(genotype) for column in columns) for genotype in genotypes)


def landscapes_text(landscapes: Sequence[Landscape]) -> Iterator[str]:
    """Only Avida's sampling of pairs fills the last eight columns."""
    if landscapes:
        yield _legend(_LANDSCAPE_LEGEND)
    for it in landscapes:
        fractions = (it.frac_dead, it.frac_neg, it.frac_neut, it.frac_pos)
        sizes = (it.mean_pos_fitness, it.mean_neg_fitness, it.mutants, it.steps)
        base = (it.base_fitness, it.base_merit, it.base_gestation, it.peak_fitness)
        totals = (it.land_fitness, it.mean_square_fitness, it.entropy, it.complexity)
        yield row([-1, *fractions, *sizes, *base, *totals, *[0] * 8])


def sites_text(title: str, rows: Iterable[Sequence[Value]]) -> Iterator[str]:
    """Avida puts the title at the end of the first row."""
    for number, values in enumerate(rows):
        yield row(values) if number else f"{row(values)[:-1]}# {title}\n\n\n"


def dump_text(sequence: str, table: Array) -> Iterator[str]:
    yield "# Detailed dump of the per-site, per-instruction fitness\n"
    yield "# values for the entire single-step landscape.\n"
    mutant = "Mutation Fitness (instruction = column_number - 2)"
    yield _legend(["Original Instruction", *[mutant] * table.shape[1]])
    for letter, values in zip(encode(sequence), table.tolist(), strict=True):
        yield row([letter, *values])


def trace_text(watcher: Watcher, sequence: str) -> Iterator[str]:
    for event in watcher.follow(sequence):
        if isinstance(event, Gestation):
            yield _ending(event, watcher.setup.config.TEST_CPU_TIME_MOD * len(event.genome))
        else:
            yield _cycle(event, watcher.setup.instruction_set.names)


def _hex(values: Array, form: str) -> str:
    return form * len(values) % tuple(values.astype(np.uint32).tolist())


def _phenotype(moment: Moment) -> str:
    tasks = "".join([f" {count} ({count:g})" for count in moment.tasks])
    return (
        f"  MeritBase:{moment.base_merit:.0f} Bonus:{moment.cpu['bonus']:g} "
        f"Errors:{moment.errors} Donates:0\n  Task Count (Quality):{tasks}\n\n"
    )


def _registers(values: Iterable[int]) -> str:
    named = zip("ABCD", values, strict=False)
    return "".join([f"{name}X:{value} [0x{value % 2**32:x}]  " for name, value in named])


def _transsmt_lines(moment: Moment, names: list[str]) -> list[str]:
    """Alone, it has more than one thread only if it has made them."""
    cpu, thread = moment.cpu, int(moment.cpu["thread"])
    (space, ip), read, write, flow = heads(cpu, thread).values()
    ip %= len(moment.spaces[space])
    label = label_text(int(cpu["read_labels"][thread]))
    return [
        f"{cpu['time_used'] + 1} THREAD: {thread}, {cpu['thread_count']}   IP:{(space, ip)} "
        f"({names[SYMBOLS.index(moment.spaces[space][ip])]})",
        _registers(stack_tops(cpu, thread).values()),
        f"  R-Head:{read}  W-Head:{write}  F-Head:({flow[0]},  {flow[1]})  RL:{label}   ",
        *(f"  Mem {number} ({len(text)}): {text}" for number, text in enumerate(moment.spaces)),
    ]


def _heads_lines(moment: Moment, names: list[str]) -> list[str]:
    cpu, memory = moment.cpu, moment.memory
    ip, read, write, flow = cpu["heads"].tolist()
    packed = int(cpu["copied_label"])
    label = "".join([" ABC"[packed >> 2 * back & 3] for back in reversed(range(MAX_LABEL))])
    lines = [
        f"{cpu['time_used'] + 1} IP:{ip} ({names[SYMBOLS.index(memory[ip])]})",
        _registers(cpu["registers"].tolist()),
        f"  R-Head:{read} W-Head:{write} F-Head:{flow}  RL:{label.strip()}   ",
    ]
    for number, top in enumerate(cpu["stack_tops"].tolist()):
        stack = cpu["stacks"][number]
        values = _hex(np.concatenate([stack[top::-1], stack[:top:-1]]), " Ox%08x")
        lines.append(f"{'*' if number == cpu['active_stack'] else ' '} Stack {number}:{values}")
    return [*lines, f"  Mem ({len(memory)}):  {memory}"]


def _cycle(moment: Moment, names: list[str]) -> str:
    cpu = moment.cpu
    inputs, read_inputs = cpu["inputs"], cpu["recent_inputs"][: cpu["inputs_read"]]
    lines = [
        f"{_RULE}U:-1",
        *(_transsmt_lines if moment.spaces else _heads_lines)(moment, names),
        f"{_phenotype(moment)}Input (env):{_hex(inputs, ' 0x%08x')}",
        f"Input (buf):{_hex(read_inputs, ' 0x%08x')}",
        "Output:     " + f" 0x{int(cpu['output']) % 2**32:08x}" * moment.has_output,
    ]
    return "\n".join(lines) + "\n"


def _ending(gestation: Gestation, time_limit: int) -> str:
    fate = (
        "# TIMEOUT: No offspring produced."
        if gestation.cycles == time_limit
        else f"# Final Memory: {gestation.after.memory}\n# Offspring Memory: {gestation.offspring}"
    )
    return f"{_RULE}{_phenotype(gestation.after)}\n{fate}\n"
