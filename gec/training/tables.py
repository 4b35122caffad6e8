"""A phrase table and a learner n-gram model for each fold, made without that fold's essays."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import lm
from decoder.extraction import (
    Aligned,
    EditCounts,
    SpanCounts,
    build_table,
    count_edits,
    count_spans,
)
from decoder.lexicon import Lexicon
from decoder.protection import admits
from gec import progress
from gec.arrays import Arrays
from gec.model import Model
from gec.training.job import Job
from gec.training.shards import Shard

Fold = int | None
"""The fold that a model has not seen. The finished model has seen them all, and is `None`."""


def fold_models(job: Job, model: Model, shards: Sequence[Shard]) -> dict[Fold, Model]:
    """`model` with these two parts added, for each fold and for none."""
    counted = [shard for shard in shards if shard.counted]
    folds = range(job.recipe.decoder.folds)
    admitted = cache(partial(admits, Lexicon(model.parts["lexicon"])))

    def aligned(fold: int) -> list[list[Aligned]]:
        return [
            [(e.source, edits) for e in shard.examples for edits in e.references]
            for shard in counted
            if shard.fold == fold
        ]

    @cache
    def counts() -> list[tuple[int, EditCounts, SpanCounts]]:
        used = [fold for fold in folds if any(shard.fold == fold for shard in counted)]
        edits = {
            fold: EditCounts.total(job.workers.map(count_edits, aligned(fold)))
            for fold in progress.track(used, "Extracting phrases")
        }
        count = partial(count_spans, wanted=EditCounts.total(edits.values()).phrase_keys())
        return [
            (fold, edits[fold], SpanCounts.total(job.workers.map(count, aligned(fold))))
            for fold in progress.track(used, "Counting phrases")
        ]

    def table(fold: Fold) -> Arrays:
        edits, spans = zip(*(part[1:] for part in counts() if part[0] != fold), strict=True)
        return build_table(EditCounts.total(edits), SpanCounts.total(spans), admitted)

    settings = job.recipe.lm

    def learner_lm(fold: Fold) -> lm.Model:
        examples = (e for shard in counted if shard.fold != fold for e in shard.examples)
        return lm.train(
            [(" ".join(target) for example in examples for target in example.targets())],
            order=settings.learner_order,
            max_bytes=int(settings.learner_megabytes * 1e6),
            bits=settings.bits,
        )

    models = {}
    for fold in progress.track([*folds, None], "Building phrase tables"):
        inputs = [job.made_from("pairs", "base", "lexicon"), fold]
        parts = {**model.parts, "table": job.arrays("table", inputs, partial(table, fold))}
        sizes = settings.learner_order, settings.learner_megabytes, settings.bits
        learner = job.language_model("learner-lm", [inputs, sizes], partial(learner_lm, fold))
        models[fold] = replace(model, parts=parts, lms={**model.lms, "learner": learner})
    return models
