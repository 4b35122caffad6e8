"""Synthetic errors whose cue is several words away, of which learner corpora have few."""

from collections.abc import Iterator, Sequence
from random import Random

from decoder.edits import Edit, apply_edits
from decoder.lexicon import Lexicon
from gec.corpora.pair import Pair

_PAIRS = [("is", "are"), ("was", "were"), ("has", "have"), ("does", "do")]
_OTHER_NUMBER = dict(_PAIRS) | {plural: singular for singular, plural in _PAIRS}
_NOT_NOUNS = {
    *("i", "you", "he", "she", "it", "we", "they", "to", "not", "n't"),
    *("will", "would", "can", "could", "may", "might", "must", "should"),
}
_QUANTIFIERS = {
    *("many", "several", "these", "those", "both", "few", "various"),
    *("two", "three", "four", "five"),
}
_CONFUSED = {"VBG": ("VB", "VBZ"), "VBD": ("VB", "VBZ", "VBG"), "VBZ": ("VB", "VBG")}
_DISTANCE = 4


def with_distant_error(tokens: tuple[str, ...], lexicon: Lexicon, random: Random) -> Pair | None:
    """A correct sentence given one such error, if it has a place for one."""
    if not (error := distant_error(tokens, lexicon, random)):
        return None
    mend = error._replace(replacement=tokens[error.start_token : error.end_token])
    return Pair(apply_edits(tokens, [error]), tokens, (mend,))


def distant_error(tokens: Sequence[str], lexicon: Lexicon, random: Random) -> Edit | None:
    """An edit that breaks agreement, tense, number or parallel form, where there is one."""
    kinds = [
        found
        for rule in (_agreement, _number, _repeated_form)
        if (found := list(rule(tokens, lexicon)))
    ]
    if not kinds:
        return None
    position, word = random.choice(random.choice(kinds))
    return Edit(position, position + 1, (word,))


def _agreement(tokens: Sequence[str], lexicon: Lexicon) -> Iterator[tuple[int, str]]:
    """`The price of the tickets is` → `are`."""
    for i in range(_DISTANCE, len(tokens)):
        if tokens[i - 1].lower() in _NOT_NOUNS:
            continue
        if tokens[i] in _OTHER_NUMBER:
            yield i, _OTHER_NUMBER[tokens[i]]
        elif _tags(tokens[i], lexicon) == {"VBZ"}:
            yield from ((i, form) for form in _forms(tokens[i], ("VB",), lexicon))
        elif _tags(tokens[i], lexicon) == {"VB", "VBP"}:
            yield from ((i, form) for form in _forms(tokens[i], ("VBZ",), lexicon))


def _number(tokens: Sequence[str], lexicon: Lexicon) -> Iterator[tuple[int, str]]:
    """`several rather old houses` → `house`."""
    for i in range(2, len(tokens)):
        cues = _QUANTIFIERS.intersection(map(str.lower, tokens[max(0, i - 5) : i - 1]))
        if cues and "NNS" in _tags(tokens[i], lexicon):
            yield from ((i, form) for form in _forms(tokens[i], ("NN",), lexicon))


def _repeated_form(tokens: Sequence[str], lexicon: Lexicon) -> Iterator[tuple[int, str]]:
    """`She opened the door and left` → `leaves`; `reading books or swimming` → `swim`."""
    tags = [_tags(token, lexicon) for token in tokens]
    for i in range(_DISTANCE, len(tokens)):
        linked = tokens[i - 1] in ("and", "or", "but", "then", ",")
        after_subject = tokens[i - 1] in ("I", "he", "she", "we", "they")
        for tag, wrong in _CONFUSED.items():
            placed = linked or (after_subject and tag == "VBD")
            if placed and tag in tags[i] and any(tag in earlier for earlier in tags[: i - 2]):
                yield from ((i, form) for form in _forms(tokens[i], wrong, lexicon))


def _tags(word: str, lexicon: Lexicon) -> set[str]:
    return {tag for _, tag in lexicon.analyses(word)}


def _forms(word: str, tags: Sequence[str], lexicon: Lexicon) -> list[str]:
    lemma = lexicon.analyses(word)[0][0]
    return [form for form, tag in lexicon.forms(lemma) if tag in tags and form != word]
