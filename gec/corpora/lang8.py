"""Lang-8: the raw dump with its markup, version 1.0's columns, and cLang-8's target files."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from gec.corpora.record import CorpusFile, Correction, Record, checked_text
from gec.errors import InputError
from gec.text.tokens import tokenize

_STRUCK_OUT = re.compile(r"\[sline\](?:(?!\[sline\]).)*?\[/sline\]", re.DOTALL)
_STYLE = re.compile(r"\[/?(?:f-[a-z]+|赤|青|太字)\]")
_LEFTOVER = re.compile(r"\[/?(?:sline|f-)|(?:sline|f-red|f-blue|f-bold)\]")
_MAX_NESTING = 8


class _Entry(NamedTuple):
    line: int
    key: tuple[str, str]
    learning: str
    native: str
    sentences: list[str]
    corrections: list[list[str]]

    def record(self, sentence: str, targets: list[str], reviewed: bool) -> Record:
        source = tuple(tokenize(sentence))
        corrections = _numbered([tuple(tokenize(target)) for target in targets] or [source])
        document = "/".join(self.key)
        return Record(source, corrections, self.line, document, self.native, reviewed=reviewed)


def without_markup(correction: str) -> str | None:
    """Return the text that a corrector meant, or None where it is unclear what was struck out.

    An unbalanced colour is harmless, as colour has no meaning.
    """
    if "[" not in correction and "]" not in correction:
        return correction
    text = _STYLE.sub("", correction)
    for _ in range(_MAX_NESTING):
        text, struck = _STRUCK_OUT.subn("", text)
        if not struck:
            break
    return None if _LEFTOVER.search(text) else text


def read_dump(file: CorpusFile) -> Iterator[Record]:
    """Yield each sentence of the raw dump. One without corrections is its own correction."""
    for entry in _entries(file):
        if "english" not in entry.learning.lower():
            pairs = sum(len(written) or 1 for written in entry.corrections)
            file.report.dropped["not learning English"] += pairs
            continue
        reviewed = any(entry.corrections)
        for sentence, written in zip(entry.sentences, entry.corrections, strict=True):
            targets = [text for text in map(without_markup, written) if text is not None]
            if len(targets) < len(written):
                file.report.dropped["unbalanced markup"] += len(written) - len(targets)
            if targets or not written:
                yield entry.record(sentence, targets, reviewed)


def read_clang8(dump: CorpusFile, targets: CorpusFile) -> Iterator[Record]:
    """Join cLang-8's targets, which are held in memory, to their sentences in the raw dump."""
    wanted: dict[tuple[str, str], list[tuple[int, str]]] = {}
    for number, line in targets.numbered():
        fields = line.split("\t", 4)
        try:
            wanted.setdefault((fields[0], fields[1]), []).append(
                (int(fields[2]), checked_text(fields[4]))
            )
        except (ValueError, IndexError):
            targets.broken(number, "expected two ids, a sentence number, a flag and the target")
    unmatched = 0
    for entry in _entries(dump):
        for index, target in wanted.pop(entry.key, ()):
            if 0 <= index < len(entry.sentences):
                yield entry.record(entry.sentences[index], [target], reviewed=True)
            else:
                unmatched += 1
    if unmatched := unmatched + sum(map(len, wanted.values())):
        dump.report.dropped["not in the dump"] += unmatched


def read_v1(file: CorpusFile) -> Iterator[Record]:
    """Yield each line of `entries.train`. Neighbouring lines with one address are an entry."""
    for _, group in groupby(_v1_lines(file), key=lambda record: record.document):
        entry = list(group)
        reviewed = any(record.reviewed for record in entry)
        yield from (record._replace(reviewed=reviewed) for record in entry)


def _v1_lines(file: CorpusFile) -> Iterator[Record]:
    for number, line in file.numbered():
        fields = line.split("\t")
        try:
            if len(fields) < 5 or not (fields[0].strip().isdigit() and fields[3].strip().isdigit()):
                raise InputError("expected a count, a serial, an address, a number and a sentence")
            source, *targets = [tuple(checked_text(text).split()) for text in fields[4:]]
        except InputError as error:
            file.broken(number, error)
            continue
        targets = [target for target in targets if target]  # Spreadsheets pad short rows.
        corrections = _numbered(targets or [source])
        yield Record(source, corrections, number, fields[2], None, True, reviewed=bool(targets))


def _numbered(targets: list[tuple[str, ...]]) -> dict[int, Correction]:
    return dict(enumerate(map(Correction, targets)))


def _entries(file: CorpusFile) -> Iterator[_Entry]:
    for number, items in file.json_lines():
        try:
            entry = _entry(number, items)
        except InputError as error:
            file.broken(number, error)
        else:
            yield entry


def _entry(number: int, items: object) -> _Entry:
    match items:
        case [journal, author, learning, native, list(sentences), list(corrections)] if all(
            isinstance(written, list) for written in corrections
        ):
            if len(sentences) != len(corrections):
                raise InputError(
                    f"{len(sentences)} sentences but {len(corrections)} lists of corrections"
                )
            for texts in (sentences, *corrections):
                for text in texts:
                    checked_text(text)
            key = str(journal), str(author)
            return _Entry(number, key, str(learning), str(native or ""), sentences, corrections)
    raise InputError("expected two ids, two languages, the sentences and their corrections")
