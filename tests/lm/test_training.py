import doctest
import math

import numpy as np
import pytest

import lm
from lm import corpus, vocabulary

TEXT = ["a a a b b c", "a b d"]


def test_the_example_in_the_package_runs():
    assert doctest.testmod(lm) == (0, 2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, ["a", "b", "c", "d"]),
        ({"lexicon_size": 1}, ["a"]),
        ({"min_word_count": 3}, ["a", "b"]),
        ({"lexicon": ["d", "never", "", "b\r", "d"]}, ["b", "d", "never"]),
        ({"lexicon": ["d", "never", "b"], "lexicon_size": 2}, ["b", "d"]),
    ],
)
def test_lexicon(options, words):
    model = lm.train([TEXT], **options)
    assert model.words() == ["<unk>", "<s>", "</s>", *words]
    assert model.perplexity(TEXT).oov == sum(w not in words for w in " ".join(TEXT).split())


def test_words_outside_the_lexicon_are_counted_as_unknown():
    model = lm.train([TEXT], order=1, smoothing="mle", lexicon_size=2)
    assert 10 ** model.score_tokens(["other"]).logprobs == pytest.approx([2 / 11, 2 / 11])


@pytest.mark.parametrize("marker", ["<s>", "</s>", "<unk>"])
def test_typed_markers_are_ordinary_words(marker):
    typed, plain = ([f"The {word} tag is old .", f"{word} {word}"] for word in (marker, "bold"))
    assert np.array_equal(
        lm.train([typed]).score_sentences(typed), lm.train([plain]).score_sentences(plain)
    )
    assert lm.train([plain]).perplexity(typed).oov == 3


def test_line_endings_and_spacing_do_not_matter(make_lines):
    lines = make_lines(1)
    messy = ["  " + line.replace(" ", " \t") + "\r\n" for line in lines]
    assert np.array_equal(lm.train([messy]).tables, lm.train([lines]).tables)


def test_words_of_any_length_and_script_are_told_apart(monkeypatch):
    monkeypatch.setattr(vocabulary, "_BATCH_CHARACTERS", 50)
    words = ["x" * n + end for n in range(20) for end in ("a", "b", "\0", "é", "🙂", "\u00a0y")]
    model = lm.train([words[::2] * 2])
    assert model.words()[3:] == words[::2]
    expected = [3 + i // 2 if i % 2 == 0 else model.unknown_id for i in range(len(words))]
    assert model.ids(words).tolist() == expected
    assert model.vocabulary.encode([" ".join(words)])[1:-1].tolist() == expected


@pytest.mark.parametrize("name", [name for name, s in lm.SMOOTHERS.items() if s.bounds])
def test_dev_fits_parameters_with_the_counts_fixed(name, make_lines):
    lines, dev = make_lines(1), make_lines(2, 100)
    plain, fitted = (lm.train([lines], smoothing=name, dev=text) for text in (None, dev))
    assert fitted.counts == plain.counts
    assert fitted.perplexity(dev).perplexity < plain.perplexity(dev).perplexity


def test_the_fitted_lambda_is_the_best(make_lines):
    lines, dev = make_lines(1, 30), make_lines(2, 100)

    def perplexity(**options):
        return lm.train([lines], order=1, smoothing="add-lambda", **options).perplexity(dev)[0]

    best = min(perplexity(parameters=[value]) for value in np.logspace(-3, 1, 40))
    assert perplexity(dev=dev) <= best * 1.0001


@pytest.mark.parametrize("name", ["witten-bell", "modified-kneser-ney"])
def test_dev_favours_the_text_that_resembles_it(name, make_lines):
    near, dev = make_lines(1), make_lines(2, 100)
    far = [" ".join(reversed(line.split())) for line in make_lines(3, 1500)]
    fitted = lm.train([far, [], near], smoothing=name, dev=dev)
    even = lm.train([far, [], near], smoothing=name, dev=dev, weights=[1, 1, 1])
    assert fitted.info["weights"][0] < 0.3 * fitted.info["weights"][2]
    assert fitted.perplexity(dev).perplexity < 0.9 * even.perplexity(dev).perplexity


def test_a_weight_is_like_repeating_the_text(make_lines):
    one, two = make_lines(1), make_lines(2)
    weighted = lm.train([one, two], smoothing="mle", weights=[0.5, 1.5])
    repeated = lm.train([one, two * 3], smoothing="mle")
    assert weighted.score_sentences(one) == pytest.approx(repeated.score_sentences(one), abs=1e-4)


def test_pruning_by_count():
    lines = ["a b c"] * 3 + ["a b d"] * 2 + ["e"]
    assert lm.train([lines]).counts[1:] == [8, 6]
    assert lm.train([lines], min_counts=[2]).counts[1:] == [6, 5]
    assert lm.train([lines], min_counts=[1, 3]).counts[1:] == [8, 3]


@pytest.mark.parametrize("bits", [8, 32])
def test_a_size_budget_is_used_but_never_exceeded(bits, make_lines, tmp_path):
    lines = make_lines(1, 3000)
    whole = lm.train([lines], order=4, bits=bits)
    for budget in (whole.file_bytes // 10, whole.file_bytes // 2):
        lm.train([lines], order=4, bits=bits, max_bytes=budget).save(tmp_path / "m")
        assert 0.85 * budget < (tmp_path / "m").stat().st_size <= budget
    assert lm.train([lines], order=4, bits=bits, max_bytes=10**9).counts == whole.counts


def test_a_size_budget_prefers_telling_ngrams_to_frequent_ones():
    digits = [" ".join(f"{number:04}") for number in range(10_000)]
    lines = [*digits, *["New York City", "old York town"] * 20]
    whole = lm.train([lines])
    small = lm.train([lines], max_bytes=whole.file_bytes // 2)
    # The 200 trigrams at the ends of a number tell something. The 1,000 inside it do not.
    assert (whole.counts[2], small.counts[2]) == (1206, 202)
    assert 10 ** small.score_tokens(["New York City"]).logprobs[2] > 0.9


def test_progress_is_reported_and_nothing_is_printed(make_lines, capsys):
    calls = []
    lm.train([make_lines(1)], progress=lambda *call: calls.append(call))
    assert len({step for step, _, _ in calls}) > 2
    assert all(total is None or 0 <= done <= total for _, done, total in calls)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"texts": []}, "no words"),
        ({"texts": [["", " "]]}, "no words"),
        ({"texts": ["a b"]}, "list of lines"),
        ({"order": 0}, "order must be"),
        ({"order": 10**6}, "order must be"),
        ({"bits": 64}, "bits must be"),
        ({"smoothing": "kn"}, "choose from"),
        ({"parameters": [0.5]}, "takes 3"),
        ({"smoothing": "add-lambda", "parameters": [math.nan]}, "needs a value"),
        ({"lexicon_size": 0}, "at least 1"),
        ({"min_word_count": 50}, "no word is left"),
        ({"lexicon": []}, "no word is left"),
        ({"min_counts": [3, 2]}, "must not fall"),
        ({"max_bytes": 100}, "too small"),
        ({"dev": [""]}, "dev text has no words"),
        ({"dev": ["a" * corpus.MAX_DEV_CHARACTERS]}, "over the limit"),
        ({"weights": [1, 2]}, "one weight for each"),
        ({"weights": [0]}, "positive"),
        ({"texts": [TEXT] * 2, "weights": [1, 1e-30]}, "times another"),
        ({"texts": [TEXT] * 300, "dev": TEXT}, "at most 255"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(lm.LmError, match=message):
        lm.train(**{"texts": [TEXT], **options})
