"""N-grams as a trie of plain arrays: the form in which models are counted, smoothed and pruned."""

from dataclasses import dataclass, field, fields

import numpy as np

from lm.jit import compiled, inline


def absent(dtype: type) -> np.ndarray:
    """Return the empty array that stands for a column with no values."""
    return np.empty(0, dtype)


@dataclass
class Level:
    """The n-grams of one order, sorted by context and then by word. Columns may be absent.

    `context` and `suffix` are rows of the level below: the n-gram without its last word, and
    without its first. Both always exist. Unigrams have a row for every word, and point to row 0.
    """

    context: np.ndarray
    word: np.ndarray
    suffix: np.ndarray
    count: np.ndarray = field(default_factory=lambda: absent(np.int32))
    weight: np.ndarray = field(default_factory=lambda: absent(np.float32))
    """The mean weight of the texts that the counts come from."""
    kept: np.ndarray = field(default_factory=lambda: absent(np.bool_))
    """Whether the n-gram survives pruning."""
    prob: np.ndarray = field(default_factory=lambda: absent(np.float32))
    backoff: np.ndarray = field(default_factory=lambda: absent(np.float32))
    """Like `prob`, a plain factor and not a logarithm."""

    def __len__(self) -> int:
        return len(self.word)


def unigrams(size: int) -> Level:
    """Return the lowest level for a vocabulary."""
    root = np.zeros(size, np.int32)
    return Level(root, np.arange(size, dtype=np.int32), root)


def select(levels: list[Level], masks: list[np.ndarray]) -> list[Level]:
    """Copy the masked rows. Masks must cover all unigrams, and each row's context and suffix."""
    selected = []
    rows = np.zeros(1, np.int32)
    for level, mask in zip(levels, masks, strict=True):
        columns = (getattr(level, column.name) for column in fields(level))
        part = Level(*(column[mask] if len(column) else column for column in columns))
        part.context, part.suffix = rows[part.context], rows[part.suffix]
        selected.append(part)
        rows = np.cumsum(mask, dtype=np.int32)
        rows -= 1
    return selected


def locate(levels: list[Level], tokens: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each order, return the rows of every token's context and n-gram; -1 if unseen."""
    found = [(np.zeros_like(tokens), tokens)]
    for level in levels[1:]:
        contexts = np.roll(found[-1][1], 1)
        found.append((contexts, find_rows(level.context, level.word, contexts, tokens)))
    return found


@compiled
def find_rows(
    context: np.ndarray, word: np.ndarray, contexts: np.ndarray, words: np.ndarray
) -> np.ndarray:
    """Search a level's columns for each pair of `contexts` and `words`; -1 if it is not there."""
    rows = np.full(len(words), -1, np.int32)
    starts = np.zeros(context[-1] + 2 if len(context) else 1, np.int32)
    for row in range(len(context)):
        starts[context[row] + 1] += 1
    for row in range(1, len(starts)):
        starts[row] += starts[row - 1]
    for i in range(len(words)):
        if 0 <= contexts[i] < len(starts) - 1:
            low, high = starts[contexts[i]], starts[contexts[i] + 1]
            row = low + np.searchsorted(word[low:high], words[i])
            if row < high and word[row] == words[i]:
                rows[i] = row
    return rows


@inline
def run_end(values: np.ndarray, start: int) -> int:
    """Return where the run of equal values that begins at `start` stops."""
    end = start + 1
    while end < len(values) and values[end] == values[start]:
        end += 1
    return end
