"""Text with markup in it: what the corrector reads, and where its edits fall in the source."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gec.correction import Suggestion

# Characters past U+FFFF stay out of anchors, as editors disagree on their length.
_LETTER = r"[^\W\U00010000-\U0010ffff]"
_OTHER = r"[^\w\r\n\U00010000-\U0010ffff]"
_WORD_AFTER = re.compile(rf"{_OTHER}?{_LETTER}*")
_LONGEST_ANCHOR = 40


class Markup(NamedTuple):
    """`source[start_char:end_char]` must not change, and the corrector reads `shown` instead."""

    start_char: int
    end_char: int
    shown: str = ""


class _Stretch(NamedTuple):
    """Characters that may be edited."""

    in_prose: int
    in_source: int
    length: int


class Masked:
    """A `source`, and the `prose` that is left of it. `markup` is in order and does not overlap.

    A later section of a long document `continues` the one before it.
    """

    def __init__(
        self, source: str, markup: Iterable[Markup] = (), *, continues: bool = False
    ) -> None:
        self.source = source
        self.continues = continues
        self._stretches: list[_Stretch] = []
        self._beside_stand_in: set[int] = set()
        pieces: list[str] = []
        position = length = 0
        for start, end, shown in (*markup, Markup(len(source), len(source))):
            if position < start:
                self._stretches.append(_Stretch(length, position, start - position))
                pieces.append(source[position:start])
                length += start - position
            if shown.strip():
                self._beside_stand_in |= {length, length + len(shown)}
            if shown:
                pieces.append(shown)
            position, length = end, length + len(shown)
        self.prose = "".join(pieces)

    def place(self, start: int, end: int, replacement: str) -> tuple[int, int] | None:
        """Where an edit of the prose falls in the source. None if it would disturb markup."""
        if start == end:
            return self._place_insertion(start, replacement)
        stretch = self._stretch_at(start)
        if stretch is None or end > stretch.in_prose + stretch.length:
            return None
        if end - start == stretch.length < len(self.source) and not replacement.strip():
            return None  # It would leave `****`.
        shift = stretch.in_source - stretch.in_prose
        return start + shift, end + shift

    def source_offset(self, position: int) -> int:
        """The place in the source that is nearest to a place in the prose."""
        stretch = self._stretch_at(position)
        return (
            stretch.in_source + min(position - stretch.in_prose, stretch.length) if stretch else 0
        )

    def anchors(self, edits: Sequence["Suggestion"]) -> Iterator[tuple[int, int]]:
        """A visible span for each edit: an insertion takes in a word. The spans do not overlap."""
        taken = 0
        for number, edit in enumerate(edits, 1):
            start, end = edit.start, edit.end
            if start == end:
                found = bisect_right(self._stretches, start, key=lambda s: s.in_source)
                _, first, length = self._stretches[found - 1]
                low = max(first, taken, start - _LONGEST_ANCHOR)
                following = edits[number].start if number < len(edits) else len(self.source)
                high = min(first + length, following, end + _LONGEST_ANCHOR)
                before = _word_length(self.source[low:start][::-1])
                after = _word_length(self.source[end:high])
                if after and (edit.replacement.endswith(" ") or not before):
                    end += after
                else:
                    start -= before
            yield start, end
            taken = end

    def _place_insertion(self, position: int, replacement: str) -> tuple[int, int] | None:
        """New words go outside emphasis: `a **cat**` and `**However**,`."""
        if position in self._beside_stand_in:
            return None
        sides = [self._stretch_at(position - 1), self._stretch_at(position)]
        for stretch in sides if replacement.endswith(" ") else reversed(sides):
            if stretch and position <= stretch.in_prose + stretch.length:
                place = position + stretch.in_source - stretch.in_prose
                return place, place
        return None

    def _stretch_at(self, position: int) -> _Stretch | None:
        """The last stretch that starts at or before a place in the prose."""
        found = bisect_right(self._stretches, position, key=lambda stretch: stretch.in_prose)
        return self._stretches[found - 1] if found else None


def as_code(text: str) -> str:
    """A stand-in for code or a formula, which the tokeniser keeps whole."""
    return "`{}`".format("_".join(text[:80].replace("`", " ").split()) or "x")


def _word_length(text: str) -> int:
    word = _WORD_AFTER.match(text)
    return word.end() if word else 0
