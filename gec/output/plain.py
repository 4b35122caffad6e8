"""Formats for programs: JSON Lines, M2, CSV and a unified diff. Each is written as it comes."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from functools import partial
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, Any

from decoder.edits import Edit
from gec.corpora.m2 import Annotation, Block, format_block
from gec.correction import Correction, Suggestion
from gec.documents.document import Section
from gec.output.wording import context
from gec.spreadsheets import guarded
from gec.type_names import type_name

if TYPE_CHECKING:
    from gec.explaining import Explanation

Explainer = Callable[[Correction], Iterable["Explanation"]]

CSV_HEADER = (
    "path,line,column,start,end,original,replacement,type,category,message,confidence,"
    "alternatives,context\r\n"
)
_EDIT_KEYS = [field.name for field in fields(Suggestion)]
_SPOOL_CHARS = 1 << 24
_HUNK_CONTEXT = 1


def edit_record(edit: Suggestion) -> dict[str, Any]:
    """An edit as JSON has it."""
    return {key: getattr(edit, key) for key in _EDIT_KEYS} | {
        "confidence": round(edit.confidence, 4)
    }


def as_json(
    path: str, sections: Iterable[Section], explain: Explainer | None = None
) -> Iterator[str]:
    """One line for the document. The edits of a very long one wait in a temporary file."""
    with _spool() as edits, _spool() as explanations:
        yield f'{{"path": {json.dumps(path)}, "corrected": "'
        for section in sections:
            yield json.dumps(section.correction.text)[1:-1]
            _extend(edits, map(edit_record, section.edits()))
            if explain:
                _extend(explanations, map(_explanation_record, explain(section.correction)))
        yield '", "edits": ['
        yield from _items(edits)
        if explain:
            yield '], "explanations": ['
            yield from _items(explanations)
        yield "]}\n"


def as_m2(path: str, sections: Iterable[Section]) -> Iterator[str]:
    """One block for each sentence, also if it was corrected in parts."""
    for section in sections:
        parts = section.correction.sentences
        firsts = [number for number, part in enumerate(parts) if part.passage.opens]
        for first, last in pairwise([*firsts, len(parts)]):
            tokens: list[str] = []
            annotations = []
            for passage, choices in parts[first:last]:
                for (start, end, new), *_, kind in choices:
                    edit = Edit(start + len(tokens), end + len(tokens), new)
                    annotations.append(Annotation(edit, kind))
                tokens += passage.tokens
            yield format_block(Block(tuple(tokens), {0: annotations}))


def as_csv(path: str, sections: Iterable[Section]) -> Iterator[str]:
    """The rows that follow `CSV_HEADER`, one for each edit."""
    for section in sections:
        rows = io.StringIO()
        writer = csv.writer(rows, quoting=csv.QUOTE_NONNUMERIC)
        for local, edit in zip(section.correction.edits, section.edits(), strict=True):
            before, after = context(section.correction.source, local.start, local.end)
            row = (
                *(path, edit.line, edit.column, edit.start, edit.end),
                *(edit.original, edit.replacement, edit.type, type_name(edit.type), edit.message),
                round(edit.confidence, 4),
                " | ".join(other.strip() or "(nothing)" for other in edit.alternatives),
                f"{before}[{edit.original}]{after}",
            )
            writer.writerow(guarded(cell) if isinstance(cell, str) else cell for cell in row)
        yield rows.getvalue()


def as_diff(path: str, sections: Iterable[Section]) -> Iterator[str]:
    """A patch. No edit adds or removes a line, so the two texts match line for line."""
    header = f"--- {path}\n+++ {path}\n"
    for first, pairs in _hunks(_line_pairs(sections)):
        yield f"{header}@@ -{first},{len(pairs)} +{first},{len(pairs)} @@\n"
        header = ""
        for old, new in pairs:
            for line in [f" {old}"] if old == new else [f"-{old}", f"+{new}"]:
                yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _explanation_record(found: "Explanation") -> dict[str, Any]:
    return found._asdict() | {"hypotheses": [scored._asdict() for scored in found.hypotheses]}


def _spool() -> "SpooledTemporaryFile[str]":
    return SpooledTemporaryFile(_SPOOL_CHARS, "w+", encoding="ascii")


def _extend(spool: IO[str], records: Iterable[dict[str, Any]]) -> None:
    spool.write("".join(f", {json.dumps(record)}" for record in records))


def _items(spool: IO[str]) -> Iterator[str]:
    spool.seek(0)
    spool.read(len(", "))
    return iter(partial(spool.read, 1 << 16), "")


def _line_pairs(sections: Iterable[Section]) -> Iterator[tuple[str, str]]:
    """Each line before and after correction. A line may run through several sections."""
    old: list[str] = []
    new: list[str] = []
    for correction, _ in sections:
        pairs = zip(correction.source.split("\n"), correction.text.split("\n"), strict=True)
        for number, (before, after) in enumerate(pairs):
            if number:
                yield "".join([*old, "\n"]), "".join([*new, "\n"])
                old, new = [], []
            old.append(before)
            new.append(after)
    if any(old):
        yield "".join(old), "".join(new)


def _hunks(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Changed lines and their neighbours, each run with the number of its first line."""
    hunk: list[tuple[str, str]] = []
    first, last_changed = 1, 0
    for number, (old, new) in enumerate(pairs, 1):
        hunk.append((old, new))
        if old != new:
            last_changed = number
        elif last_changed < first or number - last_changed > 2 * _HUNK_CONTEXT:
            if last_changed >= first:
                yield first, hunk[: last_changed - first + 1 + _HUNK_CONTEXT]
            hunk = hunk[-_HUNK_CONTEXT:]
            first = number - len(hunk) + 1
    if last_changed >= first:
        yield first, hunk[: last_changed - first + 1 + _HUNK_CONTEXT]
