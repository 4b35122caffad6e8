"""Pairs in columns: CSV and JSON Lines with named columns, and two columns without names."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gec.corpora.record import CorpusFile, Record
from gec.corpora.rows import Row, to_records
from gec.errors import InputError
from gec.spreadsheets import unguarded

_NOUN = r"(?:_?(?:text|sentence|essay|version)s?)?"
_SOURCE = re.compile(rf"(?:source|src|original|orig|input|incorrect|before){_NOUN}")
_VAGUE_SOURCE = re.compile(r"(?:learner_?|student_?)?(?:text|sentence|essay)|learner")
_TARGET = re.compile(
    rf"(?:target|tgt|trg|corrected|correction|correct|output|reference|ref|after)s?{_NOUN}_?\d*"
)
_DOCUMENT = re.compile(r"(?:document|doc)(?:_?id)?|essay_?id")
_NATIVE = re.compile(r"l1|(?:native|first)_?language|native")
_DELIMITERS = ",;\t|"
_QUOTED = re.compile(r'"(?! )(?:[^"]|"")*+"')
_OPEN = re.compile(r'"(?! )(?:[^"]|"")*+')
_MAX_ROW_LINES = 1_000
NAME_THE_COLUMNS = "name the columns 'source' and 'target'"


class Columns(NamedTuple):
    """Where a table keeps each part of a pair."""

    source: int
    targets: list[int]
    document: int | None
    native_language: int | None

    def row(self, line: int, cells: Sequence[Any]) -> Row:
        """Pick a row's cells. A target may be a list; an empty one is an absent correction."""
        lists = [cells[at] if isinstance(cells[at], list) else [cells[at]] for at in self.targets]
        targets = [text for texts in lists for text in texts if str(text or "").strip()]
        document = "" if self.document is None else str(cells[self.document] or "")
        native = None if self.native_language is None else str(cells[self.native_language] or "")
        return Row(line, cells[self.source] or "", targets or [""], document, native)


def find_columns(names: Iterable[str]) -> Columns | None:
    """Recognise a header such as `source,target` or `ID;Original text;Correction 1`."""
    plain = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in names]

    def matching(pattern: re.Pattern[str]) -> list[int]:
        return [at for at, name in enumerate(plain) if pattern.fullmatch(name)]

    sources, targets = matching(_SOURCE) or matching(_VAGUE_SOURCE), matching(_TARGET)
    if not (sources and targets):
        return None
    # Beside `original`, a column called `source` more likely says where the text came from.
    source = next((at for at in sources if plain[at] != "source"), sources[0])
    document, native = (next(iter(matching(pattern)), None) for pattern in (_DOCUMENT, _NATIVE))
    return Columns(source, targets, document, native)


def find_header(line: str) -> tuple[str, list[str], Columns] | None:
    """Return the delimiter, the names and the columns, if `line` is a table's header."""
    for delimiter in _DELIMITERS:
        try:
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error:
            return None
        if columns := find_columns(names):
            return delimiter, names, columns
    return None


def read_csv(file: CorpusFile) -> Iterator[Record]:
    """Yield the rows below the header. A cell may hold a sentence or a whole essay."""
    return to_records(_csv_rows(file), file, essays=True)


def read_jsonl(file: CorpusFile) -> Iterator[Record]:
    """Yield each line's object, whose keys are named like the columns of a CSV file."""
    return to_records(_jsonl_rows(file), file, essays=True)


def read_tsv(file: CorpusFile) -> Iterator[Record]:
    """Yield lines of a sentence, a tab and its correction, as cLang-8 has them."""
    return to_records(_tsv_rows(file), file)


def _csv_rows(file: CorpusFile) -> Iterator[Row]:
    headers = ((number, find_header(line)) for number, line in file.numbered())
    top, header = next(((n, found) for n, found in headers if found), (0, None))
    if header is None:
        raise InputError(f"{file.path}: no header row; {NAME_THE_COLUMNS}")
    delimiter, names, columns = header
    if delimiter == "\t":
        rows = _tabbed_cells(enumerate(file.lines, top + 1), len(names))
    else:
        rows = _delimited_cells(file, delimiter, top)
    for number, cells in rows:
        if not "".join(cells).strip() or [cell.lstrip("\ufeff ") for cell in cells] == names:
            continue
        if "".join(cells[len(names) :]).strip() or len(cells) <= columns.targets[0]:
            file.broken(number, f"expected {len(names)} cells, found {len(cells)}")
            continue
        cells += [""] * (len(names) - len(cells))
        if delimiter == "\t":
            cells = _unquoted([cell.lstrip(" ") for cell in cells])
        yield columns.row(number, [unguarded(cell) for cell in cells])


def _delimited_cells(file: CorpusFile, delimiter: str, top: int) -> Iterator[tuple[int, list[str]]]:
    lines = (line + "\n" for line in file.lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = top + reader.line_num + 1
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            last = top + reader.line_num
            file.broken(number, f"{error}, reading up to line {last}; check the quotes")


def _tabbed_cells(lines: Iterator[tuple[int, str]], width: int) -> Iterator[tuple[int, list[str]]]:
    """Split rows at tabs. They are seldom quoted, and a sentence may well start with a quote.

    So a quote runs over a line's end only where that makes a row of exactly `width` cells.
    """
    ahead: deque[tuple[int, str]] = deque()
    while numbered := ahead.popleft() if ahead else next(lines, None):
        number, line = numbered
        cells = line.split("\t")
        joined, taken = cells, 0
        while _OPEN.fullmatch(joined[-1]) and len(joined) <= width and taken < _MAX_ROW_LINES:
            if taken == len(ahead):
                if (following := next(lines, None)) is None:
                    break
                ahead.append(following)
            first, *rest = ahead[taken][1].split("\t")
            joined, taken = [*joined[:-1], f"{joined[-1]}\n{first}", *rest], taken + 1
        closed = all(_QUOTED.fullmatch(cell) for cell in joined if "\n" in cell)
        if taken and closed and len(joined) == width:
            cells = joined
            for _ in range(taken):
                ahead.popleft()
        yield number, cells


def _jsonl_rows(file: CorpusFile) -> Iterator[Row]:
    known: dict[tuple[str, ...], Columns | None] = {}
    for number, entry in file.json_lines():
        keys = tuple(entry) if isinstance(entry, dict) else ()
        if keys not in known:
            known[keys] = find_columns(keys)
        if columns := known[keys]:
            yield columns.row(number, list(entry.values()))
        else:
            file.broken(number, "expected an object with the keys 'source' and 'target'")


def _tsv_rows(file: CorpusFile) -> Iterator[Row]:
    for number, cells in _tabbed_cells(file.numbered(), 2):
        if len(cells) < 2 or "".join(cells[2:]).strip():
            remedy = f"; for more, {NAME_THE_COLUMNS} in a header row" if len(cells) > 2 else ""
            file.broken(number, f"expected 2 tab-separated columns, found {len(cells)}{remedy}")
        else:
            source, target = _unquoted(cells[:2])
            yield Row(number, source, [target])


def _unquoted(cells: list[str]) -> list[str]:
    """Undo a spreadsheet's quoting of tab-separated cells: all, or those that need it."""
    every = all(_QUOTED.fullmatch(cell) for cell in cells if cell)
    return [
        cell[1:-1].replace('""', '"')
        if _QUOTED.fullmatch(cell) and (every or "," in cell or '""' in cell or "\n" in cell)
        else cell
        for cell in cells
    ]
