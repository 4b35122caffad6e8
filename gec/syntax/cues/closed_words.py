"""The function words and time words that the cues tell apart."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from gec.syntax.cues.columns import Auxiliary, Determiner, Subject, Time
from gec.syntax.vocabulary import word_key

# Words that make a time expression only together: a unit, and what stands before it.
Calendar = IntEnum("Calendar", "UNIT LAST NEXT EVERY FOR")

_CLASSES: dict[str, Mapping[int, str]] = {
    "pronoun": {
        Subject.FIRST_PERSON: "i",
        Subject.PLURAL_PRONOUN: "we you they these those both many several few others",
        Subject.SINGULAR_PRONOUN: """he she it this that one each either neither another much
            everyone everybody everything someone somebody something anyone anybody anything
            nobody nothing""",
        Subject.PLURAL: "people police children men women",
        Subject.UNCLEAR: "who which what all some any most more none",
    },
    "determiner": {
        Determiner.THE: "the",
        Determiner.SOME: "some any no all most more other enough such",
        Determiner.A: "a an",
        Determiner.THIS: "this that",
        Determiner.THESE: "these those",
        Determiner.EACH: "each every another either neither",
        Determiner.MUCH: "much less",
        Determiner.MANY: "many several few fewer both various numerous",
        Determiner.ONE: "one 1",
    },
    "partitive": {
        Determiner.ONE_OF: """one each either neither many several few both number couple
            hundreds thousands millions dozens group variety range series pair""",
        Determiner.AMOUNT_OF: """lot lots plenty most some all any none half majority rest
            percent % part""",
        Determiner.KIND_OF: "kind kinds type types sort sorts piece pieces amount",
    },
    "auxiliary": {
        Auxiliary.BE: "be am is are was were been being 'm 're 's",
        Auxiliary.HAVE: "have has had having 've",
        Auxiliary.DO: "do does did",
        Auxiliary.GET: "get gets got getting gotten",
        Auxiliary.WILL: "will wo 'll shall",
        Auxiliary.WOULD: "would could 'd",
        Auxiliary.MODAL: "can ca may might must should ought",
        Auxiliary.TO: "to",
    },
    "time": {
        Time.THEN: "then once suddenly later finally",
        Time.HABIT: "always usually often sometimes normally generally everyday",
        Time.NOW: "now nowadays today currently",
        Time.SO_FAR: "already yet ever never recently lately",
        Time.FUTURE: "tomorrow soon tonight future",
        Time.YEAR: " ".join(map(str, range(1500, 2100))),
        Time.PAST: "yesterday ago",
        Time.SINCE: "since",
    },
    "calendar": {
        Calendar.UNIT: """time while ages minute minutes hour hours day days week weeks weekend
            month months year years decade decades century centuries morning afternoon evening
            night spring summer autumn winter term semester holiday christmas monday tuesday
            wednesday thursday friday saturday sunday january february march april may june july
            august september october november december""",
        Calendar.LAST: "last",
        Calendar.NEXT: "next",
        Calendar.EVERY: "every each",
        Calendar.FOR: "for",
    },
}
WORD_CLASSES = tuple(_CLASSES)


def _tabulate() -> tuple[np.ndarray, np.ndarray]:
    rows = {1 << 31: [0] * len(_CLASSES)}  # above every key, for all other words
    for column, classes in enumerate(_CLASSES.values()):
        for code, words in classes.items():
            for word in words.split():
                rows.setdefault(word_key(word), [0] * len(_CLASSES))[column] = code
    keys = sorted(rows)
    return np.array(keys, np.int64), np.array([rows[key] for key in keys], np.int8)


_KEYS, _TABLE = _tabulate()


def word_classes(words: np.ndarray) -> np.ndarray:
    """For each word key, its code in each of `WORD_CLASSES`, or zero."""
    rows = _KEYS.searchsorted(words)
    return _TABLE[np.where(_KEYS[rows] == words, rows, -1)]
