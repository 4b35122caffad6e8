"""The options that select edits, which `gec correct` and `gec serve` share."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from gec.files import read_document

_MAX_WORDS_BYTES = 10 << 20
_PANEL = "Which edits"

MinConfidence = Annotated[
    float,
    typer.Option(
        min=0, max=1, metavar="P", help="Drop less certain edits.", rich_help_panel=_PANEL
    ),
]
Words = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Words to leave alone, one a line.", rich_help_panel=_PANEL),
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="TYPES", help="Only these, such as VERB,DET.", rich_help_panel=_PANEL),
]
Skip = Annotated[
    list[str] | None,
    typer.Option(metavar="TYPES", help="Not these, such as PUNCT,ORTH.", rich_help_panel=_PANEL),
]
Rerank = Annotated[
    bool, typer.Option(help="Or take the decoder's first choice.", rich_help_panel=_PANEL)
]


def selection(words: Path | None, only: list[str] | None, skip: list[str] | None) -> dict[str, Any]:
    """The same options as `Corrector.load` takes them."""
    text = read_document(words, max_bytes=_MAX_WORDS_BYTES) if words else ""
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    return {"words": _items(lines), "only": _items(only), "skip": _items(skip)}


def _items(lists: list[str] | None) -> list[str]:
    items = (item.strip().strip('"') for text in lists or () for item in re.split(r"[,;\t]", text))
    return [item for item in items if item]
