"""The study as one HTML page that needs no other file and runs no script."""

from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined

from decoder.align import align
from gec.analysis.study import SYSTEM_LABELS, type_rows
from gec.metrics.evaluation import Report


def render_page(report: Report, title: str) -> str:
    """Return the page. Everything from the corpus is escaped."""
    environment = Environment(
        loader=PackageLoader("gec.analysis", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("study.html").render(
        report, title=title, rows=type_rows(report), labels=SYSTEM_LABELS, differences=_differences
    )


def _differences(source: str, text: str) -> Iterator[tuple[str, str, str]]:
    """Yield stretches of `text` as words kept, then words deleted and words inserted."""
    tokens = source.split()
    position = 0
    for start, end, replacement in align(tokens, text.split()):
        yield " ".join(tokens[position:start]), " ".join(tokens[start:end]), " ".join(replacement)
        position = end
    yield " ".join(tokens[position:]), "", ""
