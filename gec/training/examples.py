"""Training sentences with their reference edits, and how they are split and stored."""

import json
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from decoder.edits import Edit, apply_edits
from decoder.hashing import word_hash
from gec.corpora.pair import Pair


class Example(NamedTuple):
    """A sentence with the edits of each of its corrections. Training learns from the first."""

    source: tuple[str, ...]
    references: tuple[tuple[Edit, ...], ...]
    document: str

    @classmethod
    def of(cls, pair: Pair) -> "Example":
        """The example whose one correction is `pair`."""
        return cls(pair.source, (pair.edits,), pair.document)

    def pair(self) -> Pair:
        """The sentence with its first correction."""
        return Pair(self.source, apply_edits(self.source, self.references[0]), self.references[0])

    def targets(self) -> list[tuple[str, ...]]:
        """The corrected sentences."""
        return [apply_edits(self.source, edits) for edits in self.references]

    def is_held_out(self, share: float) -> bool:
        """Whether the essay is in the fixed `share` of its corpus that nothing is trained on."""
        return self._place() % 1000 < share * 1000

    def fold(self, folds: int) -> int:
        """The essay's part in cross-fitting."""
        return self._place() // 1000 % folds

    def _place(self) -> int:
        return word_hash(self.document or " ".join(self.source))


def examples_of(pairs: Iterable[Pair]) -> Iterator[Example]:
    """Gather the consecutive corrections of each sentence."""
    for (source, document), group in groupby(pairs, lambda pair: (pair.source, pair.document)):
        yield Example(source, tuple(pair.edits for pair in group), document)


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    """Write one JSON array a line."""
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(example) + "\n" for example in examples)


def read_examples(path: Path) -> Iterator[Example]:
    """Read what `write_examples` wrote."""
    with path.open(encoding="utf-8") as stream:
        for source, references, document in map(json.loads, stream):
            yield Example(
                tuple(map(sys.intern, source)),
                tuple(tuple(Edit(a, b, tuple(new)) for a, b, new in edits) for edits in references),
                sys.intern(document),
            )
