"""N-best lists in the format of the Moses decoder, one hypothesis a line:

    0 ||| She has two cats . ||| lm= -12.5 phrase= -1.5 -0.25 ||| -3.75

The fields are the sentence's number from 0, the tokens, the named features and the total score.
As in Moses, `|` is written `&#124;`, and the other entities of its tokeniser are understood.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

_NAMED = {"amp": "&", "lt": "<", "gt": ">", "apos": "'", "quot": '"'}
_ENTITY = rf"&(?:({'|'.join(_NAMED)})|#([0-9]{{1,4}}|12288));"
_ESCAPED = re.compile(_ENTITY)
_UNSAFE = re.compile(rf"[|\s]|(?={_ENTITY})&")


class FormatError(ValueError):
    """A list that breaks the format. The message starts with the line's number."""


class Entry(NamedTuple):
    """One hypothesis. A feature with several values has the names `name0`, `name1` and so on."""

    tokens: tuple[str, ...]
    features: dict[str, float]
    score: float


def format_entry(
    sentence: int, tokens: Sequence[str], features: Mapping[str, float], score: float
) -> str:
    """Return a hypothesis's line, without a line ending. Numbers are read back exactly."""
    text = " ".join(map(_escape, tokens))
    values = " ".join(f"{_escape(name)}= {float(value)!r}" for name, value in features.items())
    return f"{sentence} ||| {text} ||| {values} ||| {float(score)!r}"


def parse_lists(lines: Iterable[str]) -> Iterator[list[Entry]]:
    """Stream each sentence's hypotheses in the file's order. No sentence may be missing."""
    current = 0
    entries: list[Entry] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            sentence, entry = _parse_entry(line)
        except ValueError as error:
            raise FormatError(
                f"line {number}: expected 'number ||| tokens ||| name= value ... ||| score',"
                f" found {line[:80]!r}"
            ) from error
        if entries and sentence == current + 1:
            yield entries
            current, entries = sentence, []
        if sentence != current:
            raise FormatError(
                f"line {number}: sentence {sentence!s:.20} is out of turn; the numbers must start"
                " at 0 and go up by one"
            )
        entries.append(entry)
    if entries:
        yield entries


def _parse_entry(line: str) -> tuple[int, Entry]:
    sentence, text, features, score, *_alignments = line.split("|||")
    if math.isnan(float(score)):
        raise ValueError(score)
    tokens = tuple(map(_unescape, text.split()))
    return int(sentence), Entry(tokens, _parse_features(features), float(score))


def _parse_features(field: str) -> dict[str, float]:
    """Read `name= 1 2`, the older `name: 1 2`, other decoders' `name=1`, and bare numbers."""
    groups: dict[str, list[float]] = {}
    name = "feature"
    for word in field.split():
        if word[-1] in "=:":
            name = _unescape(word[:-1])
            continue
        label, _, value = word.rpartition("=")
        name = _unescape(label) or name
        groups.setdefault(name, []).append(float(value))
    return {
        f"{name}{i}" if len(values) > 1 else name: value
        for name, values in groups.items()
        for i, value in enumerate(values)
    }


def _escape(text: str) -> str:
    return _UNSAFE.sub(lambda found: "&amp;" if found[0] == "&" else f"&#{ord(found[0])};", text)


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda found: _NAMED.get(found[1]) or chr(int(found[2])), text)
