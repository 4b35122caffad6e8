"""Our tokens as the encoder's word pieces, spaced as in the running text that it learned from."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from decoder.lexicon import Lexicon
from gec.errors import InputError

_NO_SPACE_BEFORE = {*".,;:!?)]%-/'", "...", "n't", "'s", "'m", "'d", "'re", "'ve", "'ll"}
_NO_SPACE_AFTER = set("([-/$£€")
_MAX_PIECES = 8
_MAX_LETTERS = 64


class Pieces(NamedTuple):
    """A sentence between its two marks. Token `i` is `numbers[bounds[i]:bounds[i + 1]]`."""

    numbers: np.ndarray
    bounds: np.ndarray

    def sites(self) -> np.ndarray:
        """Two pieces for each site: those on either side of a gap, or a token's first and last."""
        edges = np.column_stack([self.bounds - 1, self.bounds]).ravel()
        return np.column_stack([edges[:-1], edges[1:]])


class Splitter:
    """Splits tokens into pieces. Only the start of a very long token is kept."""

    def __init__(self, path: Path) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(str(path)).compile()
        except Exception as error:  # The library raises the base class.
            raise InputError(f"{path}: not a tokenizer ({error}); download it again") from error
        self._open, self._close = self._tokenizer.encode("").ids
        self._pieces = lru_cache(maxsize=1 << 16)(self._split)

    def sentence(self, tokens: Sequence[str]) -> Pieces:
        """The pieces of a sentence."""
        numbers, bounds = [self._open], [1]
        spaced = quoted = False
        for token in tokens:
            closes = quoted and token == '"'
            quoted ^= token == '"'
            numbers += self._word(token, spaced and not closes)
            bounds.append(len(numbers))
            spaced = token not in _NO_SPACE_AFTER and not (quoted and token == '"')
        return Pieces(np.array([*numbers, self._close]), np.array(bounds))

    def vectors(self, phrases: Iterable[str], lexicon: Lexicon, table: np.ndarray) -> np.ndarray:
        """The mean of each phrase's rows in `table`, centred over the phrases."""
        cased = map(lexicon.usual_case, phrases)
        rows = [[n for word in phrase.split() for n in self._word(word, True)] for phrase in cased]
        vectors = np.array([table[numbers].mean(0) for numbers in rows])
        return vectors - vectors.mean(0)

    def _word(self, token: str, spaced: bool) -> list[int]:
        return self._pieces(" " * (spaced and token not in _NO_SPACE_BEFORE) + token[:_MAX_LETTERS])

    def _split(self, text: str) -> list[int]:
        # A written `<s>` must not become a mark, and the tokenizer refuses lone surrogates.
        text = text.replace("<", "(").encode(errors="replace").decode()
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids[:_MAX_PIECES])
