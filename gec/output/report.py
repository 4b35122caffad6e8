"""A class's marked essays and their summaries, as one page that needs no other file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gec.correction import Suggestion
from gec.documents.document import Section
from gec.output.wording import comment, stretches
from gec.type_names import hint, type_name

MAX_ESSAY_CHARS = 2_000_000
_WORD = re.compile(r"\w\S*")


@dataclass
class Essay:
    """What the page shows of one document."""

    name: str
    words: int = 0
    types: Counter[str] = field(default_factory=Counter)
    stretches: list[tuple[str, Suggestion | None]] = field(default_factory=list)

    @property
    def rate(self) -> float:
        """Errors per 100 words."""
        return 100 * self.types.total() / self.words if self.words else 0.0


def as_report(
    documents: Iterable[tuple[str, Iterable[Section]]], *, hints: bool = False
) -> Iterator[str]:
    """The page, which runs no script. With `hints`, the answers are nowhere in it."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    essays = [_essay(name, sections) for name, sections in documents]
    types = sum((essay.types for essay in essays), Counter[str]())
    pages = Environment(
        loader=PackageLoader("gec.output"), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("report.html").generate(
        essays=essays,
        whole=Essay("", sum(essay.words for essay in essays), types),
        hints=hints,
        hint=hint,
        comment=comment,
    )


def _essay(name: str, sections: Iterable[Section]) -> Essay:
    essay = Essay(name)
    for correction, _ in sections:
        essay.words += len(_WORD.findall(correction.source))
        essay.types.update(type_name(edit.type) for edit in correction.edits)
        essay.stretches += stretches(correction.source, correction.edits)
    return essay
