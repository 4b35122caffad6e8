"""Folders of plain arrays: the form of every model part and cached training stage."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

Arrays = Mapping[str, np.ndarray]


def save_arrays(folder: Path, arrays: Arrays) -> None:
    """Write each array as `folder/<name>.npy`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)


def load_array(path: Path) -> np.ndarray:
    """Map an array into memory, read-only."""
    return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def load_arrays(folder: Path) -> dict[str, np.ndarray]:
    """What `save_arrays` wrote."""
    return {path.stem: load_array(path) for path in sorted(folder.glob("*.npy"))}


def checksum(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
