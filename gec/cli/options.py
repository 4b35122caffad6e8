"""Options that several commands share."""

from typing import Annotated

import typer

ModelName = Annotated[str, typer.Option("--model", help="default, large, or a model folder.")]
Tokenized = Annotated[
    bool, typer.Option("--tokenized", help="One sentence a line, with spaces between tokens.")
]
Encoding = Annotated[
    str | None,
    typer.Option(help="The input's encoding, if it is not UTF-8, UTF-16 or Windows-1252."),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", min=1, help="Processes to use. Default: one a core, or up to 8 to correct."
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
