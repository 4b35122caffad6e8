import random

import pytest

from gec.metrics.scores import Counts, EditScore, SentenceScore
from gec.metrics.significance import compare, intervals


def system(recall, size, seed):
    """A score where each sentence has one error, fixed with the probability `recall`."""
    rng = random.Random(seed)
    fixed = [int(rng.random() < recall) for _ in range(size)]
    sentences = [SentenceScore(0, Counts(tp=hit, fn=1 - hit), (), ()) for hit in fixed]
    return EditScore(Counts.total(s.counts for s in sentences), sentences, 0.5, "")


def test_the_interval_of_a_proportion_is_the_textbook_one():
    score = system(0.4, 1000, 0)
    recall = score.total.recall
    margin = 1.96 * (recall * (1 - recall) / 1000) ** 0.5
    assert intervals(score)["recall"] == pytest.approx(
        (recall - margin, recall + margin), abs=0.004
    )
    assert intervals(score) == intervals(score) != intervals(score, seed=1)


def test_a_system_does_not_differ_from_itself():
    assert compare(system(0.5, 50, 0), system(0.5, 50, 0), "f") == ((0, 0), 1)


def test_five_wins_out_of_five_have_the_sign_tests_p_value():
    test = compare(system(1, 5, 0), system(0, 5, 0), "f", samples=5000)
    assert test.p_value == pytest.approx(2 / 2**5, abs=0.01)
    assert test.interval == (1, 1)


def test_equal_systems_seldom_differ_and_unequal_ones_do():
    pairs = [(system(0.5, 200, seed), system(0.5, 200, 100 + seed)) for seed in range(60)]
    assert sum(compare(a, b, "f", samples=100).p_value < 0.05 for a, b in pairs) <= 7
    assert compare(system(0.6, 400, 0), system(0.4, 400, 1), "f").p_value < 0.01
