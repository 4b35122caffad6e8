"""Parsing a sentence before and after its edits, so that each edit can be typed in context."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from decoder.edits import Edit, apply_edits
from decoder.lexicon import Lexicon
from gec.error_types.rules import error_type
from gec.error_types.tokens import tokens_of
from gec.parallel import batched
from gec.syntax import Parser

Edited = tuple[Sequence[str], Sequence[Edit]]
_BATCH = 512


class Classifier:
    """Gives edits their error types, with a model's own parser and lexicon."""

    def __init__(self, parser: Parser, lexicon: Lexicon) -> None:
        self._parser = parser
        self._lexicon = lexicon

    def classify(self, source: Sequence[str], edits: Sequence[Edit]) -> list[str]:
        """The type of each edit, which may come in any order. One that changes nothing is `UNK`."""
        return self.classify_all([(source, edits)])[0]

    def classify_all(self, sentences: Iterable[Edited]) -> list[list[str]]:
        """`classify` for each (source, edits)."""
        return [
            types for batch in batched(sentences, _BATCH) for types in self._classify_batch(batch)
        ]

    def _classify_batch(self, batch: Sequence[Edited]) -> list[list[str]]:
        texts: list[Sequence[str]] = []
        places = []
        for number, (source, edits) in enumerate(batch):
            for group in _compatible_groups(source, edits):
                texts += source, apply_edits(source, [edits[which] for which in group])
                shift = 0
                for which in group:
                    start, end, replacement = edits[which]
                    places.append((number, which, len(texts) - 2, start + shift))
                    shift += len(replacement) - (end - start)
        parse = self._parser.parse(texts)
        types = [[""] * len(edits) for _, edits in batch]
        for number, which, text, moved in places:
            start, end, replacement = batch[number][1][which]
            old = tokens_of(texts, parse, text, range(start, end))
            new = tokens_of(texts, parse, text + 1, range(moved, moved + len(replacement)))
            types[number][which] = error_type(old, new, self._lexicon)
        return types


def _compatible_groups(source: Sequence[str], edits: Sequence[Edit]) -> Iterator[list[int]]:
    """The edits' numbers in sentence order: together, or one by one if any of them overlap."""
    for edit in edits:
        if not 0 <= edit.start_token <= edit.end_token <= len(source):
            raise ValueError(f"{edit} lies outside a sentence of {len(source)} tokens")
    order = sorted(range(len(edits)), key=lambda which: edits[which][:2])
    if any(edits[a].end_token > edits[b].start_token for a, b in pairwise(order)):
        yield from ([which] for which in order)
    elif order:
        yield order
