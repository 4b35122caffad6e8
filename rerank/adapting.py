"""Adapting a trained reranker to a new corpus, as far as the corpus's size warrants.

Correctors differ most in how much they correct, and a small corpus shows little else. So the
learner decides which edits are preferred, but the number of edits stays the base's until the
corpus is large.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from decoder.tuning import best_of
from rerank.reranker import Reranker
from rerank.training import (
    Labelled,
    fit_confidences,
    fit_threshold,
    fit_weights,
    pooled,
    with_bonus,
)

_WEIGHT_EDITS = 5_000
_THRESHOLD_EDITS = 20_000
"""With this many gold edits, a corpus has as much say as the base reranker."""

_MAX_SHIFT = 50.0


def adapt(
    base: Reranker, data: Sequence[Labelled], learner: str, beta: float, seed: int
) -> Reranker:
    """Move the weights, the threshold and the confidences of `base` towards `data`."""
    edits = sum(counts[candidates.lists.starts[:-1], 2].sum() for candidates, counts in data)
    learned = fit_weights(base, data, learner, seed)
    weights = learned.weights * _spread(base, data) / _spread(learned, data)
    adapted = replace(base, weights=_between(base.weights, weights, edits, _WEIGHT_EDITS))
    adapted = _as_ready_as(base, adapted, data)
    tuned = fit_threshold(adapted, data, beta)
    weights = _between(adapted.weights, tuned.weights, edits, _THRESHOLD_EDITS)
    adapted = replace(adapted, weights=weights)
    fitted = fit_confidences(adapted, data).calibration
    return replace(adapted, calibration=_between(base.calibration, fitted, edits, _THRESHOLD_EDITS))


def with_feature(reranker: Reranker, name: str) -> Reranker:
    """`reranker` with the dense feature `name`. If it is new, its weight is 0."""
    if name in reranker.dense:
        return reranker
    weights = np.insert(reranker.weights, len(reranker.dense), 0.0)
    return replace(reranker, dense=[*reranker.dense, name], weights=weights)


def _between(old: np.ndarray, new: np.ndarray, edits: int, halfway: int) -> np.ndarray:
    return old + (new - old) * edits / (edits + halfway)


def _spread(reranker: Reranker, data: Sequence[Labelled]) -> float:
    """How far the scores within a list lie apart, at a given number of edits."""
    starts, features, _ = pooled(reranker, data)
    scores, edits = (features - np.repeat(features[starts[:-1]], np.diff(starts), axis=0)).T
    return float(np.std(scores - edits * (scores @ edits) / max(edits @ edits, 1))) + 1e-9


def _as_ready_as(base: Reranker, reranker: Reranker, data: Sequence[Labelled]) -> Reranker:
    """Set the cost of an edit so that `reranker` makes as many on `data` as `base` does."""
    wanted = sum(c.dense["edits"][base.choose(c)].sum() for c, _ in data)
    starts, features, _ = pooled(reranker, data)
    scores, edits = features.T

    def made(shift: float) -> float:
        return edits[best_of(starts, scores + shift * edits)].sum()

    # Of the shifts that give that number, find the nearest to 0.
    direction = np.sign(wanted - made(0))
    near, far = 0.0, direction * _MAX_SHIFT
    while abs(far - near) > 1e-4:
        middle = (near + far) / 2
        near, far = (middle, far) if direction * (wanted - made(middle)) > 0 else (near, middle)
    return with_bonus(reranker, far)
