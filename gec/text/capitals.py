"""Sentences that are written in capitals. The models read them in ordinary case."""

from collections.abc import Sequence

from decoder.edits import Edit
from decoder.lexicon.words import Lexicon
from gec.text.passages import has_stop

_MIN_WORDS = 4
_MIN_WORDS_WITHOUT_STOP = 12
_LONGEST_ACRONYM = 3


def in_capitals(tokens: Sequence[str]) -> bool:
    """Whether this is a sentence in capitals, and not a heading or a few acronyms."""
    if any(token.isalpha() and not token.isupper() for token in tokens):
        return False
    words = sum(token.isalpha() and len(token) > 1 for token in tokens)
    return words >= (_MIN_WORDS if has_stop(tokens) else _MIN_WORDS_WITHOUT_STOP)


def recased(tokens: Sequence[str], lexicon: Lexicon) -> list[str]:
    """A sentence as it would usually be written, token for token."""
    words = [_usual(token, lexicon) for token in tokens]
    first = next((n for n, word in enumerate(words) if word[:1].isalnum()), 0)
    words[first] = words[first][:1].upper() + words[first][1:]
    return words


def recased_edit(edit: Edit, lexicon: Lexicon) -> Edit:
    """An edit of a sentence in capitals, as one of its `recased` form."""
    return edit._replace(replacement=tuple(_usual(token, lexicon) for token in edit.replacement))


def as_written(tokens: Sequence[str], edits: Sequence[Edit]) -> Sequence[Edit]:
    """A model's edits in the sentence's own style. In capitals, a change of case is no change."""
    if not edits or not in_capitals(tokens):
        return edits
    raised = (Edit(start, end, tuple(map(str.upper, new))) for start, end, new in edits)
    return [e for e in raised if e.replacement != tuple(tokens[e.start_token : e.end_token])]


def may_be_name(token: str, lexicon: Lexicon) -> bool:
    """In capitals, nothing tells an unknown name from a misspelling."""
    return token.isalpha() and token.lower() not in lexicon


def _usual(token: str, lexicon: Lexicon) -> str:
    lower = token.lower()
    if lexicon.count(lower):
        return lexicon.usual_case(lower)
    return lower if token.isalpha() and len(token) > _LONGEST_ACRONYM else token
