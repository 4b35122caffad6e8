"""The phrase table: which edits to try where, and how often each was made in each context.

A phrase pair is a minimal edit. The longer pairs around it, with a word or two of unchanged
context, are not options of their own: their counts become features of the minimal one.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from decoder.batch import Batch, Options, expand, phrase_keys
from decoder.count_table import equal_ranges, look_up
from decoder.hashing import mix_each, word_hash
from decoder.strings import unpack

CONTEXTS = ("left", "right", "both", "left2", "right2")
ANYWHERE, AFTER, BEFORE = range(3)
"""When a pair is tried: wherever its source occurs, or only after or before a certain word."""

UNSEEN_LEXICAL = -12.0
_UNSEEN_STATISTICS = np.array([0, 100, UNSEEN_LEXICAL, UNSEEN_LEXICAL], np.float32)
_SHRINKAGE = 0.25
_MIN_LOG_RATE = -7.0


class _Count(NamedTuple):
    """`lift` is how far a context multiplies the rate of an edit; with no context, the rate."""

    made: np.ndarray
    seen: np.ndarray
    lift: np.ndarray


class PhraseTable:
    """A table made by `decoder.extraction`."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.words = unpack(arrays["words"])
        self._statistics = np.vstack([arrays["statistics"], _UNSEEN_STATISTICS]).T

    def options(self, batch: Batch) -> Options:
        """The table's edits that its counts give some chance, in no order and perhaps repeated."""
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
        asked, found = expand(*equal_ranges(self.arrays["trigger_keys"], keys))
        span, entry = asked % max(len(start), 1), self.arrays["triggers"][found, 0]
        contexts = context_keys(batch, start, end)
        beside = {name: contexts[name] for name in ("left", "right")}
        counts = self._counts(source, edited[edited], beside, span, entry)
        rate = sum(np.log(count.lift) for count in counts.values())
        likely = np.flatnonzero(rate > _MIN_LOG_RATE)
        span, target = span[likely], self.arrays["targets"][entry[likely]]
        used = np.flatnonzero(np.bincount(target.ravel(), minlength=1))
        numbers = np.zeros(len(self.words), np.int64)
        numbers[used] = batch.number(self.words[word] for word in used.tolist())
        return Options(start[span], end[span], numbers[target])

    def describe(self, batch: Batch, options: Options) -> dict[str, np.ndarray]:
        """Probabilities and counts for any options, whether or not the table proposed them."""
        first, span = options.spans()
        start, end = options.start[first], options.end[first]
        source = phrase_keys(batch.hashes, batch.phrases(start, end))
        keys = mix_each(source[span], phrase_keys(batch.hashes, options.target))
        entry, after = equal_ranges(self.arrays["pair_keys"], keys)
        entry[entry == after] = -1
        edited = self._is_edited(source)
        contexts = context_keys(batch, start, end)
        counts = self._counts(source, edited, contexts, span, entry, edited | (end - start < 2))
        made, seen, rate = counts.pop("")
        _, target_seen, lexical_forward, lexical_backward = self._statistics[:, entry]
        columns = {
            "phrase_forward": np.log(rate),
            "phrase_backward": np.log((made + 0.05) / (target_seen + 3)),
            "lexical_forward": lexical_forward,
            "lexical_backward": lexical_backward,
            "phrase_count": np.log1p(made),
            "source_count": np.log1p(seen),
        }
        for name, (made, seen, lift) in counts.items():
            columns[f"phrase_{name}"] = np.log(lift)
            columns[f"made_{name}"] = np.log1p(made)
            columns[f"seen_{name}"] = np.log1p(seen)
        return columns

    def _counts(
        self,
        source: np.ndarray,
        edited: np.ndarray,
        contexts: Mapping[str, np.ndarray],
        span: np.ndarray,
        entry: np.ndarray,
        counted: np.ndarray | bool = True,
    ) -> dict[str, _Count]:
        """Each option's counts anywhere, named "", and in the `contexts`.

        An option has a `span`, and an `entry` in the table or -1. The rest goes by span: whether
        the table has pairs for its `source`, and whether it has a count.
        """
        cells, made = self.arrays["counts"], self._statistics[0, entry]
        keys, listed = self.arrays["pair_keys"][entry], entry >= 0
        seen = np.maximum((look_up(cells, source) * counted)[span], made)
        rates = {"": (made + 0.05) / (seen + 3)}
        counts = {"": _Count(made, seen, rates[""])}
        for name, context in contexts.items():
            seen = (look_up(cells, mix_each(source, context)) * edited)[span]
            made, rows = np.zeros(len(span), np.float32), np.flatnonzero(listed & (seen > 0))
            made[rows] = look_up(cells, mix_each(keys[rows], context[span[rows]]))
            seen = np.maximum(seen, made)
            expected = rates[name[:-1] if name.endswith("2") else ""]
            lift = (made + _SHRINKAGE) / (seen * expected + _SHRINKAGE)
            rates[name] = np.minimum(expected * lift, 1)
            counts[name] = _Count(made, seen, lift)
        return counts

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
    return mix_each(source, word + when)


def edited_keys(source: np.ndarray) -> np.ndarray:
    """The key that marks a phrase as the source of some pair."""
    return mix_each(source, source)


def context_keys(batch: Batch, start: np.ndarray, end: np.ndarray) -> dict[str, np.ndarray]:
    """A hash of each kind of context around each span. Case is ignored."""
    lower = batch.lower_hashes[batch.tokens]
    left, right = lower[start - 1] + AFTER, lower[end] + BEFORE
    keys = (
        left,
        right,
        mix_each(left, right),
        mix_each(left, lower[start - 2]),
        mix_each(right, lower[end + 1]),
    )
    return dict(zip(CONTEXTS, keys, strict=True))
