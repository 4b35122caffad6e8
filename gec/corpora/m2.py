"""Reading and writing M2, the annotation format of the CoNLL and BEA shared tasks.

A block is a tokenised sentence followed by its annotations, one a line:

    S She have two cat .
    A 1 2|||R:VERB:SVA|||has||had|||REQUIRED|||-NONE-|||0

The fields are the token span, the error type, the corrections (`||` separates alternatives), two
that nothing uses, and the annotator.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from decoder.edits import Edit
from gec.errors import InputError
from gec.files import read_lines

UNCORRECTED_TYPES = frozenset({"UNK", "Um", "Cit"})
"""Types that mark an error without correcting it."""

_NOOP = "noop"
_NONE = "-NONE-"


class Annotation(NamedTuple):
    """One marked error. `edit` holds its first correction and `alternatives` any others.

    `written` is the correction field as the file has it, which ERRANT compares literally.
    """

    edit: Edit
    type: str
    alternatives: tuple[tuple[str, ...], ...] = ()
    written: str | None = None

    @property
    def replacements(self) -> tuple[tuple[str, ...], ...]:
        """Every accepted correction."""
        return (self.edit.replacement, *self.alternatives)

    def accepts(self, edit: Edit) -> bool:
        """Tell whether `edit` has this span and an accepted correction."""
        return edit[:2] == self.edit[:2] and edit.replacement in self.replacements


class Block(NamedTuple):
    """A sentence, and each annotator's annotations in file order.

    There is always an annotator; one who saw no error has an empty list. `line` is the number of
    the `S` line. Annotations that point outside the sentence are left out, as the official scorer
    leaves them out, and counted in `out_of_range`.
    """

    source: tuple[str, ...]
    annotations: dict[int, list[Annotation]]
    line: int = 0
    out_of_range: int = 0


def is_source_line(line: str) -> bool:
    """Tell whether `line` could open a block."""
    return line.split(None, 1)[:1] == ["S"]


def parse_blocks(
    lines: Iterable[str], name: str = "M2", on_broken: Callable[[InputError], object] | None = None
) -> Iterator[Block]:
    """Stream the blocks in `lines`. Messages call the input `name`.

    A broken block raises `InputError`. With `on_broken`, the error goes to that function instead
    and the block is skipped.
    """
    for group in _groups(lines):
        try:
            block = _parse_block(group, name)
        except InputError as error:
            if on_broken is None:
                raise
            on_broken(error)
        else:
            yield block


def read_blocks(path: Path) -> list[Block]:
    """Read a whole M2 file, refusing one that is empty or has a broken block."""
    blocks = list(parse_blocks(read_lines(path), str(path)))
    if not blocks:
        raise InputError(f"{path}: no sentences; an M2 file starts with a line 'S <tokens>'")
    return blocks


def format_block(block: Block) -> str:
    """Return a block with all its annotators. One without annotations gets a `noop` line."""
    lines = ["S " + _joined(block.source)]
    for annotator, annotations in block.annotations.items():
        fields = [
            (a.edit.start_token, a.edit.end_token, a.type, _correction_field(a))
            for a in annotations
        ]
        for start, end, name, correction in fields or [(-1, -1, _NOOP, _NONE)]:
            lines.append(
                f"A {start} {end}|||{name}|||{correction}|||REQUIRED|||{_NONE}|||{annotator}"
            )
    return "\n".join(lines) + "\n\n"


def _groups(lines: Iterable[str]) -> Iterator[list[tuple[int, str]]]:
    """Group the numbered lines by block. An `S` line opens one, after a blank line or not."""
    group: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        line = line.lstrip("\ufeff").strip()  # Joined files keep their byte order marks.
        if group and is_source_line(line):
            yield group
            group = []
        if line:
            group.append((number, line))
    if group:
        yield group


def _parse_block(group: list[tuple[int, str]], name: str) -> Block:
    (first, sentence), *rest = group
    if not is_source_line(sentence):
        raise InputError(f"{name}, line {first}: not M2, where a block starts with 'S <tokens>'")
    source = tuple(sentence.split()[1:])
    annotations: dict[int, list[Annotation]] = {}
    out_of_range = 0
    for number, line in rest:
        if line.startswith("I "):  # Sentence ids in early CoNLL files.
            continue
        try:
            annotator, annotation = _parse_annotation(line)
        except ValueError as error:
            raise InputError(
                f"{name}, line {number}: expected 'A start end|||type|||correction|||REQUIRED"
                f"|||-NONE-|||annotator' with start <= end, found {line[:80]!r}"
            ) from error
        marked = annotations.setdefault(annotator, [])
        if annotation.type == _NOOP:
            continue
        if annotation.edit.start_token >= 0 and annotation.edit.end_token <= len(source):
            marked.append(annotation)
        else:
            out_of_range += 1
    return Block(source, annotations or {0: []}, first, out_of_range)


def _parse_annotation(line: str) -> tuple[int, Annotation]:
    span, name, rest = line.split("|||", 2)
    written, _, _, annotator = rest.rsplit("|||", 3)  # A correction may end in a bar.
    mark, start, end = span.split()
    if mark != "A" or int(start) > int(end):
        raise ValueError(span)
    first, *others = [() if text == _NONE else tuple(text.split()) for text in written.split("||")]
    edit = Edit(int(start), int(end), first)
    return int(annotator), Annotation(edit, name, tuple(others), written)


def _joined(tokens: Sequence[str]) -> str:
    text = " ".join(tokens)
    if text.split() != list(tokens):
        raise InputError(f"M2 cannot hold a token that is empty or has a space in it: {text!r}")
    return text


def _correction_field(annotation: Annotation) -> str:
    texts = [_joined(replacement) for replacement in annotation.replacements]
    for text in texts:
        if "||" in text or text.endswith("|") or text == _NONE:
            raise InputError(
                f"M2 has no escaping, so it cannot hold the correction {text!r}; use another format"
            )
    return "||".join(text or _NONE for text in texts) if annotation.alternatives else texts[0]
