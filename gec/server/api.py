"""The JSON API. It keeps nothing between requests, so a download sends the essay again."""

import base64
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from gec.correction import Suggestion
from gec.corrector import Corrector
from gec.documents.document import Document, Section, correct_documents
from gec.documents.opening import Opener
from gec.errors import InputError
from gec.output.plain import edit_record
from gec.server.service import Service, check_length
from gec.type_names import type_name


class Essay(BaseModel):
    """Either `text`, or the bytes of a `file` in base64. The `name` tells Markdown from text."""

    model_config = ConfigDict(extra="forbid")

    text: str | None = None
    file: str | None = None
    name: str = Field("essay.txt", min_length=1, max_length=255)

    def open(self) -> Document:
        """The document, or an `InputError` that says what is wrong with it."""
        if self.text is not None and self.file is None:
            check_length(len(self.text))
            # The opener takes off one byte order mark. One in the text must count in offsets.
            marked = "\ufeff" * self.text.startswith("\ufeff") + self.text
            return Opener("utf-8").open(self.name, marked.encode(errors="replace"))
        if self.file is None or self.text is not None:
            raise InputError("send exactly one of text and file")
        try:
            data = base64.b64decode("".join(self.file.split()), validate=True)
        except ValueError as error:
            raise InputError("file: not base64") from error
        document = Opener().open(self.name, data)
        check_length(document.length)
        return document


class Accepted(BaseModel):
    """An edit that was offered, with its replacement or one of its alternatives."""

    start: int
    end: int
    replacement: str


class Reviewed(Essay):
    """An essay and the edits to make in it. Without `edits`, all are made."""

    edits: list[Accepted] | None = None


def routes(service: Service) -> APIRouter:
    """`/correct` and `/download`."""
    router = APIRouter()

    @router.post("/correct")
    async def correct(essay: Essay) -> dict[str, Any]:
        """The text, its corrected form and the edits. Offsets count code points."""
        return await service.run(lambda corrector: _corrected(corrector, essay))

    @router.post("/download")
    async def download(essay: Reviewed) -> Response:
        """The file with the accepted edits. In a Word file they are tracked changes."""
        data = await service.run(lambda corrector: _saved(corrector, essay))
        name = quote(PureWindowsPath(essay.name).name, safe="", errors="replace")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        return Response(data, media_type="application/octet-stream", headers=headers)

    return router


def _sections(corrector: Corrector, document: Document) -> list[Section]:
    return [one for _, sections in correct_documents(corrector, [document]) for one in sections]


def _corrected(corrector: Corrector, essay: Essay) -> dict[str, Any]:
    document = essay.open()
    sections = _sections(corrector, document)
    return {
        "source": "".join(section.correction.source for section in sections),
        "corrected": "".join(section.correction.text for section in sections),
        "edits": [
            edit_record(edit) | {"category": type_name(edit.type)}
            for section in sections
            for edit in section.edits()
        ],
        "warnings": document.warnings,
    }


def _saved(corrector: Corrector, essay: Reviewed) -> bytes:
    document = essay.open()
    sections = _sections(corrector, document)
    if essay.edits is not None:
        wanted = {(edit.start, edit.end): edit.replacement for edit in essay.edits}
        sections = [_reviewed(section, wanted) for section in sections]
        if sum(len(section.correction.edits) for section in sections) != len(essay.edits):
            raise InputError("an accepted edit is not one that was offered; check the essay again")
    return b"".join(document.saved(sections))


def _reviewed(section: Section, wanted: dict[tuple[int, int], str]) -> Section:
    kept: list[Suggestion] = []
    for edit, placed in zip(section.correction.edits, section.edits(), strict=True):
        replacement = wanted.get((placed.start, placed.end))
        if replacement is not None and replacement in (edit.replacement, *edit.alternatives):
            kept.append(edit.choosing(replacement))
    return section._replace(correction=section.correction.keeping(kept))
