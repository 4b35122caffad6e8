"""Why one hypothesis won: each feature's share in its lead over the runner-up."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from decoder.edits import apply_edits
from decoder.tuning import best_of
from gec.batching import Line
from gec.choosing import Chooser, written_edits
from rerank.reranker import Candidates, Reranker


class Scored(NamedTuple):
    """A hypothesis. It has no `rank` if it is the unchanged source and missed the list."""

    text: str
    rank: int | None
    score: float
    rerank_score: float


class Explanation(NamedTuple):
    """`chosen` and `runner_up` index `hypotheses`. `deciding` sums to the lead, largest first."""

    source: str
    hypotheses: list[Scored]
    chosen: int
    runner_up: int | None
    deciding: dict[str, float]


def explanations(chooser: Chooser, lines: Sequence[Line]) -> list[Explanation]:
    """Explain the choice for each tokenised sentence."""
    sentences = [line.tokens for line in lines]
    lattice, candidates, reranked = chooser.ranked(sentences, [line.opens for line in lines])
    pipeline, lists = chooser.pipeline, candidates.lists
    if chooser.rerank:
        scores, shares = reranked, _reranker_shares(pipeline.reranker, candidates)
        winners = best_of(lists.starts, scores)
    else:
        weighted = lists.features * list(pipeline.weights.values())
        scores, shares = lists.scores, dict(zip(pipeline.weights, weighted.T, strict=True))
        winners = lists.starts[:-1]
    edits, starts = written_edits(sentences, lattice, lists), lists.starts.tolist()
    found = []
    for tokens, first, last, won in zip(sentences, starts, starts[1:], winners, strict=False):
        hypotheses = [
            Scored(
                " ".join(apply_edits(tokens, edits[row])),
                row - first + 1 if lists.listed[row] else None,
                float(lists.scores[row]),
                float(reranked[row]),
            )
            for row in range(first, last)
        ]
        others = (row for row in range(first, last) if row != won)
        rival = max(others, key=lambda row: scores[row], default=None)
        runner_up, deciding = (
            (None, {}) if rival is None else (rival - first, _lead(shares, won, rival))
        )
        found.append(
            Explanation(" ".join(tokens), hypotheses, int(won) - first, runner_up, deciding)
        )
    return found


def _reranker_shares(reranker: Reranker, candidates: Candidates) -> dict[str, np.ndarray]:
    """Each feature's part of each hypothesis's score. The bins of a feature count as one."""
    lists, dense, slots = reranker.features(candidates)
    shares: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(lists.listed)))
    for name, weight in zip(reranker.dense, reranker.weights, strict=False):
        shares[name] += weight * dense[name]
    for name, column in zip(reranker.binned, slots.T, strict=True):
        shares[name] += lists.add_up(reranker.weights[len(reranker.dense) :][column])
    return shares


def _lead(shares: dict[str, np.ndarray], winner: int, rival: int) -> dict[str, float]:
    leads = [(name, float(share[winner] - share[rival])) for name, share in shares.items()]
    return {name: lead for name, lead in sorted(leads, key=lambda pair: -abs(pair[1])) if lead}
