"""Formats for people at a terminal: a list of errors, a word diff and the model's reasons."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from gec.correction import Suggestion
from gec.documents.document import Section
from gec.output.plain import Explainer
from gec.output.wording import stretches

if TYPE_CHECKING:
    from gec.explaining import Explanation

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LINE_END = re.compile(r"\r\n?")
_PLAIN = "[-{}-]", "{{+{}+}}"
_COLOURED = "\x1b[31;9m{}\x1b[0m", "\x1b[32;4m{}\x1b[0m"
_FEATURES_SHOWN = 6


def printable(text: str) -> str:
    """`text` without the control characters that could drive a terminal."""
    return _CONTROL.sub("\ufffd", _LINE_END.sub("\n", text))


def change(edit: Suggestion, *, colour: bool) -> str:
    """The old words and the new: red and green, or `[-old-]{+new+}`."""
    sides = zip(_COLOURED if colour else _PLAIN, (edit.original, edit.replacement), strict=True)
    return "".join(style.format(printable(words)) for style, words in sides if words)


def as_words(path: str, sections: Iterable[Section], *, colour: bool) -> Iterator[str]:
    """The whole text, with each edit shown in its place."""
    for correction, _ in sections:
        for kept, edit in stretches(correction.source, correction.edits):
            yield printable(kept) + (change(edit, colour=colour) if edit else "")


def as_list(path: str, sections: Iterable[Section]) -> Iterator[str]:
    """One line for each edit, in the form that editors can jump to."""
    for section in sections:
        for edit in section.edits():
            yield printable(f"{path}:{edit.line}:{edit.column}: {edit.message} [{edit.type}]\n")


def as_reasons(path: str, sections: Iterable[Section], explain: Explainer) -> Iterator[str]:
    """Each sentence's hypotheses and what decided among them, and then the edits."""
    for section in sections:
        for found in explain(section.correction):
            yield printable("\n".join(_reasons(found)) + "\n\n")
        yield from as_list(path, [section])


def _reasons(found: "Explanation") -> Iterator[str]:
    yield found.source
    yield "  rank  decoder  reranker"
    for number, (text, rank, score, rerank_score) in enumerate(found.hypotheses):
        mark = {found.chosen: "*", found.runner_up: "~"}.get(number, " ")
        yield f"  {mark} {rank or '-':>2} {score:8.2f} {rerank_score:9.2f}  {text}"
    if found.deciding:
        largest = islice(found.deciding.items(), _FEATURES_SHOWN)
        features = ", ".join(f"{name} {lead:+.2f}" for name, lead in largest)
        yield f"  * beat ~ by {sum(found.deciding.values()):.2f}: {features}"
