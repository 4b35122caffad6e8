"""Writing files and folders whole or not at all, and never over an input."""

import errno
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

from gec.errors import InputError
from gec.files import STDIN, opener_for


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a spare path to write a file or folder at. It becomes `path` only on success.

    A file that is replaced keeps its permissions, and a read-only one is refused.
    """
    _check_writable(path)
    real = path.resolve()
    hidden = real.with_name(f".gec-{uuid.uuid4().hex[:8]}")
    spare = hidden / real.name  # Gzip stores the name.
    try:
        with _blaming(path, hidden):
            hidden.mkdir(parents=True)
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
        shutil.rmtree(hidden, ignore_errors=True)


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
    special = path.exists() and not path.is_file()  # A device or pipe must not be replaced.
    with (
        _blaming(path),
        nullcontext(path) if special else replacing(path) as spare,
        opener_for(path)(spare, "wt", encoding="utf-8", newline="") as stream,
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
        if not os.access(path, os.W_OK):
            kind = "file" if stat.S_ISREG(mode) else "folder"
            raise PermissionError(errno.EACCES, f"the {kind} is read-only", str(path))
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
    old = path.rename(new.parent.with_suffix(".old"))
    try:
        new.rename(path)
    except BaseException:
        old.rename(path)
        raise
    shutil.rmtree(old, ignore_errors=True)
