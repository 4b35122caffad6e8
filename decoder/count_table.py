"""Looking up hashed keys: counts in four bytes each, and places in a sorted array."""

import numpy as np

from lm.jit import compiled
from lm.prefetch import prefetch

_CODE_BITS = 10
_CHECK_MASK = (1 << 32 - _CODE_BITS) - 1
_LOAD = 0.7
_AHEAD = 16
# Counts are exact up to 511, and within 2% above.
_COUNTS = np.append(np.arange(512), 512 * 1.02 ** np.arange(512)).astype(np.float32)


def build_counts(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """An open-addressing table of the positive `counts`, by their distinct `keys`."""
    size = int(len(keys) / _LOAD) + 1
    homes = (keys >> 31) * size >> 31
    order = np.lexsort((keys, homes))
    steps = np.arange(len(keys))
    places = np.maximum.accumulate(homes[order] - steps) + steps
    codes = np.searchsorted(_COUNTS, counts).clip(1, len(_COUNTS) - 1)
    cells = np.zeros(max(size, places.max(initial=0) + 1) + 2, np.uint32)
    cells[places] = ((keys & _CHECK_MASK) << _CODE_BITS | codes)[order]
    cells[-1] = size
    return cells


def look_up(cells: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The count of each key, or 0. About one absent key in a million gets another's count."""
    return _COUNTS[_codes(cells, keys)]


@compiled
def equal_ranges(known: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each key begins and ends among the sorted hashes `known`.

    Hashes are spread evenly, so a key's value tells roughly where it is.
    """
    first, last = np.zeros(len(keys), np.int64), np.zeros(len(keys), np.int64)
    size = len(known)
    for i in range(len(keys) if size else 0):
        place = (keys[i] >> 31) * size >> 31
        for _ in range(2):
            place = min(max(place + ((keys[i] - known[place] >> 31) * size >> 31), 0), size - 1)
        while place and known[place - 1] >= keys[i]:
            place -= 1
        while place < size and known[place] < keys[i]:
            place += 1
        first[i] = place
        while place < size and known[place] == keys[i]:
            place += 1
        last[i] = place
    return first, last


@compiled
def _codes(cells: np.ndarray, keys: np.ndarray) -> np.ndarray:
    codes = np.zeros(len(keys), np.int64)
    size = np.int64(cells[-1])
    for i in range(len(keys)):
        if i + _AHEAD < len(keys):
            prefetch(cells, ((keys[i + _AHEAD] >> 31) * size >> 31) * 32)
        place = (keys[i] >> 31) * size >> 31
        while cells[place]:
            if cells[place] >> _CODE_BITS == keys[i] & _CHECK_MASK:
                codes[i] = cells[place] & (1 << _CODE_BITS) - 1
                break
            place += 1
    return codes
