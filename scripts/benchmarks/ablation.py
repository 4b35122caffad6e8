"""What each group of features adds to `default`'s decoder, and both rerankers' scores.

It reads the stages that training left in `--cache`, and trains whichever are missing.
"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from benchmarks.measuring import show
from benchmarks.tuning import decoder_f
from decoder import sparse
from decoder.phrase_table import CONTEXTS
from decoder.strings import unpack_weights
from gec import evidence
from gec.context.model import COLUMNS
from gec.parallel import Workers
from gec.training.cache import Cache
from gec.training.fitting import train_reranker
from gec.training.job import Job
from gec.training.lattices import dense_features, fit_sparse, training_part
from gec.training.recipe import Reranker, read_recipe
from gec.training.run import judged_lattices, scored_lattices

GROUPS = {
    "nothing": (),
    "the context model": COLUMNS,
    "the learner n-gram model": ("learner_lm",),
    "phrase counts in context": tuple(f"phrase_{context}" for context in CONTEXTS),
    "sparse: neighbouring words": evidence.NEIGHBOURS,
    "sparse: tags": evidence.WORD_CLASSES,
    "sparse: cues from the parse": evidence.SYNTAX,
}


def run(args: Namespace) -> None:
    recipe = read_recipe(Path(__file__).parents[2] / "configs" / "default.toml", args.corpora)
    cache = Cache((args.cache or args.scratch).resolve())
    job = Job(recipe, args.corpora, cache, Workers(1), print)
    models, scored = scored_lattices(job)
    model = models[None]
    for group, left_out in GROUPS.items():
        dense = [name for name in dense_features(model) if name not in left_out]
        templates = [template for template in evidence.TEMPLATES if template not in left_out]
        part = fit_sparse(training_part(scored, None), dense, templates, recipe.seed)
        tuning = [pair for pair in scored if pair[0].tunes]
        for _, (_, options, attributes) in tuning:
            crossed = sparse.cross(templates, options, attributes)
            options.columns["sparse_edits"] = sparse.sparse_scores(part["table"], crossed)
        weights = unpack_weights(part) | {"sparse_edits": 1.0}
        f_score = decoder_f(model.lms["main"], weights, float(part["bias"][0]), tuning)
        show(f"without {group}", f"F0.5 {f_score:.1%}")
    model, data = judged_lattices(job, models, scored)
    for settings in (Reranker(learner="perceptron"), Reranker(learner="maxent")):
        print(settings.learner)
        changed = replace(job, recipe=recipe.model_copy(update={"rerank": settings}))
        train_reranker(changed, model, "judge", data)
