"""ERRANT's error types in a teacher's words."""

NAMES = {
    "ADJ": "Adjective choice",
    "ADJ:FORM": "Adjective form",
    "ADV": "Adverb",
    "CONJ": "Linking word",
    "CONTR": "Short form",
    "DET": "Article or determiner",
    "MORPH": "Word form",
    "NOUN": "Noun choice",
    "NOUN:INFL": "Noun form",
    "NOUN:NUM": "Singular or plural",
    "NOUN:POSS": "Possessive",
    "ORTH": "Capitals or spacing",
    "OTHER": "Wording",
    "PART": "Phrasal verb",
    "PREP": "Preposition",
    "PRON": "Pronoun",
    "PUNCT": "Punctuation",
    "SPELL": "Spelling",
    "VERB": "Verb choice",
    "VERB:FORM": "Verb form",
    "VERB:INFL": "Irregular verb",
    "VERB:SVA": "Subject-verb agreement",
    "VERB:TENSE": "Verb tense",
    "WO": "Word order",
}


def category(type: str) -> str:
    """A type without its operation: `VERB:SVA` for `R:VERB:SVA`."""
    found = type.partition(":")[2]
    return found if found in NAMES else "OTHER"


def type_name(type: str) -> str:
    """What a teacher would write in the margin."""
    return NAMES[category(type)]


def hint(type: str) -> str:
    """The kind of error, with no word of the answer."""
    return type_name(type) + (": something is missing" if type.startswith("M:") else "")
