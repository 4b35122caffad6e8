"""Reading a Universal Dependencies treebank in the CoNLL-U format."""

import re
from pathlib import Path
from typing import NamedTuple

from gec.errors import InputError
from gec.files import read_lines
from gec.syntax.tagset import LABELS, TAGS

_EXTRA_ROW = re.compile(r"\d+[-.]\d+")  # a multiword token or an empty node
_WEB_TAGS = {"ADD": "NNP", "AFX": "JJ", "GW": "NN", "NFP": "SYM"}


class Word(NamedTuple):
    """A token of a tree. `head` is a position in the sentence, or -1 for the root."""

    form: str
    lemma: str
    tag: str
    head: int
    label: str


Tree = list[Word]


def read_treebank(path: Path) -> list[Tree]:
    """Read every sentence, with its tags and labels reduced to `TAGS` and `LABELS`."""
    trees: list[Tree] = [[]]
    for number, line in enumerate(read_lines(path), 1):
        fields = line.split("\t")
        if not line.strip():
            trees.append([])
        elif not line.startswith("#") and not _EXTRA_ROW.fullmatch(fields[0]):
            try:
                trees[-1].append(_word(fields))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: not CoNLL-U with Penn tags") from error
    trees = list(filter(None, trees))
    if not trees:
        raise InputError(f"{path}: the treebank has no sentences")
    for number, tree in enumerate(trees, 1):
        if not all(_reaches_root(tree, position) for position in range(len(tree))):
            raise InputError(f"{path}: the heads of sentence {number} do not form a tree")
    return trees


def _word(fields: list[str]) -> Word:
    _, form, lemma, _, tag, _, head, label, _, _ = fields
    tag = _WEB_TAGS.get(tag, tag)
    if tag not in TAGS[1:]:
        raise ValueError(tag)
    label = next(name for name in (label, label.partition(":")[0], "dep") if name in LABELS)
    return Word(form, lemma.lower(), tag, int(head) - 1, label)


def _reaches_root(tree: Tree, position: int) -> bool:
    for _ in tree:
        position = tree[position].head
        if not 0 <= position < len(tree):
            break
    return position == -1
