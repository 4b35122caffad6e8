"""The formats of corpora, and how each is recognised from its first lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gec.corpora import bea, kj, lang8, m2, nucle, tables
from gec.corpora.record import CorpusFile, Record, annotated
from gec.errors import InputError

SAMPLE_LINES = 200
PARALLEL = "parallel"
CLANG8_TARGETS = "clang8-targets"
_HEADER_LINES = 20


class Format(NamedTuple):
    """`line` matches a typical line. `legacy_encoding` is that of a file that is not Unicode."""

    title: str
    line: re.Pattern[str] | None
    read: Callable[[CorpusFile], Iterator[Record]]
    legacy_encoding: str | None = None
    crowd: bool = False


def _read_m2(file: CorpusFile) -> Iterator[Record]:
    report = file.report
    for block in m2.parse_blocks(file.lines, str(file.path), lambda e: report.add_broken(str(e))):
        if block.out_of_range:
            report.mended["edits outside the sentence left out"] += block.out_of_range
        corrections = {
            annotator: annotated(block.source, annotations, report)
            for annotator, annotations in block.annotations.items()
        }
        yield Record(block.source, corrections, block.line, pretokenized=True)


def _refusing(remedy: str) -> Callable[[CorpusFile], Iterator[Record]]:
    def read(file: CorpusFile) -> Iterator[Record]:
        raise InputError(f"{file.path}: {remedy}")

    return read


# A line counts for the first format that matches it. A stray byte must not change how a whole
# Lang-8 file is decoded, so those are UTF-8 whatever they hold.
FORMATS = {
    "lang8": Format(
        "a raw Lang-8 dump",
        re.compile(r'\s*\[\s*(?:"[^"]*"|\d+)\s*,\s*(?:"[^"]*"|\d+)\s*,\s*"'),
        lang8.read_dump,
        "utf-8",
        crowd=True,
    ),
    "bea": Format(
        "BEA JSON",
        re.compile(r'\s*\{.*"edits"\s*:\s*\[\s*(?:\[\s*"?\d+"?\s*,\s*\[|\])'),
        bea.read_bea,
    ),
    "jsonl": Format("JSON Lines", re.compile(r'\s*\{\s*"'), tables.read_jsonl),
    "m2": Format("M2", re.compile(r"\s*(?:S\s|A -?\d+ -?\d+\|\|\|)"), _read_m2),
    "nucle": Format(
        "NUCLE SGML", re.compile(r"\s*</?(?:DOC|TEXT|P|ANNOTATION|MISTAKE)\b"), nucle.read_nucle
    ),
    "kj": Format(
        "Konan-JIEM", re.compile(r".*\bcrr\s*=\s*[\"']|.*</(?:uk|f)>"), kj.read_kj, "euc-jp"
    ),
    CLANG8_TARGETS: Format(
        "a cLang-8 target file",
        re.compile(r"\d+\t\d+\t\d+\t(?i:true|false|[01])\t"),
        _refusing("this holds only cLang-8's targets; name the raw Lang-8 dump first, then this"),
    ),
    "lang8-v1": Format(
        "tab-separated Lang-8 v1",
        re.compile(r"\d+\t\d+\t[^\t]*\t\d+\t"),
        lang8.read_v1,
        "utf-8",
        crowd=True,
    ),
    "tsv": Format("two tab-separated columns", re.compile(r"[^\t]+\t[^\t]"), tables.read_tsv),
    "csv": Format("CSV", None, tables.read_csv),
    PARALLEL: Format(
        "plain text",
        None,
        _refusing(
            "no corrections found. For parallel files, name the corrected file too; "
            f"for a table, {tables.NAME_THE_COLUMNS} in a header row"
        ),
    ),
}
_JSON_ARRAY = re.compile(r"\s*(?:\[\s*[\[{]|[\[{]\s*$)")
_PLAIN_SHARE = {"tsv": 0.5, "m2": 0.3}


def recognise(path: Path, sample: Sequence[str], declared: str | None = None) -> str:
    """Name the format of a file that starts with `sample`, checking it against `declared`."""
    if declared is not None and declared not in FORMATS:
        raise InputError(f"unknown corpus format {declared!r}; choose from {', '.join(FORMATS)}")
    lines = [(number, line) for number, line in enumerate(sample, 1) if line.strip()]
    if not lines:
        raise InputError(f"{path}: the file is empty")
    guesses = [(number, guess_line(line)) for number, line in lines]
    votes = Counter(guess for _, guess in guesses if guess)
    for name, share in _PLAIN_SHARE.items():  # Prose can have a stray tab, or start with an S.
        if votes[name] < share * len(lines):
            del votes[name]
    found = votes.most_common(1)[0][0] if votes else PARALLEL
    first = next((number for number, guess in guesses if guess == found), lines[0][0])
    header = next((n for n, line in lines[:_HEADER_LINES] if tables.find_header(line)), None)
    if header and (header < first or found in (PARALLEL, "tsv")):
        found, first = "csv", header
    if found in (PARALLEL, "jsonl") and _JSON_ARRAY.match(lines[0][1]):
        raise InputError(f"{path}: JSON must have one entry a line, with no array around them all")
    if declared is None or declared == found or declared in votes:
        return declared or found
    # These two can look like anything: an essay may have no tags, and a sentence may have tabs.
    if (declared, found) in (("kj", PARALLEL), (PARALLEL, "tsv"), (PARALLEL, "csv")):
        return declared
    raise InputError(
        f"{path}, line {first}: not {FORMATS[declared].title}; "
        f"it looks like {FORMATS[found].title} (format {found!r})"
    )


def guess_line(line: str) -> str | None:
    """Name the format that one line is typical of."""
    return next((name for name, f in FORMATS.items() if f.line and f.line.match(line)), None)
