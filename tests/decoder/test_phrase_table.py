import numpy as np
import pytest

from decoder.align import align
from decoder.batch import Batch, options_for
from decoder.count_table import build_counts, equal_ranges, look_up
from decoder.edits import Edit
from decoder.extraction import EditCounts, SpanCounts, build_table, count_edits, count_spans
from decoder.hashing import mix_each, word_hashes
from decoder.phrase_table import PhraseTable

PAIRS = [
    *[("it depends of luck", "it depends on luck")] * 3,
    *[("a cup of tea", "a cup of tea")] * 9,
    *[("we listen music", "we listen to music")] * 2,
    ("a | b ||| c [] (((", "a | b | c [] ((("),
]


def table_of(*shards):
    aligned = [[(tuple(a.split()), align(a.split(), b.split())) for a, b in s] for s in shards]
    edits = EditCounts.total(map(count_edits, aligned))
    spans = SpanCounts.total(count_spans(shard, edits.phrase_keys()) for shard in aligned)
    return build_table(edits, spans, lambda source, target: True)


def proposals(sentence):
    batch = Batch([sentence.split()])
    options = PhraseTable(table_of(PAIRS)).options(batch)
    return set(options.edits(batch, np.arange(len(options))))


def test_seen_edits_are_proposed():
    assert Edit(1, 2, ("on",)) in proposals("because of rain")
    assert Edit(2, 2, ("to",)) in proposals("they listen carefully")
    assert Edit(1, 2, ("|",)) in proposals("x ||| y")


def test_copies_are_counted_and_context_tells_them_from_errors():
    batch = Batch([["depends", "of", "you"], ["cup", "of", "milk"]])
    options = options_for(batch, [[Edit(1, 2, ("on",))]] * 2)
    columns = PhraseTable(table_of(PAIRS)).describe(batch, options)
    assert np.expm1(columns["phrase_count"]) == pytest.approx([3, 3])
    assert np.expm1(columns["source_count"]) == pytest.approx([12, 12])
    assert np.expm1(columns["made_left"]) == pytest.approx([3, 0])
    assert np.expm1(columns["seen_left"]) == pytest.approx([3, 9])
    assert columns["phrase_left"][0] > 0 > columns["phrase_left"][1]


def test_sharding_does_not_change_the_table():
    whole, sharded = table_of(PAIRS), table_of(PAIRS[:1], PAIRS[1:7], PAIRS[7:])
    for name, array in whole.items():
        np.testing.assert_array_equal(array, sharded[name])


@pytest.mark.parametrize("size", [0, 1, 2, 5000])
def test_ranges_are_those_of_binary_search(size):
    draw = np.random.default_rng(size)
    known = np.sort(np.repeat(draw.integers(1 << 62, size=size), draw.integers(1, 4, size)))
    keys = np.r_[known, 0, (1 << 62) - 1, draw.integers(1 << 62, size=200)]
    expected = known.searchsorted(keys), known.searchsorted(keys, "right")
    np.testing.assert_equal(equal_ranges(known, keys), expected)


def test_counts_come_back_and_absent_keys_give_zero():
    keys = mix_each(word_hashes(map(str, range(20_000))), word_hashes(["salt"] * 20_000))
    counts = np.random.default_rng(0).integers(1, 3_000, 10_000)
    cells = build_counts(keys[:10_000], counts)
    found = look_up(cells, keys[:10_000])
    np.testing.assert_array_equal(found[counts < 512], counts[counts < 512])
    assert found == pytest.approx(counts, rel=0.021)
    assert not look_up(cells, keys[10_000:]).any()
