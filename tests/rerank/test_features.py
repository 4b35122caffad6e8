import random

import numpy as np
import pytest

from decoder.batch import Batch, options_for
from decoder.edits import Edit
from decoder.search import Lists
from rerank.features import SENTENCES_BEFORE, error_rates, in_doubt


def rates(sentences):
    """Each sentence is its length, whether it has a sure error, and whether it opens a text."""
    batch = Batch([["a"] * length for length, _, _ in sentences])
    options = options_for(batch, [[Edit(0, 0, ("b",))] * wrong for _, wrong, _ in sentences])
    return error_rates(batch, options, np.full(len(options), 9.0), [s[2] for s in sentences])


@pytest.mark.parametrize("seed", range(5))
def test_a_rate_comes_from_the_last_few_sentences_of_its_own_text(seed):
    draw = random.Random(seed)
    sentences = [(draw.randint(1, 9), draw.random() < 0.5, draw.random() < 0.1) for _ in range(60)]
    opening = 0
    for number, rate in enumerate(rates(sentences)):
        opening = number if sentences[number][2] else opening
        window = sentences[max(opening, number - SENTENCES_BEFORE) : number + 1]
        assert rate == rates([(length, wrong, False) for length, wrong, _ in window])[-1]


def test_errors_raise_the_rate_clean_text_lowers_it_and_blank_lines_do_neither():
    faulty, clean, blank = (8, True, False), (8, False, False), (0, False, False)
    assert (
        rates([faulty] * 3)[-1]
        > rates([faulty])[0]
        > 0
        > rates([clean])[0]
        > rates([clean] * 3)[-1]
    )
    assert rates([faulty, *[blank] * 9, clean])[-1] == rates([faulty, clean])[-1]


def test_only_close_calls_in_short_sentences_are_in_doubt():
    edits = np.array([0, 1, 0, 1, 0, 1, 0])
    used_starts = np.cumsum([0, *edits])
    lists = Lists(np.array([0, 2, 4, 6, 7]), used_starts, np.arange(3), edits >= 0, None, None)
    log_odds = np.array([0, -0.3, 0, 4, 0, -0.3, 0])
    assert in_doubt(lists, log_odds, np.array([9, 9, 60, 9])).tolist() == [[1, 0]]
