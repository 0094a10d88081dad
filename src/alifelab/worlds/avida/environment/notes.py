"""What an organism notes of its outputs, beyond counts: qualities, a buffer of outputs and more.

Notes are kept only in a world whose reactions are elaborate. They lie at the end of a CPU's counts,
before any blocks of its hardware's, so they are copied, inherited and saved with those. A real
number takes two columns. No note is used as an index unchecked, so any value is safe.
"""

from typing import TYPE_CHECKING

import numpy as np

from alifelab.core.kernels import Array, Record, inline, widen
from alifelab.worlds.avida.environment.state_grids import trail_note, trail_size

if TYPE_CHECKING:
    from alifelab.worlds.avida.model.setup import Setup

# What a report may need.
REACTION_REWARDS, PERFORMANCE_SUMS = "reaction rewards", "performance sums"
WEAR = "wear"  # The cycles lost to task switches and repairs, and the point mutations suffered.
LEARNING, RETOOLING, CENTRIFUGE = 1, 2, 3  # TASK_SWITCH_PENALTY_TYPE
OUTPUT_READS = 4  # Added to the note of a register.
SERIES_COLUMNS = 3  # For each task: the last two Fibonacci numbers given, and how many have been.
PERFORMANCE_REALS = 3  # For each task, sums of: the age, its square, and the different tasks done.

# A divide clears those before `stored`.
NOTES = (
    "qualities", "values", "rewards", "series", "performances", "last_reaction", "last_cycle",
    "last_update", "stalls", "internal_tasks", "internal_qualities", "collected", "labels", "paid",
    "stolen", "turns", "trail", "stored", "bins", "energy", "mutations", "scatters", "register",
    "thread", "lasting_trail", "contexts", "probabilities", "outputs",
)  # fmt: skip
_OF_FEATURES = """internal_tasks internal_qualities collected labels paid stolen turns bins
    energy""".split()
PLACES = np.dtype([(name, "i8") for name in (*NOTES, "end")])  # Counted from a row's end.


def is_elaborate(setup: "Setup") -> bool:
    config = setup.config
    return bool(
        config.TASK_REFRACTORY_PERIOD
        or config.TASK_SWITCH_PENALTY_TYPE in (LEARNING, RETOOLING, CENTRIFUGE)
        or setup.needs & {REACTION_REWARDS, PERFORMANCE_SUMS, WEAR}
        or setup.inputs.mask >> 24
        or any(feature.notes for feature in setup.features)
        or setup.state_grids
        or any(resource.hgt for resource in setup.resources)
        or any(reaction.is_elaborate for reaction in setup.reactions)
        or (reads_traits(setup) and not all(feature.is_built_in for feature in setup.features))
    )


def reads_traits(setup: "Setup") -> bool:
    """Whether a task does, which is plain only while no plug-in's action can set those."""
    return any(reaction.only_reads_own for reaction in setup.reactions)


def buffer_sizes(setup: "Setup") -> tuple[int, int]:
    """Return how many inputs an organism has, and how many of its outputs are kept."""
    inputs, outputs = zip((3, 1), *(r.buffer_sizes for r in setup.reactions), strict=True)
    return max(inputs), max(outputs)


def has_contexts(setup: "Setup") -> bool:
    """Avida keeps a context for each thread, but only in a CPU that can have parasites."""
    return bool(setup.hardware.guest_fields) and any(r.context_requisites for r in setup.reactions)


def note_sizes(setup: "Setup") -> dict[str, int]:
    if not is_elaborate(setup):
        return dict.fromkeys(NOTES, 0)
    tasks, reactions = len(setup.tasks), len(setup.reactions)
    kinds = {reaction.task for reaction in setup.reactions}
    threads = setup.hardware.most_genomes(setup.config)
    kept = [feature.notes(setup) for feature in setup.features if feature.notes]
    return dict.fromkeys(NOTES, 1) | {
        **dict.fromkeys(_OF_FEATURES, 0),
        **{name: size for sizes in kept for name, size in sizes.items()},
        "qualities": 2 * tasks,
        "values": 2 * tasks * ("optimize" in kinds),
        "rewards": 2 * reactions * (REACTION_REWARDS in setup.needs),
        "series": SERIES_COLUMNS * tasks * ("fibonacci_seq" in kinds),
        "performances": 2 * PERFORMANCE_REALS * tasks * (PERFORMANCE_SUMS in setup.needs),
        "contexts": threads * (tasks + reactions) * has_contexts(setup),
        "probabilities": 2 * tasks * any(r.rewards_plasticity for r in setup.reactions),
        **{
            name: trail_size(setup) * (name == trail_note(setup))
            for name in ("trail", "lasting_trail")
        },
        "outputs": buffer_sizes(setup)[1],
    }


def note_columns(setup: "Setup") -> int:
    return sum(note_sizes(setup).values())


def note_places(setup: "Setup") -> dict[str, int]:
    bounds = np.cumsum([0, *note_sizes(setup).values()])
    bounds -= bounds[-1] + setup.hardware.more_task_counts * len(setup.tasks)
    return dict(zip((*NOTES, "end"), bounds.tolist(), strict=True))


def note_span(setup: "Setup", counts: Array, name: str = "") -> slice:
    """Return the columns of one note, or of all."""
    start = counts.shape[-1] + note_places(setup)[name or NOTES[0]]
    return slice(start, start + (note_sizes(setup)[name] if name else note_columns(setup)))


def carry_over(old: "Setup", counts: Array, new: "Setup") -> Array:
    """Return rows of counts with the notes that a new setup needs."""
    span = note_span(old, counts)
    blank = np.zeros((*counts.shape[:-1], note_columns(new)), counts.dtype)
    moved = np.concatenate([counts[..., : span.start], blank, counts[..., span.stop :]], axis=-1)
    for name in NOTES:
        before, after = counts[..., note_span(old, counts, name)], note_span(new, moved, name)
        kept = before[..., : after.stop - after.start]
        moved[..., after][..., : kept.shape[-1]] = kept
    if not is_elaborate(old) and is_elaborate(new):
        earned = np.ascontiguousarray(qualities(old, counts), float).view(counts.dtype)
        moved[..., note_span(new, moved, "qualities")] = earned
    return moved


def _reals(setup: "Setup", counts: Array, name: str) -> Array:
    return np.ascontiguousarray(counts[..., note_span(setup, counts, name)]).view(float)


def qualities(setup: "Setup", counts: Array) -> Array:
    """Return the summed quality of each task's performances, from whole rows of counts."""
    tasks = len(setup.tasks)
    if is_elaborate(setup):
        return _reals(setup, counts, "qualities") * (counts[..., :tasks] > 0)
    rows = counts.reshape(int(np.prod(counts.shape[:-1])), counts.shape[-1])
    return setup.hardware.qualities(rows, tasks).reshape(*counts.shape[:-1], tasks)


def task_values(setup: "Setup", counts: Array) -> Array:
    """Return the value of each optimizing task's function."""
    return _reals(setup, counts, "values")


def added_rewards(setup: "Setup", counts: Array) -> Array:
    """Return what each reaction has added to the bonus. It needs REACTION_REWARDS."""
    return _reals(setup, counts, "rewards")


def last_reactions(setup: "Setup", counts: Array) -> Array:
    """Return the reaction that a task switch would be from, or -1."""
    return counts[..., note_span(setup, counts, "last_reaction")].sum(axis=-1) - 1


def kept_outputs(setup: "Setup", counts: Array) -> tuple[Array, Array]:
    """Return the buffers of outputs, newest first, and how many each holds."""
    stored = counts[..., note_span(setup, counts, "stored")].sum(axis=-1)
    return counts[..., note_span(setup, counts, "outputs")], stored


@inline
def real_at(counts: Array, place: int, index: int) -> float:
    column = len(counts) + place + 2 * index
    bits = widen(counts[column + 1]) << 32 | widen(counts[column]) & 0xFFFFFFFF
    return np.int64(bits).view(np.float64)


@inline
def set_real(counts: Array, place: int, index: int, value: float) -> None:
    column, bits = len(counts) + place + 2 * index, np.float64(value).view(np.int64)
    counts[column], counts[column + 1] = bits, bits >> 32


@inline
def add_real(counts: Array, place: int, index: int, value: float) -> None:
    set_real(counts, place, index, real_at(counts, place, index) + value)


@inline
def outlasts_divide(counts: Array, rules: Record, column: int) -> bool:
    return rules.notes.stored <= column - len(counts) < rules.notes.end


@inline
def last_reaction(counts: Array, rules: Record) -> int:
    return widen(counts[rules.notes.last_reaction]) - 1 if rules.elaborate else -1


@inline
def note_stolen(counts: Array, rules: Record, reaction: int) -> None:
    """It has eaten one that performed that, and may count it among its own for a requirement."""
    counts[len(counts) + rules.notes.stolen + reaction] = 1


@inline
def is_stolen(counts: Array, rules: Record, reaction: int) -> bool:
    column = rules.notes.stolen + reaction
    return rules.notes.stolen <= column < rules.notes.trail and counts[len(counts) + column] != 0


@inline
def note_register(counts: Array, rules: Record, register: int, reads: bool) -> None:
    """Of an output that waits, and whether an input has gone into it."""
    if rules.elaborate:
        counts[rules.notes.register] = register + 1 + OUTPUT_READS * reads


@inline
def note_wear(counts: Array, rules: Record, stalls: int, mutations: int) -> None:
    if rules.elaborate:
        counts[rules.notes.stalls] += stalls
        counts[rules.notes.mutations] += mutations


@inline
def add_output(cpu: Record, counts: Array, rules: Record, value: int) -> None:
    """Put it in the buffer, without trying any task."""
    cpu.output = value
    if rules.elaborate:
        outputs = counts[len(counts) + rules.notes.outputs : len(counts) + rules.notes.end]
        for index in range(len(outputs) - 1, 0, -1):
            outputs[index] = outputs[index - 1]
        outputs[0] = value
        counts[rules.notes.stored] = min(max(counts[rules.notes.stored], 0) + 1, len(outputs))


@inline
def forget_outputs(cpu: Record, counts: Array, rules: Record) -> None:
    """Empty the buffer. A task that reads past its end then finds -1."""
    cpu.output = -1
    if rules.elaborate:
        for column in range(rules.notes.outputs, rules.notes.end):
            counts[column] = -1
        counts[rules.notes.stored] = 0
