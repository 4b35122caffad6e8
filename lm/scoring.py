"""Scoring many sentences at once, and perplexity."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lm import query
from lm.errors import LmError
from lm.jit import compiled, kernel
from lm.prefetch import prefetch
from lm.query import LOG_ZERO
from lm.vocabulary import BEGIN, END, UNKNOWN, batches

_AHEAD = 16
_RING = 4 * _AHEAD


class TokenScores(NamedTuple):
    """Every word and `</s>` of some sentences. `starts` holds each sentence's first index."""

    logprobs: np.ndarray
    unknown: np.ndarray
    starts: np.ndarray


class Perplexity(NamedTuple):
    """`tokens` counts words and sentence ends, and `oov` the words outside the lexicon."""

    perplexity: float
    tokens: int
    oov: int
    perplexity_without_oov: float


class Scorer(ABC):
    """Anything that gives probabilities to lines with spaces between their tokens."""

    order: int

    @abstractmethod
    def score_tokens(self, lines: Sequence[str]) -> TokenScores:
        """Score each token of a batch of lines. A probability of zero is LOG_ZERO."""

    def score_sentences(self, lines: Iterable[str]) -> np.ndarray:
        """Return each line's log10 probability, with its `</s>`. The values are always finite."""
        parts = map(self.score_tokens, batches(lines))
        sums = [np.add.reduceat(part.logprobs, part.starts) for part in parts]
        return np.concatenate([np.empty(0), *sums])

    def explain(self, lines: Iterable[str]) -> Iterator[tuple[str, list[float], int]]:
        """Yield each line, its tokens' log10 probabilities, and its number of unknown words."""
        for batch in batches(lines):
            part = self.score_tokens(batch)
            logprobs = np.split(_with_infinities(part.logprobs), part.starts[1:])
            unknown = np.add.reduceat(part.unknown, part.starts).tolist()
            yield from zip(batch, map(np.ndarray.tolist, logprobs), unknown, strict=True)

    def perplexity(self, lines: Iterable[str]) -> Perplexity:
        """Average over all tokens. One token of probability zero makes the perplexity infinite."""
        total = known = 0.0
        tokens = oov = 0
        for part in map(self.score_tokens, batches(lines)):
            logprobs = _with_infinities(part.logprobs)
            total += float(logprobs.sum())
            known += float(logprobs[~part.unknown].sum())
            tokens += len(logprobs)
            oov += int(part.unknown.sum())
        if not tokens:
            raise LmError("there is no text to measure perplexity on")
        return Perplexity(10 ** (-total / tokens), tokens, oov, 10 ** (-known / (tokens - oov)))


def _with_infinities(logprobs: np.ndarray) -> np.ndarray:
    """Replace LOG_ZERO by minus infinity."""
    return np.where(logprobs > LOG_ZERO, logprobs, -math.inf)


@compiled
def score_all(
    tables: np.ndarray, top_order: int, tokens: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Score whole sentences exactly as `query.score` does. Return the fields of TokenScores.

    The lookups are the same, but made order by order. They then do not depend on each other, and
    their memory can be fetched ahead of time.
    """
    logprobs = np.empty(len(tokens))
    waiting, spans = np.empty((len(tokens), 3), np.int64), np.empty((_RING, 4), np.int64)
    count = 0
    for at in range(len(tokens)):
        word = np.int64(tokens[at]).item()
        logprobs[at] = query.prob_of(tables, 1, word)
        waiting[count, 0], waiting[count, 1] = at + 1, word
        count += query.word_of(tables, 1, word) & (word != END)
    for order in range(2, top_order + 1):
        count = _score_order(tables, order, tokens, waiting[:count], spans, logprobs)
    unknown, starts = np.empty(len(tokens), np.bool_), np.empty(len(tokens), np.int32)
    count = sentences = 0
    for at, word in enumerate(tokens):
        logprobs[count], unknown[count] = max(logprobs[at], LOG_ZERO), word == UNKNOWN
        starts[sentences] = count
        sentences += int(word == BEGIN)
        count += int(word != BEGIN)
    return logprobs[:count], unknown[:count], starts[:sentences]


@kernel
def _score_order(
    tables: np.ndarray,
    order: int,
    tokens: np.ndarray,
    waiting: np.ndarray,
    spans: np.ndarray,
    logprobs: np.ndarray,
) -> int:
    """Look up each row (position, context, bucket), and leave the next order's rows at the top.

    Three stages run _AHEAD rows apart, each prefetching what the next one will read.
    """
    buckets, count = query.field(tables, order, query.BUCKETS), 0
    for step in range(len(waiting) + 2 * _AHEAD):
        if step < len(waiting):
            word = np.int64(tokens[np.uint64(waiting[step, 0])]).item()
            waiting[step, 2] = bucket = query.bucket_of(waiting[step, 1].item(), word, buckets)
            block, boundary = query.boundary_bits(tables, order, bucket)
            prefetch(tables, block)
            prefetch(tables, boundary + 48)
        if _AHEAD <= step < len(waiting) + _AHEAD:
            row, slot = np.uint64(step - _AHEAD), np.uint64(step - _AHEAD & _RING - 1)
            span = query.bucket_span(tables, order, waiting[row, 2].item())
            spans[slot, 0], spans[slot, 1], spans[slot, 2], spans[slot, 3] = span
            prefetch(tables, query.entry_bit(tables, order, span[0]))
            prefetch(tables, query.entry_bit(tables, order, span[0] + span[1]))
            prefetch(tables, query.context_bit(tables, order - 1, waiting[row, 1].item()) + 32)
        if step >= 2 * _AHEAD:
            row, slot = np.uint64(step - 2 * _AHEAD), np.uint64(step - 2 * _AHEAD & _RING - 1)
            at = np.uint64(waiting[row, 0])
            word = np.int64(tokens[at]).item()
            span = (
                spans[slot, 0].item(),
                spans[slot, 1].item(),
                spans[slot, 2].item(),
                spans[slot, 3].item(),
            )
            entry, extended = query.find(tables, order, span, word)
            if entry < 0:
                logprobs[at] += query.backoff_of(tables, order - 1, waiting[row, 1].item())
                continue
            logprobs[at] = query.prob_of(tables, order, entry)
            waiting[np.uint64(count), 0], waiting[np.uint64(count), 1] = (
                waiting[row, 0] + 1,
                extended,
            )
            count += (extended >= 0) & (word != END)
    return count
