"""Packing smoothed n-grams into the tables that `lm.query` describes and reads."""

import math
from collections.abc import Sequence

import numpy as np

from lm import query
from lm.errors import LmError
from lm.jit import compiled, inline
from lm.ngrams import Level
from lm.progress import Progress
from lm.query import BLOCK, HEADER, bucket_of, field

MIN_BITS, MAX_BITS = 4, 32
_UNIGRAM_BITS = 16
_PADDING = 2
_CHUNK = 1 << 20


def pack(levels: list[Level], bits: int, progress: Progress) -> np.ndarray:
    """Build the tables, with `bits` for each number. Empties `levels`, to save memory."""
    flags = _context_flags(levels)
    sizes = [len(level) for level in levels]
    contexts = [sizes[0], *(int(np.count_nonzero(flag)) for flag in flags[1:])]
    capacity = packed_bytes(sizes, contexts, bits, boundary_bits=32) // 4
    if capacity >> 32:
        raise LmError("the model is over the limit of 16 GB; prune it or lower the order")
    tables = np.zeros(capacity, np.uint32)
    used = HEADER * (len(sizes) + 1)
    numbers = np.zeros(1, np.int32)
    for order, flag in enumerate(flags, 1):
        progress("Packing", sum(sizes[: order - 1]), sum(sizes))
        level = levels.pop(0)
        header = tables[order * HEADER : (order + 1) * HEADER]
        buckets, word_bits, link_bits, number_bits = _shape(order, sizes, contexts, bits)
        header[[query.BUCKETS, query.WORD_BITS, query.LINK_BITS]] = buckets, word_bits, link_bits
        links = numbers[level.suffix[flag]] if order > 1 else level.suffix
        if order == 1:
            places = numbers = level.word
            words, rows = flag.astype(np.int32), np.ones_like(flag)
        else:
            header[query.DIRECTORY] = used
            words, rows = level.word, flag
            places, numbers, used = _fill_buckets(
                tables, order, numbers[level.context], words, flag
            )

        header[query.ENTRIES] = used
        start, width = used << 5, word_bits + number_bits
        _write(tables, start, width, places, words, level.prob, order, query.PROB, number_bits)
        header[query.CONTEXTS] = used = used + _words(len(level) * width)
        if order < len(sizes):
            start, width = used << 5, link_bits + number_bits
            backoff = level.backoff[rows]
            _write(
                tables,
                start,
                width,
                numbers[rows],
                links,
                backoff,
                order,
                query.BACKOFF,
                number_bits,
            )
            used += _words(len(links) * width)
    return tables[: used + _PADDING]


def packed_bytes(
    sizes: Sequence[int], contexts: Sequence[int], bits: int, boundary_bits: int | None = None
) -> int:
    """Estimate the size of the tables from each order's numbers of n-grams and contexts.

    Only the width of a directory boundary depends on the data; 32 gives an upper bound.
    """
    contexts = [sizes[0], *contexts[1:]]
    words = HEADER * (len(sizes) + 1) + _PADDING
    for order, counts in enumerate(zip(sizes, contexts, strict=True), 1):
        buckets, word_bits, link_bits, number_bits = _shape(order, sizes, contexts, bits)
        words += _words(counts[0] * (word_bits + number_bits))
        words += _words(counts[1] * (link_bits + number_bits))
        if buckets:
            means = (BLOCK * count / buckets for count in counts)
            width = boundary_bits or sum(int(m + 5 * math.sqrt(m)).bit_length() for m in means)
            words += _directory_words(buckets, width)
    return 4 * words


def _shape(
    order: int, sizes: Sequence[int], contexts: Sequence[int], bits: int
) -> tuple[int, int, int, int]:
    """Return an order's number of buckets, and its widths of a word, a link and a number."""
    if order == 1:
        return 0, 1, 0, max(bits, _UNIGRAM_BITS)
    shorter = contexts[order - 2]
    buckets = max(shorter, sizes[order - 1] // _bucket_load(bits), 1)
    return buckets, (sizes[0] - 1).bit_length(), max(shorter - 1, 0).bit_length(), bits


def _bucket_load(bits: int) -> int:
    """Return the mean entries in a bucket, at most. Quantised models favour size over speed."""
    return 5 if bits <= 16 else 2


def _words(bits: int) -> int:
    return (bits + 31) // 32


def _directory_words(buckets: int, width: int) -> int:
    return -(-buckets // BLOCK) * (2 + _words((BLOCK + 1) * width))


def _context_flags(levels: list[Level]) -> list[np.ndarray]:
    """Mark the n-grams that can affect a later word. All others are left out of states."""
    flags = [np.zeros(len(levels[-1]), np.bool_)]
    for level, longer in zip(levels[-2::-1], levels[:0:-1], strict=True):
        flag = level.backoff != 1
        flag[longer.context] = True
        flag[longer.suffix[flags[0]]] = True
        flags.insert(0, flag)
    return flags


def _fill_buckets(
    tables: np.ndarray, order: int, contexts: np.ndarray, words: np.ndarray, flags: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """Write the directory. Return each row's entry and context number, and the directory's end."""
    buckets = field(tables, order, query.BUCKETS)
    bounds = np.zeros((-(-buckets // BLOCK) * BLOCK + 1, 2), np.int32)
    ranks = _deal(contexts, words, flags, buckets, bounds)
    widths = [int(most).bit_length() for most in np.diff(bounds[::BLOCK], axis=0).max(axis=0)]
    if sum(widths) > 32:
        raise LmError("too many n-grams share a hash bucket; change the lexicon")
    tables[order * HEADER + query.ENTRY_COUNT_BITS] = widths[0]
    tables[order * HEADER + query.CONTEXT_COUNT_BITS] = widths[1]
    _write_directory(tables, order, bounds)
    _number_rows(contexts, ranks, flags, bounds)
    end = field(tables, order, query.DIRECTORY) + _directory_words(buckets, sum(widths))
    return ranks, contexts, end


@compiled
def _deal(
    contexts: np.ndarray, words: np.ndarray, flags: np.ndarray, buckets: int, bounds: np.ndarray
) -> np.ndarray:
    """Turn `contexts` into buckets, and sum up the entries and contexts before each bucket.

    Return each row's rank among the contexts in its bucket, or among the other entries.
    """
    ranks = np.empty(len(words), np.int32)
    for row in range(len(words)):
        bucket = bucket_of(np.int64(contexts[row]).item(), np.int64(words[row]).item(), buckets)
        kind = 1 if flags[row] else 0
        contexts[row], ranks[row] = bucket, bounds[bucket + 1, kind]
        bounds[bucket + 1, kind] += 1
    for bucket in range(1, len(bounds)):
        bounds[bucket, 0] += bounds[bucket - 1, 0] + bounds[bucket, 1]
        bounds[bucket, 1] += bounds[bucket - 1, 1]
    return ranks


@compiled
def _number_rows(
    buckets: np.ndarray, ranks: np.ndarray, flags: np.ndarray, bounds: np.ndarray
) -> None:
    """Turn `ranks` into entry numbers, and `buckets` into context numbers where flagged."""
    for row in range(len(ranks)):
        bucket, rank = buckets[row], ranks[row]
        from_end = bounds[bucket + 1, 0] - 1 - rank
        ranks[row] = bounds[bucket, 0] + rank if flags[row] else from_end
        buckets[row] = bounds[bucket, 1] + rank


@inline
def _put(tables: np.ndarray, bit: int, value: int) -> None:
    shifted = np.int64(value).item() << (bit & 31)
    tables[bit >> 5] |= shifted & 0xFFFFFFFF
    tables[(bit >> 5) + 1] |= shifted >> 32


@compiled
def _write_directory(tables: np.ndarray, order: int, bounds: np.ndarray) -> None:
    entry_bits = field(tables, order, query.ENTRY_COUNT_BITS)
    width = entry_bits + field(tables, order, query.CONTEXT_COUNT_BITS)
    for first in range(0, len(bounds) - 1, BLOCK):
        block, bit = query.boundary_bits(tables, order, first)
        tables[block >> 5], tables[(block >> 5) + 1] = bounds[first, 0], bounds[first, 1]
        for i in range(1, BLOCK + 1):
            entries = np.int64(bounds[first + i, 0] - bounds[first, 0])
            contexts = np.int64(bounds[first + i, 1] - bounds[first, 1])
            _put(tables, bit + i * width, entries | contexts << entry_bits)


def _write(
    tables: np.ndarray,
    start: int,
    width: int,
    places: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    order: int,
    name: int,
    bits: int,
) -> None:
    """Write records of a key and a value, the value's logarithm rounded to evenly spaced codes."""
    low = np.log10(values.min(where=values > 0, initial=1))
    high = np.log10(values.max(initial=1))
    step = np.nextafter(np.float32((high - low) / (2**bits - 2)), np.float32(0))
    step = max(step, np.float32(1e-12))
    at = order * HEADER + name
    tables[at : at + 3] = bits, low.view(np.uint32), step.view(np.uint32)
    for first in range(0, len(values), _CHUNK):
        part = slice(first, first + _CHUNK)
        with np.errstate(divide="ignore"):
            codes = np.rint((np.log10(values[part]).astype(np.float64) - low) / step) + 1
        codes = np.where(values[part] > 0, codes.clip(1, 2**bits - 1), 0).astype(np.uint32)
        _put_records(tables, start, width, width - bits, places[part], keys[part], codes)


@compiled
def _put_records(
    tables: np.ndarray,
    start: int,
    width: int,
    key_bits: int,
    places: np.ndarray,
    keys: np.ndarray,
    codes: np.ndarray,
) -> None:
    for i in range(len(places)):
        bit = start + np.int64(places[i]).item() * width
        _put(tables, bit, keys[i])
        _put(tables, bit + key_bits, codes[i])
