"""A linear model that picks one hypothesis from each list, and says how sure each edit is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from decoder.batch import Options, expand
from decoder.search import Lists
from decoder.strings import pack, unpack
from decoder.tuning import best_of
from rerank.features import Features, binned_names, binned_slots

_MAX_MARGIN = 8.0


class Candidates(NamedTuple):
    """N-best lists with all that is known of them: option columns, and features by hypothesis."""

    lists: Lists
    options: Options
    dense: Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Reranker:
    """`weights` belong to the `dense` features and then to the bins of the `binned` columns.

    An edit's confidence is a logistic function, with the weights `calibration`, of a constant,
    its margin over the best hypothesis without it, and its column `binned[0]`.
    """

    dense: list[str]
    binned: list[str]
    edges: np.ndarray
    weights: np.ndarray
    calibration: np.ndarray

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Reranker":
        """The reranker that gave `arrays`."""
        numbers = (arrays[name] for name in ("edges", "weights", "calibration"))
        return cls(unpack(arrays["dense"]), unpack(arrays["binned"]), *numbers)

    def arrays(self) -> dict[str, np.ndarray]:
        """What a model stores."""
        return {**vars(self), "dense": pack(self.dense), "binned": pack(self.binned)}

    def named_weights(self) -> dict[str, float]:
        """Every weight, by the name of its feature."""
        names = [*self.dense, *binned_names(self.binned, self.edges)]
        return dict(zip(names, self.weights.tolist(), strict=True))

    def features(self, candidates: Candidates) -> Features:
        """The features of each hypothesis."""
        lists, options, dense = candidates
        return Features(lists, dense, binned_slots(options, self.binned, self.edges))

    def scores(self, candidates: Candidates) -> np.ndarray:
        """The score of each hypothesis."""
        return self.features(candidates).scores(self.dense, self.weights)

    def choose(self, candidates: Candidates) -> np.ndarray:
        """The chosen hypothesis of each list."""
        return best_of(candidates.lists.starts, self.scores(candidates))

    def signs(self, candidates: Candidates, scores: np.ndarray) -> np.ndarray:
        """What `calibration` weighs, for every option."""
        lists, options, _ = candidates
        best = scores[best_of(lists.starts, scores)]
        sentences, owners = lists.sentences(), lists.owners()
        shortfall = np.minimum(best[sentences] - scores, _MAX_MARGIN)
        with_it = np.full(len(options), _MAX_MARGIN)
        np.minimum.at(with_it, lists.used, shortfall[owners])
        listed, first, which = np.unique(lists.used, return_index=True, return_inverse=True)
        home = sentences[owners[first]]
        item, hypothesis = expand(lists.starts[home], lists.starts[home + 1])
        size = len(options)
        lacking = np.ones(len(item), np.bool_)
        place = owners - lists.starts[sentences[owners]]
        lacking[item.searchsorted(np.arange(len(listed)))[which] + place] = False
        without_it = np.full(size, _MAX_MARGIN)
        np.minimum.at(without_it, listed[item[lacking]], shortfall[hypothesis[lacking]])
        return np.column_stack(
            [np.ones(size), without_it - with_it, options.columns[self.binned[0]]]
        )

    def confidences(self, candidates: Candidates, scores: np.ndarray) -> np.ndarray:
        """For every option, the chance that a corrector would make exactly that edit."""
        logits = np.einsum("ij,j->i", self.signs(candidates, scores), self.calibration)
        return 1 / (1 + np.exp(-logits.clip(-30, 30)))
