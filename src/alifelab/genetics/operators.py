"""Changes to one genome or a pair, for use in kernels.

A genome is a uint8 array and a length in bits; bit i is `genome[i // 8] >> i % 8 & 1`. Bits past
the length are left alone. `dice` is any record with a random stream.
"""

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.streams import below, failures_before_success

_SHORTEST_STRETCH = 32  # bits


@inline
def _mask(byte: int, start: int, stop: int) -> int:
    """Which bits of a byte lie in [start, stop)."""
    return (1 << min(stop - 8 * byte, 8)) - (1 << max(start - 8 * byte, 0))


@subroutine
def copy_bits(genome: Array, donor: Array, start: int, stop: int) -> None:
    for byte in range(start >> 3, (stop + 7) >> 3):
        genome[byte] ^= (genome[byte] ^ donor[byte]) & _mask(byte, start, stop)


@subroutine
def zap(dice: Record, genome: Array, bits: int) -> None:
    """Make every bit random."""
    for byte in range((bits + 7) >> 3):
        genome[byte] ^= below(dice, 256) & _mask(byte, 0, bits)


@subroutine
def mutate(dice: Record, genome: Array, bits: int, rate: float) -> None:
    """Flip each bit with probability `rate`, in time proportional to the number of flips."""
    place = failures_before_success(dice, rate)
    while place < bits:
        genome[place >> 3] ^= 1 << (place & 7)
        place += 1 + failures_before_success(dice, rate)


@subroutine
def cross(dice: Record, first: Array, second: Array, bits: int) -> None:
    """Cut both at one place inside their first `bits`, and swap the parts before the cut.

    Each keeps its length, so `bits` is at most the shorter one's.
    """
    if bits > 1:
        cut = 1 + below(dice, bits - 1)
        for byte in range((cut + 7) >> 3):
            difference = (first[byte] ^ second[byte]) & _mask(byte, 0, cut)
            first[byte] ^= difference
            second[byte] ^= difference


@subroutine
def cross_from(dice: Record, genome: Array, donor: Array, bits: int) -> None:
    """Like `cross`, but only `genome` changes: it takes either side of the cut from `donor`."""
    if bits > 1:
        cut = 1 + below(dice, bits - 1)
        start, stop = (0, cut) if below(dice, 2) else (cut, bits)
        copy_bits(genome, donor, start, stop)


@subroutine
def transpose(dice: Record, genome: Array, bits: int) -> None:
    """Swap two separate stretches of one length, taking the genome as a loop.

    A stretch is from four bytes to an eighth of the genome, or just an eighth if that is less.
    A genome of eight or more whole bytes moves whole bytes, so that they keep their meaning.
    """
    if bits < 2:
        return
    grain = 8 if bits % 8 == 0 and bits >= 64 else 1
    places = bits // grain
    longest = max(places // 8, 1)
    shortest = min(_SHORTEST_STRETCH // grain, longest)
    length = shortest + below(dice, longest - shortest + 1)
    start = below(dice, places)
    apart = length + below(dice, places - 2 * length + 1)
    for place in range(start, start + length):
        one, other = place % places * grain, (place + apart) % places * grain
        difference = widen(genome[one >> 3]) >> (one & 7) ^ widen(genome[other >> 3]) >> (other & 7)
        difference &= (1 << grain) - 1
        genome[one >> 3] ^= difference << (one & 7)
        genome[other >> 3] ^= difference << (other & 7)
