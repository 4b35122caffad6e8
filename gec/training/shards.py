"""The corpora of a recipe, read once and cut into shards: the unit of parallel work."""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from gec import progress
from gec.corpora.corruption import ErrorModel, corrupt
from gec.corpora.distant import DistantErrors
from gec.corpora.reading import Report, read_pairs
from gec.errors import InputError
from gec.files import read_lines
from gec.training.examples import Example, examples_of, read_examples, write_examples
from gec.training.job import Job
from gec.training.plain_text import PlainText
from gec.training.recipe import Corpus

SHARD_SENTENCES = 1_000
HELD_OUT = "held out"
_MIN_CHANGED = 50


class Shard(NamedTuple):
    """Sentences of one corpus. Those that are cross-fitted share a `fold`.

    `style` is 0 unless the corpus is auxiliary. `counted` says whether they go into the phrase
    table, `tunes` whether weights and thresholds are tuned on them, and `weight` how much.
    Without `teaches_reranker`, they train only the features of options.
    """

    name: str
    examples: list[Example]
    fold: int | None = None
    style: int = 0
    counted: bool = False
    tunes: bool = False
    weight: float = 1.0
    teaches_reranker: bool = True

    def sources(self) -> list[tuple[str, ...]]:
        """The learners' sentences."""
        return [example.source for example in self.examples]

    def opens(self) -> list[bool]:
        """Which sentences begin an essay. A corpus that names no essays is one running text."""
        documents = [None, *(example.document for example in self.examples)]
        return [before != own for before, own in pairwise(documents)]


def read_shards(job: Job) -> list[Shard]:
    """The shards of every corpus, for training and then for tuning."""
    recipe, files = job.recipe, []
    main: list[Example] = []
    held_out: list[Example] = []
    shards: list[Shard] = []
    for style, corpus in enumerate(recipe.pairs, 1):
        files.append(read_corpus(job, corpus))
        own = [] if corpus.auxiliary else main
        for example in read_examples(files[-1]):
            (held_out if example.is_held_out(corpus.hold_out) else own).append(example)
        if corpus.auxiliary:
            shards += folded(Shard(corpus.path.name, own, style=style), recipe.decoder.folds)
    if (changed := sum(any(example.references) for example in main)) < _MIN_CHANGED:
        raise InputError(
            f"only {changed} corrected sentences to train on; {_MIN_CHANGED} is the least"
        )
    shards += folded(Shard("pairs", main, counted=True), recipe.decoder.folds)
    shards += cut(Shard(HELD_OUT, held_out, tunes=True))
    job.keys["pairs"] = [
        recipe.decoder.folds,
        [(f, c.auxiliary, c.hold_out) for f, c in zip(files, recipe.pairs, strict=True)],
    ]
    files = [read_corpus(job, corpus) for corpus in recipe.tune]
    for file, tuning in zip(files, recipe.tune, strict=True):
        examples = list(read_examples(file))
        shards += cut(Shard(tuning.path.name, examples, tunes=True, weight=tuning.weight))
    job.keys["tune"] = files
    if not any(any(e.references) for s in shards if s.tunes for e in s.examples):
        raise InputError("no corrected sentence is left for tuning; raise hold_out or add [[tune]]")
    return shards


def read_corpus(job: Job, corpus: Corpus, *, quiet: bool = False) -> Path:
    """Read and clean a corpus into a file of examples, and report what was kept."""
    path, targets = job.data / corpus.path, [job.data / target for target in corpus.target]

    def build(folder: Path) -> None:
        report = Report()
        pairs = read_pairs(
            path, targets or None, format=corpus.format, cleaning=corpus.cleaning, report=report
        )
        examples = examples_of(progress.track(pairs, f"Reading {path.name}"))
        write_examples(folder / "examples.jsonl", examples)
        (folder / "report.json").write_text(json.dumps(report.summary()))

    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    inputs = files, targets, corpus.format, asdict(corpus.cleaning)
    folder = job.cache.stage("corpus", inputs, build)
    if not quiet:
        job.say(f"{corpus.path}: {json.loads((folder / 'report.json').read_text())}")
    return folder / "examples.jsonl"


def plain_shards(
    job: Job, texts: Sequence[PlainText], real: Sequence[Shard], distant: DistantErrors
) -> list[Shard]:
    """Held-out plain text as examples of what to leave alone, and with synthetic errors.

    Some correct sentences get a twin with one error whose cue is far away.
    """
    settings, folds = job.recipe.decoder, job.recipe.decoder.folds
    if not settings.correct_sentences + settings.synthetic_sentences:
        return []
    draw = random.Random(job.recipe.seed)
    ranked = sorted(
        (draw.expovariate(text.passes + 1e-9), tuple(line.split()))
        for text, plain in zip(job.recipe.text, texts, strict=True)
        for line in read_lines(plain.held_out)
        if 4 < line.count(" ") < 60
    )
    sentences = [tokens for _, tokens in ranked]
    correct = [Example(s, ((),), " ".join(s)) for s in sentences[: settings.correct_sentences]]
    twins = list(correct)
    twins += _twins((e for e in correct if draw.random() < settings.distant_share), distant, draw)
    shards = list(folded(Shard("plain text", twins), folds))
    if settings.synthetic_sentences:
        counted = chain.from_iterable(shard.examples for shard in real if shard.counted)
        clean = sentences[settings.correct_sentences :][: settings.synthetic_sentences]
        pairs = map(Example.pair, counted)
        synthetic = list(examples_of(corrupt(clean, ErrorModel(pairs), seed=job.recipe.seed)))
        shards += folded(Shard("synthetic", synthetic, style=len(job.recipe.pairs) + 1), folds)
    return shards


def twin_shards(job: Job, real: Sequence[Shard], distant: DistantErrors) -> list[Shard]:
    """Corrected learner sentences, with and without a distant error, in their essays' folds."""
    if not job.recipe.decoder.distant_sentences:
        return []
    draw = random.Random(job.recipe.seed)
    corrected = [
        Example(example.targets()[0], ((),), example.document)
        for shard in real
        for example in shard.examples
        if shard.counted and example.document
    ]
    draw.shuffle(corrected)
    twins = list(islice(_twins(corrected, distant, draw), job.recipe.decoder.distant_sentences))
    twins += [Example(e.targets()[0], ((),), e.document) for e in twins[::2]]
    # The reranker and its judge would learn that such errors are commoner than they are.
    return list(folded(Shard("twins", twins, teaches_reranker=False), job.recipe.decoder.folds))


def _twins(
    correct: Iterable[Example], distant: DistantErrors, draw: random.Random
) -> Iterator[Example]:
    for example in correct:
        if pair := distant(example.source, draw):
            yield Example.of(pair._replace(document=example.document))


def folded(whole: Shard, folds: int) -> Iterator[Shard]:
    """Deal a corpus's essays into `folds`, and cut each into shards."""
    by_fold: list[list[Example]] = [[] for _ in range(folds)]
    for example in whole.examples:
        by_fold[example.fold(folds)].append(example)
    for fold, examples in enumerate(by_fold):
        yield from cut(whole._replace(examples=examples, fold=fold))


def cut(whole: Shard) -> Iterator[Shard]:
    """Cut a corpus into shards of the usual size."""
    for first in range(0, len(whole.examples), SHARD_SENTENCES):
        yield whole._replace(examples=whole.examples[first : first + SHARD_SENTENCES])
