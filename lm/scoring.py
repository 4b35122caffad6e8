"""Scoring many sentences at once, and perplexity."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from lm import query
from lm.errors import LmError
from lm.prefetch import prefetch
from lm.query import LOG_ZERO
from lm.vocabulary import BEGIN, batches

_GROUP = 128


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
        sums = [np.add.reduceat(part.logprobs, part.starts) for part in self.score_batches(lines)]
        return np.concatenate([np.empty(0), *sums])

    def score_batches(self, lines: Iterable[str]) -> Iterator[TokenScores]:
        """Score any amount of text in bounded memory."""
        return map(self.score_tokens, batches(lines))

    def perplexity(self, lines: Iterable[str]) -> Perplexity:
        """Average over all tokens. One token of probability zero makes the perplexity infinite."""
        total = known = 0.0
        tokens = oov = 0
        for part in self.score_batches(lines):
            logprobs = with_infinities(part.logprobs)
            total += float(logprobs.sum())
            known += float(logprobs[~part.unknown].sum())
            tokens += len(logprobs)
            oov += int(part.unknown.sum())
        if not tokens:
            raise LmError("there is no text to measure perplexity on")
        return Perplexity(10 ** (-total / tokens), tokens, oov, 10 ** (-known / (tokens - oov)))


def with_infinities(logprobs: np.ndarray) -> np.ndarray:
    """Replace LOG_ZERO by minus infinity."""
    return np.where(logprobs > LOG_ZERO, logprobs, -math.inf)


@njit(cache=True)
def score_all(tables: np.ndarray, top_order: int, tokens: np.ndarray) -> np.ndarray:
    """Return what `query.score` gives for each token of whole sentences.

    The lookups are the same, but made order by order and a group at a time. They then do not
    depend on each other, and the processor waits for all their cache misses at once.
    """
    logprobs = np.empty(len(tokens))
    positions, contexts = np.empty((2, len(tokens)), np.int64)
    active = 0
    for at in range(len(tokens)):
        word = np.int64(tokens[at]).item()
        logprobs[at] = query.prob_of(tables, 1, word)
        positions[active], contexts[active] = at + 1, word
        active += query.word_of(tables, 1, word)
    buckets, spans = np.empty(_GROUP, np.int64), np.empty((_GROUP, 4), np.int64)
    for order in range(2, top_order + 1):
        waiting, active = active, 0
        size = query.field(tables, order, query.BUCKETS)
        for first in range(0, waiting, _GROUP):
            group = min(_GROUP, waiting - first)
            for i in range(group):
                word = np.int64(tokens[min(positions[first + i], len(tokens) - 1)]).item()
                buckets[i] = query.bucket_of(contexts[first + i].item(), word, size)
                prefetch(tables, query.boundary_bits(tables, order, buckets[i].item())[0])
                prefetch(tables, query.boundary_bits(tables, order, buckets[i].item())[1])
            for i in range(group):
                span = query.bucket_span(tables, order, buckets[i].item())
                spans[i, 0], spans[i, 1], spans[i, 2], spans[i, 3] = span
                prefetch(tables, query.entry_bit(tables, order, span[0]))
                prefetch(tables, query.context_bit(tables, order - 1, contexts[first + i].item()))
            for i in range(group):
                at, context = positions[first + i].item(), contexts[first + i].item()
                if at == len(tokens) or tokens[at] == BEGIN:
                    continue
                span = (
                    spans[i, 0].item(),
                    spans[i, 1].item(),
                    spans[i, 2].item(),
                    spans[i, 3].item(),
                )
                entry, extended = query.find(tables, order, span, np.int64(tokens[at]).item())
                if entry >= 0:
                    logprobs[at] = query.prob_of(tables, order, entry)
                else:
                    logprobs[at] += query.backoff_of(tables, order - 1, context)
                positions[active], contexts[active] = at + 1, extended
                active += extended >= 0
    for at in range(len(tokens)):
        logprobs[at] = max(logprobs[at], LOG_ZERO)
    return logprobs
