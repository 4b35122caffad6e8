"""Telling English, however faulty, from other languages.

Text is English unless there is clear evidence against it: another script, or more of one other
language's commonest words and accented letters than of English's. Unknown words are no evidence,
since learners misspell and names come from anywhere.
"""

import re
from collections import Counter

from gec.text.common_words import ENGLISH, OTHER_LANGUAGES

_LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
_WORD = re.compile(rf"[{_LATIN}]+")
_OTHER_SCRIPT = re.compile(rf"[^\W\d_{_LATIN}ªºµʰ-˿ﬀ-ﬆＡ-ｚ](?:[^\W\d_{_LATIN}]|[\u0900-\u0eff])*")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_ENGLISH_ENDING = re.compile(r"['’](?:s|t|d|m|ll|re|ve)\b")
_LETTERS_PER_UNSPACED_WORD = 2.5
_WORDS_PER_CLUE = 7

_LANGUAGES_OF: dict[str, list[str]] = {}
for _language, _words in OTHER_LANGUAGES.items():
    for _word in _words:
        _LANGUAGES_OF.setdefault(_word, []).append(_language)
_FOREIGN = _LANGUAGES_OF.keys() - ENGLISH
_ONLY_ENGLISH = ENGLISH - _LANGUAGES_OF.keys()


def is_english(text: str) -> bool:
    """Say whether a sentence or paragraph, raw or tokenised, may be treated as English."""
    if text.isascii() and _FOREIGN.isdisjoint(_WORD.findall(text.lower())):
        return True
    words = _WORD.findall(_ENGLISH_ENDING.sub("", text))
    return not (_in_other_script(text, words) or _in_other_latin_language(words))


def _in_other_script(text: str, latin: list[str]) -> bool:
    other = sum(
        max(1, len(run) / _LETTERS_PER_UNSPACED_WORD) if _UNSPACED.match(run) else 1
        for run in _OTHER_SCRIPT.findall(text)
    )
    if not other:
        return False
    # Latin words in another script are mostly names; common English words are not.
    common = sum(word.lower() in ENGLISH for word in latin)
    return other > 2 * common + (len(latin) - common) / 2


def _in_other_latin_language(words: list[str]) -> bool:
    # A capital inside a sentence marks a name, unless everything is in capitals.
    plain = [word.lower() for at, word in enumerate(words) if not (at and word.istitle())]
    clues = {word for word in plain if word in _FOREIGN or not word.isascii()}
    if len(clues) * _WORDS_PER_CLUE < len(plain) or not clues:
        return False
    votes = Counter(language for word in plain for language in _LANGUAGES_OF.get(word, ()))
    accented = sum(word not in _FOREIGN for word in clues)
    suspects = (language for word in clues for language in _LANGUAGES_OF.get(word, ()))
    foreign = max((votes[language] for language in suspects), default=0) + accented
    english = sum(word in ENGLISH for word in plain)
    only_english = sum(word.lower() in _ONLY_ENGLISH for word in words)
    if len(clues) == 1:
        return foreign > english + 1 and not only_english
    return foreign > max(english + only_english, 1)
