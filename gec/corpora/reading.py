"""Reading any corpus as a stream of pairs."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from gec.corpora import lang8
from gec.corpora.cleaning import Cleaner, Cleaning
from gec.corpora.formats import (
    CLANG8_TARGETS,
    FORMATS,
    PARALLEL,
    SAMPLE_LINES,
    guess_line,
    recognise,
)
from gec.corpora.pair import Pair
from gec.corpora.record import CorpusFile, Record
from gec.corpora.report import Report
from gec.corpora.retokenize import retokenized
from gec.corpora.rows import read_parallel
from gec.errors import InputError
from gec.files import read_lines

__all__ = ["Cleaning", "Corpus", "Report", "group_files", "read_pairs"]

_DEFAULT_CLEANING = Cleaning()
_UNDECODED = re.compile("[\ud800-\udfff]")


def read_pairs(
    path: Path,
    target: Path | Sequence[Path] | None = None,
    *,
    format: str | None = None,
    cleaning: Cleaning = _DEFAULT_CLEANING,
    report: Report | None = None,
    encoding: str | None = None,
) -> Iterator[Pair]:
    """Stream the cleaned pairs of a corpus, in our tokens.

    `target` is the second of two parallel files, or several such. The corrections of one sentence
    are consecutive. `report` is complete once the last pair has been taken.
    """
    yield from Corpus(path, target, format=format, report=report, encoding=encoding).pairs(cleaning)


class Corpus:
    """An open corpus of known `format`, to be read once. A folder is a Konan-JIEM corpus."""

    def __init__(
        self,
        path: Path,
        target: Path | Sequence[Path] | None = None,
        *,
        format: str | None = None,
        report: Report | None = None,
        encoding: str | None = None,
    ) -> None:
        self.path = Path(path)
        self.report = Report() if report is None else report
        self._encoding = encoding
        targets = [target] if isinstance(target, str | Path) else target or []
        if self.path.is_dir() and not targets:
            self.format, self._records = "kj", self._folder(format)
        elif targets:
            self.format, self._records = self._with_targets([*map(Path, targets)], format)
        else:
            self.format, file = self._open(self.path, format)
            self._records = FORMATS[self.format].read(file)

    def pairs(self, cleaning: Cleaning = _DEFAULT_CLEANING) -> Iterator[Pair]:
        """Yield what `read_pairs` yields."""
        for record in self.records(cleaning, own_tokens=False):
            for correction in record.corrections.values():
                edits = correction.edits_from(record.source)
                yield Pair(record.source, correction.target, edits, record.document)

    def records(self, cleaning: Cleaning | None, *, own_tokens: bool = True) -> Iterator[Record]:
        """Yield each sentence with its corrections. Without `cleaning`, empty ones stay too."""
        cleaner = cleaning and Cleaner(cleaning, self.report)
        broken_before, read_before, found = len(self.report.broken), self.report.read, False
        for record in self._records:
            if (
                not found
                and cleaning
                and cleaning.native_languages
                and record.native_language is None
            ):
                raise InputError(f"{self.path}: it names no native languages to filter by")
            found = True
            if _has_undecoded_bytes(record):
                fault = "bytes that are not text; save the file as UTF-8"
                self.report.add_broken(f"{self.path}, line {record.line}: {fault}")
                continue
            if not own_tokens:
                record = retokenized(record)
            if cleaner:
                record = cleaner.clean(record)
            if record.corrections:
                self.report.kept += len(record.corrections)
                yield record
        if not found and (faults := self.report.broken[broken_before:]):
            raise InputError(f"{faults[0]}. No line could be read as {FORMATS[self.format].title}")
        if self.report.read == read_before:
            raise InputError(f"{self.path}: it holds no sentences")

    def _open(self, path: Path, declared: str | None) -> tuple[str, CorpusFile]:
        sample, file = self._sampled(path)
        name = recognise(path, sample, declared)
        if (legacy := FORMATS[name].legacy_encoding) and path.is_file():
            _, file = self._sampled(path, legacy)
        return name, file

    def _sampled(self, path: Path, legacy: str | None = None) -> tuple[list[str], CorpusFile]:
        lines = read_lines(path, self._encoding, "surrogateescape", legacy)
        sample = list(islice(lines, SAMPLE_LINES))
        return sample, CorpusFile(path, chain(sample, lines), self.report)

    def _with_targets(
        self, paths: list[Path], declared: str | None
    ) -> tuple[str, Iterator[Record]]:
        opened = [self._open(self.path, declared), *(self._open(path, None) for path in paths)]
        names, (source, *targets) = zip(*opened, strict=True)
        if names == ("lang8", CLANG8_TARGETS):
            return "lang8", lang8.read_clang8(source, targets[0])
        for name, file in opened:
            if name != PARALLEL and declared != PARALLEL:
                raise InputError(
                    f"{file.path}: it looks like {FORMATS[name].title}, which holds its own "
                    "corrections; name it alone, or declare the format 'parallel'"
                )
        return PARALLEL, read_parallel(source, targets)

    def _folder(self, declared: str | None) -> Iterator[Record]:
        paths = sorted(p for p in self.path.rglob("*.txt") if not p.name.startswith("."))
        tagged = declared == "kj" or any(
            guess_line(line) == "kj" for path in paths for line in self._sampled(path)[0]
        )
        if not (paths and tagged) or declared not in (None, "kj"):
            raise InputError(f"{self.path}: a folder, but not of Konan-JIEM essays; name a file")
        legacy = FORMATS["kj"].legacy_encoding
        return chain.from_iterable(FORMATS["kj"].read(self._sampled(p, legacy)[1]) for p in paths)


def group_files(
    paths: Sequence[Path], format: str | None = None, encoding: str | None = None
) -> list[list[Path]]:
    """Sort files into corpora. A file of nothing but corrections joins the source before it."""
    groups: list[list[Path]] = []
    head = None
    for path in paths:
        kind = None
        if len(paths) > 1 and path.is_file():
            sample = list(islice(read_lines(path, encoding, "surrogateescape"), SAMPLE_LINES))
            kind = PARALLEL if format == PARALLEL else recognise(path, sample)
        if (head, kind) in ((PARALLEL, PARALLEL), ("lang8", CLANG8_TARGETS)):
            groups[-1].append(path)
        else:
            groups.append([path])
            head = kind
    return groups


def _has_undecoded_bytes(record: Record) -> bool:
    text = "".join(chain(record.source, *(c.target for c in record.corrections.values())))
    text += record.document
    return not text.isascii() and bool(_UNDECODED.search(text))
