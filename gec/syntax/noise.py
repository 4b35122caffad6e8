"""Learner-like errors for treebank sentences. The tree stays right; tags follow the new forms."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from random import Random

from gec.syntax.treebank import Tree, Word

_PREPOSITIONS = ("in", "on", "at", "to", "for", "of", "with", "about", "from", "by")
_ARTICLES = ("the", "the", "a")
_OTHER_DETERMINER = {"a": "an", "an": "a", "this": "these", "these": "this", "those": "that"}
_OTHER_BE = {"is": "are", "are": "is", "am": "is", "was": "were", "were": "was"}

# For each tag, the tags that a learner uses in its place, with their probabilities.
_MISINFLECTIONS = {
    "NN": (("NNS", 0.05),),
    "NNS": (("NN", 0.12),),
    "VBZ": (("VBP", 0.2), ("VBD", 0.03), ("VBG", 0.01)),
    "VBP": (("VBZ", 0.15), ("VBD", 0.03), ("VBG", 0.02)),
    "VBD": (("VBP", 0.08), ("VBZ", 0.04), ("VBN", 0.02)),
    "VB": (("VBG", 0.04), ("VBZ", 0.03), ("VBD", 0.03)),
    "VBG": (("VB", 0.1), ("VBN", 0.02)),
    "VBN": (("VB", 0.08), ("VBG", 0.02), ("VBD", 0.02)),
}
_DROPS = {"det": 0.12, "case": 0.03, "mark": 0.04, "aux": 0.03, "cop": 0.02, "punct": 0.15}


class Noise:
    """A seeded source of errors, with inflections from (lemma, tag, form) rows."""

    def __init__(self, paradigms: Iterable[tuple[str, str, str]], seed: int) -> None:
        self._random = Random(seed)
        self._forms: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for lemma, tag, form in paradigms:
            self._forms[lemma, tag].append(form)

    def __call__(self, tree: Tree) -> Tree:
        """A copy of `tree` with some tokens wrong, missing or extra."""
        chance = self._random.random
        extras = self._extras(tree)
        heads = {word.head for word in chain(tree, *extras.values())}
        lower = chance() < 0.12
        words: list[Word] = []
        moved = {-1: -1}
        for position, word in enumerate(tree):
            words += extras.get(position, ())
            if position not in heads and word.head >= 0 and chance() < _drop_rate(word):
                continue
            moved[position] = len(words)
            words.append(self._miswrite(word))
        return [
            Word(form.lower() if lower else form, lemma, tag, moved[head], label)
            for form, lemma, tag, head, label in words
        ]

    def _extras(self, tree: Tree) -> dict[int, list[Word]]:
        """Words to insert, by the position that they go before."""
        chance, choose = self._random.random, self._random.choice
        edges = list(range(len(tree)))  # where each word's phrase starts, after any preposition
        specified = set()
        for position, word in enumerate(tree):
            if word.head > position and word.label in ("amod", "compound", "advmod", "nummod"):
                edges[word.head] = min(edges[word.head], edges[position])
            elif word.label in ("det", "nmod:poss"):
                specified.add(word.head)
                edges[word.head] = min(edges[word.head], edges[position])
        extras = {}
        for position, word in enumerate(tree):
            roll = chance()
            if roll > 0.06:
                continue
            if word.label == "obj" and roll < 0.025:
                form, tag, label = choose(_PREPOSITIONS), "IN", "case"
            elif word.tag[0] == "N" and word.label not in ("compound", "flat"):
                if position in specified:
                    continue
                form, tag, label = choose(_ARTICLES), "DT", "det"
            elif word.tag == "VB" and roll < 0.02 and tree[position - 1].tag != "TO":
                form, tag, label = "to", "TO", "mark"
            elif word.label in ("root", "aux", "cop", "mark", "cc") and position and roll < 0.03:
                owner = position if word.label == "root" else word.head
                extras[position] = [Word(",", ",", ",", owner, "punct")]
                continue
            else:
                continue
            extras[edges[position]] = [Word(form, form, tag, position, label)]
        return extras

    def _miswrite(self, word: Word) -> Word:
        roll = self._random.random()
        if roll > 0.3:
            return word
        form = word.form.lower()
        if roll > 0.275:
            return word._replace(form=self._misspell(word.form))
        if form in _OTHER_BE and roll < 0.18:
            tag = {"is": "VBP", "are": "VBZ", "am": "VBZ"}.get(form, word.tag)
            return _rewrite(word, _OTHER_BE[form], tag)
        if form in _OTHER_DETERMINER and word.label == "det" and roll < 0.08:
            return _rewrite(word, _OTHER_DETERMINER[form], word.tag)
        if form in _PREPOSITIONS and word.tag == "IN" and roll < 0.05:
            return _rewrite(word, self._random.choice(_PREPOSITIONS), word.tag)
        for tag, probability in _MISINFLECTIONS.get(word.tag, ()):
            roll -= probability
            if roll < 0:
                forms = self._forms.get((word.lemma, tag), [form])
                if form in forms or not form.isalpha():
                    break
                return _rewrite(word, self._random.choice(forms), tag)
        return word

    def _misspell(self, form: str) -> str:
        if len(form) < 4 or not form.isalpha():
            return form
        at = self._random.randrange(1, len(form) - 1)
        letter, following = form[at], form[at + 1]
        vowel = self._random.choice("aeiou")
        slips = (following, letter * 2 + following, following + letter, vowel + following)
        return form[:at] + self._random.choice(slips) + form[at + 2 :]


def _drop_rate(word: Word) -> float:
    if word.label == "punct" and word.tag not in (",", "."):
        return 0.0
    if word.label == "nsubj" and word.tag == "PRP":
        return 0.015
    return _DROPS.get(word.label, 0.0)


def _rewrite(word: Word, form: str, tag: str) -> Word:
    return word._replace(form=form.capitalize() if word.form.istitle() else form, tag=tag)
