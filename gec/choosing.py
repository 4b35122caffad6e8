"""From tokenised sentences to their n-best lists and their chosen edits."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from decoder.batch import expand
from decoder.edits import Edit, apply_edits
from decoder.search import Lists
from decoder.tuning import best_of
from gec.pipeline import Lattice, Pipeline, Sentences
from gec.text.capitals import as_written, in_capitals, may_be_name, recased
from rerank.reranker import Candidates

_NEGATABLE = frozenset(
    "do does did is are was were has have had ca could wo would should must need might".split()
)
_ALTERNATIVES = 3
_SURE_OF_NO_NAME = 0.7


class Choice(NamedTuple):
    """An edit that was made, with the other replacements that the n-best list had for its span."""

    edit: Edit
    confidence: float
    alternatives: tuple[tuple[str, ...], ...] = ()
    type: str = ""


class Hypothesis(NamedTuple):
    """`score` is the decoder's: its weights times `features`."""

    tokens: tuple[str, ...]
    edits: tuple[Edit, ...]
    score: float
    features: dict[str, float]
    rerank_score: float


class NBest(NamedTuple):
    """The decoder's list, best first. The reranker's `choice` may also be the unchanged source."""

    source: tuple[str, ...]
    hypotheses: list[Hypothesis]
    choice: Hypothesis


@dataclass(frozen=True)
class Chooser:
    """The work that is done on one batch of sentences, in this process or in another."""

    pipeline: Pipeline
    rerank: bool = True
    min_confidence: float = 0.0

    @property
    def is_slow(self) -> bool:
        """Whether the model has an encoder, which costs many times what all the rest does."""
        return "encoder" in self.pipeline.model.parts

    def ranked(
        self, sentences: Sentences, opens: Sequence[bool], n: int | None = None
    ) -> tuple[Lattice, Candidates, np.ndarray]:
        """The options, their n-best lists, and the reranker's score for each hypothesis.

        `opens` marks the sentences that begin a text. It does not matter how accents were typed,
        as no option touches an accented word.
        """
        pipeline = self.pipeline
        composed = [[normalize("NFC", token) for token in tokens] for tokens in sentences]
        composed = [recased(s, pipeline.lexicon) if in_capitals(s) else s for s in composed]
        with _one_thread():
            lattice = pipeline.lattice(composed)
            lists = pipeline.search(lattice, n or pipeline.model.info["nbest"])
            candidates = pipeline.candidates(composed, opens, lattice, lists)
        return lattice, candidates, pipeline.reranker.scores(candidates)

    def choose(self, sentences: Sentences, opens: Sequence[bool]) -> list[list[Choice]]:
        """The edits to make in each sentence."""
        if not sentences:
            return []
        lattice, candidates, scores = self.ranked(sentences, opens)
        lists = candidates.lists
        confidences = self.pipeline.reranker.confidences(candidates, scores)
        chosen = best_of(lists.starts, scores) if self.rerank else lists.starts[:-1]
        owners, items = expand(lists.used_starts[chosen], lists.used_starts[chosen + 1])
        rows = lists.used[items]
        made = zip(
            owners.tolist(),
            lattice.options.edits(lattice.batch, rows),
            confidences[rows].tolist(),
            _alternatives(lattice, lists, rows, confidences),
            strict=True,
        )
        choices: list[list[Choice]] = [[] for _ in sentences]
        for owner, edit, confidence, alternatives in made:
            if confidence >= self.min_confidence and _is_sound(sentences[owner], edit):
                choices[owner].append(Choice(edit, confidence, alternatives))
        return [
            self._in_capitals(tokens, own) if in_capitals(tokens) else own
            for tokens, own in zip(sentences, choices, strict=True)
        ]

    def _in_capitals(self, tokens: Sequence[str], choices: Sequence[Choice]) -> list[Choice]:
        kept: list[Choice] = []
        for edit, confidence, alternatives, _ in choices:
            old = tokens[edit.start_token : edit.end_token]
            risky = any(may_be_name(token, self.pipeline.lexicon) for token in old)
            if confidence >= _SURE_OF_NO_NAME or not risky:
                others = tuple(tuple(map(str.upper, other)) for other in alternatives)
                kept += (
                    Choice(raised, confidence, others) for raised in as_written(tokens, [edit])
                )
        return kept

    def nbest(self, n: int, sentences: Sentences, opens: Sequence[bool]) -> list[NBest]:
        """The `n` best distinct corrections of each sentence."""
        lattice, candidates, scores = self.ranked(sentences, opens, n)
        lists, names = candidates.lists, list(self.pipeline.weights)
        hypotheses = [
            Hypothesis(
                apply_edits(sentences[owner], edits),
                tuple(edits),
                score,
                dict(zip(names, features, strict=True)),
                rerank_score,
            )
            for owner, edits, score, features, rerank_score in zip(
                lists.sentences().tolist(),
                written_edits(sentences, lattice, lists),
                lists.scores.tolist(),
                lists.features.tolist(),
                scores.tolist(),
                strict=True,
            )
        ]
        ends = lists.starts[1:] - ~lists.listed[lists.starts[1:] - 1]
        rows = zip(sentences, lists.starts, ends, best_of(lists.starts, scores), strict=False)
        return [NBest(tuple(s), hypotheses[a:b], hypotheses[best]) for s, a, b, best in rows]


def written_edits(sentences: Sentences, lattice: Lattice, lists: Lists) -> list[Sequence[Edit]]:
    """The edits of each hypothesis, in the style of its sentence."""
    owned = zip(lists.sentences().tolist(), lattice.edits(lists), strict=True)
    return [as_written(sentences[owner], edits) for owner, edits in owned]


def _alternatives(
    lattice: Lattice, lists: Lists, rows: np.ndarray, confidences: np.ndarray
) -> list[tuple[tuple[str, ...], ...]]:
    span = lattice.options.spans()[1]
    listed = np.setdiff1d(lists.used, rows)
    listed = listed[np.lexsort((-confidences[listed], span[listed]))]
    first = span[listed].searchsorted(span[rows])
    last = np.minimum(span[listed].searchsorted(span[rows], "right"), first + _ALTERNATIVES)
    owners, items = expand(first, last)
    found: list[tuple[tuple[str, ...], ...]] = [()] * len(rows)
    for owner, edit in zip(
        owners, lattice.options.edits(lattice.batch, listed[items]), strict=True
    ):
        found[owner] += (edit.replacement,)
    return found


def _is_sound(tokens: Sequence[str], edit: Edit) -> bool:
    """Whether `edit` leaves contractions whole: no `amn't`, no `ca` alone, no `it really's`."""
    start, end, new = edit
    words = [word.lower() for word in (*tokens[start - 1 : start], *new, *tokens[end : end + 1])]
    for first, second in itertools.pairwise(words):
        negated = second in ("n't", "nt")
        if (negated and first not in _NEGATABLE) or (first in ("ca", "wo") and not negated):
            return False
    before_clitic = end < len(tokens) and tokens[end][0] == "'" and len(tokens[end]) > 1
    return not before_clitic or (start < end and bool(new))


def _one_thread() -> Any:
    """The matrices are small: more BLAS threads would burn CPU time and gain nothing."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
