"""A whole training run, from a recipe to a model."""

import random
from collections.abc import Sequence
from dataclasses import replace

from decoder.lexicon import Lexicon
from decoder.strings import unpack_weights
from gec.corpora.distant import DistantErrors
from gec.evidence import CATEGORIES
from gec.model import Model
from gec.syntax import Parser
from gec.training.adaptation import one_thread
from gec.training.fitting import train_judge, train_reranker, tune_decoder
from gec.training.job import Job
from gec.training.lattices import Data, Models, cross_fitted, weighed
from gec.training.resources import pretrained_context, resources, tokenized_texts
from gec.training.shards import SHARD_SENTENCES, Shard, plain_shards, read_shards, twin_shards
from gec.training.tables import fold_models
from gec.training.with_encoder import add_encoder


def train(job: Job) -> Model:
    """Run every stage that the cache does not hold."""
    with one_thread():
        if job.recipe.encoder:
            model = add_encoder(job)
        else:
            model, data = judged_lattices(job, *scored_lattices(job))
            model = train_reranker(job, model, "judge", data)
    recipe = job.recipe
    info = {
        "name": recipe.name,
        "terms": recipe.terms,
        "data": [{"path": s.path.as_posix(), "credit": s.credit} for s in recipe.sources()],
        "recipe": recipe.model_dump(mode="json", exclude_defaults=True),
    }
    return replace(model, info=info | dict(model.info))


def scored_lattices(job: Job) -> tuple[Models, Data]:
    """The stages that end with the dense features of every option."""
    recipe = job.recipe
    shards = read_shards(job)
    texts = tokenized_texts(job)
    model = resources(job, texts, shards)
    lexicon = Lexicon(model.parts["lexicon"])
    pretrained = pretrained_context(job, texts, lexicon) if recipe.context else None
    models = fold_models(job, model, shards)
    distant = DistantErrors(Parser(model.parts["syntax"]), lexicon)
    added = plain_shards(job, texts, shards, distant) + twin_shards(job, shards, distant)
    shards = _to_decode(job, shards + added)
    return cross_fitted(job, models, shards, pretrained)


def judged_lattices(job: Job, models: Models, scored: Data) -> tuple[Model, Data]:
    """The stages from there to the reranker: sparse features, the decoder and the judge."""
    model, data = weighed(job, models, scored)
    data = [pair for pair in data if pair[0].style == 0 and pair[0].teaches_reranker]
    tuning = [pair for pair in data if pair[0].tunes]
    initial = unpack_weights(model.parts["sparse"]) | {"sparse_edits": 1.0}
    initial["edits"] += float(model.parts["sparse"]["bias"][0]) + 0.5
    model = tune_decoder(job, model, initial, tuning)
    return model.with_parts(judge=train_judge(job, "judge", data, list(CATEGORIES))), data


def _to_decode(job: Job, shards: Sequence[Shard]) -> list[Shard]:
    """Up to `max_sentences` for training, fold by fold, and then those for tuning."""
    settings = job.recipe.decoder
    draw = random.Random(job.recipe.seed)
    chosen = []
    for fold in [*range(settings.folds), None]:
        own = [shard for shard in shards if shard.fold == fold]
        limit = -(-settings.max_sentences // (settings.folds * SHARD_SENTENCES))
        chosen += [own[i] for i in sorted(draw.sample(range(len(own)), min(limit, len(own))))]
    plain = settings.correct_sentences, settings.distant_share, settings.synthetic_sentences
    passes = [text.passes for text in job.recipe.text] if any(plain) else []
    sizes = settings.max_sentences, settings.distant_sentences, plain, passes, job.recipe.seed
    job.keys["shards"] = [job.made_from("pairs", "tune", "text"), sizes]
    return chosen
