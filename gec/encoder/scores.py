"""The tagger's log probabilities for a batch, kept small enough to hold."""

from collections.abc import Iterable

import numpy as np

from gec.encoder.tags import Action

LEAST = -7.5
"""Labels with a lower log probability than this are all given this one."""

_NEVER = -30.0
_LABEL_BITS = 16


class Scores:
    """`actions[site]` has each action's log probability. Sites outside the sentences are kept."""

    def __init__(
        self, size: int, parts: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]
    ) -> None:
        """Each part has some sites, their action logits and their label logits."""
        self.actions = np.full((size, len(Action)), _NEVER, np.float32)
        self.actions[:, Action.KEEP] = 0
        self._rows = np.zeros(size, np.int64)
        self._top_labels = np.full((size, 2), LEAST, np.float32)
        keys, values, row = [np.zeros(1, np.int64)], [np.full(1, LEAST, np.float32)], 1
        for sites, actions, labels in parts:
            self.actions[sites] = np.maximum(_normalise(actions), _NEVER)
            self._rows[sites] = row + np.arange(len(sites))
            found = np.flatnonzero(_normalise(labels) > LEAST)
            rows, columns = np.divmod(found, labels.shape[1])
            keys.append((row + rows) << _LABEL_BITS | columns)
            values.append(labels.ravel()[found])
            for place in range(2):
                best = np.arange(len(sites)), labels.argmax(1)
                self._top_labels[sites, place] = np.maximum(labels[best], LEAST)
                labels[best] = -np.inf
            row += len(sites)
        self._keys, self._values = np.concatenate(keys), np.concatenate(values)

    def wrong(self) -> np.ndarray:
        """The probability that each site needs a change."""
        return -np.expm1(self.actions[:, Action.KEEP].astype(np.float64))

    def label(self, sites: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The log probability of each label, given that one is written. -1 is no label."""
        keys = self._rows[sites] << _LABEL_BITS | labels
        places = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        return np.where(self._keys[places] == keys, self._values[places], np.float32(LEAST))

    def labels_above(self, site: int, least: float) -> list[tuple[int, float]]:
        """The labels of a site with a log probability over `least`, and that log probability."""
        first, last = self._keys.searchsorted(self._rows[site] + np.arange(2) << _LABEL_BITS)
        places = first + np.flatnonzero(self._values[first:last] > least)
        labels = self._keys[places] & (1 << _LABEL_BITS) - 1
        return list(zip(labels.tolist(), self._values[places].tolist(), strict=True))

    def leaders(self) -> np.ndarray:
        """The log probabilities of the likeliest change at each site, and of the next."""
        written = self.actions[:, [Action.WRITE]] + self._top_labels
        changes = np.hstack([written, self.actions[:, Action.DELETE :]])
        return np.sort(changes, axis=1)[:, :-3:-1]


def _normalise(logits: np.ndarray) -> np.ndarray:
    """Turn rows of logits into log probabilities, in place."""
    logits -= logits.max(1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(1, keepdims=True))
    return logits
