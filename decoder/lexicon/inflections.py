"""Inflections from lemminflect. It is slow to import, so models carry its forms with them."""

from collections.abc import Iterable

FORM_TAGS = ("NN", "NNS", "VB", "VBP", "VBZ", "VBD", "VBN", "VBG", "JJ", "JJR", "JJS", "RB", "RBR")
_PARTS_OF_SPEECH = ("NOUN", "VERB", "ADJ", "ADV")


def paradigms(words: Iterable[str]) -> list[tuple[str, str, str]]:
    """Sorted (lemma, tag, form) for every form of every lemma of the lower-case `words`."""
    import lemminflect

    lemmas = {
        (lemma, part)
        for word in words
        for part, found in lemminflect.getAllLemmas(word).items()
        if part in _PARTS_OF_SPEECH
        for lemma in found
    }
    rows = set()
    for lemma, part in lemmas:
        forms = lemminflect.getAllInflections(lemma, part)
        if "VBD" in forms:
            forms.setdefault("VBN", forms["VBD"])
        rows |= {(lemma, tag, form) for tag in FORM_TAGS for form in forms.get(tag, ())}
    return sorted(row for row in rows if (row[0] + row[2]).isalpha() and row[2].islower())
