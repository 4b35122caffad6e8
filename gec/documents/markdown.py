"""Markdown. Only running text is corrected: code, links, formulas and markup are left alone."""

import html
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from gec.documents.masking import Markup, Masked, as_code
from gec.documents.text import TextDocument

_Rule = Callable[[StateInline, bool], bool]

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*[\r\n]+\S.*?[\r\n](?:\1|\.\.\.)[ \t]*(?![^\r\n])", re.S
)
_EXTENSION = re.compile(
    r"""\$\$[^$]{1,4000}\$\$ | \$(?!\s)[^$\n]{1,200}(?<!\s)\$(?!\d)    # formulas
      | \[\[[^\]\n]{1,200}\]\] | \{[{%\#][^}\n]{1,200}\}\}?            # wiki links, templates
      | (?P<unseen> \[[\^!@][^\]\n]{1,80}\]:? | \A\[[ xX]\]\ )         # notes, alerts, tasks
    """,
    re.VERBOSE,
)
_VERBATIM_TAG = re.compile(r"<(/?)(?:a|code|kbd|pre|samp|script|style|tt|var)[\s>]", re.I)


class MarkdownDocument(TextDocument):
    """Text in which markup is masked."""

    def parts(self) -> Iterator[Masked]:
        """The whole text at once, as a blank line may lie inside a block of code."""
        yield mask_markdown("".join(part.source for part in super().parts()))


def mask_markdown(source: str) -> Masked:
    """Mask all but the prose of CommonMark text, with tables and the commonest extensions."""
    lines = _LINE.findall(source)
    starts = list(accumulate(map(len, lines), initial=0))
    front = _FRONT_MATTER.match(source)
    skipped = len(_LINE.findall(front[0])) - 1 if front else 0
    environment: dict[str, Any] = {}
    tokens = _parser().parse("\n" * skipped + "".join(lines[skipped:]), environment)
    markup: list[Markup] = []
    position = 0
    for opener, token in pairwise(tokens):
        if token.type != "inline" or not token.map or not token.content:
            continue
        in_cell = opener.tag in ("td", "th")
        places = _places(
            source, token.content, starts[token.map[0] : token.map[1] + 1], position, in_cell
        )
        if places:
            markup.append(Markup(position, places[0], "\n\n"))
            for start, end, shown in _inline_markup(token.content, environment):
                markup.append(Markup(places[start], places[end], shown))
            position = places[-1]
    return Masked(source, [*markup, Markup(position, len(source))])


def _places(source: str, content: str, starts: list[int], after: int, in_cell: bool) -> list[int]:
    """Where each character of a block's content, and its end, are in the source, if it is there.

    The parser gives only line numbers, and strips list marks, quote marks and indents.
    """
    places: list[int] = []
    lines = content.split("\n")
    for line, (start, end) in zip(lines, pairwise(starts), strict=False):
        text = line.lstrip(" \t")
        found = (source.find if in_cell else source.rfind)(text, max(start, after), end)
        if found < 0:
            return []
        places += [found] * (len(line) - len(text)) + list(range(found, found + len(text) + 1))
    return places if len(places) == len(content) + 1 else []


def _inline_markup(content: str, environment: dict[str, Any]) -> Iterator[Markup]:
    """The markup in one block's content, with what a reader sees in its place."""
    matched: list[tuple[int, int, str]] = []
    _parser().inline.parse(content, _parser(), environment | {"log": (content, matched)}, [])
    position, verbatim = 0, False
    for start, end, rule in sorted(matched, key=lambda match: (match[0], -match[1])):
        if start < position:
            continue
        if verbatim:
            yield Markup(position, start, as_code(content[position:start]))
        if tag := _VERBATIM_TAG.match(content, start):
            verbatim = not tag[1]
        yield Markup(start, end, _shown(rule, content, start, end))
        position = end
    if verbatim:
        yield Markup(position, len(content), as_code(content[position:]))


def _shown(rule: str, content: str, start: int, end: int) -> str:
    text = content[start:end]
    if rule in ("emphasis", "strikethrough"):
        around = content[start - 1 : start] + content[end : end + 1]
        literal = around == "  " or (text[0] == "_" and len(around) == 2 and around.isalnum())
        return text if literal else ""
    if rule in ("newline", "escape"):
        return "\n" if "\n" in text else text[1:]
    if rule == "entity":
        return html.unescape(text)
    if rule == "link":
        return text[1:].partition("]")[0]
    if rule == "html_inline":
        return "\n" if text.lower().startswith("<br") else ""
    extension = _EXTENSION.match(content, start) if rule == "extension" else None
    return "" if extension and extension["unseen"] else as_code(text)


def _extension(state: StateInline, silent: bool) -> bool:
    """What is not CommonMark, but is not prose either."""
    match = _EXTENSION.match(state.src, state.pos, state.posMax)
    if match:
        state.pos = match.end()
    return bool(match)


def _logging(name: str, rule: _Rule) -> _Rule:
    """Wrap one of the parser's rules to note what it matches, as its tokens have no offsets."""

    def logged(state: StateInline, silent: bool) -> bool:
        start = state.pos
        matches = rule(state, silent)
        content, matched = state.env["log"]
        if matches and not silent and state.src is content:
            matched.append((start, state.pos, name))
        return matches

    return logged


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.core.ruler.enableOnly(["normalize", "block"])
    ruler = parser.inline.ruler
    ruler.after("link", "extension", _extension)
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name != "text":
            ruler.at(name, _logging(name, rule))
    return parser
