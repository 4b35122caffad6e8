"""The words of the plain text, with their counts, usual case and inflections."""

from collections import Counter
from collections.abc import Mapping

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
        self._rows = arrays["paradigms"]  # lemma, tag, form; sorted by lemma
        self._by_form = np.argsort(self._rows[:, 2], kind="stable")
        every = np.arange(len(text) + 1)
        self._lemma_starts = np.searchsorted(self._rows[:, 0], every)
        self._form_starts = np.searchsorted(self._rows[self._by_form, 2], every)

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
        return number is not None and bool(self.known[number])

    def count(self, word: str) -> int:
        """How often the plain text has `word`, in any case."""
        number = self._index.get(word)
        return 0 if number is None else int(self.counts[number])

    def rank(self, word: str) -> int:
        """The place of `word` in `words`, commonest first, or -1."""
        return self._index.get(word, -1)

    def usual_case(self, word: str) -> str:
        """`word` as it is written inside a sentence: `london` → `London`."""
        number = self._index.get(word)
        return word if number is None else self._cased[number]

    def analyses(self, word: str) -> list[tuple[str, str]]:
        """Each (lemma, Penn tag) that `word` can be, commonest lemma first."""
        number = self._index.get(word)
        if number is None:
            return []
        rows = self._by_form[self._form_starts[number] : self._form_starts[number + 1]]
        return [(self.words[lemma], FORM_TAGS[tag]) for lemma, tag, _ in self._rows[rows].tolist()]

    def forms(self, lemma: str) -> list[tuple[str, str]]:
        """Each (form, Penn tag) of `lemma`."""
        number = self._index.get(lemma)
        if number is None:
            return []
        rows = self._rows[self._lemma_starts[number] : self._lemma_starts[number + 1]]
        return [(self.words[form], FORM_TAGS[tag]) for _, tag, form in rows.tolist()]
