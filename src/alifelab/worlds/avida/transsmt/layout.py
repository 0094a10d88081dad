"""The records and constants of the TransSMT CPU."""

import numpy as np

from alifelab.worlds.avida.cpu.layout import CPU, STACK_DEPTH

HARDWARE_TYPE = 2
NOPS = 4
MAX_THREADS = 4
MAX_SPACES = 32
MAX_TAPE = 16_384  # All of one organism's memory spaces together.
MIN_INJECTED = 8
NAMING_NOPS = 3  # The longest label for a memory space or a thread.

# Each instruction, and how many of the nops after it can be its operands.
_OPERANDS = {
    "Nop-A": 0, "Nop-B": 0, "Nop-C": 0, "Nop-D": 0, "Nop-X": 0,
    "Val-Shift-R": 2, "Val-Shift-L": 2, "Val-Inc": 2, "Val-Dec": 2, "Val-Copy": 2, "Val-Delete": 1,
    "Val-Nand": 3, "Val-Add": 3, "Val-Sub": 3, "Val-Mult": 3, "Val-Div": 3, "Val-Mod": 3,
    "If-Equal": 2, "If-Not-Equal": 2, "If-Less": 2, "If-Greater": 2, "If-Greater-Equal": 2,
    "Push-Next": 2, "Push-Prev": 2, "Push-Comp": 2,
    "Head-Push": 2, "Head-Pop": 2, "Head-Move": 1, "Inst-Read": 2, "Inst-Write": 2, "IO": 2,
    "Search": 0, "SetMemory": 0, "Divide": 0, "Divide-Erase": 0, "Inject": 0, "Apoptosis": 0,
    "Call-Flow": 1, "Call-Label": 1, "Return": 1,
    "Thread-Create": 0, "Thread-Cancel": 0, "Thread-Kill": 0,
}  # fmt: skip
INSTRUCTIONS = tuple(_OPERANDS)
REFUSED_INSTRUCTIONS = (
    "Rotate-Left", "Rotate-Right", "Divide-Sex", "Divide-Sex-Erase", "Divide-Asex-Wait",
    "Collect-Unit", "NULL",
)  # fmt: skip
REFUSED_RATES = ("POINT_INS_PROB", "POINT_DEL_PROB", "PARENT_INS_PROB", "PARENT_DEL_PROB")
FIRST_OPCODE = 64  # Clear of the heads CPU's.
(
    NOP_A, NOP_B, NOP_C, NOP_D, NOP_X,
    SHIFT_R, SHIFT_L, INC, DEC, COPY, DELETE,
    NAND, ADD, SUB, MULT, DIV, MOD,
    IF_EQUAL, IF_NOT_EQUAL, IF_LESS, IF_GREATER, IF_GREATER_EQUAL,
    PUSH_NEXT, PUSH_PREV, PUSH_COMP,
    HEAD_PUSH, HEAD_POP, HEAD_MOVE, INST_READ, INST_WRITE, IO,
    SEARCH, SET_MEMORY, DIVIDE, DIVIDE_ERASE, INJECT, APOPTOSIS,
    CALL_FLOW, CALL_LABEL, RETURN,
    THREAD_CREATE, THREAD_CANCEL, THREAD_KILL,
) = range(FIRST_OPCODE, FIRST_OPCODE + len(INSTRUCTIONS))  # fmt: skip
OPCODES = {name: opcode for opcode, name in enumerate(INSTRUCTIONS, FIRST_OPCODE)}
OPERANDS = np.array([0] * FIRST_OPCODE + list(_OPERANDS.values()), np.uint8)

# Each thread has three stacks of its own, and all share the fourth.
AX, BX, CX, DX = range(4)
PILES = 3 * MAX_THREADS + 1

# What an instruction came to, if the stretch goes on.
DONE, FAILED, JUMPED = range(-3, 0)
# Why the interpreter stopped, beside the heads CPU's reasons.
INJECTING, OUTPUT_WAITS, MERIT_ROSE, MUST_RESET, ABANDONED = range(16, 21)

FROM_CONFIG, INHERITED, HOST_DONATES = range(3)  # VIRULENCE_SOURCE

# A label is its nops, two bits each, after a leading 1. These three are no sequence of nops.
OF_HOST, EMPTY_LABEL, VERTICAL_LABEL = range(3)

# A CPU's counts end in three blocks, each with a column for every task.
HOST_TASKS, PARASITE_TASKS, CREDITED_TASKS = -3, -2, -1
TASK_BLOCKS = 3

_FIELDS = [
    ("donation", "f8"),  # The share of cycles that it gives a parasite under VIRULENCE_SOURCE 2.
    ("known_merit", "f8"),  # Its merit is at least this.
    ("errors", "i8"),  # For traces.
    ("turns_owed", "i8"),  # Instructions that an event has put off until the next cycle.
    ("inject_label", "i4"),
    # Threads.
    ("thread", "u1"),
    ("stopped_at", "u1"),  # The letter of the instruction that ended the last stretch.
    ("thread_count", "u1"),
    ("space_count", "u1"),
    ("is_multithreaded", "u1"),
    ("host_is_stopped", "u1"),
    ("output_is_parasites", "u1"),
    ("has_output", "u1"),
    ("running", "u1", MAX_THREADS),
    ("jumped", "u1", MAX_THREADS),
    ("owners", "u1", MAX_THREADS),  # The thread in which its parasite arrived; 0 is the host.
    ("head_spaces", "u1", (MAX_THREADS, 4)),
    ("head_sites", "u2", (MAX_THREADS, 4)),  # These may lie past the end of a space that shrank.
    ("thread_keys", "i4", MAX_THREADS),
    ("read_labels", "i4", MAX_THREADS),
    ("costs_paid", "i4", MAX_THREADS),
    ("pile_tops", "u1", PILES),
    ("piles", "i4", (PILES, STACK_DEPTH)),
    # Memory spaces lie in order on the tape, up to `remains_end`, each with room to grow.
    ("space_starts", "u2", MAX_SPACES),
    ("space_sizes", "u2", MAX_SPACES),
    ("space_keys", "i4", MAX_SPACES),
    # Parasites, by the thread in which they arrived.
    ("parasite_count", "u1"),
    ("is_listed", "u1", MAX_THREADS),  # ClearParasites hides them, though they run on.
    ("parasites", "i4", MAX_THREADS),  # Their genotypes' slots, or -1.
    ("virulences", "f8", MAX_THREADS),
]
# It has the heads CPU's fields too, so that all that is not hardware serves both.
SMT_CPU = np.dtype([*((name, CPU[name]) for name in CPU.names or ()), *_FIELDS], align=True)
