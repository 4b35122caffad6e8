"""Features of n-best lists. A hypothesis has some of its own, and the sum of its edits'.

An edit's measurements are binned and crossed with its kind, so that a linear model can learn, say,
that the language model is to be trusted on spelling and not on deleted articles.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from decoder.batch import Batch, Options
from decoder.proposer import KINDS
from decoder.search import Lists, weighted_sum
from decoder.tuning import best_of

BINS = 8
SENTENCES_BEFORE = 5
"""How many earlier sentences of its text can affect the choice for a sentence."""

_BREAK_EVEN = -0.4  # About the log odds at which an edit starts to raise F0.5.
_DOUBT = 0.5
_SHORT = 18
_LIKELY = 0.3
_USUAL_ERROR_RATE, _USUAL_TOKENS = 0.02, 30


class Features(NamedTuple):
    """`dense` is by hypothesis. `slots` numbers the binary features of each option."""

    lists: Lists
    dense: Mapping[str, np.ndarray]
    slots: np.ndarray

    def scores(self, names: Sequence[str], weights: np.ndarray) -> np.ndarray:
        """Each hypothesis's score. The weights of the dense features `names` come first."""
        binary = weights[len(names) :]
        by_option = sum((binary[column] for column in self.slots.T), np.zeros(len(self.slots)))
        dense = weighted_sum(self.dense, dict(zip(names, weights.tolist(), strict=False)))
        return dense + self.lists.add_up(by_option)

    def matrix(self, names: Sequence[str]) -> Any:
        """The same features as a sparse matrix with a row for each hypothesis."""
        from scipy import sparse

        lists, width = self.lists, self.slots.shape[1]
        slots = self.slots[lists.used].ravel()
        binary = sparse.csr_array(
            (np.ones(len(slots)), slots, lists.used_starts * width),
            (len(lists.listed), width * len(KINDS) * BINS),
        )
        dense = sparse.csr_array(np.column_stack([self.dense[name] for name in names]))
        return sparse.hstack([dense, binary], format="csr")


def list_features(lists: Lists, options: Options, summed: Sequence[str]) -> dict[str, np.ndarray]:
    """The dense features of any lists. `summed` names the option columns to add up."""
    sentences, owners = lists.sentences(), lists.owners()
    rank = np.arange(len(sentences)) - lists.starts[sentences]
    apart = options.start[lists.used[1:]] - options.end[lists.used[:-1]]
    apart = np.where(owners[1:] == owners[:-1], apart, np.inf)
    edits = np.diff(lists.used_starts)
    return {
        "decoder": lists.scores - lists.scores[lists.starts[sentences]],
        "first": 1.0 * (rank == 0),
        "edits": 1.0 * edits,
        "unchanged": 1.0 * (edits == 0),
        "touching_edits": np.bincount(owners[1:], apart == 0, len(rank)),
        "close_edits": np.bincount(owners[1:], (apart > 0) & (apart < 3), len(rank)),
        **{name: lists.add_up(options.columns[name]) for name in summed},
    }


def error_rates(
    batch: Batch, options: Options, logits: np.ndarray, opens: Sequence[bool]
) -> np.ndarray:
    """How faulty each sentence and those before it look, as a log ratio to the usual rate.

    A doubtful edit is far more often right among other errors than in a clean text. `opens`
    marks the sentences that begin a text. Empty ones are passed over.
    """
    chance = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    lengths = batch.ends - batch.starts
    errors = np.bincount(
        batch.sentence_of(options.start), chance * (chance > _LIKELY), len(lengths)
    )
    rows = np.flatnonzero(lengths)
    text, own = np.cumsum(np.array(opens, bool)[rows]), np.column_stack([errors, lengths + 1])[rows]
    totals = own + np.array([_USUAL_ERROR_RATE, 1]) * _USUAL_TOKENS
    for back in range(1, SENTENCES_BEFORE + 1):
        totals[back:] += own[:-back] * (text[back:] == text[:-back])[:, None]
    rates = np.zeros(len(lengths))
    rates[rows] = np.log(totals[:, 0] / totals[:, 1] / _USUAL_ERROR_RATE)
    return rates


def in_doubt(lists: Lists, log_odds: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The two best hypotheses of each short sentence in which they are close, as rows of two.

    `log_odds` sums those of a hypothesis's edits. A long sentence would cost more to read again,
    and tell less about one edit.
    """
    scores = log_odds - _BREAK_EVEN * np.diff(lists.used_starts)
    best = best_of(lists.starts, scores)
    others = scores.copy()
    others[best] = -np.inf
    second = best_of(lists.starts, others)
    close = scores[best] - others[second] < _DOUBT
    return np.column_stack([best, second])[close & (lengths <= _SHORT)]


def fit_bins(options: Sequence[Options], binned: Sequence[str]) -> np.ndarray:
    """For each of the columns `binned`, the edges that cut it into equally full bins."""
    values = np.vstack([part.matrix(binned) for part in options])
    return np.quantile(values, np.arange(1, BINS) / BINS, axis=0).T


def binned_slots(options: Options, binned: Sequence[str], edges: np.ndarray) -> np.ndarray:
    """For each option and binned column, the number of its (column, kind, bin)."""
    slots = np.zeros((len(options), len(binned)), np.int64)
    for number, name in enumerate(binned):
        cell = number * len(KINDS) + options.columns["kind"]
        slots[:, number] = cell * BINS + edges[number].searchsorted(options.columns[name])
    return slots


def binned_names(binned: Sequence[str], edges: np.ndarray) -> Iterator[str]:
    """A name for each slot, in order."""
    for name, cuts in zip(binned, edges.tolist(), strict=True):
        bounds = [-np.inf, *cuts, np.inf]
        for kind in KINDS:
            for low, high in itertools.pairwise(bounds):
                yield f"{kind} & {low:.2f} < {name} <= {high:.2f}"
