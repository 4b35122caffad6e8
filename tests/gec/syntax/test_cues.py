import pytest

from gec.syntax import TAGS
from gec.syntax.cues import CUES, SMALL_CUES, cues
from gec.syntax.cues.columns import (
    DETERMINERS,
    HEADS,
    VERDICTS,
    Auxiliary,
    Determiner,
    Head,
    Place,
    Subject,
    Tense,
    Time,
    Verdict,
)


@pytest.fixture
def cue(parser):
    """The named cue of the token that has a star before it."""

    def read(sentence, name):
        at = [token[0] for token in sentence.split()].index("*")
        sentences = [sentence.replace("*", "").split()]
        return cues(sentences, parser.parse(sentences))[at, CUES.index(name)]

    return read


@pytest.mark.parametrize(
    ("sentence", "subject", "verdict"),
    [
        ("The colour of these walls *make me sad .", "SINGULAR", "SINGULAR_SUBJECT"),
        ("The colour of these walls *makes me sad .", "SINGULAR", "AGREES"),
        ("I know some boys who *plays chess .", "PLURAL", "PLURAL_SUBJECT"),
        ("My mother and my uncle *is doctors .", "JOINED", "PLURAL_SUBJECT"),
        ("There *is many reasons for this .", "PLURAL", "PLURAL_SUBJECT"),
        ("Learning new languages *are difficult .", "CLAUSE", "SINGULAR_SUBJECT"),
        ("A lot of students *has a job .", "PART_OF_PLURAL", "PLURAL_SUBJECT"),
        ("A number of students *have a job .", "PART_OF_PLURAL", "AGREES"),
        ("The number of students *have grown .", "SINGULAR", "SINGULAR_SUBJECT"),
        ("One of my cousins *are a nurse .", "SINGULAR_PRONOUN", "SINGULAR_SUBJECT"),
        ("She opens the door and *take the box .", "SINGULAR_PRONOUN", "SINGULAR_SUBJECT"),
        ("I *was late .", "FIRST_PERSON", "AGREES"),
        ("They *arrived late .", "PLURAL_PRONOUN", "UNMARKED"),
    ],
)
def test_agreement(cue, sentence, subject, verdict):
    assert Subject(cue(sentence, "subject")).name == subject
    assert Verdict((cue(sentence, "agreement") - 1) % VERDICTS + 1).name == verdict


@pytest.mark.parametrize(
    ("sentence", "name", "code"),
    [
        ("He can not *swims .", "subject", Subject.BEHIND_AUXILIARY),
        ("He can not *swims .", "auxiliary", Auxiliary.MODAL),
        ("We have already *eat .", "auxiliary", Auxiliary.HAVE),
        ("We *have already eaten .", "next_verb", TAGS.index("VBN")),
        ("He left without *saying goodbye .", "auxiliary", Auxiliary.PREPOSITION),
        ("I want to read books and *playing chess .", "conjunct", TAGS.index("VB")),
        ("She told me that she *is tired .", "governing_tense", Tense.PAST),
        ("I *knock and nobody answered .", "next_tense", Tense.PAST),
        ("I have finished , so I *go home .", "previous_tense", Tense.PRESENT_PERFECT),
        ("We *visit our friends in the north two years ago .", "clause_time", Time.PAST),
        ("I *live in this town for ten years .", "clause_time", Time.DURATION),
        ("I *live here since I was born .", "clause_time", Time.SINCE),
        ("I *like the book that I bought last week .", "clause_time", Time.NONE),
        ("I *like the book that I bought last week .", "sentence_time", Time.PAST),
        ("We saw several very old *house .", "determiner", DETERMINERS + Determiner.MANY),
        ("It is one of the best *film .", "determiner", DETERMINERS + Determiner.ONE_OF),
        ("She bought *very old car .", "determiner", Determiner.NONE),
        ("She bought *very old car .", "noun_place", Place.FIRST * HEADS + Head.SINGULAR),
        ("She bought *a very old cars .", "noun_place", Place.DETERMINER * HEADS + Head.PLURAL),
        ("She bought a car *.", "noun_place", 0),
    ],
)
def test_small_codes(cue, sentence, name, code):
    assert cue(sentence, name) == code


@pytest.mark.parametrize(
    ("name", "sentence", "alike", "unlike"),
    [
        ("governor", "It depends *of you .", "We depended *on luck .", "It consists *of you ."),
        ("governor", "I enjoy *swim .", "He enjoys *reading .", "I keep *swimming ."),
        ("noun_word", "I need *an advice .", "Take *this good advice .", "I need *an answer ."),
        (
            "subordinator",
            "I smile if it *snows .",
            "We eat if he *came .",
            "I smile when it *snows .",
        ),
    ],
)
def test_hashed_codes_depend_on_the_evidence_and_not_on_the_token(
    cue, name, sentence, alike, unlike
):
    assert 0 != cue(sentence, name) == cue(alike, name) != cue(unlike, name)


def test_small_codes_stay_in_range(parser, word_salad):
    codes = cues(word_salad, parser.parse(word_salad))
    assert codes.min() == 0
    for name, size in SMALL_CUES.items():
        assert 0 < codes[:, CUES.index(name)].max() < size, name


def test_a_parse_of_other_sentences_is_refused(parser):
    with pytest.raises(ValueError, match="not of these sentences"):
        cues([["Hello"]], parser.parse([["Hello", "again"]]))
