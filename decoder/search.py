"""The n best distinct corrections of each sentence, under a log-linear model."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

import lm
from decoder.batch import Batch, Options, expand
from decoder.stacks import best_paths

BEAM = 12
PER_TOKEN = ("word_penalty", "phrase_penalty")
"""The features that copying a token adds 1 to."""


class Lists(NamedTuple):
    """The n-best lists of a batch, best first.

    Sentence `s` has hypotheses `starts[s]:starts[s + 1]`. Hypothesis `h` applies the options
    `used[used_starts[h]:used_starts[h + 1]]`. If the unchanged sentence is not among the n best,
    it comes last, and `listed` is false for it. `features` are in the order of the weights.
    """

    starts: np.ndarray
    used_starts: np.ndarray
    used: np.ndarray
    listed: np.ndarray
    features: np.ndarray
    scores: np.ndarray

    def sentences(self) -> np.ndarray:
        """The sentence of each hypothesis."""
        return expand(self.starts[:-1], self.starts[1:])[0]

    def owners(self) -> np.ndarray:
        """The hypothesis of each item of `used`."""
        return expand(self.used_starts[:-1], self.used_starts[1:])[0]

    def add_up(self, values: np.ndarray) -> np.ndarray:
        """For each hypothesis, the sum of its options' `values`."""
        sums = np.bincount(self.owners(), values[self.used], len(self.listed))
        return sums.astype(float, copy=False)  # With nothing to add, NumPy gives integers.


def weighted_sum(columns: Mapping[str, np.ndarray], weights: Mapping[str, float]) -> np.ndarray:
    """Add the weighted columns in a fixed order, so that no result depends on the batch."""
    return np.asarray(sum(columns[name] * np.float64(weight) for name, weight in weights.items()))


def search(
    model: lm.Model,
    batch: Batch,
    options: Options,
    weights: Mapping[str, float],
    n: int = 10,
    beam: int = BEAM,
) -> Lists:
    """Find each sentence's `n` best strings. `weights` name `lm` and columns of `options`."""
    stateless = {name: weight for name, weight in weights.items() if name != "lm"}
    scores = weighted_sum(options.columns, stateless)
    paths = best_paths(model, batch, options, scores, weights["lm"], n, max(beam, n))
    lists = Lists(*paths[:4], np.zeros(0), np.zeros(0))
    owners, lengths = lists.owners(), (batch.ends - batch.starts)[lists.sentences()]
    features = {
        name: np.bincount(owners, options.columns[name][lists.used], len(lengths))
        + lengths * (name in PER_TOKEN)
        for name in stateless
    }
    features["lm"] = paths[4]
    return lists._replace(
        features=np.column_stack([features[name] for name in weights]),
        scores=weighted_sum(features, weights),
    )
