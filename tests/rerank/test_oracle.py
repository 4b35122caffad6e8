import numpy as np
import pytest

from rerank.oracle import oracle


@pytest.mark.parametrize(
    ("counts", "best"),
    [
        ([(0, 0, 2), (1, 1, 2), (2, 2, 2)], 2),
        ([(0, 1, 0), (0, 0, 0)], 1),
        ([(1, 2, 1), (0, 0, 1)], 1),  # A wrong edit is worse than a missed one.
        ([(2, 3, 2), (0, 0, 2)], 0),
        ([(1, 1, 2), (1, 1, 2)], 0),
    ],
)
def test_the_oracle_has_the_fewest_faults(counts, best):
    assert oracle(np.array([0, len(counts)]), np.array(counts)).tolist() == [best]


def test_each_list_has_its_own():
    counts = np.array([(0, 1, 0), (0, 0, 1), (1, 1, 1), (0, 0, 0)])
    assert oracle(np.array([0, 1, 3, 4]), counts).tolist() == [0, 2, 3]
