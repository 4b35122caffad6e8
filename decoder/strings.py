"""Lists of words as plain byte arrays, which is how models store them."""

from collections.abc import Iterable

import numpy as np


def pack(words: Iterable[str]) -> np.ndarray:
    """One array for `words`, none of which may hold a line feed."""
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)


def unpack(packed: np.ndarray) -> list[str]:
    """The words that `pack` was given."""
    return packed.tobytes().decode().split("\n")[:-1]
