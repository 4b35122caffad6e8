"""Word files: opening them safely, and reading their text as it is with all changes accepted."""

import io
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import docx
from docx.exceptions import PythonDocxError
from docx.opc.exceptions import OpcError
from docx.oxml.exceptions import XmlchemyError
from docx.oxml.ns import qn
from lxml.etree import LxmlError, QName

from gec.documents.document import Section
from gec.documents.masking import Markup, Masked, as_code
from gec.documents.tracking import Marker
from gec.errors import InputError

MAX_UNPACKED_MB = 200
MAX_XML_MB = 30
_MAX_MEMBERS = 10_000
_DAMAGED = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # From the archive.
    *(LxmlError, OpcError, PythonDocxError, XmlchemyError),
    *(LookupError, ValueError, AttributeError, TypeError),  # From python-docx, on missing parts.
)
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": "□"}
_UNREAD = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
_UNREAD |= {"drawing", "pict", "object", "AlternateContent"}
_GENERATED = f"{qn('w:sdtPr')}/{qn('w:showingPlcHdr')}", f"{qn('w:sdtPr')}/{qn('w:dataBinding')}"


class WordDocument:
    """A `.docx`. Its text has one paragraph a line.

    Only the text is kept while it waits to be corrected: `fetch` gives the bytes again.
    """

    is_word = True

    def __init__(self, name: str, data: bytes, fetch: Callable[[], bytes]) -> None:
        self.name = name
        self._fetch = fetch
        body = _open(name, data).element.body
        self._text = _Reading(body).text
        self.length = len(self._text.source)
        boxed = body.find(f".//{qn('w:txbxContent')}//{qn('w:t')}") is not None
        self.warnings: Sequence[str] = [f"{name}: text in text boxes was not checked"] * boxed

    def parts(self) -> Iterator[Masked]:
        """The text of the body and its tables."""
        yield self._text

    def saved(self, sections: Iterable[Section], *, hints: bool = False) -> Iterator[bytes]:
        """The file with tracked changes and comments, or with `hints`, only comments."""
        edits = [edit for section in sections for edit in section.edits()]
        data = self._fetch()
        if not edits:
            yield data
            return
        document = _open(self.name, data)
        reading = _Reading(document.element.body)
        if reading.text.source != self._text.source:
            raise InputError(f"{self.name}: it changed while it was being corrected; try again")
        marker = Marker(document, reading.elements)
        if hints:
            marker.hint(edits, list(self._text.anchors(edits)))
        else:
            marker.track(edits)
        stream = io.BytesIO()
        document.save(stream)
        yield stream.getvalue()


class _Reading:
    """The `text` of a body, and the `elements` (`w:t`) that may be edited, by their offsets."""

    def __init__(self, body: Any) -> None:
        self.elements: dict[int, Any] = {}
        self._pieces: list[str] = []
        self._markup: list[Markup] = []
        self._length = self._open_fields = 0
        self._read(body, locked=False)
        self.text = Masked("".join(self._pieces), self._markup)

    def _read(self, parent: Any, locked: bool) -> None:
        for element in parent.iterchildren("*"):
            name = QName(element).localname
            if name in _UNREAD or (name == "r" and _is_hidden(element)):
                continue
            if name == "t":
                text = element.text or ""
                fixed = locked or self._open_fields or parent.tag != qn("w:r")
                if text and not fixed:
                    self.elements[self._length] = element
                self._add(text, text if fixed else None)
            elif name in _CHARACTERS:
                self._add(_CHARACTERS[name], _CHARACTERS[name])
            elif name == "oMath":
                formula = "".join(part.text or "" for part in element.iter(qn("m:t")))
                self._add(formula, as_code(formula))
            elif name == "fldChar":
                step = {"begin": 1, "end": -1}.get(element.get(qn("w:fldCharType")), 0)
                self._open_fields = max(0, self._open_fields + step)
            else:
                generated = name == "sdt" and any(element.find(p) is not None for p in _GENERATED)
                self._read(element, locked or generated or name in ("fldSimple", "moveTo", "ruby"))
                if name == "p":
                    self._add("\n", "\n\n")

    def _add(self, text: str, stand_in: str | None) -> None:
        if stand_in:
            self._markup.append(Markup(self._length, self._length + len(text), stand_in))
        self._pieces.append(text)
        self._length += len(text)


def _is_hidden(run: Any) -> bool:
    vanish = run.find(f"{qn('w:rPr')}/{qn('w:vanish')}")
    if vanish is None or run.find(qn("w:fldChar")) is not None:
        return False
    return vanish.get(qn("w:val")) not in ("0", "false", "off")


def _open(name: str, data: bytes) -> Any:
    try:
        document = docx.Document(_unpacked(name, data))
        if document.element.body is None:
            raise ValueError("no body")
    except InputError:
        raise
    except _DAMAGED as error:
        raise InputError(
            f"{name}: damaged, or not an ordinary Word document; open it and save it as .docx"
        ) from error
    return document


def _unpacked(name: str, data: bytes) -> io.BytesIO:
    """The archive without compression. Copying in blocks holds each file to its declared size."""
    unpacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(unpacked, "w") as copy:
        members = {member.filename: member for member in archive.infolist()}.values()
        size = sum(member.file_size for member in members)
        xml = sum(m.file_size for m in members if m.filename.endswith((".xml", ".rels")))
        if size > MAX_UNPACKED_MB << 20 or xml > MAX_XML_MB << 20 or len(members) > _MAX_MEMBERS:
            raise InputError(
                f"{name}: it unpacks past the limit for a Word file ({MAX_UNPACKED_MB} MB in all, "
                f"{MAX_XML_MB} MB of XML, {_MAX_MEMBERS:,} parts); split it or remove pictures"
            )
        for member in members:
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("not Word's compression")
            with archive.open(member) as source, copy.open(member.filename, "w") as target:
                shutil.copyfileobj(source, target)
    return unpacked
