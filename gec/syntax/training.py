"""Training the tagger and the parser together, on a treebank with fresh errors in every pass."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from decoder.lexicon.inflections import paradigms
from gec.files import read_lines
from gec.syntax.grafting import Grafter
from gec.syntax.nodes import LEMMA, WORD
from gec.syntax.noise import Noise
from gec.syntax.parser import Parser, analyse_sentence, sentence_starts, workspace
from gec.syntax.perceptron import SCRATCH, Lesson
from gec.syntax.tagger import SUBORDINATOR
from gec.syntax.tagset import LABELS, TAGS
from gec.syntax.treebank import Tree, read_treebank
from gec.syntax.vocabulary import build_vocabulary, describe
from lm.jit import compiled
from lm.progress import Progress

_WEIGHTS = (1 << 23) + SCRATCH
_SIGHTINGS = 1 << 26
_EPOCHS = 16
_NOISY_SHARE = 0.6
_GRAFTED_SHARE = 0.4
_FRAGMENT_SHARE = 0.3  # Web text is full of headings and signatures; essays are not.
_TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}
_LABEL_NUMBERS = {label: number for number, label in enumerate(LABELS)}


def train(treebank: Path, seed: int, progress: Progress | None = None) -> Parser:
    """Train on a CoNLL-U file. The same file and seed give the same arrays."""
    return train_on(read_treebank(treebank), seed, progress)


def train_on(
    trees: Sequence[Tree], seed: int, progress: Progress | None = None, epochs: int = _EPOCHS
) -> Parser:
    """Train on `trees`. The parser learns from the tagger's guesses, mistakes included."""
    random = np.random.default_rng(seed)
    noise, graft = Noise(dictionary(), seed), Grafter(trees, seed)
    vocabulary = build_vocabulary(trees, dictionary())
    weights = np.zeros(_WEIGHTS, np.int16)
    timed_updates, step = np.zeros(_WEIGHTS, np.int64), np.ones(1, np.int64)
    sightings = np.zeros(_SIGHTINGS, np.uint8)
    for epoch in range(epochs):
        if progress:
            progress("Training the parser", epoch, epochs)
        batch = [tree for tree in trees if _is_clause(tree) or random.random() < _FRAGMENT_SHARE]
        batch += [graft(tree) for tree in batch if random.random() < _GRAFTED_SHARE]
        batch = [
            noise(batch[number]) if random.random() < _NOISY_SHARE else batch[number]
            for number in random.permutation(len(batch))
        ]
        rows = describe((word.form for tree in batch for word in tree), vocabulary)
        _forget_rare_words(rows, random)
        answers = Lesson(*_answers(batch), timed_updates, step, sightings, epoch == 0)
        _learn(weights, rows, sentence_starts(batch), *workspace(batch), answers)
    average = weights - timed_updates / step[0]
    return Parser({**vocabulary, "weights": np.rint(average).clip(-127, 127).astype(np.int8)})


@cache
def dictionary() -> list[tuple[str, str, str]]:
    """(lemma, tag, form) for every word that lemminflect lists."""
    from lemminflect import config

    words = {line.partition(",")[0] for line in read_lines(Path(config.lemma_lu_fn))}
    return paradigms(filter(str.islower, words))


def _is_clause(tree: Tree) -> bool:
    return any(
        word.label == "cop" or (word.label == "root" and word.tag.startswith("VB")) for word in tree
    )


def _forget_rare_words(rows: np.ndarray, random: np.random.Generator) -> None:
    """Disguise some rare words as new ones, so that suffixes and context learn to stand in."""
    _, types, counts = np.unique(rows[:, WORD], return_inverse=True, return_counts=True)
    forgotten = random.random(len(rows)) * (counts[types] + 1) < 1
    rows[forgotten, WORD] = rows[forgotten, LEMMA] = 1


def _answers(trees: Sequence[Tree]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tags, heads and labels of all tokens, after one unused place, as in the node table."""
    tags, heads, labels = [0], [0], [0]
    for tree in trees:
        for _, _, tag, head, label in tree:
            tags.append(SUBORDINATOR if tag == "IN" and label == "mark" else _TAG_NUMBERS[tag])
            heads.append(head + 1 or len(tree) + 1)
            labels.append(_LABEL_NUMBERS[label])
    return np.array([*tags, 0], np.int64), np.array([*heads, 0]), np.array([*labels, 0], np.int64)


@compiled
def _learn(
    weights: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    nodes: np.ndarray,
    scratch: np.ndarray,
    answers: Lesson,
) -> None:
    tags, heads, labels = answers[:3]
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        lesson = Lesson(tags[start:], heads[start:], labels[start:], *answers[3:])
        analyse_sentence(weights, rows[start:end], nodes, scratch, lesson)
