"""Spelling candidates, ranked by word frequency and a learned model of letter errors."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein

from decoder.lexicon.words import Lexicon
from decoder.strings import pack, unpack
from lm.jit import compiled

_MAX_LETTERS = 24
_SHORTLIST = 16
_UNSEEN_COST = 9.0


class Speller:
    """Finds the words that a learner may have meant."""

    def __init__(self, lexicon: Lexicon, arrays: Mapping[str, np.ndarray]) -> None:
        self._lexicon = lexicon
        self._arrays = arrays

    @staticmethod
    def build(lexicon: Lexicon, mistakes: Iterable[tuple[str, str]]) -> dict[str, np.ndarray]:
        """Learn from (misspelling, word) pairs, and index the lexicon by length and letters."""
        slips: Counter[str] = Counter()
        chances: Counter[str] = Counter()
        for wrong, right in mistakes:
            if wrong != right and OSA.distance(wrong, right) <= 3:
                slips.update(slip for views in _slips(right, wrong) for slip in views)
                marked = f"^{right}$"
                for size in range(4):
                    chances.update(marked[i : i + size] for i in range(len(marked) - size + 1))
        costs = {
            slip: -math.log(count / (chances[slip.split(">")[0]] + 20))
            for slip, count in sorted(slips.items())
            if count > 1
        }
        ranks = [
            rank
            for rank, word in enumerate(lexicon.words)
            if lexicon.known[rank] and word.isalpha()
            if lexicon.usual_case(word) == word or rank < 20_000
        ]
        ranks.sort(key=lambda rank: len(lexicon.words[rank]))
        return {
            "slips": pack(costs),
            "costs": np.array(list(costs.values()), np.float32),
            "ranks": np.array(ranks, np.int32),
            "lengths": np.array([len(lexicon.words[rank]) for rank in ranks], np.int64),
            "letters": np.array([_letter_bits(lexicon.words[rank]) for rank in ranks], np.uint64),
        }

    @staticmethod
    def error_model(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The arrays that do not depend on the lexicon."""
        return {name: arrays[name] for name in ("slips", "costs")}

    def suggest(self, word: str, distance: int, min_count: float = 0) -> list[tuple[str, float]]:
        """Words within `distance` edits of lower-case `word`, likeliest first, with their costs.

        A cost is minus the log probability of that misspelling.
        """
        if len(word) > _MAX_LETTERS:
            return []
        reach = min(distance, 2)
        first, last = self._arrays["lengths"].searchsorted(
            [len(word) - reach, len(word) + reach + 1]
        )
        most = distance + 1 + (distance == 2)
        differing = np.bitwise_count(self._arrays["letters"][first:last] ^ _letter_bits(word))
        ranks = self._arrays["ranks"][first:last].take((differing <= most).nonzero()[0])
        if min_count:
            ranks = ranks[self._lexicon.counts[ranks] >= min_count]
        edits = _distances(np.frombuffer(word.encode(), np.uint8), *self._spellings, ranks)
        near = (edits <= distance).nonzero()[0]
        ranks, edits = ranks[near], edits[near]
        common = np.log1p(self._lexicon.counts[ranks])
        best = np.argsort(4 * edits - common, kind="stable")[:_SHORTLIST]
        best = best[edits[best] > 0]
        others = [self._lexicon.words[rank] for rank in ranks[best].tolist()]
        costs = [self.cost(other, word) for other in others]
        order = np.argsort(costs - 0.7 * common[best], kind="stable")
        return [(others[place], costs[place]) for place in order.tolist()]

    def cost(self, right: str, wrong: str) -> float:
        """Minus the log probability that a learner writes `wrong` for `right`."""
        total, known = 0.0, self._costs.get
        for bare, with_before, with_after in _slips(right, wrong):
            plain = known(bare)
            if plain is None:
                plain = _UNSEEN_COST + 3 * (max(map(len, bare.split(">"))) - 1)
            total += (known(with_before, plain + 1) + known(with_after, plain + 1)) / 2
        return total

    @cached_property
    def _spellings(self) -> tuple[np.ndarray, np.ndarray]:
        """The lexicon's words as lower-case bytes, and the place of the line feed before each."""
        text = np.frombuffer(b"\n" + self._lexicon.arrays()["words"].tobytes().lower(), np.uint8)
        return text, np.flatnonzero(text == ord("\n"))

    @cached_property
    def _costs(self) -> dict[str, float]:
        return dict(zip(unpack(self._arrays["slips"]), self._arrays["costs"].tolist(), strict=True))


@compiled
def _distances(
    word: np.ndarray, text: np.ndarray, breaks: np.ndarray, ranks: np.ndarray
) -> np.ndarray:
    """The edits, with swaps, from `word` to each of the words `ranks`.

    RapidFuzz gives the same, but most of its time would go on fetching Python's strings. Each bit
    is a letter of `word` (Hyyrö 2003).
    """
    places = np.zeros(256, np.int64)
    for place in range(len(word)):
        places[word[place]] |= 1 << place
    distances = np.empty(len(ranks), np.int64)
    every, last = (1 << len(word)) - 1, len(word) - 1
    for row, rank in enumerate(ranks):
        rises, falls, level, before, distance = every, 0, 0, 0, len(word)
        for at in range(breaks[rank] + 1, breaks[rank + 1]):
            same = places[text[at]]
            swapped = (~level & same) << 1 & before
            level = ((same & rises) + rises ^ rises) | same | falls | swapped
            up, down = falls | ~(level | rises), level & rises
            distance += (up >> last & 1) - (down >> last & 1)
            up, down = up << 1 | 1, down << 1
            rises, falls, before = (down | ~(level | up)) & every, up & level & every, same
        distances[row] = distance
    return distances


def _slips(right: str, wrong: str) -> Iterator[tuple[str, str, str]]:
    """Each changed run of letters: alone, with the letter before, and with the letter after."""
    right, wrong = f"^{right}$", f"^{wrong}$"
    runs: list[list[int]] = []
    for tag, i, end, j, stop in Levenshtein.opcodes(right, wrong).as_list():
        if tag == "equal":
            continue
        if runs and (
            runs[-1][1] == i
            or sorted(right[runs[-1][0] : end]) == sorted(wrong[runs[-1][2] : stop])
        ):
            runs[-1][1], runs[-1][3] = end, stop
        else:
            runs.append([i, end, j, stop])
    for i, end, j, stop in runs:
        old, new, before, after = right[i:end], wrong[j:stop], right[i - 1], right[end : end + 1]
        yield f"{old}>{new}", f"{before}{old}>{before}{new}", f"{old}{after}>{new}{after}"


def _letter_bits(word: str) -> np.uint64:
    """One bit for each letter that occurs, and another for each that occurs again."""
    bits = 0
    for letter in word:
        bit = 1 << (ord(letter) & 31)
        bits |= bit << 32 if bits & bit else bit
    return np.uint64(bits)
