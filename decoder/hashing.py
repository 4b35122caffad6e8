"""Hashes that are the same in every process, on every platform, and with the JIT off."""

import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from lm.jit import compiled, helper

_MASK = (1 << 31) - 1


@lru_cache(maxsize=1 << 16)
def word_hash(word: str) -> int:
    """A 62-bit hash of a word."""
    data = word.encode("utf-8", "surrogatepass")
    return (zlib.crc32(data) & _MASK) << 31 | zlib.crc32(data[::-1] + b"\1") & _MASK


def word_hashes(words: Iterable[str]) -> np.ndarray:
    """`word_hash` of each word."""
    return np.fromiter(map(word_hash, words), np.int64)


@compiled
def mix_each(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`mix` each of `values` into its key."""
    mixed = np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        mixed[i] = mix(keys[i], values[i])
    return mixed


@helper
def mix(key: int, value: int) -> int:
    """Fold `value` into `key`, giving 62 bits.

    Every product has two factors under 2**31, so nothing overflows and Python's integers, NumPy's
    and Numba's all agree.
    """
    a = (key & _MASK) * 0x2C1B3C6D + (value & _MASK) * 0x297A2D39 + 0x632BE5AB
    b = (key >> 31 & _MASK) * 0x3A5C96B1 + (value >> 31 & _MASK) * 0x1B873593 + 0x7F4A7C15
    low = (a ^ b >> 29 ^ a >> 31) & _MASK
    high = (b ^ a >> 23 ^ b >> 31) & _MASK
    return high << 31 | (low ^ (high * 0x45D9F3B) >> 24) & _MASK
