"""A setup as one record, which is how kernels read it. It also holds their working space."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record, link
from alifelab.core.structs import array, record
from alifelab.worlds.avida.environment.notes import note_columns
from alifelab.worlds.avida.environment.tables import (
    ENVIRONMENT_FIELDS,
    fill_environment,
    suits_output_queues,
)
from alifelab.worlds.avida.hardware.contract import STEP_ADDRESSES, Hardware
from alifelab.worlds.avida.hardware.experimental.own_rules import EXPERIMENTAL_RULES
from alifelab.worlds.avida.hardware.heads.decoding import TABLE_SIZE
from alifelab.worlds.avida.hardware.heads.extension import EXTENDED_FIELDS
from alifelab.worlds.avida.hardware.heads.memo import MEMO_FIELDS
from alifelab.worlds.avida.hardware.tape import COPIED, EXECUTED
from alifelab.worlds.avida.hardware.transsmt.layout import PLAN
from alifelab.worlds.avida.model.assembly import FEATURE_ROOM, PLACE, Assembly
from alifelab.worlds.avida.model.config import RATES, TRANSFERS, Config
from alifelab.worlds.avida.model.cpu import (
    CHARGED,
    CPU,
    MAX_FEATURES,
    MAX_GENOME,
    MAX_INSTRUCTIONS,
    MAX_SETS,
    MIN_GENOME,
    NOPS,
    SCALED_RATES,
    SHARED,
)
from alifelab.worlds.avida.model.instruction_set import encode
from alifelab.worlds.avida.model.setup import (
    INSTRUCTION_COUNTS,
    ORIGIN_COUNTS,
    PRESENT_MEMORY,
    UNFINISHED_GESTATIONS,
    Setup,
)

_NUMBERS = {
    name: "f8" if isinstance(field.default, float) else "i8"
    for name, field in Config.model_fields.items()
    if not field.exclude and name not in RATES
}
_LETTERS = MAX_INSTRUCTIONS + 1
_SET = np.dtype([("size", "i8"), ("bounds", "f8", _LETTERS), ("letters", "u1", _LETTERS)])

RATE_SET = np.dtype(
    [(name, "f8") for name in ("any_copy", "any_other_copy", "any_slip", "any_transfer", *RATES)]
    + [("only_substitutes", "?")],
    align=True,
)
# Of an instruction that is compiled apart, while it is being executed.
CALL = np.dtype(
    [
        ("ip", "i8"),
        ("outcome", "i8"),
        ("destination", "i8"),  # 1 + the cell that its organism is then to move to.
        *((name, "?") for name in ("skip", "has_failed", "has_reset")),
    ],
    align=True,
)
RULES = np.dtype(
    [
        *_NUMBERS.items(),
        ("shortcuts", "i8"),
        ("shortest_genome", "i8"),
        ("longest_genome", "i8"),
        ("slip_filler", "i8"),
        ("bonus_sites", "i8"),  # That hold MERIT_BONUS_INST, in the organism that is being scored.
        ("flag_mask", "i8"),  # What a substitution leaves of a site.
        ("transposon", "i8"),  # Its letter, or 0.
        ("deme_size", "i8"),
        ("cpu_size", "i8"),
        ("spare_sites", "i8"),
        ("longest_tape", "i8"),
        ("noted_outcome", "i8"),  # At which the test CPU takes its tasks, as it does at a divide.
        ("steps", STEP_ADDRESSES),
        ("makes_memos", "?"),
        ("suits_queues", "?"),  # Of outputs.
        ("queues_outputs", "?"),  # That, with the shortcuts on.
        ("runs_in_place", "?"),
        ("has_entries", "?"),  # To which one organism can send another.
        ("stops_at_reset", "?"),
        ("has_borrowed", "?"),  # Whether a run began with a cycle that only finished the last one.
        ("only_private", "?"),  # Whether the interpreter is to stop before anything else.
        ("is_fasting", "?"),  # Whether the running CPU's outputs are sure to earn nothing.
        ("tests_mutants", "?"),
        ("sterilizes_parents", "?"),
        ("has_point_mutations", "?"),
        ("has_random_deaths", "?"),
        ("has_boosts", "?"),  # Set by the feature that gives them.
        ("counts_instructions", "?"),
        ("counts_new_tasks", "?"),
        ("has_plug_ins", "?"),
        ("has_random_inputs", "?"),  # On the test CPU.
        ("instruction_count", "i8"),
        ("opcodes", "u1", _LETTERS),
        ("plain_opcodes", "u1", _LETTERS),  # The same, with no CHARGED in the way.
        ("tables", "i8", (3, TABLE_SIZE)),
        ("matings", "u1", _LETTERS),
        ("is_spared", "u1", _LETTERS),  # By copy mutations.
        ("only_numbers", "u1", _LETTERS),
        ("must_pause", "u1", _LETTERS),  # As if it were not private, because of what it costs.
        ("gives_output", "u1", _LETTERS),
        ("only_tallies", "u1", _LETTERS),
        ("letter_bounds", "f8", _LETTERS),  # Each letter's share of [0, 1) in a mutation.
        ("sets", _SET, MAX_SETS),
        ("sets_of_letters", "u1", _LETTERS),
        ("has_several_sets", "?"),
        ("sought_complements", "i8", NOPS),
        ("copied_complements", "i8", NOPS),
        ("costs", "i8", _LETTERS),
        ("female_costs", "i8", (_LETTERS, 2)),  # For any female, and for a choosy one.
        # The addresses of features' answers, or 0, as asking.py describes.
        ("own_cost", "i8"),
        ("divide_veto", "i8"),
        ("lacks_habitat", "i8", 2),  # Whether prey, and predators, do so on the test CPU.
        ("failure_chances", "f8", _LETTERS),
        ("addresses", "i8", _LETTERS),
        ("privacy_tests", "i8", _LETTERS),  # Addresses, or 0.
        ("variants", "i8", _LETTERS),
        ("places", PLACE, _LETTERS),  # Of each letter's feature.
        ("world", "i8"),  # The address of the population's state, if there is one.
        ("call", CALL),
        ("kept_call", CALL),  # While another organism is being replayed.
        ("trait_size", "i8"),
        ("tally_size", "i8"),
        ("feature_places", PLACE, MAX_FEATURES),
        ("feature_settings", "u1", FEATURE_ROOM),  # The hardware's come first.
        ("first_traits", "u1", FEATURE_ROOM),
        ("inherited_traits", "u1", FEATURE_ROOM),  # A mask.
        # For the test CPU.
        ("lone_traits", "u1", FEATURE_ROOM),
        ("no_traits", "u1", FEATURE_ROOM),
        ("lone_tallies", "u1", FEATURE_ROOM),
        ("rate_sets", RATE_SET, SCALED_RATES + 1),
        *ENVIRONMENT_FIELDS,
        *MEMO_FIELDS,
        *EXTENDED_FIELDS,
        ("plans", PLAN, 2),  # Of a TransSMT CPU's threads.
        ("experimental", EXPERIMENTAL_RULES),
    ],
    align=True,
)


def count_columns(setup: Setup) -> int:
    """Return the length of a CPU's counts."""
    instructions = len(setup.instruction_set.instructions) * (INSTRUCTION_COUNTS in setup.needs)
    instructions *= 1 + 2 * (ORIGIN_COUNTS in setup.needs)
    blocks = 1 + setup.hardware.more_task_counts
    return blocks * len(setup.tasks) + len(setup.reactions) + instructions + note_columns(setup)


def step_types(hardware: Hardware) -> tuple[Any, ...]:
    """Those of (cpu, tape, counts, rules)."""
    return record(hardware.step_type).type, *_other_types(hardware.is_wide)


def _other_types(is_wide: bool) -> tuple[Any, ...]:
    return array("u2" if is_wide else "u1").type, array("i4").type, record(RULES).type


def instruction_types(is_wide: bool) -> tuple[Any, ...]:
    """Those of one that is compiled apart: the same, and the instruction pointer."""
    return record(CPU).type, *_other_types(is_wide), int


def compile_rules(
    setup: Setup, *, shortcuts: bool = True, assembly: Assembly | None = None
) -> Record:
    """`shortcuts=False` interprets every cycle, with the same results."""
    config, hardware, assembly = setup.config, setup.hardware, assembly or Assembly(setup)
    rules: Record = np.zeros(1, RULES)[0]
    for name, value in (
        {n: getattr(config, n) for n in _NUMBERS} | hardware.heeded(config)
    ).items():
        rules[name] = value
    rules["shortcuts"], rules["deme_size"] = shortcuts, config.deme_size
    rules["shortest_genome"] = max(MIN_GENOME, config.MIN_GENOME_SIZE)
    rules["longest_genome"] = min(MAX_GENOME, config.MAX_GENOME_SIZE or MAX_GENOME)
    for name, decision in setup.screening:
        rules[name] = decision
    rules["has_point_mutations"] = any(getattr(config, name) for name in RATES if "POINT" in name)
    rules["counts_instructions"] = INSTRUCTION_COUNTS in setup.needs
    rules["counts_new_tasks"] = UNFINISHED_GESTATIONS in setup.needs
    set_rates(rules, np.array([[getattr(config, name) for name in RATES]]))
    fill_environment(rules, setup)
    assembly.fill_rules(rules, config)
    for feature in assembly.features:
        feature.fill_stores(rules, setup)
    _fill_instructions(rules, setup, assembly)
    rules["cpu_size"], rules["spare_sites"] = hardware.cpu_type.itemsize, hardware.spare_sites
    rules["longest_tape"] = hardware.longest_tape
    rules["flag_mask"] = 0xFF00 if hardware.is_wide else COPIED | EXECUTED
    for name, function in hardware.steps.items():
        rules["steps"][name] = link(function, *step_types(hardware), int)
    hardware.fill_rules(rules, setup, assembly.kinds)
    for feature in assembly.features:
        feature.fill_rules(rules, setup)
    is_asked = rules["own_cost"] or rules["divide_veto"] or rules["has_entries"]
    rules["suits_queues"] &= not is_asked and suits_output_queues(rules)
    rules["queues_outputs"] = shortcuts and rules["suits_queues"]
    return rules


@contextmanager
def blaming_plug_ins(rules: Record) -> Iterator[None]:
    """Around a kernel's call. Only a user's code raises these."""
    try:
        yield
    except (ArithmeticError, AssertionError, LookupError, ValueError) as error:
        if not rules["has_plug_ins"]:
            raise
        raise AlifelabError(f"a plug-in's compiled code raised an exception: {error!r}") from None


def set_rates(rules: Record, table: Array) -> None:
    """Take a row of RATES for each set."""
    sets = rules["rate_sets"]
    sets[:] = 0
    for name, column in zip(RATES, table.T, strict=True):
        sets[name][: len(table)] = column
        if name.startswith("COPY_"):
            sets["any_copy"] += (1 - sets["any_copy"]) * sets[name]
        elif "SLIP" in name:
            sets["any_slip"] += sets[name]
        elif name in TRANSFERS:
            sets["any_transfer"] += sets[name]
    others = [name for name in RATES if name.startswith("COPY_") and name != "COPY_MUT_PROB"]
    sets["any_other_copy"] = 1 - np.prod([1 - sets[name] for name in others], axis=0)
    sets["only_substitutes"] = sum(sets[name] for name in others) == 0
    rules["has_random_deaths"] = sets["DEATH_PROB"].any()


def _fill_instructions(rules: Record, setup: Setup, assembly: Assembly) -> None:
    names, instructions = setup.instruction_set.names, setup.instruction_set.instructions
    count, kinds = len(names), assembly.kinds
    is_charged = [each.is_charged or rules["has_stalls"] for each in instructions]
    is_charged = is_charged | (rules["must_pause"][:count] != 0)
    columns: dict[str, Any] = {
        "plain_opcodes": [kind.opcode for kind in kinds],
        "opcodes": np.where(is_charged, CHARGED, [kind.opcode for kind in kinds]),
        "costs": [max(instruction.cost, 1) for instruction in instructions],
        "failure_chances": [instruction.prob_fail for instruction in instructions],
        "matings": [kind.mating for kind in kinds],
        "only_numbers": [kind.only_numbers for kind in kinds],
        "gives_output": [kind.gives_output for kind in kinds],
        "only_tallies": [kind.only_tallies for kind in kinds],
        "variants": [k.variant(setup) if callable(k.variant) else k.variant for k in kinds],
        "addresses": [kind.link(setup.hardware.is_wide) if kind.link else 0 for kind in kinds],
        "places": [assembly.places.get(kind.feature, (0, 0, 0, 0)) for kind in kinds],
    }
    for name, column in columns.items():
        rules[name][:count] = column
    rules["instruction_count"] = count
    # A point mutation, or an interruption, must find an organism as it is at that moment.
    rules["has_entries"] = any(kind.is_entry for kind in kinds)
    is_disturbed = rules["has_point_mutations"] or rules["has_entries"]
    is_disturbed |= (
        rules["has_stalls"] and rules["stores"]["costs_energy"]
    )  # Those cycles are free.
    is_disturbed |= PRESENT_MEMORY in setup.needs
    rules["runs_in_place"] = SHARED in rules["plain_opcodes"] and not is_disturbed
    # Point mutations look into stretches that are not yet due.
    if rules["shortcuts"] and not (rules["has_plug_ins"] or rules["has_point_mutations"]):
        tests = (kind.link_privacy_test for kind in kinds)
        rules["privacy_tests"][:count] = [link_test() if link_test else 0 for link_test in tests]
    rules["stops_at_reset"] = any(kind.heeds_resets for kind in kinds)
    rules["transposon"] = names.index("transposon") if "transposon" in names else 0
    for number, symbols in enumerate(setup.instruction_set.members.values()):
        own, letters = rules["sets"][number], list(encode(symbols))
        bounds = np.cumsum([instructions[letter].redundancy for letter in letters])
        own["size"], rules["sets_of_letters"][letters] = len(letters), number
        own["letters"][: len(letters)], own["bounds"][: len(letters)] = letters, bounds / bounds[-1]
    rules["letter_bounds"][1:], rules["has_several_sets"] = rules["sets"][0]["bounds"][:-1], number
    fills_with_x = setup.config.SLIP_FILL_MODE == 1 and setup.hardware.blank in names
    lowered, filler = [name.lower() for name in names], "nop-x" if fills_with_x else "nop-c"
    rules["slip_filler"] = lowered.index(filler) if filler in lowered else 0
