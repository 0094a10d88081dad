"""`evolve` against known optima and population genetics."""

import itertools

import numpy as np
import pytest

from alifelab import AlifelabError, evolve


def ones(genomes):
    return genomes.sum(axis=-1)


def flat(genomes):
    return np.zeros(len(genomes))


@pytest.mark.parametrize("seed", range(5))
def test_defaults_find_a_hidden_string(seed):
    hidden = np.random.default_rng(seed).integers(2, size=100)
    result = evolve(lambda genome: -abs(genome - hidden).sum(), 100, seed=seed, target=0)
    assert (result.best == hidden).all()
    assert result.history["generation"].to_list() == list(range(result.generations + 1))
    assert result.history["best"].to_list().index(0) == result.generations


@pytest.mark.parametrize("seed", range(5))
def test_a_knapsack_with_a_huge_penalty_comes_near_the_exhaustive_optimum(seed):
    weights, values = np.random.default_rng(seed).integers(1, 100, (2, 16))

    def worth(genomes):
        return np.where(genomes @ weights <= weights.sum() / 2, genomes @ values, -1e9)

    optimum = worth(np.array(list(itertools.product((0, 1), repeat=16)))).max()
    assert evolve(worth, 16, seed=seed, vectorized=True).best_fitness >= 0.98 * optimum


def test_drift_loses_diversity_at_the_wright_fisher_rate():
    runs = [
        evolve(flat, 200, population=20, generations=20, mutation=0, seed=seed, vectorized=True)
        for seed in range(100)
    ]
    diversity = np.mean([run.history["diversity"] for run in runs], axis=0)
    assert diversity == pytest.approx((1 - 1 / 20) ** np.arange(1, 22), rel=0.08)


def test_drift_and_mutation_balance_as_theory_says():
    size, rate = 20, 0.005
    result = evolve(
        flat, 200, population=size, generations=3000, mutation=rate, seed=1, vectorized=True
    )
    kept = (1 - 2 * rate) ** 2  # The part of two genomes' likeness that outlasts mutation.
    between_two = (1 - kept) / (1 - kept * (1 - 1 / size))
    expected = between_two * (1 - 1 / size)
    assert result.history["diversity"][200:].mean() == pytest.approx(expected, rel=0.05)


def test_the_mean_rises_as_prices_equation_says():
    options = {"population": 200_000, "death": 1.66, "mutation": 0, "seed": 1, "vectorized": True}
    scores = evolve(ones, 16, generations=0, **options).fitnesses
    gain = evolve(ones, 16, generations=1, **options).fitnesses.mean() - scores.mean()
    assert gain == pytest.approx(0.66 * scores.var() / (scores.max() - scores.mean()), abs=0.02)


def test_a_seed_fixes_the_run_however_fitness_is_written():
    def spoiling(genome):
        score = int(genome.sum())
        genome[:] = 0
        return score

    options = {"generations": 20, "zapping": 1.5, "transposition": 0.5}
    first = evolve(ones, 33, vectorized=True, **options)
    again = evolve(spoiling, 33, seed=first.seed, **options)
    assert first.history.equals(again.history)
    assert (first.population == again.population).all()
    assert (ones(again.population) == again.fitnesses).all()
    assert ones(again.best) == again.best_fitness == again.history["best"].max()
    assert not first.history.equals(evolve(ones, 33, seed=first.seed + 1, **options).history)


@pytest.mark.parametrize("result", [None, "3", np.nan, -np.inf, [1, 2], 1j, 10**400, {}])
def test_a_fitness_that_is_no_finite_number_is_refused(result):
    with pytest.raises(AlifelabError, match="one finite number for each genome"):
        evolve(lambda _: result, 8)


@pytest.mark.parametrize(
    "bad",
    [
        {"bits": 0},
        {"bits": 10**9},
        {"population": 1},
        {"death": 0.5},
        {"mutation": 2},
        {"zapping": 3},
        {"generations": -1},
        {"seed": -1},
        {"fitness": 3},
    ],
)
def test_bad_arguments_are_refused_by_name(bad):
    with pytest.raises(AlifelabError, match=next(iter(bad))):
        evolve(**{"fitness": ones, "bits": 8} | bad)
