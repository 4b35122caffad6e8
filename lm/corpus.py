"""Training texts as one array of word numbers over a fixed lexicon."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lm.errors import LmError
from lm.progress import Progress
from lm.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary, batches

MAX_TOKENS = (1 << 31) - 1
MAX_DEV_CHARACTERS = 10_000_000


class Corpus(NamedTuple):
    """Sentences from BEGIN to END, one after another. Text `i` stops before `tokens[ends[i]]`."""

    vocabulary: Vocabulary
    tokens: np.ndarray
    ends: np.ndarray


def read_corpus(texts: Iterable[Iterable[str]], progress: Progress) -> Corpus:
    """Read each text once, numbering words as they come."""
    vocabulary = Vocabulary.of([])
    tokens, ends = bytearray(), []
    for text in texts:
        for batch in batches(text):
            tokens += vocabulary.encode(batch, grow=True).data
            if len(tokens) // 4 > MAX_TOKENS:
                raise LmError(f"the text is over the limit of {MAX_TOKENS:,} tokens")
            progress("Reading tokens", len(tokens) // 4, None)
        ends.append(len(tokens) // 4)
    if vocabulary.size == FIRST_WORD:
        raise LmError("the training text has no words")
    return Corpus(vocabulary, np.frombuffer(tokens, np.int32), np.array(ends))


def read_dev(lines: Iterable[str]) -> list[str]:
    """Read held-out text, which stays in memory."""
    dev: list[str] = []
    characters = 0
    for batch in batches(lines):
        dev += batch
        characters += sum(map(len, batch)) + len(batch)
        if characters > MAX_DEV_CHARACTERS:
            raise LmError(
                f"the dev text is over the limit of {MAX_DEV_CHARACTERS:,} characters; "
                "a few thousand sentences are enough"
            )
    if not any(map(str.strip, dev)):
        raise LmError("the dev text has no words")
    return dev


def fix_lexicon(
    corpus: Corpus, size: int | None, min_count: int, listed: list[str] | None
) -> Corpus:
    """Renumber words by falling frequency. Those outside the lexicon become UNKNOWN.

    A word must pass every test that is given. A listed word that the text lacks has count zero,
    and is kept unless `size` or a `min_count` above one rules it out.
    """
    seen = corpus.vocabulary
    if listed is None:
        candidates = np.arange(FIRST_WORD, seen.size)
    else:
        candidates = np.unique(seen.encode(listed, grow=True))
        candidates = candidates[candidates >= FIRST_WORD]
    counts = np.zeros(seen.size, np.int64)
    np.add.at(counts, corpus.tokens, 1)
    if min_count > 1:
        candidates = candidates[counts[candidates] >= min_count]
    kept = candidates[np.argsort(-counts[candidates], kind="stable")][:size]
    if not len(kept):
        raise LmError("no word is left in the lexicon; loosen its limits")
    numbers = np.full(seen.size, UNKNOWN, np.int32)
    numbers[:FIRST_WORD] = np.arange(FIRST_WORD)
    numbers[kept] = np.arange(FIRST_WORD, FIRST_WORD + len(kept))
    words = seen.words()
    vocabulary = Vocabulary.of(words[word] for word in kept.tolist())
    return Corpus(vocabulary, numbers[corpus.tokens], corpus.ends)
