"""An organism's waiting messages, oldest first, in a ring.

A message is three words. Its **content** holds its label and data. Its **envelope** holds its type,
and the cells that it went from and to. The last is its sender's id.
"""

from alifelab.core.kernels import Record, inline, widen
from alifelab.core.machine import seldom
from alifelab.worlds.avida.access import Organism, lens, own_struct
from alifelab.worlds.avida.features.messages import DROP_NEWEST, MOST_WAITING, UNLIMITED, WORDS
from alifelab.worlds.avida.features.messages.post import Routes
from alifelab.worlds.avida.population.journal import note_line
from alifelab.worlds.avida.population.state import NONE

_HALF, _CELL = 2**32 - 1, 2**30 - 1
NO_AVATAR = -1  # In a log's column for the cell that an avatar sent it through.

routes_of = own_struct("messages", Routes)
_numbered = lens("locations")


@inline
def content_of(label: int, data: int) -> int:
    return label << 32 | data & _HALF


@inline
def words_in(content: int) -> tuple[int, int]:
    """Return the label and the data, without signs, as logs have them."""
    return content >> 32 & _HALF, content & _HALF


@inline
def _room(it: Organism) -> int:
    size = it.settings.MESSAGE_RECV_BUFFER_SIZE
    return MOST_WAITING if size == UNLIMITED else size


@inline
def _round_ring(place: int, room: int) -> int:
    """Only a damaged checkpoint could take it round twice."""
    place -= room * (place >= room)
    if place >= room:
        seldom()
        return 0
    return place


@inline
def _first_word(it: Organism) -> int:
    return WORDS * _round_ring(widen(it.traits.inbox_start[0]), _room(it))


@inline
def _forget_oldest(it: Organism) -> None:
    it.traits.inbox_start[0] = _round_ring(it.traits.inbox_start[0] + 1, _room(it))
    it.traits.messages_waiting -= 1


@inline
def inbox_terms(it: Organism) -> tuple[int, bool]:
    """Return its room, and whether a full one keeps its oldest, as one without a limit does."""
    is_unlimited = it.settings.MESSAGE_RECV_BUFFER_SIZE == UNLIMITED
    return _room(it), is_unlimited or it.settings.MESSAGE_RECV_BUFFER_BEHAVIOR == DROP_NEWEST


@inline
def message_from(sender: Organism, kind: int, content: int) -> tuple[int, int, int]:
    """Its envelope has yet to name a receiver."""
    return content, kind | sender.cell << 3, widen(_numbered(sender).traits.organism_id)


@inline
def accept(
    traits: Record, cell: int, terms: tuple[int, bool], message: tuple[int, int, int]
) -> bool:
    (room, keeps_oldest), start, waiting = terms, traits.inbox_start[0], traits.messages_waiting
    is_full = widen(waiting >= room)
    if is_full & keeps_oldest:
        return False
    traits.inbox_start[0] = _round_ring(start + is_full, room)
    traits.messages_waiting = waiting + 1 - is_full
    place, inbox = WORDS * _round_ring(start + waiting, room), traits.inbox
    inbox[place], inbox[place + 1], inbox[place + 2] = (
        message[0],
        message[1] | cell << 33,
        message[2],
    )
    return True


@inline
def oldest(it: Organism) -> tuple[int, int]:
    """Return its type and content."""
    place = _first_word(it)
    return it.traits.inbox[place + 1] & 7, it.traits.inbox[place]


@inline
def take_sender(it: Organism) -> int:
    """Take the oldest away unread, and return the cell that it came from if its sender is there."""
    if not it.traits.messages_waiting:
        return NONE
    place, width = _first_word(it), it.rules.WORLD_X
    cell, number = it.traits.inbox[place + 1] >> 3 & _CELL, it.traits.inbox[place + 2]
    _forget_oldest(it)
    sender = it.at(cell % width - it.cell % width, cell // width - it.cell // width)
    is_there = sender.is_alive and _numbered(sender).traits.organism_id == number
    return sender.cell if is_there else NONE


@inline
def mark_read(it: Organism) -> None:
    """Take the oldest away."""
    if it.settings.NET_LOG_RETMESSAGES:
        (label, data), envelope = words_in(oldest(it)[1]), it.traits.inbox[_first_word(it) + 1]
        sender, receiver, update = envelope >> 3 & _CELL, envelope >> 33, it.world.clock.update
        line = update, 0, sender, receiver, NO_AVATAR, data, label  # Avida names no deme here.
        note_line(it.world, routes_of(it.world).read, line)
    it.tallies.messages_read += 1
    _forget_oldest(it)
