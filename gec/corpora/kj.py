"""Konan-JIEM's inline tags: `two <n_num crr="cats">cat</n_num>`, one sentence a line."""

import re
from collections.abc import Iterator

from gec.corpora.essays import Essay, Mark
from gec.corpora.record import CorpusFile, Record, annotated, checked_text
from gec.errors import InputError

_TAG = re.compile(r"""<(/?)([A-Za-z_]\w*)((?:\s+\w+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(/?)>""")
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_UNKNOWN = "???"


def read_kj(file: CorpusFile) -> Iterator[Record]:
    """Yield each line. A tag without a known correction marks an error and changes nothing."""
    for number, line in file.numbered():
        try:
            text, marks = _untagged(checked_text(line))
        except InputError as error:
            file.broken(number, error)
            continue
        essay = Essay(text, paragraphs=False)
        correction = annotated(essay.tokens, essay.annotations(marks), file.report)
        yield Record(essay.tokens, {0: correction}, number, str(file.path), "Japanese")


def _untagged(line: str) -> tuple[str, list[Mark]]:
    """Return the learner's text and its marks. The outermost correction of a nest is the one."""
    text = ""
    marks: list[Mark] = []
    opened: list[tuple[str, str | None, int, int]] = []
    position = 0
    for tag in _TAG.finditer(line):
        closing, name, attributes, empty = tag.groups()
        text += line[position : tag.start()]
        position = tag.end()
        if not closing:
            values = {key: a or b for key, a, b in _ATTRIBUTE.findall(attributes)}
            opened.append((name, values.get("crr"), len(text), len(marks)))
        if not (closing or empty):
            continue
        if not opened or opened[-1][0] != name:
            raise InputError(f"</{name}> closes no open tag")
        _, correction, start, inner = opened.pop()
        if correction is None or correction == _UNKNOWN:
            marks.append(Mark(start, len(text), text[start:], "UNK"))
            continue
        if start == len(text) and text[-1:].isalnum() and line[position:][:1].isalnum():
            text += " "  # An empty element may be all that parts two words.
        marks[inner:] = [Mark(start, len(text), correction, name)]
    if opened:
        raise InputError(f"<{opened[-1][0]}> is never closed")
    text += line[position:]
    if "crr=" in text:
        raise InputError('a tag is not of the form <type crr="correction">')
    return text, marks
