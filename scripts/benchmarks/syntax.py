"""Train the parser on nine tenths of a treebank and score it on the rest, clean and with errors."""

import time
import zlib
from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from gec.syntax import LABELS, TAGS, Parser
from gec.syntax.noise import Noise
from gec.syntax.training import dictionary, train_on
from gec.syntax.treebank import Tree, read_treebank

BLOCK = 100  # Sentences are held out in runs, so that few documents are on both sides.


def split(trees: Sequence[Tree]) -> tuple[list[Tree], list[Tree]]:
    """The training sentences and the held-out ones."""
    parts: tuple[list[Tree], list[Tree]] = [], []
    for number, tree in enumerate(trees):
        parts[number // BLOCK % 10 == 9].append(tree)
    return parts


def accuracy(parser: Parser, trees: Sequence[Tree]) -> str:
    """Tag accuracy, attachment scores with punctuation, and the share of subjects found."""
    parse = parser.parse([[word.form for word in tree] for tree in trees])
    words = [word for tree in trees for word in tree]
    offsets = np.repeat(parse.starts[:-1], np.diff(parse.starts))
    tagged = parse.tags == [TAGS.index(word.tag) for word in words]
    attached = np.maximum(parse.heads - offsets, -1) == [word.head for word in words]
    labelled = attached & (parse.labels == [LABELS.index(word.label) for word in words])
    subjects = labelled[[word.label == "nsubj" for word in words]]
    far = [word.label == "nsubj" and word.head - i > 4 for t in trees for i, word in enumerate(t)]
    verbs = parse.tags[[word.tag.startswith("VB") for word in words]]
    return (
        f"tags {tagged.mean():.1%}, UAS {attached.mean():.1%}, LAS {labelled.mean():.1%}, "
        f"subjects {subjects.mean():.1%} (5 or more tokens away: {labelled[far].mean():.1%}), "
        f"verbs tagged as verbs {np.mean([TAGS[tag].startswith('VB') for tag in verbs]):.1%}"
    )


def run(args: Namespace) -> None:
    trees = read_treebank(args.corpora / "treebank" / "en_ewt.conllu.xz")
    seen, held_out = split(trees)
    began = time.process_time()
    parser = train_on(seen, seed=1)
    print(f"training: {time.process_time() - began:.0f} CPU s")
    size = sum(len(zlib.compress(array.tobytes())) for array in parser.arrays().values())
    print(f"compressed: {size / 1e6:.1f} MB")
    print("clean:", accuracy(parser, held_out))
    print("with errors:", accuracy(parser, list(map(Noise(dictionary(), seed=2), held_out))))
    sentences = [[word.form for word in tree] for tree in trees]
    began = time.process_time()
    tokens = len(parser.parse(sentences).tags)
    print(f"parsing: {tokens / (time.process_time() - began):,.0f} tokens a CPU second")
