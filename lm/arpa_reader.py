"""Reading an ARPA file, as `lmplz` and other toolkits write it."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lm.arpa_writer import unescape
from lm.corpus import MAX_TOKENS
from lm.errors import LmError
from lm.model import Model, check_shape
from lm.ngrams import Level, find_rows, unigrams
from lm.progress import Progress, silent
from lm.query import LOG_ZERO
from lm.vocabulary import BEGIN, END, FIRST_WORD, MARKERS, UNKNOWN, Vocabulary

_MAX_PREAMBLE_LINES = 1000
_MAX_LOG_BACKOFF = 30
_CHUNK = 1 << 15
_COUNT = re.compile(r"ngram\s+(\d{1,3})\s*=\s*(\d{1,20})")
_SPACE = " \t\r\n\v\f"
_NUMBER = r"([-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?)))"

Lines = Iterator[tuple[int, str]]
"""The lines that are not blank, with their numbers."""


class _Section(NamedTuple):
    """One order's n-grams, a row of word numbers each, with plain probabilities and weights."""

    grams: np.ndarray
    prob: np.ndarray
    backoff: np.ndarray


def read_arpa(
    lines: Iterable[str],
    *,
    name: str = "ARPA file",
    bits: int = 32,
    progress: Progress | None = None,
) -> Model:
    """Make a model from the lines of an ARPA file. Messages call the file `name`."""
    progress = progress or silent
    numbered = ((n, line) for n, raw in enumerate(lines, 1) if (line := raw.strip(_SPACE)))
    try:
        counts, body = _header(numbered)
        check_shape(len(counts), bits)
        vocabulary, sections = _sections(body, counts, progress)
        levels = _levels(sections, progress)
    except LmError as error:
        raise LmError(f"{name}: {error}") from error
    return Model.build(vocabulary, levels, bits, {"smoothing": "imported"}, progress)


def _header(lines: Lines) -> tuple[list[int], Lines]:
    preamble = itertools.islice(lines, _MAX_PREAMBLE_LINES)
    if not any(line.removeprefix("\ufeff") == "\\data\\" for _, line in preamble):
        raise LmError("not a language model; expected ours, a KenLM binary or an ARPA file")
    counts: list[int] = []
    for number, line in lines:
        match = _COUNT.fullmatch(line)
        if counts and not match:
            return counts, itertools.chain([(number, line)], lines)
        if not match or int(match[1]) != len(counts) + 1:
            raise LmError(f"line {number}: expected 'ngram {len(counts) + 1}=COUNT'")
        counts.append(int(match[2]))
        if counts[-1] > MAX_TOKENS:
            raise LmError(f"line {number}: over the limit of {MAX_TOKENS:,} n-grams an order")
    raise _cut_short()


def _expect(lines: Lines, title: str) -> None:
    number, line = next(lines, (0, ""))
    if not line:
        raise _cut_short()
    if line != title:
        raise LmError(f"line {number}: expected {title} here, going by the counts under \\data\\")


def _cut_short() -> LmError:
    return LmError("the file is cut short: it does not reach \\end\\")


def _sections(
    lines: Lines, counts: list[int], progress: Progress
) -> tuple[Vocabulary, list[_Section]]:
    spelled = Vocabulary.of([])
    sections = []
    for order, count in enumerate(counts, 1):
        _expect(lines, f"\\{order}-grams:")
        parts = [_parse([], order, spelled)]
        for done in range(0, count, _CHUNK):
            progress("Reading n-grams", sum(counts[: order - 1]) + done, sum(counts))
            size = min(_CHUNK, count - done)
            parts.append(_parse(list(itertools.islice(lines, size)), order, spelled))
            if len(parts[-1].prob) < size:
                raise _cut_short()
        sections.append(_Section(*map(np.concatenate, zip(*parts, strict=True))))
    _expect(lines, "\\end\\")
    vocabulary, numbers = _separate_markers(spelled)
    for section in sections:
        section.grams[:] = numbers[section.grams]
    return vocabulary, sections


def _parse(lines: list[tuple[int, str]], order: int, spelled: Vocabulary) -> _Section:
    """Read n-gram lines. Unigrams add their words to `spelled`, markers and all."""
    pattern = re.compile(rf"{_NUMBER}((?:\s+\S+){{{order}}})(?:\s+{_NUMBER})?", re.ASCII)
    probs, texts, backoffs = [], [], []
    for number, line in lines:
        match = pattern.fullmatch(line)
        if not match:
            raise LmError(
                f"line {number}: expected a log10 probability, {order} word(s) and perhaps a "
                f"back-off weight, not {line[:60]!r}"
            )
        prob, text, backoff = match.groups("0")
        probs.append(float(prob))
        texts.append(text)
        backoffs.append(float(backoff))
    logs = np.array([probs, backoffs])
    grams = spelled.encode(texts, grow=order == 1).reshape(-1, order + 2)[:, 1:-1]
    faults = {
        "a word is not among the 1-grams": (grams == UNKNOWN).any(axis=1),
        "a log10 probability cannot be positive": logs[0] > 1e-4,
        "the back-off weight is too large": logs[1] > _MAX_LOG_BACKOFF,
    }
    for fault, rows in faults.items():
        if rows.any():
            raise LmError(f"line {lines[rows.argmax()][0]}: {fault}")
    values = np.where(logs > LOG_ZERO, 10**logs, 0).astype(np.float32)
    return _Section(grams.copy(), values[0], values[1])


def _separate_markers(spelled: Vocabulary) -> tuple[Vocabulary, np.ndarray]:
    """Return the vocabulary of ordinary words, and the new number of each spelled word."""
    unknown, begin, end, capitals = spelled.ids([*MARKERS, "<UNK>"]).tolist()
    if UNKNOWN in (begin, end):
        raise LmError("<s> or </s> is not among the 1-grams; train with sentence markers")
    markers = {unknown or capitals: UNKNOWN, begin: BEGIN, end: END}
    words = spelled.words()
    ordinary = [i for i in range(FIRST_WORD, len(words)) if i not in markers]
    numbers = np.zeros(len(words), np.int32)
    numbers[ordinary] = np.arange(len(ordinary)) + FIRST_WORD
    numbers[list(markers)] = list(markers.values())
    return Vocabulary.of(unescape(words[i]) for i in ordinary), numbers


def _levels(sections: list[_Section], progress: Progress) -> list[Level]:
    """Link the n-grams into a trie. Empties `sections`.

    Some toolkits prune an n-gram's context or suffix. Those come back, with the probability that
    backing off gives them, so that no score changes.
    """
    levels = [_unigram_level(sections[0])]
    while len(levels) < len(sections):
        order = len(levels) + 1
        progress("Indexing n-grams", order - 1, len(sections))
        grams, prob, backoff = sections[order - 1]
        context, suffix = _rows(levels, grams[:, :-1]), _rows(levels, grams[:, 1:])
        missing = np.concatenate([grams[context < 0, :-1], grams[suffix < 0, 1:]])
        if len(missing):
            missing = np.unique(missing, axis=0)
            ones = np.ones(len(missing), np.float32)
            pairs = zip(sections[order - 2], (missing, ones * np.nan, ones), strict=True)
            sections[order - 2] = _Section(*map(np.concatenate, pairs))
            levels.pop()
            continue
        keys = context.astype(np.int64) << 32 | grams[:, -1]
        rows = np.argsort(keys)
        _refuse_repeats(keys[rows], order)
        prob = np.where(np.isnan(prob), levels[-1].backoff[context] * levels[-1].prob[suffix], prob)
        levels.append(
            Level(
                context[rows], grams[rows, -1], suffix[rows], prob=prob[rows], backoff=backoff[rows]
            )
        )
    sections.clear()
    return levels


def _unigram_level(section: _Section) -> Level:
    words = section.grams[:, 0]
    _refuse_repeats(np.sort(words), 1)
    level = unigrams(words.max() + 1)
    level.prob, level.backoff = np.zeros(len(level), np.float32), np.ones(len(level), np.float32)
    level.prob[words], level.backoff[words] = section.prob, section.backoff
    level.prob[BEGIN] = 0
    return level


def _rows(levels: list[Level], grams: np.ndarray) -> np.ndarray:
    rows, *rest = np.ascontiguousarray(grams.T)
    for level, words in zip(levels[1:], rest, strict=True):
        rows = find_rows(level.context, level.word, rows, words)
    return rows


def _refuse_repeats(keys: np.ndarray, order: int) -> None:
    if (keys[1:] == keys[:-1]).any():
        raise LmError(f"a {order}-gram is listed twice")
