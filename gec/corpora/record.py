"""What the reader of each format is given, and what it yields."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from decoder.align import align
from decoder.edits import Edit, apply_edits
from gec.corpora.m2 import UNCORRECTED_TYPES, Annotation
from gec.corpora.report import Report
from gec.errors import InputError

Tokens = tuple[str, ...]

MAX_TEXT_CHARS = 100_000
"""The longest sentence, cell or essay. Aligning takes memory quadratic in the length."""


class Correction(NamedTuple):
    """A corrected sentence.

    `edits` are the annotator's, or None where the corpus has only the sentence. `annotations` are
    all that the annotator marked, corrected or not; their type is empty where the corpus has none.
    """

    target: Tokens
    edits: tuple[Edit, ...] | None = None
    annotations: Sequence[Annotation] = ()

    def edits_from(self, source: Tokens) -> tuple[Edit, ...]:
        """The annotator's edits, or else the aligner's."""
        if self.edits is not None:
            return self.edits
        return () if source == self.target else tuple(align(source, self.target))


class Record(NamedTuple):
    """A sentence with its corrections, by annotator, before any cleaning.

    `pretokenized` says that the tokens are the file's own and not our tokeniser's. `reviewed` is
    false where nothing shows that anybody looked at the sentence.
    """

    source: Tokens
    corrections: dict[int, Correction]
    line: int
    document: str = ""
    native_language: str | None = None
    pretokenized: bool = False
    reviewed: bool = True


@dataclass
class CorpusFile:
    """An open file: its lines, to be read once, and the report that hears of its faults."""

    path: Path
    lines: Iterator[str]
    report: Report

    def numbered(self) -> Iterator[tuple[int, str]]:
        """Yield the lines that are not blank, with their numbers."""
        for number, line in enumerate(self.lines, 1):
            line = line.removeprefix("\ufeff")  # Joined files keep their byte order marks.
            if line and not line.isspace():
                yield number, line

    def json_lines(self) -> Iterator[tuple[int, Any]]:
        """Yield the value of each line that is JSON. Raw control characters are let through."""
        for number, line in self.numbered():
            try:
                value = json.loads(line, strict=False)
            except json.JSONDecodeError as error:
                fault = error.msg.removesuffix(" at")
                self.broken(number, f"not JSON ({fault} at column {error.colno})")
            except (ValueError, RecursionError) as error:
                self.broken(number, f"not JSON ({error})")
            else:
                yield number, value

    def broken(self, line: int, fault: object) -> None:
        """Count and locate a line that cannot be read."""
        self.report.add_broken(f"{self.path}, line {line}: {fault}")


def checked_text(text: object) -> str:
    """Return `text`, a value from a file, if it is a string of a size that we can align."""
    if not isinstance(text, str):
        raise InputError(f"expected text, found {text!r:.40}")
    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"a text is longer than the limit of {MAX_TEXT_CHARS:,} characters")
    return text


def is_applied(annotation: Annotation) -> bool:
    """Tell a correction from a mark that only points at an error."""
    return annotation.type not in UNCORRECTED_TYPES


def annotated(source: Tokens, annotations: Iterable[Annotation], report: Report) -> Correction:
    """Apply one annotator's annotations. Of two that overlap, the one listed first is applied."""
    kept: list[Annotation] = []
    edits: list[Edit] = []
    reach = 0
    for annotation in annotations:
        edit = start, end, replacement = annotation.edit
        if is_applied(annotation) and source[start:end] != replacement:
            if start < reach and any(start < e.end_token and e.start_token < end for e in edits):
                report.mended["overlapping edits left out"] += 1
                continue
            edits.append(edit)
            reach = max(reach, end)
        kept.append(annotation)
    edits.sort(key=lambda edit: edit[:2])
    return Correction(apply_edits(source, edits), tuple(edits), kept)


def trimmed(source: Sequence[str], edit: Edit) -> Edit:
    """Shrink an edit until it neither starts nor ends with a token that it only copies."""
    start, end, replacement = edit
    while start < end and replacement and source[start] == replacement[0]:
        start, replacement = start + 1, replacement[1:]
    while start < end and replacement and source[end - 1] == replacement[-1]:
        end, replacement = end - 1, replacement[:-1]
    return Edit(start, end, replacement)
