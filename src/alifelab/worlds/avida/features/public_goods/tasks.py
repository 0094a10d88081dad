"""Tasks that reward, or charge for, signalling and making a good, and for using up another's."""

from functools import partial

from alifelab.core.kernels import Array, Record
from alifelab.worlds.avida.access import Organism, lens
from alifelab.worlds.avida.features.public_goods import feature
from alifelab.worlds.avida.features.public_goods.instructions import QUORUM

_MADE, _SIGNALLED, _NEVER = range(3)
_explosive = lens("explode")
# Only consume-public-good undoes another's deed, and then all are judged at their true moments.
_deed = partial(feature.task, only_reads_own=True)


@_deed("exploded", "Organism exploded", variant=_MADE)
@_deed("exploded2", "Organism exploded", variant=_NEVER)  # No instruction performs it.
@_deed("produce-public-good", "Public good produced", variant=_MADE)
@_deed("ai-display-cost", "Autoinducer cost paid", variant=_SIGNALLED)
def has_done(task: Record, outputs: Array, me: Organism) -> float:
    traits = _explosive(me).traits
    deed = traits.has_exploded if task.variant == _MADE else traits.shows_lysis
    return 1.0 if deed and task.variant != _NEVER else 0.0


@feature.task("consume-public-good", "Public good consumed")
def consume(task: Record, outputs: Array, me: Organism) -> float:
    """It uses up one of the goods in the nine cells around it, if there are enough."""
    me, count, chosen = _explosive(me), 0, 0
    for place in range(9):
        other = me.at(place % 3 - 1, place // 3 - 1)
        if other.is_alive and other.traits.has_exploded:
            count += 1
            chosen = place if me.random() * count < 1 else chosen
    if count < QUORUM:
        return 0.0
    me.at(chosen % 3 - 1, chosen // 3 - 1).traits.has_exploded = 0
    return 1.0
