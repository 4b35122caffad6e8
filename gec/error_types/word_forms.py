"""How two words are related: by inflection or by derivation."""

from functools import lru_cache

from decoder.lexicon import Lexicon

_CLITIC_LEMMAS = {"'m": "be", "'re": "be", "'s": "be", "'ve": "have", "'ll": "will"}
_CATEGORY_OF = {"N": "NOUN", "V": "VERB", "J": "ADJ", "R": "ADV"}
_REGULAR_ENDINGS = {
    "NOUN": (("s", ""), ("es", ""), ("ies", "y")),
    "VERB": (
        ("ed", ""),
        ("ed", "e"),
        ("ied", "y"),
        ("s", ""),
        ("es", ""),
        ("ing", ""),
        ("ing", "e"),
    ),
    "ADJ": (("er", ""), ("er", "e"), ("est", ""), ("est", "e")),
}
_SUFFIX_LIST = """
    s es ed ing ly y i e al ial ual ic ical ive ative ion ation ition ment ness ity ty ance ence
    ancy ency ant ent er or ist ism ful ous ious able ible abil ish ian an ese ize ise ate at ure
    th ship hood age ary ory en est
"""
_SUFFIXES = _SUFFIX_LIST.split()
_MIN_STEM = 3


def lemmas(word: str, category: str, lexicon: Lexicon) -> set[str]:
    """What `word` can be a form of in that part of speech. An unlisted word goes by its ending."""
    found = {lemma for lemma, tag in lexicon.analyses(word) if _CATEGORY_OF[tag[0]] == category}
    if found:
        return found
    if word in _CLITIC_LEMMAS:
        return {_CLITIC_LEMMAS[word]}
    endings = _REGULAR_ENDINGS.get(category, ())
    return {word} | {word[: -len(end)] + base for end, base in endings if word.endswith(end)}


def are_derived(first: str, second: str) -> bool:
    """Whether the words differ only in their suffixes: `happiness`, `happily`."""
    return not _stems(first).isdisjoint(_stems(second))


@lru_cache(maxsize=1 << 12)
def _stems(word: str) -> frozenset[str]:
    stems = frozenset({word})
    for _ in range(3):
        stems |= {
            stem[: -len(suffix)]
            for stem in stems
            for suffix in _SUFFIXES
            if stem.endswith(suffix) and len(stem) - len(suffix) >= _MIN_STEM
        }
    return stems
