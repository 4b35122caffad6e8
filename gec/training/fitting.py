"""From lattices to a finished model: the decoder's weights, the judge and the reranker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

import lm
from decoder.batch import options_for
from decoder.search import Lists, search
from decoder.strings import pack_weights
from decoder.tuning import Pool, f_score, tune
from gec import progress
from gec.arrays import Arrays
from gec.evidence import CATEGORIES
from gec.model import Model
from gec.pipeline import AMONG_ERRORS, Lattice, Pipeline
from gec.training.job import Job
from gec.training.lattices import Data, training_part
from gec.training.shards import HELD_OUT, Shard
from rerank import training
from rerank.judge import Judge, average_judges, fit_judge
from rerank.oracle import oracle
from rerank.reranker import Reranker
from rerank.training import Labelled

_TUNING_NBEST = 20
_BINNED = ("lm", "learner_lm", "cloze", "context", "phrase_forward", "sparse_edits", "encoder")
_TYPICAL_F = 0.5


def edit_counts(shard: Shard, lattice: Lattice, lists: Lists, beta: float) -> np.ndarray:
    """Each hypothesis's (correct, proposed, gold) edits, against the reference that suits it."""
    batch, options, _ = lattice
    identities, sentences = options.identities(batch), lists.sentences()
    proposed = np.diff(lists.used_starts)
    choices = []
    for number in range(max(len(example.references) for example in shard.examples)):
        gold = [e.references[min(number, len(e.references) - 1)] for e in shard.examples]
        correct = lists.add_up(np.isin(identities, options_for(batch, gold).identities(batch)))
        sizes = np.array([len(edits) for edits in gold])[sentences]
        choices.append(np.column_stack([correct, proposed, sizes]))
    worth = np.array(choices) @ [1 + beta**2, -_TYPICAL_F, -_TYPICAL_F * beta**2]
    return np.array(choices)[worth.argmax(0), np.arange(len(sentences))]


def tune_decoder(job: Job, model: Model, initial: dict[str, float], data: Data) -> Model:
    """`model` with the weights that give the best first choices on `data`."""
    settings = job.recipe.decoder.beta, job.recipe.decoder.runs, job.recipe.seed
    inputs = job.made_from("lattices"), [shard.weight for shard, _ in data], *settings
    build = partial(tuned_weights, model.lms["main"], initial, data, *settings)
    return model.with_parts(decoder=job.arrays("decoder", inputs, lambda: pack_weights(build())))


def tuned_weights(
    model: lm.Model, initial: dict[str, float], data: Data, beta: float, runs: int, seed: int
) -> dict[str, float]:
    """The result of minimum error rate training from `initial`."""

    def named(values: np.ndarray) -> dict[str, float]:
        return dict(zip(initial, values.tolist(), strict=True))

    return named(
        tune(
            lambda values: decoded_pool(model, named(values), data, beta),
            np.array(list(initial.values())),
            beta=beta,
            runs=runs,
            seed=seed,
            progress=progress.report,
        )
    )


def decoded_pool(model: lm.Model, weights: dict[str, float], data: Data, beta: float) -> Pool:
    """The n-best lists of `data`, with their features and weighted counts."""
    pools = []
    for shard, lattice in data:
        lists = search(model, lattice.batch, lattice.options, weights, _TUNING_NBEST)
        counts = edit_counts(shard, lattice, lists, beta) * shard.weight
        pools.append(Pool(lists.starts, lists.features, counts))
    return Pool.join(pools)


def train_judge(job: Job, name: str, data: Data, categorical: Sequence[str]) -> Arrays:
    """Train a network without each fold, and give that fold its verdicts as the column `name`.

    It reads every numeric column, and the `categorical` ones. The result is the networks' mean,
    which also judges the shards of no fold.
    """
    columns = data[0][1].options.columns
    numeric = sorted(column for column, values in columns.items() if values.dtype == np.float32)
    sizes = {column: CATEGORIES[column] for column in categorical}
    inputs = job.made_from("lattices"), numeric, sizes, job.recipe.seed
    judges = []
    folds = sorted({shard.fold for shard, _ in data if shard.fold is not None})
    for fold in progress.track(folds, "Training the judge"):
        others = [lattice.options for _, lattice in training_part(data, fold)]
        build = partial(fit_judge, others, numeric, sizes, job.recipe.seed + fold)
        judges.append(job.arrays(name, [inputs, fold], build))
    mean = average_judges(judges)
    for shard, (_, options, _) in data:
        arrays = mean if shard.fold is None else judges[folds.index(shard.fold)]
        options.columns[name] = Judge(arrays)(options)
    return mean


def decode(pipeline: Pipeline, n: int, beta: float, item: tuple[Shard, Lattice]) -> Labelled:
    """A shard's n-best lists, with their features and counts."""
    shard, lattice = item
    lists = pipeline.search(lattice, n)
    candidates = pipeline.candidates(shard.sources(), shard.opens(), lattice, lists)
    return Labelled(candidates, edit_counts(shard, lattice, lists, beta))


def train_reranker(job: Job, model: Model, judge: str, data: Data) -> Model:
    """Learn the weights on the shards that have a fold, and the threshold on those that tune."""
    recipe, beta = job.recipe, job.recipe.decoder.beta
    if recipe.rerank.kenlm:
        model = replace(
            model, info={**model.info, "kenlm": str((job.data / recipe.rerank.kenlm).resolve())}
        )
    work = partial(decode, Pipeline(model), recipe.rerank.nbest, beta)
    decoded = list(progress.track(job.workers.map(work, data), "Decoding", len(data)))
    train = [x for (shard, _), x in zip(data, decoded, strict=True) if shard.fold is not None]
    tuned = [x for (shard, _), x in zip(data, decoded, strict=True) if shard.tunes]
    binned = [judge, *(name for name in _BINNED if name in data[0][1].options.columns)]
    start = training.untrained(train, binned, judge)
    reranker = training.fit_weights(start, train, recipe.rerank.learner, recipe.seed)
    shards = [shard for shard, _ in data if shard.tunes]
    weighted = [x._replace(counts=x.counts * s.weight) for s, x in zip(shards, tuned, strict=True)]
    for feature in ("edits", AMONG_ERRORS) * 2 + ("edits",):
        reranker = training.fit_threshold(reranker, weighted, beta, feature)
    held_out = [x for shard, x in zip(shards, tuned, strict=True) if shard.name == HELD_OUT]
    reranker = training.fit_confidences(reranker, held_out or tuned)
    job.say(_summary(reranker, shards, tuned, beta))
    model = replace(model, info={**model.info, "nbest": recipe.rerank.nbest})
    return model.with_parts(reranker=reranker.arrays())


def _summary(
    reranker: Reranker, shards: Sequence[Shard], decoded: Sequence[Labelled], beta: float
) -> str:
    lines = [f"{f'F{beta:g} over exact edits':32} decoder  reranker    oracle"]
    for name, group in groupby(zip(shards, decoded, strict=True), lambda pair: pair[0].name):
        parts = [part for _, part in group]
        first = np.vstack([counts[c.lists.starts[:-1]] for c, counts in parts])
        best = np.vstack([counts[oracle(c.lists.starts, counts)] for c, counts in parts])
        chosen = training.chosen_counts(reranker, parts)
        scores = (100 * f_score(counts.sum(0), beta) for counts in (first, chosen, best))
        lines.append(f"{name[:30]:30}" + "".join(f"{score:10.1f}" for score in scores))
    return "\n".join(lines)
