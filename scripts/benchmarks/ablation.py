"""What each group of features adds to `default`, and both rerankers' scores.

It reads the stages that training left in `--cache`, and trains whichever are missing.
"""

from argparse import Namespace
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measuring import show
from decoder.phrase_table import CONTEXTS
from decoder.tuning import f_score
from gec.context.model import COLUMNS
from gec.model import Model
from gec.parallel import Workers
from gec.pipeline import Lattice, Pipeline
from gec.syntax.cues import CUES
from gec.training.cache import Cache
from gec.training.fitting import decode, train_reranker
from gec.training.job import Job
from gec.training.lattices import Data
from gec.training.recipe import Reranker, read_recipe
from gec.training.run import judged_lattices, scored_lattices

GROUPS = {
    "nothing": (),
    "the context model": COLUMNS,
    "the learner n-gram model": ("learner_lm", "screen"),
    "phrase counts in context": (
        "screen",
        *(f"{count}_{context}" for count in ("phrase", "made", "seen") for context in CONTEXTS),
    ),
    "tags and cues from the parse": ("tag", *CUES),
}
"""The option columns and token attributes of each group."""


def run(args: Namespace) -> None:
    recipe = read_recipe(Path(__file__).parents[2] / "configs" / "default.toml", args.corpora)
    cache = Cache((args.cache or args.scratch).resolve())
    job = Job(recipe, args.corpora, cache, Workers(1), print)
    models, scored = scored_lattices(job)
    for group, left_out in GROUPS.items():
        own = replace(job, cache=Cache(args.scratch), keys={"options": group}) if left_out else job
        blanked = [(shard, _without(lattice, left_out)) for shard, lattice in scored]
        model, data = judged_lattices(own, models, blanked)
        for settings in [Reranker(learner="perceptron")] * (not left_out) + [recipe.rerank]:
            print(f"## {settings.learner}, without {group}")
            changed = replace(own, recipe=recipe.model_copy(update={"rerank": settings}))
            _show_pooled(train_reranker(changed, model, "judge", data), data)


def _without(lattice: Lattice, names: Collection[str]) -> Lattice:
    def blanked(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {name: np.zeros_like(a) if name in names else a for name, a in arrays.items()}

    batch, options, attributes = lattice
    return Lattice(batch, replace(options, columns=blanked(options.columns)), blanked(attributes))


def _show_pooled(model: Model, data: Data) -> None:
    pipeline, totals = Pipeline(model), np.zeros((2, 3))
    for shard, lattice in data:
        if shard.tunes:
            candidates, counts = decode(pipeline, model.info["nbest"], 0.5, (shard, lattice))
            rows = candidates.lists.starts[:-1], pipeline.reranker.choose(candidates)
            totals += shard.weight * counts[np.array(rows)].sum(1)
    show("all sets", "decoder {:.1%}, reranker {:.1%}".format(*f_score(totals, 0.5)))
