import random

import numpy as np
import pytest

from lm.query import score


@pytest.fixture(scope="session")
def make_lines():
    """Random sentences with a long tail of rare words, where each word depends on the last."""

    def make(seed, count=300, words=60):
        rng = random.Random(seed)
        lines = []
        for _ in range(count):
            sentence, word = [], 0
            for _ in range(rng.randrange(12)):
                word = (word // 2 + int(rng.paretovariate(0.7))) % words
                sentence.append(f"w{word}")
            lines.append(" ".join(sentence))
        return lines

    return make


@pytest.fixture(scope="session")
def state_after():
    """The state after some words, with or without a sentence start before them."""

    def walk(model, words, begin=True):
        state = model.begin_state if begin else model.null_state
        for word in model.ids(words):
            state = score(model.tables, state, word)[1]
        return state

    return walk


@pytest.fixture(scope="session")
def distribution():
    """Every word's probability in a state."""

    def probabilities(model, state):
        return 10 ** np.array([score(model.tables, state, w)[0] for w in range(model.counts[0])])

    return probabilities
