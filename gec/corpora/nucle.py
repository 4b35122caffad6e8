"""NUCLE's SGML, also used for the CoNLL test sets. It is not XML, so it is scanned by hand."""

import re
from collections.abc import Iterator
from itertools import accumulate

from gec.corpora.essays import Essay, Mark
from gec.corpora.m2 import UNCORRECTED_TYPES
from gec.corpora.record import CorpusFile, Record, checked_text
from gec.errors import InputError

_PARAGRAPH = re.compile(r"<(?:P|TITLE)>[ \t]*\n?(.*?)(?=</?(?:P|TITLE|TEXT|REFERENCE)>)", re.DOTALL)
_MISTAKE = re.compile(r"<MISTAKE\b([^>]*)>(.*?)(?=</?MISTAKE\b|\Z)", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']?([^"'\s>]*)""")
_TYPE = re.compile(r"<TYPE>(.*?)</TYPE>", re.DOTALL)
_CORRECTION = re.compile(r"<CORRECTION>(.*?)</CORRECTION>", re.DOTALL)


def read_nucle(file: CorpusFile) -> Iterator[Record]:
    """Yield each sentence of each essay, with a correction for each `<ANNOTATION>`."""
    for number, document in _documents(file):
        head, *teachers = document.split("<ANNOTATION")
        paragraphs = _PARAGRAPH.findall(head)
        try:
            if "</DOC>" not in document or not paragraphs:
                raise InputError("a <DOC> without its text or its </DOC>")
            essay = Essay(checked_text("\n".join(paragraphs)))
        except InputError as error:
            file.broken(number, error)
            continue
        annotations = {}
        line = number + head.count("\n")
        for annotator, teacher in enumerate(teachers):
            marks = _marks(teacher, paragraphs, file, line)
            annotations[annotator] = essay.annotations(marks)
            line += teacher.count("\n")
        name = dict(_ATTRIBUTE.findall(head.partition(">")[0])).get("nid", str(number))
        yield from essay.records(annotations or {0: []}, Record((), {}, number, name), file.report)


def _documents(file: CorpusFile) -> Iterator[tuple[int, str]]:
    first = 0
    lines: list[str] = []
    for number, line in enumerate(file.lines, 1):
        if line.lstrip("\ufeff \t").startswith(("<DOC ", "<DOC>")):
            if first:
                yield first, "\n".join(lines)
            first, lines = number, []
        if first:
            lines.append(line)
    if first:
        yield first, "\n".join(lines)


def _marks(teacher: str, paragraphs: list[str], file: CorpusFile, line: int) -> Iterator[Mark]:
    offsets = [0, *accumulate(len(paragraph) + 1 for paragraph in paragraphs)]

    def position(attributes: dict[str, str], side: str) -> int:
        paragraph, offset = int(attributes[f"{side}_par"]), int(attributes[f"{side}_off"])
        if paragraph < 0 or not 0 <= offset <= len(paragraphs[paragraph]):
            raise IndexError(offset)
        return offsets[paragraph] + offset

    for mistake in _MISTAKE.finditer(teacher):
        attributes = dict(_ATTRIBUTE.findall(mistake[1]))
        kind, correction = _TYPE.search(mistake[2]), _CORRECTION.search(mistake[2])
        try:
            start, end = position(attributes, "start"), position(attributes, "end")
        except (ValueError, LookupError):
            start, end = 0, -1
        if start > end or not kind or not correction:
            at = line + teacher.count("\n", 0, mistake.start())
            file.broken(at, "a <MISTAKE> needs a span inside the text, a <TYPE> and a <CORRECTION>")
        elif "..." in correction[1] and kind[1].strip() not in UNCORRECTED_TYPES:
            file.report.mended["edits abbreviated with ... left out"] += 1
        else:
            yield Mark(start, end, correction[1], kind[1].strip())
