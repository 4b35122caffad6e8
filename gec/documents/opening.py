"""Telling what kind of document a file is, and refusing the kinds that cannot be corrected."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gec.documents.document import Document
from gec.documents.text import TextDocument
from gec.errors import InputError
from gec.files import COMPRESSED, STDIN, open_bytes

MAX_FILE_MB = 250
MAX_MARKDOWN_MB = 5
MARKDOWN = (".md", ".markdown")
READABLE = (".txt", ".text", ".docx", *MARKDOWN)
UNREADABLE = {
    ".pdf": "a PDF",
    ".doc": "an old Word .doc file",
    ".rtf": "an RTF file",
    ".odt": "an OpenDocument file",
    ".pages": "a Pages file",
    ".gdoc": "a link to a Google document",
    ".docm": "a Word file with macros",
}
_SIGNATURES = {
    b"%PDF-": UNREADABLE[".pdf"],
    b"{\\rtf": UNREADABLE[".rtf"],
    b"\xd0\xcf\x11\xe0": "an old Word .doc file, or one with a password,",
}
_ZIP = b"PK\x03\x04"


@dataclass(frozen=True)
class Opener:
    """How to read text. With `markdown`, it is Markdown whatever its name."""

    encoding: str | None = None
    tokenized: bool = False
    markdown: bool = False

    def read(self, path: Path) -> Document:
        """Open a file, or `-` for standard input."""
        data = _read(path)
        again = partial(_read, path) if path != STDIN and path.is_file() else None
        return self.open(str(path), data, again)

    def open(self, name: str, data: bytes, again: Callable[[], bytes] | None = None) -> Document:
        """Open a file's bytes. `again` reads them once more, so that they need not be kept."""
        suffix = inner_suffix(Path(name))
        if data.startswith(_ZIP) and suffix not in (".odt", ".pages", ".docm"):
            if self.tokenized:
                raise InputError(f"{name}: a Word file is not tokenised; leave out --tokenized")
            from gec.documents.word import WordDocument

            return WordDocument(name, data, again or (lambda: data))
        signed = (kind for start, kind in _SIGNATURES.items() if data.startswith(start))
        if kind := next(signed, UNREADABLE.get(suffix)):
            raise InputError(f"{name}: {kind} cannot be corrected; save it as plain .docx or .txt")
        if suffix == ".docx":
            raise InputError(f"{name}: empty or not a Word file; open it and save it as .docx")
        if self.tokenized or not (self.markdown or suffix in MARKDOWN):
            return TextDocument(name, data, self.encoding, tokenized=self.tokenized)
        if len(data) > MAX_MARKDOWN_MB << 20:
            raise _too_large(name, MAX_MARKDOWN_MB)
        from gec.documents.markdown import MarkdownDocument

        return MarkdownDocument(name, data, self.encoding)


def inner_suffix(path: Path) -> str:
    """The suffix that tells a file's kind: `.md` for `Essay.MD.gz`."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSED else path).suffix.lower()


def may_be_word(path: Path) -> bool:
    """False if a glance at the file shows that it is no Word file. A pipe allows no glance."""
    try:
        if path == STDIN or not path.is_file():
            return True
        with open_bytes(path) as stream:
            return stream.read(len(_ZIP)) == _ZIP
    except (OSError, InputError):
        return False


def _read(path: Path) -> bytes:
    limit = MAX_FILE_MB << 20
    try:
        if path != STDIN and path.stat().st_size > limit:
            raise _too_large(str(path), MAX_FILE_MB)
        with open_bytes(path) as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    if len(data) > limit:
        raise _too_large(str(path), MAX_FILE_MB)
    return data


def _too_large(name: str, megabytes: int) -> InputError:
    return InputError(f"{name}: larger than the limit of {megabytes} MB; split the file")
