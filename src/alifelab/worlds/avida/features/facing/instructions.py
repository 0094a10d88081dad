"""Instructions that turn an organism, or tell it of its place and its neighbours."""

from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.machine import WORD, lowest_bit, word_at
from alifelab.worlds.avida.access import Cpu, Organism, lens
from alifelab.worlds.avida.environment.arithmetic import truncated, wrapped
from alifelab.worlds.avida.features.facing import feature, neighbours
from alifelab.worlds.avida.hardware.tape import COPIED, COPIED_FLAGS, EVERY_SITE, LETTER, LETTERS
from alifelab.worlds.avida.model.cpu import BX, NOPS
from alifelab.worlds.avida.population.facing import BEARINGS, bearing, turn_to_bearing
from alifelab.worlds.avida.population.feeding import resource_level
from alifelab.worlds.avida.population.state import State
from alifelab.worlds.avida.population.tapes import tape_of
from alifelab.worlds.avida.population.terrain import obstacle_in

_LEFT, _RIGHT, _AT_RANDOM = 1, -1, 0
_OCCUPIED, _NEXT = 1, 2  # Bits of a variant.
_X, _Y, _BOTH, _DIAGONAL, _BEARING = range(5)

_numbered, _opinionated = lens("locations"), lens("opinions")


def rotate(cpu: Cpu, me: Organism) -> None:
    me.turn(cpu.variant or 1 + int(cpu.random * (me.ways - 1)))


for _name, _steps, _meaning in (
    ("rotate-left-one", _LEFT, "Turns one step anticlockwise"),
    ("rotate-right-one", _RIGHT, "Turns one step clockwise"),
    ("tumble", _AT_RANDOM, "Turns to face any other way"),
):
    feature.instruction(_name, shared=True, variant=_steps, meaning=_meaning)(rotate)


@inline
def _nop_at(rules: Record, tape: Array, is_wide: int, site: int) -> int:
    """Return 1 + the register that it names, or 0 if it is no nop."""
    which = tape[site << is_wide] & (0xFF if is_wide else LETTER)
    return widen(rules.plain_opcodes[which]) + 1 if which < NOPS else 0


@inline
def _others_among(tape: Array, site: int) -> int:
    """Flag which of eight sites of a narrow tape are no nops."""
    return (word_at(tape, site) & LETTERS) + (COPIED - NOPS) * EVERY_SITE & COPIED_FLAGS


@inline
def _copies_among(tape: Array, site: int, which: int) -> int:
    """Likewise which have that letter."""
    return ~((word_at(tape, site) & LETTERS ^ which * EVERY_SITE) + LETTERS) & COPIED_FLAGS


@routine
def _holds_complement(state: State, cell: int, label: int, length: int) -> bool:
    """As a whole run of nops, with something after it."""
    cpu, tape = state.cpus[cell], tape_of(state, cell)
    is_wide, last = widen(cpu.is_wide), 0
    for which in range(NOPS):
        last += which * (state.rules.plain_opcodes[which] == (label & 3) % NOPS)
    for first in range(0, cpu.size - length, WORD):
        # Only where a run of nops ends that much later, and in the right one.
        starts = COPIED_FLAGS
        if not is_wide:
            starts = _others_among(tape, first + length)
            starts &= _copies_among(tape, first + length - 1, last)
        while starts:
            start, starts = first + (lowest_bit(starts) >> 3), starts & (starts - 1)
            if start + length >= cpu.size:
                break
            run = 0
            for site in range(start, start + length):
                nop = _nop_at(state.rules, tape, is_wide, site)
                run = run << 2 | ((nop + 1) % NOPS + 1 if nop else 0)
            before = _nop_at(state.rules, tape, is_wide, start - 1) if start else 0
            if run == label and not (before or _nop_at(state.rules, tape, is_wide, start + length)):
                return True
    return False


def rotate_by_label(cpu: Cpu, me: Organism) -> None:
    """It first turns the way opposite to its name, and only then searches."""
    if not me.ways:
        cpu.fail()
        return
    label, length = cpu.take_label()
    me.turn(-cpu.variant)
    for _ in range((me.ways - 1) * (length > 0)):
        other = me.faced()
        if other.is_alive and _holds_complement(me.world, other.cell, label, length):
            return
        me.turn(cpu.variant)


for _name, _steps, _way in (
    ("rotate-l", _LEFT, "clockwise"),
    ("rotate-r", _RIGHT, "anticlockwise"),
):
    _meaning = f"Turns one step {_way}, and then back to a neighbour with its label's complement"
    feature.instruction(_name, shared=True, variant=_steps, meaning=_meaning, reads_memories=True)(
        rotate_by_label
    )


@feature.instruction("rotate-label", shared=True)
def rotate_to_label(cpu: Cpu, me: Organism) -> None:
    """Turns to the point of the compass that its label spells."""
    label, length = cpu.take_label()
    code, is_mirrored = 0, False
    for back in range(length - 1, -1, -1):
        digit = (label >> 2 * back & 3) - 1
        code = code * NOPS + (NOPS - 1 - digit if is_mirrored else digit)
        is_mirrored ^= digit == 1
    if me.cell >= 0:
        # Both the label and the compass are Gray codes.
        wanted = (0, 7, 5, 6, 1, 2, 4, 3)[code % BEARINGS]
        turn_to_bearing(me.world, me.cell, wanted, me.ways)


def rotate_to_cell(cpu: Cpu, me: Organism) -> None:
    me.turn(widen(cpu.variant & _NEXT != 0))
    cpu.registers[cpu.register] = 0
    for _ in range(me.ways):
        if me.faced().is_alive == (cpu.variant & _OCCUPIED != 0):
            cpu.registers[cpu.register] = 1
            return
        me.turn(1)


for _flags, _which in enumerate(("unoccupied", "occupied", "next-unoccupied", "next-occupied")):
    _meaning = f"Turns to the {'next' if _flags & _NEXT else 'first'} {_which.split('-')[-1]} cell"
    feature.instruction(
        f"rotate-to-{_which}-cell", register="BX", shared=True, variant=_flags,
        meaning=f"{_meaning}, and puts in BX whether there is one",
    )(rotate_to_cell)  # fmt: skip


@inline
def _level(it: Organism, resource: int) -> float:
    is_known = 0 <= resource < it.rules.resource_count
    return resource_level(it.rules, it.cell, resource) if is_known else 0.0


@inline
def _percent_more(there: float, here: float) -> int:
    return truncated((there - here) / here * 100 + 0.5 if here else there)


@feature.instruction("rotate-uphill", register="BX", shared=True)
def rotate_uphill(cpu: Cpu, me: Organism) -> None:
    """Turns to the most of the resource that its opinion names, and puts the % gain in BX."""
    resource = _opinionated(me).traits.opinion
    here, most, steps = _level(me, resource), 0.0, 0
    for each in range(me.ways):
        level = _level(me.around(each), resource)
        if level > most:
            most, steps = level, each
    me.turn(steps * (most > here))
    cpu.registers[cpu.register] = _percent_more(most, here)


@feature.instruction("sense-diff-faced", shared=True)
def sense_slope(cpu: Cpu, me: Organism) -> None:
    """If it has an opinion, puts in BX the % more of that resource that the faced cell has."""
    own = _opinionated(me).traits
    if me.cell >= 0 and own.has_opinion:
        gain = _percent_more(_level(me.faced(), own.opinion), _level(me, own.opinion))
        cpu.registers[cpu.take_nop(BX)] = gain


@feature.instruction("sense-faced-habitat", register="BX", shared=True)
def sense_habitat(cpu: Cpu, me: Organism) -> None:
    """Puts in BX 2 if the faced cell has a wall, or else 1 if it has a hill, or else 0."""
    ahead = me.faced().cell
    cpu.registers[cpu.register] = obstacle_in(me.world, ahead) if ahead >= 0 else 0


def tell_place(cpu: Cpu, me: Organism) -> None:
    if me.cell < 0 and cpu.variant != _BEARING:
        cpu.fail()
        return
    register, width = cpu.take_nop(BX), cpu.rules.WORLD_X
    x, y = me.cell % width, me.cell % cpu.rules.deme_size // width
    if cpu.variant == _BEARING:
        cpu.registers[register] = bearing(me.world, me.cell) if me.cell >= 0 else 0
    elif cpu.variant == _DIAGONAL:
        cpu.registers[register] = (x - y + (x > y)) // 2
    else:
        cpu.registers[register] = y if cpu.variant == _Y else x
    if cpu.variant == _BOTH:
        cpu.registers[(register + 1) % NOPS] = y


for _name, _what, _meaning in (
    ("get-cell-x", _X, "Puts its column in BX"),
    ("get-cell-y", _Y, "Puts its row within its deme in BX"),
    ("get-cell-xy", _BOTH, "Puts its column in BX, and its row within its deme in CX"),
    ("dist-from-diag", _DIAGONAL, "Puts in BX half of its column less its row"),
    ("get-north-offset", _BEARING, "Puts in BX the way that it faces, clockwise from north"),
):
    feature.instruction(_name, shared=True, variant=_what, meaning=_meaning)(tell_place)


@neighbours.instruction("get-faced-org-id", shared=True)
def tell_faced_id(cpu: Cpu, me: Organism) -> None:
    """Puts in BX the id of the organism that it faces."""
    if me.faced().is_alive:
        cpu.registers[cpu.take_nop(BX)] = wrapped(_numbered(me.faced()).traits.organism_id)
    else:
        cpu.fail()


@inline
def _hash_neighbours(me: Organism) -> int:
    """The same for the same set of organisms, wherever they stand."""
    digest, ways = 0, me.ways
    for steps in range(ways):
        other = me.around(steps)
        is_new = other.is_alive
        for earlier in range(steps * (ways <= BEARINGS)):
            is_new &= me.around(earlier).cell != other.cell
        if is_new:
            mixed = (_numbered(other).traits.organism_id + 1) * 0x2545F4914F6CDD1D
            digest += (mixed ^ mixed >> 29) * 0x3C79AC492BA7B653
    return digest << 1 | 1


def recall_neighbours(cpu: Cpu, me: Organism) -> None:
    if cpu.variant:
        known = me.traits.known_neighbours
        cpu.skip = known == 0 or known == _hash_neighbours(me)
    else:
        me.traits.known_neighbours = _hash_neighbours(me)


neighbours.instruction("get-neighborhood", shared=True, meaning="Notes who its neighbours are")(
    recall_neighbours
)
neighbours.instruction(
    "if-neighborhood-changed", shared=True, variant=1, group="flow",
    meaning="Runs the next instruction only if its neighbours are not those that it noted",
)(recall_neighbours)  # fmt: skip
