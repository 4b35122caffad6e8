"""Which edits a user wants: none to their own words, and only of some types."""

from collections.abc import Iterable, Sequence

from decoder.edits import Edit
from gec.errors import InputError
from gec.text.tokens import tokenize
from gec.type_names import NAMES, category

_OPERATIONS = ("M", "R", "U")
_LONGEST_PHRASE = 12


class Selection:
    """`words` are words or phrases to leave alone, in any case.

    `only` and `skip` hold error types, whole or in part: `R:VERB:SVA`, `VERB:SVA`, `VERB` or `R`.
    """

    def __init__(
        self, words: Iterable[str] = (), only: Iterable[str] = (), skip: Iterable[str] = ()
    ) -> None:
        phrases = [tokenize(word) for word in _listed(words)]
        self._phrases = set(map(_key, phrases))
        self._longest = min(max(map(len, phrases), default=0), _LONGEST_PHRASE)
        self._only = tuple(map(_pattern, _listed(only)))
        self._skip = tuple(map(_pattern, _listed(skip)))

    @property
    def needs_types(self) -> bool:
        """Whether edits must be classified before they can be selected."""
        return bool(self._only or self._skip)

    def spares_words(self, tokens: Sequence[str], edit: Edit) -> bool:
        """Whether `edit` leaves every listed word and phrase as it is."""
        return not any(
            _key(tokens[first : first + length]) in self._phrases
            for length in range(1, self._longest + 1)
            for first in range(max(0, edit.start_token - length + 1), edit.end_token)
        )

    def wants(self, type: str) -> bool:
        """Whether edits of this type are wanted."""
        forms = f"{type}:", f"{category(type)}:"
        only, skip = (
            any(form.startswith(names) for form in forms) for names in (self._only, self._skip)
        )
        return (only or not self._only) and not skip


def _key(tokens: Sequence[str]) -> str:
    """The same for `e - sport` and `E-sport`, so that any tokeniser's tokens match."""
    return " ".join(tokens).casefold().replace(" - ", "-")


def _listed(items: Iterable[str]) -> Iterable[str]:
    return [items] if isinstance(items, str) else items


def _pattern(name: str) -> str:
    name = name.strip().upper()
    operation, _, rest = name.partition(":")
    if name not in NAMES and not (
        name in _OPERATIONS or (operation in _OPERATIONS and rest in NAMES)
    ):
        raise InputError(f"unknown error type {name!r}; the types are {', '.join(NAMES)}")
    return f"{name}:"
