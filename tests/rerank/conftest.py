import numpy as np
import pytest

from decoder.batch import Options
from decoder.search import Lists
from rerank.features import list_features
from rerank.reranker import Candidates
from rerank.training import Labelled


@pytest.fixture(scope="session")
def make_lists():
    """Lists of two hypotheses: a sentence unchanged, and with one edit.

    The edit's log odds of being right are `judge + hidden + bias`. Half the errors are unlisted.
    """

    def make(size, seed, bias=0.0):
        random = np.random.default_rng(seed)
        judge, hidden = random.normal(0, 1.5, (2, size))
        correct = random.logistic(judge + hidden + bias) > 0
        columns = {"judge": judge, "correct": correct, "kind": np.zeros(size, np.int64)}
        places = 10 * np.arange(size)
        options = Options(places, places + 1, np.zeros((size, 3), np.int64), columns)
        lists = Lists(
            starts=2 * np.arange(size + 1),
            used_starts=np.arange(2 * size + 1) // 2,
            used=np.arange(size),
            listed=np.ones(2 * size, bool),
            features=np.zeros((2 * size, 0)),
            scores=np.zeros(2 * size),
        )
        dense = list_features(lists, options, ["judge"]) | {"hidden": lists.add_up(hidden)}
        gold = np.repeat(correct + random.integers(2, size=size), 2)
        counts = np.column_stack([lists.add_up(correct), dense["edits"], gold])
        return [Labelled(Candidates(lists, options, dense), counts)]

    return make
