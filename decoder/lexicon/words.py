"""The words of the plain text, with their counts, usual case and inflections."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import repeat

import numpy as np

from decoder.lexicon.inflections import FORM_TAGS, paradigms
from decoder.strings import pack, unpack

_MIN_COUNT = 3
_KNOWN_PER_BILLION = 100


class Lexicon:
    """Look-ups take lower-case words."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = dict(arrays)
        text = unpack(arrays["words"])
        self._cased = text
        self.words = list(map(str.lower, text))
        self.counts = arrays["counts"]
        self.known = arrays["known"]
        self._index = dict(zip(self.words, range(len(text)), strict=True))
        rows = arrays["paradigms"]  # lemma, tag, form; sorted by lemma
        self._forms = _Index(self.words, *rows.T)
        self._lemmas = _Index(self.words, *rows[np.argsort(rows[:, 2], kind="stable")].T[::-1])

    @classmethod
    def build(cls, counts: Mapping[str, int]) -> "Lexicon":
        """Make a lexicon from the counts of cased tokens, most frequent first."""
        total: Counter[str] = Counter()
        cased: dict[str, str] = {}
        for token, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
            if token.isascii() and len(token) < 30 and not any(map(str.isdigit, token)):
                total[token.lower()] += count
                cased.setdefault(token.lower(), token)
        for word in cased:  # A capital at the start of a sentence says nothing about the word.
            if counts.get(word, 0) * 8 > total[word]:
                cased[word] = word
        rows = paradigms(word for word in total if word.isalpha())
        rows = [row for row in rows if row[0] in total and row[2] in total]
        listed = {row[2] for row in rows} | {row[0] for row in rows}
        common = total.total() * _KNOWN_PER_BILLION / 1e9
        words = [
            word
            for word, count in total.most_common()
            if count >= min(_MIN_COUNT, common) or word in listed
        ]
        index = {word: number for number, word in enumerate(words)}
        numbered = sorted((index[a], FORM_TAGS.index(tag), index[b]) for a, tag, b in rows)
        return cls(
            {
                "words": pack(cased[word] for word in words),
                "counts": np.array([total[word] for word in words], np.int32),
                "known": np.array([word in listed or total[word] >= common for word in words]),
                "paradigms": np.array(numbered, np.int32).reshape(-1, 3),
            }
        )

    def arrays(self) -> dict[str, np.ndarray]:
        """What a model stores."""
        return self._arrays

    def __contains__(self, word: str) -> bool:
        """Whether `word` is in the dictionary or too common to be a slip."""
        number = self._index.get(word)
        return number is not None and self.known.item(number)

    def count(self, word: str) -> int:
        """How often the plain text has `word`, in any case."""
        number = self._index.get(word)
        return 0 if number is None else self.counts.item(number)

    def rank(self, word: str) -> int:
        """The place of `word` in `words`, commonest first, or -1."""
        return self._index.get(word, -1)

    def ranks(self, words: Iterable[str]) -> np.ndarray:
        """`rank` of each word."""
        return np.fromiter(map(self._index.get, words, repeat(-1)), np.int64)

    def usual_case(self, word: str) -> str:
        """`word` as it is written inside a sentence: `london` → `London`."""
        number = self._index.get(word)
        return word if number is None else self._cased[number]

    def analyses(self, word: str) -> list[tuple[str, str]]:
        """Each (lemma, Penn tag) that `word` can be, commonest lemma first."""
        return self._lemmas[self._index.get(word)]

    def forms(self, lemma: str) -> list[tuple[str, str]]:
        """Each (form, Penn tag) of `lemma`."""
        return self._forms[self._index.get(lemma)]


class _Index:
    """The (word, tag) pairs under each of the sorted `keys`."""

    def __init__(
        self, words: list[str], keys: np.ndarray, tags: np.ndarray, values: np.ndarray
    ) -> None:
        self._words = words
        self._starts = np.append(0, np.bincount(keys, minlength=len(words)).cumsum())
        self._pairs = np.column_stack([values, tags])

    def __getitem__(self, key: int | None) -> list[tuple[str, str]]:
        if key is None:
            return []
        pairs = self._pairs[self._starts.item(key) : self._starts.item(key + 1)].tolist()
        return [(self._words[word], FORM_TAGS[tag]) for word, tag in pairs]
