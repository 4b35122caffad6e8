"""Cues about noun phrases: what determines and modifies the head, and what governs the phrase."""

import numpy as np

from decoder.hashing import mix
from gec.syntax.cues.columns import (
    AFTERS,
    DETERMINERS,
    HEADS,
    After,
    Before,
    Cue,
    Determiner,
    Head,
    Place,
)
from gec.syntax.cues.relations import CONJUNCT, NOUN, governor_code
from gec.syntax.tagset import TAGS, label_set, tag_set
from gec.syntax.vocabulary import word_key
from lm.jit import compiled, helper

OF = word_key("of")
NOUN_MODIFIER = label_set("nmod")
_NOMINAL = tag_set("NN NNS NNP NNPS PRP CD")
_PREMODIFIER = label_set("det nummod amod compound nmod:poss advmod")
_INNER = label_set("det nummod amod compound flat")
_DETERMINER = label_set("det")
_POSSESSOR = label_set("nmod:poss")
_NUMERAL = label_set("nummod")
_COMPOUND = label_set("compound")
_RELATIVE = label_set("acl:relcl")
_POSTMODIFIER = label_set("nmod acl acl:relcl appos nummod")
_SUPERLATIVE = tag_set("JJS RBS")
_SINGLING_OUT = tuple(map(word_key, ("first", "second", "third", "last", "same", "only", "main")))
_HEAD_KINDS = {"NN": Head.SINGULAR, "NNS": Head.PLURAL, "NNP": Head.NAME, "NNPS": Head.NAME}
_HEAD_KIND = np.array([_HEAD_KINDS.get(tag, Head.OTHER) for tag in TAGS])

# What is gathered about each phrase, at its head.
_LENGTH, _ARTICLE, _KIND, _WORDS, _BEFORE, _AFTER = range(6)


@compiled
def add_noun_cues(tokens: np.ndarray, codes: np.ndarray) -> None:
    """Write the cues of each noun phrase's key tokens."""
    phrases = np.zeros((len(codes), _AFTER + 1), np.int64)
    for at in range(len(codes)):
        if tokens[at].head >= 0:
            _gather(tokens, at, phrases)
    for at in range(len(codes)):
        noun = tokens[at]
        if not _NOMINAL[noun.tag] or _INNER[noun.label]:
            continue
        first = at - phrases[at, _LENGTH]
        whole = tokens[noun.head]
        if NOUN_MODIFIER[noun.label] and tokens[noun.marker].word == OF and whole.partitive:
            phrases[at, _KIND] = whole.partitive
            phrases[at, _WORDS] = mix(phrases[at, _WORDS], whole.word)
        for place, key in (
            (Place.PREPOSITION.value, noun.marker),
            (Place.FIRST.value, first),
            (Place.DETERMINER.value, at - phrases[at, _ARTICLE] if phrases[at, _ARTICLE] else -1),
            (Place.FIRST_AND_HEAD.value if first == at else Place.HEAD.value, at),
        ):
            if key >= 0:
                _describe(tokens, at, place, phrases[at], codes[key])


@helper
def _gather(tokens: np.ndarray, at: int, phrases: np.ndarray) -> None:
    """Record at the token's head what the token adds to the phrase."""
    token = tokens[at]
    phrase = phrases[token.head]
    if at > token.head:
        if _RELATIVE[token.label]:
            phrase[_AFTER] = max(phrase[_AFTER], After.RELATIVE.value)
        elif NOUN_MODIFIER[token.label]:
            of = tokens[token.marker].word == OF
            phrase[_AFTER] = max(phrase[_AFTER], After.OF.value if of else After.PREPOSITION.value)
        elif _POSTMODIFIER[token.label]:
            phrase[_AFTER] = max(phrase[_AFTER], After.OTHER.value)
        return
    if not _PREMODIFIER[token.label] or tokens[token.head].marker > at:
        return
    if tokens[token.head].first_verb > at:  # the `really` of "really is a problem"
        return
    own_phrase = _POSSESSOR[token.label] and NOUN[token.tag]  # "the boy 's book"
    if not own_phrase:
        phrase[_LENGTH] = max(phrase[_LENGTH], token.head - at + phrases[at, _LENGTH])
    kind = token.determiner
    if _POSSESSOR[token.label]:
        kind = Determiner.POSSESSIVE.value
    elif _NUMERAL[token.label] and not kind:
        kind = Determiner.NUMERAL.value
    if _DETERMINER[token.label] or (_POSSESSOR[token.label] and not own_phrase):
        phrase[_ARTICLE] = token.head - at
    if kind or _DETERMINER[token.label]:
        phrase[_KIND] = max(phrase[_KIND], kind or Determiner.SOME.value)
        phrase[_WORDS] = mix(phrase[_WORDS], token.word if token.determiner else kind)
    elif (
        _SUPERLATIVE[token.tag]
        or (phrases[at, _LENGTH] and _SUPERLATIVE[tokens[at - 1].tag])
        or token.word in _SINGLING_OUT
    ):
        phrase[_BEFORE] = Before.SUPERLATIVE.value
    else:
        before = Before.NOUN.value if _COMPOUND[token.label] else Before.ADJECTIVE.value
        phrase[_BEFORE] = max(phrase[_BEFORE], before)


@helper
def _describe(tokens: np.ndarray, at: int, place: int, phrase: np.ndarray, row: np.ndarray) -> None:
    """Fill the `row` of the token that has this `place` in the phrase of the noun `at`."""
    noun = tokens[at]
    is_head = place >= Place.FIRST_AND_HEAD.value
    is_preposition = place == Place.PREPOSITION.value
    row[Cue.DETERMINER.value] = is_head * DETERMINERS + max(phrase[_KIND], Determiner.NONE.value)
    row[Cue.DETERMINER_WORDS.value] = mix(phrase[_WORDS], place)
    row[Cue.MODIFIERS.value] = 1 + phrase[_BEFORE] * AFTERS + phrase[_AFTER]
    row[Cue.NOUN_WORD.value] = mix(noun.word, place)
    row[Cue.NOUN_PLACE.value] = place * HEADS + _HEAD_KIND[noun.tag]
    first = tokens[noun.head] if CONJUNCT[noun.label] else noun
    preposition = 1 if is_preposition else tokens[first.marker].word
    governor = tokens[first.first_verb if first.first_verb >= 0 else first.head]
    if governor.tag:
        row[Cue.GOVERNOR.value] = governor_code(governor.lemma, preposition, first.head - at)
