"""GLEU, the fluency metric of the JFLEG corpus, with the draw of references of its leaderboard."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from operator import add
from typing import NamedTuple

from gec import progress
from gec.metrics.scores import signature

_ORDER = 4
_FIELD_BITS = 32

Statistics = tuple[int, ...]
"""Hypothesis length, reference length, then the matches and the n-grams for each order."""


class GleuScore(NamedTuple):
    """The mean and standard deviation over the draws, and each sentence's statistics against each
    of its references."""

    gleu: float
    deviation: float
    sentences: list[list[Statistics]]
    signature: str

    def statistics(self) -> Sequence[Sequence[float]]:
        """One row for each sentence: the mean over its references."""
        return [[sum(c) / len(c) for c in zip(*rows, strict=True)] for rows in self.sentences]

    def measures(self, totals: Sequence[float]) -> dict[str, float]:
        """The score for a sum of rows."""
        return {"gleu": _gleu(totals)}


def score_gleu(
    hypotheses: Sequence[Sequence[str]],
    sources: Sequence[Sequence[str]],
    references: Sequence[Sequence[Sequence[str]]],
    iterations: int = 500,
) -> GleuScore:
    """Score tokenised sentences. Each has its own list of one or more references."""
    corpus = zip(progress.track(hypotheses, "Scoring"), sources, references, strict=True)
    sentences = [_statistics(*sentence) for sentence in corpus]
    # A row packed into one integer is added to another in one step.
    packed = [([_pack(row) for row in rows], len(rows)) for rows in sentences]
    scores = []
    for iteration in progress.track(range(iterations), "Drawing references"):
        draw = random.Random(iteration * 101).random  # Scaled and cut, it is Python 2's `randint`.
        scores.append(_gleu(_unpack(sum([rows[math.floor(draw() * n)] for rows, n in packed]))))
    mean = math.fsum(scores) / iterations
    deviation = math.sqrt(math.fsum((score - mean) ** 2 for score in scores) / iterations)
    most = max(map(len, references), default=0)
    settings = signature("gleu", order=_ORDER, refs=most, iterations=iterations, draw="python2")
    return GleuScore(mean, deviation, sentences, settings)


def sentence_gleu(rows: Sequence[Statistics]) -> float:
    """Score one sentence: zeros count as 1, and the references' scores are averaged."""
    return sum(_gleu([count or 1 for count in row]) for row in rows) / len(rows)


def _statistics(
    hypothesis: Sequence[str], source: Sequence[str], references: Sequence[Sequence[str]]
) -> list[Statistics]:
    rows = [[len(hypothesis), len(reference)] for reference in references]
    for ours, original, *theirs in zip(
        *map(_ngrams, (hypothesis, source, *references)), strict=True
    ):
        proposed = set(ours)
        repeated = []
        if len(proposed) < len(ours):
            repeated = [(ngram, count) for ngram, count in Counter(ours).items() if count > 1]
        copied = proposed.intersection(original)
        for row, reference in zip(rows, theirs, strict=True):
            wanted = proposed.intersection(reference)
            matches = len(wanted) - len(copied - wanted)
            for ngram, count in repeated:  # The sets have counted each once.
                if ngram in wanted:
                    matches += min(count, reference.count(ngram)) - 1
                elif ngram in copied:
                    matches -= min(count, original.count(ngram)) - 1
            row += (max(matches, 0), len(ours))
    return [tuple(row) for row in rows]


def _ngrams(tokens: Sequence[str]) -> list[Sequence[str]]:
    """List the n-grams of each order. They are strings, which keep their hash and tuples do not."""
    orders = [tokens]
    spaced = [" " + token for token in tokens]
    for order in range(1, _ORDER):
        orders.append(list(map(add, orders[-1], spaced[order:])))
    return orders


def _gleu(totals: Sequence[float]) -> float:
    if not all(totals):
        return 0.0
    length, reference_length, *counts = totals
    precision = sum(math.log(counts[i] / counts[i + 1]) for i in range(0, len(counts), 2)) / _ORDER
    return math.exp(min(0, 1 - reference_length / length) + precision)


def _pack(row: Statistics) -> int:
    return sum([count << i * _FIELD_BITS for i, count in enumerate(row)])


def _unpack(number: int) -> Statistics:
    return tuple((number >> i * _FIELD_BITS) % (1 << _FIELD_BITS) for i in range(2 + 2 * _ORDER))
