"""One-sentence explanations of edits, in words that a learner of English can read."""

_NAMES = {
    "ADJ": "adjective",
    "ADV": "adverb",
    "CONJ": "linking word",
    "NOUN": "noun",
    "PREP": "preposition",
    "PRON": "pronoun",
    "VERB": "verb",
}
_ARTICLES = ("a", "an", "the")
_MARKS = {
    ",": "comma",
    ".": "full stop",
    "?": "question mark",
    "!": "exclamation mark",
    ":": "colon",
    ";": "semicolon",
    "-": "hyphen",
    "'": "apostrophe",
    '"': "quotation mark",
}
_BY_TYPE = {
    "M:VERB:TENSE": "Add {new} to form the right tense.",
    "U:VERB:TENSE": "Remove {old} to form the right tense.",
    "R:VERB:TENSE": "This needs a different tense: write {new}, not {old}.",
    "M:VERB:FORM": "Add {new} before this verb.",
    "U:VERB:FORM": "This verb does not need {old} before it.",
    "R:VERB:FORM": "This needs a different form of the verb: write {new}, not {old}.",
    "R:VERB:SVA": "The verb must agree with its subject: write {new}, not {old}.",
    "R:VERB:INFL": "This form of the verb is written {new}, not {old}.",
    "R:NOUN:INFL": "This form of the noun is written {new}, not {old}.",
    "R:NOUN:NUM": "Check whether this is one or more than one: write {new}, not {old}.",
    "M:NOUN:POSS": "Add {new} to show who or what something belongs to.",
    "U:NOUN:POSS": "Remove {old}, which is only for showing that something belongs to someone.",
    "R:NOUN:POSS": "Check the possessive form: write {new}, not {old}.",
    "R:ADJ:FORM": "This needs a different form of the adjective: write {new}, not {old}.",
    "R:MORPH": "This needs a different word from the same family: write {new}, not {old}.",
    "R:CONTR": "Check the short form: write {new}, not {old}.",
    "R:SPELL": "Check the spelling: write {new}, not {old}.",
    "R:WO": "Change the order of the words: write {new}.",
    "R:PUNCT": "Change the punctuation: write {new}, not {old}.",
}


def message(type: str, original: str, replacement: str) -> str:
    """Explain an edit of this ERRANT `type`. Any other type gets a plain instruction."""
    old, new = f'"{original}"', f'"{replacement}"'
    category = type.partition(":")[2]
    if original == replacement:
        return f"Check {old}." if original else "Check the spaces here."
    operation = "M" if not original else "R" if replacement else "U"
    if type == "R:ORTH" and operation == "R":
        return _orthography(original, replacement)
    if category == "PUNCT" and (sentence := _punctuation(original, replacement)):
        return sentence
    if {original.lower(), replacement.lower()} == {"a", "an"}:
        sound = "vowel" if replacement.lower() == "an" else "consonant"
        return f"Write {new}, not {old}, before a {sound} sound."
    if template := _BY_TYPE.get(f"{operation}:{category}"):
        return template.format(old=old, new=new)
    text = replacement or original
    name = "article" if text.lower() in _ARTICLES else "" if " " in text else _NAMES.get(category)
    the_name = f"the {name} " if name and text.lower() != "there" else ""
    if operation == "M":
        return f"Add {the_name}{new} here."
    if operation == "U":
        return f"Remove {the_name}{old}, which is not needed here."
    return f"Use {the_name}{new} here, not {old}."


def _orthography(original: str, replacement: str) -> str:
    if original.lower() == replacement.lower():
        added = sum(map(str.isupper, replacement)) > sum(map(str.isupper, original))
        return f'Write "{replacement}" with a {"capital" if added else "small"} letter.'
    words = len(replacement.split())
    if words == len(original.split()) or not replacement.replace(" ", "").isalpha():
        return f'Write "{replacement}", not "{original}".'
    return f'Write "{replacement}" as {"one word" if words == 1 else "separate words"}.'


def _punctuation(original: str, replacement: str) -> str:
    """A message that names the marks, or nothing if they have no simple names."""
    old, new = _MARKS.get(original), _MARKS.get(replacement)
    if old and not replacement:
        return f"Remove the {old}, which is not needed here."
    if not new or (original and not old):
        return ""
    a_new = f"{'an' if new[0] in 'aeiou' else 'a'} {new}"
    return f"Change the {old} to {a_new}." if old else f"Add {a_new} here."
