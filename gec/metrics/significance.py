"""Confidence intervals and paired tests, by resampling any metric's per-sentence counts.

Each sentence keeps the annotator that was chosen for it on the whole corpus.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from gec import progress

_PERCENTILES = (2.5, 97.5)
_ROUNDING = 1e-12

Interval = tuple[float, float]


class Resamplable(Protocol):
    """A score that is a function of the sum of its sentences' rows."""

    def statistics(self) -> Sequence[Sequence[float]]: ...

    def measures(self, totals: Sequence[float]) -> dict[str, float]: ...


class Comparison(NamedTuple):
    """The 95% interval of one system's lead over another, and a two-sided p-value."""

    interval: Interval
    p_value: float


def intervals(score: Resamplable, samples: int = 1000, seed: int = 0) -> dict[str, Interval]:
    """Return the 95% percentile bootstrap interval of each of a score's measures."""
    rows = np.array(score.statistics(), float)
    drawn = [score.measures((w @ rows).tolist()) for w in _resamples(len(rows), samples, seed)]
    return {name: _interval([sample[name] for sample in drawn]) for name in drawn[0]}


def compare(
    first: Resamplable, second: Resamplable, measure: str, samples: int = 1000, seed: int = 0
) -> Comparison:
    """Compare two systems on the same sentences.

    The interval is a paired bootstrap's. The p-value is that of approximate randomisation: how
    often a difference at least as large arises when each sentence's outputs are swapped at random.
    """
    a, b = np.array(first.statistics(), float), np.array(second.statistics(), float)

    def lead(ours: np.ndarray, theirs: np.ndarray) -> float:
        return first.measures(ours.tolist())[measure] - first.measures(theirs.tolist())[measure]

    leads = [lead(w @ a, w @ b) for w in _resamples(len(a), samples, seed)]
    total_a, total_b, gaps = a.sum(axis=0), b.sum(axis=0), b - a
    observed = abs(lead(total_a, total_b))
    rng = np.random.default_rng(seed)
    as_large = 0
    for _ in progress.track(range(samples), "Swapping outputs"):
        swapped = rng.integers(2, size=len(a)) @ gaps
        as_large += abs(lead(total_a + swapped, total_b - swapped)) >= observed - _ROUNDING
    return Comparison(_interval(leads), (as_large + 1) / (samples + 1))


def _resamples(size: int, samples: int, seed: int) -> Iterator[np.ndarray]:
    """Yield how many times each sentence is drawn."""
    rng = np.random.default_rng(seed)
    for _ in progress.track(range(samples), "Resampling"):
        yield np.bincount(rng.integers(size, size=size), minlength=size)


def _interval(values: list[float]) -> Interval:
    low, high = np.percentile(values, _PERCENTILES)
    return float(low), float(high)
