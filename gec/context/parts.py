"""A word's embedding is the sum of four rows: the word, its lemma, its form and its shape.

So the network learns agreement once for all plural nouns, and can say something about new words.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from decoder.batch import Options
from decoder.hashing import word_hash
from decoder.lexicon import Lexicon

BEGIN, END, NOTHING = 1, 2, 3  # Row 0 stands for an absent part.
_SHAPES = 4
_FORMS = _SHAPES + 4
_ENDINGS = _FORMS + 504
_WORDS = _ENDINGS + 1536
_DIGIT = re.compile(r"\d")


class WordParts:
    """Maps words to rows of an embedding table with `rows` rows."""

    def __init__(self, lexicon: Lexicon, rows: int) -> None:
        self._lexicon = lexicon
        self._rows = rows
        self._cached = lru_cache(maxsize=1 << 17)(self._parts)

    @staticmethod
    def rows_for(vocabulary: int) -> int:
        """The size of a table in which the `vocabulary` commonest words have their own row."""
        return _WORDS + vocabulary

    def __call__(self, words: Sequence[str]) -> np.ndarray:
        """Four rows for each word, and then for the `BEGIN`, `END` and `NOTHING` marks."""
        marks = [(mark, 0, 0, 0) for mark in (BEGIN, END, NOTHING)]
        return np.array([*map(self._cached, words), *marks], np.int64)

    def _parts(self, word: str) -> tuple[int, int, int, int]:
        lower = word.lower()
        analyses = self._lexicon.analyses(lower)
        ending = lower if lower == "1" else _DIGIT.sub("0", lower)[-3:]
        tags = " ".join(sorted({tag for _, tag in analyses})) or str(lower in self._lexicon)
        shape = 0 if word == lower else 1 if word[1:] == lower[1:] else 2 if word.isupper() else 3
        return (
            self._own_row(lower) or _ENDINGS + word_hash(ending) % (_WORDS - _ENDINGS),
            self._own_row(analyses[0][0]) if analyses else 0,
            _FORMS + word_hash(tags) % (_ENDINGS - _FORMS),
            _SHAPES + shape,
        )

    def _own_row(self, word: str) -> int:
        row = _WORDS + self._lexicon.rank(word)
        return row if _WORDS <= row < self._rows else 0


def edit_rows(options: Options, rows: int) -> np.ndarray:
    """An edit's embedding is the sum of two rows: its exact words, and its pattern."""
    half = rows // 2
    return np.column_stack([options.columns["edit"] % half, half + options.columns["group"] % half])
