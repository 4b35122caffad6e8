"""A trained model: its vocabulary and its query tables."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from lm import query, storage
from lm.arpa_writer import arpa_text
from lm.errors import LmError
from lm.ngrams import Level
from lm.packing import MAX_BITS, MIN_BITS, pack
from lm.progress import Progress, silent
from lm.scoring import Scorer, TokenScores, score_all
from lm.vocabulary import BEGIN, END, UNKNOWN, Vocabulary, read_only

MAX_ORDER = 32


def check_shape(order: int, bits: int) -> None:
    """Refuse an order or a precision that the tables cannot hold."""
    if not 1 <= order <= MAX_ORDER:
        raise LmError(f"the order must be from 1 to {MAX_ORDER}, not {order}")
    if not MIN_BITS <= bits <= MAX_BITS:
        raise LmError(f"the number of bits must be from {MIN_BITS} to {MAX_BITS}, not {bits}")


class Model(Scorer):
    """A back-off n-gram model. Pass `tables` and a state to `lm.query.score`.

    `counts` holds the number of n-grams of each order, and `info` says how they were estimated.
    """

    null_state = query.NULL_STATE
    unknown_id = UNKNOWN
    end_id = END

    def __init__(self, header: dict[str, Any], arrays: Sequence[np.ndarray], name: str) -> None:
        self._header, self._name = header, name
        self._arrays = [read_only(array) for array in arrays]
        self.tables, text, offsets, slots = self._arrays
        self.vocabulary = Vocabulary(text, offsets, slots, len(offsets) - 1)
        self.counts: list[int] = header["counts"]
        self.info: dict[str, Any] = header["info"]
        self.order = len(self.counts)
        self.begin_state: int = header["begin_state"]

    @classmethod
    def build(
        cls,
        vocabulary: Vocabulary,
        levels: list[Level],
        bits: int,
        info: dict[str, Any],
        progress: Progress,
    ) -> "Model":
        """Pack smoothed n-grams, emptying `levels`."""
        counts = [len(level) for level in levels]
        tables = read_only(pack(levels, bits, progress))
        arrays = [tables, vocabulary.text, vocabulary.offsets, vocabulary.slots]
        header = {
            "counts": counts,
            "info": {**info, "bits": bits},
            "begin_state": query.score(tables, query.NULL_STATE, BEGIN)[1],
            "checksum": storage.checksum(arrays),
        }
        return cls(header, arrays, "the model")

    @classmethod
    def open(cls, path: str | PathLike[str]) -> "Model":
        """Map a saved model, in the same time at any size. `verify` checks the rest of it."""
        header, arrays = storage.read(Path(path), (np.uint32, np.uint8, np.uint32, np.uint32))
        try:
            return cls(header, arrays, str(path))
        except (KeyError, TypeError) as error:
            raise storage.damaged(path) from error

    def save(self, path: str | PathLike[str], progress: Progress | None = None) -> None:
        """Write the model as one file, whole or not at all. The suffix `.arpa` asks for ARPA."""
        with storage.writing(Path(path)) as stream:
            if Path(path).suffix.lower() == ".arpa":
                stream.writelines(map(str.encode, self.arpa(progress)))
            else:
                storage.write(stream, self._header, self._arrays)

    def arpa(self, progress: Progress | None = None) -> Iterator[str]:
        """Yield the text of the model's ARPA file in pieces, each of whole lines."""
        self.verify()
        return arpa_text(self.tables, self.counts, self.words(), progress or silent)

    def verify(self) -> None:
        """Read the whole model, and raise LmError if any of it has changed."""
        if storage.checksum(self._arrays) != self._header.get("checksum"):
            raise storage.damaged(self._name)

    @cached_property
    def file_bytes(self) -> int:
        """The size of the saved model."""
        return storage.file_bytes(self._header, self._arrays)

    def ids(self, words: Sequence[str]) -> np.ndarray:
        """Return the words' numbers as int32, with `unknown_id` for those outside the lexicon."""
        return self.vocabulary.ids(words)

    def score_tokens(self, lines: Sequence[str]) -> TokenScores:
        return TokenScores(*score_all(self.tables, self.order, self.vocabulary.encode(lines)))

    def words(self) -> list[str]:
        """Return the words by number. The first three are `<unk>`, `<s>` and `</s>`."""
        return self.vocabulary.words()
