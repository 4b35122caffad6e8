"""Sentences and their translation options as flat arrays, so that a whole batch is one call."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice

import numpy as np

from decoder.edits import Edit
from decoder.hashing import mix, word_hashes
from lm.jit import compiled

MAX_WORDS = 3
"""The most words on either side of an option. With its context, a phrase has at most five."""

MARGIN = 2
"""Empty positions before, between and after the sentences, so that no context crosses over."""


class Batch:
    """Sentences laid end to end. Gap `p` lies just before position `p`.

    `tokens[p]` indexes `words`, which holds the options' words too. Word 0 is empty: it fills
    the margins and pads short phrases. Sentence `s` is `tokens[starts[s]:ends[s]]`.
    """

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
        tokens = [0] * MARGIN
        for sentence in sentences:
            tokens += map(self._numbers.__getitem__, sentence)
            tokens += [0] * MARGIN
        self.tokens = np.array(tokens, np.int64)
        lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        self.ends = np.cumsum(lengths + MARGIN)
        self.starts = self.ends - lengths
        self.words = list(self._numbers)
        self.hashes = word_hashes(self.words)
        self.lower_hashes = word_hashes(map(str.lower, self.words))

    def number(self, words: Iterable[str]) -> np.ndarray:
        """The index of each word in `self.words`, which grows to hold new ones."""
        numbers = np.fromiter(map(self._numbers.__getitem__, words), np.int64)
        new = list(islice(self._numbers, len(self.words), None))
        self.words += new
        self.hashes = np.append(self.hashes, word_hashes(new))
        self.lower_hashes = np.append(self.lower_hashes, word_hashes(map(str.lower, new)))
        return numbers

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_numbers": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state)
        numbers = {word: number for number, word in enumerate(self.words)}
        self._numbers = defaultdict(count(len(numbers)).__next__, numbers)

    def sentence_of(self, positions: np.ndarray) -> np.ndarray:
        """The sentence that each position or gap belongs to."""
        return np.searchsorted(self.starts, positions, "right") - 1

    def gaps(self) -> np.ndarray:
        """Every gap: one before each token and one at the end of each sentence."""
        is_gap = self.tokens != 0
        is_gap[self.ends] = True
        return np.flatnonzero(is_gap)

    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """The start and end of every span of up to `MAX_WORDS` tokens, empty ones included."""
        starts = [self.gaps()]
        for length in range(MAX_WORDS):
            starts.append(starts[-1][self.tokens[starts[-1] + length] != 0])
        lengths = np.repeat(np.arange(MAX_WORDS + 1), [len(part) for part in starts])
        start = np.concatenate(starts)
        return start, start + lengths

    def phrases(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The words of each span, padded to `MAX_WORDS` columns."""
        positions = start[:, None] + np.arange(MAX_WORDS)
        return self.tokens[np.where(positions < end[:, None], positions, 0)]

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Lay out one value or row for each token by position, with zeros in the margins."""
        spread = np.zeros((len(self.tokens), *values.shape[1:]), values.dtype)
        spread[self.tokens != 0] = values
        return spread


@dataclass
class Options:
    """Candidate edits, ordered by span. Copying a token is always possible and is not listed.

    `columns` holds whatever is known about each option, by name. The decoder's features are the
    columns that have a weight; each is the change from copying the same span.
    """

    start: np.ndarray
    end: np.ndarray
    target: np.ndarray
    columns: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.start)

    def take(self, rows: np.ndarray) -> "Options":
        """The options at `rows`."""
        columns = {name: column[rows] for name, column in self.columns.items()}
        return Options(self.start[rows], self.end[rows], self.target[rows], columns)

    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """The first option of each distinct span, and for each option, its span among those."""
        is_first = (np.diff(self.start, prepend=-1) | np.diff(self.end, prepend=-1)) != 0
        return np.flatnonzero(is_first), np.cumsum(is_first) - 1

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        """The named columns side by side."""
        return np.stack([self.columns[name] for name in names], axis=1, dtype=np.float32)

    def edits(self, batch: Batch, rows: np.ndarray) -> list[Edit]:
        """The options at `rows` as edits of their own sentences."""
        origin = batch.starts[batch.sentence_of(self.start[rows])]
        spans = (self.start[rows] - origin).tolist(), (self.end[rows] - origin).tolist()
        return [
            Edit(start, end, tuple(batch.words[word] for word in target if word))
            for start, end, target in zip(*spans, self.target[rows].tolist(), strict=True)
        ]

    def among(self, batch: Batch, edits: Sequence[Iterable[Edit]]) -> np.ndarray:
        """Whether each option is one of its sentence's `edits`."""
        wanted = options_for(batch, edits)
        return np.isin(self.identities(batch), wanted.identities(batch))

    def identities(self, batch: Batch) -> np.ndarray:
        """One number for each option, equal for equal edits, and rising with the span."""
        span = self.start * (MAX_WORDS + 1) + (self.end - self.start)
        return span << 36 | phrase_keys(batch.hashes, self.target) & (1 << 36) - 1


def options_for(batch: Batch, edits: Sequence[Iterable[Edit]]) -> Options:
    """Each sentence's `edits` as options, leaving out those that are too long."""
    kept = [
        (origin + start, origin + end, replacement)
        for origin, sentence_edits in zip(batch.starts.tolist(), edits, strict=True)
        for start, end, replacement in sentence_edits
        if max(end - start, len(replacement)) <= MAX_WORDS
    ]
    spans = np.array([row[:2] for row in kept], np.int64).reshape(-1, 2)
    return Options(spans[:, 0], spans[:, 1], number_phrases(batch, [row[2] for row in kept]))


def number_phrases(batch: Batch, phrases: Iterable[Sequence[str]]) -> np.ndarray:
    """The words of each phrase as indices into `batch.words`, padded to `MAX_WORDS` columns."""
    phrases = list(phrases)
    lengths = np.fromiter(map(len, phrases), np.int64)
    numbers = np.zeros((len(phrases), MAX_WORDS), np.int64)
    numbers[np.arange(MAX_WORDS) < lengths[:, None]] = batch.number(chain.from_iterable(phrases))
    return numbers


@compiled
def phrase_keys(hashes: np.ndarray, phrases: np.ndarray) -> np.ndarray:
    """A hash of each padded phrase, from the `hashes` of its words."""
    keys = np.empty(len(phrases), np.int64)
    for row in range(len(phrases)):
        key = hashes[phrases[row, 0]]
        for column in range(1, MAX_WORDS):
            key = mix(key, hashes[phrases[row, column]])
        keys[row] = key
    return keys


def expand(first: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List the ranges `first[i]:last[i]` in full. Return each item's `i`, and the item."""
    sizes = last - first
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (last - np.cumsum(sizes))[owner]
