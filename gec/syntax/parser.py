"""Tags and dependency trees for batches of sentences."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from gec.syntax.nodes import FIELDS, HEAD, LABEL, LEMMA, NEXT, PREVIOUS, TAG, WORD
from gec.syntax.perceptron import SCRATCH, Lesson
from gec.syntax.tagger import SUBORDINATOR, tag_sentence
from gec.syntax.tagset import TAGS
from gec.syntax.transitions import parse_sentence
from gec.syntax.vocabulary import describe
from lm.jit import helper, kernel

_IN = TAGS.index("IN")


class Parse(NamedTuple):
    """Flat int32 arrays over all tokens of a batch. Sentence i is `starts[i]:starts[i + 1]`."""

    tags: np.ndarray  # positions in TAGS
    heads: np.ndarray  # positions in these arrays; -1 for a sentence's one root
    labels: np.ndarray  # positions in LABELS
    words: np.ndarray  # `word_key` of the lower-case token
    lemmas: np.ndarray  # `word_key` of its commonest lemma
    starts: np.ndarray


class Parser:
    """A trained tagger and parser. Each sentence is analysed on its own, in linear time."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        # Numba compiles once for read-only arrays and again for writable ones, so use one kind.
        self._arrays = {name: np.asarray(array).view() for name, array in arrays.items()}
        for array in self._arrays.values():
            array.flags.writeable = False

    def arrays(self) -> dict[str, np.ndarray]:
        """What a model stores."""
        return self._arrays

    def parse(self, sentences: Sequence[Sequence[str]]) -> Parse:
        """Tag and parse tokenised sentences."""
        rows = describe(chain.from_iterable(sentences), self._arrays)
        starts = sentence_starts(sentences)
        found = np.empty((3, len(rows)), np.int32)
        _analyse(self._arrays["weights"], rows, starts, *workspace(sentences), found)
        tags, heads, labels = found
        return Parse(tags, heads, labels, rows[:, WORD].copy(), rows[:, LEMMA].copy(), starts)


def sentence_starts(sentences: Sequence[Sequence[object]]) -> np.ndarray:
    """Where each sentence starts among all the tokens, and then their number."""
    return np.fromiter(accumulate(map(len, sentences), initial=0), np.int32)


def workspace(sentences: Sequence[Sequence[object]]) -> tuple[np.ndarray, np.ndarray]:
    """A node table that any of `sentences` fits in, and the perceptron's scratch space."""
    longest = max(map(len, sentences), default=0)
    return np.zeros((longest + 2, len(FIELDS)), np.int32), np.zeros((4, SCRATCH), np.int32)


@helper
def analyse_sentence(
    weights: np.ndarray,
    rows: np.ndarray,
    nodes: np.ndarray,
    scratch: np.ndarray,
    lesson: Lesson | None,
) -> None:
    """Fill `nodes` for the sentence that `rows` describe, learning from the `lesson` if given."""
    length = len(rows)
    for token in range(1, length + 2):
        for field in range(nodes.shape[1]):
            nodes[token, field] = rows[token - 1, field] if field < TAG and token <= length else 0
        nodes[token, PREVIOUS] = token - 1
        nodes[token, NEXT] = token + 1 if token <= length else 0
    tag_sentence(weights, nodes, length, scratch, lesson)
    parse_sentence(weights, nodes, length, scratch, lesson)


@kernel
def _analyse(
    weights: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    nodes: np.ndarray,
    scratch: np.ndarray,
    found: np.ndarray,
) -> None:
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        analyse_sentence(weights, rows[start:end], nodes, scratch, None)
        for token in range(start, end):
            node = nodes[token - start + 1]
            head = start + node[HEAD] - 1
            found[0, token] = _IN if node[TAG] == SUBORDINATOR else node[TAG]
            found[1, token] = head if head < end else -1
            found[2, token] = node[LABEL]
