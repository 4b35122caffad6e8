"""British and American spellings, neither of which is an error."""

import re
from functools import lru_cache

_TO_AMERICAN = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w\w)our(?=$|[a-z])", "or"),
        (r"(?<=\w{3})([iy])s(?=e[drs]?$|ers$|ing|ation|able)", r"\1z"),
        (r"(?<=\w\w[tbg])re(s?)$", r"er\1"),
        (r"(?<=\w\w[tb])red$", "ered"),
        (r"(?<=\w{3}[eai])ll(?=ed$|ing$|ers?$|ors?$|ous|ery$)", "l"),
        (r"(ful?fi|enro|insta|insti|ski|wi|disti)ll(?=s?$|ment|ful)", r"\1l"),
        (r"(def|off|lic|pret)ence", r"\1ense"),
        (r"(?<=\w{3})logue(s?)$", r"log\1"),
        (r"(?<=\w)(?:ae|oe)(?=[a-z]{3}|al$|a$)", "e"),
        (r"(?<=dg)e(?=ment)", ""),
        (r"^(learn|burn|dream|spell?|smell?|spoil|spill?|leap|lean)(?:t|ed)$", r"\1ed"),
        (r"^(spel|smel|spil)led$", r"\1ed"),
        (r"^(to|after|back|for|up|down|on)wards$", r"\1ward"),
    )
]
_ANY = re.compile("|".join(pattern.pattern for pattern, _ in _TO_AMERICAN))
_STEMS = dict(
    pair.split(":")
    for pair in [
        "grey:gray",
        "programme:program",
        "tyre:tire",
        "cheque:check",
        "aluminium:aluminum",
        "plough:plow",
        "aeroplane:airplane",
        "mum:mom",
        "mummy:mommy",
        "pyjamas:pajamas",
        "sceptic:skeptic",
        "cosy:cozy",
        "sceptical:skeptical",
        "scepticism:skepticism",
        "mould:mold",
        "moustache:mustache",
        "storey:story",
        "jewellery:jewelry",
        "practise:practice",
        "practising:practicing",
        "ageing:aging",
        "maths:math",
        "whilst:while",
        "amongst:among",
        "kerb:curb",
        "draught:draft",
        "sulphur:sulfur",
        "yoghurt:yogurt",
        "doughnut:donut",
        "speciality:specialty",
        "enquiry:inquiry",
        "enquire:inquire",
        "artefact:artifact",
        "manoeuvre:maneuver",
        "woollen:woolen",
        "kilogramme:kilogram",
        "tonne:ton",
        "whisky:whiskey",
    ]
)


def are_variants(first: str, second: str) -> bool:
    """Whether two different lower-case words are one word in two national spellings."""
    return first != second and _american(first) == _american(second)


@lru_cache(maxsize=1 << 16)
def _american(word: str) -> str:
    for ending in ("", "s", "d", "ed"):
        if word.endswith(ending) and (stem := word[: len(word) - len(ending)]) in _STEMS:
            return _STEMS[stem] + ending
    for pattern, replacement in _TO_AMERICAN if _ANY.search(word) else ():
        word = pattern.sub(replacement, word)
    return word
