"""Choosing the n-grams to keep, before smoothing, so that the lower orders make up for the rest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lm.estimation import smooth
from lm.jit import compiled
from lm.ngrams import Level, absent, run_end
from lm.packing import packed_bytes
from lm.smoothing import TYPICAL_RULE
from lm.vocabulary import BEGIN

_NOVELTY = 0.9  # how much less often new text holds an n-gram than the training text did
_MAX_DIFFERENCE = 2.0  # larger log ratios mostly come from rare words, and seldom recur
_CONTEXT_COST = 1.8  # what a context adds to the file, in entries
_SEARCH_STEPS = 18


def prune_by_count(levels: list[Level], min_counts: Sequence[int]) -> None:
    """Keep n-grams seen at least `min_counts` times: bigrams first, and the last for the rest."""
    levels[0].kept = np.ones(len(levels[0]), np.bool_)
    for index, level in enumerate(levels[1:]):
        level.kept = level.count >= min_counts[min(index, len(min_counts) - 1)]


def usefulness(levels: list[Level]) -> list[np.ndarray]:
    """Rate each n-gram by weighted difference: its count times its log ratio to its suffix.

    The ratings come from raw counts whatever the smoother: Kneser-Ney's lower orders say neither
    how common a context is, nor how well the suffix would do once it stands alone. No n-gram is
    rated above its context or its suffix, so any threshold leaves a whole trie.
    """
    predicted = len(levels[0]) - 1
    lower = np.array([1 / predicted], np.float32)
    ratings: list[np.ndarray] = []
    for level in levels:
        whole = replace(level, kept=absent(np.bool_))
        if not ratings:
            whole.count = np.where(level.word == BEGIN, np.int32(0), level.count)
        prob, _ = smooth(whole, lower, TYPICAL_RULE, predicted, True)
        rating = lower[level.suffix]
        _rate(level.context, level.count, level.weight, level.kept, prob, rating)
        ratings.append(rating)
        lower = prob
    for above in range(len(levels) - 1, 1, -1):
        np.maximum.at(ratings[above - 1], levels[above].context, ratings[above])
        np.maximum.at(ratings[above - 1], levels[above].suffix, ratings[above])
    ratings[0][:] = np.inf
    return ratings


@compiled
def _rate(
    context: np.ndarray,
    count: np.ndarray,
    weight: np.ndarray,
    kept: np.ndarray,
    prob: np.ndarray,
    rating: np.ndarray,
) -> None:
    """`rating` comes in holding the lower order's probability of each n-gram's word."""
    end = 0
    while end < len(context):
        start, end = end, run_end(context, end)
        for row in range(start, end):
            expected = (count[row] - _NOVELTY) * (weight[row] if len(weight) else 1.0)
            difference = min(abs(np.log(np.float64(prob[row]) / rating[row])), _MAX_DIFFERENCE)
            allowed = not len(kept) or kept[row]
            rating[row] = max(expected * difference, 1e-12) if allowed else 0.0
        # Above some threshold, the n-grams that pass no longer pay for storing their context.
        limit = 0.0
        while True:
            gains = entries = 0.0
            for row in range(start, end):
                if rating[row] > limit:
                    gains += rating[row]
                    entries += 1
            if gains / (entries + _CONTEXT_COST) <= limit:
                break
            limit = gains / (entries + _CONTEXT_COST)
        for row in range(start, end):
            rating[row] = min(rating[row], limit)


def prune_to_size(levels: list[Level], ratings: list[np.ndarray], budget: int, bits: int) -> None:
    """Keep the best-rated n-grams whose tables take about `budget` bytes."""
    as_context = [np.zeros(len(level), np.float32) for level in levels[:-1]]
    for best, longer, rating in zip(as_context, levels[1:], ratings[1:], strict=True):
        np.maximum.at(best, longer.context, rating)

    def above(columns: list[np.ndarray], threshold: float) -> list[int]:
        return [int(np.count_nonzero(column > threshold)) for column in columns]

    low, high = -13.0, 13.0
    for _ in range(_SEARCH_STEPS):
        middle = (low + high) / 2
        size = packed_bytes(above(ratings, 10**middle), [*above(as_context, 10**middle), 0], bits)
        low, high = (middle, high) if size > budget else (low, middle)
    for level, rating in zip(levels, ratings, strict=True):
        level.kept = rating > 10**high
