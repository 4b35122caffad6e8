"""The n-best lists to study: our own, or another system's from files."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gec import progress
from gec.errors import InputError
from gec.files import read_lines
from gec.metrics.inputs import Tokens, check_length, read_output, warn_if_unlike
from rerank.moses import FormatError, parse_lists

if TYPE_CHECKING:
    from gec.corrector import Corrector


class Listing(NamedTuple):
    """A sentence's hypotheses in the decoder's order, and the reranker's choice if it is known."""

    hypotheses: list[Tokens]
    choice: Tokens | None = None


def decode_lists(corrector: "Corrector", sources: Sequence[Tokens], n: int) -> list[Listing]:
    """Run one of our models."""
    lists = progress.track(corrector.nbest(sources, n=n), "Decoding", len(sources))
    return [
        Listing([tuple(h.tokens) for h in nbest.hypotheses], tuple(nbest.choice.tokens))
        for nbest in lists
    ]


def read_lists(
    path: Path, sources: Sequence[Tokens], n: int, reranked: Path | None = None
) -> list[Listing]:
    """Read the first `n` of each list in a Moses file, and the output that a reranker chose."""
    try:
        lists = [[e.tokens for e in entries[:n]] for entries in parse_lists(read_lines(path))]
    except FormatError as error:
        raise InputError(f"{path}, {error}") from error
    if len(lists) != len(sources):
        raise InputError(
            f"{path} has {len(lists)} lists, but the gold has {len(sources)} sentences"
        )
    for number, hypotheses in enumerate(lists):
        check_length(max(hypotheses, key=len), f"{path}, sentence {number}")
    warn_if_unlike([hypotheses[0] for hypotheses in lists], sources, path)
    if reranked is None:
        return [Listing(hypotheses) for hypotheses in lists]
    return list(map(Listing, lists, read_output(reranked, sources).sentences))
