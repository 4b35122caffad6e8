"""Training: read, count, weight, prune, smooth and pack."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lm import pruning, weighting
from lm.corpus import fix_lexicon, read_corpus, read_dev
from lm.counting import count_ngrams
from lm.errors import LmError
from lm.estimation import adjust_counts, estimate
from lm.model import Model, check_shape
from lm.ngrams import Level, absent, select
from lm.packing import packed_bytes
from lm.progress import Progress, silent
from lm.smoothing import DEFAULT_SMOOTHING, checked_smoother, initial_parameters
from lm.tuning import fit_parameters
from lm.vocabulary import BEGIN, Vocabulary

MAX_WEIGHTED_TEXTS = 255


def train(
    texts: Iterable[Iterable[str]],
    *,
    order: int = 3,
    smoothing: str = DEFAULT_SMOOTHING,
    parameters: Sequence[float] | None = None,
    dev: Iterable[str] | None = None,
    weights: Sequence[float] | None = None,
    lexicon_size: int | None = None,
    min_word_count: int = 1,
    lexicon: Iterable[str] | None = None,
    min_counts: Sequence[int] = (),
    max_bytes: int | None = None,
    bits: int = 32,
    progress: Progress | None = None,
) -> Model:
    """Train a model. Each text is an iterable of lines with spaces between tokens, read once.

    Args:
        parameters: The smoother's lambda or discounts, the same for every order.
        dev: Held-out lines, on which `parameters` and `weights` are fitted unless they are given.
        weights: How much a token of each text counts. Only their ratios matter.
        lexicon_size: Keep this many words, the most frequent. Others become `<unk>`.
        min_word_count: Keep only words seen this often.
        lexicon: Keep only these words.
        min_counts: Keep n-grams seen this often: bigrams first, and the last value for the rest.
        max_bytes: Drop the least useful n-grams until the saved model is no larger.
        bits: The width of each stored logarithm. 32 is as precise as float32.
    """
    texts, progress = list(texts), progress or silent
    smoother = checked_smoother(smoothing, parameters)
    check_shape(order, bits)
    _check_limits(lexicon_size, min_word_count, min_counts, max_bytes)
    weighted = weights is not None or (dev is not None and len(texts) > 1)
    if weighted:
        _check_weights(weights, len(texts))
    dev = None if dev is None else read_dev(dev)
    lexicon = None if lexicon is None else list(lexicon)

    corpus = fix_lexicon(read_corpus(texts, progress), lexicon_size, min_word_count, lexicon)
    vocabulary = corpus.vocabulary
    dev_tokens = vocabulary.encode(dev or [])
    levels, sources = count_ngrams(corpus, order, progress, by_text=weighted)
    tokens = len(corpus.tokens) - int(levels[0].count[BEGIN])
    info: dict[str, Any] = {"smoothing": smoothing, "tokens": tokens}
    del corpus
    if weighted:
        progress("Weighting the texts", 0, None)
        if weights is None:
            weights = weighting.fit_weights(levels, sources, len(texts), dev_tokens).tolist()
        weighting.apply_weights(levels, sources, np.array(weights, np.float64))
        info["weights"] = [float(weight) for weight in weights]
    del sources

    def finish(counted: list[Level]) -> Model:
        """Smooth and pack. Empties `counted`, so that its arrays can be freed on the way."""
        adjusted = adjust_counts(counted, smoother)
        counted.clear()
        if parameters is not None:
            values = [[float(value) for value in parameters]] * order
        elif "parameters" in info:
            values = info["parameters"]
        else:
            values = initial_parameters(smoothing, [level.count for level in adjusted])
            if dev and smoother.bounds:
                values = fit_parameters(adjusted, smoother, values, dev_tokens, progress)
        info["parameters"] = values
        progress("Smoothing", 0, None)
        estimate(adjusted, smoother, values)
        adjusted = _survivors(adjusted)
        return Model.build(vocabulary, adjusted, bits, info, progress)

    if max(min_counts, default=1) > 1:
        pruning.prune_by_count(levels, min_counts)
    if max_bytes is None:
        return finish(levels)
    progress("Pruning", 0, None)
    ratings = pruning.usefulness(levels)
    floor = packed_bytes([vocabulary.size] + [0] * (order - 1), [0] * order, bits)
    budget = max_bytes - _vocabulary_bytes(vocabulary) - 256
    while True:
        pruning.prune_to_size(levels, ratings, max(budget, floor), bits)
        model = finish(list(levels))
        if model.file_bytes <= max_bytes:
            return model
        if sum(model.counts) == vocabulary.size:
            raise LmError(
                f"{max_bytes:,} bytes is too small: the words alone take {model.file_bytes:,}; "
                "raise the size or shrink the lexicon"
            )
        budget -= model.file_bytes - max_bytes + max_bytes // 200 + 64


def _survivors(levels: list[Level]) -> list[Level]:
    masks = [level.kept for level in levels]
    for level in levels:
        level.count, level.weight = absent(np.int32), absent(np.float32)
    return select(levels, masks) if len(masks[0]) else levels


def _vocabulary_bytes(vocabulary: Vocabulary) -> int:
    return vocabulary.text.nbytes + vocabulary.offsets.nbytes + vocabulary.slots.nbytes


def _check_limits(
    lexicon_size: int | None, min_word_count: int, min_counts: Sequence[int], max_bytes: int | None
) -> None:
    limits = {
        "the size of the lexicon": lexicon_size,
        "the minimum count of a word": min_word_count,
        "the minimum count of an n-gram": min(min_counts, default=None),
        "the size budget": max_bytes,
    }
    for name, limit in limits.items():
        if limit is not None and limit < 1:
            raise LmError(f"{name} must be at least 1, not {limit}")
    if list(min_counts) != sorted(min_counts):
        raise LmError("minimum counts must not fall as the order rises")


def _check_weights(weights: Sequence[float] | None, texts: int) -> None:
    if texts > MAX_WEIGHTED_TEXTS:
        raise LmError(f"at most {MAX_WEIGHTED_TEXTS} texts can be weighted; join some of them")
    if weights is None:
        return
    if len(weights) != texts:
        raise LmError(f"give one weight for each text: got {len(weights)} for {texts}")
    if not all(0 < weight < math.inf for weight in weights):
        raise LmError("weights must be positive numbers; to ignore a text, leave it out")
    if texts and max(weights) > 1.001 * weighting.MAX_RATIO * min(weights):
        raise LmError(f"one weight may be at most {weighting.MAX_RATIO:,.0f} times another")
