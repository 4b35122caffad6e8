"""Tokens in the style of the BEA-2019 corpora: `do n't`, `well - known`, straight quotes.

Addresses, paths, numbers, abbreviations and markup each stay one token.
"""

import re
from functools import lru_cache

TITLES = """
    Mr Mrs Ms Dr Prof St Mt Sr Jr Rev Gen Sen Rep Gov Capt Col Lt Sgt Hon Messrs Mme MR MRS
""".split()
_SHORTENED = """
    approx etc vs cf viz al ca dept est fig figs vol vols pp ed eds incl excl esp misc tel ext
    Inc Ltd Co Corp Bros Ave Rd Blvd Dept Fig Vol Approx Tel Ch Eq Ref Univ Jan Feb Mar Apr Jun
    Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Thu Thur Thurs Fri tsp tbsp oz lb lbs ft sq hr hrs
    mins govt appt asst
""".split()
ABBREVIATIONS = frozenset([*TITLES, *_SHORTENED, "Nos", "nos"])
"""The words of over two letters that a full stop can be part of."""

_LETTER = r"[\w\u0300-\u036f]"
_INVISIBLE = r"\u00ad\u200b-\u200f\u2060\ufeff"
_AUXILIARY = "do|does|did|is|are|was|were|has|have|had|ca|could|wo|would|should"
_TAIL = r"""[^\s<>"]*[^\s<>"'.,;:!?)\]]"""
_CLITIC = r"(?i:n't|'(?:s|m|d|re|ve|ll))\b"

_TOKEN = re.compile(
    rf"""
      [A-Za-z]++(?<![no]t|[NO]T)(?<!\b[Ii]m)(?=[ ,]|\Z)               # most words
    | (?:[A-Za-z]{{2,10}}://|(?i:www\.|mailto:)){_TAIL}               # URL
    | \w[\w.+-]{{0,63}}@\w[\w-]*(?:\.[\w-]+)*                         # email address
    | (?<![^\s("'\[=])(?:~|\.\.?|[A-Za-z]:|\\)?[/\\]\.?\w(?:{_TAIL})? # path from a root
    | \w[\w.-]{{0,63}}(?:\\|(?:/[\w-]{{1,64}}){{1,16}}\.(?=[a-z])){_TAIL}  # relative path
    | `[^`\s]{{1,80}}` | </?[A-Za-z][^<>\s]{{0,40}}> | &\#?\w{{1,10}};  # code, tag, entity
    | (?<!\w)[@\#]\w+                                                 # handle, hashtag
    | (?:[A-Za-z]\.){{2,8}}(?!\w) | Ph\.D\.? | (?:{"|".join(TITLES + _SHORTENED)})\.(?![a-z])
    | (?:[Nn]os?|p)\.(?=\ ?\d) | [A-HJ-Z]\.(?=\ [A-Z])                # No. 5, an initial
    | \d+(?:[.,:/]\d+)+\w*                                            # number, time, date
    | \w[\w-]{{0,63}}(?:\.[a-z0-9]\w*)+(?:/{_TAIL})?                  # file or host name
    | [A-Z0-9][A-Z0-9_-]{{0,63}}(?:\.[A-Z]{{2,}}\b)+(?:/{_TAIL})?     # the same in capitals
    | [A-Z]{{1,3}}&[A-Z]{{1,3}}s?\b
    | {_CLITIC}
    | \b(?i:(?:{_AUXILIARY})(?=nt\b)|can(?=not\b)) | \b[Ii](?=m\b)    # dont, cannot, Im
    | {_LETTER}+?(?=(?i:n't)\b)
    | {_LETTER}+(?:(?!{_CLITIC})['{_INVISIBLE}]{_LETTER}+)*
    | \.{{2,}} | -{{2,}} | [^\s{_INVISIBLE}]
    """,
    re.VERBOSE,
)
_PAIRED = dict(zip("‘’‛´ʼ“”„（）", "'''''\"\"\"()", strict=True))
_STOPS = dict(zip("，、\u060c．。\u06d4।！？\u061f：；\u061b", ",,,....!??:;;", strict=True))
_PLAIN = _PAIRED | _STOPS | dict.fromkeys("`′", "'")
_ORNATE = re.compile(
    rf"""
      [{"".join(_PAIRED)}] | (?<=[A-Za-z])[`′](?=(?:[stmd]|re|ve|ll)\b(?!`))
    | [{"".join(_STOPS)}](?<![^\0-\u024f’”）].)  # only after Latin text
    """,
    re.VERBOSE,
)
_HYPHENATED = re.compile(r"\w+(?:[-/]\w+)+")


def straighten(text: str) -> str:
    """Make quotes, and the punctuation of other scripts, plain. Offsets do not move."""
    if text.isascii() and "`" not in text:
        return text
    return _ORNATE.sub(lambda match: _PLAIN[match[0]], text)


def tokenize(text: str) -> list[str]:
    """The tokens of `text`, whatever its sentences."""
    return _TOKEN.findall(straighten(text))


def token_spans(text: str, offset: int = 0) -> list[tuple[int, int]]:
    """Where each token of `tokenize(text)` starts and ends, counting from `offset`."""
    return [(m.start() + offset, m.end() + offset) for m in _TOKEN.finditer(straighten(text))]


@lru_cache(maxsize=1 << 16)
def split_token(token: str) -> tuple[str, ...]:
    """Our tokens for one token of text that another tool tokenised."""
    if token in ("``", "''"):
        return ('"',)
    if token.isalpha() or _HYPHENATED.fullmatch(token):
        return tuple(tokenize(token))
    return (straighten(token),)
