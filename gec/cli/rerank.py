"""`gec rerank`: train the reranker on your own corpus, or on another system's n-best lists."""

import logging
import math
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gec import progress
from gec.cli import corpus as reading
from gec.cli.options import Encoding, Jobs, ModelName, Scheduler
from gec.cli.printing import say, table
from gec.errors import InputError
from gec.files import STDIN, read_lines
from gec.saving import check_output, writing_text

if TYPE_CHECKING:
    from gec.corpora.reading import Cleaning, Corpus
    from gec.model import Model
    from gec.training.adaptation import Trained
    from gec.training.examples import Example

app = typer.Typer(help="Train the reranker, or rerank another system.", no_args_is_help=True)

_log = logging.getLogger(__name__)


class Learner(StrEnum):
    maxent = "maxent"
    perceptron = "perceptron"


@app.command()
def train(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS...", help="Corpora. Corrected files follow their source."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    learner: Learner = Learner.maxent,
    model: ModelName = "default",
    nbest: Annotated[
        Path | None,
        typer.Option(metavar="LISTS", help="Learn to rerank these Moses lists, one a sentence."),
    ] = None,
    kenlm: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add this language model as a feature.")
    ] = None,
    beta: Annotated[float, typer.Option(help="The weight of recall in the F-score.")] = 0.5,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same model.")
    ] = 1,
    max_sentences: Annotated[
        int, typer.Option(min=100, help="Use no more than this many, to bound the memory.")
    ] = 50_000,
    format: reading.Format = None,
    crowd: reading.Crowd = True,
    native_languages: reading.Natives = None,
    max_tokens: reading.MaxTokens = None,
    max_distance: reading.MaxDistance = None,
    max_corrections: reading.MaxCorrections = None,
    encoding: Encoding = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Adapt a model's reranker to your corrected sentences, and write a whole new model."""
    from gec.corpora.reading import Corpus, group_files
    from gec.language_models import open_scorer
    from gec.model import Model, check_replaceable, locate
    from gec.parallel import Workers
    from gec.training.adaptation import Settings, adapt_model
    from gec.training.foreign_reranker import train_on_lists

    if not (beta > 0 and math.isfinite(beta * beta)):
        raise InputError(f"--beta must be a positive number, not {beta:g}")
    limits = native_languages, max_tokens, max_distance, max_corrections
    if nbest and any(limit is not None for limit in limits):
        raise InputError("--nbest needs every sentence of the corpus; leave out the filters")
    check_output(output, [locate(model), locate("default"), locate("large")])
    check_replaceable(output)
    groups = group_files(paths, format, encoding)
    if nbest and len(groups) > 1:
        raise InputError("--nbest takes one corpus: the one that the lists were made from")
    corpora = [Corpus(first, rest, format=format, encoding=encoding) for first, *rest in groups]
    if kenlm:
        open_scorer(kenlm)
    base, workers = Model.load(model), Workers(jobs, scheduler)
    _warn_if_seen(base, paths)
    data = [*paths, nbest] if nbest else paths
    settings = Settings(
        output.resolve().name, data, learner.value, beta, seed, max_sentences, kenlm
    )
    if nbest:
        trained = train_on_lists(base, corpora[0], nbest, settings, workers, encoding)
    else:
        examples = _examples(corpora, reading.cleaning_of(crowd, *limits))
        trained = adapt_model(base, examples, settings, workers)
    trained.model.save(output)
    _report(trained, beta)
    say(f"Wrote {output}.")


@app.command()
def apply(
    lists: Annotated[Path, typer.Argument(help="Moses n-best lists; `-` is standard input.")],
    source: Annotated[Path, typer.Option(help="Their tokenised sentences, one a line.")],
    model: Annotated[str, typer.Option(help="A model from `gec rerank train --nbest`.")],
    output: reading.Output = None,
    encoding: Encoding = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Print the best hypothesis of each list, or the source where that is better."""
    from gec.foreign_lists import read_lists, rerank_lists
    from gec.model import Model, locate
    from gec.parallel import Workers

    if lists == source == STDIN:
        raise InputError("standard input can be read only once")
    check_output(output or STDIN, [lists, source, locate(model)])
    sentences = read_lines(source, encoding)
    pairs = read_lists(lists, sentences, lambda line: tuple(line.split()), source, encoding)
    workers = Workers(jobs, scheduler)
    chosen = rerank_lists(Model.load(model), (listed for _, listed in pairs), workers)
    on_screen = output is None and sys.stdout.isatty()
    with writing_text(output or STDIN) as stream:
        for tokens in chosen if on_screen else progress.track(chosen, "Reranking"):
            stream.write(" ".join(tokens) + "\n")


def _examples(corpora: Sequence["Corpus"], cleaning: "Cleaning") -> Iterator["Example"]:
    from gec.training.examples import examples_of

    for corpus in corpora:
        pairs = progress.track(corpus.pairs(cleaning), f"Reading {corpus.path.name}")
        yield from examples_of(pairs)
        say(f"{corpus.path}: {corpus.report.summary()}")


def _warn_if_seen(base: "Model", paths: Sequence[Path]) -> None:
    seen = {Path(entry["path"]).name for entry in base.info.get("data", ())}
    for path in paths:
        if path.name in seen:
            _log.warning(
                "the base model learned from a file named %s; if this is the same one, the scores "
                "will be too high, and the new model no better",
                path.name,
            )


def _report(trained: "Trained", beta: float) -> None:
    scores = trained.scores
    rows = [(name, c.precision, c.recall, c.f(beta), c.tnr) for name, c in scores.items()]
    with writing_text(STDIN) as stream:
        stream.write(
            f"Trained on {trained.trained_on:,} sentences; {trained.held_out:,} held out\n"
        )
        stream.write(table([("", "Precision", "Recall", f"F{beta:g}", "TNR"), *rows]) + "\n")
