"""Synthetic errors whose cue is several words away, of which learner corpora have few."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from decoder.edits import Edit, apply_edits
from decoder.lexicon import Lexicon
from gec.corpora.pair import Pair
from gec.syntax import LABELS, TAGS, Parser

_PAIRS = [("is", "are"), ("was", "were"), ("has", "have"), ("does", "do")]
_OTHER_NUMBER = dict(_PAIRS) | {plural: singular for singular, plural in _PAIRS}
_PRESENT = {"was": "is", "were": "are", "could": "can", "would": "will"}
_PRONOUNS = frozenset("i you he she it we they".split())
_LIKE_PLURALS = frozenset("i you we they".split())
_SEVERAL = frozenset("many several these those both few various numerous".split())
_SINGLE = frozenset("a an another each every one this".split())
_PAST_TIME = frozenset("yesterday ago last".split())
_CONFUSED = {"VB": ("VBG", "VBZ"), "VBP": ("VBG",), "VBG": ("VB",), "VBZ": ("VB", "VBG")}
_CONFUSED["VBD"] = ("VB", "VBG")


class _Word(NamedTuple):
    text: str
    tag: str
    head: int
    label: str


_Errors = Iterator[tuple[int, str]]


class DistantErrors:
    """Breaks agreement, tense, number or parallel form in correct sentences."""

    def __init__(self, parser: Parser, lexicon: Lexicon) -> None:
        self._parser = parser
        self._lexicon = lexicon

    def __call__(self, tokens: tuple[str, ...], random: Random) -> Pair | None:
        """The sentence with one such error, if it has a place for one."""
        parse = self._parser.parse([tokens])
        tags, labels = (TAGS[tag] for tag in parse.tags), (LABELS[x] for x in parse.labels)
        words = list(map(_Word, map(str.lower, tokens), tags, parse.heads.tolist(), labels))
        rules = self._agreement, self._tense, self._number, self._parallel
        kinds = [[(i, new) for i, new in rule(words) if tokens[i].islower()] for rule in rules]
        if not any(kinds):
            return None
        i, new = random.choice(random.choice([found for found in kinds if found]))
        wrong = apply_edits(tokens, [Edit(i, i + 1, (new,))])
        return Pair(wrong, tokens, (Edit(i, i + 1, (tokens[i],)),))

    def _agreement(self, words: Sequence[_Word]) -> _Errors:
        """`The price of the tickets is` → `are`."""
        for i, word in enumerate(words):
            finite = word.tag in ("VBZ", "VBP") or word.text in ("was", "were")
            if i < 3 or not finite or words[i - 1].text in _PRONOUNS or word.label == "conj":
                continue
            if word.text in _OTHER_NUMBER:
                yield i, _OTHER_NUMBER[word.text]
            else:
                yield from self._forms(words, i, "VB" if word.tag == "VBZ" else "VBZ")

    def _tense(self, words: Sequence[_Word]) -> _Errors:
        """`Last year my parents opened a shop` → `open`, in agreement with the subject."""
        past = [i for i, word in enumerate(words) if word.tag == "VBD"]
        dated = any(w.text in _PAST_TIME or (w.text.isdigit() and len(w.text) == 4) for w in words)
        for i in past if dated or len(past) > 1 else ():
            subject = _subject(words, i)
            if words[i].text in _PRESENT:
                speaker = subject and subject.text == "i" and words[i].text == "was"
                yield i, "am" if speaker else _PRESENT[words[i].text]
            elif subject:
                plural = subject.tag in ("NNS", "NNPS") or subject.text in _LIKE_PLURALS
                yield from self._forms(words, i, "VB" if plural else "VBZ")

    def _number(self, words: Sequence[_Word]) -> _Errors:
        """`several rather old houses` → `house`; `a very old house` → `houses`."""
        for i, word in enumerate(words):
            noun = words[word.head]
            if word.head >= i + 2 and noun.tag == "NN" and word.text in _SINGLE:
                yield from self._forms(words, word.head, "NNS")
            counted = word.text in _SEVERAL or word.tag == "CD"
            one_of = word.text == "of" and i and words[i - 1].text == "one"
            if word.head >= i + 2 and noun.tag == "NNS" and (counted or one_of):
                yield from self._forms(words, word.head, "NN")

    def _parallel(self, words: Sequence[_Word]) -> _Errors:
        """`reading books or swimming` → `swim`."""
        for i, word in enumerate(words):
            if word.label == "conj" and word.tag == words[word.head].tag:
                for tag in _CONFUSED.get(word.tag, ()):
                    yield from self._forms(words, i, tag)

    def _forms(self, words: Sequence[_Word], i: int, wanted: str) -> _Errors:
        text, own = words[i][:2]
        for lemma, tag in self._lexicon.analyses(text):
            if tag[:2] == own[:2] and lemma != "be":
                forms = self._lexicon.forms(lemma)
                yield from ((i, form) for form, tag in forms if tag == wanted and form != text)
                return


def _subject(words: Sequence[_Word], verb: int) -> _Word | None:
    """An auxiliary, or a verb after `and`, shares the subject of its head."""
    clauses = verb, words[verb].head if words[verb].label in ("aux", "cop", "conj") else verb
    subjects = (w for clause in clauses for w in words if w.head == clause and w.label == "nsubj")
    return next(subjects, None)
