"""The model file: a checked JSON header, then plain arrays that are mapped and never parsed."""

import json
import mmap
import struct
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from lm.errors import LmError

MAGIC = b"gec-lm\r\n"
VERSION = 1
_PREFIX = struct.Struct("<8sIII")  # magic, version, length of the header, its checksum
_ALIGNMENT = 64


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream to a spare file, which replaces `path` only on success."""
    path = path.resolve()
    spare = path.with_name(f".lm-{uuid.uuid4().hex[:8]}")
    try:
        with spare.open("wb") as stream:
            yield stream
        spare.replace(path)
    finally:
        spare.unlink(missing_ok=True)


def is_ours(start: bytes) -> bool:
    """Tell whether a file that starts like this is a model, even one with mangled line endings."""
    return start.startswith(MAGIC.rstrip())


def checksum(arrays: Sequence[np.ndarray]) -> int:
    """Return the CRC-32 of all the arrays."""
    value = 0
    for array in arrays:
        value = zlib.crc32(array.data, value)
    return value


def file_bytes(header: dict[str, Any], arrays: Sequence[np.ndarray]) -> int:
    """Return the size of the file that `write` would make."""
    return sum(_padded(part.nbytes) for part in _parts(header, arrays))


def write(stream: BinaryIO, header: dict[str, Any], arrays: Sequence[np.ndarray]) -> None:
    """Save the header and the arrays."""
    for part in _parts(header, arrays):
        stream.write(part)
        stream.write(bytes(_padded(part.nbytes) - part.nbytes))


def read(path: Path, dtypes: Sequence[type]) -> tuple[dict[str, Any], list[np.ndarray]]:
    """Map a file, checking its header and its length."""
    with path.open("rb") as stream:
        prefix = stream.read(_PREFIX.size)
        if not is_ours(prefix):
            raise LmError(f"{path}: not a language model made by `gec lm train`")
        if len(prefix) < _PREFIX.size or not prefix.startswith(MAGIC):
            raise damaged(path)
        data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    _, version, length, expected = _PREFIX.unpack(prefix)
    if version != VERSION:
        remedy = "upgrade gec" if version > VERSION else "train it again"
        raise LmError(f"{path}: has format version {version}, but {VERSION} is needed; {remedy}")
    encoded = data[_PREFIX.size : _PREFIX.size + length]
    if zlib.crc32(encoded) != expected:
        raise damaged(path)
    arrays: list[np.ndarray] = []
    offset = _padded(_PREFIX.size + length)
    try:
        header = json.loads(encoded)
        for dtype, count in zip(dtypes, header.pop("lengths"), strict=True):
            arrays.append(np.frombuffer(data, dtype, count, offset))
            offset += _padded(arrays[-1].nbytes)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(path) from error
    if offset != len(data):
        raise damaged(path)
    return header, arrays


def damaged(path: object) -> LmError:
    """Return the error for a model file that fails a check."""
    return LmError(f"{path}: the language model is damaged or cut short; copy or train it again")


def _parts(header: dict[str, Any], arrays: Sequence[np.ndarray]) -> list[memoryview]:
    encoded = json.dumps({**header, "lengths": [len(array) for array in arrays]}).encode()
    prefix = _PREFIX.pack(MAGIC, VERSION, len(encoded), zlib.crc32(encoded))
    return [memoryview(prefix + encoded), *(array.data for array in arrays)]


def _padded(size: int) -> int:
    return size + -size % _ALIGNMENT
