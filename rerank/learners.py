"""Two ways to learn weights that rank each list's oracle above its other hypotheses."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from lm.jit import compiled

_PERCEPTRON_EPOCHS = 5
_PERCEPTRON_RATE = 0.0005
_PRIOR_VARIANCE = 0.003
_NOISE = 1e-4


class Contrasts(NamedTuple):
    """The oracle's features minus those of each worse hypothesis, as rows of a sparse matrix.

    The rows of list `s` are `starts[s]:starts[s + 1]`. `losses` says how much worse each is.
    """

    rows: Any
    starts: np.ndarray
    losses: np.ndarray


class Learner(Protocol):
    """Returns weights that stay near `initial` unless the data says otherwise."""

    def __call__(self, contrasts: Contrasts, initial: np.ndarray, seed: int) -> np.ndarray: ...


def perceptron(contrasts: Contrasts, initial: np.ndarray, seed: int) -> np.ndarray:
    """The averaged perceptron (Collins 2002), with a margin that grows with the loss."""
    rows = contrasts.rows
    random = np.random.default_rng(seed)
    lists = len(contrasts.starts) - 1
    order = np.concatenate([random.permutation(lists) for _ in range(_PERCEPTRON_EPOCHS)])
    return _averaged(
        rows.indptr.astype(np.int64),
        rows.indices.astype(np.int64),
        rows.data,
        contrasts.starts,
        contrasts.losses,
        order,
        initial.copy(),
        _PERCEPTRON_RATE * _scales(rows) ** 2,
    )


def maximum_entropy(contrasts: Contrasts, initial: np.ndarray, seed: int) -> np.ndarray:
    """Logistic regression on contrasts, with a Gaussian prior around a multiple of `initial`."""
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    scales = _scales(contrasts.rows)
    # The initial score is one more feature, enlarged so that the prior barely holds it back.
    lead = 30 * initial / max(np.std(contrasts.rows @ initial), 1e-9)
    rows = sparse.hstack([(contrasts.rows @ lead)[:, None], contrasts.rows * scales], format="csr")
    sides = np.arange(rows.shape[0]) % 2  # Half are mirrored, to make two classes.
    deviation = np.sqrt(_PRIOR_VARIANCE)  # Scaling by it makes the default penalty our prior.
    rows = sparse.csr_matrix(rows * (deviation * (2.0 * sides - 1))[:, None])
    model = LogisticRegression(fit_intercept=False, solver="newton-cg", tol=1e-7)
    found = deviation * model.fit(rows, sides).coef_[0]
    return found[0] * lead + found[1:] * scales


LEARNERS: dict[str, Learner] = {"perceptron": perceptron, "maxent": maximum_entropy}


def _scales(rows: Any) -> np.ndarray:
    """What brings each feature's nonzero values to about 1, whatever its unit."""
    squares = np.bincount(rows.indices, rows.data**2, rows.shape[1])
    sizes = np.sqrt(squares / np.bincount(rows.indices, None, rows.shape[1]).clip(1))
    return 1 / np.where(sizes > _NOISE, sizes, 1)


@compiled
def _averaged(
    pointers: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    losses: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    rates: np.ndarray,
) -> np.ndarray:
    late = np.zeros(len(weights))  # Each update times its step, which averaging takes back.
    for step in range(len(order)):
        rival, worst = -1, 0.0
        for row in range(starts[order[step]], starts[order[step] + 1]):
            violation = losses[row]
            for i in range(pointers[row], pointers[row + 1]):
                violation -= weights[columns[i]] * values[i]
            if violation > worst:
                rival, worst = row, violation
        if rival >= 0:
            for i in range(pointers[rival], pointers[rival + 1]):
                update = rates[columns[i]] * values[i]
                weights[columns[i]] += update
                late[columns[i]] += update * step
    return weights - late / max(len(order), 1)
