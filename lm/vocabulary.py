"""Words and their numbers, held in plain arrays so that a model file can be mapped as it is."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat

import numpy as np

from lm.errors import LmError
from lm.jit import compiled, inline, kernel
from lm.prefetch import prefetch

UNKNOWN, BEGIN, END = 0, 1, 2
MARKERS = ("<unk>", "<s>", "</s>")
"""The names of the first three numbers. No text maps to them: a typed `<s>` is an ordinary word."""

FIRST_WORD = len(MARKERS)
MAX_TEXT_BYTES = (1 << 31) - 1
_BATCH_CHARACTERS = 1 << 16
_HASH_START = 0x811C9DC5
_PADDING = 16
_SPACES = np.array([bytes([byte]).isspace() for byte in range(256)], np.uint8)


@dataclass
class Vocabulary:
    """Word `i` is `text[offsets[i]:offsets[i + 1]]`. `slots` is a hash table, with 0 for empty."""

    text: np.ndarray
    offsets: np.ndarray
    slots: np.ndarray
    size: int

    @classmethod
    def of(cls, words: Iterable[str]) -> "Vocabulary":
        """Number distinct `words` in order, after the markers."""
        text, offsets = _concatenate([*MARKERS, *words])
        size = len(offsets) - 1
        return cls(text, offsets, _index(text, offsets, size, size + size // 2), size)

    def words(self) -> list[str]:
        """Return every word by number, starting with the markers."""
        text, offsets = self.text.tobytes(), self.offsets[: self.size + 1].tolist()
        spans = map(slice, offsets, offsets[1:])
        return [text[span].decode("utf-8", "replace") for span in spans]

    def ids(self, words: Sequence[str]) -> np.ndarray:
        """Return the number of each word, or UNKNOWN."""
        return _look_up(*self._frozen(), *_concatenate(words))

    def encode(self, lines: Sequence[str], *, grow: bool = False) -> np.ndarray:
        """Split lines at ASCII white space into numbers, with BEGIN and END around each line.

        With `grow`, new words are added. Otherwise they become UNKNOWN.
        """
        joined = "\n".join([*lines, ""])
        if joined.count("\n") != len(lines):
            joined = "\n".join([*(line.replace("\n", " ") for line in lines), ""])
        data = np.frombuffer(joined.encode("utf-8", "replace") + b" " * _PADDING, np.uint8)
        tokens, starts, ends = _split(*self._frozen(), data, len(lines))
        if grow:
            self._reserve(len(starts), int((ends - starts).sum()))
            tokens[tokens == UNKNOWN], self.size = _add(
                self.text, self.offsets, self.slots, self.size, data, starts, ends
            )
        return tokens

    def _frozen(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return read_only(self.text), read_only(self.offsets), read_only(self.slots)

    def _reserve(self, words: int, text_bytes: int) -> None:
        words, text_bytes = words + self.size, text_bytes + int(self.offsets[self.size])
        if text_bytes > MAX_TEXT_BYTES:
            raise LmError("the distinct words take more than the limit of 2 GB; is this text?")
        if text_bytes > len(self.text):
            self.text = np.pad(self.text, (0, text_bytes))
        if words >= len(self.offsets):
            self.offsets = np.pad(self.offsets, (0, words))
            self.slots = _index(self.text, self.offsets, self.size, 2 * len(self.offsets))


def batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """Group lines into lists that are small enough to encode at once."""
    if isinstance(lines, str):
        raise LmError("expected a list of lines, but got one string")
    batch: list[str] = []
    characters = 0
    for line in lines:
        batch.append(line)
        characters += len(line) + 1
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def read_only(array: np.ndarray) -> np.ndarray:
    """View an array as a mapped file would give it, so that Numba compiles one version."""
    view = array.view()
    view.flags.writeable = False
    return view


def _concatenate(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    encoded = list(map(str.encode, words, repeat("utf-8"), repeat("replace")))
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.uint32)
    return np.frombuffer(bytearray(b"".join(encoded)), np.uint8), offsets


@inline
def _mix(code: int, byte: int) -> int:
    return (code ^ np.int64(byte).item()) * 0x01000193 & 0xFFFFFFFF


@inline
def _hash(data: np.ndarray, start: int, end: int) -> int:
    code = _HASH_START
    for at in range(start, end):
        code = _mix(code, data[at])
    return code


@inline
def _home(code: int, slots: int) -> int:
    return (code * 0x61C88647 & 0xFFFFFFFF) * slots >> 32


@inline
def _probe(
    text: np.ndarray,
    offsets: np.ndarray,
    slots: np.ndarray,
    code: int,
    data: np.ndarray,
    start: int,
    end: int,
) -> tuple[int, int]:
    """Return the number of `data[start:end]` and its slot, or UNKNOWN and a free slot."""
    slot = _home(code, len(slots))
    for _ in range(len(slots)):
        word = np.int64(slots[np.uint64(slot)])
        if word == UNKNOWN or word >= len(offsets) - 1:
            break
        first, last = np.int64(offsets[word]), np.int64(offsets[word + 1])
        if last - first == end - start and last <= len(text):
            same = 0
            while start + same < end and (
                text[np.uint64(first + same)] == data[np.uint64(start + same)]
            ):
                same += 1
            if start + same == end:
                return word.item(), slot
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return UNKNOWN, slot


@compiled
def _index(text: np.ndarray, offsets: np.ndarray, size: int, capacity: int) -> np.ndarray:
    slots = np.zeros(capacity, np.uint32)
    for word in range(FIRST_WORD, size):
        start, end = np.int64(offsets[word]).item(), np.int64(offsets[word + 1]).item()
        slots[_probe(text, offsets, slots, _hash(text, start, end), text, start, end)[1]] = word
    return slots


@compiled
def _look_up(
    text: np.ndarray, offsets: np.ndarray, slots: np.ndarray, data: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    ids = np.empty(len(bounds) - 1, np.int32)
    for i in range(len(ids)):
        start, end = np.int64(bounds[i]).item(), np.int64(bounds[i + 1]).item()
        ids[i] = _probe(text, offsets, slots, _hash(data, start, end), data, start, end)[0]
    return ids


@inline
def _head(data: np.ndarray, start: int, length: int) -> int:
    """Return up to 7 bytes as one number. This compiles to one load, of 8 bytes."""
    value = 0
    for i in range(8):
        value |= np.int64(data[np.uint64(start) + np.uint64(i)]).item() << 8 * i
    return value & (1 << 8 * min(max(length, 0), 7)) - 1


@compiled
def _split(
    text: np.ndarray, offsets: np.ndarray, slots: np.ndarray, data: np.ndarray, lines: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Encode padded lines that each end in LF. Also return where unknown words start and end."""
    most = len(data) // 2 + 1
    starts, ends, codes = (
        np.empty(most, np.int64),
        np.empty(most, np.int64),
        np.empty(most, np.uint32),
    )
    line_ends = np.empty(lines + 1, np.int64)
    words = _find_words(data, starts, ends, codes, line_ends)
    # Most words sit in their home slots. Loops of their own overlap the cache misses.
    guesses = np.empty(words, np.uint32)
    for i in range(words):
        guesses[i] = slots[np.uint64(_home(np.int64(codes[i]).item(), len(slots)))]
    for word in guesses:
        prefetch(text, 8 * np.int64(offsets[min(word, np.uint32(len(offsets) - 1))]).item())
    tokens = np.empty(words + 2 * lines, np.int32)
    first = unknown = 0
    for line in range(lines):
        tokens[first + 2 * line], tokens[line_ends[line] + 2 * line + 1] = BEGIN, END
        for i in range(first, line_ends[line]):
            start, end, word = starts[i].item(), ends[i].item(), np.int64(guesses[i]).item()
            if not _is_short_word(text, offsets, word, data, start, end - start):
                word = _probe(text, offsets, slots, np.int64(codes[i]).item(), data, start, end)[0]
                starts[unknown], ends[unknown] = start, end
                unknown += word == UNKNOWN
            tokens[i + 2 * line + 1] = word
        first = line_ends[line]
    return tokens, starts[:unknown], ends[:unknown]


@kernel
def _find_words(
    data: np.ndarray, starts: np.ndarray, ends: np.ndarray, codes: np.ndarray, line_ends: np.ndarray
) -> int:
    """Delimit and hash the words, with no branch that depends on their lengths."""
    words = start = line = 0
    code = _HASH_START
    for at, byte in enumerate(data):
        slot = np.uint64(words)
        starts[slot], ends[slot], codes[slot] = start, at, code
        space = np.int64(_SPACES[byte]).item()
        words += space & (at > start)
        start += at + 1 - start & -space
        code = _mix(code, byte) & space - 1 | _HASH_START & -space
        if byte == 10:
            line_ends[line] = words
            line += 1
    return words


@inline
def _is_short_word(
    text: np.ndarray, offsets: np.ndarray, word: int, data: np.ndarray, start: int, length: int
) -> bool:
    if not FIRST_WORD <= word < len(offsets) - 1:
        return False
    first = np.int64(offsets[word]).item()
    return (
        length <= 14
        and first + _PADDING <= len(text)
        and np.int64(offsets[word + 1]) - first == length
        and _head(text, first, length) == _head(data, start, length)
        and _head(text, first + 7, length - 7) == _head(data, start + 7, length - 7)
    )


@compiled
def _add(
    text: np.ndarray,
    offsets: np.ndarray,
    slots: np.ndarray,
    size: int,
    data: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
) -> tuple[np.ndarray, int]:
    ids = np.empty(len(starts), np.int32)
    for i in range(len(ids)):
        start, end = starts[i], ends[i]
        word, slot = _probe(text, offsets, slots, _hash(data, start, end), data, start, end)
        if word == UNKNOWN:
            slots[slot] = word = size
            size += 1
            offsets[size] = offsets[word] + (end - start)
            for at in range(end - start):
                text[offsets[word] + at] = data[start + at]
        ids[i] = word
    return ids, size
