"""Splitting a score by error type."""

from collections.abc import Iterable, Iterator, Sequence

from decoder.edits import Edit
from gec import progress
from gec.corpora.m2 import UNCORRECTED_TYPES, Annotation, Block
from gec.metrics.options import ERRANT_TYPE, TypeLevel
from gec.metrics.scores import Counts, EditScore, marked_positions, positions

UNTYPED = "(untyped)"


def has_errant_types(gold: Iterable[Block]) -> bool:
    """Tell whether the annotations use ERRANT's names."""
    names = {a.type for block in gold for marked in block.annotations.values() for a in marked}
    return all(ERRANT_TYPE.fullmatch(name) for name in names - {"UNK"})


def retyped(gold: Sequence[Block]) -> list[Block]:
    """Return `gold` with ERRANT's type names from our classifier, in place of its own."""
    names = _classify(
        (block.source, [annotation.edit for annotation in marked])
        for block in progress.track(gold, "Classifying errors")
        for marked in block.annotations.values()
    )

    def retype(annotation: Annotation) -> Annotation:
        name = next(names)
        return annotation._replace(type="UNK" if annotation.type in UNCORRECTED_TYPES else name)

    return [
        block._replace(
            annotations={n: list(map(retype, marked)) for n, marked in block.annotations.items()}
        )
        for block in gold
    ]


def counts_by_type(
    score: EditScore, gold: Sequence[Block], *, classify: bool, level: TypeLevel = TypeLevel.FULL
) -> dict[str, Counts]:
    """Return counts that add up to the score's, with the most frequent type of error first.

    A false positive without a type gets one of ERRANT's with `classify`. Else it takes the type of
    a missed error that it overlaps, or `UNTYPED`. Every type has all the corpus's negatives.
    """
    names = _classify(
        (block.source, [outcome.edit for outcome in sentence.outcomes if outcome.type is None])
        for sentence, block in zip(
            score.sentences, progress.track(gold, "Classifying"), strict=True
        )
    )
    parts: dict[str, list[Counts]] = {}
    for sentence, block in zip(score.sentences, gold, strict=True):
        annotations = block.annotations[sentence.annotator]
        alarms = positions(sentence.changes) - marked_positions(annotations)
        for outcome in sentence.outcomes:
            name = outcome.type
            touched = positions([outcome.edit, *outcome.merged])
            if name is None and classify:
                name = next(names)
            elif name is None:
                missed = (o for o in sentence.outcomes if o.fn and touched & positions([o.edit]))
                name = next((o.type for o in missed), None) or UNTYPED
            counts = Counts(outcome.tp, outcome.fp, outcome.fn, len(alarms & touched))
            alarms -= touched
            parts.setdefault(level.of(name), []).append(counts)
    totals = {
        name: Counts.total(counts)._replace(negatives=score.total.negatives)
        for name, counts in parts.items()
    }
    return dict(sorted(totals.items(), key=lambda item: (-item[1].tp - item[1].fn, item[0])))


def _classify(sentences: Iterable[tuple[Sequence[str], list[Edit]]]) -> Iterator[str]:
    """Yield the type of every edit in turn. The classifier loads only if one is asked for."""
    from gec.error_types import classify_all

    for names in classify_all(sentence for sentence in sentences if sentence[1]):
        yield from names
