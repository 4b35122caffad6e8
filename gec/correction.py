"""The result of correcting a text: its edits, located in the original characters."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from decoder.edits import Edit
from gec.documents.masking import Masked
from gec.text.passages import Passage
from gec.text.rewriting import Rewriter, Splice

if TYPE_CHECKING:
    from gec.choosing import Choice

_ANY_TYPE = "R:OTHER"
_KEPT_BEFORE = 20  # sentences, which is more than any feature looks back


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

    def choosing(self, replacement: str) -> "Suggestion":
        """This edit with one of its `alternatives` in place of its replacement."""
        if replacement == self.replacement:
            return self
        message = _message(_ANY_TYPE, self.original, replacement)
        return replace(self, replacement=replacement, message=message, alternatives=())


class Checked(NamedTuple):
    """A passage and the edits of its tokens."""

    passage: Passage
    choices: list["Choice"]


@dataclass(frozen=True)
class Correction:
    """The corrected `text` of `source`. It unpacks as `text, edits`.

    If `source` continues another text, `before` has the sentences that led up to it.
    """

    source: str = field(repr=False)
    text: str
    edits: list[Suggestion]
    sentences: list[Checked] = field(repr=False, default_factory=list)
    before: Sequence[Passage] = field(repr=False, default=())

    def __iter__(self) -> Iterator[object]:
        return iter((self.text, self.edits))

    def english(self) -> list[Passage]:
        """The passages that the model has read."""
        return [passage for passage, _ in self.sentences if passage.english and passage.tokens]

    def keeping(self, edits: Iterable[Suggestion]) -> "Correction":
        """The result of making only `edits`, which must be in order."""
        kept = list(edits)
        return replace(self, text=apply_suggestions(self.source, kept), edits=kept)


def apply_suggestions(text: str, edits: Iterable[Suggestion]) -> str:
    """`text` with any of its edits made, in order. All else stays as it was."""
    pieces: list[str] = []
    position = 0
    for edit in edits:
        pieces += text[position : edit.start], edit.replacement
        position = edit.end
    return "".join([*pieces, text[position:]])


class Cursor:
    """Counts lines and columns from 1, through text that is fed to it in order."""

    def __init__(self) -> None:
        self.offset, self.line, self.column = 0, 1, 1

    def advance(self, text: str) -> None:
        """Move past `text`, which must not end between a CR and its LF."""
        last = max(text.rfind("\n"), text.rfind("\r"))
        self.offset += len(text)
        self.line += text.count("\n") + text.count("\r") - text.count("\r\n")
        self.column = len(text) - last if last >= 0 else self.column + len(text)


class Locator:
    """Places the edits of a text's passages, which must be added in order."""

    def __init__(self, text: Masked, *, tokenized: bool) -> None:
        self._text = text
        self._tokenized = tokenized
        self._rewriter = Rewriter(text.prose, tokenized=tokenized)
        self._cursor = Cursor()
        self._edits: list[Suggestion] = []
        self._sentences: list[Checked] = []

    def add(self, passage: Passage, choices: Sequence["Choice"]) -> None:
        """Place one passage's edits, leaving out those that its lines or markup forbid."""
        spans = passage.spans(self._text.prose, tokenized=self._tokenized) if choices else []
        made: list[Choice] = []
        for group in _groups(passage.tokens, choices):
            if suggestion := self._suggestion(passage, spans, group):
                self._edits.append(suggestion)
                made += group
        if self._text.prose is not self._text.source:
            start, end = map(self._text.source_offset, (passage.start_char, passage.end_char))
            passage = passage._replace(start_char=start, end_char=end)
        self._sentences.append(Checked(passage, made))

    def correction(self, previous: Correction | None = None) -> Correction:
        """The result so far. `previous` is that of the text before, which this may continue."""
        source = self._text.source
        before = []
        if previous and self._text.continues:
            before = [*previous.before, *previous.english()][-_KEPT_BEFORE:]
        return Correction(source, source, [], self._sentences, before).keeping(self._edits)

    def _suggestion(
        self, passage: Passage, spans: Sequence[tuple[int, int]], group: Sequence["Choice"]
    ) -> Suggestion | None:
        def splice(edit: Edit) -> Splice | None:
            found = self._rewriter.splice(passage.tokens, spans, edit)
            place = self._text.place(*found) if found else None
            return Splice(*place, found.replacement) if found and place else None

        choice = _joined(group)
        if (chosen := splice(choice.edit)) is None:
            return None
        source = self._text.source
        start, end, replacement = chosen
        original = source[start:end]
        if original == replacement or (self._edits and start < self._edits[-1].end):
            return None
        others = (choice.edit._replace(replacement=other) for other in choice.alternatives)
        rivals = (
            source[start : rival.start_char] + rival.replacement + source[rival.end_char : end]
            for rival in map(splice, filter(passage.allows, others))
            if rival and start <= rival.start_char and rival.end_char <= end
        )
        # A message for the type would be true of only the first of several joined edits.
        wording = _ANY_TYPE if choice.type and len(group) > 1 else choice.type
        self._cursor.advance(source[self._cursor.offset : start])
        return Suggestion(
            start,
            end,
            self._cursor.line,
            self._cursor.column,
            original,
            replacement,
            choice.type,
            _message(wording, original, replacement),
            choice.confidence,
            tuple(rival for rival in dict.fromkeys(rivals) if rival not in (original, replacement)),
        )


def _message(kind: str, original: str, replacement: str) -> str:
    if not kind:
        return ""
    from gec.error_types import message

    return message(kind, " ".join(original.split()), " ".join(replacement.split()))


def _groups(tokens: Sequence[str], choices: Sequence["Choice"]) -> list[list["Choice"]]:
    """Group neighbouring edits that would both have a say in the space between them."""
    groups: list[list[Choice]] = []
    for choice in choices:
        if groups and _share_a_space(tokens, _joined(groups[-1]).edit, choice.edit):
            groups[-1].append(choice)
        else:
            groups.append([choice])
    return groups


def _joined(group: Sequence["Choice"]) -> "Choice":
    if len(group) == 1:
        return group[0]
    replacement = tuple(token for choice in group for token in choice.edit.replacement)
    edit = Edit(group[0].edit.start_token, group[-1].edit.end_token, replacement)
    confidence = min(choice.confidence for choice in group)
    return group[0]._replace(edit=edit, confidence=confidence, alternatives=())


def _share_a_space(tokens: Sequence[str], first: Edit, second: Edit) -> bool:
    if first.end_token != second.start_token:
        return False
    gap = first.end_token
    if not (first.replacement and second.replacement and 0 < gap < len(tokens)):
        return True
    beside = tokens[gap - 1], tokens[gap], second.replacement[0], first.replacement[-1]
    halves = tokens[gap].lower() in ("nt", "not", "m")
    return halves or not all(word.isalpha() for word in beside[:3]) or beside[3] == "-"
