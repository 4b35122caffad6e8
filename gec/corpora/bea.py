"""The JSON of the BEA-2019 corpora: one essay a line, with edits at character offsets."""

from collections.abc import Iterator
from typing import Any

from gec.corpora.essays import Essay, Mark
from gec.corpora.record import CorpusFile, Record, checked_text
from gec.errors import InputError


def read_bea(file: CorpusFile) -> Iterator[Record]:
    """Yield each sentence of each essay. A null correction marks an error and changes nothing."""
    for number, entry in file.json_lines():
        try:
            text = checked_text(entry["text"])
            marks = {
                int(annotator): [_mark(edit, text) for edit in edits]
                for annotator, edits in entry["edits"]
            }
        except InputError as error:
            file.broken(number, error)
            continue
        except (ValueError, TypeError, LookupError, OverflowError):
            file.broken(
                number, 'expected the keys "text" and "edits", as the BEA corpora have them'
            )
            continue
        essay = Essay(text)
        annotations = {annotator: essay.annotations(found) for annotator, found in marks.items()}
        native = str(entry["l1"]) if "l1" in entry else None
        like = Record((), {}, number, str(entry.get("id", number)), native)
        yield from essay.records(annotations or {0: []}, like, file.report)


def _mark(edit: list[Any], text: str) -> Mark:
    start, end, correction, *kind = edit
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start <= end <= len(text)):
        raise InputError(f"the edit at {start} to {end} lies outside the text")
    if correction is None:
        return Mark(start, end, text[start:end], "UNK")
    return Mark(start, end, checked_text(correction), str(kind[0]) if kind else "")
