from pathlib import Path

import numpy as np
import pytest

import gec
from decoder.batch import MAX_WORDS, Batch, options_for
from decoder.edits import Edit
from decoder.lexicon import Lexicon
from gec.arrays import load_arrays
from gec.encoder import Encoder
from gec.encoder.reading import COLUMNS


@pytest.fixture
def encoder(arrays, lexicon, cache):
    return Encoder(arrays, lexicon)


def read(encoder, *sentences):
    return encoder.read(Batch([sentence.split() for sentence in sentences]))


def favoured(encoder, sentence):
    reading = read(encoder, sentence)
    options = reading.options()
    rows = np.flatnonzero(reading.describe(options)["encoder_weakest"] > 0)
    return options.edits(reading.batch, rows)


def test_it_proposes_what_it_learned(encoder):
    assert favoured(encoder, "The dog sing here .") == [Edit(2, 3, ("sings",))]
    assert favoured(encoder, "The cat eats in house .") == [Edit(4, 4, ("the",))]
    assert favoured(encoder, "The cat eats in the house .") == []


def test_touching_tags_are_also_offered_as_one_edit(encoder):
    edits = favoured(encoder, "The bird sings , we go .")
    assert edits == [Edit(3, 4, (".",)), Edit(3, 5, (".", "We")), Edit(4, 5, ("We",))]


def test_errors_are_counted_by_sentence(encoder):
    reading = read(
        encoder, "The dog sing here .", "", "The dog sings here .", "The cat eats , we go ."
    )
    assert reading.errors() == pytest.approx([1, 0, 0, 2], abs=0.2)


def test_any_option_is_described(encoder):
    reading = read(encoder, "The dog sing hre .")
    edits = [
        Edit(2, 3, ("sings",)),
        Edit(2, 3, ("yodels",)),
        Edit(3, 4, ("here",)),
        Edit(0, 3, ()),
        Edit(5, 5, ("and", "so", "on")),
        Edit(1, 3, ("dogs", "have", "sung")),
    ]
    columns = reading.describe(options_for(reading.batch, [edits]))
    assert tuple(columns) == COLUMNS
    assert all(c.dtype == np.float32 and np.isfinite(c).all() for c in columns.values())
    assert columns["encoder"].argmax() == columns["encoder_margin"].argmax() == 0
    assert columns["encoder_exact"][:4].tolist() == [1, 0, 0, 1]
    assert columns["encoder_tags"][:4].tolist() == [1, 1, 1, 3]
    assert columns["encoder_wrong"][0] == columns["encoder_wrong"][1] > 0.5
    assert columns["encoder_nearby"][2] > 0.5


def test_scores_do_not_depend_on_the_batch(encoder):
    sentence, edits = "The dog sing here .", [Edit(2, 3, ("sings",)), Edit(1, 1, ("old",))]
    alone = read(encoder, sentence)
    among = read(encoder, "we go in London ,", "a " * 90, sentence, "cats eat")
    expected = alone.describe(options_for(alone.batch, [edits]))
    found = among.describe(options_for(among.batch, [[], [], edits, []]))
    for name in COLUMNS:
        np.testing.assert_array_equal(found[name], expected[name])


@pytest.mark.parametrize("token", ["cat", "a.a.a.a.a.a.a.a.a"])
@pytest.mark.parametrize("length", [46, 47, 48, 75, 500])
def test_every_site_of_a_long_sentence_is_scored(encoder, token, length):
    reading = read(encoder, f"{token} " * length)
    first = 2 * reading.batch.starts[0]
    scored = np.flatnonzero((reading.scores.actions != reading.scores.actions[0]).any(1))
    assert scored.tolist() == list(range(first, first + 2 * length + 1))


@pytest.mark.parametrize("sentences", [[], [""], ["</s> <mask> \ud800 猫 " + "x" * 5000]])
def test_odd_batches_give_usable_options(encoder, sentences):
    reading = read(encoder, *sentences)
    options = reading.options()
    assert options.target.shape == (len(options), MAX_WORDS)
    assert len(reading.describe(options)["encoder"]) == len(options)
    assert len(reading.errors()) == len(sentences)


def test_the_shipped_tagger_on_the_real_encoder():
    pytest.importorskip("onnxruntime", reason="needs the extra 'large'")
    models = Path(gec.__file__).parent / "models"
    if not (shipped := load_arrays(models / "large" / "encoder")):
        pytest.skip("the large model's adapters are not in this checkout")
    encoder = Encoder(shipped, Lexicon(load_arrays(models / "default" / "lexicon")))
    wrong = "The price of the tickets that we bought last week are too high ."
    assert Edit(10, 11, ("is",)) in favoured(encoder, wrong)
    assert Edit(1, 2, ("goes",)) in favoured(encoder, "She go to school every day .")
    assert favoured(encoder, "My brother works in a small hotel near the sea .") == []
