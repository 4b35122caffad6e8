"""Edits as tags: one action for each token and each gap, and for some actions the new words."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from decoder.align import align
from decoder.lexicon import Lexicon

Words = tuple[str, ...]

SITES = ("gap", "token")
"""The kinds of site. Even sites are gaps, and odd ones tokens."""


class Action(IntEnum):
    """`WRITE` replaces a token, or fills a gap, with a label; `OTHER` does so with other words."""

    KEEP = 0
    WRITE = 1
    OTHER = 2
    DELETE = 3
    CASE = 4
    SPELL = 5
    SPLIT = 6
    JOIN = 7
    SWAP = 8
    BASE = 9
    S_FORM = 10
    PAST = 11
    PARTICIPLE = 12
    ING_FORM = 13
    COMPARATIVE = 14
    SUPERLATIVE = 15


_FORMS = {
    **dict.fromkeys(("NN", "VB", "VBP", "JJ", "RB"), Action.BASE),
    **dict.fromkeys(("NNS", "VBZ"), Action.S_FORM),
    **dict.fromkeys(("JJR", "RBR"), Action.COMPARATIVE),
    "VBD": Action.PAST,
    "VBN": Action.PARTICIPLE,
    "VBG": Action.ING_FORM,
    "JJS": Action.SUPERLATIVE,
}
_RARE_RANK = 12_000


class Tag(NamedTuple):
    """Site `2 * i` is the gap before token `i`, and `2 * i + 1` the token. `text` is lower-case."""

    site: int
    action: Action
    text: str = ""

    def numbered(self, labels: Mapping[str, int]) -> tuple[Action, int]:
        """The action and the label's number, or -1, for a tagger that has these `labels`."""
        label = labels.get(self.text, -1)
        return Action.OTHER if self.action == Action.WRITE and label < 0 else self.action, label


class Tagging:
    """Takes edits apart. An edit has one analysis, so its probability is that of its tags."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.tags = lru_cache(maxsize=1 << 16)(self._tags)
        self.forms = lru_cache(maxsize=1 << 14)(self._forms)

    def _tags(self, old: Words, new: Words) -> tuple[Tag, ...]:
        """The tags that turn `old` into `new`, with sites counted from the start of `old`."""
        if len(old) == len(new) == 1:
            return (self._change(1, old[0], new[0]),) if old != new else ()
        lower, wanted = tuple(map(str.lower, old)), tuple(map(str.lower, new))
        if not old or not new:
            return tuple(self._rewrite(0, old, new))
        tags: list[Tag] = []
        i = j = 0
        for start, end, words in [*align(lower, wanted), (len(old), len(old), ())]:
            tags += [
                Tag(2 * k + 1, Action.CASE) for k in range(i, start) if old[k] != new[k - i + j]
            ]
            j += start - i
            tags += self._rewrite(2 * start, old[start:end], new[j : j + len(words)])
            i, j = end, j + len(words)
        return tuple(tags)

    def _rewrite(self, gap: int, old: Words, new: Words) -> Iterator[Tag]:
        lower, wanted = [word.lower() for word in old], [word.lower() for word in new]
        if len(old) == 2 and lower == wanted[::-1]:
            yield Tag(gap + 1, Action.SWAP)
        elif len(old) == 2 and wanted == ["".join(lower)]:
            yield Tag(gap + 1, Action.JOIN)
        elif len(new) == 2 and lower == ["".join(wanted)]:
            yield Tag(gap + 1, Action.SPLIT)
        elif len(old) > 1 and (kept := [word for word in lower if word in wanted]):
            # A reordering: one word stays, and the others are deleted and inserted around it.
            stays = max(kept, key=len)
            i, j = lower.index(stays), wanted.index(stays)
            yield from self._rewrite(gap, old[:i], new[:j])
            if old[i] != new[j]:
                yield Tag(gap + 2 * i + 1, Action.CASE)
            yield from self._rewrite(gap + 2 * i + 2, old[i + 1 :], new[j + 1 :])
        else:
            extra = len(new) - len(old)
            if extra > 0:
                yield Tag(gap, Action.WRITE, " ".join(wanted[:extra]))
            for i, word in enumerate(old):
                if i + extra < 0:
                    yield Tag(gap + 2 * i + 1, Action.DELETE)
                elif word != new[i + extra]:
                    yield self._change(gap + 2 * i + 1, word, new[i + extra])

    def _change(self, site: int, old: str, new: str) -> Tag:
        old, new = old.lower(), new.lower()
        if old == new:
            return Tag(site, Action.CASE)
        if form := self.forms(old).get(new):
            return Tag(site, form, new)
        if old not in self.lexicon:
            reach = 2 if len(old) < 6 else 3
        else:
            reach = self.lexicon.rank(old) >= _RARE_RANK
        misspelt = reach and old.isalpha() and OSA.distance(old, new) <= reach
        return Tag(site, Action.SPELL if misspelt else Action.WRITE, new)

    def _forms(self, word: str) -> dict[str, Action]:
        """The other forms of a lower-case word. Those of `be` are too many to go by their tags."""
        forms: dict[str, Action] = {}
        for lemma in dict.fromkeys(lemma for lemma, _ in self.lexicon.analyses(word)):
            for form, tag in self.lexicon.forms(lemma) if lemma != "be" else ():
                if form != word:
                    forms.setdefault(form, _FORMS[tag])
        return forms
