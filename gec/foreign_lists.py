"""Another system's n-best lists as candidates for our reranker: its features, and ours."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from rapidfuzz.distance import Indel

import lm
from decoder.align import align
from decoder.batch import MAX_WORDS, options_for
from decoder.edits import Edit
from decoder.search import Lists
from gec.corpora.record import Tokens
from gec.corpora.retokenize import our_tokens
from gec.errors import InputError
from gec.files import read_lines
from gec.language_models import open_scorer
from gec.model import Model
from gec.parallel import Workers, batched
from gec.pipeline import JUDGES, Lattice, Pipeline
from rerank.features import list_features
from rerank.moses import Entry, FormatError, parse_lists
from rerank.reranker import Candidates, Reranker

T = TypeVar("T")

PART = "foreign_reranker"
"""The model's part for such lists, and the key of its settings in the manifest."""

THEIR = "their "
"""What starts the name of each of the other system's features."""

BATCH_SENTENCES = 250
MAX_HYPOTHESES = 100
_MAX_FEATURES = 100
_SAMPLE = 50
_MIN_LIKENESS = 0.4


class Listed(NamedTuple):
    """A sentence in the user's tokens, with its distinct hypotheses."""

    source: Tokens
    entries: list[Entry]

    def choices(self) -> list[Tokens]:
        """The hypotheses, and then the source itself unless it is one of them."""
        tokens = [entry.tokens for entry in self.entries]
        known = our_tokens(self.source) in map(our_tokens, tokens)
        return tokens if known else [*tokens, self.source]


class Described(NamedTuple):
    """`candidates` has only the edits that our judge rules on. `lattice` and `lists` have all."""

    candidates: Candidates
    lattice: Lattice
    lists: Lists


def read_lists(
    path: Path,
    items: Iterable[T],
    source_of: Callable[[T], Tokens],
    origin: Path,
    encoding: str | None = None,
) -> Iterator[tuple[T, Listed]]:
    """Pair each list in `path` with the next of `items`, which are read from `origin`."""

    def paired() -> Iterator[tuple[T, Listed]]:
        rows = zip_longest(items, _parsed(path, encoding))
        for number, (item, entries) in enumerate(rows):
            if item is None or entries is None:
                more = number + 1 + sum(1 for _ in rows)
                lists, sentences = (more, number) if item is None else (number, more)
                raise InputError(
                    f"{path} has {lists:,} lists, but {origin} has {sentences:,} sentences"
                )
            yield item, Listed(source_of(item), entries)

    pairs = paired()
    sample = list(islice(pairs, _SAMPLE))
    likeness = [Indel.normalized_similarity(s, entries[0].tokens) for _, (s, entries) in sample]
    if len(likeness) >= 5 and np.median(likeness) < _MIN_LIKENESS:
        raise InputError(
            f"{path}: these are not corrections of the sentences in {origin}; "
            "both must be in the same order, and tokenised alike"
        )
    return chain(sample, pairs)


def feature_names(sample: Iterable[Listed]) -> list[str]:
    """The other system's commonest features."""
    seen = Counter(name for listed in sample for e in listed.entries for name in e.features)
    return [name for name, _ in seen.most_common(_MAX_FEATURES) if "\n" not in name]


def short_edits(source: Tokens, target: Tokens) -> tuple[Edit, ...]:
    """The aligner's edits, with any that is too long for an option cut into several."""
    return tuple(
        Edit(min(start + at, end), min(start + at + MAX_WORDS, end), new[at : at + MAX_WORDS])
        for start, end, new in align(source, target)
        for at in range(0, max(end - start, len(new)), MAX_WORDS)
    )


@dataclass(frozen=True)
class Describer:
    """Finds the features of lists. `names` are the other system's; an absent one is 0."""

    pipeline: Pipeline
    names: Sequence[str]
    kenlm: str | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Describer, (self.pipeline, self.names, self.kenlm)

    def __call__(self, batch: Sequence[Listed]) -> Described:
        sources = [our_tokens(listed.source) for listed in batch]
        choices = [list(map(our_tokens, listed.choices())) for listed in batch]
        edits = [[short_edits(s, t) for t in ts] for s, ts in zip(sources, choices, strict=True)]
        flat = [list(chain.from_iterable(each)) for each in edits]
        lattice = self.pipeline.lattice(sources, flat)
        every = options_for(lattice.batch, flat)
        # The system has not scored an unlisted source. It gets the values of the last hypothesis.
        rows = [
            (listed.entries[min(rank, len(listed.entries) - 1)], rank < len(listed.entries))
            for listed, each in zip(batch, choices, strict=True)
            for rank in range(len(each))
        ]
        lists = Lists(
            starts=np.cumsum([0, *map(len, edits)]),
            used_starts=np.cumsum([0, *map(len, chain.from_iterable(edits))]),
            used=np.arange(len(every)),
            listed=np.array([listed for _, listed in rows]),
            features=np.zeros((len(rows), 0)),
            scores=np.array([entry.score for entry, _ in rows]),
        )
        options = lattice.options
        known, wanted = options.identities(lattice.batch), every.identities(lattice.batch)
        judged = np.isin(wanted, known)
        kept = lists._replace(
            used_starts=np.cumsum(np.append(0, judged))[lists.used_starts],
            used=known.searchsorted(wanted[judged]),
        )
        dense = list_features(lists, every, ())
        for name in (*JUDGES, "prior"):
            if name in options.columns:
                dense[name] = kept.add_up(options.columns[name])
        dense["protected_edits"] = lists.add_up(1.0 * ~judged)
        dense["unlisted"] = 1.0 * ~lists.listed
        texts = list(map(" ".join, chain.from_iterable(choices)))
        dense |= {name: model.score_sentences(texts) for name, model in self._scorers.items()}
        for name in self.names:
            dense[THEIR + name] = np.array([entry.features.get(name, 0.0) for entry, _ in rows])
        return Described(Candidates(kept, options, dense), lattice._replace(options=every), lists)

    @cached_property
    def _scorers(self) -> dict[str, lm.Scorer]:
        scorers: dict[str, lm.Scorer] = {"lm": self.pipeline.model.lms["main"]}
        return scorers | ({"kenlm": open_scorer(Path(self.kenlm))} if self.kenlm else {})


def rerank_lists(model: Model, lists: Iterable[Listed], workers: Workers) -> Iterator[Tokens]:
    """The best of each list, or its source, in the other system's own tokens."""
    if PART not in model.parts:
        raise InputError(
            "this model has no reranker for another system's lists; make one with "
            "`gec rerank train GOLD --nbest LISTS -o MODEL`, and name it with --model"
        )
    reranker = Reranker.from_arrays(model.parts[PART])
    names = [name.removeprefix(THEIR) for name in reranker.dense if name.startswith(THEIR)]
    describer = Describer(Pipeline(model), names, model.info[PART].get("kenlm"))
    batches = batched(lists, BATCH_SENTENCES)
    first = list(islice(batches, 1))
    if names and first and not set(names) & set(found := feature_names(first[0])):
        raise InputError(
            f"the model learned from lists with the features {', '.join(names[:5])}, but these "
            f"have {', '.join(found[:5]) or 'none'}; train on lists from the same system"
        )
    work = partial(_choose, describer, reranker)
    return chain.from_iterable(workers.map(work, chain(first, batches)))


def _choose(describer: Describer, reranker: Reranker, batch: list[Listed]) -> list[Tokens]:
    choices = [tokens for listed in batch for tokens in listed.choices()]
    return [choices[row] for row in reranker.choose(describer(batch).candidates)]


def _parsed(path: Path, encoding: str | None) -> Iterator[list[Entry]]:
    """Each list without its repeated strings, which Moses gives for their other derivations."""
    try:
        for number, entries in enumerate(parse_lists(read_lines(path, encoding))):
            distinct: dict[Tokens, Entry] = {}
            for entry in entries:
                if not math.isfinite(sum(entry.features.values(), entry.score)):
                    raise InputError(f"{path}: sentence {number} has a score that is not finite")
                distinct.setdefault(entry.tokens, entry)
            yield list(distinct.values())[:MAX_HYPOTHESES]
    except FormatError as error:
        raise InputError(f"{path}, {error}") from error
