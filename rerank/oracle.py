"""The best hypothesis of each list, given the metric's counts."""

import numpy as np

from decoder.tuning import best_of


def oracle(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The row with the fewest wrong and missed edits. Ties go to fewer wrong ones, then by rank.

    `counts` holds (correct, proposed, gold) for each hypothesis.
    """
    correct, proposed, gold = counts.T
    return best_of(starts, -1.01 * (proposed - correct) - (gold - correct))
