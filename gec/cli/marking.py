"""One run of `gec correct`: reading the essays, reporting the bad ones, and writing the results."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import typer

from gec import progress
from gec.cli.destinations import writing
from gec.cli.review import Review
from gec.documents.document import Document, Section
from gec.documents.folders import Source
from gec.documents.opening import Opener
from gec.errors import InputError
from gec.files import STDIN
from gec.output.formats import Corrected, Format, Writer
from gec.output.report import MAX_ESSAY_CHARS
from gec.output.terminal import printable

_NAMES_SHOWN = 3


class _Unchanged(Exception):
    """Abandons the copy of a file that needs no edit."""


class Run:
    """Counts `edits` and `failures`. A file that fails is reported, and the rest are done."""

    def __init__(self, review: Review | None) -> None:
        self.edits = self.failures = 0
        self._review = review
        self._versions: dict[str, object] = {}

    def fail(self, error: InputError) -> None:
        """Report a file that could not be done."""
        self.failures += 1
        progress.clear()
        typer.echo(printable(f"gec: error: {error}"), err=True)

    def read(
        self, sources: Sequence[Source], opener: Opener, writer: Writer, targets: Mapping[str, Path]
    ) -> Iterator[Document]:
        """Open each source when it is needed."""
        for source in sources:
            self._versions[str(source.path)] = _version(source.path)
            try:
                document = opener.read(source.path)
                _check_fits(document, writer, targets.get(document.name, STDIN))
            except InputError as error:
                self.fail(error)
                continue
            for warning in document.warnings:
                logging.warning("%s", printable(warning))
            yield document

    def watch(self, corrected: Corrected, total: int) -> Corrected:
        """Pass the results through the review, the count and the progress bar."""
        for number, (document, sections) in enumerate(corrected):
            yield document, self._watched(document, sections, number, total)

    def write_together(self, corrected: Corrected, writer: Writer, target: Path) -> None:
        """Write all the results to one file, or to standard output."""
        _write(writer.write(corrected, to_file=target != STDIN), target)

    def write_each(self, corrected: Corrected, writer: Writer, targets: Mapping[str, Path]) -> None:
        """Write each result to its own file. A file is not replaced by an equal copy of itself."""
        for document, sections in corrected:
            target = targets[document.name]
            if writer.format == Format.TEXT and document.is_word == _is_word(document, target):
                pieces = document.saved(sections, hints=writer.hints)
            else:
                pieces = writer.write([(document, sections)], to_file=target != STDIN)
            if target != STDIN and target == Path(document.name):
                pieces = self._in_place(pieces, target)
            try:
                with suppress(_Unchanged):
                    _write(pieces, target)
            except InputError as error:
                self.fail(error)

    def _watched(
        self, document: Document, sections: Iterable[Section], number: int, total: int
    ) -> Iterator[Section]:
        for section in sections:
            if self._review:
                section = self._review(document.name, section)
            else:
                done = number + section.origin.offset / max(document.length, 1)
                progress.report("Correcting, per cent done", int(100 * done / total), 100)
            self.edits += len(section.correction.edits)
            yield section

    def _in_place(self, pieces: Iterable[bytes], path: Path) -> Iterator[bytes]:
        before = self.edits
        yield from pieces
        if self.edits == before:
            raise _Unchanged
        if _version(path) != self._versions[str(path)]:
            raise InputError(f"{path}: it changed while it was being corrected; try again")


def mention_passed_over(files: Sequence[Path]) -> None:
    """Say which files in the folders were not taken for essays."""
    if files:
        more = len(files) - _NAMES_SHOWN
        names = ", ".join(map(str, files[:_NAMES_SHOWN])) + f" and {more} more" * (more > 0)
        logging.warning("not .txt, .md or .docx, so left out: %s", printable(names))


def _version(path: Path) -> tuple[int, int] | None:
    """What changes when a file is saved."""
    with suppress(OSError, ValueError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size
    return None


def _is_word(document: Document, target: Path) -> bool:
    """Whether `target` is to be a Word file: by its name, or by keeping a Word file's name."""
    same_name = target != STDIN and target.name == Path(document.name).name
    return target.suffix.lower() == ".docx" or (document.is_word and same_name)


def _check_fits(document: Document, writer: Writer, target: Path) -> None:
    name = document.name
    if _is_word(document, target) and not (document.is_word and writer.format == Format.TEXT):
        raise InputError(f"{target}: only the marked copy of a Word file can be saved as .docx")
    if writer.format == Format.HTML:
        if document.length > MAX_ESSAY_CHARS:
            raise InputError(f"{name}: over a report's limit of {MAX_ESSAY_CHARS:,} characters")
    elif writer.hints and not _is_word(document, target):
        raise InputError(f"{name}: --hints needs a Word file and -o FILE.docx, or --format html")


def _write(pieces: Iterable[bytes], target: Path) -> None:
    on_screen = target == STDIN and sys.stdout.isatty()
    with writing(target) as stream:
        for piece in pieces:
            if on_screen:
                progress.clear()
            stream.write(piece)
            if on_screen:
                stream.flush()
