"""Writing edits into a Word document as tracked changes and comments."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count, pairwise
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from gec.correction import Suggestion
from gec.output.wording import comment
from gec.type_names import hint

AUTHOR = "gec"
_ID, _INSERTION, _PROPERTIES, _TEXT = map(qn, ("w:id", "w:ins", "w:rPr", "w:t"))


class Marker:
    """Marks one python-docx document. `elements` are its editable `w:t`, by their offsets."""

    def __init__(self, document: Any, elements: Mapping[int, Any]) -> None:
        self._elements = dict(elements)
        self._starts: list[int] = []
        document.comments  # noqa: B018 (reading it adds the part that holds comments)
        self._comments = document.part.part_related_by(RELATIONSHIP_TYPE.COMMENTS).element
        used = (
            e.get(_ID, "") for root in (document.element, self._comments) for e in root.iter("*")
        )
        self._ids = count(
            1 + max((int(number) for number in used if number.isdecimal()), default=0)
        )
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def track(self, edits: Sequence[Suggestion]) -> None:
        """Make each edit a tracked change, with its explanation as a comment."""
        self._cut([(edit.start, edit.end) for edit in edits])
        # From the end, so that leaving an earlier author's insertion moves each run only once.
        for edit in reversed(edits):
            runs = self._runs(edit.start, edit.end)
            changes = [self._delete(run) for run in runs]
            if edit.replacement:
                neighbour, follows = (runs[0], True) if runs else self._neighbour(edit)
                insertion = self._revision("w:ins")
                insertion.append(_run_like(neighbour, edit.replacement))
                self._put(insertion, changes[-1] if changes else neighbour, after=follows)
                changes.append(insertion)
            self._comment(changes[0], changes[-1], comment(edit))

    def hint(self, edits: Sequence[Suggestion], spans: Sequence[tuple[int, int]]) -> None:
        """Comment on each edit's span with its type, and change nothing."""
        self._cut(spans)
        for edit, span in zip(reversed(edits), reversed(spans), strict=True):
            runs = self._runs(*span) or [self._neighbour(edit)[0]]
            self._comment(runs[0], runs[-1], hint(edit.type))

    def _cut(self, spans: Sequence[tuple[int, int]]) -> None:
        """Split runs, so that each span is made of whole runs that hold nothing but text."""
        cuts = sorted({cut for span in spans for cut in span})
        firsts, lasts = (sorted(side) for side in zip(*spans, strict=True))
        for start, element in list(self._elements.items()):
            text = element.text
            end = start + len(text)
            if bisect_right(firsts, end) == bisect_left(lasts, start):
                continue  # No span touches this text.
            run = self._isolate(element)
            inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            element.text = ""
            for first, last in pairwise([start, *inside, end]):
                piece = self._renumbered(deepcopy(run))
                self._elements[first] = _set_text(
                    piece.find(_TEXT), text[first - start : last - start]
                )
                run.addprevious(piece)
            run.getparent().remove(run)
        self._starts = sorted(self._elements)

    def _isolate(self, element: Any) -> Any:
        """Give each child of `element`'s run a run of its own. Return that of `element`."""
        run = element.getparent()
        for child in reversed([child for child in run if child.tag != _PROPERTIES][1:]):
            own = OxmlElement("w:r")
            if run[0].tag == _PROPERTIES:
                own.append(self._renumbered(deepcopy(run[0])))
            own.append(child)
            run.addnext(own)
        return element.getparent()

    def _runs(self, start: int, end: int) -> list[Any]:
        inside = self._starts[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        return [self._elements[offset].getparent() for offset in inside]

    def _neighbour(self, edit: Suggestion) -> tuple[Any, bool]:
        """The run to insert beside, outside a link if possible, and whether to go after it."""
        previous = self._starts[max(0, bisect_left(self._starts, edit.start) - 1)]
        sides = []
        if previous + len(self._elements[previous].text) == edit.start:
            sides.append((self._elements[previous].getparent(), True))
        if edit.start in self._elements:
            sides.append((self._elements[edit.start].getparent(), False))
        return min(sides, key=lambda side: side[0].getparent().tag == qn("w:hyperlink"))

    def _delete(self, run: Any) -> Any:
        deletion = self._revision("w:del")
        run.addprevious(deletion)
        deletion.append(run)
        run.find(_TEXT).tag = qn("w:delText")
        return deletion

    def _comment(self, first: Any, last: Any, text: str) -> None:
        note = self._revision("w:comment")
        note.set(qn("w:initials"), AUTHOR)
        note.append(OxmlElement("w:p"))
        note[0].append(_run_like(None, text))
        self._comments.append(note)
        start, end, reference = (
            OxmlElement(f"w:comment{name}", {_ID: note.get(_ID)})
            for name in ("RangeStart", "RangeEnd", "Reference")
        )
        run = OxmlElement("w:r")
        run.append(reference)
        self._put(end, last, after=True)
        end.addnext(run)
        self._put(start, first, after=False)

    def _put(self, new: Any, beside: Any, *, after: bool) -> None:
        """Add `new` next to an element, but not inside an earlier insertion, which is split."""
        if beside.getparent().tag == qn("w:del"):
            beside = beside.getparent()
        (beside.addnext if after else beside.addprevious)(new)
        while (parent := new.getparent()).tag == _INSERTION:
            rest = self._renumbered(OxmlElement("w:ins", dict(parent.attrib)))
            rest.extend(list(new.itersiblings()))
            parent.addnext(new)
            if len(rest):
                new.addnext(rest)
            if next(iter(parent), None) is None:
                parent.getparent().remove(parent)

    def _revision(self, tag: str) -> Any:
        signature = {_ID: str(next(self._ids)), qn("w:author"): AUTHOR, qn("w:date"): self._date}
        return OxmlElement(tag, signature)

    def _renumbered(self, copy: Any) -> Any:
        """A copied revision needs an id of its own."""
        for revision in copy.iter(_INSERTION, qn("w:rPrChange")):
            revision.set(_ID, str(next(self._ids)))
        return copy


def _run_like(model: Any, text: str) -> Any:
    """A new run of `text`, in the formatting of the run `model` if there is one."""
    run = OxmlElement("w:r")
    if model is not None and model[0].tag == _PROPERTIES:
        run.append(deepcopy(model[0]))
        for earlier in run[0].findall(qn("w:rPrChange")):
            run[0].remove(earlier)
    run.append(_set_text(OxmlElement("w:t"), text))
    return run


def _set_text(element: Any, text: str) -> Any:
    element.text = text
    element.set(qn("xml:space"), "preserve")
    return element
