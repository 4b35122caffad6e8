"""Reading users' files, and writing files and folders whole or not at all."""

import bz2
import codecs
import errno
import gzip
import io
import lzma
import os
import shutil
import stat
import sys
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from gec.errors import InputError

STDIN = Path("-")
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SAMPLE_BYTES = 1 << 22
_GLANCE_BYTES = 4096
_SPARE_NAME_CHARS = 50  # The spare name must fit wherever the real one does.
_BOM = "\ufeff"


class Decoded(NamedTuple):
    """A file's text, and what it takes to write the same bytes again."""

    text: str
    encoding: str
    bom: bool

    def encode(self, text: str) -> bytes:
        """Return `text` saved the way that this file was."""
        return (_BOM * self.bom + text).encode(self.encoding)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, decompressing by its suffix. `-` is standard input."""
    if path == STDIN:
        yield sys.stdin.buffer
        return
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except (EOFError, lzma.LZMAError, zlib.error, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # The system's. gzip's and bz2's have none.
            error.filename = error.filename or str(path)
            raise
        raise InputError(f"{path}: the compressed file is damaged ({error})") from error


def read_document(path: Path, encoding: str | None = None, max_bytes: int = 1 << 30) -> Decoded:
    """Read a whole file. Line endings stay as they are; a byte order mark is set aside."""
    with open_bytes(path) as stream:
        data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes >> 20} MB; split the file")
    encoding = encoding_of(data, path, encoding)
    try:
        refuse_binary(data, encoding, path)
        text = data.decode(encoding)
    except UnicodeError as error:
        raise undecodable(path, encoding) from error
    return Decoded(text.removeprefix(_BOM), encoding, text.startswith(_BOM))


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
        encoding = encoding_of(data if whole else _whole_lines(data), path, encoding, legacy)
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a spare path to write a file or folder at. It becomes `path` only on success.

    A file that is replaced keeps its permissions, and a read-only one is refused.
    """
    _check_writable(path)
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    spare = real.with_name(f".{uuid.uuid4().hex[:8]}.{real.name[-_SPARE_NAME_CHARS:]}")
    try:
        with _blaming(path, spare):
            if real.is_file():
                spare.touch()
                _copy_permissions(real, spare)  # A private text is never open to others.
            yield spare
            if spare.is_dir() and real.is_dir():
                _swap_folders(spare, real)
            else:
                _copy_permissions(real, spare)  # The writer may have made the file anew.
                spare.replace(real)
    finally:
        if spare.is_dir():
            shutil.rmtree(spare, ignore_errors=True)
        else:
            spare.unlink(missing_ok=True)


@contextmanager
def writing_text(path: Path) -> Iterator[IO[str]]:
    """Stream UTF-8 to a file, whole or not at all, compressing by its suffix. `-` is stdout."""
    if path == STDIN:
        sys.stdout.flush()
        with (
            _blaming("standard output"),
            open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream,
        ):
            yield stream
        return
    opener = _OPENERS.get(path.suffix.lower(), open)
    special = path.exists() and not path.is_file()  # A device or pipe must not be replaced.
    with (
        _blaming(path),
        nullcontext(path) if special else replacing(path) as spare,
        opener(spare, "wt", encoding="utf-8", newline="") as stream,
    ):
        yield stream


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any long work, an `output` that is an input or cannot be written."""
    refuse_overwriting(output, inputs)
    if output != STDIN:
        _check_writable(output)


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Raise `InputError` if `output` is one of `inputs`, or a file in one, under any name."""
    if output == STDIN or not output.exists():
        return
    places = set(map(identity, (output, *output.resolve().parents))) - {None}
    if not places.isdisjoint(map(identity, inputs)):
        raise InputError(f"{output}: writing here would overwrite an input; choose another path")


def identity(path: Path) -> tuple[int, int] | None:
    """What a file or folder has under all its names, `-` included. Devices and pipes have none."""
    try:
        found = os.fstat(sys.stdin.fileno()) if path == STDIN else path.stat()
    except (OSError, ValueError):
        return None
    stored = stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)
    return (found.st_dev, found.st_ino) if stored else None


def _check_writable(path: Path) -> None:
    with suppress(FileNotFoundError):  # Any other fault, such as a loop of links, is raised.
        mode = path.stat().st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            return
        if stat.S_ISREG(mode) and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    folder = next(filter(Path.exists, path.resolve().parents), path)
    if not os.access(folder, os.W_OK):
        raise PermissionError(errno.EACCES, "the folder is read-only", str(path))


@contextmanager
def _blaming(name: Path | str, spare: Path | None = None) -> Iterator[None]:
    """Put `name` in a system error that names no file, as a full disk's does, or only `spare`."""
    try:
        yield
    except OSError as error:
        hidden = spare and Path(str(error.filename)).is_relative_to(spare)
        if error.errno and (error.filename is None or hidden):
            error.filename = str(name)
        raise


def _copy_permissions(old: Path, new: Path) -> None:
    with suppress(OSError):  # There may be no old file, or a file system without permissions.
        shutil.copymode(old, new)


def _swap_folders(new: Path, path: Path) -> None:
    old = path.rename(new.with_name(f"{new.name}.old"))
    try:
        new.rename(path)
    except BaseException:
        old.rename(path)
        raise
    shutil.rmtree(old, ignore_errors=True)


def _whole_lines(sample: bytes) -> bytes:
    """Cut a sample short so that it does not end inside a character."""
    end = sample.rfind(b"\n")
    return sample[: end + end % 2] if end > 0 else sample


def encoding_of(data: bytes, path: Path, named: str | None, legacy: str | None = None) -> str:
    """The codec for `data`. `legacy` stands in for a guess of anything but Unicode."""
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
    if found is None:
        raise InputError(f"{path}: not a text file; save it as UTF-8 text")
    return legacy if legacy and not found.startswith("utf") else found


def undecodable(path: Path, encoding: str) -> InputError:
    """The error for a file that breaks its `encoding`."""
    return InputError(f"{path}: not valid {encoding} throughout; save it as UTF-8")


def refuse_binary(data: bytes, encoding: str, path: Path) -> None:
    """Raise if `data`, the start of a file, is not plain text."""
    if data.startswith(b"%PDF-"):
        raise InputError(f"{path}: not plain text but a PDF; save it as UTF-8 text")
    if "\0" in data[:_GLANCE_BYTES].decode(encoding, "replace"):
        raise InputError(
            f"{path}: not plain text, as it has NUL bytes (a Word file, a spreadsheet or an "
            "archive?); save it as UTF-8 text"
        )
