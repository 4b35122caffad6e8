"""The phrase table: which edits to try where, and how often each was made in each context.

A phrase pair is a minimal edit. The longer pairs around it, with a word or two of unchanged
context, are not options of their own: their counts become features of the minimal one.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from decoder.batch import Batch, Options, expand, phrase_keys
from decoder.count_table import look_up
from decoder.hashing import mix, word_hash
from decoder.strings import unpack

CONTEXTS = ("left", "right", "both", "left2", "right2")
ANYWHERE, AFTER, BEFORE = range(3)
"""When a pair is tried: wherever its source occurs, or only after or before a certain word."""

UNSEEN_LEXICAL = -12.0
_SHRINKAGE = 0.25


class PhraseTable:
    """A table made by `decoder.extraction`."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.words = unpack(arrays["words"])

    def options(self, batch: Batch) -> Options:
        """The table's edits for every span, in no order and perhaps repeated."""
        start, end = batch.spans()
        source = phrase_keys(batch.hashes, batch.phrases(start, end))
        edited = self._is_edited(source)
        start, end, source = start[edited], end[edited], source[edited]
        lower = batch.lower_hashes[batch.tokens]
        keys = np.concatenate(
            [
                trigger_keys(source, ANYWHERE, np.full(len(source), word_hash(""))),
                trigger_keys(source, AFTER, lower[start - 1]),
                trigger_keys(source, BEFORE, lower[end]),
            ]
        )
        known = self.arrays["trigger_keys"]
        asked, found = expand(known.searchsorted(keys), known.searchsorted(keys, "right"))
        span = asked % max(len(start), 1)
        target = self.arrays["targets"][self.arrays["triggers"][found, 0]]
        used = np.flatnonzero(np.bincount(target.ravel(), minlength=1))
        numbers = np.zeros(len(self.words), np.int64)
        numbers[used] = batch.number(self.words[word] for word in used.tolist())
        return Options(start[span], end[span], numbers[target])

    def describe(self, batch: Batch, options: Options) -> dict[str, np.ndarray]:
        """Probabilities and counts for any options, whether or not the table proposed them."""
        cells, known = self.arrays["counts"], self.arrays["pair_keys"]
        first, span = options.spans()
        start, end = options.start[first], options.end[first]
        source = phrase_keys(batch.hashes, batch.phrases(start, end))
        target = phrase_keys(batch.hashes, options.target)
        keys = mix(source[span], target)
        entry = known.searchsorted(keys).clip(max=len(known) - 1)
        listed = np.flatnonzero(known[entry] == keys)
        statistics = np.zeros((len(options), 4), np.float32)
        statistics[:, 1:] = 100, UNSEEN_LEXICAL, UNSEEN_LEXICAL
        statistics[listed] = self.arrays["statistics"][entry[listed]]
        made, target_seen, lexical_forward, lexical_backward = statistics.T
        edited = self._is_edited(source)
        seen = np.maximum((look_up(cells, source) * (edited | (end - start < 2)))[span], made)
        rate = {"": (made + 0.05) / (seen + 3)}
        columns = {
            "phrase_forward": np.log(rate[""]),
            "phrase_backward": np.log((made + 0.05) / (target_seen + 3)),
            "lexical_forward": lexical_forward,
            "lexical_backward": lexical_backward,
            "phrase_count": np.log1p(made),
            "source_count": np.log1p(seen),
        }
        for name, context in context_keys(batch, start, end).items():
            made_here = np.zeros(len(options), np.float32)
            made_here[listed] = look_up(cells, mix(keys[listed], context[span[listed]]))
            seen_here = (look_up(cells, mix(source, context)) * edited)[span]
            seen_here = np.maximum(seen_here, made_here)
            expected = rate[name[:-1] if name.endswith("2") else ""]
            lift = (made_here + _SHRINKAGE) / (seen_here * expected + _SHRINKAGE)
            rate[name] = np.minimum(expected * lift, 1)
            columns[f"phrase_{name}"] = np.log(lift)
            columns[f"made_{name}"] = np.log1p(made_here)
            columns[f"seen_{name}"] = np.log1p(seen_here)
        return columns

    def pairs(self) -> Iterator[tuple[list[str], list[str], int, str, int]]:
        """Each (source, target, when it is tried, the word that it needs, row of `statistics`)."""
        for entry, when, word in self.arrays["triggers"].tolist():
            source, target = (
                [self.words[number] for number in self.arrays[side][entry] if number]
                for side in ("sources", "targets")
            )
            yield source, target, when, self.words[word], entry

    def _is_edited(self, source: np.ndarray) -> np.ndarray:
        return look_up(self.arrays["counts"], edited_keys(source)) > 0


def trigger_keys(source: np.ndarray, when: int | np.ndarray, word: np.ndarray) -> np.ndarray:
    """The key under which pairs with this source, condition and neighbouring word are listed.

    It is also the key of the source's count beside that word.
    """
    return mix(source, word + when)


def edited_keys(source: np.ndarray) -> np.ndarray:
    """The key that marks a phrase as the source of some pair."""
    return mix(source, source)


def context_keys(batch: Batch, start: np.ndarray, end: np.ndarray) -> dict[str, np.ndarray]:
    """A hash of each kind of context around each span. Case is ignored."""
    lower = batch.lower_hashes[batch.tokens]
    left, right = lower[start - 1] + AFTER, lower[end] + BEFORE
    keys = left, right, mix(left, right), mix(left, lower[start - 2]), mix(right, lower[end + 1])
    return dict(zip(CONTEXTS, keys, strict=True))
