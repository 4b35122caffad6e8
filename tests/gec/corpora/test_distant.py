from random import Random

import pytest

from decoder.edits import apply_edits
from decoder.lexicon import Lexicon
from gec.corpora.distant import DistantErrors
from gec.model import load_part
from gec.syntax import Parser


@pytest.fixture(scope="module")
def distant():
    parts = load_part("default", "syntax"), load_part("default", "lexicon")
    return DistantErrors(Parser(parts[0]), Lexicon(parts[1]))


@pytest.mark.parametrize(
    ("sentence", "wrong"),
    [
        ("The shops near the station sell bread .", {"sells"}),
        ("My uncle painted the house last summer .", {"paints"}),
        ("I can see several old houses .", {"house"}),
        ("I can see a very old house .", {"houses"}),
        ("We like reading books and playing chess .", {"play"}),
    ],
)
def test_each_error_is_one_word_that_its_edit_mends(distant, sentence, wrong):
    pairs = [distant(tuple(sentence.split()), Random(seed)) for seed in range(20)]
    assert {pair.source[pair.edits[0].start_token] for pair in pairs} == wrong
    assert all(" ".join(apply_edits(pair.source, pair.edits)) == sentence for pair in pairs)


def test_a_short_sentence_has_no_place_for_one(distant):
    assert distant(("We", "go", "."), Random(0)) is None
