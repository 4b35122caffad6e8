"""Sentence splitting that keeps every offset."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gec.text.tokens import ABBREVIATIONS, TITLES, straighten, tokenize

_NEWLINE = r"(?:\r\n|[\n\r\v\f\x85\u2028\u2029])"
_BREAK = re.compile(
    r"""(?P<stop>(?<![.!?…])[.!?…。]++["')\]]*+)(?:\s+|(?=[A-Z][a-z]*\b))|"""
    rf"(?:{_NEWLINE}|\t)\s*"
)
_LINE_BREAKS = re.compile(rf"(?>{_NEWLINE})")
_LIST_MARK = re.compile(r"(?:[-–—*•·◦▪>+]|#{1,6}|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})[.)])[ \t]+")
_PICTURES = re.compile(r"(?:[\u2190-\u2bff\ufe0f\u200d\U0001f000-\U0001faff]\s*)+")
_LAST_CHUNK = re.compile(r"(?<!\S)\S*\Z")
_ADDRESS = re.compile(r"[/@\\]|www\.")
_FIRST_WORD = re.compile(r"""["'(\[]*(\w*)""")
_LOOK_BACK = 60
_SHORT_LINE = 40
_UNFINISHED = frozenset(
    """
    a an the of to in on at for with from by about and or but that as than my your his their
    our is are was were because when if
    """.split()
)
_OPENERS = frozenset(
    """
    The It He She They We I You This That These There But And However In So If When Then My
    Also For As
    """.split()
)


class Sentence(NamedTuple):
    """A stretch of a text, in code points, and its tokens."""

    start_char: int
    end_char: int
    tokens: list[str]


def split_sentences(text: str) -> Iterator[Sentence]:
    """Yield the sentences of `text`. Only white space, list marks and emoji lie between them."""
    text = straighten(text)
    for start, end in _sentence_spans(text):
        if pictures := _PICTURES.match(text, start, end):
            start = pictures.end()
        if tokens := tokenize(text[start:end]):
            yield Sentence(start, end, tokens)


def tokenized_sentences(text: str) -> Iterator[list[str]]:
    """Yield the tokens of each sentence."""
    return (sentence.tokens for sentence in split_sentences(text))


def _sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = _after_list_mark(text, len(text) - len(text.lstrip()))
    line_start = 0
    for match in _BREAK.finditer(text):
        if match.start() < start:
            continue
        breaks = len(_LINE_BREAKS.findall(match[0]))
        end = match.end("stop") if match["stop"] else match.start()
        if breaks > 1 or (breaks and _LIST_MARK.match(text, match.end())):
            ends = True
        elif match["stop"]:
            ends = _stop_ends_sentence(text, match)
        else:
            ends = not breaks or _line_ends_sentence(text, line_start, end, match.end())
        if breaks:
            line_start = match.end()
        if ends:
            yield start, end
            start = _after_list_mark(text, match.end()) if breaks else match.end()
    yield start, len(text)


def _after_list_mark(text: str, position: int) -> int:
    mark = _LIST_MARK.match(text, position)
    return mark.end() if mark else position


def _last_chunk(text: str, end: int) -> str:
    chunk = _LAST_CHUNK.search(text[max(0, end - _LOOK_BACK) : end])
    return chunk[0] if chunk else ""


def _stop_ends_sentence(text: str, match: re.Match[str]) -> bool:
    stop = match["stop"]
    first = _FIRST_WORD.match(text, match.end())
    following = first[1] if first else ""
    if stop not in (".", "!", "?") and not following[:1].isupper():
        return False  # "Wait!" he said. Well... maybe.
    chunk = _last_chunk(text, match.start())
    if match.end() == match.end("stop"):
        return chunk[-2:].islower() and len(chunk) > 3 and not _ADDRESS.search(chunk)
    if stop != "." or (chunk.isalpha() and len(chunk) > 2 and chunk not in ABBREVIATIONS):
        return True
    tokens = tokenize(f"{chunk}. {following}")
    last = tokens[-1 - len(tokenize(following))]
    return last == "." or (following in _OPENERS and last[:-1] not in TITLES)


def _line_ends_sentence(text: str, line_start: int, end: int, next_start: int) -> bool:
    """Tell a title, greeting or unpunctuated paragraph from a wrapped line."""
    if text[next_start : next_start + 1].islower():
        return False
    line = text[max(line_start, end - _LOOK_BACK) : end].rstrip()
    if _last_chunk(line, len(line)) in _UNFINISHED:
        return False
    if len(line) < _SHORT_LINE:
        return True
    first = _FIRST_WORD.match(text, next_start)
    wrapped = end - line_start <= 2 * _LOOK_BACK
    return not wrapped or (first is not None and first[1] != "I" and first[1] in _OPENERS)
