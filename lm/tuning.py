"""Fitting a smoother's parameters to held-out text, with the counts fixed."""

import itertools

import numpy as np

from lm.estimation import estimate
from lm.ngrams import Level, locate, select
from lm.progress import Progress
from lm.smoothing import Smoother
from lm.vocabulary import BEGIN

_MAX_ROUNDS = 4
_TOLERANCE = 1e-3  # of the log-likelihood per token: a round that gains less is the last


def fit_parameters(
    levels: list[Level],
    smoother: Smoother,
    start: list[list[float]],
    dev: np.ndarray,
    progress: Progress,
) -> list[list[float]]:
    """Improve one parameter at a time. The result is never worse on `dev` than `start`."""
    from scipy.optimize import minimize_scalar

    levels = _needed_by(levels, dev)
    predicted = dev != BEGIN
    found = [(contexts[predicted], rows[predicted]) for contexts, rows in locate(levels, dev)]
    parameters = [list(values) for values in start]

    def loss(log_value: float, values: list[float], index: int) -> float:
        before, values[index] = values[index], float(np.exp(log_value))
        estimate(levels, smoother, parameters)
        values[index] = before
        return _cross_entropy(levels, found)

    estimate(levels, smoother, parameters)
    best = _cross_entropy(levels, found)
    places = list(itertools.product(parameters, enumerate(smoother.bounds)))
    for turn in range(1, _MAX_ROUNDS + 1):
        previous = best
        for done, (values, (index, bounds)) in enumerate(places):
            progress(f"Fitting the smoother, round {turn}", done, len(places))
            result = minimize_scalar(
                loss, bounds=np.log(bounds), args=(values, index), options={"xatol": 0.01}
            )
            if result.fun < best:
                best, values[index] = result.fun, float(np.exp(result.x))
        if previous - best < _TOLERANCE:
            break
    return parameters


def _needed_by(levels: list[Level], dev: np.ndarray) -> list[Level]:
    """Keep only the contexts that occur in `dev`."""
    masks = [
        np.isin(level.context, contexts, kind="table")
        for level, (contexts, _) in zip(levels, locate(levels, dev), strict=True)
    ]
    return select(levels, masks)


def _cross_entropy(levels: list[Level], found: list[tuple[np.ndarray, np.ndarray]]) -> float:
    probs = levels[0].prob[found[0][1]].astype(np.float64)
    for shorter, level, (contexts, rows) in zip(levels[:-1], levels[1:], found[1:], strict=True):
        seen = np.flatnonzero(contexts >= 0)
        probs[seen] *= shorter.backoff[contexts[seen]]
        seen = np.flatnonzero(rows >= 0)
        if len(level.kept):
            seen = seen[level.kept[rows[seen]]]
        probs[seen] = level.prob[rows[seen]]
    return -np.log(np.maximum(probs, 1e-99)).mean()
