"""Errors that any word can get, seen or not: inflection, case and spelling."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from random import Random

from decoder.edits import Edit
from decoder.lexicon.inflections import paradigms
from gec.corpora.record import trimmed

_LOWER, _CAPITAL, _SPELLING = "lower", "capital", "spelling"
_MAX_SLIP = 3
_PRIOR_COUNT = 5

_WordClass = tuple[bool, int, tuple[str, ...]]


class WordErrors:
    """How often each class of word gets each kind of error, and which letters slip.

    A class is a word's case, length and possible inflection tags. A kind is a change of case, a
    misspelling, or the tag of the form that was written instead.
    """

    def __init__(
        self, words: Mapping[str, float], mistakes: Mapping[tuple[str, str], float]
    ) -> None:
        """Learn from weighted counts of correct words, and of (correct, written) pairs."""
        seen: defaultdict[_WordClass, float] = defaultdict(float)
        for word, count in words.items():
            if word.isalpha():
                seen[_word_class(word)] += count
        kinds: dict[_WordClass, defaultdict[str, float]] = {}
        slips: dict[str, Counter[str]] = {}
        for (word, written), count in mistakes.items():
            if not (word + written).isalpha():
                continue
            kind = _kind(word, written)
            if kind is None and written not in words and (slip := _slip(word, written)):
                kind = _SPELLING
                slips.setdefault(slip[0], Counter())[slip[1]] += 1
            if kind:
                word_class = _word_class(word)
                rate = count / (seen[word_class] + _PRIOR_COUNT)
                kinds.setdefault(word_class, defaultdict(float))[kind] += rate
        self._kinds = {word_class: dict(rates) for word_class, rates in kinds.items()}
        self._slips = slips
        self._chances = Counter(part for word in words for _, part in _parts(word) if part in slips)

    def rate(self, word: str) -> float:
        """The chance that a learner gets `word` wrong in one of these ways."""
        return sum(self._kinds.get(_word_class(word), {}).values()) if word.isalpha() else 0.0

    def draw(self, word: str, random: Random) -> str:
        """Write `word` wrongly, which needs a rate above zero. It may come back unchanged."""
        rates = self._kinds[_word_class(word)]
        [kind] = random.choices(list(rates), list(rates.values()))
        if kind in (_LOWER, _CAPITAL):
            return word.lower() if kind == _LOWER else word.capitalize()
        if kind == _SPELLING:
            return self._misspell(word, random)
        forms = [form for tag, form in _forms(word.lower()) if tag == kind and form != word.lower()]
        form = random.choice(forms) if forms else word
        return form.capitalize() if word.istitle() else form

    def _misspell(self, word: str, random: Random) -> str:
        padded = f"^{word}"
        spellings, weights = [], []
        for at, part in _parts(word):
            for written, count in self._slips.get(part, {}).items():
                spellings.append((padded[:at] + written + padded[at + len(part) :])[1:])
                weights.append(count / (self._chances[part] + _PRIOR_COUNT))
        return (spellings and random.choices(spellings, weights)[0]) or word


@lru_cache(maxsize=1 << 17)
def _forms(word: str) -> tuple[tuple[str, str], ...]:
    """The (tag, form) of every form of a lower-case word."""
    return tuple((tag, form) for _, tag, form in paradigms([word]))


@lru_cache(maxsize=1 << 17)
def _word_class(word: str) -> _WordClass:
    lower = word.lower()
    tags = sorted({tag for tag, form in _forms(lower) if form == lower})
    return word.islower(), min(len(word) // 4, 2), tuple(tags)


def _kind(word: str, written: str) -> str | None:
    if written == word.lower():
        return _LOWER
    if written == word.capitalize():
        return _CAPITAL
    return next((tag for tag, form in _forms(word.lower()) if form == written.lower()), None)


def _slip(word: str, written: str) -> tuple[str, str] | None:
    """The letters that differ, with the one before: `receive`, `recieve` → `cei`, `cie`."""
    start, end, letters = trimmed(word, Edit(0, len(word), tuple(written)))
    if max(end - start, len(letters)) > _MAX_SLIP or len(word) <= end - start + 1:
        return None
    if _forms(written.lower()):
        return None
    before = f"^{word}"[start]
    return before + word[start:end], before + "".join(letters)


def _parts(word: str) -> list[tuple[int, str]]:
    padded = f"^{word}"
    return [
        (at, padded[at:end])
        for at in range(len(padded))
        for end in range(at + 1, min(at + _MAX_SLIP + 1, len(padded)) + 1)
    ]
