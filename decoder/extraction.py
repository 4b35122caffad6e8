"""Phrase extraction. Shards of a corpus are counted apart, in two passes, and then added up.

The first pass counts the edits. The second counts their source phrases wherever they occur,
changed or not: without the copies, every edit would look certain.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from decoder.batch import MAX_WORDS, Batch, number_phrases, options_for, phrase_keys
from decoder.count_table import build_counts
from decoder.edits import Edit
from decoder.hashing import mix_each
from decoder.phrase_table import (
    AFTER,
    ANYWHERE,
    BEFORE,
    UNSEEN_LEXICAL,
    context_keys,
    edited_keys,
    trigger_keys,
)
from decoder.strings import pack

Phrase = tuple[str, ...]
Aligned = tuple[Phrase, Sequence[Edit]]

_TRIED_ANYWHERE = 10
_TRIED_BY_NEIGHBOUR = 5
_MIN_RATE = 7e-4


@dataclass
class EditCounts:
    """What the first pass finds."""

    pairs: Counter[tuple[Phrase, Phrase]] = field(default_factory=Counter)
    neighbours: Counter[tuple[Phrase, Phrase, int, str]] = field(default_factory=Counter)
    links: Counter[tuple[str, str]] = field(default_factory=Counter)

    @classmethod
    def total(cls, parts: Iterable["EditCounts"]) -> "EditCounts":
        """Add up the counts of several shards."""
        total = cls()
        for part in parts:
            total.pairs.update(part.pairs)
            total.neighbours.update(part.neighbours)
            total.links.update(part.links)
        return total

    def phrase_keys(self) -> np.ndarray:
        """The keys of all sources and targets: what the second pass must count."""
        return np.unique(_keys({phrase for pair in self.pairs for phrase in pair}))


class SpanCounts(NamedTuple):
    """What the second pass finds: sorted keys with their counts, for spans and for edits."""

    seen_keys: np.ndarray
    seen: np.ndarray
    made_keys: np.ndarray
    made: np.ndarray

    @classmethod
    def total(cls, parts: Iterable["SpanCounts"]) -> "SpanCounts":
        """Add up the counts of several shards."""
        seen_keys, seen, made_keys, made = map(np.concatenate, zip(*parts, strict=True))
        return cls(*_add_up(seen_keys, seen), *_add_up(made_keys, made))


def count_edits(sentences: Iterable[Aligned]) -> EditCounts:
    """The first pass over one shard."""
    counts = EditCounts()
    for tokens, edits in sentences:
        copied = list(tokens)
        for start, end, target in reversed(edits):
            source = tokens[start:end]
            del copied[start:end]
            if source == target or max(len(source), len(target)) > MAX_WORDS:
                continue
            counts.pairs[source, target] += 1
            counts.neighbours[
                source, target, AFTER, "".join(tokens[start - 1 : start]).lower()
            ] += 1
            counts.neighbours[source, target, BEFORE, "".join(tokens[end : end + 1]).lower()] += 1
            counts.links.update(_links(source, target))
        counts.links.update(zip(copied, copied, strict=True))
        counts.links["", ""] += len(copied) + 1
    return counts


def count_spans(sentences: Sequence[Aligned], wanted: np.ndarray) -> SpanCounts:
    """The second pass over one shard. `wanted` is `phrase_keys()` of the whole first pass."""
    batch = Batch([tokens for tokens, _ in sentences])
    start, end = batch.spans()
    source = phrase_keys(batch.hashes, batch.phrases(start, end))
    kept = np.isin(source, wanted)
    contexts = context_keys(batch, start[kept], end[kept]).values()
    seen = [source[kept | (end - start < 2)], *(mix_each(source[kept], keys) for keys in contexts)]
    edits = options_for(batch, [edits for _, edits in sentences])
    pairs = mix_each(
        phrase_keys(batch.hashes, batch.phrases(edits.start, edits.end)),
        phrase_keys(batch.hashes, edits.target),
    )
    made = [mix_each(pairs, keys) for keys in context_keys(batch, edits.start, edits.end).values()]
    seen_keys, seen_counts = np.unique(np.concatenate(seen), return_counts=True)
    made_keys, made_counts = np.unique(np.concatenate(made), return_counts=True)
    return SpanCounts(
        seen_keys, seen_counts.astype(np.int32), made_keys, made_counts.astype(np.int32)
    )


def build_table(
    edits: EditCounts, spans: SpanCounts, admits: Callable[[Phrase, Phrase], bool]
) -> dict[str, np.ndarray]:
    """The arrays of a `PhraseTable` that holds the pairs which `admits` accepts."""
    # The empty pair is never tried. It keeps the arrays from being empty.
    pairs = [((), ()), *sorted(pair for pair in edits.pairs if admits(*pair))]
    batch = Batch([])
    sources = number_phrases(batch, [source for source, _ in pairs])
    targets = number_phrases(batch, [target for _, target in pairs])
    source_keys, target_keys = (phrase_keys(batch.hashes, side) for side in (sources, targets))
    pair_keys = mix_each(source_keys, target_keys)
    order = np.argsort(pair_keys)
    made = np.array([edits.pairs[pair] for pair in pairs])
    produced: Counter[Phrase] = Counter()
    for (_, target), count in edits.pairs.items():
        produced[target] += count
    target_seen = _seen(spans, target_keys) + [produced[target] for _, target in pairs]
    statistics = np.column_stack([made, target_seen, _lexical_weights(pairs, edits.links)])

    chosen = _choose_triggers(pairs, made / _seen(spans, source_keys).clip(1), edits)
    entry, when, made_there = np.array([row[:3] for row in chosen], np.int64).reshape(-1, 3).T
    neighbour = batch.number(row[3] for row in chosen)
    keys = trigger_keys(source_keys[entry], when, batch.hashes[neighbour])
    worthwhile = made_there >= _MIN_RATE * _seen(spans, keys)
    entry, when, neighbour, keys = (part[worthwhile] for part in (entry, when, neighbour, keys))
    by_key = np.argsort(keys, kind="stable")
    triggers = np.column_stack([np.argsort(order)[entry], when, neighbour])

    repeated = spans.seen > 1
    marks = np.unique(edited_keys(source_keys))
    return {
        "words": pack(batch.words),
        "sources": sources[order].astype(np.int32),
        "targets": targets[order].astype(np.int32),
        "pair_keys": pair_keys[order],
        "statistics": statistics[order].astype(np.float32),
        "trigger_keys": keys[by_key],
        "triggers": triggers[by_key].astype(np.int32),
        "counts": build_counts(
            np.concatenate([spans.seen_keys[repeated], spans.made_keys, marks]),
            np.concatenate([spans.seen[repeated], spans.made, np.ones(len(marks))]),
        ),
    }


def _choose_triggers(
    pairs: list[tuple[Phrase, Phrase]], rates: np.ndarray, edits: EditCounts
) -> list[tuple[int, int, int, str]]:
    """Try a source's commonest targets anywhere, and the rest beside words they were seen with.

    Each row is (entry, when, times made beside the word, word).
    """
    entries = {pair: entry for entry, pair in enumerate(pairs)}
    tried: defaultdict[tuple[Phrase, int, str], list[int]] = defaultdict(list)
    for entry in np.argsort(-rates, kind="stable").tolist():
        anywhere = tried[pairs[entry][0], ANYWHERE, ""]
        if rates[entry] >= _MIN_RATE and len(anywhere) < _TRIED_ANYWHERE:
            anywhere.append(entry)
    by_count = sorted(
        edits.neighbours.items(), key=lambda item: (-item[1], -edits.pairs[item[0][:2]], item[0])
    )
    for (source, target, when, word), _ in by_count:
        entry = entries.get((source, target), 0)
        if entry and edits.pairs[source, target] > 1 and entry not in tried[source, ANYWHERE, ""]:
            tried[source, when, word].append(entry)
    return [
        (entry, when, edits.neighbours[(*pairs[entry], when, word)], word)
        for (_, when, word), listed in tried.items()
        for entry in listed[: _TRIED_BY_NEIGHBOUR if when else None]
    ]


def _links(source: Phrase, target: Phrase) -> list[tuple[str, str]]:
    """Link the words of a pair: equal words first, the rest in order, and any left with ""."""
    shared = Counter(source) & Counter(target)
    old = list((Counter(source) - shared).elements())
    new = list((Counter(target) - shared).elements())
    size = max(len(old), len(new))
    old, new = [""] * (size - len(old)) + old, [""] * (size - len(new)) + new
    return [*((word, word) for word in shared.elements()), *zip(old, new, strict=True)]


def _lexical_weights(
    pairs: list[tuple[Phrase, Phrase]], links: Counter[tuple[str, str]]
) -> list[tuple[float, float]]:
    """Each pair's log probability word by word, forward and backward."""
    from_word: Counter[str] = Counter()
    to_word: Counter[str] = Counter()
    for (old, new), count in links.items():
        from_word[old] += count
        to_word[new] += count
    weights = []
    for pair in pairs:
        linked = _links(*pair)
        forward = sum(math.log(links[link] / (from_word[link[0]] + 1)) for link in linked)
        backward = sum(math.log(links[link] / (to_word[link[1]] + 1)) for link in linked)
        weights.append((max(forward, UNSEEN_LEXICAL), max(backward, UNSEEN_LEXICAL)))
    return weights


def _keys(phrases: Iterable[Phrase]) -> np.ndarray:
    batch = Batch([])
    numbered = number_phrases(batch, phrases)
    return phrase_keys(batch.hashes, numbered)


def _seen(spans: SpanCounts, keys: np.ndarray) -> np.ndarray:
    place = spans.seen_keys.searchsorted(keys).clip(max=len(spans.seen_keys) - 1)
    return spans.seen[place] * (spans.seen_keys[place] == keys)


def _add_up(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    first = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[first], np.add.reduceat(counts[order], first, dtype=np.int32)
