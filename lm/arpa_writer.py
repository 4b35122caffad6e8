"""Writing query tables as an ARPA file, the text format that other toolkits read."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from lm import query
from lm.jit import compiled
from lm.progress import Progress
from lm.vocabulary import FIRST_WORD, MARKERS

_LIKE_MARKER = re.compile(r"(?<!\S)\\*(?:<s>|</s>|<unk>|<UNK>)(?!\S)", re.ASCII)
_CHUNK = 1 << 16


def escape(text: str) -> str:
    """Put a backslash before each word that another toolkit would take for a marker."""
    return _LIKE_MARKER.sub(r"\\\g<0>", text) if "<" in text else text


def unescape(word: str) -> str:
    """Undo `escape` for one word."""
    return word.removeprefix("\\") if _LIKE_MARKER.fullmatch(word) else word


def arpa_text(
    tables: np.ndarray, counts: Sequence[int], words: Sequence[str], progress: Progress
) -> Iterator[str]:
    """Yield the file in pieces, each of whole lines."""
    names = np.array([*MARKERS, *map(escape, words[FIRST_WORD:])], object)
    yield "\\data\\\n" + "".join(f"ngram {n}={count}\n" for n, count in enumerate(counts, 1))
    histories = np.empty((1, 0), np.int32)
    for order, count in enumerate(counts, 1):
        yield f"\n\\{order}-grams:\n"
        context, word, number, values = _unpack(tables, order, count)
        grams = np.column_stack([histories[context], word])
        has_backoff = order < len(counts)
        template = "%.7f\t" + " ".join(["%s"] * order) + ("\t%.8g\n" if has_backoff else "\n")
        for first in range(0, count, _CHUNK):
            progress("Writing n-grams", sum(counts[: order - 1]) + first, sum(counts))
            part = slice(first, first + _CHUNK)
            probs, backoffs = np.maximum(values[part], query.LOG_ZERO).T.tolist()
            columns = [probs, *names[grams[part]].T.tolist(), *[backoffs] * has_backoff]
            yield "".join(map(template.__mod__, zip(*columns, strict=True)))
        histories = np.empty((number.max(initial=-1) + 1, order), np.int32)
        histories[number[number >= 0]] = grams[number >= 0]
    yield "\n\\end\\\n"


@compiled
def _unpack(
    tables: np.ndarray, order: int, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each entry's context, word, own number as a context (or -1), and two values."""
    context, word = np.zeros(count, np.int32), np.arange(count).astype(np.int32)
    number, values = np.full(count, -1, np.int32), np.zeros((count, 2))
    buckets = query.field(tables, order, query.BUCKETS)
    for bucket in range(buckets):
        first, entries, first_context, contexts = query.bucket_span(tables, order, bucket)
        for entry in range(first, min(first + entries, count)):
            word[entry] = last = query.word_of(tables, order, entry)
            context[entry] = (bucket - query.bucket_of(0, last, buckets)) % buckets
            if entry - first < contexts:
                number[entry] = first_context + entry - first
    for entry in range(count):
        if order == 1 and query.word_of(tables, 1, entry):
            number[entry] = entry
        values[entry, 0] = min(query.prob_of(tables, order, entry), 0.0)
        if number[entry] >= 0:
            values[entry, 1] = query.backoff_of(tables, order, np.int64(number[entry]).item())
    return context, word, number, values
