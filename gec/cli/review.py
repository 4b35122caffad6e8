"""`gec correct --interactive`: accepting or rejecting each edit at the terminal."""

import os
import sys
from typing import IO

import typer

from gec.correction import Suggestion
from gec.documents.document import Section
from gec.output.terminal import change, printable
from gec.output.wording import context, quoted
from gec.type_names import type_name

_ACCEPT, _REJECT, _ACCEPT_REST, _REJECT_REST = "ynaq"


def wants_colour(stream: IO[str]) -> bool:
    """Colour suits a terminal, unless `NO_COLOR` or `FORCE_COLOR` says otherwise."""
    return not os.environ.get("NO_COLOR") and bool(os.environ.get("FORCE_COLOR") or stream.isatty())


class Review:
    """Asks on standard error, and reads the answers from standard input."""

    def __init__(self) -> None:
        self._standing_answer = ""

    def __call__(self, name: str, section: Section) -> Section:
        """`section` with only the accepted edits."""
        correction = section.correction
        kept = []
        for edit, placed in zip(correction.edits, section.edits(), strict=True):
            place = f"{name}:{placed.line}:{placed.column}"
            answer = self._standing_answer or _ask(place, correction.source, edit)
            if answer in (_ACCEPT_REST, _REJECT_REST):
                self._standing_answer = answer
            if answer in (_ACCEPT, _ACCEPT_REST):
                kept.append(edit)
            elif answer.isdecimal():
                kept.append(edit.choosing(edit.alternatives[int(answer) - 1]))
        return section._replace(correction=correction.keeping(kept))


def _ask(place: str, source: str, edit: Suggestion) -> str:
    colour = wants_colour(sys.stderr)
    before, after = map(printable, context(source, edit.start, edit.end))
    others = {str(number): quoted(text) for number, text in enumerate(edit.alternatives, 1)}
    lines = [
        printable(f"\n{place}: {type_name(edit.type)} ({edit.confidence:.0%} sure)"),
        f"  {before}{change(edit, colour=colour)}{after}",
        printable(f"  {edit.message}"),
    ]
    typer.echo("\n".join(lines), err=True, color=colour)
    offers = "".join(f"[{number}] {printable(text)}, " for number, text in others.items())
    while True:
        typer.echo(f"[y]es, [n]o, {offers}[a]ccept the rest, [q]uit and save? ", nl=False, err=True)
        line = sys.stdin.buffer.readline().decode(errors="replace")
        if not line:
            typer.echo(
                "\ngec: error: the review ended early, so this output was not saved", err=True
            )
            raise typer.Exit(2)
        answer = line.strip().lower()
        answer = answer[0] if answer in ("yes", "no", "accept", "quit") else answer
        if answer in (_ACCEPT, _REJECT, _ACCEPT_REST, _REJECT_REST, *others):
            return answer
