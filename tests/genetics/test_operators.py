"""Each operator against its distribution, called from kernels as a world would."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alifelab.core.kernels import kernel
from alifelab.core.streams import first_state
from alifelab.genetics.breeding import Levels, breed
from alifelab.genetics.operators import cross, cross_from, mutate, transpose, zap
from alifelab.genetics.selection import MEMBER

ZAP, MUTATE, CROSS, CROSS_FROM, TRANSPOSE = range(5)
QUIET = {"death": 1, "sex": 0, "mutation": 0, "zapping": 0, "transposition": 0}


@kernel
def apply_to_rows(dice, operator, genomes, others, bits, rate):
    for row in range(len(genomes)):
        if operator == ZAP:
            zap(dice, genomes[row], bits)
        elif operator == MUTATE:
            mutate(dice, genomes[row], bits, rate)
        elif operator == CROSS:
            cross(dice, genomes[row], others[row], bits)
        elif operator == CROSS_FROM:
            cross_from(dice, genomes[row], others[row], bits)
        else:
            transpose(dice, genomes[row], bits)


@kernel
def breed_colonies(dice, levels, genomes, colonies, zap_genes):
    for colony in range(len(colonies)):
        breed(dice, levels, genomes, colonies[colony], zap_genes)


def new_dice():
    return np.array([(first_state(1),)], [("rng", "u8")])[0]


def unpacked(genomes):
    return np.unpackbits(genomes, axis=-1, bitorder="little").astype(int)


def applied(operator, genome, bits, rate=0.0, trials=20_000):
    """Return the results for `genome` and for its partner, which is all ones."""
    genomes = np.tile(np.array(genome, np.uint8), (trials, 1))
    others = np.full_like(genomes, 255)
    apply_to_rows(new_dice(), operator, genomes, others, bits, float(rate))
    return genomes, others


def bred(scores, genomes=None, *, trials=1, bits=None, lead_bits=0, zap_genes=True, **levels):
    """Breed many like colonies whose rows interleave. Results are [trial, member, ...]."""
    genomes = np.zeros((len(scores), 1), np.uint8) if genomes is None else np.uint8(genomes)
    members = np.zeros((trials, len(scores)), MEMBER)
    members["score"], members["lead_bits"] = scores, lead_bits
    members["bits"] = 8 * genomes.shape[1] if bits is None else bits
    members["row"] = np.arange(members.size).reshape(len(scores), trials).T
    pool = np.repeat(genomes, trials, axis=0)
    breed_colonies(new_dice(), Levels(**QUIET | levels).record(), pool, members, zap_genes)
    return members, pool[members["row"]]


def assert_frequencies(happened, expected):
    """Each column's mean is within 4.5 standard errors."""
    expected = np.asarray(expected)
    error = np.sqrt(expected * (1 - expected) / len(happened))
    assert (abs(happened.mean(axis=0) - expected) <= 4.5 * error + 1e-12).all()


@pytest.mark.parametrize(
    ("operator", "rate"), [(MUTATE, 0), (MUTATE, 0.005), (MUTATE, 0.3), (MUTATE, 1), (ZAP, 0.5)]
)
def test_bits_flip_independently_and_only_within_the_length(operator, rate):
    flips = unpacked(applied(operator, [0xA5] * 6, 37, rate)[0] ^ 0xA5)
    assert_frequencies(flips, [rate] * 37 + [0] * 11)
    assert flips.sum(axis=1).var() == pytest.approx(37 * rate * (1 - rate), rel=0.1)


def test_crossover_swaps_at_one_uniform_cut():
    first, second = map(unpacked, applied(CROSS, [0] * 3, 21))
    assert (first + second == 1).all()
    assert (np.diff(first) <= 0).all()
    assert_frequencies(first.sum(axis=1)[:, None] == np.arange(22), [0, *[1 / 20] * 20, 0])


def test_one_sided_crossover_takes_either_side_and_spares_the_donor():
    child, donor = map(unpacked, applied(CROSS_FROM, [0] * 3, 21))
    assert donor.all()
    assert (abs(np.diff(child[:, :21])).sum(axis=1) == 1).all()
    assert_frequencies(child, [0.5] * 21 + [0] * 3)


@pytest.mark.parametrize(("size", "lengths"), [(8, {1}), (24, {3}), (64, {4, 5, 6, 7, 8})])
def test_transposition_swaps_two_stretches_of_a_loop(size, lengths):
    genomes = applied(TRANSPOSE, range(size), 8 * size)[0].astype(int)
    moved = genomes != np.arange(size)
    assert (np.take_along_axis(genomes, genomes, axis=1) == np.arange(size)).all()
    assert set(moved.sum(axis=1) / 2) == lengths
    assert ((np.roll(genomes, -1, axis=1) - genomes) % size != 1).sum(axis=1).max() <= 4
    assert_frequencies(moved, 2 * np.mean(list(lengths)) / size)


@given(st.binary(min_size=50, max_size=50), st.integers(0, 400))
def test_transposition_keeps_the_ones_at_any_length(data, bits):
    before = unpacked(np.frombuffer(data, np.uint8))
    after = unpacked(applied(TRANSPOSE, list(data), bits, trials=20)[0])
    assert (after.sum(axis=1) == before.sum()).all()
    assert (after[:, bits:] == before[bits:]).all()


@pytest.mark.parametrize(
    ("scores", "death", "shares"),
    [
        ([1, 2, 3], 1.33, [0.67, 1, 1.33]),
        ([-5000, 0, 5000], 1.33, [0.67, 1, 1.33]),
        ([-1e308, 0, 1e308], 2, [0, 1, 2]),
        ([1e-310, 2e-310, 3e-310], 2, [0, 1, 2]),
        ([-1e12, 1, 2, 3], 2, [0, 2 / 3, 4 / 3, 2]),
        ([0, 7, 7, 7], 2, [0, 4 / 3, 4 / 3, 4 / 3]),
        ([0, 0, 0], 2, [1, 1, 1]),
        ([1, 5, 100], 1, [1, 1, 1]),
        ([4], 2, [1]),
    ],
)
def test_shares_worked_by_arithmetic(scores, death, shares):
    assert bred(scores, death=death)[0]["share"][0] == pytest.approx(shares)


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=40), st.floats(1, 50))
def test_shares_average_one_rise_with_score_and_peak_at_the_death_level(scores, death):
    shares = bred(sorted(scores), death=death)[0]["share"][0]
    assert shares.mean() == pytest.approx(1)
    assert (np.diff(shares, prepend=0) >= 0).all()
    assert shares[-1] == pytest.approx(min(death, len(scores) / np.sum(shares == shares[-1])))


@pytest.mark.parametrize("death", [1.1, 1.33, 1.66, 2.0])
def test_copies_are_multinomial_and_survivors_keep_their_places(death):
    scores, names = np.array([3, 9, 1, 4, 2, 5]), np.arange(6)
    members, genomes = bred(scores, names[:, None], trials=20_000, death=death)
    chances = (1 + (death - 1) * (scores - 4) / 5) / 6
    copies = (genomes == names).sum(axis=1)
    assert copies.mean(axis=0) == pytest.approx(6 * chances, abs=0.03)
    assert_frequencies(copies == 0, (1 - chances) ** 6)
    assert (genomes[..., 0] == members["parent"]).all()
    assert ((members["parent"] == names) == (copies > 0)).all()


def test_a_copy_takes_its_parents_length():
    lengths, genomes = np.array([8, 32, 13]), np.repeat([[1], [255], [3]], 4, axis=1)
    members, after = bred([1, 3, 2], genomes, trials=200, bits=lengths, death=2)
    assert (members["bits"] == lengths[members["parent"]]).all()
    active = np.arange(32) < members["bits"][..., None]
    assert (unpacked(after) == unpacked(np.uint8(genomes))[members["parent"]])[active].all()


@pytest.mark.parametrize("sex", [0, 0.25, 1])
def test_pairs_are_random_and_cross_at_the_sex_level(sex):
    members, after = bred([0] * 4, np.repeat(np.arange(4)[:, None], 500, 1), trials=5000, sex=sex)
    parents = members["parent"]
    assert (np.sort(after, axis=1) == np.sort(parents, axis=1)[..., None]).mean() > 0.999
    all_survived = (parents == np.arange(4)).all(axis=1)
    assert_frequencies(after[all_survived, 0, :1] == np.arange(4), [1 - sex, *[sex / 3] * 3])


def test_the_second_crossover_falls_in_the_lead():
    for lead_bits, expected in ((0, 15 / 1599), (16, 1)):
        members, after = bred(
            [0, 0], [[0] * 200, [255] * 200], trials=4000, lead_bits=lead_bits, sex=1
        )
        lead = unpacked(after[members["parent"][:, 0] != members["parent"][:, 1], 0, :2])
        assert np.diff(lead).any(axis=1).mean() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("level", "worst", "next_worst"), [(0.5, 0.5, 0), (1, 1, 0), (2, 1, 1)])
def test_zapping_hits_the_worst(level, worst, next_worst):
    members, after = bred([5, 2, 9, 1], np.zeros((4, 8)), trials=4000, zapping=level)
    assert_frequencies(members["zapped"], [0, next_worst, 0, worst])
    assert (after.any(axis=2) == members["zapped"]).all()


def test_zapping_can_spare_the_genes():
    members, after = bred([2, 1, 3], zapping=2, zap_genes=False)
    assert members["zapped"].tolist() == [[True, True, False]]
    assert not after.any()


def test_transposition_hits_the_best():
    _, after = bred([5, 9, 1], [range(40)] * 3, trials=4000, transposition=0.33)
    assert_frequencies((after != np.arange(40)).any(axis=2), [0, 0.33, 0])
