import numpy as np

from decoder.strings import pack
from gec.training.with_encoder import _blended


def test_a_blend_moves_the_weights_and_keeps_their_type_and_labels():
    own = {"weight": np.array([1, -2], np.float16), "labels": pack(["the", "a"])}
    blend = _blended(own, own | {"weight": np.array([3, 2], np.float16)}, 0.25)
    np.testing.assert_equal(blend, {"weight": [1.5, -1], "labels": own["labels"]})
    assert blend["weight"].dtype == np.float16
