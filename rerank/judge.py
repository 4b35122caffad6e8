"""A small neural network that weighs all the evidence for one edit at once.

Its log odds that the edit is right are a feature of the reranker. It sees what the decoder's
linear model cannot: how measurements interact, rival edits, and how faulty the sentence looks.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from decoder.batch import Batch, Options
from decoder.strings import pack, unpack
from lm.jit import compiled, kernel

SURROUNDINGS = ("rival", "adjacent", "nearby", "sentence_errors", "sentence_length", "place")
_HIDDEN = 64
_STEPS = 5_000
_MAX_EPOCHS = 12
_BATCH = 512
_PARTS = 40
_RATE = 2e-3
_DECAY = 0.1


class Judge:
    """The mean of several networks with one hidden layer, run as one wide network."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = arrays
        self._numeric = unpack(arrays["numeric"])
        self._categorical = unpack(arrays["categorical"])

    def __call__(self, options: Options) -> np.ndarray:
        """The log odds that each option is right."""
        arrays = self._arrays
        numbers = (options.matrix(self._numeric) - arrays["mean"]) * arrays["scale"]
        rows = len(self._numeric) + _one_hot_rows(options, self._categorical, arrays["sizes"])
        hidden = _hidden(numbers.clip(-6, 6), rows, arrays["hidden"], arrays["hidden_bias"])
        return np.einsum("ij,j->i", hidden, arrays["output"]) + arrays["output_bias"]


def fit_judge(
    options: Sequence[Options],
    numeric: Sequence[str],
    categorical: Mapping[str, int],
    seed: int,
) -> dict[str, np.ndarray]:
    """Train one network on options that have the column `correct`.

    `categorical` gives the number of values of each such column.
    """
    from scipy import sparse
    from sklearn.neural_network import MLPClassifier

    numbers = np.vstack([part.matrix(numeric) for part in options])
    sizes = np.array(list(categorical.values()))
    rows = np.vstack([_one_hot_rows(part, list(categorical), sizes) for part in options])
    correct = np.concatenate([part.columns["correct"] for part in options])
    mean, scale = numbers.mean(0), 1 / np.maximum(numbers.std(0), 0.2)
    one_hot = sparse.csr_array(
        (
            np.full(rows.size, 0.5, np.float32),
            rows.ravel(),
            np.arange(len(rows) + 1) * rows.shape[1],
        ),
        (len(rows), sizes.sum()),
    )
    inputs = sparse.hstack([((numbers - mean) * scale).clip(-6, 6), one_hot], format="csr")
    batch = min(_BATCH, len(rows) // 100 + 1)
    network = MLPClassifier(
        (_HIDDEN,), alpha=_DECAY, batch_size=batch, learning_rate_init=_RATE, random_state=seed
    )
    # The weights are averaged over the second half of training, which is cut into many parts.
    random = np.random.default_rng(seed)
    epochs = int(np.clip(_STEPS * batch // len(rows), 2, _MAX_EPOCHS))
    order = np.concatenate([random.permutation(len(rows)) for _ in range(epochs)])
    history = []
    for part in np.array_split(order, min(_PARTS, len(order) // batch)):
        network.partial_fit(inputs[part], correct[part], classes=[False, True])
        history.append([weight.copy() for weight in (*network.coefs_, *network.intercepts_)])
    late = zip(*history[len(history) // 2 :], strict=True)
    hidden, output, hidden_bias, output_bias = (np.mean(weights, axis=0) for weights in late)
    hidden[len(numeric) :] *= 0.5
    return {
        "numeric": pack(numeric),
        "categorical": pack(categorical),
        "sizes": sizes,
        "mean": mean,
        "scale": scale,
        "hidden": hidden,
        "hidden_bias": hidden_bias,
        "output": output[:, 0],
        "output_bias": output_bias,
    }


def average_judges(judges: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """One network that gives the mean of `judges`, on the scaling of the first."""
    first, size = judges[0], len(judges[0]["mean"])
    hidden, bias = [], []
    for judge in judges:
        weights = judge["hidden"].copy()
        shift = (first["mean"] - judge["mean"]) * judge["scale"]
        bias.append(judge["hidden_bias"] + shift @ weights[:size])
        weights[:size] *= (judge["scale"] / first["scale"])[:, None]
        hidden.append(weights)
    return {
        **first,
        "hidden": np.hstack(hidden),
        "hidden_bias": np.concatenate(bias),
        "output": np.concatenate([judge["output"] for judge in judges]) / len(judges),
        "output_bias": np.mean([judge["output_bias"] for judge in judges], axis=0),
    }


def surroundings(batch: Batch, options: Options, logits: np.ndarray) -> dict[str, np.ndarray]:
    """The `SURROUNDINGS` of each option, from the log odds of all of them."""
    sentence = batch.sentence_of(options.start)
    length = (batch.ends - batch.starts)[sentence]
    chance = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    others = np.bincount(sentence, chance, len(batch.starts))[sentence] - chance
    strongest = np.full((len(options), 3), -7.0)
    _find_strongest(options.start, options.end, sentence, logits, strongest)
    columns = (
        *strongest.T,
        np.log(others.clip(0) / (length + 3) + 0.002),
        np.log1p(length),
        np.log1p(options.start - batch.starts[sentence]),
    )
    return {
        name: column.astype(np.float32) for name, column in zip(SURROUNDINGS, columns, strict=True)
    }


def _one_hot_rows(options: Options, names: Sequence[str], sizes: np.ndarray) -> np.ndarray:
    codes = np.column_stack([options.columns[name] for name in names]).astype(np.int64)
    return codes % sizes + np.cumsum(sizes) - sizes


@compiled
def _hidden(
    numbers: np.ndarray, rows: np.ndarray, weights: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    """A product whose order of addition, unlike BLAS's, never depends on the batch."""
    hidden = np.empty((len(numbers), len(bias)), np.float32)
    for option in range(len(numbers)):
        units = hidden[option]
        for j in range(len(units)):
            units[j] = bias[j]
        for i in range(numbers.shape[1] + rows.shape[1]):
            is_number = i < numbers.shape[1]
            value = numbers[option, i] if is_number else np.float32(1)
            row = weights[i if is_number else rows[option, i - numbers.shape[1]]]
            for j in range(len(units)):
                units[j] += value * row[j]
        for j in range(len(units)):
            units[j] = max(units[j], np.float32(0))
    return hidden


@kernel
def _find_strongest(
    start: np.ndarray,
    end: np.ndarray,
    sentence: np.ndarray,
    logits: np.ndarray,
    strongest: np.ndarray,
) -> None:
    """The best other option that overlaps each one, that touches it, and within three words."""
    for first in range(len(start)):
        for second in range(first + 1, len(start)):
            apart = start[second] - end[first]
            if apart > 3 or sentence[second] != sentence[first]:
                break
            reach = 0 if apart < 0 or start[first] == end[second] else 1 if apart == 0 else 2
            strongest[first, reach] = max(strongest[first, reach], logits[second])
            strongest[second, reach] = max(strongest[second, reach], logits[first])
