"""Where `gec correct` writes: checked before any work, and written whole or not at all."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from gec.documents.folders import Source
from gec.documents.opening import READABLE, UNREADABLE
from gec.errors import InputError
from gec.files import STDIN
from gec.output.formats import SUFFIXES, Format
from gec.saving import identity, writing_text


def is_folder(output: str, format: Format, several: bool) -> bool:
    """Whether `-o` names a folder, which gets one file for each essay."""
    path = Path(output)
    if output.endswith(("/", os.sep)) or path.is_dir():
        return True
    if not several or format != Format.TEXT or path == STDIN:
        return False
    if path.is_file() or path.suffix.lower() in READABLE:
        raise InputError(f"{output}: several essays need a folder for their copies, not a file")
    return not path.exists()


def mirrored(folder: Path, sources: Sequence[Source], format: Format) -> dict[str, Path]:
    """The place in `folder` for each source. Other formats add a suffix: `essay.docx.html`."""
    suffix = next((suffix for suffix, known in SUFFIXES.items() if known == format), ".txt")
    targets: dict[str, Path] = {}
    taken: dict[str, Path] = {}
    for path, relative in sources:
        if path == STDIN:
            raise InputError("standard input has no name to take in a folder; give -o a file name")
        target = folder / f"{relative}{'' if format == Format.TEXT else suffix}"
        other = taken.setdefault(str(target).casefold(), path)
        if other != path:
            raise InputError(f"{other} and {path} would both be written to {target}; rename one")
        targets[str(path)] = target
    return targets


def check_targets(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse to write over any input, under any name."""
    read = set(map(identity, inputs)) - {None}
    for target in targets:
        if target != STDIN and identity(target) in read:
            raise InputError(
                f"{target}: writing here would overwrite an input; "
                "choose another path, or use --in-place"
            )


def check_file_name(target: Path, *, together: bool) -> None:
    """Refuse a name that promises a kind of file that is never written."""
    if kind := UNREADABLE.get(target.suffix.lower()):
        raise InputError(f"{target}: {kind} cannot be written; use .docx, .txt or .html")
    if together and target.suffix.lower() == ".docx":
        raise InputError(f"{target}: one Word file cannot hold several essays; name a folder")


@contextmanager
def writing(target: Path) -> Iterator[IO[bytes]]:
    """Stream bytes to a file or to `-`. A file that is replaced keeps its permissions."""
    try:
        stream: Any
        with writing_text(target) as stream:
            yield stream.buffer
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if target == STDIN else target
        raise InputError(f"{name}: cannot be written ({error.strerror or error})") from error
