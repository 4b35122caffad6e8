"""Sentences and their corrections as the text of a corpus file."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gec.corpora import m2
from gec.corpora.record import Correction, Record, Tokens
from gec.spreadsheets import guarded


class Writer(NamedTuple):
    """How one file is written. `every_correction` is false where a sentence gets one line."""

    format: Callable[[Record], str]
    header: str = ""
    every_correction: bool = True


def annotations(source: Tokens, correction: Correction) -> list[m2.Annotation]:
    """A correction's annotations in order, with our types where the corpus gives none."""
    found = list(correction.annotations) or [
        m2.Annotation(edit, "") for edit in correction.edits_from(source)
    ]
    found.sort(key=lambda annotation: annotation.edit[:2])
    if untyped := [at for at, annotation in enumerate(found) if not annotation.type]:
        from gec.error_types import classify

        for at, name in zip(
            untyped, classify(source, [found[at].edit for at in untyped]), strict=True
        ):
            found[at] = found[at]._replace(type=name)
    return found


def _m2(record: Record) -> str:
    marked = {n: annotations(record.source, found) for n, found in record.corrections.items()}
    return m2.format_block(m2.Block(record.source, marked))


def _source(record: Record) -> str:
    return " ".join(record.source) + "\n"


def _target(record: Record) -> str:
    return " ".join(next(iter(record.corrections.values())).target) + "\n"


def _jsonl(record: Record) -> str:
    entry = {
        "source": " ".join(record.source),
        "targets": [" ".join(correction.target) for correction in record.corrections.values()],
        "document": record.document,
    }
    if record.native_language is not None:
        entry["l1"] = record.native_language
    return json.dumps(entry, ensure_ascii=False) + "\n"


def _csv(record: Record) -> str:
    source, about = " ".join(record.source), (record.document, record.native_language or "")
    targets = (" ".join(correction.target) for correction in record.corrections.values())
    return "".join(_csv_row((source, target, *about)) for target in targets)


def _csv_row(cells: Sequence[str]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow(map(guarded, cells))
    return row.getvalue()


_SOURCE, _TARGET = Writer(_source, "", False), Writer(_target, "", False)

OUTPUTS: dict[str, dict[str, Writer]] = {
    "m2": {"": Writer(_m2)},
    "text": {".src": _SOURCE, ".tgt": _TARGET},
    "source": {"": _SOURCE},
    "target": {"": _TARGET},
    "jsonl": {"": Writer(_jsonl)},
    # Without a byte order mark, Excel would not read the file as UTF-8.
    "csv": {"": Writer(_csv, "\ufeff" + _csv_row(("source", "target", "document", "l1")))},
}
"""The files of each output format, by the suffix that each adds to the output's name."""
