"""Instruction sets: INSTSET and INST lines, or a file in the legacy format."""

from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.config import Config
from alifelab.worlds.avida.formats.config_file import INSTRUCTION_KEYWORDS
from alifelab.worlds.avida.formats.lines import Folder, Line, blame, options, real, whole
from alifelab.worlds.avida.setup import Instruction, InstructionSet

_LEGACY_COLUMNS = (
    "redundancy", "cost", "initial_cost", "energy_cost", "prob_fail", "addl_time_cost",
    "res_cost", "fem_res_cost", "post_cost",
)  # fmt: skip
_OPTIONS = (*_LEGACY_COLUMNS, "female_cost", "choosy_female_cost", "bonus_cost", "inst_code")
_STAND_IN = Instruction(name="nop-X")  # Keeps a bad line's letter while faults are collected.


def parse_instruction_set(
    config_name: str, config_lines: list[Line], config: Config, folder: Folder
) -> InstructionSet:
    lines = [line for line in config_lines if line.text.split()[0] in INSTRUCTION_KEYWORDS]
    if lines:
        return _parse_current(lines)
    if config.INST_SET_LOAD_LEGACY:
        return _parse_legacy(config.INST_SET, folder)
    advice = (
        "include one with `#include instset-heads.cfg`; --generate-config writes that file"
        if config.INST_SET == "-"
        else f"to read {config.INST_SET} in the old format, set INST_SET_LOAD_LEGACY 1"
    )
    raise AlifelabError(f"{config_name} defines no instruction set: {advice}")


def _parse_current(lines: list[Line]) -> InstructionSet:
    header, instructions = lines[0], []
    set_name, hw_type = "unnamed", 0
    with blame(header):
        keyword, _, rest = header.text.partition(" ")
        if keyword != "INSTSET":
            raise AlifelabError("INST needs an INSTSET line before it")
        set_name, _, rest = rest.partition(":")
        # The other two options belong to other kinds of hardware.
        given = options(rest, "INSTSET", ("hw_type", "stack_size", "uops_per_cycle"))
        if (asked := whole(given.get("hw_type", "0"), "hw_type")) not in (0, 2):
            raise AlifelabError(
                f"hw_type {asked} is not supported; only the heads CPU, 0, and TransSMT, 2, are"
            )
        hw_type = asked
    for line in lines[1:]:
        instructions.append(Instruction(name="Nop-X") if hw_type else _STAND_IN)
        with blame(line):
            keyword, _, rest = line.text.partition(" ")
            if keyword == "INSTSET":
                raise AlifelabError("a second INSTSET is not supported")
            name, _, rest = rest.partition(":")
            instructions[-1] = _instruction(name.strip(), options(rest, "INST", _OPTIONS))
    with blame(header.place):
        return InstructionSet(
            name=set_name.strip(), instructions=tuple(instructions), hw_type=2 if hw_type else 0
        )


def _parse_legacy(file_name: str, folder: Folder) -> InstructionSet:
    file_name = "instset-heads.cfg" if file_name == "-" else file_name
    instructions = []
    for line in folder.legacy_instruction_lines(file_name):
        instructions.append(_STAND_IN)
        with blame(line):
            name, *columns = line.text.split()
            if name in INSTRUCTION_KEYWORDS:
                raise AlifelabError(f"this is not the old format; use `#include {file_name}`")
            given = dict(zip(_LEGACY_COLUMNS, columns or ["0"], strict=False))
            whole(given["redundancy"], "redundancy")
            instructions[-1] = _instruction(name, given)
    with blame(file_name):
        return InstructionSet(name=file_name.replace(" ", "_"), instructions=tuple(instructions))


def _instruction(name: str, given: dict[str, str]) -> Instruction:
    given.pop("inst_code", None)  # Only promoters read it.
    instruction = Instruction(
        name=name,
        redundancy=real(given.pop("redundancy", "1"), "redundancy"),
        cost=max(whole(given.pop("cost", "1"), "cost"), 1),
        prob_fail=real(given.pop("prob_fail", "0"), "prob_fail"),
    )
    for option, value in given.items():
        if not 0 <= real(value, option) <= (option == "post_cost"):  # Its first cycle is free.
            raise AlifelabError(f"{option}={value} is not supported for an instruction")
    return instruction


def check_hardware(given: str | None, instruction_set: InstructionSet) -> None:
    if given is not None and whole(given, "hw_type") != instruction_set.hw_type:
        raise AlifelabError(
            f"hw_type {given} is not supported in a run with hw_type {instruction_set.hw_type}"
        )
