"""Each smoother's perplexity, and the F0.5 that it gives a decoder with dense features only."""

from argparse import Namespace
from dataclasses import replace

from sklearn.linear_model import LogisticRegression

import lm
from benchmarks.inputs import plain_sentences
from benchmarks.measuring import show
from benchmarks.tuning import decoder_f
from decoder.lm_scores import lm_changes
from decoder.proposer import FEATURES
from gec.corpora.reading import Cleaning, read_pairs
from gec.model import Model
from gec.pipeline import Pipeline
from gec.training.examples import examples_of
from gec.training.lattices import labelled
from gec.training.shards import Shard
from lm.smoothing import SMOOTHERS

TOKENS = 3_000_000
_FEATURES = ["lm", *(name for name in FEATURES if name != "learner_lm")]


def run(args: Namespace) -> None:
    """Parameters are fitted on the corrections of CoNLL-2013. Weights and scores are FCE dev's."""
    dev, test = (
        list(examples_of(read_pairs(args.corpora / path, cleaning=Cleaning(crowd=False))))
        for path in ("conll13/official-preprocessed.m2", "fce/json/fce.dev.json")
    )
    dev_lines, test_lines = ([" ".join(e.targets()[0]) for e in part] for part in (dev, test))
    text = list(plain_sentences(args.corpora, TOKENS))
    shard, pipeline = Shard("", test), Pipeline(Model.load("default"))
    lattice = labelled(pipeline.proposed(shard.sources()), shard)
    for name in SMOOTHERS:
        model = lm.train([text], order=3, smoothing=name, dev=dev_lines, min_word_count=2)
        changes = lm_changes(model, lattice.batch, lattice.options)[0]
        options = replace(lattice.options, columns=lattice.options.columns | {"lm": changes})
        fitted = LogisticRegression(solver="newton-cholesky")
        fitted.fit(options.matrix(_FEATURES).astype(float), options.columns["correct"])
        weights = dict(zip(_FEATURES, fitted.coef_[0], strict=True))
        data = [(shard, lattice._replace(options=options))]
        f_score = decoder_f(model, weights, fitted.intercept_[0], data)
        show(name, f"perplexity {model.perplexity(test_lines).perplexity:.1f}, F0.5 {f_score:.1%}")
