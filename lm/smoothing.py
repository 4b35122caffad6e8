"""The smoothers. Each is a way to discount one order's counts; `lm.estimation` does the rest."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from lm.errors import LmError

logger = logging.getLogger(__name__)

KATZ_LIMIT = 5
"""Good-Turing trusts counts above this."""


class Rule(NamedTuple):
    """An n-gram seen c times gets this share of its context, and the rest goes to the lower order:

        scale * (c - discounts[c]) / (total + per_word * lexicon size + per_type * types)

    The last discount also serves all higher counts. `reserve` joins the total of a context that
    would otherwise have nothing left for unseen words.
    """

    discounts: tuple[float, ...] = (0.0,)
    scale: float = 1.0
    per_word: float = 0.0
    per_type: float = 0.0
    reserve: float = 0.0


TYPICAL_RULE = Rule((0.0, 0.8, 1.15, 1.4))
"""Discounts that suit raw counts of most text. Weighting and pruning judge n-grams by them."""


@dataclass(frozen=True)
class Smoother:
    """A rule for each order, made from that order's parameters."""

    rule: Callable[[Sequence[float]], Rule]
    default: tuple[float, ...] = ()
    estimate: Callable[[np.ndarray], Sequence[float]] | None = None
    """Gives the parameters from n, where n[c] n-grams were seen c times."""
    bounds: tuple[tuple[float, float], ...] = ()
    lower_counts: Literal["raw", "continuation", "none"] = "raw"
    interpolated: bool = True
    """Whether seen n-grams also get a part of the lower order's mass."""


def _ney(n: np.ndarray) -> list[float]:
    return [n[1] / (n[1] + 2 * n[2])]


def _chen_goodman(n: np.ndarray) -> list[float]:
    return [c - (c + 1) * _ney(n)[0] * n[c + 1] / n[c] for c in (1, 2, 3)]


def _katz(n: np.ndarray) -> list[float]:
    common = (KATZ_LIMIT + 1) * n[KATZ_LIMIT + 1] / n[1]
    counts = range(1, KATZ_LIMIT + 1)
    return [c - ((c + 1) * n[c + 1] / n[c] - c * common) / (1 - common) for c in counts]


def _subtract(discounts: Sequence[float]) -> Rule:
    return Rule((0.0, *discounts))


def _below(count: int) -> tuple[tuple[float, float], ...]:
    return tuple((0.001, c - 0.001) for c in range(1, count + 1))


SMOOTHERS = {
    "mle": Smoother(lambda _: Rule()),
    "add-lambda": Smoother(
        lambda p: Rule(per_word=p[0]), (1.0,), bounds=((1e-7, 100.0),), lower_counts="none"
    ),
    "interpolation": Smoother(lambda p: Rule(scale=p[0]), (0.5,), bounds=_below(1)),
    "backoff": Smoother(_subtract, (0.5,), _ney, _below(1), interpolated=False),
    "good-turing": Smoother(
        lambda p: Rule((0.0, *p, 0.0), reserve=1.0),
        (0.5,) * KATZ_LIMIT,
        _katz,
        _below(KATZ_LIMIT),
        interpolated=False,
    ),
    "witten-bell": Smoother(lambda _: Rule(per_type=1.0)),
    "kneser-ney": Smoother(_subtract, (0.5,), _ney, _below(1), "continuation"),
    "modified-kneser-ney": Smoother(
        _subtract, (0.5, 1.0, 1.5), _chen_goodman, _below(3), "continuation"
    ),
}
DEFAULT_SMOOTHING = "modified-kneser-ney"


def checked_smoother(name: str, parameters: Sequence[float] | None) -> Smoother:
    """Look a smoother up, and check that it can take these parameters."""
    if name not in SMOOTHERS:
        raise LmError(f"unknown smoothing {name!r}; choose from {', '.join(SMOOTHERS)}")
    bounds = SMOOTHERS[name].bounds
    if parameters is not None:
        if len(parameters) != len(bounds):
            raise LmError(f"{name} takes {len(bounds)} parameter(s), not {len(parameters)}")
        for value, (low, high) in zip(parameters, bounds, strict=True):
            if not low <= value <= high:
                raise LmError(f"{name} needs a value from {low:g} to {high:g}, not {value:g}")
    return SMOOTHERS[name]


def initial_parameters(name: str, counts: Sequence[np.ndarray]) -> list[list[float]]:
    """Return each order's parameters, estimated from its counts where the smoother says how."""
    smoother = SMOOTHERS[name]
    parameters = [list(smoother.default) for _ in counts]
    if smoother.estimate is None:
        return parameters
    failed = []
    for order, count in enumerate(counts, 1):
        n = np.array([np.count_nonzero(count == c) for c in range(KATZ_LIMIT + 2)], np.float64)
        with np.errstate(all="ignore"):
            discounts = [float(discount) for discount in smoother.estimate(n)]
        if n[1:4].all() and all(0 < discount < c for c, discount in enumerate(discounts, 1)):
            parameters[order - 1] = discounts
        else:
            failed.append(str(order))
    # A lexicon limit removes the rare words on purpose, so the unigrams alone are no news.
    if failed and (failed != ["1"] or len(counts) == 1):
        logger.warning(
            "%s: too few rare n-grams to estimate discounts for order %s; "
            "using the fallback discounts %s",
            name,
            ", ".join(failed),
            ", ".join(map(str, smoother.default)),
        )
    return parameters
