import numpy as np
import pytest

from decoder.tuning import f_score
from rerank import training
from rerank.adapting import adapt, with_feature
from rerank.learners import LEARNERS
from rerank.reranker import Reranker


@pytest.fixture(scope="module")
def unseen(make_lists):
    return make_lists(10_000, 1)


@pytest.fixture(scope="module")
def base(make_lists):
    """A finished reranker that knows nothing of the feature `hidden`."""
    data = make_lists(5_000, 2)
    reranker = training.fit_threshold(training.untrained(data, ["judge"], "judge"), data, 0.5)
    return training.fit_confidences(reranker, data)


def score(reranker, data):
    return f_score(training.chosen_counts(reranker, data).sum(0), 0.5)


def edits_made(reranker, data):
    return training.chosen_counts(reranker, data)[:, 1].sum()


def mean_confidence(reranker, data):
    candidates = data[0].candidates
    confidences = reranker.confidences(candidates, reranker.scores(candidates))
    return confidences[reranker.choose(candidates) % 2 == 1].mean()


@pytest.mark.parametrize("learner", LEARNERS)
def test_training_finds_a_useful_feature(base, make_lists, unseen, learner):
    trained = training.fit_weights(base, make_lists(3_000, 3), learner, 0)
    assert score(trained, unseen) > score(base, unseen) + 0.03


def test_lists_with_nothing_to_prefer_change_nothing(base, make_lists):
    (lists,) = make_lists(20, 3)
    tied = lists._replace(counts=np.zeros_like(lists.counts))
    assert training.fit_weights(base, [tied], "maxent", 0) is base


def test_a_higher_beta_makes_more_edits(base, unseen):
    made = [edits_made(training.fit_threshold(base, unseen, b), unseen) for b in (0.2, 0.5, 2)]
    assert made[0] < made[1] < made[2]


def test_confidence_is_the_share_of_right_edits(base, unseen):
    correct, proposed, _ = training.chosen_counts(base, unseen).sum(0)
    assert mean_confidence(base, unseen) == pytest.approx(correct / proposed, abs=0.02)


def test_scores_survive_storing_and_a_new_feature(base, unseen):
    lists, _, dense = candidates = unseen[0].candidates
    extended = Reranker.from_arrays(with_feature(base, "extra").arrays())
    more = candidates._replace(dense={**dense, "extra": np.arange(len(lists.listed))})
    assert np.array_equal(extended.scores(more), base.scores(candidates))
    assert with_feature(extended, "extra") is extended


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_small_biased_corpus_barely_moves_threshold_and_confidences(
    base, make_lists, unseen, learner
):
    adapted = adapt(base, make_lists(2_000, 4, bias=-3), learner, 0.5, 0)
    assert score(adapted, unseen) > score(base, unseen)
    assert edits_made(adapted, unseen) == pytest.approx(edits_made(base, unseen), rel=0.1)
    assert mean_confidence(adapted, unseen) == pytest.approx(
        mean_confidence(base, unseen), abs=0.05
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_large_corpus_moves_them(base, make_lists, unseen, learner):
    adapted = adapt(base, make_lists(60_000, 4, bias=-3), learner, 0.5, 0)
    assert edits_made(adapted, unseen) < 0.75 * edits_made(base, unseen)
    assert mean_confidence(adapted, unseen) < mean_confidence(base, unseen) - 0.1
