"""Training: read, count, weight, prune, smooth and pack."""

from collections.abc import Iterable, Sequence

from lm import pruning
from lm.corpus import fix_lexicon, read_corpus
from lm.counting import count_ngrams
from lm.estimation import adjust_counts, estimate
from lm.model import Model
from lm.ngrams import select
from lm.progress import Progress, silent
from lm.smoothing import DEFAULT_SMOOTHING, SMOOTHERS, initial_parameters


def train(
    texts: Iterable[Iterable[str]],
    *,
    order: int = 3,
    smoothing: str = DEFAULT_SMOOTHING,
    lexicon_size: int | None = None,
    min_word_count: int = 1,
    lexicon: Iterable[str] | None = None,
    min_counts: Sequence[int] = (),
    max_bytes: int | None = None,
    bits: int = 32,
    progress: Progress | None = None,
) -> Model:
    """Train a model on texts, each an iterable of lines with spaces between tokens."""
    progress = progress or silent
    corpus = fix_lexicon(read_corpus(texts, progress), lexicon_size, min_word_count, lexicon)
    vocabulary = corpus.vocabulary
    levels, _ = count_ngrams(corpus, order, progress)
    del corpus
    if min_counts:
        pruning.prune_by_count(levels, min_counts)
    if max_bytes:
        budget = max_bytes - vocabulary.text.nbytes - 10 * vocabulary.size - 2048
        pruning.prune_to_size(levels, pruning.usefulness(levels), budget, bits)
    levels = adjust_counts(levels, SMOOTHERS[smoothing])
    parameters = initial_parameters(smoothing, [level.count for level in levels])
    estimate(levels, SMOOTHERS[smoothing], parameters)
    if min_counts or max_bytes:
        levels = select(levels, [level.kept for level in levels])
    return Model.build(vocabulary, levels, bits, {"smoothing": smoothing}, progress)
