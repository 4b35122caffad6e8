"""Cutting a whole essay and its edits into sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from decoder.edits import Edit
from gec.corpora.m2 import UNCORRECTED_TYPES, Annotation
from gec.corpora.record import Record, annotated, is_applied, trimmed
from gec.corpora.report import Report
from gec.text.sentences import split_sentences
from gec.text.tokens import straighten, tokenize

_PARAGRAPH = re.compile(r"[^\n]+")
_CLITIC = re.compile(r"'|n't", re.IGNORECASE)


class Mark(NamedTuple):
    """An annotator's replacement for a stretch of raw text."""

    start_char: int
    end_char: int
    replacement: str
    type: str = ""


class Essay:
    """Raw text with its tokens and sentences. With `paragraphs`, every line break ends one."""

    def __init__(self, text: str, *, paragraphs: bool = True) -> None:
        self.text = straighten(text)
        tokens: list[str] = []
        spans: list[tuple[int, int]] = []
        self._sentence_ends: list[int] = []
        parts = (
            [(m.start(), m[0]) for m in _PARAGRAPH.finditer(text)] if paragraphs else [(0, text)]
        )
        for offset, part in parts:
            # The splitter leaves list marks out. Annotators edit them too, so they stay in here.
            start = 0
            for sentence in split_sentences(part):
                whole = sentence._replace(start_char=start)
                found = [(a + offset, b + offset) for a, b in whole.spans(part)]
                spans += found
                tokens += [self.text[a:b] for a, b in found]
                self._sentence_ends.append(len(tokens))
                start = sentence.end_char
        self.tokens = tuple(tokens)
        self._starts = [start for start, _ in spans]
        self._ends = [end for _, end in spans]

    def annotations(self, marks: Iterable[Mark]) -> list[Annotation]:
        """Turn marks on characters into annotations on tokens.

        A mark that cuts a token grows to hold it, and marks inside one token become one.
        """
        groups: list[tuple[int, int, list[Mark]]] = []
        for mark in marks:
            start, end = self._token_span(mark)
            if groups and self._shares_a_token(groups[-1], mark, start):
                first, last, members = groups.pop()
                groups.append((first, max(last, end), [*members, mark]))
            else:
                groups.append((start, end, [mark]))
        return [self._annotation(*group) for group in groups]

    def records(
        self, annotations: Mapping[int, Sequence[Annotation]], like: Record, report: Report
    ) -> Iterator[Record]:
        """Yield a copy of `like` for each sentence. An edit across sentences joins them."""
        joined = {
            inside
            for marked in annotations.values()
            for annotation in filter(is_applied, marked)
            for inside in range(annotation.edit.start_token + 1, annotation.edit.end_token)
        }
        ends = [end for end in self._sentence_ends if end not in joined] or [0]
        starts = [0, *ends]
        local: list[dict[int, list[Annotation]]] = [{n: [] for n in annotations} for _ in ends]
        for annotator, marked in annotations.items():
            for annotation in marked:
                start, end, replacement = annotation.edit
                find = bisect_left if _closes_sentence(annotation.edit) else bisect_right
                at = min(find(ends, start), len(ends) - 1)
                edit = Edit(start - starts[at], min(end, ends[at]) - starts[at], replacement)
                local[at][annotator].append(annotation._replace(edit=edit))
        for start, end, by_annotator in zip(starts, ends, local, strict=False):
            source = self.tokens[start:end]
            corrections = {n: annotated(source, found, report) for n, found in by_annotator.items()}
            yield like._replace(source=source, corrections=corrections)

    def _token_span(self, mark: Mark) -> tuple[int, int]:
        start_char, end_char, replacement, _ = mark
        start, end = bisect_right(self._ends, start_char), bisect_left(self._starts, end_char)
        original = self.text[start_char:end_char]
        after_word = self.text[start_char - 1 : start_char].isalnum()
        if after_word and start and self._ends[start - 1] == start_char:
            if _CLITIC.match(original) and replacement[:1].isalnum():  # it['s → s]
                return start - 1, end
            before_word = self.text[end_char : end_char + 1].isalnum()
            if original.isspace() and not replacement and before_word:  # every[ → ]day
                return start - 1, min(end + 1, len(self.tokens))
        return start, end

    @staticmethod
    def _shares_a_token(group: tuple[int, int, list[Mark]], mark: Mark, start: int) -> bool:
        _, end, members = group
        both_applied = UNCORRECTED_TYPES.isdisjoint(m.type for m in (mark, *members))
        return start < end and members[-1].end_char <= mark.start_char and both_applied

    def _annotation(self, start: int, end: int, marks: list[Mark]) -> Annotation:
        position = self._starts[start] if start < end else marks[0].start_char
        text = ""
        for mark in marks:
            text += self.text[position : mark.start_char] + mark.replacement
            position = mark.end_char
        if start < end:
            text += self.text[position : self._ends[end - 1]]
        annotation = Annotation(Edit(start, end, tuple(tokenize(text))), marks[0].type)
        if is_applied(annotation):
            return annotation._replace(edit=trimmed(self.tokens, annotation.edit))
        return annotation


def _closes_sentence(edit: Edit) -> bool:
    """Punctuation that is inserted between two sentences belongs to the first."""
    start, end, replacement = edit
    return start == end and bool(replacement) and replacement[-1] in ".!?\"')"
