"""Results for standard output, in UTF-8 on every platform, and remarks for standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from gec import progress
from gec.files import STDIN
from gec.saving import writing_text


def print_lines(lines: Iterable[str]) -> None:
    """Print each line as it comes."""
    with writing_text(STDIN) as stream:
        for line in lines:
            progress.clear()
            stream.write(line + "\n")


def print_report(report: dict[str, Any], as_json: bool, sections: Iterable[str]) -> None:
    """Print a report as JSON, or its sections as text."""
    print_lines([json.dumps(report) if as_json else "\n\n".join(sections)])


def say(text: str) -> None:
    """Tell the user how the work is going."""
    progress.clear()
    print(text, file=sys.stderr)


def table(rows: Sequence[Sequence[object]]) -> str:
    """Lay rows out in columns: names on the left, numbers on the right."""
    cells = [[f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in r] for r in rows]
    first, *widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in cells)
    return "\n".join(line.rstrip() for line in lines)
