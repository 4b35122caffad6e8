"""Counting n-grams in linear time, with no hashing and no comparisons.

Take the occurrences of all (n-1)-grams in sorted order, step each one word to the left, and deal
them out by that word. The result is the occurrences of all n-grams, again in sorted order.
"""

import numpy as np

from lm.corpus import Corpus
from lm.jit import compiled
from lm.ngrams import Level, unigrams
from lm.progress import Progress
from lm.vocabulary import BEGIN, END


def count_ngrams(
    corpus: Corpus, order: int, progress: Progress, *, by_text: bool = False
) -> tuple[list[Level], list[np.ndarray]]:
    """Count every order. With `by_text`, also list the text of each occurrence, row by row."""
    tokens, size = corpus.tokens, corpus.vocabulary.size
    level = unigrams(size)
    level.count = np.zeros(size, np.int32)
    np.add.at(level.count, tokens, np.int32(1))
    starts = np.cumsum(level.count, dtype=np.int32) - level.count
    positions = _sort_by_word(tokens, starts.copy())
    first_word = level.word
    levels, sources = [level], []
    if by_text:
        numbers = np.arange(len(corpus.ends), dtype=np.min_scalar_type(len(corpus.ends)))
        text_at = np.repeat(numbers, np.diff(corpus.ends, prepend=0))
        sources.append(text_at[positions])
    for done in range(1, order):
        progress("Counting n-grams", done, order)
        ends = starts.copy()
        positions, suffixes = _extend_left(tokens, positions, level.count, ends)
        first, suffix, count = _group(positions, suffixes, starts, ends)
        del suffixes
        positions = positions[: count.sum()]
        context = _contexts(first, suffix, first_word, level.context, level.suffix)
        level, first_word = Level(context, level.word[suffix], suffix, count), first
        levels.append(level)
        if by_text:
            sources.append(text_at[positions])
    return levels, sources


@compiled
def _sort_by_word(tokens: np.ndarray, cursors: np.ndarray) -> np.ndarray:
    positions = np.empty(len(tokens), np.int32)
    for at, word in enumerate(tokens):
        positions[cursors[word]] = at
        cursors[word] += 1
    return positions


@compiled
def _extend_left(
    tokens: np.ndarray, positions: np.ndarray, counts: np.ndarray, cursors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Deal occurrences out by the word before them, noting the row that each came from."""
    # A loop of its own lets the processor overlap these cache misses.
    before = np.empty(len(positions), np.int32)
    for i, at in enumerate(positions):
        before[i] = tokens[at - 1]
    extended, suffixes = np.empty(len(tokens), np.int32), np.empty(len(tokens), np.int32)
    i = 0
    for row, count in enumerate(counts):
        for _ in range(count):
            word = before[i]
            if word != END:
                extended[cursors[word]], suffixes[cursors[word]] = positions[i] - 1, row
                cursors[word] += 1
            i += 1
    return extended, suffixes


@compiled
def _group(
    positions: np.ndarray, suffixes: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each n-gram's first word, suffix and count, and close the gaps in `positions`."""
    rows = 0
    for word in range(len(starts)):
        for i in range(starts[word], ends[word]):
            rows += i == starts[word] or suffixes[i] != suffixes[i - 1]
    first, suffix = np.empty(rows, np.int32), np.empty(rows, np.int32)
    count = np.zeros(rows, np.int32)
    row, filled = -1, 0
    for word in range(len(starts)):
        for i in range(starts[word], ends[word]):
            row += i == starts[word] or suffixes[i] != suffixes[i - 1]
            first[row], suffix[row] = word, suffixes[i]
            count[row] += 1
            positions[filled] = positions[i]
            filled += 1
    return first, suffix, count


@compiled
def _contexts(
    first: np.ndarray,
    suffix: np.ndarray,
    lower_first: np.ndarray,
    lower_context: np.ndarray,
    lower_suffix: np.ndarray,
) -> np.ndarray:
    """Find each context as the first word plus the suffix's context. Both sides are sorted."""
    context = np.empty(len(first), np.int32)
    for i in range(len(first)):
        context[i] = lower_context[suffix[i]]
    row = 0
    for i in range(len(first)):
        while lower_first[row] != first[i] or lower_suffix[row] != context[i]:
            row += 1
        context[i] = row
    return context


def opening_rows(levels: list[Level]) -> list[slice]:
    """For each order, return the rows of the n-grams that start a sentence."""
    spans = [slice(BEGIN, BEGIN + 1)]
    for level in levels[1:]:
        bounds = np.array([spans[-1].start, spans[-1].stop], np.int32)
        spans.append(slice(*level.context.searchsorted(bounds)))
    return spans
