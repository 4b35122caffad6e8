"""`gec nbest`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gec import progress
from gec.cli.loading import load_corrector
from gec.cli.options import Encoding, Jobs, ModelName, Scheduler, Tokenized
from gec.files import STDIN, read_document
from gec.saving import writing_text


class Format(StrEnum):
    MOSES = "moses"
    JSON = "json"


def nbest(
    path: Annotated[Path, typer.Argument(help="Default: standard input.")] = STDIN,
    n: Annotated[int, typer.Option("-n", help="Hypotheses for each sentence.")] = 10,
    format: Annotated[Format, typer.Option()] = Format.MOSES,
    model: ModelName = "default",
    tokenized: Tokenized = False,
    encoding: Encoding = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """List the decoder's best distinct corrections of each sentence, as tokens."""
    text = read_document(path, encoding)
    corrector = load_corrector(model, jobs=jobs, scheduler=scheduler)
    from gec.text.passages import passages
    from rerank.moses import format_entry

    lists = corrector.nbest((passage.tokens for passage in passages(text, tokenized=tokenized)), n)
    with writing_text(STDIN) as stream:
        for number, (source, hypotheses, choice) in enumerate(progress.track(lists, "Decoding")):
            if format == Format.MOSES:
                lines = [format_entry(number, h.tokens, h.features, h.score) for h in hypotheses]
            else:
                listed = [
                    {
                        "text": " ".join(h.tokens),
                        "score": h.score,
                        "features": h.features,
                        "rerank_score": h.rerank_score,
                    }
                    for h in hypotheses
                ]
                record = {"source": " ".join(source), "hypotheses": listed}
                lines = [json.dumps(record | {"choice": " ".join(choice.tokens)})]
            stream.writelines(f"{line}\n" for line in lines)
