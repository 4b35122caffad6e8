"""From counts to probabilities and back-off weights, by any smoother's rule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lm.counting import opening_rows
from lm.jit import compiled
from lm.ngrams import Level, absent, run_end
from lm.smoothing import Rule, Smoother
from lm.vocabulary import BEGIN

# With less of the lower order's mass than this on unseen words, backing off to them alone would
# magnify rounding errors, or divide by zero. Such a context is interpolated.
_MIN_UNSEEN_MASS = 1e-4


def adjust_counts(levels: list[Level], smoother: Smoother) -> list[Level]:
    """Return the levels with the counts that the smoother estimates from.

    An n-gram that opens a sentence has no longer form, so it always keeps its raw count.
    """
    adjusted = [replace(level) for level in levels]
    openings = opening_rows(levels)
    for below in reversed(range(len(levels) - 1 if smoother.lower_counts != "raw" else 0)):
        raw, level, longer = levels[below], adjusted[below], adjusted[below + 1]
        level.count, level.weight = np.zeros_like(raw.count), np.zeros_like(raw.weight)
        if smoother.lower_counts == "continuation":
            _continue(
                longer.suffix, longer.count, longer.weight, longer.kept, level.count, level.weight
            )
        level.count[openings[below]] = raw.count[openings[below]]
        level.weight[openings[below]] = raw.weight[openings[below]]
    adjusted[0].count = adjusted[0].count.copy()
    adjusted[0].count[BEGIN] = 0
    return adjusted


@compiled
def _continue(
    suffix: np.ndarray,
    count: np.ndarray,
    weight: np.ndarray,
    kept: np.ndarray,
    lower_count: np.ndarray,
    lower_weight: np.ndarray,
) -> None:
    """Count the distinct words before each shorter n-gram.

    That alone is poor after pruning. Then a pruned n-gram passes on its whole count, since the
    shorter one now has to predict it, and a kept one passes on the square root of its count.
    """
    sums = np.zeros(len(lower_weight))
    for row in range(len(suffix)):
        passed = 1
        if len(kept):
            passed = int(np.sqrt(count[row]) + 0.5) if kept[row] else count[row]
        lower_count[suffix[row]] += passed
        if len(weight):
            sums[suffix[row]] += passed * weight[row]
    for row in range(len(sums)):
        lower_weight[row] = sums[row] / max(lower_count[row], 1)


def estimate(
    levels: list[Level], smoother: Smoother, parameters: Sequence[Sequence[float]]
) -> None:
    """Fill in `prob` and `backoff` from adjusted counts."""
    predicted = len(levels[0]) - 1
    lower = np.array([1 / predicted], np.float32)
    for below, (level, values) in enumerate(zip(levels, parameters, strict=True)):
        interpolated = smoother.interpolated or not below
        level.prob, backoff = smooth(level, lower, smoother.rule(values), predicted, interpolated)
        if below:
            levels[below - 1].backoff = backoff
        lower = level.prob
    levels[0].prob[BEGIN] = 0
    levels[-1].backoff = absent(np.float32)


def smooth(
    level: Level, lower: np.ndarray, rule: Rule, predicted: int, interpolated: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return a level's probabilities, and the back-off weights of the level below."""
    prob, backoff = lower[level.suffix], np.ones(len(lower), np.float32)
    columns = level.context, level.count, level.weight, level.kept
    terms = rule.scale, rule.per_word * predicted, rule.per_type, rule.reserve
    _smooth(*columns, np.array(rule.discounts), *terms, interpolated, prob, backoff)
    return prob, backoff


@compiled
def _smooth(
    context: np.ndarray,
    count: np.ndarray,
    weight: np.ndarray,
    kept: np.ndarray,
    discounts: np.ndarray,
    scale: float,
    added: float,
    per_type: float,
    reserve: float,
    interpolated: bool,
    prob: np.ndarray,
    backoff: np.ndarray,
) -> None:
    """`prob` comes in holding the lower order's probability of each n-gram's word."""
    last, end = len(discounts) - 1, 0
    while end < len(context):
        start, end = end, run_end(context, end)
        total = weighted = own = pruned = types = 0.0
        unseen = 1.0
        for row in range(start, end):
            factor = np.float64(weight[row]) if len(weight) else 1.0
            share = factor * (count[row] - discounts[min(count[row], last)])
            total += count[row]
            types += count[row] > 0
            weighted += factor * count[row]
            if len(kept) and not kept[row]:
                pruned += share
            else:
                own += share
                unseen -= np.float64(prob[row])
        if weighted == 0:
            continue
        # Weights shift mass within a context, but its total stays the number of observations.
        extra = added + per_type * types + (reserve if own == weighted else 0.0)
        divisor = weighted * (1 + extra / total) / scale
        # Of the mass that is left, one part is spread over all words and one over the unseen.
        left = max(1 - own / divisor, 0.0)
        for_all = max(left - pruned / divisor, 0.0) if interpolated else 0.0
        if unseen < _MIN_UNSEEN_MASS:
            for_all, unseen = left, 1.0
        backoff[context[start]] = for_all + (left - for_all) / unseen
        for row in range(start, end):
            factor = np.float64(weight[row]) if len(weight) else 1.0
            share = factor * (count[row] - discounts[min(count[row], last)])
            prob[row] = share / divisor + for_all * prob[row]
