"""What the edit metrics share: counts for each sentence, the choice of annotator, and totals."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from decoder.edits import Edit
from gec.corpora.m2 import Annotation, Block

REVISION = 1
"""Part of every signature. Raise it with any change that can move a score."""


def signature(metric: str, **settings: object) -> str:
    """Return one line that tells whether two scores can be compared."""
    fields = {"metric": metric, **settings, "gec-scoring": REVISION}
    return "|".join(f"{name.replace('_', '-')}:{value}" for name, value in fields.items())


class Counts(NamedTuple):
    """Counts for a sentence, an error type or a corpus.

    `negatives` are the positions that the annotator leaves alone, and `alarms` those of them that
    the system changes. `correct` counts sentences without errors, and `kept` those left unchanged.
    """

    tp: int = 0
    fp: int = 0
    fn: int = 0
    alarms: int = 0
    negatives: int = 0
    correct: int = 0
    kept: int = 0

    @staticmethod
    def total(parts: Iterable["Counts"]) -> "Counts":
        """Add counts up."""
        return Counts(*map(sum, zip(*parts, strict=True)))

    @property
    def precision(self) -> float:
        return _share(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return _share(self.tp, self.tp + self.fn)

    @property
    def tnr(self) -> float:
        """The true negative rate."""
        return _share(self.negatives - self.alarms, self.negatives)

    @property
    def correct_unchanged(self) -> float:
        """The share of correct sentences that the system left unchanged."""
        return _share(self.kept, self.correct)

    def f(self, beta: float) -> float:
        """The F-score in which recall is `beta` times as important as precision."""
        p, r = self.precision, self.recall
        return (1 + beta**2) * p * r / (beta**2 * p + r) if p + r else 0.0

    def as_dict(self, beta: float) -> dict[str, float]:
        """The rates and the edit counts, by name."""
        rates = {"precision": self.precision, "recall": self.recall, "f": self.f(beta)}
        return {**rates, "tnr": self.tnr, "tp": self.tp, "fp": self.fp, "fn": self.fn}


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0


class Outcome(NamedTuple):
    """What one edit adds to the counts.

    A system's edit may have no type, and may have later ones `merged` with it to count as one.
    """

    edit: Edit
    type: str | None
    tp: int = 0
    fp: int = 0
    fn: int = 0
    merged: tuple[Edit, ...] = ()


class SentenceScore(NamedTuple):
    """A hypothesis against one annotator. `changes` are all the system's edits, right or wrong."""

    annotator: int
    counts: Counts
    outcomes: tuple[Outcome, ...]
    changes: tuple[Edit, ...]


def positions(edits: Iterable[Edit]) -> set[int]:
    """Return the positions that `edits` touch. An insertion belongs to the one on its right."""
    return {at for start, end, _ in edits for at in range(start, max(end, start + 1))}


def marked_positions(gold: Iterable[Annotation]) -> set[int]:
    """Return the positions that an annotator does not leave alone."""
    return positions(annotation.edit for annotation in gold)


def tally(
    block: Block, annotator: int, outcomes: Sequence[Outcome], changes: Sequence[Edit]
) -> SentenceScore:
    """Count a sentence's outcomes and its positions."""
    marked = marked_positions(block.annotations[annotator])
    tp = fp = fn = 0
    for outcome in outcomes:
        tp, fp, fn = tp + outcome.tp, fp + outcome.fp, fn + outcome.fn
    alarms, negatives = len(positions(changes) - marked), len(block.source) + 1 - len(marked)
    counts = Counts(tp, fp, fn, alarms, negatives, int(not marked), int(not marked and not changes))
    return SentenceScore(annotator, counts, tuple(outcomes), tuple(changes))


class EditScore(NamedTuple):
    """A corpus's score. `total` is the sum of the counts in `sentences`."""

    total: Counts
    sentences: list[SentenceScore]
    beta: float
    signature: str

    @property
    def f(self) -> float:
        return self.total.f(self.beta)

    def statistics(self) -> Sequence[Sequence[float]]:
        """One row of counts for each sentence."""
        return [sentence.counts for sentence in self.sentences]

    def measures(self, totals: Sequence[float]) -> dict[str, float]:
        """The rates for a sum of rows."""
        c = Counts(*map(round, totals))
        return {"precision": c.precision, "recall": c.recall, "f": c.f(self.beta), "tnr": c.tnr}


class EditMetric(ABC):
    """A metric that counts edits, against the annotator who suits the running total best."""

    beta: float

    @abstractmethod
    def signature(self) -> str:
        """The metric's name and settings."""

    @abstractmethod
    def merit(self, tp: int, fp: int, fn: int) -> tuple[float, ...]:
        """Rank running totals. The first annotator with the highest merit is chosen."""

    def choose(self, judged: Iterable[Sequence[SentenceScore]]) -> EditScore:
        """Score a corpus, given each sentence's score against each of its annotators."""
        tp = fp = fn = 0
        sentences = []
        for candidates in judged:
            best = candidates[0]
            if len(candidates) > 1:
                counts = [candidate.counts for candidate in candidates]
                merits = [self.merit(tp + c.tp, fp + c.fp, fn + c.fn) for c in counts]
                best = candidates[merits.index(max(merits))]
            tp, fp, fn = tp + best.counts.tp, fp + best.counts.fp, fn + best.counts.fn
            sentences.append(best)
        total = Counts.total(sentence.counts for sentence in sentences)
        return EditScore(total, sentences, self.beta, self.signature())
