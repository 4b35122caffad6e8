import numpy as np
import pytest
from scipy import sparse

from rerank.learners import LEARNERS, Contrasts

TRUTH = np.array([1.0, -2.0, 0.5, 0.0])
INITIAL = np.array([1.0, 0.0, 0.0, 0.0])

pytestmark = pytest.mark.parametrize("learn", LEARNERS.values(), ids=LEARNERS)


def contrasts(lists, units=1.0):
    rows = np.random.default_rng(0).normal(size=(3 * lists, len(TRUTH)))
    rows *= np.sign(rows @ TRUTH)[:, None]
    return Contrasts(sparse.csr_array(rows * units), 3 * np.arange(lists + 1), np.ones(len(rows)))


def accuracy(data, weights):
    return np.mean(data.rows @ weights > 0)


@pytest.mark.parametrize("units", [1.0, np.array([1, 0.001, 1000, 1])])
def test_oracles_come_to_rank_first_whatever_the_units(learn, units):
    data = contrasts(3000, units)
    assert accuracy(data, INITIAL) < 0.7
    assert accuracy(data, learn(data, INITIAL, 0)) > 0.93


def test_little_data_stays_near_the_initial_weights(learn):
    weights = learn(contrasts(10), INITIAL, 0)
    assert 0.95 < weights @ INITIAL / np.linalg.norm(weights) < 1


def test_a_feature_that_never_differs_gets_no_weight(learn):
    assert learn(contrasts(50, np.array([1, 1, 0, 1])), INITIAL, 0)[2] == 0


def test_the_same_seed_gives_the_same_weights_and_the_initial_ones_are_kept(learn):
    initial = INITIAL.copy()
    assert np.array_equal(learn(contrasts(50), initial, 7), learn(contrasts(50), initial, 7))
    assert np.array_equal(initial, INITIAL)
