"""All options for a batch, from the table and the generators, described by the same features."""

import math

import numpy as np

import lm
from decoder.batch import MAX_WORDS, Batch, Options, phrase_keys
from decoder.generators import GENERATORS, Generators
from decoder.hashing import mix_each, word_hash
from decoder.lexicon.spelling import Speller
from decoder.lexicon.words import Lexicon
from decoder.lm_scores import lm_changes
from decoder.phrase_table import CONTEXTS, PhraseTable
from decoder.protection import Protection

FEATURES = (
    *("learner_lm", "phrase_forward", "phrase_backward"),
    *("lexical_forward", "lexical_backward", "phrase_count"),
    *(f"phrase_{context}" for context in CONTEXTS),
    *("word_penalty", "phrase_penalty", "edits", "insertions", "deletions", "substitutions"),
    *GENERATORS,
    *("spelling_cost", "unknown_words", "frequency"),
)
"""The decoder weighs these, and the main language model, which is too costly for every option."""

_OPERATIONS = ("insert", "delete", "replace", "rewrite")
_CLASSES = ("punctuation", "article", "function", "content")
KINDS = (*GENERATORS, *(f"{op}_{name}" for op in _OPERATIONS for name in _CLASSES))
"""The values of the column `kind`."""

_FUNCTION_RANK = 150


class Proposer:
    """Lists what could change in each sentence."""

    def __init__(
        self, table: PhraseTable, lexicon: Lexicon, speller: Speller, learner_model: lm.Model
    ) -> None:
        self._table = table
        self._lexicon = lexicon
        self._generators = Generators(lexicon, speller)
        self._learner_model = learner_model

    def propose(self, batch: Batch, *insisted: Options) -> Options:
        """Every permitted option, once. `insisted` are further ones, marked in that column.

        Besides `FEATURES` and counts, the columns describe each edit ever more coarsely, for
        sparse features: `edit` (its words), `new` (its target), `group` (its pattern) and `kind`.
        """
        protection = Protection(self._lexicon, batch)
        generated = self._generators.options(batch, protection.changeable())
        options = _union(batch, generated, self._table.options(batch), *insisted)
        options = options.take(np.flatnonzero(protection.permits(options)))
        columns = options.columns
        columns |= self._table.describe(batch, options)
        columns["learner_lm"] = lm_changes(self._learner_model, batch, options)[0]
        columns |= self._describe_words(batch, options)
        return options

    def _describe_words(self, batch: Batch, options: Options) -> dict[str, np.ndarray]:
        source, target = batch.phrases(options.start, options.end), options.target
        lower = [word.lower() for word in batch.words]
        ranks = self._lexicon.ranks(lower)
        log_count = np.where(ranks < 0, 0, np.log1p(self._lexicon.counts[ranks])).astype(np.float32)
        unknown = (ranks < 0) | ~self._lexicon.known[ranks]
        log_count[0], unknown[0] = math.log1p(self._lexicon.counts[0]), False
        classes = np.array(list(map(_word_class, lower, ranks.tolist())))
        pattern = np.where(classes < _CLASSES.index("content"), batch.lower_hashes, 1)

        old, new = options.end - options.start, _across(np.add, np.sign(target))
        copied = sum(
            _across(np.maximum, target == source[:, [i]]) & (i < old) for i in range(MAX_WORDS)
        )
        copied = np.minimum(copied, new)
        operation = np.select([old == 0, new == 0, old + new == 2], [0, 1, 2], 3)
        word_class = _across(np.maximum, np.maximum(classes[source], classes[target]))
        generator = options.columns.pop("generator")
        kind = np.where(generator, generator - 1, len(GENERATORS) + 4 * operation + word_class)
        new_key = phrase_keys(batch.lower_hashes, target)
        old_key = phrase_keys(batch.lower_hashes, source)
        group = mix_each(phrase_keys(pattern, source), phrase_keys(pattern, target))
        numbers = {
            "word_penalty": new - old,
            "phrase_penalty": 1 - old,
            "edits": np.ones(len(options)),
            "insertions": np.maximum(new - old, 0),
            "deletions": np.maximum(old - new, 0),
            "substitutions": np.minimum(old, new) - copied,
            **{name: generator == number for number, name in enumerate(GENERATORS, 1)},
            "unknown_words": _across(np.maximum, unknown[source]),
            "frequency": _across(np.minimum, log_count[target])
            - _across(np.minimum, log_count[source]),
        }
        return {
            **{name: column.astype(np.float32) for name, column in numbers.items()},
            "kind": kind,
            "new": new_key,
            "edit": mix_each(
                old_key, np.where(old_key == new_key, batch.hashes[target[:, 0]], new_key)
            ),
            "group": np.where(generator, options.columns["group"], group),
            "sort": _KIND_KEYS[kind],
        }


_KIND_KEYS = np.array([word_hash(kind) for kind in KINDS])


def _union(batch: Batch, generated: Options, listed: Options, *insisted: Options) -> Options:
    """Each distinct option in order. One that a generator proposed keeps its columns."""
    parts = [generated, listed, *insisted]
    every = Options(
        np.concatenate([part.start for part in parts]),
        np.concatenate([part.end for part in parts]),
        np.concatenate([part.target for part in parts]),
    )
    for name, column in generated.columns.items():
        every.columns[name] = np.pad(column, (0, len(every) - len(generated)))
    identities = every.identities(batch)
    every.columns["insisted"] = np.isin(identities, identities[len(generated) + len(listed) :])
    return every.take(np.unique(identities, return_index=True)[1])


def _across(operation: np.ufunc, phrases: np.ndarray) -> np.ndarray:
    """Reduce over the words of each phrase. Column by column is far faster than `axis=1`."""
    result = phrases[:, 0]
    for column in range(1, phrases.shape[1]):
        result = operation(result, phrases[:, column])
    return result


def _word_class(word: str, rank: int) -> int:
    if not word[-1:].isalpha():
        return 0
    return 1 if word in ("a", "an", "the") else 2 if 0 <= rank < _FUNCTION_RANK else 3
