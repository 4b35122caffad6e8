"""Minimum error rate training (Och 2003) on corpus F-beta.

The metric arrives as counts: for each hypothesis, its (correct, proposed, gold) edits.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lm.jit import compiled

_ROUNDS = 2
_SMOOTHING = 151
_RANDOM_DIRECTIONS = 8
_MIN_GAIN = 1e-4


class Pool(NamedTuple):
    """Hypotheses to choose among. Sentence `s` has rows `starts[s]:starts[s + 1]`."""

    starts: np.ndarray
    features: np.ndarray
    counts: np.ndarray

    @classmethod
    def join(cls, pools: Sequence["Pool"]) -> "Pool":
        """One pool for the sentences of all `pools`, in order."""
        sizes = np.concatenate([[0], *(np.diff(pool.starts) for pool in pools)])
        features = np.concatenate([pool.features for pool in pools])
        return cls(np.cumsum(sizes), features, np.concatenate([pool.counts for pool in pools]))

    def merge(self, other: "Pool") -> "Pool":
        """Add new hypotheses for the same sentences."""
        sentence = np.concatenate(
            [np.repeat(np.arange(len(p.starts) - 1), np.diff(p.starts)) for p in (self, other)]
        )
        features = np.concatenate([self.features, other.features])
        signature = features @ np.sqrt(np.arange(2, features.shape[1] + 2))
        order = np.lexsort((signature, sentence))
        new = (np.diff(sentence[order], prepend=-1) > 0) | (
            np.diff(signature[order], prepend=0) > 1e-9
        )
        kept = order[new]
        starts = sentence[kept].searchsorted(np.arange(len(self.starts)))
        return Pool(starts, features[kept], np.concatenate([self.counts, other.counts])[kept])


def f_score(counts: np.ndarray, beta: float) -> np.ndarray:
    """F-beta of (correct, proposed, gold) in the last axis. With nothing to do, it is 1."""
    correct, proposed, gold = np.moveaxis(counts, -1, 0)
    wanted = beta**2 * gold + proposed
    return np.where(wanted > 0, (1 + beta**2) * correct / np.maximum(wanted, 1e-9), 1.0)


def best_of(starts: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The row of each sentence's highest score; the first, on a tie."""
    highest = np.repeat(np.maximum.reduceat(scores, starts[:-1]), np.diff(starts))
    rows = np.flatnonzero(scores == highest)
    return rows[rows.searchsorted(starts[:-1])]


def line_search(
    starts: np.ndarray,
    counts: np.ndarray,
    scores: np.ndarray,
    slopes: np.ndarray,
    beta: float,
    smoothing: int = _SMOOTHING,
) -> tuple[float, float]:
    """The step that maximises F under `scores + step * slopes`, and that F.

    F is exact on every interval of steps. It is averaged over `smoothing` neighbouring
    intervals, so that a broad plateau wins over a lucky spike.
    """
    first, steps, leaving, entering = _envelopes(starts, scores, slopes)
    initial = counts[first].sum(0)
    if not len(steps):
        return 0.0, float(f_score(initial, beta))
    order = np.argsort(steps)
    steps = steps[order]
    totals = np.cumsum(np.vstack([initial, (counts[entering] - counts[leaving])[order]]), axis=0)
    values = f_score(totals, beta)
    half = min(smoothing, len(values) // 20) // 2
    sums = np.cumsum(np.append(0, np.pad(values, half, "edge")))
    values = (sums[2 * half + 1 :] - sums[: -2 * half - 1]) / (2 * half + 1)
    bounds = np.concatenate([[steps[0] - 1], steps, [steps[-1] + 1]])
    middles = (bounds[:-1] + bounds[1:]) / 2
    best = np.argmax(np.where(np.diff(bounds) > 1e-12, values - 1e-9 * abs(middles), -1))
    return float(middles[best]), float(values[best])


def tune(
    decode: Callable[[np.ndarray], Pool],
    initial: np.ndarray,
    *,
    beta: float = 0.5,
    runs: int = 4,
    seed: int = 0,
    progress: Callable[[str, int, int], None] | None = None,
) -> np.ndarray:
    """Alternate decoding and optimising. Each round averages several runs on resampled data.

    `decode` turns weights into n-best lists. The result has the same L1 norm as `initial`.
    """
    random = np.random.default_rng(seed)
    weights, pool = initial, decode(initial)
    for done in range(_ROUNDS):
        if done:
            pool = pool.merge(decode(weights))
        found = []
        for run in range(runs):
            if progress:
                progress("Tuning the decoder", done * runs + run, _ROUNDS * runs)
            times = np.repeat(random.poisson(1.0, len(pool.starts) - 1), np.diff(pool.starts))
            resampled = pool._replace(
                counts=pool.counts * times[:, None] if runs > 1 else pool.counts
            )
            tuned = _optimise(resampled, weights, beta, random)
            found.append(tuned * abs(initial).sum() / abs(tuned).sum())
        weights = np.mean(found, axis=0)
    return weights


def _optimise(
    pool: Pool, weights: np.ndarray, beta: float, random: np.random.Generator
) -> np.ndarray:
    """Line searches along each feature and some random directions, twice over."""
    features = pool.features - np.repeat(pool.features[pool.starts[:-1]], np.diff(pool.starts), 0)
    scale = 1 / np.maximum(features.std(0), 1e-6) * features.any(0)
    scores = features @ weights
    value = 0.0
    for _ in range(2):
        mixed = random.normal(size=(_RANDOM_DIRECTIONS, len(weights)))
        for direction in random.permutation(np.vstack([np.eye(len(weights)), mixed])) * scale:
            slopes = features @ direction
            step, reached = line_search(pool.starts, pool.counts, scores, slopes, beta)
            if reached > value + _MIN_GAIN:
                weights, scores, value = weights + step * direction, scores + step * slopes, reached
    return weights


@compiled
def _envelopes(
    starts: np.ndarray, scores: np.ndarray, slopes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each sentence's winner at minus infinity, and every (step, old winner, new winner)."""
    first = np.zeros(len(starts) - 1, np.int64)
    steps = np.zeros(len(scores))
    leaving, entering = np.zeros(len(scores), np.int64), np.zeros(len(scores), np.int64)
    found = 0
    for sentence in range(len(first)):
        rows = range(starts[sentence], starts[sentence + 1])
        winner = starts[sentence]
        for row in rows:
            if (slopes[row], -scores[row]) < (slopes[winner], -scores[winner]):
                winner = row
        first[sentence] = winner
        while True:
            following, step = -1, np.inf
            for row in rows:
                if slopes[row] > slopes[winner] + 1e-9:
                    crossing = (scores[winner] - scores[row]) / (slopes[row] - slopes[winner])
                    if crossing < step:
                        following, step = row, crossing
            if following < 0:
                break
            steps[found], leaving[found], entering[found] = step, winner, following
            found += 1
            winner = following
    return first, steps[:found], leaving[:found], entering[:found]
