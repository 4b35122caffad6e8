import random

import pytest
from rapidfuzz.distance import OSA

from decoder.lexicon import Lexicon
from decoder.lexicon.spelling import Speller


@pytest.mark.parametrize("seed", range(3))
def test_suggestions_are_the_words_one_slip_away(seed):
    draw = random.Random(seed)

    def word():
        return "".join(draw.choices("abcd", k=draw.randint(3, 6)))

    lexicon = Lexicon.build({word(): draw.randint(5, 500) for _ in range(150)})
    speller = Speller(lexicon, Speller.build(lexicon, []))
    for written in (word() for _ in range(200)):
        near = {other for other in lexicon.words if OSA.distance(written, other) == 1}
        assert {other for other, _ in speller.suggest(written, 1)} == near
        assert all(OSA.distance(written, other) <= 2 for other, _ in speller.suggest(written, 2))
