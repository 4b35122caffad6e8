"""Keeping text from being run as a spreadsheet's formula."""

import re

_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]")


def guarded(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """Undo `guarded`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
