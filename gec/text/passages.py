"""The stretches of a text that are corrected as one, and what their layout forbids."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from decoder.edits import Edit
from gec.text.language import is_english
from gec.text.sentences import split_sentences
from gec.text.tokens import token_spans

MAX_TOKENS = 150
"""Longer sentences are cut, at a comma if there is one: ten hypotheses cover only a few errors."""

_LINE = re.compile(r"([^\n\r]*)(?:\r\n?|\n|\Z)")
_WORD = re.compile(r"\S+")
_STOPS = frozenset(".!?")
_CLOSERS = frozenset("\"')]")
_MIN_SENTENCE = 6


class Passage(NamedTuple):
    """A sentence, heading, list item, line of tokens, or part of a very long sentence.

    It `opens` unless it continues a sentence, and `closes` if a full stop belongs at its end.
    """

    start_char: int
    end_char: int
    tokens: list[str]
    english: bool = True
    opens: bool = True
    closes: bool = True

    def spans(self, text: str, *, tokenized: bool) -> list[tuple[int, int]]:
        """Where each token starts and ends in `text`."""
        if tokenized:
            return [word.span() for word in _WORD.finditer(text, self.start_char, self.end_char)]
        return token_spans(text[self.start_char : self.end_char], self.start_char)

    def allows(self, edit: Edit) -> bool:
        """Whether `edit` suits the layout: a title needs no full stop, and keeps its capitals."""
        start, end, new = edit
        old = self.tokens[start:end]
        if "'" in old and self.tokens.count("'") > 1:
            return False  # It may be a quotation mark.
        if self.opens and self.closes:
            return True
        capitals = [word for word in new if word[0].isupper() and word not in old]
        if start == 0 and capitals and capitals != ["I"]:
            return len(old) == len(new) == 1 and old[0][0].isupper()
        if self.closes:
            return True
        lowered = any(word != word.lower() and word.lower() in new for word in old)
        stops = end == len(self.tokens) and not all(word[-1].isalpha() for word in (*old, *new))
        return not lowered and not stops


def passages(text: str, *, tokenized: bool) -> Iterator[Passage]:
    """Every passage of `text` in order. Each line of tokenised text is a sentence, even a blank."""
    for whole in _lines(text) if tokenized else _sentences(text):
        if len(whole.tokens) > MAX_TOKENS:
            yield from _parts(whole, whole.spans(text, tokenized=tokenized))
        else:
            yield whole


def _lines(text: str) -> Iterator[Passage]:
    for line in _LINE.finditer(text):
        if line[0]:
            yield Passage(*line.span(1), line[1].split(), is_english(line[1]))


def _sentences(text: str) -> Iterator[Passage]:
    lines = _LINE.finditer(text)
    line_end, english_line = -1, True
    for start, end, tokens in split_sentences(text):
        starts_line = start > line_end
        while start > line_end:
            line = next(lines)
            line_end = line.end(1)
            english_line = start > line_end or is_english(line[1])
        english = english_line and is_english(text[start:end])
        runs_on = not starts_line and len(tokens) >= _MIN_SENTENCE and tokens[-1].isalnum()
        yield Passage(start, end, tokens, english, closes=runs_on or has_stop(tokens))


def has_stop(tokens: Sequence[str]) -> bool:
    """Whether the tokens end as a sentence does."""
    last = next((token for token in reversed(tokens) if token not in _CLOSERS), "")
    return last[-1:] in _STOPS


def _parts(whole: Passage, spans: Sequence[tuple[int, int]]) -> Iterator[Passage]:
    first, size = 0, len(whole.tokens)
    while first < size:
        last = min(first + MAX_TOKENS, size)
        if last < size:
            cuts = [
                n for n in range(last, last - MAX_TOKENS // 2, -1) if spans[n - 1][1] < spans[n][0]
            ]
            last = next((n for n in cuts if whole.tokens[n - 1] in ",;"), cuts[0] if cuts else last)
            english = whole.english and bool(cuts)
        yield Passage(
            spans[first][0],
            spans[last - 1][1],
            whole.tokens[first:last],
            english,
            opens=first == 0,
            closes=last == size and whole.closes,
        )
        first = last
