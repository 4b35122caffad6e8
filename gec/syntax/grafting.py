"""Long subjects for treebank sentences.

Most subjects in web text are pronouns next to their verb, while agreement goes wrong across long
ones. Grafting the treebank's own long noun phrases in their place shows the parser many more.
"""

from collections.abc import Iterable
from random import Random

from gec.syntax.treebank import Tree, Word

_LONGEST = 12
_RELATIVE_WEIGHT = 3
_PLURAL_PRONOUNS = ("i", "we", "you", "they", "these", "those")
_POST_MODIFIERS = ("nmod", "acl", "acl:relcl")


class Grafter:
    """Replaces a sentence's subject with a long phrase of the same number, taken from `trees`."""

    def __init__(self, trees: Iterable[Tree], seed: int) -> None:
        self._random = Random(seed)
        self._phrases: tuple[list[Tree], list[Tree]] = [], []  # singular, plural
        for tree in trees:
            for head in sorted({word.head for word in tree if word.label in _POST_MODIFIERS}):
                if tree[head].tag in ("NN", "NNS", "NNP") and tree[head].label in (
                    "nsubj",
                    "obj",
                    "obl",
                ):
                    self._collect(tree, head, "nsubj")
            for head, word in enumerate(tree):
                if word.tag == "VBG" and word.label in ("csubj", "xcomp"):
                    self._collect(tree, head, "csubj")

    def __call__(self, tree: Tree) -> Tree:
        """A copy of `tree` with another subject, or `tree` itself if it has none to replace."""
        subjects = [
            position
            for position, word in enumerate(tree)
            if word.label == "nsubj"
            and position < word.head
            and word.tag not in ("WP", "WDT")
            and tree[word.head].label in ("root", "ccomp", "advcl")
        ]
        if not subjects:
            return tree
        position = self._random.choice(subjects)
        subject, span = tree[position], _span(tree, position)
        phrases = self._phrases[subject.tag[-1] == "S" or subject.form.lower() in _PLURAL_PRONOUNS]
        if not span or not phrases or not tree[span.stop].form.isalpha():
            return tree
        first, *rest = self._random.choice(phrases)
        if span.start == 0:
            first = first._replace(form=first.form[0].upper() + first.form[1:])
        growth = 1 + len(rest) - len(span)
        graft = [
            word._replace(head=subject.head + growth if word.head < 0 else word.head + span.start)
            for word in (first, *rest)
        ]
        kept = [
            word._replace(head=word.head + growth) if word.head >= span.stop else word
            for word in tree
        ]
        return kept[: span.start] + graft + kept[span.stop :]

    def _collect(self, tree: Tree, head: int, label: str) -> None:
        span = _span(tree, head)
        while span and span.start < head and tree[span.start].label in ("case", "punct"):
            span = span[1:]
        if not 2 <= len(span) <= _LONGEST or any(
            tree[i].head not in span for i in {*span} - {head}
        ):
            return
        phrase = [tree[i]._replace(head=tree[i].head - span.start) for i in span]
        phrase[head - span.start] = tree[head]._replace(head=-1, label=label)
        phrases = self._phrases[tree[head].tag == "NNS"]
        clauses = [i for i, word in enumerate(phrase) if word.label == "acl:relcl"]
        if not clauses:
            phrases.append(phrase)
            return
        phrases += [phrase] * _RELATIVE_WEIGHT
        if set_off := _set_off(phrase, clauses[0]):
            phrases += [set_off] * _RELATIVE_WEIGHT


def _set_off(phrase: Tree, clause: int) -> Tree:
    """`phrase` with commas around its last part, if that is a clause with `who` or `which`."""
    span = _span(phrase, clause)
    opener = [word.form for word in phrase[span.start : span.start + 2]]
    if span.stop < len(phrase) or not {"who", "which"} & set(opener):
        return []
    if opener[0] != ",":
        clause += 1
        phrase = [word._replace(head=word.head + (word.head >= span.start)) for word in phrase]
        phrase.insert(span.start, Word(",", ",", ",", clause, "punct"))
    if phrase[-1].form == ",":
        return phrase
    return [*phrase, Word(",", ",", ",", phrase[clause].head, "punct")]


def _span(tree: Tree, head: int) -> range:
    """The positions of `head` and all below it; empty if there are gaps between them."""
    inside = {head}
    while more := {i for i, word in enumerate(tree) if word.head in inside} - inside:
        inside |= more
    span = range(min(inside), max(inside) + 1)
    return span if len(span) == len(inside) else range(0)
