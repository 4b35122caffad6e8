import math
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

import lm
from lm.query import LOG_ZERO, score

FILM = ["The film got a great opening and the film went on to become a hit ."]
FILM_TEST = ["The film , a hit !"]
SMOOTHED = [name for name in lm.SMOOTHERS if name != "mle"]


def test_add_one_gives_the_worked_example():
    model = lm.train([FILM], order=3, smoothing="add-lambda")
    assert len(set(model.words()) - {"<s>"}) == 16
    expected = [2 / 17, 2 / 17, 1 / 17, 1 / 16, 1 / 16, 1 / 17, 1 / 16]
    assert 10 ** model.score_tokens(FILM_TEST).logprobs == pytest.approx(expected, rel=1e-5)
    assert model.perplexity(FILM_TEST)[:3] == (pytest.approx(13.59, abs=0.005), 7, 2)


@pytest.mark.parametrize("dev", [None, ["The film went on ."]])
@pytest.mark.parametrize("name", lm.SMOOTHERS)
def test_only_mle_gives_infinity(name, dev):
    model = lm.train([FILM], smoothing=name, dev=dev)
    assert math.isinf(model.perplexity(FILM_TEST).perplexity) == (name == "mle")
    assert np.isfinite(model.score_sentences(FILM_TEST)).all()


@pytest.mark.parametrize(
    "options",
    [
        {"order": 1},
        {"order": 4},
        {"order": 14},
        {"order": 3, "lexicon_size": 3},
        {"order": 3, "lexicon": ["w1", "w2", "never"]},
        {"order": 4, "min_counts": [2, 3]},
        {"order": 4, "max_bytes": 5000},
        {"order": 3, "weights": [1, 0.01]},
        {"order": 3, "dev": ["w1 w2 w3", "w9 new w1"], "max_bytes": 5000},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", lm.SMOOTHERS)
def test_probabilities_sum_to_one(name, options, make_lines, state_after, distribution):
    texts = [make_lines(1), make_lines(2, 50, 20)]
    model = lm.train(texts, smoothing=name, **options)
    rng = random.Random(3)
    seen = [line.split()[: rng.randrange(8)] for line in texts[0][:20]]
    unseen = [rng.choices([*model.words(), "new"], k=rng.randrange(4)) for _ in range(20)]
    for history in seen + unseen:
        for begin in (True, False):
            probs = distribution(model, state_after(model, history, begin))
            assert probs.sum() == pytest.approx(1, abs=1e-4)
            assert probs[1] <= 10**LOG_ZERO, "<s> is never predicted"
            assert name == "mle" or np.delete(probs, 1).min() > 1e-40


def padded_counts(lines, order):
    sentences = [("<s>", *line.split(), "</s>") for line in lines]
    return Counter(
        words[i : i + n]
        for words in sentences
        for n in range(1, order + 1)
        for i in range(len(words) - n + 1)
    )


@pytest.mark.parametrize("order", [1, 2, 5])
def test_modified_kneser_ney_follows_its_definition(order, make_lines):
    lines = make_lines(4, 1500, 3000)
    raw = padded_counts(lines, order)
    counts = Counter(gram[1:] for gram in raw if len(gram) > 1)
    counts.update({gram: c for gram, c in raw.items() if len(gram) == order or gram[0] == "<s>"})
    del counts["<s>",]
    after = {}
    for gram, count in counts.items():
        after.setdefault(gram[:-1], {})[gram[-1]] = count

    @cache
    def discount(length, count):
        n = Counter(c for gram, c in counts.items() if len(gram) == length)
        c = min(count, 3)
        return c and c - (c + 1) * n[1] / (n[1] + 2 * n[2]) * n[c + 1] / n[c]

    def prob(history, word):
        lower = prob(history[1:], word) if history else 1 / (len(after[()]) + 1)
        if history not in after:
            return lower
        seen, length = after[history], len(history) + 1
        own = seen.get(word, 0) - discount(length, seen.get(word, 0))
        return (own + lower * sum(discount(length, c) for c in seen.values())) / sum(seen.values())

    model = lm.train([lines], order=order)
    for line in lines[:10] + make_lines(5, 30, 3000):
        words = ("<s>", *line.split(), "</s>")
        expected = [prob(words[max(i - order + 1, 0) : i], words[i]) for i in range(1, len(words))]
        assert 10 ** model.score_tokens([line]).logprobs == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "parameters", "reference", "arguments"),
    [
        ("mle", None, "MLE", {}),
        ("add-lambda", None, "Laplace", {}),
        ("add-lambda", [0.2], "Lidstone", {"gamma": 0.2}),
        ("witten-bell", None, "WittenBellInterpolated", {}),
        ("kneser-ney", [0.7], "KneserNeyInterpolated", {"discount": 0.7}),
    ],
)
def test_agrees_with_nltk(name, parameters, reference, arguments, make_lines, state_after):
    """nltk gets our padding and lexicon, and our unigrams, since it leaves its own unsmoothed."""
    nltk = pytest.importorskip("nltk.lm")
    lines = make_lines(6, 150, 20)
    model = lm.train([lines], order=3, smoothing=name, parameters=parameters)

    def ours(word, history):
        return 10 ** score(model.tables, state_after(model, history, False), *model.ids([word]))[0]

    counts = padded_counts(lines, 3)
    words = model.words()[3:]
    theirs = getattr(nltk, reference)(
        order=3, vocabulary=nltk.Vocabulary([*words, "</s>"]), **arguments
    )
    theirs.fit([counts.elements()])
    if hasattr(theirs, "estimator"):
        theirs.estimator.unigram_score = lambda word: ours(word, [])
    histories = {gram[:2] for gram in counts if len(gram) == 3 and gram[0] != "<s>"}
    for history in sorted(histories)[::3]:
        for word in words:
            assert ours(word, history) == pytest.approx(theirs.score(word, history), abs=1e-5)


def test_interpolation_and_backoff_by_hand():
    def after_a(name):
        model = lm.train([["a b", "a b", "a c"]], order=2, smoothing=name, parameters=[0.5])
        return [10 ** model.score_tokens([f"a {word}"]).logprobs[1] for word in "ba"]

    # Nine tokens, and five types with <unk> and </s>.
    a, b = 0.5 * 3 / 9 + 0.5 / 5, 0.5 * 2 / 9 + 0.5 / 5
    assert after_a("interpolation") == pytest.approx([0.5 * 2 / 3 + 0.5 * b, 0.5 * a], rel=1e-5)
    a, b, c = ((count - 0.5 + 4 * 0.5 / 5) / 9 for count in (3, 2, 1))
    assert after_a("backoff") == pytest.approx([1.5 / 3, 1 / 3 * a / (1 - b - c)], rel=1e-5)


def test_katz_frees_the_good_turing_mass(make_lines):
    """The discounts take as many counts as there are n-grams seen once."""
    lines = make_lines(7, 6000, 3000)
    n = Counter(count for gram, count in padded_counts(lines, 3).items() if len(gram) == 3)
    discounts = lm.train([lines], smoothing="good-turing").info["parameters"][-1]
    assert sum(n[count] * d for count, d in enumerate(discounts, 1)) == pytest.approx(n[1])


@pytest.mark.parametrize("name", ["kneser-ney", "modified-kneser-ney"])
@pytest.mark.parametrize("lines", [["tea is hot", "tea is cold"], ["DET NOUN VERB"] * 1000])
def test_fallback_discounts_are_announced_once(name, lines, caplog, distribution, state_after):
    model = lm.train([lines], smoothing=name)
    assert ["fallback discounts" in message for message in caplog.messages] == [True]
    for length in range(4):
        state = state_after(model, lines[0].split()[:length])
        assert distribution(model, state).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("name", SMOOTHED)
def test_unknown_words_and_unseen_contexts(name, state_after):
    model = lm.train([["birds sing"]], smoothing=name)
    result = model.perplexity(["quokkas sing"])
    assert math.isfinite(result.perplexity)
    assert (result.tokens, result.oov) == (3, 1)
    assert score(model.tables, state_after(model, ["sing", "birds"]), *model.ids(["sing"]))[0] > -2
