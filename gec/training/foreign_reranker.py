"""Training a reranker for another system's n-best lists."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from gec import progress
from gec.corpora.reading import Corpus
from gec.corpora.retokenize import our_tokens
from gec.errors import InputError
from gec.foreign_lists import (
    BATCH_SENTENCES,
    PART,
    Describer,
    Listed,
    feature_names,
    read_lists,
    short_edits,
)
from gec.model import Model
from gec.parallel import Workers
from gec.pipeline import Pipeline
from gec.training import adaptation
from gec.training.adaptation import Decoded, Settings, Trained
from gec.training.examples import Example
from gec.training.fitting import edit_counts
from gec.training.lattices import labelled
from gec.training.shards import Shard
from rerank import training
from rerank.reranker import Reranker
from rerank.training import Labelled

Item = tuple[Example, Listed]

_HYPOTHESES_A_SENTENCE = 10

_log = logging.getLogger(__name__)


def train_on_lists(
    base: Model,
    gold: Corpus,
    path: Path,
    settings: Settings,
    workers: Workers,
    encoding: str | None = None,
) -> Trained:
    """`base` with a second reranker, for lists like those in `path`, one for each gold sentence."""
    items = read_lists(path, _examples(gold), lambda e: e.source, gold.path, encoding)
    items = _capped(items, settings.max_sentences)
    first: list[Item] = []
    corrected = 0
    for example, listed in items:
        first.append((example, listed))
        corrected += any(example.references)
        if corrected >= adaptation.MIN_CORRECTED and len(first) >= BATCH_SENTENCES:
            break
    adaptation.check_size(example for example, _ in first)
    kenlm = str(settings.kenlm.resolve()) if settings.kenlm else None
    pipeline = Pipeline(base)
    describer = Describer(pipeline, feature_names(listed for _, listed in first), kenlm)
    batches = adaptation.split(chain(first, items), BATCH_SENTENCES)
    with adaptation.one_thread():
        work = partial(_decode, describer, settings.beta)
        decoded = list(progress.track(workers.map(work, batches), "Judging batches of lists"))
        train = adaptation.training_part(decoded)
        start = _initial(train, pipeline.reranker.binned)
        reranker = training.fit_weights(start, train, settings.learner, settings.seed)
        reranker = training.fit_threshold(reranker, train, settings.beta)
    model = replace(base, info={**base.info, PART: {"kenlm": kenlm} if kenlm else {}})
    model = model.with_parts(**{PART: reranker.arrays()})
    return adaptation.measured(model, PART, {"before": None, "after": reranker}, decoded, settings)


def _examples(gold: Corpus) -> Iterator[Example]:
    """Every sentence, uncleaned: to drop one would put the rest out of step with the lists."""
    for record in gold.records(None, own_tokens=False):
        if gold.report.broken:
            raise InputError(f"{gold.report.broken[0]}. With --nbest, no sentence can be skipped")
        references = (tuple(c.edits_from(record.source)) for c in record.corrections.values())
        yield Example(record.source, tuple(references), record.document)


def _capped(items: Iterable[Item], max_sentences: int) -> Iterator[Item]:
    """The first `max_sentences`, or fewer if their lists are long."""
    room = max_sentences * _HYPOTHESES_A_SENTENCE
    for taken, item in enumerate(items):
        if room <= 0:
            _log.warning(f"using only the first {taken:,} lists; see --max-sentences")
            return
        room -= max(len(item[1].entries), _HYPOTHESES_A_SENTENCE)
        yield item


def _decode(describer: Describer, beta: float, batch: tuple[bool, list[Item]]) -> Decoded:
    held_out, items = batch
    examples = [example for example, _ in items]
    candidates, lattice, lists = describer([listed for _, listed in items])
    # A hypothesis is right whether its edits are cut as the annotator's or as the aligner's.
    recut = [
        e._replace(references=(*e.references, *(short_edits(e.source, t) for t in e.targets())))
        for e in examples
    ]
    shard = Shard("", recut)
    labelled(lattice._replace(options=candidates.options), shard)
    whole = Labelled(candidates, edit_counts(shard, lattice, lists, beta))
    slim = adaptation.slimmed(whole, describer.pipeline.reranker.binned)
    if not held_out:
        return Decoded(slim)
    return Decoded(slim, examples, [our_tokens(t) for _, listed in items for t in listed.choices()])


def _initial(train: list[Labelled], binned: list[str]) -> Reranker:
    """Our judge and the system's own score, with an equal say."""
    judge = binned[0]
    start = training.untrained(train, binned, judge)

    def spread(name: str) -> float:
        apart = (
            c.dense[name] - c.dense[name][c.lists.starts[c.lists.sentences()]] for c, _ in train
        )
        return float(np.std(np.concatenate(list(apart))))

    weights = start.weights.copy()
    weights[start.dense.index("decoder")] = spread(judge) / (spread("decoder") or np.inf)
    return replace(start, weights=weights)
