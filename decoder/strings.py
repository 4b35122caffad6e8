"""Lists of words as plain byte arrays, which is how models store them."""

from collections.abc import Iterable, Mapping

import numpy as np


def pack(words: Iterable[str]) -> np.ndarray:
    """One array for `words`, none of which may hold a line feed."""
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)


def unpack(packed: np.ndarray) -> list[str]:
    """The words that `pack` was given."""
    return packed.tobytes().decode().split("\n")[:-1]


def pack_weights(weights: Mapping[str, float]) -> dict[str, np.ndarray]:
    """Named weights as the arrays `names` and `weights`."""
    return {"names": pack(weights), "weights": np.array(list(weights.values()), np.float64)}


def unpack_weights(arrays: Mapping[str, np.ndarray]) -> dict[str, float]:
    """The weights that `pack_weights` was given."""
    return dict(zip(unpack(arrays["names"]), arrays["weights"].tolist(), strict=True))
