"""`gec corpus`: describe, convert and make corpora."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gec import progress
from gec.cli.options import Encoding, Jobs, Scheduler, Tokenized
from gec.cli.printing import print_lines
from gec.errors import InputError
from gec.files import STDIN, read_lines
from gec.saving import check_output, writing_text

if TYPE_CHECKING:
    from gec.corpora.cleaning import Cleaning
    from gec.corpora.record import Record
    from gec.corpora.report import Report
    from gec.corpora.writing import Writer

app = typer.Typer(help="Describe, convert and make corpora.", no_args_is_help=True)

_log = logging.getLogger(__name__)
_TOP = 10


class To(StrEnum):
    m2 = "m2"
    text = "text"
    source = "source"
    target = "target"
    jsonl = "jsonl"
    csv = "csv"


Paths = Annotated[
    list[Path],
    typer.Argument(
        metavar="CORPUS [TARGET...]", help="A corpus, or a source file and its corrected files."
    ),
]
Format = Annotated[
    str | None,
    typer.Option(
        help="lang8, lang8-v1, tsv, m2, bea, nucle, kj, parallel, csv or jsonl.",
        show_default="recognised from the content",
    ),
]
Crowd = Annotated[bool, typer.Option(help="Apply the filters for crowd corrections.")]
Natives = Annotated[
    list[str] | None,
    typer.Option("--native-language", help="Keep only these writers. May be repeated."),
]
MaxTokens = Annotated[int | None, typer.Option(min=1, help="Drop longer sentences.")]
MaxDistance = Annotated[
    float | None, typer.Option(min=0, max=1, help="Drop rewrites of more than this share.")
]
MaxCorrections = Annotated[int | None, typer.Option(min=1, help="Keep this many a sentence.")]
OutputFormat = Annotated[
    To,
    typer.Option("--to", help="`text` writes PATH.src and PATH.tgt; `source` or `target`, one."),
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write here, not to stdout.")]


@app.command()
def stats(
    paths: Paths,
    format: Format = None,
    crowd: Crowd = True,
    native_languages: Natives = None,
    max_tokens: MaxTokens = None,
    max_distance: MaxDistance = None,
    max_corrections: MaxCorrections = None,
    encoding: Encoding = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show what training would read, keep and drop, and the commonest edits."""
    from gec.corpora.reading import Corpus
    from gec.corpora.stats import corpus_stats

    cleaning = cleaning_of(crowd, native_languages, max_tokens, max_distance, max_corrections)
    corpus = Corpus(paths[0], paths[1:], format=format, encoding=encoding)
    found = corpus_stats(progress.track(corpus.records(cleaning, own_tokens=False), "Reading"))
    report, edits = corpus.report, found.operations.total()
    top = [(*edit, count) for edit, count in found.edits.most_common(_TOP)]
    if as_json:
        counts = {"format": corpus.format, "read": report.read, **vars(report), **vars(found)}
        print_lines([json.dumps({**counts, "edits": edits, "top_edits": top})])
        return
    lines = [f"{corpus.path} ({corpus.format}): {report.summary()}"]
    if found.pairs:
        documents = f" in {found.documents:,} documents" if found.documents else ""
        lines += [
            f"{found.sentences:,} sentences{documents}; {found.tokens:,} tokens in all pairs",
            f"{found.changed:,} pairs changed ({found.changed / found.pairs:.1%})",
            f"{edits:,} edits, {100 * edits / found.tokens:.1f} in 100 tokens",
            *(f"  {count:>9,}  {name}" for name, count in found.operations.most_common()),
        ]
    if top:
        lines.append("Commonest edits")
        lines += [
            f"  {count:>9,}  {old or '(nothing)'} -> {new or '(nothing)'}"
            for old, new, count in top
        ]
    if found.native_languages:
        lines.append("Native languages")
        lines += [f"  {n:>9,}  {name}" for name, n in found.native_languages.most_common(_TOP)]
    print_lines(["\n".join(lines)])


@app.command()
def convert(
    paths: Paths,
    to: OutputFormat,
    output: Output = None,
    annotator: Annotated[int | None, typer.Option(min=0, help="Write only this one.")] = None,
    clean: Annotated[
        bool | None,
        typer.Option(help="Clean as crowd corrections.", show_default="for Lang-8's formats"),
    ] = None,
    format: Format = None,
    native_languages: Natives = None,
    max_tokens: MaxTokens = None,
    max_distance: MaxDistance = None,
    max_corrections: MaxCorrections = None,
    encoding: Encoding = None,
) -> None:
    """Write a corpus in another format. Tokenised text keeps its tokens; raw text gets ours."""
    from gec.corpora.formats import FORMATS
    from gec.corpora.reading import Corpus

    outputs = _outputs(to, output, paths)
    corpus = Corpus(paths[0], paths[1:], format=format, encoding=encoding)
    if clean is None:
        clean = FORMATS[corpus.format].crowd or max_distance is not None
    limits = native_languages, max_tokens, max_distance, max_corrections
    cleaning = cleaning_of(clean, *limits) if clean or limits != (None,) * len(limits) else None
    records = corpus.records(cleaning)
    if annotator is not None:
        records = _of_annotator(records, annotator, corpus.path)
    _write(records, outputs, corpus.path, corpus.report if clean else None)
    print(corpus.report.summary(), file=sys.stderr)


@app.command()
def corrupt(
    text: Annotated[Path, typer.Argument(help="Clean text; `-` is standard input.")],
    errors_from: Annotated[
        list[Path], typer.Option(help="The real corpus. Give it twice for two parallel files.")
    ],
    to: OutputFormat = To.jsonl,
    output: Output = None,
    rate: Annotated[float, typer.Option(min=0, help="Errors, relative to the corpus.")] = 1.0,
    seed: Annotated[int, typer.Option(help="The same seed gives the same pairs.")] = 0,
    tokenized: Tokenized = False,
    encoding: Encoding = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Make synthetic pairs from clean text, with errors learned from a real corpus."""
    from gec.corpora import corruption
    from gec.corpora.reading import Report, read_pairs
    from gec.corpora.record import Correction, Record
    from gec.parallel import Workers

    outputs = _outputs(to, output, [text, *errors_from])
    sentences = corruption.clean_sentences(read_lines(text, encoding), tokenized=tokenized)
    if (first := next(sentences, None)) is None:
        raise InputError(f"{text}: no sentences to corrupt")
    report = Report()
    real = read_pairs(errors_from[0], errors_from[1:], report=report)
    model = corruption.ErrorModel(progress.track(real, "Learning errors"))
    print(f"{errors_from[0]}: {report.summary()}", file=sys.stderr)
    workers = Workers(jobs, scheduler)
    pairs = corruption.corrupt(
        chain([first], sentences), model, seed=seed, rate=rate, workers=workers
    )
    records = (Record(p.source, {0: Correction(p.target, p.edits)}, 0) for p in pairs)
    _write(records, outputs, text, None)


def cleaning_of(
    crowd: bool,
    native_languages: list[str] | None,
    max_tokens: int | None,
    max_distance: float | None,
    max_corrections: int | None,
) -> "Cleaning":
    """The settings that the cleaning options ask for."""
    from gec.corpora.cleaning import Cleaning

    limits: dict[str, Any] = {"max_tokens": max_tokens, "max_distance": max_distance}
    return Cleaning(
        crowd,
        max_corrections=max_corrections,
        native_languages=tuple(native_languages or ()),
        **{name: value for name, value in limits.items() if value is not None},
    )


def _outputs(to: To, output: Path | None, inputs: list[Path]) -> dict[Path, "Writer"]:
    from gec.corpora.writing import OUTPUTS

    if output in (None, STDIN) and len(OUTPUTS[to]) > 1:
        raise InputError("--to text writes two files, so it needs -o; or use --to source or target")
    if output and output.is_dir():
        raise InputError(f"{output}: is a folder; name a file")
    outputs = {Path(f"{output or STDIN}{suffix}"): writer for suffix, writer in OUTPUTS[to].items()}
    for path in outputs:
        check_output(path, inputs)
    return outputs


def _of_annotator(records: Iterable["Record"], annotator: int, path: Path) -> Iterator["Record"]:
    """Keep one annotator. A sentence that this one left unmarked is its own correction."""
    from gec.corpora.record import Correction

    present: set[int] = set()
    for record in records:
        present.update(record.corrections)
        correction = record.corrections.get(annotator, Correction(record.source))
        yield record._replace(corrections={annotator: correction})
    if annotator not in present:
        raise InputError(f"{path}: no annotator {annotator}; it has {sorted(present)}")


def _write(
    records: Iterable["Record"],
    outputs: dict[Path, "Writer"],
    origin: Path,
    report: "Report | None",
) -> None:
    """Write all the records or none. With `report`, one that cannot be written is only counted."""
    one_each = not all(writer.every_correction for writer in outputs.values())
    left_out = 0
    with ExitStack() as stack:
        files = [(stack.enter_context(writing_text(path)), w) for path, w in outputs.items()]
        for stream, writer in files:
            stream.write(writer.header)
        on_screen = STDIN in outputs and sys.stdout.isatty()
        for record in records if on_screen else progress.track(records, "Writing"):
            left_out += one_each * (len(record.corrections) - 1)
            try:
                for stream, writer in files:
                    stream.write(writer.format(record))
            except InputError as error:
                if report is None:
                    where = f"{origin}, line {record.line}" if record.line else origin
                    raise InputError(f"{where}: {error}") from error
                report.kept -= len(record.corrections)
                report.dropped["cannot be written in this format"] += len(record.corrections)
        for stream, _ in files:
            stream.flush()  # A full disk must show before either of two files is replaced.
    if left_out:
        _log.warning(
            "wrote each sentence's first correction, not %d others; see --annotator", left_out
        )
