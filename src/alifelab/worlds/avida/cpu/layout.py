"""The records and constants that the CPU's kernels share."""

import numpy as np

MIN_GENOME = 8
MAX_GENOME = 2048
MAX_MEMORY = 2 * MAX_GENOME  # Insertions on copy can take memory past MAX_GENOME.
MAX_INSTRUCTIONS = 62  # One letter or digit each.
MAX_REACTIONS = 256
MAX_RESOURCES = 256
MAX_PARTS = 512  # Processes in all reactions, and likewise requisites.
MAX_RATE_SETS = 256
MAX_LABEL = 10
STACK_DEPTH = 10
NOPS = 3
INPUTS = 3

INSTRUCTIONS = (
    "nop-A", "nop-B", "nop-C", "if-n-equ", "if-less", "if-label", "mov-head", "jmp-head",
    "get-head", "set-flow", "shift-r", "shift-l", "inc", "dec", "push", "pop", "swap-stk", "swap",
    "add", "sub", "nand", "h-copy", "h-alloc", "h-divide", "IO", "h-search",
    "jump-f", "jump-b", "call", "return", "copy", "allocate", "divide", "get", "put",
    "search-f", "search-b", "nop-X", "repro",
)  # fmt: skip
(
    NOP_A, NOP_B, NOP_C, IF_N_EQU, IF_LESS, IF_LABEL, MOV_HEAD, JMP_HEAD,
    GET_HEAD, SET_FLOW, SHIFT_R, SHIFT_L, INC, DEC, PUSH, POP, SWAP_STK, SWAP,
    ADD, SUB, NAND, H_COPY, H_ALLOC, H_DIVIDE, IO, H_SEARCH,
    JUMP_F, JUMP_B, CALL, RETURN, COPY, ALLOCATE, DIVIDE, GET, PUT,
    SEARCH_F, SEARCH_B, NOP_X, REPRO,
    PLUG_IN,
    CHARGED,  # Stands in for an instruction that has a cost, can fail, or is being counted.
) = range(len(INSTRUCTIONS) + 2)  # fmt: skip

# What becomes of an organism's offspring. The latest instruction to say so decides, even if it
# failed, and the plain divides say nothing.
UNSAID, ALONE, PAIRED, CROSSING = range(4)
MATING_INSTRUCTIONS = {
    "divide-sex": (H_DIVIDE, CROSSING),
    "div-sex": (H_DIVIDE, CROSSING),
    "divide-asex": (H_DIVIDE, ALONE),
    "div-asex": (H_DIVIDE, ALONE),
    "div-asex-w": (H_DIVIDE, PAIRED),
    "repro-sex": (REPRO, CROSSING),
}
OPCODES = {name: opcode for opcode, name in enumerate(INSTRUCTIONS)} | {
    name: opcode for name, (opcode, _) in MATING_INSTRUCTIONS.items()
}

AX, BX, CX = range(3)
IP, READ, WRITE, FLOW = range(4)

# Why the interpreter stopped.
RUNNING, DIVIDED, REPRODUCED, REACTED = range(4)

CPU = np.dtype(
    [
        ("rng", "u8"),  # Its own stream, so that a stretch can be replayed.
        ("time_used", "i8"),
        ("gestation_start", "i8"),
        ("lifespan", "i8"),
        ("true_copies_left", "i8"),  # Before the next copy mutation.
        ("bonus", "f8"),
        ("heads", "i4", 4),
        ("registers", "i4", 3),
        ("size", "i4"),  # Of its memory.
        ("copied_label", "i4"),  # The nops copied since the last other instruction.
        ("inputs", "i4", INPUTS),
        ("recent_inputs", "i4", INPUTS),  # Newest first.
        ("output", "i4"),  # The latest.
        ("inputs_at_output", "i4", INPUTS + 1),  # And how many, when it stopped as REACTED.
        ("cell", "i4"),
        ("cycles_paid", "i4"),  # Towards the next instruction's cost.
        ("stacks", "i4", (2, STACK_DEPTH)),
        ("genome_size", "i2"),
        ("copied_size", "i2"),  # How much of this organism its parent copied.
        ("executed_size", "i2"),
        ("offspring_start", "i2"),
        ("offspring_size", "i2"),
        ("offspring_copied_size", "i2"),
        # For ALLOC_METHOD 1: how much of the tape holds old instructions, and could hold them.
        ("remains_end", "i2"),
        ("reserved", "i2"),
        ("stack_tops", "u1", 2),
        ("active_stack", "u1"),
        ("next_input", "u1"),
        ("inputs_read", "u1"),
        ("allocated", "u1"),
        ("fertile", "u1"),
        ("rates", "u1"),  # Which set of mutation rates.
        ("mating", "u1"),
    ],
    align=True,
)
