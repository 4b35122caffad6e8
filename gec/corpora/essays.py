"""Cutting a whole essay and its edits into sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from decoder.edits import Edit
from gec.corpora.m2 import UNCORRECTED_TYPES, Annotation
from gec.corpora.record import Record, annotated, is_applied, trimmed
from gec.corpora.report import Report
from gec.text.sentences import split_sentences
from gec.text.tokens import straighten, token_spans, tokenize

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
        spans: list[tuple[int, int]] = []
        self._sentence_ends: list[int] = []
        parts = (
            [(m.start(), m[0]) for m in _PARAGRAPH.finditer(text)] if paragraphs else [(0, text)]
        )
        for offset, part in parts:
            # The splitter leaves list marks out. Annotators edit them too, so they stay in here.
            cuts = [sentence.end_char for sentence in split_sentences(part)][:-1]
            for start, end in pairwise([0, *cuts, len(part)]):
                if found := token_spans(part[start:end], offset + start):
                    spans += found
                    self._sentence_ends.append(len(spans))
        self.tokens = tuple(self.text[start:end] for start, end in spans)
        self._starts = [start for start, _ in spans]
        self._ends = [end for _, end in spans]
        self._touches_previous: dict[Edit, bool] = {}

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
        found = (self._annotation(*group) for group in groups)
        return [a for a in found if a.edit.start_token < a.edit.end_token or a.edit.replacement]

    def records(
        self, annotations: Mapping[int, Sequence[Annotation]], like: Record, report: Report
    ) -> Iterator[Record]:
        """Yield a copy of `like` for each sentence. An edit across sentences joins them."""
        joined = {gap for marked in annotations.values() for gap in _bridged(marked)}
        ends = [end for end in self._sentence_ends if end not in joined] or [0]
        starts = [0, *ends]
        local: list[dict[int, list[Annotation]]] = [{n: [] for n in annotations} for _ in ends]
        for annotator, marked in annotations.items():
            for annotation in marked:
                start, end, replacement = annotation.edit
                find = bisect_left if self._closes_sentence(annotation.edit) else bisect_right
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
            annotation = annotation._replace(edit=trimmed(self.tokens, annotation.edit))
        if at := annotation.edit.start_token:
            self._touches_previous[annotation.edit] = marks[0].start_char <= self._ends[at - 1]
        return annotation

    def _closes_sentence(self, edit: Edit) -> bool:
        """Say whether an edit at the gap between two sentences belongs to the first."""
        start, end, replacement = edit
        if start < end or not start or not replacement:
            return False
        punctuation = not replacement[-1][-1].isalnum()
        unfinished = self.tokens[start - 1][-1].isalnum()
        return self._touches_previous.get(edit, punctuation) and (punctuation or unfinished)


def _bridged(annotations: Iterable[Annotation]) -> Iterator[int]:
    """The gaps inside an edit, and those between two that join sentences: `. It` → `, it`."""
    previous_end = None
    for start, end, replacement in (a.edit for a in annotations if is_applied(a)):
        yield from range(start + 1, end)
        if start == previous_end and replacement and replacement[0].islower():
            yield start
        previous_end = end if start < end else None
