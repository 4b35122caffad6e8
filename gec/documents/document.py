"""What every kind of document offers, and correcting many of them in shared batches."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, Protocol

from gec.correction import Correction, Cursor, Suggestion
from gec.documents.masking import Masked

if TYPE_CHECKING:
    from gec.corrector import Corrector


class Section(NamedTuple):
    """The correction of a stretch of a document, which starts at `origin`. An essay is one."""

    correction: Correction
    origin: Cursor

    def edits(self) -> Iterator[Suggestion]:
        """The edits, located in the whole document."""
        for edit in self.correction.edits:
            yield replace(
                edit,
                start=edit.start + self.origin.offset,
                end=edit.end + self.origin.offset,
                line=edit.line + self.origin.line - 1,
                column=edit.column + (self.origin.column - 1 if edit.line == 1 else 0),
            )


class Document(Protocol):
    """A file that has been read and found sound. `length` counts the characters of its text."""

    name: str
    length: int
    is_word: bool
    warnings: Sequence[str]

    def parts(self) -> Iterator[Masked]:
        """Its text, in one or more stretches that can be corrected apart."""

    def saved(self, sections: Iterable[Section], *, hints: bool = False) -> Iterator[bytes]:
        """The corrected file, of the same kind as the original."""


def correct_documents(
    corrector: "Corrector",
    documents: Iterable[Document],
    *,
    tokenized: bool = False,
    explain: bool = True,
) -> Iterator[tuple[Document, Iterator[Section]]]:
    """Yield each document with its sections, which last until the next document is taken."""
    owners: deque[Document] = deque()

    def parts() -> Iterator[Masked]:
        for document in documents:
            for part in document.parts():
                owners.append(document)
                yield part

    corrections = corrector.correct_all(parts(), tokenized=tokenized, explain=explain)
    for document, its_own in groupby(corrections, lambda _: owners.popleft()):
        yield document, _sections(its_own)


def _sections(corrections: Iterable[Correction]) -> Iterator[Section]:
    cursor = Cursor()
    for correction in corrections:
        yield Section(correction, copy(cursor))
        cursor.advance(correction.source)
