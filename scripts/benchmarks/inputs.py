"""The texts that several benchmarks use."""

import json
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path

from gec.files import read_lines
from gec.text.sentences import tokenized_sentences


def essays(corpora: Path) -> list[str]:
    """The 3,000 raw essays of W&I train, with the three levels taking turns."""
    files = sorted((corpora / "wi+locness" / "json").glob("*.train.json"))
    lines = chain.from_iterable(zip_longest(*map(read_lines, files)))
    return [json.loads(line)["text"] for line in lines if line]


def plain_sentences(corpora: Path, tokens: int) -> Iterator[str]:
    """Tokenised sentences of the plain texts, which take turns, up to that many `tokens`."""
    texts = map(read_lines, sorted((corpora / "text").glob("*.xz")))
    for line in filter(None, chain.from_iterable(zip_longest(*texts))):
        for sentence in tokenized_sentences(line):
            yield " ".join(sentence)
            tokens -= len(sentence)
        if tokens <= 0:
            return
