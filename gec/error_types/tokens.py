"""The view of a parsed token that the typing rules take."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from gec.syntax import LABELS, TAGS, Parse

_CLASS_TAGS = {
    "NOUN": "NN NNS NNP NNPS",
    "VERB": "VB VBP VBZ VBD VBG VBN MD",
    "ADJ": "JJ JJR JJS",
    "ADV": "RB RBR RBS WRB EX",
    "DET": "DT PDT PRP$ WP$ WDT",
    "PRON": "PRP WP",
    "PREP": "IN",
    "PART": "RP TO POS",
    "CONJ": "CC",
    "PUNCT": ", . : `` '' -LRB- -RRB- HYPH",
}
_CLASS_OF = {tag: name for name, tags in _CLASS_TAGS.items() for tag in tags.split()}
_WORD_LIKE = ("POS", "CC", "NN")  # the tags of ', & and %
_CHAIN = 4  # how far before its verb an auxiliary is looked for


class Token(NamedTuple):
    """`word` is `text` in lower case. `category` is a part of speech by ERRANT's name, or OTHER."""

    text: str
    word: str
    tag: str
    category: str
    label: str
    after_auxiliary: bool


def tokens_of(
    sentences: Sequence[Sequence[str]], parse: Parse, sentence: int, span: range
) -> list[Token]:
    """The tokens in `span` of one of the parsed `sentences`."""
    first = parse.starts.item(sentence)
    tokens = []
    for position in span:
        text, at = sentences[sentence][position], first + position
        word = text.lower().replace("’", "'")
        tag, label = TAGS[parse.tags.item(at)], LABELS[parse.labels.item(at)]
        marks = all(unicodedata.category(character)[0] == "P" for character in text)
        category = "PUNCT" if marks and tag not in _WORD_LIKE else _CLASS_OF.get(tag, "OTHER")
        after_auxiliary = category == "VERB" and _follows_auxiliary(parse, first, at, label)
        tokens.append(Token(text, word, tag, category, label, after_auxiliary))
    return tokens


def _follows_auxiliary(parse: Parse, first: int, at: int, label: str) -> bool:
    verb = parse.heads.item(at) if label in ("aux", "cop") else at
    return any(
        parse.heads.item(other) == verb
        and (LABELS[parse.labels.item(other)] == "aux" or TAGS[parse.tags.item(other)] == "TO")
        for other in range(max(first, at - _CHAIN), at)
    )
