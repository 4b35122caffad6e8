"""The result of correcting a text: its edits, located in the original characters."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from decoder.edits import Edit
from gec.choosing import Choice
from gec.text.passages import Passage
from gec.text.rewriting import Rewriter

_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True, slots=True)
class Suggestion:
    """Replace `text[start:end]`, which is `original`. Offsets count code points from 0.

    `line` and `column` count from 1. `type` is ERRANT's name for the error, `message` explains
    it, and `confidence` is the chance that a teacher would make exactly this edit.
    """

    start: int
    end: int
    line: int
    column: int
    original: str
    replacement: str
    type: str
    message: str
    confidence: float
    alternatives: tuple[str, ...]


class Checked(NamedTuple):
    """A passage and the edits of its tokens."""

    passage: Passage
    choices: list[Choice]


@dataclass(frozen=True)
class Correction:
    """The corrected `text` of `source`. It unpacks as `text, edits`."""

    source: str = field(repr=False)
    text: str
    edits: list[Suggestion]
    sentences: list[Checked] = field(repr=False, default_factory=list)

    def __iter__(self) -> Iterator[object]:
        return iter((self.text, self.edits))


def apply_suggestions(text: str, edits: Iterable[Suggestion]) -> str:
    """`text` with any of its edits made, in order. All else stays as it was."""
    pieces, position = [], 0
    for edit in edits:
        pieces += text[position : edit.start], edit.replacement
        position = edit.end
    return "".join([*pieces, text[position:]])


class Locator:
    """Places the edits of a text's passages, which must be given in order."""

    def __init__(self, text: str, *, tokenized: bool) -> None:
        self._text = text
        self._tokenized = tokenized
        self._rewriter = Rewriter(text, tokenized=tokenized)
        self._line, self._line_start, self._position = 1, 0, 0

    def suggestions(self, checked: Checked) -> Iterator[Suggestion]:
        """The edits of one passage."""
        passage, choices = checked
        spans = passage.spans(self._text, tokenized=self._tokenized) if choices else []
        for edit, confidence, others, kind in _merged(passage.tokens, choices):
            splice = self._rewriter.splice(passage.tokens, spans, edit)
            if splice is None:
                continue
            start, end, replacement = splice
            original = self._text[start:end]
            if original == replacement:
                continue
            rivals = (
                self._rewriter.splice(passage.tokens, spans, edit._replace(replacement=other))
                for other in others
            )
            alternatives = tuple(r.replacement for r in rivals if r and r[:2] == (start, end))
            line, column = self._advance(start)
            message = _message(kind, original, replacement)
            yield Suggestion(
                start, end, line, column, original, replacement, kind, message, confidence, alternatives
            )

    def _advance(self, position: int) -> tuple[int, int]:
        for line_end in _LINE_END.finditer(self._text, self._position, position):
            self._line, self._line_start = self._line + 1, line_end.end()
        self._position = position
        return self._line, position - self._line_start + 1


def _message(kind: str, original: str, replacement: str) -> str:
    if not kind:
        return ""
    from gec.error_types import message

    return message(kind, " ".join(original.split()), " ".join(replacement.split()))


def _merged(tokens: Sequence[str], choices: Sequence[Choice]) -> list[Choice]:
    """Join neighbouring edits that would both have a say in the space between them."""
    merged: list[Choice] = []
    for choice in choices:
        if merged and _share_a_space(tokens, merged[-1].edit, choice.edit):
            first = merged.pop()
            replacement = first.edit.replacement + choice.edit.replacement
            edit = Edit(first.edit.start_token, choice.edit.end_token, replacement)
            choice = Choice(edit, min(first.confidence, choice.confidence), (), first.type)
        merged.append(choice)
    return merged


def _share_a_space(tokens: Sequence[str], first: Edit, second: Edit) -> bool:
    if first.end_token != second.start_token:
        return False
    gap = first.end_token
    if not (first.replacement and second.replacement and 0 < gap < len(tokens)):
        return True
    beside = tokens[gap - 1], tokens[gap], second.replacement[0], first.replacement[-1]
    halves = tokens[gap].lower() in ("nt", "not", "m")
    return halves or not all(word.isalpha() for word in beside[:3]) or beside[3] == "-"
