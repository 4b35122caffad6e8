"""How two words are related: by inflection, by derivation or by spelling."""

from gec.lexicon import Lexicon

_CLIPPED = {"ca": "can", "wo": "will", "sha": "shall", "n't": "not"}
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
_SUFFIXES = tuple(
    """s es ed d ing ly y i e al ial ual ic ical ive ative ion ation ition ment ness ity ty ance
    ence ancy ency ant ent er or r ist ism ful ous ious able ible abil ish ian an n ese ize ise
    ate at ure th ship hood age ary ory en est t ce""".split()
)
_MIN_STEM = 3


def lemmas(word: str, category: str, lexicon: Lexicon) -> set[str]:
    """What `word` can be a form of in that part of speech, going by its ending if it is unlisted."""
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


def _stems(word: str) -> set[str]:
    stems = {word}
    for _ in range(3):
        stems |= {
            stem[: -len(suffix)]
            for stem in stems
            for suffix in _SUFFIXES
            if stem.endswith(suffix) and len(stem) - len(suffix) >= _MIN_STEM
        }
    return stems
