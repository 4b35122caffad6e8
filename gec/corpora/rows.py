"""Formats that hold plain pairs of texts, which may be raw or tokenised."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from decoder.align import align
from gec.corpora.essays import Essay
from gec.corpora.m2 import Annotation
from gec.corpora.record import CorpusFile, Correction, Record, Tokens, checked_text
from gec.errors import InputError
from gec.text.tokens import tokenize

_SAMPLE_ROWS = 500
_SPACED = re.compile(r" (?:[.,]|n't|'s)(?= |$)|\w [!?]$")
_ATTACHED = re.compile(r"\w(?:,(?= )|[.!?]$|n['’]t\b|['’]s\b)")
_SPACED_SHARE = 0.8


class Row(NamedTuple):
    """A text and its corrections, as the file has them."""

    line: int
    source: str
    targets: Sequence[str]
    document: str = ""
    native_language: str | None = None


def read_parallel(source: CorpusFile, targets: Sequence[CorpusFile]) -> Iterator[Record]:
    """Yield line-for-line pairs. Files of different lengths are refused when that shows."""
    return to_records(_parallel_rows(source, targets), source)


def to_records(rows: Iterable[Row], file: CorpusFile, *, essays: bool = False) -> Iterator[Record]:
    """Tokenise rows, judging from the first few whether each side is tokenised already.

    With `essays`, raw text is cut into its sentences.
    """
    rows = _checked(rows, file)
    sample = list(islice(rows, _SAMPLE_ROWS))
    split_source = _looks_tokenized(row.source for row in sample)
    split_target = _looks_tokenized(target for row in sample for target in row.targets)
    for row in chain(sample, rows):
        targets = [_tokens(target, split_target) for target in row.targets]
        like = Record((), {}, row.line, row.document, row.native_language)
        if essays and not split_source and all(targets):
            essay = Essay(row.source, paragraphs=False)
            annotations = {
                number: [Annotation(edit, "") for edit in align(essay.tokens, target)]
                for number, target in enumerate(targets)
            }
            like = like._replace(document=row.document or str(row.line), pretokenized=split_target)
            yield from essay.records(annotations, like, file.report)
        else:
            yield like._replace(
                source=_tokens(row.source, split_source),
                corrections=dict(enumerate(map(Correction, targets))),
                pretokenized=split_source or split_target,
            )


def _checked(rows: Iterable[Row], file: CorpusFile) -> Iterator[Row]:
    for row in rows:
        try:
            for text in (row.source, *row.targets):
                checked_text(text)
        except InputError as error:
            file.broken(row.line, error)
        else:
            yield row


def _looks_tokenized(texts: Iterable[str]) -> bool:
    spaced = attached = 0
    for text in map(str.strip, texts):
        spaced += len(_SPACED.findall(text))
        attached += len(_ATTACHED.findall(text))
    return spaced > _SPACED_SHARE * (spaced + attached)


def _tokens(text: str, already_split: bool) -> Tokens:
    return tuple(text.split() if already_split else tokenize(text))


def _parallel_rows(source: CorpusFile, targets: Sequence[CorpusFile]) -> Iterator[Row]:
    files = [source, *targets]
    rows = zip_longest(*(file.lines for file in files))
    for number, lines in enumerate(rows, 1):
        if None not in lines:
            first, *rest = (line.removeprefix("\ufeff") for line in lines)
            yield Row(number, first, [line for line in rest if line.strip()] or [""])
            continue
        # Only blank lines may follow the end of the shortest file.
        counts = [number - 1] * len(files)
        for later, extra in enumerate(chain([lines], rows), number):
            counts = [later if (x or "").strip() else n for x, n in zip(extra, counts, strict=True)]
        if max(counts) >= number:
            sizes = ", ".join(f"{f.path} has {n:,}" for f, n in zip(files, counts, strict=True))
            raise InputError(f"parallel files must match line for line, but {sizes} lines")
