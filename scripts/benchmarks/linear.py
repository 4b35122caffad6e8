"""The F0.5 of a decoder whose weights come from logistic regression."""

from collections.abc import Sequence

import numpy as np

import lm
from decoder.search import search
from decoder.tuning import Pool, line_search
from gec.pipeline import MIN_PRIOR, Lattice
from gec.training.fitting import edit_counts
from gec.training.shards import Shard


def decoder_f(
    model: lm.Model, weights: dict[str, float], bias: float, data: Sequence[tuple[Shard, Lattice]]
) -> float:
    """Decode, and score with the best cost for an edit. The lattices have the weighted columns."""
    weights = {"lm": 0.0} | weights | {"edits": weights["edits"] + bias}
    values = list(weights.values())
    data = [(s, x.keep(x.options.matrix(list(weights)) @ values > MIN_PRIOR)) for s, x in data]
    for _ in range(2):  # The lists of the second round lie around the best cost.
        pools = []
        for shard, lattice in data:
            lists = search(model, lattice.batch, lattice.options, weights)
            features = np.column_stack([lists.scores, np.diff(lists.used_starts)])
            pools.append(Pool(lists.starts, features, edit_counts(shard, lattice, lists, 0.5)))
        starts, features, counts = Pool.join(pools)
        scores, edits = np.ascontiguousarray(features.T)
        step, f_score = line_search(starts, counts, scores, edits, 0.5)
        weights["edits"] += step
    return f_score
