"""Fitting a reranker: its weights, then its readiness to edit, then its confidences."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from decoder.batch import expand
from decoder.proposer import KINDS
from decoder.tuning import Pool, best_of, line_search
from rerank.features import BINS, fit_bins
from rerank.learners import LEARNERS, Contrasts
from rerank.oracle import oracle
from rerank.reranker import Candidates, Reranker

_THRESHOLD_SMOOTHING = 1001


class Labelled(NamedTuple):
    """Lists with each hypothesis's (correct, proposed, gold) edits.

    Their options have the column `correct`.
    """

    candidates: Candidates
    counts: np.ndarray


def untrained(data: Sequence[Labelled], binned: Sequence[str], lead: str) -> Reranker:
    """A reranker for the features of `data` that follows the dense feature `lead` alone."""
    dense = list(data[0].candidates.dense)
    weights = np.zeros(len(dense) + len(binned) * len(KINDS) * BINS)
    weights[dense.index(lead)] = 1
    listed = [part.candidates.options.take(part.candidates.lists.used) for part in data]
    edges = fit_bins(listed, binned) if any(listed) else np.zeros((len(binned), BINS - 1))
    return Reranker(dense, list(binned), edges, weights, np.array([0.0, 0.0, 1.0]))


def fit_weights(start: Reranker, data: Sequence[Labelled], learner: str, seed: int) -> Reranker:
    """Move the weights of `start` towards choosing each list's oracle."""
    from scipy import sparse

    rows, sizes, losses = [], [], []
    for candidates, counts in data:
        lists = candidates.lists
        sentences = lists.sentences()
        best = oracle(lists.starts, counts)[sentences]
        faults = counts @ [-2, 1, 1]
        worse = np.flatnonzero(faults > faults[best])
        matrix = start.features(candidates).matrix(start.dense)
        rows.append(matrix[best[worse]] - matrix[worse])
        sizes.append(np.bincount(sentences[worse], minlength=len(lists.starts) - 1))
        losses.append((faults - faults[best])[worse].astype(float))
    contrasts = Contrasts(
        sparse.vstack(rows, format="csr"),
        np.cumsum(np.concatenate([[0], *sizes])),
        np.concatenate(losses),
    )
    if len(contrasts.losses) < 2:
        return start
    return replace(start, weights=LEARNERS[learner](contrasts, start.weights, seed))


def fit_threshold(
    reranker: Reranker, data: Sequence[Labelled], beta: float, feature: str = "edits"
) -> Reranker:
    """Set the cost of an edit, or the weight of another `feature`, for the highest corpus F."""
    pool = pooled(reranker, data, feature)
    scores, values = np.ascontiguousarray(pool.features.T)
    step, _ = line_search(pool.starts, pool.counts, scores, values, beta, _THRESHOLD_SMOOTHING)
    return with_bonus(reranker, step, feature)


def pooled(reranker: Reranker, data: Sequence[Labelled], feature: str = "edits") -> Pool:
    """All the lists as one pool with two features: the score, and the dense `feature`."""
    return Pool.join(
        [
            Pool(c.lists.starts, np.column_stack([reranker.scores(c), c.dense[feature]]), counts)
            for c, counts in data
        ]
    )


def with_bonus(reranker: Reranker, bonus: float, feature: str = "edits") -> Reranker:
    """`reranker` with `bonus` added to the weight of a dense `feature`."""
    weights = reranker.weights.copy()
    weights[reranker.dense.index(feature)] += bonus
    return replace(reranker, weights=weights)


def fit_confidences(reranker: Reranker, data: Sequence[Labelled]) -> Reranker:
    """Calibrate on the edits that the reranker makes."""
    from sklearn.linear_model import LogisticRegression

    signs, labels = [], []
    for candidates, _ in data:
        lists, scores = candidates.lists, reranker.scores(candidates)
        chosen = best_of(lists.starts, scores)
        made = lists.used[expand(lists.used_starts[chosen], lists.used_starts[chosen + 1])[1]]
        signs.append(reranker.signs(candidates, scores)[made])
        labels.append(candidates.options.columns["correct"][made])
    correct = np.concatenate(labels)
    if len(np.unique(correct)) < 2:
        return reranker
    model = LogisticRegression(fit_intercept=False).fit(np.vstack(signs), correct)
    return replace(reranker, calibration=model.coef_[0])


def chosen_counts(reranker: Reranker, data: Sequence[Labelled]) -> np.ndarray:
    """The (correct, proposed, gold) edits of the reranker's choice for each sentence."""
    return np.vstack([counts[reranker.choose(candidates)] for candidates, counts in data])
