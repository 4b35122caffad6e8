"""The parts that need no learner pairs: lexicon, spelling, syntax and the main n-gram model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import lm
from decoder.lexicon import Lexicon
from decoder.lexicon.spelling import Speller
from gec import progress
from gec.arrays import Arrays
from gec.errors import InputError
from gec.files import read_lines
from gec.model import MANIFEST, Model, locate
from gec.syntax import training as syntax
from gec.training.job import Job
from gec.training.plain_text import PlainText
from gec.training.shards import Shard

_DEV_SENTENCES = 8_000


def tokenized_texts(job: Job) -> list[PlainText]:
    """The recipe's plain texts, tokenised."""

    def build(path: Path, folder: Path) -> None:
        PlainText(folder).write(path, job.workers)

    paths = [job.data / text.path for text in job.recipe.text]
    folders = [job.cache.stage("text", path, partial(build, path)) for path in paths]
    job.keys["text"] = folders
    return [PlainText(folder) for folder in folders]


def load_base(job: Job) -> Model:
    """The model that supplies what the recipe has no data for."""
    job.keys["base"] = locate(job.recipe.base) / MANIFEST
    return Model.load(job.recipe.base)


def resources(job: Job, texts: Sequence[PlainText], shards: Sequence[Shard]) -> Model:
    """Train each of these parts if the recipe has data for it, or else take the base model's."""
    recipe = job.recipe
    base = cache(partial(load_base, job))
    parts: dict[str, Arrays] = {}
    if texts:
        parts["lexicon"] = job.arrays("lexicon", job.made_from("text"), lambda: _lexicon(texts))
        lists = [job.data / source.path for source in recipe.misspellings]
        letter_errors = {} if lists else Speller.error_model(base().parts["spelling"])

        def spelling() -> Arrays:
            mistakes = (pair for path in lists for pair in _misspellings(path))
            return Speller.build(Lexicon(parts["lexicon"]), mistakes) | letter_errors

        inputs = [job.made_from("lexicon"), lists or job.made_from("base")]
        parts["spelling"] = job.arrays("spelling", inputs, spelling)
    else:
        inherited = ("lexicon", "spelling", "context")
        parts |= {name: base().parts[name] for name in inherited if name in base().parts}
    if recipe.treebank:
        treebank = job.data / recipe.treebank.path
        parts["syntax"] = job.arrays(
            "syntax",
            [treebank, recipe.seed],
            lambda: syntax.train(treebank, recipe.seed, progress.report).arrays(),
        )
    else:
        parts["syntax"] = base().parts["syntax"]
    main = _main_lm(job, texts, shards) if texts or recipe.lm.file else base().lms["main"]
    info = {"base": dict(base().info)} if "base" in job.keys else {}
    job.keys["resources"] = job.made_from("base", "lexicon", "spelling", "syntax", "lm")
    return Model(info, parts, {"main": main})


def pretrained_context(job: Job, texts: Sequence[PlainText], lexicon: Lexicon) -> Arrays:
    """The context model before it has seen any learner text."""
    assert job.recipe.context
    sizes = job.recipe.context.model_dump(exclude={"epochs"})
    passes = [
        (plain.train, text.passes) for plain, text in zip(texts, job.recipe.text, strict=True)
    ]
    inputs = passes, sizes, job.recipe.seed
    checkpoint = job.cache.path("pretraining", inputs).with_suffix(".checkpoint")

    def build() -> Arrays:
        from gec.context.pretraining import pretrain

        return pretrain(passes, lexicon, **sizes, seed=job.recipe.seed, checkpoint=checkpoint)

    weights = job.arrays("pretraining", inputs, build)
    checkpoint.unlink(missing_ok=True)
    return weights


def _lexicon(texts: Sequence[PlainText]) -> Arrays:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(text.counts())
    if not any(map(str.isalpha, counts)):
        raise InputError("the [[text]] files hold no words")
    return Lexicon.build(counts).arrays()


def _main_lm(job: Job, texts: Sequence[PlainText], shards: Sequence[Shard]) -> lm.Model:
    """The texts are weighted, and the smoother fitted, on the corrected side of the tuning data."""
    settings = job.recipe.lm
    if settings.file:
        from gec.language_models import open_model

        path = job.data / settings.file
        return job.language_model("lm", path, lambda: open_model(path))
    keywords = settings.model_dump(include={"order", "smoothing", "lexicon_size", "bits"})
    keywords["max_bytes"] = settings.max_megabytes and int(settings.max_megabytes * 1e6)
    lines = (read_lines(text.train) for text in texts)
    dev = [" ".join(e.targets()[0]) for s in shards if s.tunes for e in s.examples]
    dev = dev[:: len(dev) // _DEV_SENTENCES + 1]
    return job.language_model(
        "lm",
        [job.made_from("text"), keywords, dev],
        lambda: lm.train(lines, dev=dev, **keywords, progress=progress.report),
    )


def _misspellings(path: Path) -> Iterator[tuple[str, str]]:
    """Read lines of `word: misspelling, misspelling`, or a table like TOEFL-Spell's."""
    header: list[str] = []
    found = False
    for line in read_lines(path):
        cells = line.lower().split("\t")
        if {"misspelling", "correction"} <= set(cells):
            header = cells
            continue
        if header:
            row = dict(zip(header, cells, strict=False))
            right, wrongs = row.get("correction", ""), row.get("misspelling", "")
        else:
            right, _, wrongs = line.lower().partition(":")
        for wrong in wrongs.split(","):
            wrong, right = wrong.split("*")[0].strip(), right.strip()
            if wrong.isalpha() and right.isalpha():
                found = True
                yield wrong, right
    if not found:
        raise InputError(
            f"{path}: no misspellings; write lines like `receive: recieve, receeve`, or a "
            "tab-separated table with the columns Misspelling and Correction"
        )
