import subprocess
import sys

import pytest

from decoder.edits import Edit
from gec.corpora.m2 import UNCORRECTED_TYPES, read_blocks
from gec.error_types import classify, classify_all, message

_EXAMPLES = [
    ("R:VERB:SVA", "My sister [like>likes] tea ."),
    ("R:VERB:SVA", "They [was>were] late ."),
    ("R:VERB:TENSE", "Last year we [visit>visited] Peru ."),
    ("R:VERB:TENSE", "I [live>have lived] here since May ."),
    ("M:VERB:TENSE", "She [>has] never seen snow ."),
    ("R:VERB:FORM", "He can [swims>swim] well ."),
    ("R:VERB:FORM", "I enjoy [to read>reading] novels ."),
    ("M:VERB:FORM", "We want [>to] leave ."),
    ("R:VERB:INFL", "She [teached>taught] us a song ."),
    ("R:VERB", "I [did>made] a mistake ."),
    ("R:NOUN:NUM", "I have two [cat>cats] ."),
    ("R:NOUN:INFL", "Brush your [tooths>teeth] ."),
    ("M:NOUN:POSS", "This is my father [>'s] car ."),
    ("R:NOUN", "We had a long [travel>journey] ."),
    ("R:ADJ:FORM", "This one is [more cheap>cheaper] ."),
    ("R:MORPH", "She sings [beautiful>beautifully] ."),
    ("R:SPELL", "It was a [beutiful>beautiful] day ."),
    ("R:ORTH", "We flew to [london>London] ."),
    ("R:ORTH", "I like it [alot>a lot] ."),
    ("R:WO", "I [go always>always go] by bus ."),
    ("R:CONTR", "It is [n't>not] true ."),
    ("M:DET", "I bought [>a] new bike ."),
    ("U:DET", "I love [the>] nature ."),
    ("R:PREP", "It depends [of>on] the weather ."),
    ("M:PRON", "I think [>it] is cold ."),
    ("M:PUNCT", "However [>,] we stayed ."),
    ("R:PUNCT", "It rained [, we>. We] stayed in ."),
    ("R:OTHER", "He came [at last>quickly] ."),
    ("UNK", "This is [fine>fine] ."),
]


def edited(example):
    before, rest = example.split("[")
    change, after = rest.split("]")
    old, new = (side.split() for side in change.split(">"))
    start = len(before.split())
    return [*before.split(), *old, *after.split()], [Edit(start, start + len(old), tuple(new))]


@pytest.mark.parametrize(("expected", "example"), _EXAMPLES)
def test_types(expected, example):
    assert classify(*edited(example)) == [expected]


def test_a_batch_gives_the_same_types():
    batch = [([], []), *(edited(example) for _, example in _EXAMPLES)] * 20
    assert classify_all(iter(batch)) == [[], *([name] for name, _ in _EXAMPLES)] * 20


def test_edits_may_be_out_of_order_or_overlap():
    source = ["She", "have", "big", "dog", "."]
    agreement, article, tense = Edit(1, 2, ("has",)), Edit(2, 2, ("a",)), Edit(1, 2, ("had",))
    assert classify(source, [article, agreement]) == ["M:DET", "R:VERB:SVA"]
    assert classify(source, [agreement, tense]) == ["R:VERB:SVA", "R:VERB:TENSE"]


def test_an_edit_outside_the_sentence_is_refused():
    with pytest.raises(ValueError, match="outside"):
        classify(["Hello"], [Edit(1, 2, ())])


def test_typing_imports_no_slow_library():
    script = """
import sys
from decoder.edits import Edit
from gec.error_types import classify
print(*classify(["He", "go"], [Edit(1, 2, ("goes",))]))
print(*{"lemminflect", "nltk", "spacy", "sklearn"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["R:VERB:SVA"], done.stderr


@pytest.mark.parametrize(
    ("kind", "original", "replacement", "expected"),
    [
        ("M:DET", "", "the", 'Add the article "the" here.'),
        ("R:DET", "a", "an", 'Write "an", not "a", before a vowel sound.'),
        ("U:PREP", "to", "", 'Remove the preposition "to", which is not needed here.'),
        ("M:PUNCT", "", ",", "Add a comma here."),
        ("R:PUNCT", ".", "!", "Change the full stop to an exclamation mark."),
        ("R:ORTH", "i", "I", 'Write "I" with a capital letter.'),
        ("R:ORTH", "alot", "a lot", 'Write "a lot" as separate words.'),
        ("R:SPELL", "{a}", "b", 'Check the spelling: write "b", not "{a}".'),
        ("Wci", "big", "great", 'Use "great" here, not "big".'),
    ],
)
def test_messages(kind, original, replacement, expected):
    assert message(kind, original, replacement) == expected


def test_types_agree_with_errant_on_bea_dev(corpora):
    blocks = read_blocks(corpora / "wi+locness" / "m2" / "ABCN.dev.gold.bea19.m2")
    gold = [[a for a in b.annotations[0] if a.type not in UNCORRECTED_TYPES] for b in blocks]
    ours = classify_all(
        (block.source, [a.edit for a in marked]) for block, marked in zip(blocks, gold, strict=True)
    )
    same = [
        annotation.type == name
        for marked, names in zip(gold, ours, strict=True)
        for annotation, name in zip(marked, names, strict=True)
    ]
    assert sum(same) / len(same) >= 0.85
