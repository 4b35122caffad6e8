"""The one word aligner: the edits that turn a sentence into its correction."""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel, LCSseq

from decoder.edits import Edit

_MAX_CELLS = 2_500
_MAX_MOVE = 4
_RELATED = 0.8
_FAMILIES = (
    "a an the",
    "am are be been being is was were 'm 're 's",
    "had has have having 'd 've",
    "did do does",
    "can could may might must shall should will would ca wo 'll",
    "about at by during for from in into of on since to with",
    "that what which who whom",
)
_FAMILY = {word: number for number, words in enumerate(_FAMILIES) for word in words.split()}


def align(source: Sequence[str], target: Sequence[str]) -> list[Edit]:
    """Return small edits, in order, that rebuild `target` from `source` exactly.

    Related words are paired one to one (`go` → `goes`). What is left between such pairs and the
    unchanged words is one edit, and so is a short reordering or a change of spacing.
    """
    numbers: dict[str, int] = {}
    old = [numbers.setdefault(word, len(numbers)) for word in source]
    new = [numbers.setdefault(word, len(numbers)) for word in target]
    if old == new:
        return []
    regions = []
    i = j = 0
    for block in LCSseq.editops(old, new).as_matching_blocks():
        if (i, j) != (block.a, block.b):
            regions.append((i, block.a, j, block.b))
        i, j = block.a + block.size, block.b + block.size
    edits: list[Edit] = []
    for i, end, j, stop in _join_moves(regions, source, target):
        edits += _split(tuple(source[i:end]), tuple(target[j:stop]), i)
    return edits


def _join_moves(
    regions: list[tuple[int, int, int, int]], source: Sequence[str], target: Sequence[str]
) -> list[tuple[int, int, int, int]]:
    """Join the two halves of a reordering: `is always` → `always is`."""
    joined: list[tuple[int, int, int, int]] = []
    for region in regions:
        if joined:
            i, end, j, stop = joined[-1][0], region[1], joined[-1][2], region[3]
            if end - i <= _MAX_MOVE and _is_reordering(source[i:end], target[j:stop]):
                joined[-1] = (i, end, j, stop)
                continue
        joined.append(region)
    return joined


def _is_reordering(old: Sequence[str], new: Sequence[str]) -> bool:
    return sorted(map(str.lower, old)) == sorted(map(str.lower, new))


def _split(old: tuple[str, ...], new: tuple[str, ...], offset: int) -> list[Edit]:
    """Cut a changed region at its pairs of related words."""
    if (
        not 1 < len(old) * len(new) <= _MAX_CELLS
        or _letters(old) == _letters(new) != ""
        or (_is_reordering(old, new) and old[0].lower() != new[0].lower())
        # A case change belongs with the edit that causes it: `, we` → `. We`, `Cat` → `The cat`.
        or (old[-1].lower() == new[-1].lower() and max(len(old), len(new)) == 2)
    ):
        return [Edit(offset, offset + len(old), new)]
    edits = []
    i = j = 0
    for a, b in [*_related_pairs(old, new), (len(old), len(new))]:
        if old[i:a] != new[j:b]:
            edits.append(Edit(offset + i, offset + a, new[j:b]))
        if a < len(old) and old[a] != new[b]:
            edits.append(Edit(offset + a, offset + a + 1, (new[b],)))
        i, j = a + 1, b + 1
    return edits


def _letters(words: Sequence[str]) -> str:
    return "".join(words).lower().replace("-", "").replace("'", "")


def _related_pairs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The monotone pairing with the greatest total similarity."""
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            paired = best[i + 1][j + 1] + _similarity(old[i], new[j])
            best[i][j] = max(paired, best[i + 1][j], best[i][j + 1])
    pairs = []
    i = j = 0
    while i < len(old) and j < len(new):
        if best[i][j] == best[i + 1][j]:
            i += 1
        elif best[i][j] == best[i][j + 1]:
            j += 1
        else:
            pairs.append((i, j))
            i, j = i + 1, j + 1
    return pairs


@lru_cache(maxsize=1 << 16)
def _similarity(old: str, new: str) -> float:
    """Between 0 for unrelated words and 1 for the same word."""
    old, new = old.lower(), new.lower()
    if old != new and (
        _FAMILY.get(old, -1) == _FAMILY.get(new, -2) or not (old + new).strip(".,;:!?")
    ):
        return _RELATED
    return Indel.normalized_similarity(old, new, score_cutoff=0.55)
