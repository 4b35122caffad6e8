"""The output formats by name, and putting several documents into one output."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from gec.documents.document import Document, Section
from gec.output import plain, terminal
from gec.output.report import as_report

Corrected = Iterable[tuple[Document, Iterable[Section]]]


class Format(StrEnum):
    TEXT = "text"
    DIFF = "diff"
    WORDS = "words"
    LIST = "list"
    JSON = "json"
    M2 = "m2"
    HTML = "html"
    CSV = "csv"


SUFFIXES = {
    ".diff": Format.DIFF,
    ".patch": Format.DIFF,
    ".json": Format.JSON,
    ".jsonl": Format.JSON,
    ".m2": Format.M2,
    ".html": Format.HTML,
    ".htm": Format.HTML,
    ".csv": Format.CSV,
}


@dataclass(frozen=True)
class Writer:
    """Writes UTF-8. With `headings`, a line names each document whose format does not."""

    format: Format
    hints: bool = False
    colour: bool = False
    headings: bool = False
    explain: plain.Explainer | None = None

    def write(self, corrected: Corrected, *, to_file: bool) -> Iterator[bytes]:
        """One output for all of the documents."""
        if self.format == Format.CSV:
            # Without a byte order mark, Excel misreads a UTF-8 file.
            yield plain.CSV_HEADER.encode("utf-8-sig" if to_file else "utf-8")
        for piece in self._pieces((document.name, parts) for document, parts in corrected):
            yield piece.encode(errors="replace")  # A file's name may not be Unicode.

    def _pieces(self, named: Iterable[tuple[str, Iterable[Section]]]) -> Iterator[str]:
        if self.format == Format.HTML:
            yield from as_report(named, hints=self.hints)
            return
        render, last = self._renderer(), ""
        for name, sections in named:
            if self.headings and self.format in (Format.TEXT, Format.WORDS):
                gap = "\n" * bool(last) + "\n" * (last[-1:] not in "\n")
                last = f"{gap}==> {terminal.printable(name)} <==\n"
                yield last
            for piece in filter(None, render(name, sections)):
                last = piece
                yield piece

    def _renderer(self) -> Callable[[str, Iterable[Section]], Iterator[str]]:
        if self.format == Format.JSON:
            return partial(plain.as_json, explain=self.explain)
        if self.explain:
            return partial(terminal.as_reasons, explain=self.explain)
        if self.format == Format.WORDS:
            return partial(terminal.as_words, colour=self.colour)
        return {
            Format.TEXT: _as_text,
            Format.DIFF: plain.as_diff,
            Format.LIST: terminal.as_list,
            Format.M2: plain.as_m2,
            Format.CSV: plain.as_csv,
        }[self.format]


def _as_text(path: str, sections: Iterable[Section]) -> Iterator[str]:
    return (section.correction.text for section in sections)
