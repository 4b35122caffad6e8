"""Scoring with a KenLM binary, through the `kenlm` extra."""

import os
from collections.abc import Sequence
from os import PathLike

import numpy as np

from lm.arpa_writer import escape
from lm.errors import LmError
from lm.query import LOG_ZERO
from lm.scoring import Scorer, TokenScores

MAGIC = b"mmap lm "


class KenLM(Scorer):
    """A model made by KenLM's `build_binary`, mapped lazily. It scores, but cannot decode."""

    def __init__(self, path: str | PathLike[str]) -> None:
        try:
            import kenlm
        except ImportError as error:
            raise LmError(
                f"{path}: a KenLM binary needs the kenlm package; run `pip install kenlm`, "
                "or use the model's ARPA file"
            ) from error
        config = kenlm.Config()
        config.load_method, config.show_progress = kenlm.LoadMethod.LAZY, False
        try:
            self._model = kenlm.Model(os.fsencode(path), config)
        except (OSError, UnicodeError) as error:
            # The first line names a place in KenLM's source, and the last says what is wrong.
            reason = str(error.__cause__ or error).strip().rpartition("\n")[2]
            raise LmError(
                f"{path}: KenLM cannot read it ({reason}); copy or build it again"
            ) from error
        self.order = self._model.order

    def score_tokens(self, lines: Sequence[str]) -> TokenScores:
        starts: list[int] = []
        rows: list[tuple[float, int, bool]] = []
        for line in lines:
            starts.append(len(rows))
            rows += self._model.full_scores(escape(line).encode("utf-8", "replace"))
        logprobs, _, unknown = np.array(rows).reshape(-1, 3).T
        return TokenScores(np.maximum(logprobs, LOG_ZERO), unknown > 0, np.array(starts, np.int64))
