"""Reactions in the form that kernels read: the environment's part of the rules record."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from alifelab.core.kernels import Array, Record, link
from alifelab.core.structs import array, record
from alifelab.worlds.avida.environment.arguments import names_of
from alifelab.worlds.avida.environment.definitions import (
    BY_FREQUENCY,
    PLASTICITIES,
    TYPES,
    Process,
    Reaction,
    Requisite,
)
from alifelab.worlds.avida.environment.graded import ATTEMPT
from alifelab.worlds.avida.environment.inputs import INPUT_TOPS, RANDOM_BITS
from alifelab.worlds.avida.environment.listing import LISTED, MOST_LISTED, MOST_OTHERS_LISTED
from alifelab.worlds.avida.environment.notes import (
    PLACES,
    RETOOLING,
    buffer_sizes,
    has_contexts,
    is_elaborate,
    note_places,
)
from alifelab.worlds.avida.environment.rewards import (
    MULTIPLY,
    NO_RESOURCE,
    ON_DIVIDE,
    ON_OUTPUT,
    ON_PARASITE_OUTPUT,
    POWER,
)
from alifelab.worlds.avida.environment.state_grids import GRID_RULES, fill_grids
from alifelab.worlds.avida.environment.stores import STORE_RULES
from alifelab.worlds.avida.environment.tasks import NOT_LOGIC, PHEROMONE, TASKS
from alifelab.worlds.avida.model.cpu import CPU, INPUTS, MAX_PARTS, MAX_REACTIONS, MAX_RESOURCES
from alifelab.worlds.avida.model.setup import Setup

_WORDS = MAX_REACTIONS // 64  # A set of reactions, or of resources, is a bit for each.
_LIMITS = [name for name in Requisite.model_fields if name.endswith("_count")]
_AMOUNTS = ("value", "max", "min", "frac", "conversion", "depletable", "ksubm", "lethal", "deme")
_OCCASIONS = {0: 1 << ON_OUTPUT | 1 << ON_PARASITE_OUTPUT, 1: 1 << ON_DIVIDE}


def _record(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype(list(fields), align=True)


_REACTION = _record(
    *(
        (name, "u2")
        for name in ("task", "first_requisite", "end_requisite", "first_process", "end_process")
    ),
    ("is_shared", "?"),  # It touches a resource, or must otherwise wait for its true moment.
    ("is_unconditional", "?"),  # It has no requisite, though it is given one that is open.
)
_REQUISITE = _record(
    *((name, "i4") for name in _LIMITS),
    ("occasions", "i4"),
    ("is_plain", "?"),  # It limits only the task's count.
    ("box", "i8", 4),
    ("needs", "i8", _WORDS),
    ("forbids", "i8", _WORDS),
)
_PROCESS = _record(
    *((name, "i4") for name in ("type", "resource", "product", "plasticity", "inst")),
    ("sterilize", "?"),
    ("random", "?"),
    ("germline", "?"),
    ("internal", "?"),
    ("scavenges", "?"),  # Its resource is the fragments of genomes in the cell.
    *((name, "f8") for name in ("full_effect", *_AMOUNTS)),
)
_OTHER_TASK = _record(
    *((name, "i8") for name in ("formula", "address", "judge", "number")),
    ("reactions", "i8", _WORDS),
)
_STOCK = _record(
    *((name, "f8") for name in ("initial", "available", "consumed", "produced", "withdrawn"))
)


def _of(kind: str, names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names.split()]


# These three are for elaborate reactions alone, and end in working space.
_TASK = _record(
    *_of("i8", "formula address grader judge variant dependence text_start text_end"),
    ("wholes", "i8", 4),
    ("reals", "f8", 5),
    *_of("?", "is_logic is_series takes_in_order waits"),
    ("is_selective", "?"),  # It is only for those whose `rules.selector` gives its first argument.
    ("done_by", "i4"),  # 1 + a reaction.
)
_EXTRA = _record(
    *_of("i4", "occasions most_count first_context end_context"),
    *_of("?", "rewards_plasticity credits_genotype"),
    *_of("?", "continues is_forced has_reacted"),
    *_of("f8", "quality value"),
)
_YIELDS = _record(
    *_of("i8", "update task_count letter_count switch_count"),
    *_of("f8", "factor addend deme_factor deme_addend germ_factor germ_addend"),
    *_of("?", "kills sterilizes scatters"),
    ("energy", "f8"),
    ("is_internal", "?"),  # Whether a bin was drawn on, or added to.
    ("letters", "u1", MAX_PARTS),  # Of the instructions that are to be executed.
    ("switches", "i8", (MAX_REACTIONS, 3)),  # From one reaction to another, and in how many cycles.
)

ENVIRONMENT_FIELDS: list[tuple[Any, ...]] = [
    *(
        (name, "i8")
        for name in (
            "task_count",
            "reaction_count",
            "reaction_words",
            "other_task_count",
            "resource_count",  # The world's own.
            "stock_count",  # With a deme's, which come after those.
        )
    ),
    *_of("i8", "elaborate pheromone input_bound input_mask input_count"),
    ("selector", "i8"),  # The address of a question, as asking.py describes; or 0.
    ("input_bases", "i8", INPUTS),
    ("notes", PLACES),
    *_of("?", "reacts_on_divide always_waits has_stalls has_set_inputs"),
    *_of("?", "has_odd_inputs has_logic_tasks parasites_skip_reactions"),
    ("reactions_of_table", "i8", (NOT_LOGIC + 1, _WORDS)),
    ("reaction_sets", "u1", NOT_LOGIC + 1),  # Equal rows of that have one number; 0 is none.
    ("reactions", _REACTION, MAX_REACTIONS),
    ("resources_of_reaction", "i8", (MAX_REACTIONS, _WORDS)),  # That it takes, or makes.
    ("sensed_resources", "i8", _WORDS),  # By any task.
    # Elaborate reactions that any output may trigger, and those of them whose tasks always wait.
    ("always_tried", "i8", _WORDS),
    ("always_waiting", "i8", _WORDS),
    ("requisites", _REQUISITE, MAX_PARTS),
    ("processes", _PROCESS, MAX_PARTS),
    ("other_tasks", _OTHER_TASK, MAX_REACTIONS),  # Those that are not logic.
    # Working space for one output.
    ("stocks", _STOCK, MAX_RESOURCES),
    ("fetched", "u2", MAX_RESOURCES),  # The numbers of those stocks that are in use.
    ("triggered", "i8", _WORDS),
    *_of("i8", "triggered_count triggering_table listed_count queued_count"),
    *_of("i8", "queues_until last_queued"),  # Ages of the CPU that is running.
    ("triggered_numbers", "u2", MAX_REACTIONS),
    ("tasks_done", "u2", MAX_REACTIONS),
    ("counts_before", "i4", MAX_REACTIONS),
    ("task_inputs", "i8", INPUTS),
    ("listed", LISTED, MOST_LISTED + 1),
    ("rewards", "f8", MAX_REACTIONS),  # Of each reaction's first process, for features to read.
    ("tasks", _TASK, MAX_REACTIONS),
    ("extras", _EXTRA, MAX_REACTIONS),  # For each reaction.
    ("attempt", ATTEMPT),
    ("yields", _YIELDS),
    ("stores", STORE_RULES),
    ("state_grids", GRID_RULES),
]


def _bits(numbers: Iterable[int]) -> Array:
    return np.frombuffer(
        sum({1 << number for number in numbers}).to_bytes(8 * _WORDS, "little"), "i8"
    )


def fill_environment(rules: Record, setup: Setup) -> None:
    tasks = setup.tasks
    rules["task_count"], rules["reaction_count"] = len(tasks), len(setup.reactions)
    rules["reaction_words"], rules["resource_count"] = (
        -(-len(setup.reactions) // 64),
        len(setup.resources),
    )
    initials = [resource.initial for resource in setup.declared_resources]
    rules["stocks"]["initial"][: len(initials)], rules["stock_count"] = initials, len(initials)
    triggers = [reaction.trigger if reaction.active else None for reaction in setup.reactions]
    is_plain = not is_elaborate(setup)
    for index, name in enumerate(tasks):
        task = TASKS[name]
        active = _bits(number for number, trigger in enumerate(triggers) if trigger == name)
        rules["reactions_of_table"][list(task.truth_tables)] |= active
        if not task.truth_tables:
            rules["tasks"][index]["variant"] = task.variant
            row = task.formula, task.address, task.judge() if task.judge else 0, index, active
            rules["other_tasks"][rules["other_task_count"]] = row
            rules["other_task_count"] += 1

    numbers = {bytes(8 * _WORDS): 0}
    rules["reaction_sets"] = [
        numbers.setdefault(row.tobytes(), len(numbers)) for row in rules["reactions_of_table"]
    ]

    requisites = processes = 0
    for number, reaction in enumerate(setup.reactions):
        first = requisites, processes
        for requisite in reaction.requisites or [Requisite()]:
            _fill_requisite(rules["requisites"][requisites], requisite, setup)
            requisites += 1
        for process in reaction.processes:
            _fill_process(rules["processes"][processes], process, setup)
            processes += 1
        touched = [name for it in reaction.processes for name in (it.resource, it.product) if name]
        rules["resources_of_reaction"][number] = _bits(map(setup.stock_number, touched))
        task = TASKS[reaction.trigger]
        shared = bool(task.dependence or (task.judge and not (task.is_private or is_plain))) or any(
            each.resource or each.product or each.lethal or each.inst for each in reaction.processes
        )
        shared |= any(each.rewards_deme for each in reaction.processes)
        rules["reactions"][number] = (
            tasks.index(reaction.trigger),
            first[0],
            requisites,
            first[1],
            processes,
            shared,
            not reaction.requisites,
        )
        if reaction.active and reaction.processes:
            rules["rewards"][number] = reaction.processes[0].value
    rules["reacts_on_divide"] = (rules["requisites"]["occasions"] >> ON_DIVIDE & 1).any()
    rules["has_plug_ins"] = rules["other_tasks"]["address"].any()
    names = [resource.name for resource in setup.resources]
    rules["pheromone"] = names.index(PHEROMONE) if PHEROMONE in names else NO_RESOURCE
    _fill_inputs(rules, setup)
    if not is_plain:
        _fill_elaborate(rules, setup, requisites)


def suits_output_queues(rules: Record) -> bool:
    """Whether resources decide nothing but bonuses, and no other reward lowers a bonus."""
    reactions = rules["reactions"][: rules["reaction_count"]]
    has_too_many = rules["other_task_count"] > MOST_OTHERS_LISTED
    if rules["elaborate"] or has_too_many or not reactions["is_shared"].any():
        return False
    processes = rules["processes"][: reactions["end_process"][-1]]
    unlimited = processes[processes["resource"] == NO_RESOURCE]
    return bool(
        rules["requisites"]["is_plain"][: reactions["end_requisite"][-1]].all()
        and (unlimited["full_effect"] >= np.isin(unlimited["type"], (MULTIPLY, POWER))).all()
    )


def _fill_inputs(rules: Record, setup: Setup) -> None:
    """Each input is its base, with some bits of a random number."""
    bits, mask, count = RANDOM_BITS, -1, buffer_sizes(setup)[0]
    if setup.inputs.fixed:
        mask, rules["has_set_inputs"] = setup.inputs.mask, True
        rules["input_bases"] = [each & ~mask for each in setup.inputs.fixed]
    elif any(reaction.buffer_sizes[0] for reaction in setup.reactions):
        bits = 31
    else:
        rules["input_bases"] = INPUT_TOPS
    rules["input_bound"], rules["input_mask"] = 1 << bits, mask
    rules["has_logic_tasks"] = rules["reactions_of_table"].any()
    rules["has_odd_inputs"] = bits > RANDOM_BITS or setup.inputs.mask >> RANDOM_BITS
    rules["input_count"] = count


def _fill_elaborate(rules: Record, setup: Setup, requisites: int) -> None:
    from alifelab.worlds.avida.environment.elaborate import take_step

    config, types = setup.config, (record(CPU).type, array("i4").type, record(rules.dtype).type)
    rules["elaborate"] = link(take_step, *types, int, int)
    rules["notes"], rules["yields"]["update"] = tuple(note_places(setup).values()), -1
    rules["has_stalls"] = config.TASK_SWITCH_PENALTY_TYPE != 0 and config.TASK_SWITCH_PENALTY > 0
    rules["always_waits"] = bool(
        config.TASK_REFRACTORY_PERIOD or config.TASK_SWITCH_PENALTY_TYPE == RETOOLING
    )
    rules["parasites_skip_reactions"] = getattr(config, "PARASITE_SKIP_REACTIONS", 0)
    owners, text = {reaction.task_key: reaction for reaction in setup.reactions}, b""
    for task, key in zip(rules["tasks"], setup.tasks, strict=False):
        text = _fill_task(task, owners[key], text)
    rules["attempt"]["texts"][: len(text)] = list(text)
    if rules["tasks"]["dependence"].any():
        rules["sensed_resources"] = _bits(range(len(setup.resources)))
    fill_grids(rules, setup)
    contexts = has_contexts(setup)
    for extra, plain, reaction in zip(
        rules["extras"], rules["reactions"], setup.reactions, strict=False
    ):
        own = rules["requisites"][plain["first_requisite"] : plain["end_requisite"]]
        extra["occasions"] = np.bitwise_or.reduce(own["occasions"])
        extra["most_count"] = own["max_count"].max()
        methods = [PLASTICITIES.index(process.phenplastbonus) for process in reaction.processes]
        extra["rewards_plasticity"] = reaction.rewards_plasticity
        extra["credits_genotype"] = max(methods, default=0) >= BY_FREQUENCY
        extra["first_context"] = requisites
        for requisite in (reaction.context_requisites or (Requisite(),)) * contexts:
            heeded = requisite.model_copy(update={"parasite_only": False})
            _fill_requisite(rules["requisites"][requisites], heeded, setup)
            requisites += 1
        extra["end_context"] = requisites
    active = np.flatnonzero([reaction.active for reaction in setup.reactions])
    tasks = rules["tasks"][rules["reactions"]["task"][active]]
    is_tried = ~tasks["is_logic"] | rules["extras"]["credits_genotype"][active]
    rules["always_tried"] = _bits(active[is_tried].tolist())
    rules["always_waiting"] = _bits(active[tasks["waits"]].tolist())


def _fill_task(row: Record, owner: Reaction, text: bytes) -> bytes:
    """Return all tasks' strings so far."""
    task, given = TASKS[owner.task], owner.task_arguments
    row["formula"], row["address"], row["dependence"] = task.formula, task.address, task.dependence
    row["is_logic"], row["takes_in_order"] = bool(task.truth_tables), owner.task == "add3"
    if task.judge:
        row["judge"], row["waits"] = task.judge(), not task.is_private
    elif task.grading:
        types = record(_TASK).type, array("i4").type, record(ATTEMPT).type
        row["grader"], row["variant"] = link(task.grading.grader, *types), task.grading.variant
    if grading := task.grading:
        row["is_series"] = owner.task == "fibonacci_seq"
        for field, kind in (("wholes", int), ("reals", float)):
            values = [given[name] for name in names_of(grading.schema, kind)]
            row[field][: len(values)] = values
        row["text_start"] = len(text)
        text += str(given.get("string", "")).encode()
        row["text_end"] = len(text)
    return text


def _fill_requisite(row: Record, requisite: Requisite, setup: Setup) -> None:
    for name in _LIMITS:
        row[name] = getattr(requisite, name)
    both = sum(_OCCASIONS.values())
    allowed = 1 << ON_PARASITE_OUTPUT if requisite.parasite_only else both
    row["occasions"] = _OCCASIONS.get(requisite.divide_only, both) & allowed
    row["is_plain"] = set(requisite.model_dump(exclude_defaults=True)) <= {
        "min_count",
        "max_count",
    }
    row["box"] = requisite.cellbox or 0
    row["needs"] = _bits(map(setup.reaction_number, requisite.reaction))
    row["forbids"] = _bits(map(setup.reaction_number, requisite.noreaction))


def _fill_process(row: Record, process: Process, setup: Setup) -> None:
    for name in (*_AMOUNTS, "sterilize", "random", "germline", "internal"):
        row[name] = getattr(process, name)
    row["plasticity"] = PLASTICITIES.index(process.phenplastbonus)
    row["inst"] = setup.instruction_set.names.index(process.inst) if process.inst else -1
    row["frac"], row["type"] = min(process.frac, 1), TYPES.index(process.type)
    for name in ("resource", "product"):
        resource = getattr(process, name)
        row[name] = setup.stock_number(resource) if resource else NO_RESOURCE
    row["scavenges"] = any(each.hgt and each.name == process.resource for each in setup.resources)
    if not process.resource:
        effect = process.max * process.value
        row["full_effect"] = 2**effect if process.type == "pow" else effect
