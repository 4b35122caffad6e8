"""How an edit is put to a reader, in any format."""

import re

from gec.correction import Suggestion
from gec.type_names import type_name

_CONTEXT_CHARS = 60
_LINE_BREAK = re.compile(r"[\r\n]")


def quoted(replacement: str) -> str:
    """A replacement, as it is named in a sentence."""
    return f'"{replacement.strip()}"' if replacement.strip() else "nothing"


def comment(edit: Suggestion) -> str:
    """The type, the explanation and any alternatives."""
    others = ", ".join(map(quoted, edit.alternatives))
    return f"{type_name(edit.type)}. {edit.message}" + f" Less likely: {others}." * bool(others)


def context(source: str, start: int, end: int) -> tuple[str, str]:
    """The nearest words before and after a span, on its own line."""
    before = _LINE_BREAK.split(source[max(0, start - _CONTEXT_CHARS) : start])[-1]
    after = _LINE_BREAK.split(source[end : end + _CONTEXT_CHARS])[0]
    if len(before) == _CONTEXT_CHARS:
        before = "…" + before.split(" ", 1)[-1]
    if len(after) == _CONTEXT_CHARS:
        after = after.rsplit(" ", 1)[0] + "…"
    return before, after


def stretches(source: str, edits: list[Suggestion]) -> list[tuple[str, Suggestion | None]]:
    """Each edit with the unchanged text before it, and then the rest of the text with None."""
    ends = [0, *(edit.end for edit in edits)]
    found: list[tuple[str, Suggestion | None]] = [
        (source[end : edit.start], edit) for end, edit in zip(ends, edits, strict=False)
    ]
    return [*found, (source[ends[-1] :], None)]
