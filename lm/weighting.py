"""Weighting several training texts, by scaling their counts ("count merging").

Discounts still follow the unweighted counts, which say how much evidence there is. An n-gram's
weight is the mean over its occurrences.
"""

from typing import NamedTuple

import numpy as np

from lm.jit import compiled
from lm.ngrams import Level, locate
from lm.smoothing import TYPICAL_RULE
from lm.vocabulary import BEGIN

MAX_RATIO = 1e6
"""The largest weight may be this many times the smallest."""

_PRIOR = 0.5  # pulls log weights towards zero where the dev text says little


class _Evidence(NamedTuple):
    """For one order, what each text (a column) knows about the dev text's n-grams and contexts."""

    ngram: np.ndarray
    context: np.ndarray
    own: np.ndarray
    left: np.ndarray
    total: np.ndarray


def apply_weights(levels: list[Level], sources: list[np.ndarray], weights: np.ndarray) -> None:
    """Fill in each level's `weight`, given the text of every occurrence."""
    for level, source in zip(levels, sources, strict=True):
        level.weight = _mean_weights(level.count, source, weights / weights.max())


def fit_weights(
    levels: list[Level], sources: list[np.ndarray], texts: int, dev: np.ndarray
) -> np.ndarray:
    """Return the weights under which `dev` is likeliest. The largest is 1.

    The likelihood is that of interpolated absolute discounting. Its sums are linear in the
    weights, so one pass over the counts serves the whole search, whatever the final smoother.
    """
    from scipy.optimize import minimize

    predicted = dev != BEGIN
    evidence = [
        _gather(level, source, texts, contexts[predicted], rows[predicted], not below)
        for below, (level, source, (contexts, rows)) in enumerate(
            zip(levels, sources, locate(levels, dev), strict=True)
        )
    ]
    limit = np.log(MAX_RATIO) / 2
    result = minimize(
        _loss,
        np.zeros(texts),
        args=(evidence, 1 / (len(levels[0]) - 1)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-limit, limit)] * texts,
    )
    return np.exp(result.x - result.x.max())


def _gather(
    level: Level,
    source: np.ndarray,
    texts: int,
    contexts: np.ndarray,
    rows: np.ndarray,
    unigrams: bool,
) -> _Evidence:
    contexts, context = np.unique(contexts, return_inverse=True)
    rows, ngram = np.unique(rows, return_inverse=True)
    own = np.zeros((len(rows), texts))
    left, total = np.zeros((2, len(contexts), texts))
    discounts, skipped = np.array(TYPICAL_RULE.discounts), BEGIN if unigrams else -1
    _tally(level.context, level.count, source, discounts, skipped, contexts, rows, own, left, total)
    unseen = ~total.any(axis=1)
    left[unseen] = total[unseen] = 1
    return _Evidence(ngram, context, own, left, total)


def _loss(
    log_weights: np.ndarray, evidence: list[_Evidence], uniform: float
) -> tuple[float, np.ndarray]:
    """Return the penalised negative log-likelihood and its gradient."""
    weights = np.exp(log_weights)
    probs = [np.full(len(evidence[0].ngram), uniform)]
    sums = []
    for order in evidence:
        left, total = (order.left @ weights)[order.context], (order.total @ weights)[order.context]
        probs.append(((order.own @ weights)[order.ngram] + left * probs[-1]) / total)
        sums.append((left, total))
    loss = _PRIOR * log_weights @ log_weights - np.log(probs[-1]).sum()
    slope, gradient = -1 / probs[-1], np.zeros_like(weights)
    for order, (left, total) in zip(evidence[::-1], sums[::-1], strict=True):
        slope /= total
        gradient += np.bincount(order.ngram, slope) @ order.own
        gradient -= np.bincount(order.context, slope * probs.pop()) @ order.total
        gradient += np.bincount(order.context, slope * probs[-1]) @ order.left
        slope *= left
    return loss, gradient * weights + 2 * _PRIOR * log_weights


@compiled
def _tally(
    context: np.ndarray,
    count: np.ndarray,
    source: np.ndarray,
    discounts: np.ndarray,
    skipped: int,
    contexts: np.ndarray,
    rows: np.ndarray,
    own: np.ndarray,
    left: np.ndarray,
    total: np.ndarray,
) -> None:
    """Walk a level beside the sorted `contexts` and `rows` that the dev text uses."""
    end = i = j = 0
    for row in range(len(count)):
        start, end = end, end + int(count[row])
        while i + 1 < len(contexts) and contexts[i] < context[row]:
            i += 1
        if contexts[i] != context[row] or row == skipped or start == end:
            continue
        while j + 1 < len(rows) and rows[j] < row:
            j += 1
        lost = discounts[min(count[row], len(discounts) - 1)] / count[row]
        for at in range(start, end):
            total[i, source[at]] += 1
            left[i, source[at]] += lost
            if rows[j] == row:
                own[j, source[at]] += 1 - lost


@compiled
def _mean_weights(count: np.ndarray, source: np.ndarray, weights: np.ndarray) -> np.ndarray:
    means = np.empty(len(count), np.float32)
    at = 0
    for row in range(len(count)):
        total = 0.0
        for _ in range(count[row]):
            total += weights[source[at]]
            at += 1
        means[row] = total / max(count[row], 1)
    return means
