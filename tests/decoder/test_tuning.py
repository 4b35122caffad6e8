import numpy as np
import pytest

from decoder.tuning import Pool, best_of, f_score, line_search, tune


def pool_for(hidden, seed, sentences=200):
    """Lists in which the `hidden` weights pick the one correct hypothesis."""
    random = np.random.default_rng(seed)
    starts = np.arange(sentences + 1) * 5
    features = random.normal(size=(starts[-1], len(hidden)))
    counts = np.tile([0.0, 1.0, 1.0], (starts[-1], 1))
    counts[best_of(starts, features @ hidden), 0] = 1
    return Pool(starts, features, counts)


def score(pool, scores, beta=0.5):
    return f_score(pool.counts[best_of(pool.starts, scores)].sum(0), beta)


@pytest.mark.parametrize("seed", range(5))
def test_line_search_beats_every_step_of_a_fine_grid(seed):
    pool = pool_for(np.array([1.0, -2.0, 0.5]), seed, 30)
    scores, slopes = pool.features[:, 0].copy(), pool.features[:, 1].copy()
    step, reached = line_search(pool.starts, pool.counts, scores, slopes, 0.5, smoothing=1)
    assert reached == pytest.approx(score(pool, scores + step * slopes))
    assert all(score(pool, scores + s * slopes) <= reached + 1e-9 for s in np.linspace(-9, 9, 500))


def test_tuning_finds_hidden_weights():
    pool = pool_for(np.array([1.0, -2.0, 0.5, 0.0]), 0)
    weights = tune(lambda _: pool, np.ones(4), runs=3)
    assert score(pool, pool.features @ np.ones(4)) < 0.3
    assert score(pool, pool.features @ weights) > 0.9
    np.testing.assert_array_equal(weights, tune(lambda _: pool, np.ones(4), runs=3))


def test_beta_trades_precision_for_recall():
    # Each sentence may make one edit, which is right more often the higher its feature is.
    random = np.random.default_rng(0)
    chance = random.random(2000)
    right = random.random(2000) < chance
    features, counts = np.zeros((4000, 2)), np.zeros((4000, 3))
    features[1::2] = np.column_stack([chance, np.ones(2000)])
    counts[1::2, 0], counts[1::2, 1], counts[:, 2] = right, 1, np.repeat(right, 2)
    pool = Pool(np.arange(2001) * 2, features, counts)
    careful, eager = (
        (features @ tune(lambda _: pool, np.array([1.0, -0.5]), beta=beta, runs=2) > 0).sum()
        for beta in (0.5, 2)
    )
    assert careful < 1000 < eager
