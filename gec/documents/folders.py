"""Finding the essays in folders."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gec.documents.opening import READABLE, UNREADABLE, inner_suffix
from gec.errors import InputError
from gec.files import STDIN

_UNSEEN = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


class Source(NamedTuple):
    """A file to correct, and where its copy goes inside an output folder."""

    path: Path
    relative: Path


class Found(NamedTuple):
    """The `sources`, and the files in folders that are not essays."""

    sources: list[Source]
    passed_over: list[Path]


def find_sources(paths: Sequence[Path], on_error: Callable[[InputError], None]) -> Found:
    """Each file once, and the essays under each folder. Kinds that will be refused are included."""
    sources: dict[Path, Source] = {}
    passed_over = []
    for path in paths:
        if path == STDIN or not os.path.isdir(path):  # noqa: PTH112 (it never raises)
            sources.setdefault(path, Source(path, Path(path.name)))
            continue
        top = Path(path.resolve().name if len(paths) > 1 else "")
        essays = 0
        for file in sorted(_walk(path, on_error), key=_natural_order):
            special = os.path.exists(file) and not file.is_file()  # noqa: PTH110
            if inner_suffix(file) in (*READABLE, *UNREADABLE) and not special:
                sources.setdefault(file, Source(file, top / file.relative_to(path)))
                essays += 1
            else:
                passed_over.append(file)
        if not essays:
            on_error(InputError(f"{path}: no .txt, .md or .docx files in this folder"))
    return Found(list(sources.values()), passed_over)


def _walk(folder: Path, on_error: Callable[[InputError], None]) -> Iterator[Path]:
    def report(error: OSError) -> None:
        on_error(InputError(f"{error.filename}: {error.strerror}"))

    for parent, folders, files in os.walk(folder, onerror=report):
        folders[:] = [name for name in folders if not name.startswith(_UNSEEN)]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        yield from (Path(parent, name) for name in files + links if not name.startswith(_UNSEEN))


def _natural_order(path: Path) -> tuple[str, Path]:
    """`essay2` comes before `essay10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix().casefold()), path
