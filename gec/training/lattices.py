"""Options for every training sentence, each scored by models that have not seen it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import numpy as np

from decoder import sparse
from decoder.batch import Batch, Options
from decoder.lexicon import Lexicon
from decoder.proposer import FEATURES
from decoder.strings import pack, pack_weights, unpack
from gec import progress
from gec.arrays import Arrays
from gec.context.model import COLUMNS as CONTEXT_COLUMNS
from gec.context.model import quantize
from gec.errors import InputError
from gec.evidence import TEMPLATES
from gec.model import Model
from gec.pipeline import Lattice, Pipeline
from gec.training.job import Job
from gec.training.shards import Shard
from gec.training.tables import Fold

T = TypeVar("T")
Data = Sequence[tuple[Shard, Lattice]]
Models = dict[Fold, Model]

_SCREEN_SHARDS = 8
_SCREEN_RECALL = 0.965
_SCREEN_NEGATIVES = 10


def labelled(lattice: Lattice, shard: Shard) -> Lattice:
    """Add the column `correct`: whether the sentence's first correction makes that edit."""
    gold = [example.references[0] for example in shard.examples]
    lattice.options.columns["correct"] = lattice.options.among(lattice.batch, gold)
    return lattice


def cached_lattices(
    job: Job,
    name: str,
    inputs: object,
    shards: Sequence[Shard],
    make: Callable[[], Iterable[Lattice]],
) -> list[Lattice]:
    """A stage that makes a lattice for each of `shards`."""

    def build(folder: Path) -> None:
        for number, lattice in enumerate(progress.track(make(), f"Scoring {name}", len(shards))):
            _save(folder / f"{number}.npz", lattice)

    job.keys[name] = folder = job.cache.stage(name, inputs, build)
    return [_load(folder / f"{number}.npz", shard) for number, shard in enumerate(shards)]


def cross_fitted(
    job: Job, models: Models, shards: Sequence[Shard], pretrained: Arrays | None
) -> tuple[Models, Data]:
    """Train the screen and the context model, and score the options. Shards come fold by fold."""
    recipe = job.recipe
    inputs: list[object] = [job.made_from("resources", "table", "learner-lm", "shards")]
    screen = job.arrays("screen", inputs, lambda: _fit_screen(models, shards))
    models = {fold: model.with_parts(screen=screen) for fold, model in models.items()}

    def by_fold(step: Callable[..., T], items: Iterable[object]) -> Iterator[T]:
        for fold, group in groupby(zip(shards, items, strict=True), lambda pair: pair[0].fold):
            work = partial(step, Pipeline(models[fold]))
            yield from job.workers.map(work, (item for _, item in group))

    lattices = cached_lattices(job, "options", inputs, shards, lambda: by_fold(_screened, shards))
    data = list(zip(shards, lattices, strict=True))
    if pretrained is not None and recipe.context:
        lexicon, epochs = Lexicon(models[None].parts["lexicon"]), recipe.context.epochs
        learn = partial(_fine_tune, lexicon, recipe.seed)
        inputs = job.made_from("options", "pretraining")
        # Nothing is tuned on the auxiliary corpora, so one pass over them serves every fold.
        if auxiliary := [pair for pair in training_part(data, None) if pair[0].style]:
            pretrained = job.arrays("auxiliary", inputs, partial(learn, pretrained, auxiliary, 1))
        for fold, model in models.items():
            main = [pair for pair in training_part(data, fold) if not pair[0].style]
            build = partial(learn, pretrained, main, epochs)
            weights = job.arrays("context", [inputs, epochs, fold], build)
            models[fold] = model.with_parts(context=quantize(weights))
    if "context" in models[None].parts:

        def described() -> Arrays:
            scored = progress.track(by_fold(_context_columns, lattices), "Reading", len(shards))
            return {str(number): columns for number, columns in enumerate(scored)}

        columns = job.arrays("context-scores", job.made_from("options", "context"), described)
        for number, lattice in enumerate(lattices):
            values = np.array(columns[str(number)].T)
            lattice.options.columns |= dict(zip(CONTEXT_COLUMNS, values, strict=True))
    return models, data


def weighed(job: Job, models: Models, data: Data) -> tuple[Model, Data]:
    """Train the sparse features. Return the model for no fold, and the options still in play."""
    models, dense, seed = dict(models), dense_features(models[None]), job.recipe.seed
    for fold in progress.track(list(models), "Learning sparse features"):
        inputs = [job.made_from("options", "context-scores"), TEMPLATES, seed, fold]
        build = partial(fit_sparse, training_part(data, fold), dense, TEMPLATES, seed)
        models[fold] = models[fold].with_parts(sparse=job.arrays("sparse", inputs, build))
    shards = [shard for shard, _ in data]
    lattices = cached_lattices(
        job,
        "lattices",
        job.made_from("sparse"),
        shards,
        lambda: (Pipeline(models[shard.fold]).weighed(lattice) for shard, lattice in data),
    )
    return models[None], list(zip(shards, lattices, strict=True))


def training_part(data: Data, fold: Fold) -> Data:
    """What the model for `fold` may learn from."""
    return [pair for pair in data if pair[0].fold not in (None, fold)]


def dense_features(model: Model) -> list[str]:
    """The columns that are weighed beside the sparse features."""
    return ["lm", *FEATURES, *(CONTEXT_COLUMNS if "context" in model.parts else ())]


def fit_sparse(data: Data, dense: Sequence[str], templates: Sequence[str], seed: int) -> Arrays:
    """The part `sparse`: weights for the `dense` columns and the features of `templates`."""

    def example(lattice: Lattice) -> sparse.Example:
        _, options, attributes = lattice
        crossed = sparse.cross(templates, options, attributes)
        return sparse.Example(crossed, options.matrix(dense), options.columns["correct"])

    table, weights, bias = sparse.fit([partial(example, lattice) for _, lattice in data], seed)
    return {
        **pack_weights(dict(zip(dense, weights, strict=True))),
        "bias": np.array([bias]),
        "templates": pack(templates),
        "table": table,
    }


def _screened(pipeline: Pipeline, shard: Shard) -> Lattice:
    lattice = labelled(pipeline.screened(pipeline.proposed(shard.sources())), shard)
    lattice.attributes["corpus"] += shard.style
    return lattice


def _context_columns(pipeline: Pipeline, lattice: Lattice) -> np.ndarray:
    return pipeline.in_context(lattice).options.matrix(CONTEXT_COLUMNS)


def _fit_screen(models: Models, shards: Sequence[Shard]) -> Arrays:
    from sklearn.linear_model import LogisticRegression

    counted = [shard for shard in shards if shard.counted]
    pipelines = {fold: Pipeline(model) for fold, model in models.items()}
    rows, labels = [], []
    for shard in progress.track(
        counted[:: len(counted) // _SCREEN_SHARDS + 1], "Fitting the screen"
    ):
        options = labelled(pipelines[shard.fold].proposed(shard.sources()), shard).options
        correct = options.columns["correct"]
        sample = correct | (np.arange(len(options)) % _SCREEN_NEGATIVES == 0)
        rows.append(options.matrix(FEATURES)[sample])
        labels.append(correct[sample])
    values, correct = np.vstack(rows).astype(float), np.concatenate(labels)
    if correct.sum() < 2:
        raise InputError("the corrections are too few or too long to learn from; add more pairs")
    fitted = LogisticRegression(solver="newton-cholesky").fit(values, correct)
    shift = np.log(_SCREEN_NEGATIVES)
    floor = np.quantile(fitted.decision_function(values[correct]), 1 - _SCREEN_RECALL)
    return {
        **pack_weights(dict(zip(FEATURES, fitted.coef_[0], strict=True))),
        "bias": fitted.intercept_ - shift,
        "floor": np.array([floor - shift]),
    }


def _fine_tune(lexicon: Lexicon, seed: int, weights: Arrays, data: Data, epochs: int) -> Arrays:
    from gec.context.finetuning import Lesson, fine_tune

    lessons = []
    for shard, (batch, options, _) in data:
        wrong = np.zeros(len(batch.tokens), bool)
        for origin, example in zip(batch.starts.tolist(), shard.examples, strict=True):
            for start, end, _ in example.references[0]:
                wrong[origin + start : origin + max(end, start + 1)] = True
        lessons.append(Lesson(batch, options, wrong, shard.style))
    return fine_tune(weights, lessons, lexicon, epochs=epochs, seed=seed)


def _save(path: Path, lattice: Lattice) -> None:
    batch, options, attributes = lattice
    arrays = {"words": pack(batch.words), "start": options.start, "end": options.end}
    arrays |= {f"column {name}": values for name, values in options.columns.items()}
    arrays |= {f"attribute {name}": values for name, values in attributes.items()}
    np.savez(path, target=options.target, allow_pickle=False, **arrays)


def _load(path: Path, shard: Shard) -> Lattice:
    with np.load(path) as arrays:
        batch = Batch(shard.sources())
        batch.number(unpack(arrays["words"]))
        columns, attributes = (
            {name.split()[1]: arrays[name] for name in arrays if name.startswith(prefix)}
            for prefix in ("column ", "attribute ")
        )
        options = Options(arrays["start"], arrays["end"], arrays["target"], columns)
    return Lattice(batch, options, attributes)
