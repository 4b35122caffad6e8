"""Tokenising the plain text, counting its words, and holding a little of it out."""

import json
from collections import Counter
from pathlib import Path

from gec import progress
from gec.files import read_lines
from gec.parallel import Workers, batched
from gec.text.sentences import tokenized_sentences

_HOLD_OUT_EVERY = 100
_CHUNK_LINES = 10_000


class PlainText:
    """One text, a tokenised sentence a line. No language model sees its held-out lines."""

    def __init__(self, folder: Path) -> None:
        self.train = folder / "train.txt"
        self.held_out = folder / "held_out.txt"
        self._counts = folder / "counts.json"

    def counts(self) -> dict[str, int]:
        """How often each token occurs in the training part."""
        return json.loads(self._counts.read_text("utf-8"))

    def write(self, source: Path, workers: Workers) -> None:
        """Tokenise `source` into this folder."""
        counts: Counter[str] = Counter()
        chunks = workers.map(_tokenize, batched(read_lines(source), _CHUNK_LINES))
        with (
            self.train.open("w", encoding="utf-8", newline="\n") as train,
            self.held_out.open("w", encoding="utf-8", newline="\n") as held_out,
        ):
            for kept, held, chunk_counts in progress.track(chunks, f"Tokenising {source.name}"):
                train.write(kept)
                held_out.write(held)
                counts.update(chunk_counts)
        self._counts.write_text(json.dumps(counts), "utf-8")


def _tokenize(lines: list[str]) -> tuple[str, str, Counter[str]]:
    kept: list[str] = []
    held: list[str] = []
    for number, line in enumerate(lines, 1):
        part = kept if number % _HOLD_OUT_EVERY else held
        part += [" ".join(tokens) + "\n" for tokens in tokenized_sentences(line)]
    text = "".join(kept)
    return text, "".join(held), Counter(text.split())
