"""Formats for programs: a unified diff, JSON Lines and M2."""

import json
import re
from dataclasses import asdict
from itertools import groupby

from gec.corpora.m2 import format_block
from gec.correction import Correction

_LINES = re.compile(r"[^\n]*\n|[^\n]+")
_CONTEXT = 1


def as_json(path: str, correction: Correction) -> str:
    """One line for the document."""
    edits = [asdict(e) | {"confidence": round(e.confidence, 4)} for e in correction.edits]
    record = {"path": path, "corrected": correction.text, "edits": edits}
    return json.dumps(record) + "\n"


def as_m2(path: str, correction: Correction) -> str:
    """One block for each sentence."""
    return "".join(
        format_block(passage.tokens, [c.edit for c in choices], [c.type for c in choices])
        for passage, choices in correction.sentences
    )


def as_diff(path: str, correction: Correction) -> str:
    """A patch. No edit adds or removes a line, so the two texts match line for line."""
    old, new = _LINES.findall(correction.source), _LINES.findall(correction.text)
    changed = {number for number, pair in enumerate(zip(old, new, strict=True)) if pair[0] != pair[1]}
    shown = {n + step for n in changed for step in range(-_CONTEXT, _CONTEXT + 1)}
    lines = [f"--- {path}\n", f"+++ {path}\n"] if changed else []
    numbers = sorted(number for number in shown if 0 <= number < len(old))
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        hunk = [number for _, number in run]
        lines.append(f"@@ -{hunk[0] + 1},{len(hunk)} +{hunk[0] + 1},{len(hunk)} @@\n")
        for n in hunk:
            lines += [f"-{old[n]}", f"+{new[n]}"] if n in changed else [f" {old[n]}"]
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
