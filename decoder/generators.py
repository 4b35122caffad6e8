"""Options that no table holds: spelling, inflection, case, splitting and joining."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from decoder.batch import Batch, Options, expand, number_phrases
from decoder.hashing import word_hash
from decoder.lexicon.dialects import are_variants
from decoder.lexicon.spelling import Speller
from decoder.lexicon.words import Lexicon

GENERATORS = ("spelling", "inflection", "case", "split", "join")
_SPELLING, _INFLECTION, _CASE, _SPLIT, _JOIN = range(1, len(GENERATORS) + 1)

_SUGGESTIONS = 5
_RARE_RANK = 12_000
_COMMON_RANK = 20_000
_MAX_LETTERS = 40
_CAPITALISED = word_hash("case False False")
_DETAILS = np.dtype([("generator", np.int64), ("group", np.int64), ("spelling_cost", np.float32)])
_REGULAR_ENDINGS = ("s", "es", "ed", "d", "ing", "er", "est")


class _Proposal(NamedTuple):
    target: tuple[str, ...]
    generator: int
    group: int
    cost: float = 0.0


_Packed = tuple[list[tuple[str, ...]], bytes]


def _pack(proposals: list[_Proposal]) -> _Packed:
    """The targets, and the `_DETAILS` as bytes, which are quick to join."""
    details = np.array([proposal[1:] for proposal in proposals], _DETAILS)
    return [proposal.target for proposal in proposals], details.tobytes()


class Generators:
    """Proposes changes to single words, and to pairs that may be one word."""

    def __init__(self, lexicon: Lexicon, speller: Speller) -> None:
        self._lexicon = lexicon
        self._speller = speller
        self._proposals = lru_cache(maxsize=1 << 16)(self._propose)

    def options(self, batch: Batch, changeable: np.ndarray) -> Options:
        """Options for the `changeable` positions.

        They have the columns `generator` (1-based), `group` and `spelling_cost`.
        """
        words = batch.words[: batch.tokens.max() + 1]
        asked = np.flatnonzero(changeable)
        distinct, which = np.unique(batch.tokens[asked], return_inverse=True)
        by_word = [self._proposals(words[word]) for word in distinct.tolist()]
        joined, joins = self._joins(words, batch.tokens)
        targets, packed = zip(*by_word, _pack(joins), strict=True)
        proposals = np.frombuffer(b"".join(packed), _DETAILS)
        bounds = np.cumsum([0, *map(len, targets)])
        owner, rows = expand(bounds[which], bounds[which + 1])
        start = asked[owner]
        # A capital is tried only where a sentence may start, unless the word usually has one.
        opener = np.array([not word[-1:].isalnum() and word != "," for word in words])
        wanted = (proposals["group"][rows] != _CAPITALISED) | opener[batch.tokens[start - 1]]
        start, rows = start[wanted], np.append(rows[wanted], np.arange(*bounds[-2:]))
        used = np.bincount(rows, minlength=len(proposals)) > 0
        target = number_phrases(batch, compress(chain.from_iterable(targets), used.tolist()))
        return Options(
            np.append(start, joined),
            np.append(start + 1, joined + 2),
            target[(np.cumsum(used) - 1)[rows]],
            {name: proposals[name][rows] for name in _DETAILS.names or ()},
        )

    def _propose(self, word: str) -> _Packed:
        if not (word.isascii() and word.isalpha() and len(word) <= _MAX_LETTERS):
            return _pack([])
        lower = word.lower()
        known = lower in self._lexicon
        found: dict[tuple[str, ...], _Proposal] = {}
        for proposal in (
            *self._inflections(lower),
            *self._respellings(lower),
            *self._splits(lower),
        ):
            first, *rest = map(self._lexicon.usual_case, proposal.target)
            if known and (are_variants(lower, first) or not first.islower()):
                continue
            target = (_cased_like(word, first), *rest)
            found.setdefault(target, _Proposal(target, *proposal[1:]))
        usual = self._lexicon.usual_case(lower)
        for cased in (usual, word.capitalize() if word.islower() else lower):
            group = word_hash(f"case {cased.islower()} {cased == usual}")
            found.setdefault((cased,), _Proposal((cased,), _CASE, group))
        found.pop((word,), None)
        return _pack(list(found.values()))

    def _inflections(self, word: str) -> Iterator[_Proposal]:
        analyses = self._lexicon.analyses(word)
        if word not in self._lexicon:  # A regular ending on an irregular word: `buyed`, `childs`.
            stems = [
                (word.removesuffix(end), end) for end in _REGULAR_ENDINGS if word.endswith(end)
            ]
            analyses = [
                (lemma, end) for stem, end in stems for lemma, _ in self._lexicon.analyses(stem)
            ]
        tags: dict[str, set[str]] = {}
        for lemma in dict.fromkeys(lemma for lemma, _ in analyses):
            for form, tag in self._lexicon.forms(lemma):
                tags.setdefault(form, set()).add(tag)
        own = sorted({tag for _, tag in analyses})
        for form, its in tags.items():
            if form != word:
                yield _Proposal((form,), _INFLECTION, word_hash(f"{own} {sorted(its)}"))
        if "JJ" in own and f"{word}ly" in self._lexicon:
            yield _Proposal((f"{word}ly",), _INFLECTION, word_hash("+ly"))
        if word.endswith("ly") and any(tag == "JJ" for _, tag in self._lexicon.analyses(word[:-2])):
            yield _Proposal((word[:-2],), _INFLECTION, word_hash("-ly"))

    def _respellings(self, word: str) -> Iterator[_Proposal]:
        known = word in self._lexicon
        if len(word) < 3 or (known and self._lexicon.rank(word) < _RARE_RANK):
            return
        if known:  # A rare word may be a slip for a far commoner one.
            found = self._speller.suggest(word, 1, 20 * self._lexicon.count(word))[:2]
        else:
            found = self._speller.suggest(word, 2 if len(word) < 7 else 3)[:_SUGGESTIONS]
        for rank, (other, cost) in enumerate(found):
            yield _Proposal((other,), _SPELLING, word_hash(f"spelling {known} {rank}"), cost)

    def _splits(self, word: str) -> Iterator[_Proposal]:
        if word in self._lexicon:
            return
        halves = [(word[:cut], word[cut:]) for cut in range(1, len(word) - 1)]
        common = [pair for pair in halves if all(map(self._is_common, pair))]
        common.sort(key=lambda pair: -math.prod(map(self._lexicon.count, pair)))
        for pair in common[:2]:
            yield _Proposal(pair, _SPLIT, word_hash("split"))

    def _joins(self, words: list[str], tokens: np.ndarray) -> tuple[np.ndarray, list[_Proposal]]:
        """Where a word and the next make a common word, and that word."""
        usable = np.array([word.isalpha() and len(word) > 1 for word in words])
        follows = usable & np.array(list(map(str.islower, words)))
        start = np.flatnonzero(usable[tokens[:-1]] & follows[tokens[1:]])
        text = np.array(words, object)
        joined = text[tokens[start]] + text[tokens[start + 1]]
        ranks = self._lexicon.ranks(map(str.lower, joined))
        common = (ranks >= 0) & (ranks < _COMMON_RANK)
        return start[common], [_Proposal((w,), _JOIN, word_hash("join")) for w in joined[common]]

    def _is_common(self, word: str) -> bool:
        limit = (0, 30, 120, 1_500)[len(word)] if len(word) < 4 else _COMMON_RANK
        return 0 <= self._lexicon.rank(word) < limit


def _cased_like(model: str, word: str) -> str:
    if model.isupper() and len(model) > 1:
        return word.upper()
    return word[0].upper() + word[1:] if model[0].isupper() else word
