"""Cues about tense: the other verbs of the sentence, subordinators and time expressions."""

import numpy as np

from decoder.hashing import mix
from gec.syntax.cues.closed_words import Calendar
from gec.syntax.cues.columns import Auxiliary, Cue, Tense, Time
from gec.syntax.cues.relations import CONJUNCT
from gec.syntax.tagset import label_set, tag_set
from lm.jit import compiled, helper

_MODAL = tag_set("MD")
_PAST = tag_set("VBD")
_PRESENT = tag_set("VBP VBZ")
_BASE = tag_set("VB")
_ADVERBIAL = label_set("advcl")
_MAX_CLIMB = 8  # keeps the work linear in a very deep tree

# What is gathered about each clause, at its head.
_TENSE, _TIME, _SUBORDINATE, _PREVIOUS, _NEXT = range(5)


@compiled
def add_tense_cues(tokens: np.ndarray, starts: np.ndarray, codes: np.ndarray) -> None:
    """Write the cues about tense for each member of a verb group."""
    clauses = np.zeros((len(tokens), _NEXT + 1), np.int64)
    for at in range(len(codes)):
        clauses[at, _TENSE] = _tense(tokens, at)
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        sentence_time = _gather(tokens, start, end, clauses)
        for at in range(start, end):
            head = tokens[at].predicate
            if head < 0:
                continue
            predicate, clause, row = tokens[head], clauses[head], codes[at]
            above = clauses[_finite_clause(tokens, predicate.head, clauses)]
            time = clause[_TIME] or (above[_TIME] if CONJUNCT[predicate.label] else 0)
            row[Cue.GOVERNING_TENSE.value] = above[_TENSE] or Tense.NONE.value
            row[Cue.PREVIOUS_TENSE.value] = clause[_PREVIOUS]
            row[Cue.NEXT_TENSE.value] = clause[_NEXT]
            row[Cue.SUBORDINATE_CLAUSE.value] = clause[_SUBORDINATE]
            row[Cue.CLAUSE_TIME.value] = time or Time.NONE.value
            row[Cue.SENTENCE_TIME.value] = sentence_time
            if predicate.marker >= 0:
                row[Cue.SUBORDINATOR.value] = mix(tokens[predicate.marker].word, above[_TENSE])


@helper
def _gather(tokens: np.ndarray, start: int, end: int, clauses: np.ndarray) -> int:
    """Fill in `clauses` for one sentence, and return its `Time`."""
    sentence_time = Time.NONE.value
    previous = following = Tense.NONE.value
    for at in range(start, end):
        token, mirrored = tokens[at], start + end - 1 - at
        clauses[at, _PREVIOUS], clauses[mirrored, _NEXT] = previous, following
        previous = clauses[at, _TENSE] or previous
        following = clauses[mirrored, _TENSE] or following
        if _ADVERBIAL[token.label] and token.head >= 0 and clauses[at, _TENSE]:
            marker = tokens[token.marker].word
            clauses[token.head, _SUBORDINATE] = mix(marker, clauses[at, _TENSE])
        time = _time(tokens, at, start)
        if time:
            sentence_time = max(sentence_time, time)
            # "Since we met" dates the clause above its own.
            inside = tokens[token.head].head if time == Time.SINCE.value else token.head
            owner = _finite_clause(tokens, inside, clauses)
            if owner >= 0:
                clauses[owner, _TIME] = max(clauses[owner, _TIME], time)
    return sentence_time


@helper
def _finite_clause(tokens: np.ndarray, at: int, clauses: np.ndarray) -> int:
    """The head of the nearest clause with a tense, at or above the token, or -1."""
    for _ in range(_MAX_CLIMB):
        if at < 0 or clauses[at, _TENSE]:
            return at
        at = tokens[at].head
    return -1


@helper
def _tense(tokens: np.ndarray, head: int) -> int:
    """The `Tense` of the clause that the token heads, or zero."""
    predicate = tokens[head]
    verb = tokens[predicate.first_verb]
    perfect = verb.auxiliary == Auxiliary.HAVE.value and verb.next_verb >= 0
    if _MODAL[verb.tag]:
        if verb.auxiliary == Auxiliary.WILL.value:
            return Tense.WILL.value
        return Tense.WOULD.value if verb.auxiliary == Auxiliary.WOULD.value else Tense.MODAL.value
    if _PAST[verb.tag]:
        return Tense.PAST_PERFECT.value if perfect else Tense.PAST.value
    if _PRESENT[verb.tag] or (_BASE[verb.tag] and predicate.subject >= 0):
        return Tense.PRESENT_PERFECT.value if perfect else Tense.PRESENT.value
    return 0


@helper
def _time(tokens: np.ndarray, at: int, start: int) -> int:
    """The `Time` of the expression that ends at the token, or zero."""
    token = tokens[at]
    if token.calendar != Calendar.UNIT.value:
        return token.time
    if tokens[token.marker].calendar == Calendar.FOR.value:
        return Time.DURATION.value
    before = tokens[at - 1].calendar if at > start else 0
    if before == Calendar.LAST.value:
        return Time.PAST.value
    if before == Calendar.NEXT.value:
        return Time.FUTURE.value
    return Time.HABIT.value if before == Calendar.EVERY.value else 0
