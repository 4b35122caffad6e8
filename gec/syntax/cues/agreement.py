"""Cues about subjects and their verbs, however far apart they are."""

import numpy as np

from gec.syntax.cues.columns import (
    DETERMINERS,
    ROUTES,
    VERDICTS,
    Auxiliary,
    Cue,
    Determiner,
    Route,
    Subject,
    Verdict,
)
from gec.syntax.cues.nouns import NOUN_MODIFIER, OF
from gec.syntax.cues.relations import CONJUNCT, NOUN, VERB
from gec.syntax.tagset import label_set, tag_set
from gec.syntax.vocabulary import word_key
from lm.jit import compiled, helper

_AND, _NUMBER, _WAS, _WERE, _AM, _ARE = map(word_key, ("and", "number", "was", "were", "am", "are"))
_RELATIVE = label_set("acl:relcl")
_CLAUSAL = label_set("csubj")
_WH = tag_set("WP WDT")
_PLURAL = tag_set("NNS NNPS CD")
_NAME = tag_set("NNP")
_THIRD_PERSON = tag_set("VBZ")
_UNTENSED = tag_set("VB VBG VBN")
_BASE = tag_set("VB VBP")
_WANTS_SINGULAR = np.isin(
    np.arange(len(Subject) + 1),
    [
        Subject.SINGULAR_PRONOUN,
        Subject.SINGULAR,
        Subject.NAME,
        Subject.CLAUSE,
        Subject.PART_OF_SINGULAR,
    ],
)
_NEAR = 3
_HAS_A = DETERMINERS + Determiner.A


@compiled
def add_agreement(tokens: np.ndarray, starts: np.ndarray, codes: np.ndarray) -> None:
    """Write the cues about subjects. Those about nouns and auxiliaries must be there already."""
    kinds = np.zeros(len(tokens), np.int64)
    _subject_kinds(tokens, codes, kinds)
    for at in range(len(codes)):
        token = tokens[at]
        head = token.predicate if token.predicate >= 0 else at
        verb = tokens[head].first_verb
        if verb < 0:
            continue
        subject, route = _find_subject(tokens, head)
        if verb < at and token.predicate >= 0:
            codes[at, Cue.SUBJECT.value] = Subject.BEHIND_AUXILIARY.value
            continue
        codes[at, Cue.SUBJECT.value] = kinds[subject]
        codes[at, Cue.SUBJECT_WORD.value] = tokens[subject].word
        infinitive = codes[at, Cue.AUXILIARY.value] == Auxiliary.TO.value
        if at == verb and subject >= 0 and not infinitive:
            code = route * VERDICTS + _verdict(tokens, verb, kinds[subject])
            codes[at, Cue.AGREEMENT.value] = code
            if not VERB[tokens[subject].tag] and not codes[subject, Cue.AGREEMENT.value]:
                codes[subject, Cue.AGREEMENT.value] = ROUTES * VERDICTS + code
    for sentence in range(len(starts) - 1):
        stranded = 0
        for at in range(starts[sentence], starts[sentence + 1]):
            codes[at, Cue.STRANDED_SUBJECT.value] = stranded
            if tokens[at].head < 0 and tokens[at].first_verb < 0:
                stranded = kinds[at]


@helper
def _subject_kinds(tokens: np.ndarray, codes: np.ndarray, kinds: np.ndarray) -> None:
    """Write the kind of `Subject` that each token's phrase would be."""
    kinds[-1] = Subject.MISSING.value
    for at in range(len(tokens) - 1):
        token = tokens[at]
        if VERB[token.tag] or _CLAUSAL[token.label]:
            kinds[at] = Subject.CLAUSE.value
        elif token.pronoun:
            kinds[at] = token.pronoun
        elif _PLURAL[token.tag]:
            kinds[at] = Subject.PLURAL.value
        elif NOUN[token.tag]:
            kinds[at] = Subject.NAME.value if _NAME[token.tag] else Subject.SINGULAR.value
        else:
            kinds[at] = Subject.UNCLEAR.value
        if not 0 <= token.head < at:
            continue
        head = tokens[token.head]
        if CONJUNCT[token.label] and tokens[token.coordinator].word == _AND:
            if token.subject < 0 and VERB[token.tag] == VERB[head.tag]:
                kinds[token.head] = Subject.JOINED.value
        elif NOUN_MODIFIER[token.label] and tokens[token.marker].word == OF:
            # "A lot of" and "a number of" take the number of what follows; "the number of" never.
            counted = head.word == _NUMBER and codes[token.head, Cue.DETERMINER.value] == _HAS_A
            if counted or head.partitive == Determiner.AMOUNT_OF.value:
                singular = _WANTS_SINGULAR[kinds[at]]
                kinds[token.head] = (
                    Subject.PART_OF_SINGULAR.value if singular else Subject.PART_OF_PLURAL.value
                )


@helper
def _find_subject(tokens: np.ndarray, head: int) -> tuple[int, int]:
    """The word that the predicate at `head` should agree with, or -1, and the `Route` to it."""
    predicate = tokens[head]
    shared = predicate.subject < 0 and CONJUNCT[predicate.label]
    if shared:
        earlier = tokens[predicate.head]
        bare = predicate.first_verb == head and _UNTENSED[predicate.tag]
        if bare and earlier.first_verb != earlier.last_verb:
            return -1, Route.SHARED.value  # "He can sing and dance": the auxiliary is shared too.
        predicate = earlier
    subject = predicate.subject
    if _RELATIVE[predicate.label] and (subject < 0 or _WH[tokens[subject].tag]):
        return predicate.head, Route.RELATIVE.value
    distance = predicate.first_verb - subject
    if shared:
        return subject, Route.SHARED.value
    if distance < 0:
        return subject, Route.INVERTED.value
    if distance == 1:
        return subject, Route.ADJACENT.value
    return subject, Route.NEAR.value if distance <= _NEAR else Route.FAR.value


@helper
def _verdict(tokens: np.ndarray, at: int, kind: int) -> int:
    verb = tokens[at]
    singular_verb = _THIRD_PERSON[verb.tag] or verb.word == _WAS
    if kind == Subject.UNCLEAR.value or not (
        singular_verb or _BASE[verb.tag] or verb.word == _WERE
    ):
        return Verdict.UNMARKED.value
    singular = _WANTS_SINGULAR[kind]
    if kind == Subject.FIRST_PERSON.value:
        singular = verb.word in (_WAS, _WERE, _ARE)
    elif verb.word == _AM:
        singular_verb = not singular
    if singular == singular_verb:
        return Verdict.AGREES.value
    return Verdict.SINGULAR_SUBJECT.value if singular else Verdict.PLURAL_SUBJECT.value
