"""The query path: a state and a word give a log10 probability and the next state.

`tables` is one read-only uint32 array for any model. It starts with a header for each order, which
locates that order's three bit-packed sections:

    directory  blocks of BLOCK buckets: the block's first entry and first context (32 bits each),
               then for each of its BLOCK + 1 boundaries, the entries and contexts since then
    entries    (word, probability), bucket by bucket, with the n-grams that are contexts first
    contexts   (back-off weight, number of the context that is one word shorter)

An n-gram lives in bucket `(context + hash(word)) % buckets`. There are at least as many buckets as
contexts, so bucket and word determine the context: lookups are exact though only the word is
stored. That takes the space of a trie, and a short scan replaces the trie's binary search.
Unigrams need no directory: entry and context are numbered by the word, whose field holds a flag.

A state is the longest context that the history ends with, as `number << LENGTH_BITS | length`.
Arithmetic stays on `int` and below 2**63, so that it means the same with the JIT off.
"""

import numpy as np

from lm.jit import helper, inline, kernel, records
from lm.prefetch import prefetch

LOG_ZERO = -99.0
"""Stands for a probability of zero, as in ARPA files. No score is lower."""

NULL_STATE = 0
LENGTH_BITS = 8
LENGTH_MASK = (1 << LENGTH_BITS) - 1
BLOCK = 16

# Fields of the header of order n, which starts at `n * HEADER`. A number is stored as its width in
# bits, the value of code 1 and the step between codes (both float32). Code 0 is log(0).
HEADER = 16
BUCKETS, DIRECTORY, ENTRY_COUNT_BITS, CONTEXT_COUNT_BITS = 0, 1, 2, 3
ENTRIES, WORD_BITS, PROB = 4, 5, 6
CONTEXTS, LINK_BITS, BACKOFF = 9, 10, 11


@inline
def field(tables: np.ndarray, order: int, name: int) -> int:
    """Read a header field."""
    return np.int64(tables[np.uint64(order * HEADER + name)]).item()


@inline
def read_bits(tables: np.ndarray, bit: int, width: int) -> int:
    """Read up to 32 bits. The position is clamped, so that a damaged file cannot crash a query."""
    at = min(np.uint64(bit >> 5), np.uint64(len(tables) - 2))
    pair = np.int64(tables[at]).item() | np.int64(tables[at + np.uint64(1)]).item() << 32
    return pair >> (bit & 31) & (1 << width) - 1


@inline
def _number(tables: np.ndarray, order: int, name: int, bit: int) -> float:
    code = read_bits(tables, bit, field(tables, order, name))
    low = np.uint32(field(tables, order, name + 1)).view(np.float32)
    step = np.uint32(field(tables, order, name + 2)).view(np.float32)
    return np.float64(low) + np.float64(step) * (code - 1) if code else -np.inf


@inline
def bucket_of(context: int, word: int, buckets: int) -> int:
    """Return the bucket of the n-gram that extends `context` with `word`."""
    bucket = context + ((word * 0x9E3779B1 & 0xFFFFFFFF) * buckets >> 32)
    return bucket - buckets if bucket >= buckets else bucket


@inline
def boundary_bits(tables: np.ndarray, order: int, bucket: int) -> tuple[int, int]:
    """Locate a bucket's directory block and its own boundary in that block."""
    width = field(tables, order, ENTRY_COUNT_BITS) + field(tables, order, CONTEXT_COUNT_BITS)
    block_words = 2 + ((BLOCK + 1) * width + 31 >> 5)
    block = field(tables, order, DIRECTORY) + (bucket >> 4) * block_words << 5
    return block, block + 64 + (bucket & BLOCK - 1) * width


@inline
def bucket_span(tables: np.ndarray, order: int, bucket: int) -> tuple[int, int, int, int]:
    """Return a bucket's first entry, its number of entries, and the same for its contexts."""
    block, bit = boundary_bits(tables, order, bucket)
    entry_bits = field(tables, order, ENTRY_COUNT_BITS)
    width = entry_bits + field(tables, order, CONTEXT_COUNT_BITS)
    start, end = read_bits(tables, bit, width), read_bits(tables, bit + width, width)
    mask = (1 << entry_bits) - 1
    return (
        read_bits(tables, block, 32) + (start & mask),
        end - start & mask,
        read_bits(tables, block + 32, 32) + (start >> entry_bits),
        end - start >> entry_bits,
    )


@inline
def entry_bit(tables: np.ndarray, order: int, entry: int) -> int:
    """Locate an entry."""
    width = field(tables, order, WORD_BITS) + field(tables, order, PROB)
    return (field(tables, order, ENTRIES) << 5) + entry * width


@inline
def context_bit(tables: np.ndarray, order: int, context: int) -> int:
    """Locate a context."""
    width = field(tables, order, LINK_BITS) + field(tables, order, BACKOFF)
    return (field(tables, order, CONTEXTS) << 5) + context * width


@inline
def word_of(tables: np.ndarray, order: int, entry: int) -> int:
    """Return an entry's last word, or for a unigram, whether it is a context."""
    return read_bits(tables, entry_bit(tables, order, entry), field(tables, order, WORD_BITS))


@inline
def prob_of(tables: np.ndarray, order: int, entry: int) -> float:
    """Return an entry's log10 probability."""
    bit = entry_bit(tables, order, entry) + field(tables, order, WORD_BITS)
    return _number(tables, order, PROB, bit)


@inline
def link_of(tables: np.ndarray, order: int, context: int) -> int:
    """Return the context that is left when the first word is dropped."""
    return read_bits(tables, context_bit(tables, order, context), field(tables, order, LINK_BITS))


@inline
def backoff_of(tables: np.ndarray, order: int, context: int) -> float:
    """Return a context's log10 back-off weight."""
    bit = context_bit(tables, order, context) + field(tables, order, LINK_BITS)
    return _number(tables, order, BACKOFF, bit)


@inline
def find(
    tables: np.ndarray, order: int, span: tuple[int, int, int, int], word: int
) -> tuple[int, int]:
    """Scan a bucket. Return the entry of `word` and its number as a context; -1 is none."""
    first_entry, entries, first_context, contexts = span
    for place in range(entries):
        if word_of(tables, order, first_entry + place) == word:
            return first_entry + place, first_context + place if place < contexts else -1
    return -1, -1


@inline
def _bucket(tables: np.ndarray, state: int, word: int) -> tuple[int, int]:
    """Return the order and the bucket of the n-gram that extends a context with `word`."""
    order = (state & LENGTH_MASK) + 1
    return order, bucket_of(state >> LENGTH_BITS, word, field(tables, order, BUCKETS))


@inline
def _step(
    tables: np.ndarray, state: int, word: int, span: tuple[int, int, int, int]
) -> tuple[float, bool, int, bool]:
    """Look for `word` in the `span` of its bucket.

    Return its probability or else the back-off weight, and whether it was found. Then return the
    state after `word` and True, or else the next shorter context and False.
    """
    length, context = state & LENGTH_MASK, state >> LENGTH_BITS
    entry, extended = find(tables, length + 1, span, word)
    found = entry >= 0
    value = prob_of(tables, length + 1, entry) if found else backoff_of(tables, length, context)
    if extended >= 0:
        return value, found, extended << LENGTH_BITS | length + 1, True
    return value, found, link_of(tables, length, context) << LENGTH_BITS | length - 1, False


@inline
def _unigram(tables: np.ndarray, word: int, total: float, found: bool) -> tuple[float, int]:
    if not found:
        total += prob_of(tables, 1, word)
    return max(total, LOG_ZERO), word << LENGTH_BITS | 1 if word_of(tables, 1, word) else NULL_STATE


@kernel
def score(tables: np.ndarray, state: int, word: int) -> tuple[float, int]:
    """Return log10 P(word | state) and the state after `word`. Equal states have equal futures."""
    word, state = np.int64(word).item(), np.int64(state).item()
    total, found = 0.0, False
    while state & LENGTH_MASK:
        span = bucket_span(tables, *_bucket(tables, state, word))
        value, is_here, state, final = _step(tables, state, word, span)
        if not found:
            total, found = total + value, is_here
        if final:
            return max(total, LOG_ZERO), state
    return _unigram(tables, word, total, found)


def new_queries(count: int, **own_fields: type) -> np.ndarray:
    """Rows for `score_each`, with a `state`, a `word`, a `score` and the caller's `own_fields`."""
    working = ("found", "waiting", "bucket", "entry", "entries", "context", "contexts")
    whole = dict.fromkeys(("state", "word", *working), np.int64)
    return records(count, score=np.float64, **whole, **own_fields)


@helper
def score_each(tables: np.ndarray, queries: np.ndarray, count: int) -> None:
    """Do what `score` does for the first `count` of `new_queries`, replacing their states.

    The rows back off in step, so that the waits for memory overlap.
    """
    for place in range(count):
        query = queries[place]
        query.score, query.found, query.waiting = 0.0, 0, place
    while count:
        waiting = 0
        for place in range(count):
            row = queries[place].waiting
            query = queries[np.uint64(row)]
            state, word = query.state.item(), query.word.item()
            if state & LENGTH_MASK:
                order, bucket = _bucket(tables, state, word)
                block, boundary = boundary_bits(tables, order, bucket)
                prefetch(tables, block)
                prefetch(tables, boundary + 48)
                prefetch(tables, context_bit(tables, order - 1, state >> LENGTH_BITS) + 16)
                query.bucket, queries[np.uint64(waiting)].waiting = bucket, row
                waiting += 1
            else:
                query.score, query.state = _unigram(tables, word, query.score, query.found > 0)
        for place in range(waiting):
            query = queries[np.uint64(queries[place].waiting)]
            order = (query.state.item() & LENGTH_MASK) + 1
            span = bucket_span(tables, order, query.bucket.item())
            prefetch(tables, entry_bit(tables, order, span[0]))
            prefetch(tables, entry_bit(tables, order, span[0] + span[1]))
            query.entry, query.entries, query.context, query.contexts = span
        count = 0
        for place in range(waiting):
            row = queries[place].waiting
            query = queries[np.uint64(row)]
            span = (
                query.entry.item(),
                query.entries.item(),
                query.context.item(),
                query.contexts.item(),
            )
            value, found, query.state, final = _step(
                tables, query.state.item(), query.word.item(), span
            )
            if not query.found:
                query.score, query.found = query.score + value, found
            if final:
                query.score = max(query.score, LOG_ZERO)
            else:
                queries[np.uint64(count)].waiting = row
                count += 1
