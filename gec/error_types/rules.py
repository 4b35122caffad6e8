"""The type of one edit, from the tokens that it removes and adds."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from decoder.lexicon import Lexicon
from gec.error_types.tokens import Token
from gec.error_types.word_forms import are_derived, lemmas

Tokens = Sequence[Token]

_CLITICS = frozenset({"'s", "'m", "'re", "'ve", "'ll", "'d", "n't"})
_CLIPPED = {"ca": "can", "wo": "will", "sha": "shall"}
_CONTENT = frozenset({"NOUN", "VERB", "ADJ", "ADV"})


def error_type(old: Tokens, new: Tokens, lexicon: Lexicon) -> str:
    """`M:` for something missing, `U:` unnecessary or `R:` replaced, and then a category."""
    if [token.text for token in old] == [token.text for token in new]:
        return "UNK"
    # In ", we" → ". We", the capital only follows from the real change.
    while old and new and len(old) + len(new) > 2 and old[-1].word == new[-1].word:
        old, new = old[:-1], new[:-1]
        if [token.text for token in old] == [token.text for token in new]:
            return "R:ORTH"
    if not old:
        return "M:" + _presence(new)
    if not new:
        return "U:" + _presence(old)
    return "R:" + _replacement(old, new, lexicon)


def _presence(tokens: Tokens) -> str:
    """The category of words that are only added or only removed."""
    if len(tokens) == 1:
        if tokens[0].tag == "POS":
            return "NOUN:POSS"
        if tokens[0].word in _CLITICS:
            return "CONTR"
        if tokens[0].tag == "TO":
            return "VERB:FORM"
    if all(token.label == "aux" for token in tokens):
        return "VERB:TENSE"
    categories = {token.category for token in tokens}
    if categories == {"VERB", "PART"}:
        return "VERB"
    return categories.pop() if len(categories) == 1 else "OTHER"


def _replacement(old: Tokens, new: Tokens, lexicon: Lexicon) -> str:
    old_words, new_words = [token.word for token in old], [token.word for token in new]
    if "".join(old_words) == "".join(new_words):
        return "ORTH"
    if sorted(old_words) == sorted(new_words):
        return "WO"
    if len(old) == len(new) == 1:
        return _one_word(old[0], new[0], lexicon)
    return _several_words(old, new, lexicon)


def _one_word(old: Token, new: Token, lexicon: Lexicon) -> str:
    words = {old.word, new.word}
    if "POS" in (old.tag, new.tag):
        return "NOUN:POSS"
    if words & _CLITICS and old.category == new.category:
        return "CONTR"
    if words & _CLIPPED.keys():
        same = _CLIPPED.get(old.word) == new.word or _CLIPPED.get(new.word) == old.word
        return "CONTR" if same else "VERB:TENSE"
    if words == {"was", "were"}:
        return "VERB:SVA"
    if old.word.isalpha() and old.word not in lexicon:
        return _non_word(old, new, lexicon)
    if new.category in _CONTENT and old.category not in _CONTENT:
        # The error itself may have misled the tagger, as with the verb of "My sister like tea".
        retagged = old._replace(category=new.category)
        if _share_lemma(retagged, new, lexicon):
            old = retagged
    if {old.category, new.category} <= _CONTENT:
        if _share_lemma(old, new, lexicon):
            return _inflection(old, new)
        if are_derived(old.word, new.word):
            return "MORPH"
    return _other_word(old, new)


def _non_word(old: Token, new: Token, lexicon: Lexicon) -> str:
    """`childs` → `children` is a wrong inflection; `chidren` is a misspelling."""
    if _share_lemma(old, new, lexicon):
        regular = old.category == new.category and new.category in ("NOUN", "VERB")
        return f"{new.category}:INFL" if regular else "MORPH"
    return "SPELL" if Indel.normalized_similarity(old.word, new.word) > 0.5 else new.category


def _inflection(old: Token, new: Token) -> str:
    """Two forms of one word. The corrected side is the more reliably tagged."""
    tags = {old.tag, new.tag}
    if old.category == new.category == "NOUN":
        return "NOUN:NUM"
    if old.category == new.category == "ADJ":
        return "ADJ:FORM"
    if old.category != new.category:
        if new.tag == "NNS" and old.category == "ADJ":
            return "NOUN:NUM"
        tags = {new.tag}
    if tags & {"VBG", "VBN"} or (old.after_auxiliary and new.after_auxiliary):
        return "VERB:FORM"
    if "VBD" in tags:
        return "VERB:TENSE"
    if "VBZ" in tags:
        return "VERB:SVA"
    return "VERB:TENSE" if old.label == new.label == "aux" else "MORPH"


def _other_word(old: Token, new: Token) -> str:
    if old.label == new.label == "aux":
        return "VERB:TENSE"
    if old.category == new.category:
        return new.category
    categories = {old.category, new.category}
    if categories == {"PART", "PREP"}:
        return "PART"
    if categories == {"DET", "PRON"}:
        if new.label in ("nsubj", "obj", "obl", "nmod"):
            return "PRON"
        if new.label == "nmod:poss":
            return "DET"
    return "OTHER"


def _several_words(old: Tokens, new: Tokens, lexicon: Lexicon) -> str:
    both = [*old, *new]
    categories = {token.category for token in both}
    if all(token.label == "aux" for token in both):
        return "VERB:TENSE"
    if categories == {"VERB"}:
        return "VERB:TENSE" if _share_lemma(old[-1], new[-1], lexicon) else "VERB"
    if len(categories) == 1:
        return categories.pop()
    if categories == {"VERB", "PART"}:
        return "VERB:FORM" if _share_lemma(old[-1], new[-1], lexicon) else "VERB"
    possessive = any(len(side) == 2 and side[1].tag == "POS" for side in (old, new))
    if possessive and _share_lemma(old[0], new[0], lexicon):
        return "NOUN:POSS"
    graded = {old[0].word, new[0].word} & {"more", "most"} and max(len(old), len(new)) <= 2
    return "ADJ:FORM" if graded and _share_lemma(old[-1], new[-1], lexicon) else "OTHER"


def _share_lemma(old: Token, new: Token, lexicon: Lexicon) -> bool:
    return not lemmas(old.word, old.category, lexicon).isdisjoint(
        lemmas(new.word, new.category, lexicon)
    )
