"""The one description of a change to a tokenised sentence."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Edit(NamedTuple):
    """Replace `source[start_token:end_token]`. An empty span inserts; no replacement deletes."""

    start_token: int
    end_token: int
    replacement: tuple[str, ...]


def apply_edits(source: Sequence[str], edits: Iterable[Edit]) -> tuple[str, ...]:
    """Return the tokens after `edits`, which must be in order and must not overlap."""
    target: list[str] = []
    position = 0
    for start, end, replacement in edits:
        target += source[position:start]
        target += replacement
        position = end
    return (*target, *source[position:])
