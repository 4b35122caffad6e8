"""Opening a model in any of the three formats, recognised from its content."""

from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path

from lm import kenlm_binary, storage
from lm.arpa_reader import read_arpa
from lm.errors import LmError
from lm.kenlm_binary import KenLM
from lm.model import Model
from lm.progress import Progress


def _utf8_lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8", newline="\n") as stream:
            yield from stream
    except UnicodeError as error:
        raise LmError("neither a binary model nor an ARPA file in UTF-8") from error


def load(
    path: str | PathLike[str],
    *,
    bits: int = 32,
    read_lines: Callable[[Path], Iterable[str]] = _utf8_lines,
    progress: Progress | None = None,
) -> Model | KenLM:
    """Open our own file or a KenLM binary, or import an ARPA file with `bits` for each number.

    Pass `read_lines` to read ARPA files that are compressed or in another encoding.
    """
    path = Path(path)
    with path.open("rb") as stream:
        start = stream.read(len(storage.MAGIC))
    if storage.is_ours(start):
        return Model.open(path)
    if start.startswith(kenlm_binary.MAGIC):
        return KenLM(path)
    return read_arpa(read_lines(path), name=str(path), bits=bits, progress=progress)
