"""Reading users' files."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from gec.errors import InputError

STDIN = Path("-")
COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SAMPLE_BYTES = 1 << 22
_GLANCE_BYTES = 4096
_BOM = "\ufeff"
# Windows-1252 can read these too, as nonsense: UTF-8's punctuation and accents, and GBK's quotes.
_NOT_WESTERN = re.compile(rb"\xe2\x80|\xc3[\xa1-\xbc]|\xa1[\xae-\xb1]")


def opener_for(path: Path) -> Callable[..., Any]:
    """`open`, or its like for the compression that the suffix names."""
    return COMPRESSED.get(path.suffix.lower(), open)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, decompressing by its suffix. `-` is standard input."""
    if path == STDIN:
        yield sys.stdin.buffer
        return
    try:
        with opener_for(path)(path, "rb") as stream:
            yield stream
    except (EOFError, lzma.LZMAError, zlib.error, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # The system's. gzip's and bz2's have none.
            error.filename = error.filename or str(path)
            raise
        raise InputError(f"{path}: the compressed file is damaged ({error})") from error


def read_document(path: Path, encoding: str | None = None, max_bytes: int = 1 << 30) -> str:
    """Read a whole file. Line endings stay as they are; a byte order mark is dropped."""
    with open_bytes(path) as stream:
        data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes >> 20} MB; split the file")
    encoding = encoding_of(data, encoding)
    try:
        refuse_binary(data, encoding, path)
        text = data.decode(encoding)
    except UnicodeError as error:
        raise undecodable(path, encoding) from error
    return text.removeprefix(_BOM)


def read_lines(
    path: Path, encoding: str | None = None, errors: str = "strict", legacy: str | None = None
) -> Iterator[str]:
    """Stream a file's lines without their endings. LF and CRLF end a line, or CR if no LF does.

    `errors` is as in `open`: a reader that counts broken lines passes "surrogateescape".
    `legacy` is the encoding of a file that is not Unicode, where its format prescribes one.
    """
    with open_bytes(path) as stream:
        data = stream.read(_SAMPLE_BYTES)
        whole = len(data) < _SAMPLE_BYTES
        encoding = encoding_of(data if whole else _whole_lines(data), encoding, legacy)
        decoder = codecs.getincrementaldecoder(encoding)(errors)
        try:
            refuse_binary(data, encoding, path)
            text = decoder.decode(data).removeprefix(_BOM)
            ending = "\r" if "\n" not in text and "\r" in text[:-1] else "\n"
            while data:
                data = stream.read(io.DEFAULT_BUFFER_SIZE + len(text))
                *lines, text = (text + decoder.decode(data, not data)).split(ending)
                for line in lines:
                    yield line.removesuffix("\r")
        except UnicodeError as error:
            raise undecodable(path, encoding) from error
        if text:
            yield text.removesuffix("\r")


def _whole_lines(sample: bytes) -> bytes:
    """Cut a sample short so that it does not end inside a character."""
    end = sample.rfind(b"\n")
    return sample[: end + end % 2] if end > 0 else sample


def encoding_of(data: bytes, named: str | None, legacy: str | None = None) -> str:
    """The codec for `data`. `legacy` stands in for a guess of anything but Unicode.

    A wrong guess would damage words. So doubtful data is taken for UTF-8, and then fails to decode.
    """
    if named:
        try:
            "".encode(named)  # Refuses codecs such as `zip`, which are not for text.
            return codecs.lookup(named).name
        except (LookupError, UnicodeError) as error:
            raise InputError(f"unknown encoding {named!r}") from error
    if data.isascii():
        return "utf-8"
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).original_encoding
    if found and found.startswith("utf"):
        return found
    western = found == "windows-1252" and not _NOT_WESTERN.search(data)
    return legacy or ("windows-1252" if western else "utf-8")


def undecodable(path: Path, encoding: str) -> InputError:
    """The error for a file that breaks its `encoding`."""
    return InputError(
        f"{path}: not valid {encoding} throughout; save it as UTF-8, or name its encoding"
    )


def refuse_binary(data: bytes, encoding: str, path: Path) -> None:
    """Raise if `data`, the start of a file, is not plain text."""
    if data.startswith(b"%PDF-"):
        raise InputError(f"{path}: not plain text but a PDF; save it as UTF-8 text")
    if "\0" in data[:_GLANCE_BYTES].decode(encoding, "replace"):
        raise InputError(
            f"{path}: not plain text, as it has NUL bytes (a Word file, a spreadsheet or an "
            "archive?); save it as UTF-8 text"
        )
