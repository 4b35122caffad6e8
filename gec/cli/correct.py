"""`gec correct`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gec import progress
from gec.cli.loading import load_corrector
from gec.cli.options import Encoding, Jobs, ModelName, Scheduler, Tokenized
from gec.files import STDIN, read_document, refuse_overwriting, replacing


class Format(StrEnum):
    TEXT = "text"
    DIFF = "diff"
    JSON = "json"
    M2 = "m2"


def correct(
    paths: Annotated[list[Path] | None, typer.Argument(help="Default: standard input.")] = None,
    format: Annotated[Format, typer.Option()] = Format.TEXT,
    output: Annotated[Path | None, typer.Option("-o", "--output")] = None,
    model: ModelName = "default",
    tokenized: Tokenized = False,
    rerank: Annotated[bool, typer.Option(help="Or take the decoder's first choice.")] = True,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, metavar="P")] = 0.0,
    encoding: Encoding = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Correct essays. Outside its edits, the text comes back byte for byte."""
    paths = paths or [STDIN]
    if output:
        refuse_overwriting(output, paths)
    documents = [read_document(path, encoding) for path in paths]
    corrector = load_corrector(
        model, rerank=rerank, min_confidence=min_confidence, jobs=jobs, scheduler=scheduler
    )
    from gec.output.plain import as_diff, as_json, as_m2

    corrections = corrector.correct_all(
        (document.text for document in documents),
        tokenized=tokenized,
        explain=format in (Format.JSON, Format.M2),
    )

    def pieces() -> Iterator[bytes]:
        for path, document, correction in zip(paths, documents, corrections, strict=True):
            if format == Format.TEXT:
                yield document.encode(correction.text)
            else:
                writer = {Format.DIFF: as_diff, Format.JSON: as_json, Format.M2: as_m2}[format]
                yield writer(str(path), correction).encode()

    with ExitStack() as stack:
        stream = sys.stdout.buffer
        if output:
            stream = stack.enter_context(stack.enter_context(replacing(output)).open("wb"))
        stream.writelines(progress.track(pieces(), "Correcting", len(paths)))
