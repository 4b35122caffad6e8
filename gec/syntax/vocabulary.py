"""What the tagger knows about a word before it sees the context."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import count

import numpy as np

from decoder.hashing import word_hash
from gec.syntax.nodes import FORMS, LEMMA, TAG, WORD
from gec.syntax.tagset import TAGS
from gec.syntax.treebank import Tree

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_SHAPES = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "a" * 26 + "A" * 26 + "0" * 10
)
_REPEATED = re.compile(r"(.)(?=\1)")


def word_key(word: str) -> int:
    """The 31 bits that stand for a lower-case word in a parse."""
    return word_hash(word) >> 31


def _plain(token: str) -> str:
    return token.lower() if token.isascii() else token.lower().translate(_STRAIGHT_QUOTES)


@lru_cache(maxsize=1 << 16)
def _spelling(token: str) -> bytes:
    """The token's row, as if it were its own lemma and not in the dictionary."""
    word = _plain(token)
    shape = _REPEATED.sub("", token.translate(_SHAPES))[:5] + "+" * (token[1:2].isupper())
    key = word_key(word)
    parts = (shape, word[-1:], word[-2:], word[-3:], word[-4:], word[:3])
    return array("i", [key, key, 0, *map(word_key, parts)]).tobytes()


def describe(tokens: Iterable[str], vocabulary: Mapping[str, np.ndarray]) -> np.ndarray:
    """The first columns of the node table, for each token."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    which = np.fromiter(map(numbers.__getitem__, tokens), np.int64)
    rows = np.frombuffer(bytearray().join(map(_spelling, numbers)), np.int32).reshape(-1, TAG)
    keys = vocabulary["keys"]
    entries = np.minimum(keys.searchsorted(rows[:, WORD]), len(keys) - 1)
    listed = keys[entries] == rows[:, WORD]
    entries = entries[listed]
    rows[listed, LEMMA] = keys[vocabulary["lemmas"][entries]]
    rows[listed, FORMS] = vocabulary["forms"][entries]
    return rows[which]


def build_vocabulary(
    trees: Iterable[Tree], paradigms: Iterable[tuple[str, str, str]]
) -> dict[str, np.ndarray]:
    """Sorted word keys, each with its commonest lemma and a number for its set of possible tags.

    Those sets come from the dictionary's (lemma, tag, form) rows alone. Sets from the treebank
    would always hold the right tag in training, and so be trusted too far.
    """
    tags: defaultdict[str, int] = defaultdict(int)
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for lemma, tag, form in paradigms:
        tags[form] |= 1 << TAGS.index(tag)
        votes[form][lemma] += 1
    for tree in trees:
        for word in tree:
            if word.form.lower() in tags or word.tag in ("MD", "VBP", "VBZ", "RB"):
                votes[_plain(word.form)][word.lemma] += 4
    lemmas = {form: found.most_common(1)[0][0] for form, found in votes.items()}
    words = sorted({*lemmas, *lemmas.values()}, key=lambda word: (word_key(word), word))
    entries = {word: entry for entry, word in enumerate(words)}
    numbers = {bits: number for number, bits in enumerate(sorted({0, *tags.values()}))}
    return {
        "keys": np.array([word_key(word) for word in words], np.int32),
        "lemmas": np.array([entries[lemmas.get(word, word)] for word in words], np.int32),
        "forms": np.array([numbers[tags.get(word, 0)] for word in words], np.int16),
    }
