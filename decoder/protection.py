"""What no option may touch: addresses, numbers, symbols, names and national spellings."""

import re
from collections.abc import Sequence

import numpy as np

from decoder.batch import Batch, Options
from decoder.lexicon.dialects import are_variants
from decoder.lexicon.words import Lexicon

_EDITABLE = re.compile(r"[A-Za-z]{1,40}|n't|'(?:s|m|d|re|ve|ll)?|[-.,;:!?]|")
_OPENERS = frozenset(("", '"', ".", "!", "?"))
_FUNCTION_RANK = 300


def admits(lexicon: Lexicon, source: Sequence[str], target: Sequence[str]) -> bool:
    """Whether a phrase pair may enter the table."""
    old, new = ([word.lower() for word in side] for side in (source, target))
    return (
        all(map(_EDITABLE.fullmatch, (*source, *target)))
        and all(word in lexicon for word in new)
        and not any(a in lexicon and are_variants(a, b) for a in old for b in new)
    )


class Protection:
    """Which tokens of a batch are protected.

    A capitalised word is taken for a name unless it opens the sentence. A name may move, or lose
    its capital if it is an ordinary word, but is never respelled, inflected or dropped.
    """

    def __init__(self, lexicon: Lexicon, batch: Batch) -> None:
        self._batch = batch
        flags = [_flags(lexicon, word) for word in batch.words[: batch.tokens.max() + 1]]
        self._fixed, capital, self._ordinary, opener = np.array(flags)[batch.tokens].T
        self._name = capital & ~(np.roll(opener, 1) & (self._ordinary | ~np.roll(capital, -1)))

    def changeable(self) -> np.ndarray:
        """Whether each position's token may be changed in any way."""
        return ~self._fixed & (~self._name | self._ordinary)

    def permits(self, options: Options) -> np.ndarray:
        """Which options leave protected tokens alone."""
        batch, fixed, name, ordinary = self._batch, self._fixed, self._name, self._ordinary
        touches = np.cumsum(np.append(0, fixed)), np.cumsum(np.append(0, name))
        allowed = touches[0][options.end] == touches[0][options.start]
        rows = np.flatnonzero(allowed & (touches[1][options.end] > touches[1][options.start]))
        target = options.target[rows]
        for offset in range(target.shape[1]):
            position = np.minimum(options.start[rows] + offset, len(name) - 1)
            word = batch.tokens[position, None]
            same = (target == word).any(1)
            recased = (batch.lower_hashes[target] == batch.lower_hashes[word]).any(1)
            harmed = name[position] & ~same & ~(recased & ordinary[position])
            allowed[rows[harmed & (position < options.end[rows])]] = False
        return allowed


def _flags(lexicon: Lexicon, word: str) -> tuple[bool, bool, bool, bool]:
    fixed = not _EDITABLE.fullmatch(word)
    if not word[:1].isupper():
        return fixed, False, False, word in _OPENERS
    lower = word.lower()
    ordinary = lower in lexicon and lexicon.usual_case(lower) == lower
    function_word = word == "I" or (ordinary and lexicon.rank(lower) < _FUNCTION_RANK)
    return fixed or (len(word) > 1 and not word[1:].islower()), not function_word, ordinary, False
