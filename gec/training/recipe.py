"""Recipes: what a model is trained on, and how. `docs/training.md` describes each key."""

import tomllib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError, model_validator

from gec.corpora.cleaning import Cleaning
from gec.encoder.recipe import EncoderRecipe
from gec.errors import InputError
from gec.files import read_document
from gec.language_models import open_scorer
from gec.training.section import Section
from lm.smoothing import DEFAULT_SMOOTHING, checked_smoother


class Source(Section):
    """A file in the data folder."""

    path: Path
    credit: str = ""


class Corpus(Source):
    """Learners' sentences with their corrections."""

    target: list[Path] = Field(default_factory=list)
    format: str | None = None
    cleaning: Cleaning = Cleaning()


class TrainingCorpus(Corpus):
    """An auxiliary corpus teaches what errors look like, but not how often to correct them."""

    auxiliary: bool = False
    hold_out: float = Field(default=0.0, ge=0, lt=1)


class TuningCorpus(Corpus):
    """`weight` is how often each of its sentences counts."""

    weight: float = Field(default=1.0, gt=0)


class Text(Source):
    """Correct English, with the number of times that pretraining reads it."""

    passes: float = Field(default=1.0, ge=0, le=100)


class LanguageModel(Section):
    """The decoder's n-gram model: trained on the texts, or read from `file`."""

    file: Path | None = None
    order: int = Field(default=4, ge=1, le=9)
    learner_order: int = Field(default=3, ge=1, le=9)
    smoothing: str = DEFAULT_SMOOTHING
    lexicon_size: int | None = Field(default=None, gt=0)
    max_megabytes: float | None = Field(default=None, gt=0)
    learner_megabytes: float = Field(default=20, gt=0)
    bits: int = Field(default=8, ge=4, le=32)

    @model_validator(mode="after")
    def _check(self) -> "LanguageModel":
        checked_smoother(self.smoothing, None)
        return self


class Context(Section):
    """The recurrent context model."""

    vocabulary: int = Field(default=24_000, gt=0)
    embedding: int = Field(default=128, gt=0, le=256)
    hidden: int = Field(default=256, gt=0, le=1024)
    head: int = Field(default=384, gt=0, le=384)
    epochs: int = Field(default=2, gt=0)


class Decoder(Section):
    """Cross-fitting and tuning."""

    folds: int = Field(default=4, ge=2, le=20)
    max_sentences: int = Field(default=150_000, gt=0)
    correct_sentences: int = Field(default=0, ge=0)
    distant_share: float = Field(default=0.0, ge=0, le=1)
    distant_sentences: int = Field(default=0, ge=0)
    synthetic_sentences: int = Field(default=0, ge=0)
    beta: float = Field(default=0.5, gt=0)
    runs: int = Field(default=4, gt=0)


class Reranker(Section):
    """`kenlm` is a language model file that becomes one more feature."""

    learner: Literal["perceptron", "maxent"] = "maxent"
    nbest: int = Field(default=10, ge=2, le=100)
    kenlm: Path | None = None


class Recipe(Section):
    """Whatever a recipe has no data for comes from the model named by `base`."""

    name: str
    terms: str = ""
    seed: int = Field(default=1, ge=0, lt=1 << 32)
    base: str = "default"
    pairs: list[TrainingCorpus] = Field(min_length=1)
    tune: list[TuningCorpus] = Field(default_factory=list)
    text: list[Text] = Field(default_factory=list)
    misspellings: list[Source] = Field(default_factory=list)
    treebank: Source | None = None
    lm: LanguageModel = LanguageModel()
    context: Context | None = None
    encoder: EncoderRecipe | None = None
    decoder: Decoder = Decoder()
    rerank: Reranker = Reranker()

    @model_validator(mode="after")
    def _check(self) -> "Recipe":
        if all(corpus.auxiliary for corpus in self.pairs):
            raise ValueError("at least one of [[pairs]] must not be auxiliary")
        if not self.tune and not any(corpus.hold_out for corpus in self.pairs):
            raise ValueError("nothing to tune on: add [[tune]], or hold_out = 0.1 to [[pairs]]")
        if not self.text and (idle := self._settings_for_text()):
            raise ValueError(f"{idle[0]} has no effect without [[text]]")
        if self.encoder:
            if unused := self.model_fields_set & {"misspellings", "treebank", "lm", "context"}:
                raise ValueError(f"with [encoder], {min(unused)} comes from the base model")
            stages = [stage for each in self.encoder.rounds for stage in each.stages]
            named = {path for stage in stages for path in stage.pairs}
            if unknown := named - {corpus.path.as_posix() for corpus in self.pairs}:
                raise ValueError(f"[encoder] names {min(unknown)}, which is not among [[pairs]]")
        return self

    def _settings_for_text(self) -> list[str]:
        main_lm = {"order", "smoothing", "lexicon_size", "max_megabytes"}
        sentences = ("correct_sentences", "synthetic_sentences")
        return [
            *(name for name in ("context", "misspellings") if getattr(self, name)),
            *(f"decoder.{name}" for name in sentences if getattr(self.decoder, name)),
            *(f"lm.{name}" for name in sorted(main_lm & self.lm.model_fields_set)),
        ]

    def sources(self) -> list[Source]:
        """Every file that is credited."""
        treebank = [self.treebank] if self.treebank else []
        return [*self.pairs, *self.tune, *self.text, *self.misspellings, *treebank]

    def files(self) -> Iterator[Path]:
        """Every file that is read, relative to the data folder."""
        for source in self.sources():
            yield source.path
            yield from getattr(source, "target", ())
        yield from filter(None, (self.lm.file, self.rerank.kenlm))


def read_recipe(path: Path, data: Path) -> Recipe:
    """Read a recipe, and check it and the presence of its files before any work starts."""
    try:
        recipe = Recipe.model_validate(tomllib.loads(read_document(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc'])) or 'recipe'}: "
            + (
                "unknown key"
                if "extra" in fault["type"] or "unexpected" in fault["type"]
                else fault["msg"]
            )
            for fault in error.errors()
        ]
        raise InputError(f"{path}: " + "; ".join(faults)) from error
    if missing := [str(file) for file in recipe.files() if not (data / file).exists()]:
        raise InputError(f"{path}: not found under --data {data}: {', '.join(missing)}")
    for needed, package, extra in _extras(recipe):
        if needed and not find_spec(package):
            raise InputError(
                f'{path}: it needs {package}; in the checkout, pip install ".[{extra}]"'
            )
    if recipe.rerank.kenlm:
        open_scorer(data / recipe.rerank.kenlm)
    return recipe


def _extras(recipe: Recipe) -> list[tuple[object, str, str]]:
    return [
        (recipe.context or recipe.encoder, "torch", "train"),
        (recipe.encoder, "onnxruntime", "large"),
    ]
