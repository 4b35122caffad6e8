import itertools
import random

import pytest

from decoder.align import align
from decoder.edits import Edit, apply_edits


def test_edits_rebuild_any_target():
    draw = random.Random(0)
    words = ["go", "goes", "The", "the", "a", ",", ".", "-", "some", "times", "sometimes", "|||"]
    for _ in range(2000):
        source, target = (tuple(draw.choices(words, k=draw.randint(0, 9))) for _ in range(2))
        edits = align(source, target)
        assert apply_edits(source, edits) == target
        assert all(source[start:end] != new for start, end, new in edits)
        assert all(a.end_token <= b.start_token for a, b in itertools.pairwise(edits))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Go fom The the shop", "Go from The shop", [(1, 2, "from"), (3, 4, "")]),
        ("she have cat", "she has a cat", [(1, 2, "has"), (2, 2, "a")]),
        ("we often are late", "we are often late", [(1, 3, "are often")]),
        ("it rains some times", "it rains sometimes", [(2, 4, "sometimes")]),
        ("it rained , we left", "it rained . We left", [(2, 4, ". We")]),
    ],
)
def test_edits_are_cut_as_a_teacher_would(source, target, expected):
    edits = [Edit(start, end, tuple(new.split())) for start, end, new in expected]
    assert align(source.split(), target.split()) == edits
