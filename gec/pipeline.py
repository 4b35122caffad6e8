"""A model at work on a batch: options, evidence, search, and the reranker's features.

Each step needs only its own parts of the model, so training runs the same steps as it goes.
"""

import itertools
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from decoder.batch import Batch, Options, options_for
from decoder.edits import Edit, apply_edits
from decoder.lexicon import Lexicon
from decoder.lexicon.spelling import Speller
from decoder.lm_scores import lm_changes
from decoder.phrase_table import PhraseTable
from decoder.proposer import Proposer
from decoder.search import Lists, search, weighted_sum
from decoder.sparse import cross, sparse_scores
from decoder.strings import unpack, unpack_weights
from gec.arrays import Arrays
from gec.context.model import ContextModel
from gec.error_types import Classifier
from gec.evidence import Attributes, attributes_of, categories_of
from gec.model import Model
from gec.syntax.parser import Parser
from gec.text.capitals import in_capitals, recased, recased_edit
from rerank.features import error_rates, in_doubt, list_features
from rerank.judge import Judge, surroundings
from rerank.reranker import Candidates, Reranker

if TYPE_CHECKING:
    from gec.encoder import Encoder

Sentences = Sequence[Sequence[str]]

MIN_PRIOR = -5.0
"""Options whose log odds are lower than this stay out of the search."""

JUDGES = ("judge", "encoder_judge")
"""The parts that are a `Judge`. Each makes a column of its own name."""

AMONG_ERRORS = "edits_among_errors"
"""The feature that moves the cost of an edit with the writer's rate of errors."""


class Lattice(NamedTuple):
    """A batch with the options that are still in play."""

    batch: Batch
    options: Options
    attributes: Attributes

    def keep(self, wanted: np.ndarray) -> "Lattice":
        """The same with only the options that `wanted` marks."""
        return self._replace(options=self.options.take(np.flatnonzero(wanted)))

    def edits(self, lists: Lists) -> list[list[Edit]]:
        """The edits of each hypothesis."""
        rows, which = np.unique(lists.used, return_inverse=True)
        edits = list(map(self.options.edits(self.batch, rows).__getitem__, which.tolist()))
        bounds = lists.used_starts.tolist()
        return [edits[first:last] for first, last in itertools.pairwise(bounds)]


def linear_scores(part: Arrays, options: Options) -> np.ndarray:
    """The log odds of each option under a part that has named weights and a `bias`."""
    return (weighted_sum(options.columns, unpack_weights(part)) + part["bias"]).astype(np.float32)


class Pipeline:
    """Cheap to make and to pickle: each component is built when it is first used."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def __reduce__(self) -> tuple[Any, ...]:
        return Pipeline, (self.model,)

    def lattice(self, sentences: Sentences, insisted: Sequence[Sequence[Edit]] = ()) -> Lattice:
        """Every step before the search."""
        proposed = self.proposed(sentences, insisted)
        return self.judged(self.weighed(self.in_context(self.screened(proposed))))

    def proposed(self, sentences: Sentences, insisted: Sequence[Sequence[Edit]] = ()) -> Lattice:
        """All options, with their table, n-gram and encoder features.

        The column `insisted` marks the encoder's own options and each sentence's `insisted` edits,
        which no later step drops.
        """
        batch = Batch(sentences)
        further = [options_for(batch, insisted)] if insisted else []
        if "encoder" in self.model.parts:
            reading = self.encoder.read(batch)
            options = self._proposer.propose(batch, reading.options(), *further)
            options.columns |= reading.describe(options)
        else:
            options = self._proposer.propose(batch, *further)
        return Lattice(batch, options, attributes_of(self.parser, sentences, batch))

    def screened(self, lattice: Lattice) -> Lattice:
        """Drop the hopeless options, and ask the main language model about the rest."""
        part, columns = self.model.parts["screen"], lattice.options.columns
        columns["screen"] = linear_scores(part, lattice.options)
        lattice = lattice.keep((columns["screen"] > part["floor"]) | columns["insisted"])
        changes = lm_changes(self.model.lms["main"], lattice.batch, lattice.options)
        lattice.options.columns |= zip(("lm", "lm_source"), changes, strict=True)
        return lattice

    def in_context(self, lattice: Lattice) -> Lattice:
        """Add the context model's scores, if the model has one."""
        if "context" in self.model.parts:
            lattice.options.columns |= self._context.describe(lattice.batch, lattice.options)
        return lattice

    def weighed(self, lattice: Lattice) -> Lattice:
        """Add the sparse features, and keep the options that stand a chance."""
        part, columns = self.model.parts["sparse"], lattice.options.columns
        crossed = cross(unpack(part["templates"]), lattice.options, lattice.attributes)
        columns["sparse_edits"] = sparse_scores(part["table"], crossed)
        columns["prior"] = linear_scores(part, lattice.options) + columns["sparse_edits"]
        lattice = lattice.keep((columns["prior"] > MIN_PRIOR) | columns["insisted"])
        batch, options, attributes = lattice
        options.columns |= categories_of(options, attributes)
        options.columns |= surroundings(batch, options, options.columns["prior"])
        return lattice._replace(attributes={})

    def judged(self, lattice: Lattice) -> Lattice:
        """Add the verdict of each judge."""
        for name in JUDGES:
            if name in self.model.parts:
                lattice.options.columns[name] = Judge(self.model.parts[name])(lattice.options)
        return lattice

    def search(self, lattice: Lattice, n: int) -> Lists:
        """The decoder's `n` best distinct strings for each sentence."""
        return search(self.model.lms["main"], lattice.batch, lattice.options, self.weights, n)

    def candidates(
        self, sentences: Sentences, opens: Sequence[bool], lattice: Lattice, lists: Lists
    ) -> Candidates:
        """The lists with the features that the reranker weighs. `opens` marks each text's start."""
        options = lattice.options
        judges = [name for name in JUDGES if name in options.columns]
        dense = list_features(lists, options, [*judges, "prior"])
        rates = error_rates(lattice.batch, options, options.columns[judges[-1]], opens)
        dense[AMONG_ERRORS] = dense["edits"] * rates[lists.sentences()]
        whole = lists.features[:, list(self.weights).index("lm")]
        whole = whole - lists.add_up(options.columns["lm"])
        dense["lm_interaction"] = whole - whole[lists.starts[lists.sentences()]]

        def tokens(rows: np.ndarray) -> list[tuple[str, ...]]:
            owners, edits = lists.sentences(), lattice.edits(lists)
            return [apply_edits(sentences[owners[row]], edits[row]) for row in rows.tolist()]

        if "kenlm" in self.model.info:
            texts = map(" ".join, tokens(np.arange(len(lists.listed))))
            dense["kenlm"] = np.asarray(self._kenlm.score_sentences(list(texts)))
        if "encoder_judge" in dense:
            rivals = in_doubt(
                lists, dense["encoder_judge"], lattice.batch.ends - lattice.batch.starts
            )
            errors = self.encoder.read(Batch(tokens(rivals.ravel()))).errors().reshape(-1, 2)
            dense["errors_left"] = np.zeros(len(lists.listed))
            dense["errors_left"][rivals] = errors - errors.mean(1, keepdims=True)
        return Candidates(lists, options, dense)

    def error_types(
        self, edited: Sequence[tuple[Sequence[str], Sequence[Edit]]]
    ) -> list[list[str]]:
        """ERRANT's type for each edit of each sentence."""
        lexicon = self.lexicon
        usual = [
            (recased(tokens, lexicon), [recased_edit(edit, lexicon) for edit in edits])
            if in_capitals(tokens)
            else (tokens, edits)
            for tokens, edits in edited
        ]
        return Classifier(self.parser, lexicon).classify_all(usual)

    @cached_property
    def weights(self) -> dict[str, float]:
        """The decoder's weights."""
        return unpack_weights(self.model.parts["decoder"])

    @cached_property
    def reranker(self) -> Reranker:
        return Reranker.from_arrays(self.model.parts["reranker"])

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.model.parts["lexicon"])

    @cached_property
    def parser(self) -> Parser:
        return Parser(self.model.parts["syntax"])

    @cached_property
    def encoder(self) -> "Encoder":
        from gec.encoder import Encoder

        return Encoder(self.model.parts["encoder"], self.lexicon)

    @cached_property
    def _proposer(self) -> Proposer:
        parts, lms = self.model.parts, self.model.lms
        speller = Speller(self.lexicon, parts["spelling"])
        table = PhraseTable(parts["table"])
        return Proposer(table, self.lexicon, speller, lms["learner"])

    @cached_property
    def _context(self) -> ContextModel:
        return ContextModel(self.model.parts["context"], self.lexicon)

    @cached_property
    def _kenlm(self) -> Any:
        from gec.language_models import open_scorer

        return open_scorer(Path(self.model.info["kenlm"]))
