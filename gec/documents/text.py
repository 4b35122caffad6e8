"""Plain text. It is held as bytes and decoded a section at a time, so a long file streams."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import IO

from gec.documents.document import Section
from gec.documents.masking import Markup, Masked
from gec.errors import InputError
from gec.files import encoding_of, refuse_binary, undecodable

SECTION_CHARS = 50_000
MAX_TOKENIZED_LINE = 1_000_000
_BOM = "\ufeff"
_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE
_BETWEEN_SENTENCES = [
    re.compile(r"\n\r?\n|\r\r(?=[^\n])"),
    re.compile(r"""[.!?]["'”’)]?[ \t]*\r?\n(?=[A-Z])"""),
    re.compile(r"""[a-z]{4} ?[.!?]["'”’)]? +(?=[A-Z][a-z ])"""),
]
_INSIDE_SENTENCES = [re.compile(r"\n|\r(?=[^\n])"), re.compile(r"[^\S\r]")]
_LOCKED_CHARS = 40


class TextDocument:
    """Text that goes back in the encoding, byte order mark and line endings that it came in."""

    is_word = False
    warnings: Sequence[str] = ()

    def __init__(
        self, name: str, data: bytes, encoding: str | None = None, *, tokenized: bool = False
    ) -> None:
        self.name = name
        self._data = data
        self._tokenized = tokenized
        # Codecs that handle the byte order mark themselves would not put back the same one.
        named = None if data.startswith(_MARKS) else encoding
        self._encoding = encoding_of(data, named).removesuffix("-sig")
        try:
            refuse_binary(data, self._encoding, Path(name))
            self._bom = _BOM * (self._open().read(1) == _BOM)
            self.length = sum(len(part.source) for part in self._sections())
        except UnicodeError as error:
            raise undecodable(Path(name), self._encoding) from error

    def parts(self) -> Iterator[Masked]:
        """The text, cut between paragraphs or sentences if it is long."""
        return self._sections()

    def saved(self, sections: Iterable[Section], *, hints: bool = False) -> Iterator[bytes]:
        """The corrected text's bytes."""
        encoder = codecs.getincrementalencoder(self._encoding)()
        yield encoder.encode(self._bom)
        for section in sections:
            yield encoder.encode(section.correction.text)
        yield encoder.encode("", final=True)

    def _open(self) -> IO[str]:
        return io.TextIOWrapper(io.BytesIO(self._data), self._encoding, newline="")

    def _sections(self) -> Iterator[Masked]:
        stream = self._open()
        stream.read(len(self._bom))
        return self._whole_lines(stream) if self._tokenized else _raw_sections(stream)

    def _whole_lines(self, stream: IO[str]) -> Iterator[Masked]:
        for number in count():
            start, rest = stream.read(SECTION_CHARS), stream.readline(MAX_TOKENIZED_LINE)
            if len(rest) == MAX_TOKENIZED_LINE:
                raise InputError(
                    f"{self.name}: a line is over the limit of {MAX_TOKENIZED_LINE:,} characters; "
                    "put one sentence on each line, or leave out --tokenized"
                )
            yield Masked(start + rest, continues=number > 0)
            if not rest:
                return


def _raw_sections(stream: IO[str]) -> Iterator[Masked]:
    text, in_sentence = "", False
    for number in count():
        text += stream.read(2 * SECTION_CHARS - len(text))
        if len(text) < 2 * SECTION_CHARS:
            yield Masked(text, _guards(text, in_sentence, False), continues=number > 0)
            return
        clean = _first_cut(text, _BETWEEN_SENTENCES)
        cut = clean or _first_cut(text, _INSIDE_SENTENCES) or SECTION_CHARS
        yield Masked(text[:cut], _guards(text[:cut], in_sentence, not clean), continues=number > 0)
        text, in_sentence = text[cut:], not clean


def _first_cut(text: str, patterns: Iterable[re.Pattern[str]]) -> int:
    matches = (pattern.search(text, SECTION_CHARS) for pattern in patterns)
    return next((match.end() for match in matches if match), 0)


def _guards(text: str, cut_before: bool, cut_after: bool) -> list[Markup]:
    """Beside a cut in a sentence, a missing capital or full stop is no error."""
    head, tail = min(_LOCKED_CHARS, len(text)), len(text) - _LOCKED_CHARS
    markup = [Markup(0, head, text[:head])] * cut_before
    return markup + [Markup(tail, len(text), text[tail:])] * cut_after
