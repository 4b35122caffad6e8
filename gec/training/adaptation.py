"""Training a finished model's reranker on a user's corpus, and measuring what that gains."""

import logging
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from decoder.edits import apply_edits
from gec import progress
from gec.corpora.m2 import Annotation, Block
from gec.corpora.record import Tokens
from gec.errors import InputError
from gec.metrics.m2 import M2
from gec.metrics.scores import Counts
from gec.model import Model
from gec.parallel import Workers, batched
from gec.pipeline import Pipeline
from gec.training.examples import Example
from gec.training.fitting import decode
from gec.training.lattices import labelled
from gec.training.shards import SHARD_SENTENCES, Shard
from rerank.adapting import adapt, with_feature
from rerank.oracle import oracle
from rerank.reranker import Candidates, Reranker
from rerank.training import Labelled

T = TypeVar("T")

MIN_CORRECTED = 50
_MIN_REACHABLE = 10
_MIN_REACHABLE_SHARE = 0.03
_RUN = 10
_HELD_OUT_EVERY = 5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    """`data` names the user's files, for the manifest. `kenlm` becomes one more feature."""

    name: str
    data: Sequence[Path]
    learner: str = "maxent"
    beta: float = 0.5
    seed: int = 1
    max_sentences: int = 50_000
    kenlm: Path | None = None


class Decoded(NamedTuple):
    """A batch of lists. A held-out one keeps its `examples` and each hypothesis's `tokens`."""

    labelled: Labelled
    examples: Sequence[Example] = ()
    tokens: Sequence[Tokens] = ()


class Trained(NamedTuple):
    """A new model, how many sentences it was trained and measured on, and each system's score."""

    model: Model
    trained_on: int
    held_out: int
    scores: dict[str, Counts]


def adapt_model(
    base: Model, examples: Iterable[Example], settings: Settings, workers: Workers
) -> Trained:
    """`base` with its reranker adapted to `examples`."""
    sample = sampled(examples, settings.max_sentences, settings.seed)
    check_size(sample)
    model, start = base, Pipeline(base).reranker
    if settings.kenlm:
        model = replace(base, info={**base.info, "kenlm": str(settings.kenlm.resolve())})
        start = with_feature(start, "kenlm")
    batches = list(split(sample, SHARD_SENTENCES))
    work = partial(_decode, Pipeline(model), settings.beta)
    with one_thread():
        decoded = list(progress.track(workers.map(work, batches), "Decoding", len(batches)))
        train = training_part(decoded)
        reranker = adapt(start, train, settings.learner, settings.beta, settings.seed)
    model = model.with_parts(reranker=reranker.arrays())
    systems = {"decoder": None, "before": start, "after": reranker}
    return measured(model, "reranker", systems, decoded, settings)


def sampled(items: Iterable[T], limit: int, seed: int) -> list[T]:
    """All `items`, or a uniform sample of `limit` of them, in order."""
    draw = random.Random(seed)
    kept: list[tuple[int, T]] = []
    seen = 0
    for seen, item in enumerate(items, 1):
        if seen <= limit:
            kept.append((seen, item))
        elif (place := draw.randrange(seen)) < limit:
            kept[place] = seen, item
    if seen > limit:
        _log.warning(f"using a sample of {limit:,} of the {seen:,} sentences; see --max-sentences")
    return [item for _, item in sorted(kept, key=lambda pair: pair[0])]


def check_size(examples: Iterable[Example]) -> None:
    """Refuse a corpus that is too small to learn from and to measure on."""
    if (corrected := sum(any(example.references) for example in examples)) < MIN_CORRECTED:
        raise InputError(
            f"only {corrected} sentences have corrections; the reranker needs at least "
            f"{MIN_CORRECTED}, and gains little from under a few thousand"
        )


def split(items: Iterable[T], size: int) -> Iterator[tuple[bool, list[T]]]:
    """Batches of `size`, each with whether it is held out, as every fifth run of ten items is."""
    waiting: dict[bool, list[T]] = {False: [], True: []}
    for number, run in enumerate(batched(items, _RUN), 1):
        held_out = number % _HELD_OUT_EVERY == 0
        waiting[held_out] += run
        if len(waiting[held_out]) >= size:
            yield held_out, waiting[held_out]
            waiting[held_out] = []
    yield from ((held_out, batch) for held_out, batch in waiting.items() if batch)


def one_thread() -> Any:
    """With more threads, the order of sums would depend on the machine."""
    import sklearn.linear_model  # noqa: F401  (its BLAS must be loaded before it can be limited)

    return threadpool_limits(1)


def slimmed(whole: Labelled, binned: Sequence[str]) -> Labelled:
    """The same lists without what no reranker on the columns `binned` reads."""
    lists, options, dense = whole.candidates
    rows, used = np.unique(lists.used, return_inverse=True)
    columns = {name: options.columns[name] for name in (*binned, "kind", "correct")}
    options = replace(options, columns=columns).take(rows)
    lists = lists._replace(used=used, features=np.zeros((len(lists.listed), 0)))
    return Labelled(Candidates(lists, options, dense), whole.counts)


def training_part(decoded: Sequence[Decoded]) -> list[Labelled]:
    """The lists that are not held out, unless they have next to nothing to teach."""
    train = [batch.labelled for batch in decoded if not batch.examples]
    best = [counts[oracle(c.lists.starts, counts)] for c, counts in train]
    reached, _, gold = np.vstack(best).sum(0)
    if reached < max(_MIN_REACHABLE, _MIN_REACHABLE_SHARE * gold):
        raise InputError(
            f"the n-best lists hold only {reached:,} of the {gold:,} corrections, so there is "
            "nothing for a reranker to learn; check that each correction belongs to its sentence "
            "with `gec corpus stats`"
        )
    return train


def measured(
    model: Model,
    part: str,
    systems: dict[str, Reranker | None],
    decoded: Sequence[Decoded],
    settings: Settings,
) -> Trained:
    """Score `systems` on the held-out lists, and tell in the manifest how `part` was trained.

    `None` is the system that takes each list's first hypothesis.
    """
    held_out = [batch for batch in decoded if batch.examples]
    gold = [_block(example) for batch in held_out for example in batch.examples]

    def score(rows: Iterable[np.ndarray]) -> Counts:
        chosen = ([b.tokens[row] for row in own] for b, own in zip(held_out, rows, strict=True))
        return M2(settings.beta).score(list(chain.from_iterable(chosen)), gold).total

    lists = [batch.labelled for batch in held_out]
    scores = {
        name: score(system.choose(c) if system else c.lists.starts[:-1] for c, _ in lists)
        for name, system in systems.items()
    }
    scores["oracle"] = score(oracle(c.lists.starts, counts) for c, counts in lists)
    sentences = sum(len(b.labelled.candidates.lists.starts) - 1 for b in decoded) - len(gold)
    files = [path.name for path in settings.data]
    record = {
        "base": model.info.get("name"),
        "part": part,
        "data": files,
        "sentences": sentences,
        **{name: getattr(settings, name) for name in ("learner", "beta", "seed")},
        "held_out": {name: counts.as_dict(settings.beta) for name, counts in scores.items()},
    }
    added = [{"path": name, "credit": "added by `gec rerank train`"} for name in files]
    info = {
        **model.info,
        "name": settings.name,
        "data": [*model.info.get("data", ()), *added],
        "adaptations": [*model.info.get("adaptations", ()), record],
    }
    return Trained(replace(model, info=info), sentences, len(gold), scores)


def _decode(pipeline: Pipeline, beta: float, batch: tuple[bool, list[Example]]) -> Decoded:
    held_out, examples = batch
    shard = Shard("", examples)
    lattice = labelled(pipeline.lattice(shard.sources()), shard)
    whole = decode(pipeline, pipeline.model.info["nbest"], beta, (shard, lattice))
    slim = slimmed(whole, pipeline.reranker.binned)
    if not held_out:
        return Decoded(slim)
    lists = whole.candidates.lists
    sources = (examples[number].source for number in lists.sentences().tolist())
    return Decoded(slim, examples, list(map(apply_edits, sources, lattice.edits(lists))))


def _block(example: Example) -> Block:
    annotations = ([Annotation(edit, "") for edit in edits] for edits in example.references)
    return Block(example.source, dict(enumerate(annotations)))
