"""A record for each token with links to its dependents, and the cues that follow straight from it.

Links are positions. A missing one is -1, which reaches a blank record after the last token, so
links can be chained without checks.
"""

import numpy as np

from decoder.hashing import mix
from gec.syntax.cues.closed_words import WORD_CLASSES, word_classes
from gec.syntax.cues.columns import TAG_COUNT, Auxiliary, Cue
from gec.syntax.parser import Parse
from gec.syntax.tagset import LABELS, label_set, tag_set
from lm.jit import helper, kernel, records

VERB = tag_set("VB VBP VBZ VBD VBG VBN MD")
NOUN = tag_set("NN NNS NNP NNPS")
CONJUNCT = label_set("conj")
_CONJ = LABELS.index("conj")
_SUBJECT = label_set("nsubj csubj")
_AUXILIARY = label_set("aux cop")
_MARKER = label_set("case mark")
_ADVERB = label_set("advmod")
_COORDINATOR = label_set("cc")
_GOVERNED = label_set("xcomp ccomp advcl acl csubj")
_WH_ADVERB = tag_set("WRB")
_POSSESSIVE = tag_set("POS")

_LINKS = (
    "subject",
    "marker",  # its preposition, subordinator or `to`
    "coordinator",
    "conjunct",  # the first word that is coordinated with this one and follows it
    "predicate",  # for a member of a verb group, the group's head
    "first_verb",  # for that head, the verb that carries the tense
    "last_verb",
    "previous_verb",  # within the group
    "next_verb",
)
_GIVEN = ("tag", "head", "label", "word", "lemma", *WORD_CLASSES)


def link_tokens(parse: Parse) -> np.ndarray:
    """The records of a parse's tokens, and then the blank one."""
    tokens = records(len(parse.tags) + 1, **dict.fromkeys((*_LINKS, *_GIVEN), np.int64))
    for name in (*_LINKS, "head"):
        tokens[name] = -1
    columns = (parse.tags, parse.heads, parse.labels, parse.words, parse.lemmas)
    for name, column in zip(_GIVEN, (*columns, *word_classes(parse.words).T), strict=True):
        tokens[name][:-1] = column
    _link(tokens)
    return tokens


@kernel
def _link(tokens: np.ndarray) -> None:
    for at in range(len(tokens) - 1):
        token = tokens[at]
        head = tokens[token.head]
        if _AUXILIARY[token.label] or VERB[token.tag]:
            token.predicate = token.head if _AUXILIARY[token.label] else at
            predicate = tokens[token.predicate]
            token.previous_verb = predicate.last_verb
            predicate.last_verb = at
            if token.previous_verb < 0:
                predicate.first_verb = at
            else:
                tokens[token.previous_verb].next_verb = at
        elif _ADVERB[token.label] and at < token.head and VERB[head.tag]:
            token.predicate = token.head
        if _SUBJECT[token.label] and 0 <= head.subject < head.coordinator:
            # Misled by a singular verb, the parser may read "A and B is" as having two subjects.
            token.head, token.label, token.coordinator = head.subject, _CONJ, head.coordinator
            tokens[head.subject].conjunct, head.coordinator = at, -1
        elif _SUBJECT[token.label] and (head.subject < 0 or at < token.head):
            head.subject = at
        elif _COORDINATOR[token.label]:
            head.coordinator = at
        elif CONJUNCT[token.label] and head.conjunct < 0:
            head.conjunct = at
        elif (_MARKER[token.label] and not _POSSESSIVE[token.tag]) or (
            _ADVERB[token.label] and _WH_ADVERB[token.tag]
        ):
            head.marker = at


@kernel
def add_relation_cues(tokens: np.ndarray, codes: np.ndarray) -> None:
    """Write the cues about heads, conjuncts and auxiliaries."""
    for at in range(len(codes)):
        token = tokens[at]
        head = tokens[token.head]
        codes[at, Cue.LABEL.value] = token.label
        codes[at, Cue.HEAD_TAG.value] = head.tag
        codes[at, Cue.HEAD_WORD.value] = mix(token.label, head.lemma)
        if token.predicate >= 0:
            _add_auxiliaries(tokens, at, codes)
            codes[at, Cue.CONJUNCT.value] = _verb_conjunct(tokens, at)
        elif NOUN[token.tag]:
            other = token.head if CONJUNCT[token.label] else token.conjunct
            codes[at, Cue.CONJUNCT.value] = tokens[other].tag
        clause = tokens[token.head if _MARKER[token.label] else token.predicate]
        if _GOVERNED[clause.label]:
            # A marker's own word is left out, and a verb's own form, since they may be the error.
            link = clause.tag if _MARKER[token.label] else tokens[clause.marker].word
            codes[at, Cue.GOVERNOR.value] = governor_code(
                tokens[clause.head].lemma, link, clause.head - at
            )


@helper
def governor_code(lemma: int, link: int, offset: int) -> int:
    """One code for objects and clauses, since the `swim` of "enjoy swim" may be read as either."""
    return mix(lemma, 2 * link + (offset < 0))


@helper
def _add_auxiliaries(tokens: np.ndarray, at: int, codes: np.ndarray) -> None:
    token = tokens[at]
    predicate = tokens[token.predicate]
    previous = token.previous_verb
    if not VERB[token.tag] and predicate.first_verb < at:  # an adverb inside the chain
        previous = predicate.previous_verb
    marker = tokens[predicate.marker]
    if previous >= 0:
        kind = tokens[previous].auxiliary or Auxiliary.MODAL.value
    elif marker.auxiliary == Auxiliary.TO.value:
        kind = Auxiliary.TO.value
    elif marker.tag and predicate.subject < 0:
        kind = Auxiliary.PREPOSITION.value
    else:
        kind = Auxiliary.NONE.value
    following = token.next_verb if token.next_verb >= 0 else token.predicate
    next_tag = tokens[following].tag if following != at else 0
    chain = mix(kind, next_tag)
    if kind == Auxiliary.PREPOSITION.value:
        chain = mix(chain, marker.word)
    for _ in range(3):
        chain = mix(chain, tokens[previous].word)
        previous = tokens[previous].previous_verb
    codes[at, Cue.AUXILIARY.value] = kind
    codes[at, Cue.AUXILIARIES.value] = chain
    codes[at, Cue.NEXT_VERB.value] = next_tag


@helper
def _verb_conjunct(tokens: np.ndarray, at: int) -> int:
    """The tag to be parallel with: after a shared subject, after a new one, or further on."""
    predicate = tokens[tokens[at].predicate]
    if not CONJUNCT[predicate.label]:
        later = tokens[predicate.conjunct]
        if later.first_verb < 0 or later.subject >= 0 or at != predicate.last_verb:
            return 0
        return 2 * TAG_COUNT + tokens[later.first_verb].tag
    earlier = tokens[predicate.head]
    if earlier.first_verb < 0 or at > predicate.first_verb:
        return 0
    if predicate.subject >= 0:
        return TAG_COUNT + tokens[earlier.first_verb].tag
    bare = predicate.first_verb == predicate.last_verb
    return tokens[earlier.last_verb if bare else earlier.first_verb].tag
