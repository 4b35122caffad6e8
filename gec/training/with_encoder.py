"""Adding a pretrained encoder to a finished model.

The encoder is too costly to train once for each fold. So it learns from all the training pairs,
and what is built on its scores is fitted on the held-out and tuning sentences, in folds of those.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from decoder.lexicon import Lexicon
from gec.arrays import Arrays
from gec.corpora.distant import DistantErrors
from gec.encoder.curriculum import stages_of
from gec.encoder.recipe import Round
from gec.errors import InputError
from gec.model import Model, locate
from gec.pipeline import Lattice, Pipeline
from gec.syntax import Parser
from gec.training.examples import Example, read_examples
from gec.training.fitting import train_judge, train_reranker, tune_decoder
from gec.training.job import Job
from gec.training.lattices import cached_lattices, labelled
from gec.training.resources import load_base, tokenized_texts
from gec.training.shards import Shard, folded, read_corpus, read_shards

_JUDGE = "encoder_judge"
_CATEGORIES = ("kind", "tag", "tag_before", "tag_after")


def add_encoder(job: Job) -> Model:
    """The recipe's base model with an encoder, a second judge and new weights."""
    base = load_base(job)
    if "encoder" in base.parts:
        raise InputError(f"{job.recipe.base}: the base model has an encoder already")
    shards = _in_folds([shard for shard in read_shards(job) if shard.fold is None], job)
    model = Model({"base": dict(base.info)}, {**base.parts, "encoder": _train(job, base)}, base.lms)
    work = partial(_lattice, Pipeline(model))
    inputs = job.made_from("base", "encoder", "pairs", "tune")
    lattices = cached_lattices(
        job, "lattices", inputs, shards, lambda: job.workers.map(work, shards)
    )
    data = list(zip(shards, lattices, strict=True))
    model = tune_decoder(job, model, _first_weights(Pipeline(base).weights, lattices), data)
    judge = train_judge(job, _JUDGE, data, _CATEGORIES)
    return train_reranker(job, model.with_parts(**{_JUDGE: judge}), _JUDGE, data)


def _train(job: Job, base: Model) -> Arrays:
    """The encoder's arrays after the last round."""
    settings = job.recipe.encoder
    assert settings
    texts = [text.train for text in tokenized_texts(job)]
    shared = settings.model_dump(exclude={"rounds"})
    folder = locate(job.recipe.base)
    taken = [sorted((folder / part).glob("*.npy")) for part in ("lexicon", "syntax")]
    arrays: Arrays = {}
    for number, this in enumerate(settings.rounds):
        seed, own = job.recipe.seed + number, this.model_dump(exclude={"back"})
        inputs = job.made_from("pairs", "text", "encoder"), taken, shared, own, seed
        checkpoint = job.cache.path("encoder", inputs).with_suffix(".checkpoint")
        build = partial(_train_round, job, base, texts, this, seed, checkpoint, arrays)
        start, arrays = arrays, job.arrays("encoder", inputs, build)
        checkpoint.unlink(missing_ok=True)
        if start and this.back:
            blend = partial(_blended, arrays, start, this.back)
            arrays = job.arrays("encoder", [job.made_from("encoder"), this.back], blend)
    return arrays


def _blended(own: Arrays, other: Arrays, share: float) -> Arrays:
    """The weights of `own`, moved a `share` of the way to those of `other`."""
    return {
        name: array + share * (other[name] - array) if array.dtype.kind == "f" else array
        for name, array in own.items()
    }


def _train_round(
    job: Job,
    base: Model,
    texts: Sequence[Path],
    this: Round,
    seed: int,
    checkpoint: Path,
    start: Arrays,
) -> Arrays:
    from gec.encoder.training import train

    settings = job.recipe.encoder
    assert settings
    corpora = {
        corpus.path.as_posix(): [
            example
            for example in read_examples(read_corpus(job, corpus, quiet=True))
            if not example.is_held_out(corpus.hold_out)
        ]
        for corpus in job.recipe.pairs
    }
    lexicon = Lexicon(base.parts["lexicon"])
    distant = DistantErrors(Parser(base.parts["syntax"]), lexicon)
    return train(
        stages_of(this, settings.error_rate, corpora, texts, distant, seed),
        lexicon,
        encoder=settings.model,
        rank=settings.rank,
        frozen_layers=settings.frozen_layers,
        rate=this.rate,
        batch_pieces=settings.batch_pieces,
        seed=seed,
        checkpoint=checkpoint,
        start=start,
    )


def _in_folds(shards: Sequence[Shard], job: Job) -> list[Shard]:
    corpora: defaultdict[tuple[str, float], list[Example]] = defaultdict(list)
    for shard in shards:
        corpora[shard.name, shard.weight] += shard.examples
    return [
        shard
        for (name, weight), examples in corpora.items()
        for shard in folded(
            Shard(name, examples, weight=weight, tunes=True), job.recipe.decoder.folds
        )
    ]


def _lattice(pipeline: Pipeline, shard: Shard) -> Lattice:
    return labelled(pipeline.lattice(shard.sources()), shard)


def _first_weights(weights: dict[str, float], lattices: Sequence[Lattice]) -> dict[str, float]:
    """Where tuning starts: the best blend of the base decoder's score and the encoder's."""
    from sklearn.linear_model import LogisticRegression

    added = ["encoder", "encoder_probability", "encoder_exact"]
    rows = [
        np.column_stack(
            [x.options.matrix(list(weights)) @ list(weights.values()), x.options.matrix(added)]
        )
        for x in lattices
    ]
    correct = np.concatenate([lattice.options.columns["correct"] for lattice in lattices])
    fitted = LogisticRegression().fit(np.vstack(rows), correct)
    share, *new = fitted.coef_[0]
    blend = {name: share * weight for name, weight in weights.items()}
    blend["edits"] += fitted.intercept_[0]
    return blend | dict(zip(added, new, strict=True))
