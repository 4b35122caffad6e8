"""The phrase table and the weights in the formats of the Moses decoder.

Each score is the exponential of one of our features, since Moses takes logarithms. Our features
are changes from copying, so every score of a copy phrase is 1.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from decoder.batch import Batch, options_for
from decoder.count_table import look_up
from decoder.edits import Edit
from decoder.hashing import word_hashes
from decoder.phrase_table import AFTER, ANYWHERE, BEFORE, PhraseTable, trigger_keys

_MEASURED = (
    *("phrase_backward", "lexical_backward", "phrase_forward", "lexical_forward"),
    *("phrase_count", "phrase_left", "phrase_right"),
)
SCORES = (*_MEASURED, "edits", "insertions", "deletions", "substitutions", "phrase_penalty")
"""The table's columns. The first four are the usual ones, in the usual order."""

EXPORTED = (*SCORES, "lm", "word_penalty")
"""The decoder's features that Moses can compute."""

_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;"}
    | {character: f"&#{ord(character)};" for character in "|[]"}
)
_BATCH = 20_000
_NEIGHBOURS = 20_000


class _Phrase(NamedTuple):
    """An edit, with an unchanged word on one side or none."""

    left: tuple[str, ...]
    source: tuple[str, ...]
    target: tuple[str, ...]
    right: tuple[str, ...]


def escape(word: str) -> str:
    """Write a word as Moses's tokeniser does."""
    return word.translate(_ESCAPES)


def phrase_table_lines(table: PhraseTable, vocabulary: Sequence[str]) -> list[str]:
    """The sorted lines of a table that can copy each word of `vocabulary` and of `table`.

    Moses has no empty phrases, so insertions and deletions are anchored on the neighbours that
    they were seen with, out of the commonest words, with which `vocabulary` must start.
    """
    words = sorted({*vocabulary, *table.words} - {""})
    copy = " ".join(["1"] * len(SCORES))
    lines = {f"{escape(form)} ||| {escape(form)}": copy for word in words for form in _cases(word)}
    phrases = _phrases(table, list(dict.fromkeys(map(str.lower, vocabulary[:_NEIGHBOURS]))))
    while batch := list(islice(phrases, _BATCH)):
        for (left, source, target, right), scores in _scored(table, batch):
            for before, after in product(product(*map(_cases, left)), product(*map(_cases, right))):
                sides = (" ".join(before + side + after) for side in (source, target))
                lines.setdefault(" ||| ".join(map(escape, sides)), scores)
    return sorted(f"{pair} ||| {scores}" for pair, scores in lines.items())


def configuration(weights: Mapping[str, float], table: str, arpa: str, order: int) -> str:
    """A moses.ini for the files `table` and `arpa`."""
    scores = " ".join(f"{weights.get(name, 0):.6g}" for name in SCORES)
    missing = "".join(f"#   {n} = {w:.6g}\n" for n, w in weights.items() if n not in EXPORTED)
    return f"""\
# Run Moses in this folder. The phrase table's scores are, in order:
#   {" ".join(SCORES)}
# The weights were fitted together with these features, which Moses lacks, so tune them again:
{missing}
[input-factors]
0

[mapping]
0 T 0

[distortion-limit]
0

[feature]
UnknownWordPenalty
WordPenalty
PhraseDictionaryMemory name=TranslationModel0 num-features={len(SCORES)} path={table} \
input-factor=0 output-factor=0
KENLM name=LM0 factor=0 path={arpa} order={order}

[weight]
UnknownWordPenalty0= 1
WordPenalty0= {-weights["word_penalty"]:.6g}
TranslationModel0= {scores}
LM0= {weights["lm"] / math.log(10):.6g}
"""


def _cases(word: str) -> list[str]:
    """Our table ignores the case of a neighbour. Moses needs a phrase for each."""
    return list(dict.fromkeys([word, word[:1].upper() + word[1:]]))


def _phrases(table: PhraseTable, neighbours: Sequence[str]) -> Iterator[_Phrase]:
    hashes = word_hashes(neighbours)
    for source, target, when, word, entry in table.pairs():
        edit = tuple(source), tuple(target)
        if when == ANYWHERE and source and target:
            yield _Phrase((), *edit, ())
            continue
        for side in (AFTER, BEFORE) if when == ANYWHERE else (when,):
            anchors = [word] if word else []  # The edge of a sentence is no word.
            if when == ANYWHERE:
                keys = trigger_keys(
                    np.full(len(hashes), table.arrays["pair_keys"][entry]), side, hashes
                )
                made = look_up(table.arrays["counts"], keys)
                anchors = [neighbours[number] for number in np.flatnonzero(made).tolist()]
            for one in anchors:
                yield _Phrase((one,), *edit, ()) if side == AFTER else _Phrase((), *edit, (one,))


def _scored(table: PhraseTable, phrases: Sequence[_Phrase]) -> Iterator[tuple[_Phrase, str]]:
    batch = Batch([left + source + right for left, source, _, right in phrases])
    edits = [[Edit(len(p.left), len(p.left) + len(p.source), p.target)] for p in phrases]
    columns = table.describe(batch, options_for(batch, edits))
    columns["phrase_left"] *= [bool(phrase.left) for phrase in phrases]
    columns["phrase_right"] *= [bool(phrase.right) for phrase in phrases]
    values = np.column_stack([*(columns[name] for name in _MEASURED), list(map(_counts, phrases))])
    for phrase, row in zip(phrases, np.exp(values).tolist(), strict=True):
        yield phrase, " ".join(f"{value:.5g}" for value in row)


def _counts(phrase: _Phrase) -> list[int]:
    """The last five `SCORES`."""
    old, new = len(phrase.source), len(phrase.target)
    copied = (Counter(phrase.source) & Counter(phrase.target)).total()
    return [1, max(new - old, 0), max(old - new, 0), min(old, new) - copied, 1 - old]
