"""The `[encoder]` table of a recipe."""

from typing import Annotated

from pydantic import Field

from gec.training.section import Section


class Stage(Section):
    """Sentences that are shuffled together.

    `pairs` gives the passes over each of the recipe's `[[pairs]]`, by path; half a pass is a
    random half. `unchanged` is the share of their correct sentences that is used, and `varied` the
    share in which some errors are swapped for synthetic ones. The rest is drawn evenly from the
    plain texts: sentences given learners' errors, sentences given one error with a distant cue,
    and sentences left correct.
    """

    pairs: dict[str, Annotated[float, Field(gt=0, le=100)]] = Field(default_factory=dict)
    unchanged: float = Field(default=0.3, ge=0, le=1)
    varied: float = Field(default=0, ge=0, le=1)
    synthetic_sentences: int = Field(default=0, ge=0)
    distant_sentences: int = Field(default=0, ge=0)
    correct_sentences: int = Field(default=0, ge=0)


class Round(Section):
    """Stages over which the learning rate rises to `rate` and falls to nothing.

    A round goes on from the one before, so adding one does not repeat the others. Its weights
    then move a share `back` towards those that it started from, which keeps more of what the
    encoder knew about other kinds of text.
    """

    rate: float = Field(default=7e-4, gt=0)
    back: float = Field(default=0, ge=0, lt=1)
    stages: list[Stage] = Field(min_length=1)


class EncoderRecipe(Section):
    """`model` is a name on Hugging Face, or a folder. The lowest layers get no adapters."""

    model: str = "FacebookAI/roberta-base"
    rank: int = Field(default=32, gt=0, le=256)
    frozen_layers: int = Field(default=3, ge=0)
    batch_pieces: int = Field(default=768, gt=0)
    error_rate: float = Field(default=1.0, gt=0)
    rounds: list[Round] = Field(min_length=1)
