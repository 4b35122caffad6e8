"""What one pass of the tagger says about a batch, and about any edit of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from decoder.batch import MARGIN, Batch, Options, expand, number_phrases, phrase_keys
from gec.encoder.scores import Scores
from gec.encoder.suggestions import suggest
from gec.encoder.tags import Action, Tag, Tagging

COLUMNS = (
    *("encoder", "encoder_weakest", "encoder_probability", "encoder_margin", "encoder_wrong"),
    *("encoder_exact", "encoder_word", "encoder_tags", "encoder_nearby"),
)
"""The columns of `Reading.describe`."""

_ONE_OF_OTHER = -4.0
"""The log share of one unlisted phrase among all that `OTHER` stands for."""


@dataclass
class Reading:
    """`text` is the batch's token at each position; `labels` and `numbers` go by kind of site."""

    batch: Batch
    text: Sequence[str]
    scores: Scores
    labels: Sequence[Sequence[str]]
    numbers: Sequence[Mapping[str, int]]
    tagging: Tagging

    def errors(self) -> np.ndarray:
        """The expected number of wrong tokens and gaps in each sentence."""
        sites = 2 * self.batch.starts, 2 * self.batch.ends + 1
        return _sums(self.scores.wrong(), *sites).astype(np.float32)

    def options(self) -> Options:
        """The likely edits, ordered by span."""
        edits = sorted(suggest(self.text, self.scores, self.labels, self.tagging))
        start, end = np.array([edit[:2] for edit in edits], np.int64).reshape(-1, 2).T
        return Options(start, end, number_phrases(self.batch, [edit.replacement for edit in edits]))

    def describe(self, options: Options) -> dict[str, np.ndarray]:
        """Score each option through its tags.

        encoder: the log odds of the edit against leaving its span, summed over its tags.
        encoder_weakest: those of its least likely tag. encoder_probability: that tag's probability.
        encoder_margin: the least lead of a tag over the best other change at its site, in logs.
        encoder_wrong: the probability that anything in the span needs a change.
        encoder_exact: 1 if the tags name the new words, 0 if one is a class such as "respell".
        encoder_word: the log probability of the new words that are written or respelt.
        encoder_tags: how many tags it has.
        encoder_nearby: the expected number of errors within two tokens of the span.
        """
        if not len(options):
            return {name: np.zeros(0, np.float32) for name in COLUMNS}
        firsts, site, action, label = self._tags(options)
        word = self.scores.label(site, label)
        score = self.scores.actions[site, action]
        score += np.select([action == Action.WRITE, action == Action.OTHER], [word, _ONE_OF_OTHER])
        keep = self.scores.actions[:, Action.KEEP]
        odds = score - keep[site]
        best, second = self.scores.leaders()[site].T
        margin = score - np.where(score >= best, second, best)
        vague = np.isin(action, (Action.OTHER, Action.SPELL, Action.SPLIT))
        worded = np.isin(action, (Action.WRITE, Action.OTHER, Action.SPELL))

        inserts = options.start == options.end
        first, last = 2 * options.start + ~inserts, 2 * options.end + inserts
        wrong = self.scores.wrong()
        before = _sums(wrong, 2 * (options.start - MARGIN) + 1, first)
        columns = (
            np.add.reduceat(odds, firsts),
            np.minimum.reduceat(odds, firsts),
            np.exp(np.minimum.reduceat(score, firsts)),
            np.minimum.reduceat(margin, firsts),
            -np.expm1(_sums(keep, first, last)),
            ~np.logical_or.reduceat(vague, firsts),
            np.add.reduceat(word * worded, firsts),
            np.add.reduceat(np.sign(action), firsts),
            before + _sums(wrong, last, 2 * (options.end + MARGIN)),
        )
        return {name: c.astype(np.float32) for name, c in zip(COLUMNS, columns, strict=True)}

    def _tags(self, options: Options) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Where each option's tags begin, and every tag's site, action and label."""
        batch, target = self.batch, options.target
        source = batch.phrases(options.start, options.end)
        keys = 3 * phrase_keys(batch.hashes, source) + phrase_keys(batch.hashes, target)
        _, examples, kind = np.unique(keys, return_index=True, return_inverse=True)
        rows: list[tuple[int, int, int]] = []
        ends = [0]
        word = batch.words.__getitem__
        for old, new in zip(source[examples].tolist(), target[examples].tolist(), strict=True):
            tags = self.tagging.tags(
                tuple(map(word, filter(None, old))), tuple(map(word, filter(None, new)))
            )
            for tag in tags or [Tag(0, Action.KEEP)]:
                rows.append((tag.site, *tag.numbered(self.numbers[tag.site % 2])))
            ends.append(len(rows))
        bounds = np.array(ends)
        owner, items = expand(bounds[kind], bounds[kind + 1])
        site, action, label = np.array(rows, np.int64)[items].T
        firsts = np.flatnonzero(np.diff(owner, prepend=-1))
        return firsts, site + 2 * options.start[owner], action, label


def _sums(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The sum of each `values[first:last]`. Running totals would round by place in the batch."""
    owner, items = expand(first, last)
    return np.bincount(owner, values[items], len(first))
