"""The cues, and the meaning of the small codes.

A *verb group* is a verb or other predicate's auxiliaries and copula, the verb itself, and the
adverbs before it. A phrase's *key tokens* are its preposition, determiner, first token and head.
"""

from enum import IntEnum
from typing import Any, cast

from gec.syntax.tagset import LABELS, TAGS

Subject = IntEnum(
    "Subject",
    "MISSING FIRST_PERSON PLURAL_PRONOUN SINGULAR_PRONOUN SINGULAR PLURAL NAME JOINED CLAUSE "
    "PART_OF_SINGULAR PART_OF_PLURAL UNCLEAR BEHIND_AUXILIARY",
)
Route = IntEnum("Route", "ADJACENT NEAR FAR INVERTED RELATIVE SHARED", start=0)
Verdict = IntEnum("Verdict", "AGREES SINGULAR_SUBJECT PLURAL_SUBJECT UNMARKED")
Auxiliary = IntEnum("Auxiliary", "NONE BE HAVE DO GET WILL WOULD MODAL TO PREPOSITION")
Tense = IntEnum("Tense", "NONE PRESENT PAST PRESENT_PERFECT PAST_PERFECT WILL WOULD MODAL")
# Where a clause has several time expressions, the last in this list counts.
Time = IntEnum("Time", "NONE THEN HABIT NOW SO_FAR DURATION FUTURE YEAR PAST SINCE")
Determiner = IntEnum(
    "Determiner",
    "NONE THE POSSESSIVE SOME A THIS THESE EACH MUCH MANY ONE NUMERAL ONE_OF AMOUNT_OF KIND_OF",
)
Before = IntEnum("Before", "NOTHING NOUN ADJECTIVE SUPERLATIVE", start=0)
After = IntEnum("After", "NOTHING OTHER PREPOSITION RELATIVE OF", start=0)
Place = IntEnum("Place", "PREPOSITION DETERMINER FIRST FIRST_AND_HEAD HEAD", start=0)
Head = IntEnum("Head", "OTHER SINGULAR PLURAL NAME")

VERDICTS, ROUTES, DETERMINERS, AFTERS, HEADS = map(len, (Verdict, Route, Determiner, After, Head))
TAG_COUNT = len(TAGS)

# Each cue's number of values, or None for a hash.
_SIZES = {
    # Every token: its label; its head's tag; its label with its head's lemma.
    "label": len(LABELS),
    "head_tag": TAG_COUNT,
    "head_word": None,
    # Key tokens, verb groups and `to`: the lemma that governs the phrase or clause, and how.
    "governor": None,
    # Verb groups and nouns: the tag of the coordinated word, and whether a subject is shared.
    "conjunct": 3 * TAG_COUNT,
    # Verb groups: the `Auxiliary` just before; the whole chain before; the next verb's tag.
    "auxiliary": len(Auxiliary) + 1,
    "auxiliaries": None,
    "next_verb": TAG_COUNT,
    # Verb groups and predicate nouns: the kind of `Subject`, and its head word.
    "subject": len(Subject) + 1,
    "subject_word": None,
    # Finite verbs and their subjects: the `Verdict`, the `Route` between them, and which this is.
    "agreement": 2 * ROUTES * VERDICTS + 1,
    # After a noun that was parsed as a root with no verb, which often means that a verb that does
    # not agree was taken for a noun: that noun's kind of `Subject`.
    "stranded_subject": len(Subject) + 1,
    # Verb groups: the `Tense` of the clause above, and of the finite verbs on either side.
    "governing_tense": len(Tense) + 1,
    "previous_tense": len(Tense) + 1,
    "next_tense": len(Tense) + 1,
    # Verb groups: the clause's subordinator with the tense above; those of an adverbial clause
    # below; the `Time` expression in the clause, and in the sentence.
    "subordinator": None,
    "subordinate_clause": None,
    "clause_time": len(Time) + 1,
    "sentence_time": len(Time) + 1,
    # Key tokens: the kind of `Determiner`, and whether this is the head; its words; what comes
    # `Before` and `After` the head; the head word; the token's `Place` with the kind of `Head`.
    "determiner": 2 * DETERMINERS + 1,
    "determiner_words": None,
    "modifiers": len(Before) * AFTERS + 1,
    "noun_word": None,
    "noun_place": len(Place) * HEADS + 1,
}
CUES = tuple(_SIZES)
SMALL_CUES = {name: size for name, size in _SIZES.items() if size}
Cue: Any = cast(Any, IntEnum)("Cue", list(map(str.upper, CUES)), start=0, module=__name__)
