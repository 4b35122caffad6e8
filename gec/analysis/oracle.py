"""The choice from each list that gives the whole corpus its highest F-score.

F is a ratio of two sums, so Dinkelbach's method finds it: at the best score `f`, each sentence
takes the hypothesis with the highest `numerator - f * denominator`.
"""

from collections.abc import Sequence

import numpy as np

from gec.metrics.scores import Counts, SentenceScore

_FEWER_MISTAKES = 1e-9


class Oracle:
    """`judged[sentence][rank]` holds a hypothesis's scores, one for each annotator."""

    def __init__(self, judged: Sequence[Sequence[Sequence[SentenceScore]]], beta: float) -> None:
        self._beta = beta
        rows = [
            (sentence, rank, *score.counts[:3])
            for sentence, hypotheses in enumerate(judged)
            for rank, scores in enumerate(hypotheses)
            for score in scores
        ]
        self._rows = np.array(rows)

    def best(self, n: int) -> tuple[list[int], float]:
        """Return the rank, from 0, to take from each list cut to `n`, and the F that this gives.

        Ties go to fewer false positives, then to the earlier rank.
        """
        sentences, ranks, *counts = self._rows[self._rows[:, 1] < n].T
        firsts = np.flatnonzero(np.diff(sentences, prepend=-1))

        def choose(f: float) -> tuple[list[int], float]:
            chosen = np.lexsort((-self._gains(np.array(counts), f), sentences))[firsts]
            total = Counts(*(int(column[chosen].sum()) for column in counts))
            return ranks[chosen].tolist(), total.f(self._beta)

        _, f = choose(1.0)
        while (best := choose(f))[1] > f:
            f = best[1]
        return best

    def gain(self, scores: Sequence[SentenceScore], f: float) -> float:
        """Return what a hypothesis is worth to a corpus that scores `f`."""
        return float(self._gains(np.array([score.counts[:3] for score in scores]).T, f).max())

    def _gains(self, counts: np.ndarray, f: float) -> np.ndarray:
        tp, fp, fn = counts
        numerator = (1 + self._beta**2) * tp
        gains = numerator - f * (numerator + self._beta**2 * fn + fp)
        return np.round(gains, 8) - _FEWER_MISTAKES * fp
