"""The F0.5 of a decoder that is tuned from the weights of a logistic regression."""

import lm
from decoder.tuning import f_score
from gec.pipeline import MIN_PRIOR
from gec.training.fitting import decoded_pool, tuned_weights
from gec.training.lattices import Data


def decoder_f(model: lm.Model, weights: dict[str, float], bias: float, data: Data) -> float:
    """Tune on `data`, and score the first choices there. The options have the weighted columns."""
    weights = weights | {"edits": weights["edits"] + bias}
    values = list(weights.values())
    data = [(s, x.keep(x.options.matrix(list(weights)) @ values > MIN_PRIOR)) for s, x in data]
    pool = decoded_pool(model, tuned_weights(model, weights, data, 0.5, 2, 1), data, 0.5)
    return float(f_score(pool.counts[pool.starts[:-1]].sum(0), 0.5))
