"""Turning an edit of tokens into an edit of the original characters, spaces included."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from decoder.edits import Edit

_JOINS_LEFT = re.compile(r"[-.,;:!?]|n't|'(?:s|m|d|re|ve|ll)?", re.IGNORECASE)
_NEGATIONS = ("n't", "nt")
_LINE_BREAK = re.compile(r"(?:(?<!\s)\s*)?[\n\r\v\f\x85\u2028\u2029]\s*")


class Splice(NamedTuple):
    """Replace `text[start_char:end_char]`."""

    start_char: int
    end_char: int
    replacement: str


class Rewriter:
    """Writes edits into one text, in its own style."""

    def __init__(self, text: str, *, tokenized: bool) -> None:
        self._text = text
        self._tokenized = tokenized
        curly, straight = (
            text.count(single) * 4 + text.count(double) for single, double in ("’”", "'\"")
        )
        self._apostrophe = "’" if curly > straight and not tokenized else "'"

    def splice(
        self, tokens: Sequence[str], spans: Sequence[tuple[int, int]], edit: Edit
    ) -> Splice | None:
        """The smallest change of characters that makes `edit`. None if it would join two lines."""
        start, end, new = edit
        before = tokens[start - 1] if start else ""
        after = tokens[end] if end < len(tokens) else ""
        # The edit may rewrite from the end of the token before to the start of the one after.
        left = spans[start - 1][1] if before else spans[0][0]
        right = spans[end][0] if after else spans[-1][1]
        first, last = (spans[start][0], spans[end - 1][1]) if start < end else (right, left)
        if not new:
            splice = self._deletion(before, after, left, first, last, right)
        elif start == end:
            splice = self._insertion(before, after, left, right, new)
        else:
            words = self._join(new)
            if before and self._glued(before, new[0]) and before != "-":
                first = left
            elif left == first and self._needs_space(before, new[0]):
                words = f" {words}"
            if after and new[-1] == "-" and not self._tokenized:
                last = right
            elif last == right and self._needs_space(new[-1], after):
                words += " "
            splice = Splice(first, last, words)
        return self._keeping_line_breaks(splice)

    def _deletion(
        self, before: str, after: str, left: int, first: int, last: int, right: int
    ) -> Splice:
        if left == first and last == right:
            return Splice(first, last, " " * self._needs_space(before, after))
        if left == first:  # `cats, dogs` keeps the space after; `(the cat` does not.
            return Splice(first, last if self._needs_space(before, "a") else right, "")
        if last == right:
            return Splice(first if after[:1].isalnum() else left, last, "")
        if _LINE_BREAK.search(self._text, last, right):
            return Splice(left, last, "")
        return Splice(first, right, "")

    def _insertion(
        self, before: str, after: str, left: int, right: int, new: Sequence[str]
    ) -> Splice:
        words = self._join(new)
        if before and self._glued("a", new[0]):
            if new[-1] == "-":
                return Splice(left, right, words)
            return Splice(left, left, words + " " * (left == right and after[:1].isalnum()))
        if not after or (left == right and self._needs_space(before, "a")):
            return Splice(left, left, f" {words}" + " " * after[:1].isalnum())
        return Splice(right, right, f"{words} ")

    def _join(self, tokens: Sequence[str]) -> str:
        words = tokens[0]
        for before, token in itertools.pairwise(tokens):
            words += token if self._glued(before, token) else f" {token}"
        return words.replace("'", self._apostrophe)

    def _glued(self, before: str, token: str) -> bool:
        if self._tokenized:
            return False
        return before == "-" or bool(_JOINS_LEFT.fullmatch(token))

    def _needs_space(self, before: str, token: str) -> bool:
        ends_word = before[-1:].isalnum() or before in tuple(".,;:!?)")
        return ends_word and token[:1].isalnum() and token.lower() not in _NEGATIONS

    def _keeping_line_breaks(self, splice: Splice) -> Splice | None:
        breaks = _LINE_BREAK.findall(self._text, splice.start_char, splice.end_char)
        if not breaks:
            return splice
        if len(breaks) > 1 or " " not in splice.replacement:
            return None
        return splice._replace(replacement=splice.replacement.replace(" ", breaks[0], 1))
