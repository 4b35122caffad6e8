import random

import numpy as np
import pytest

import lm
from decoder.batch import Batch, options_for
from decoder.edits import Edit, apply_edits
from decoder.lm_scores import lm_changes
from decoder.search import search

WORDS = ["a", "b", "c", "d", "|||"]
UNKNOWN = ["x", "y"]


def random_case(seed):
    draw = random.Random(seed)

    def phrase(low, high, words=WORDS + UNKNOWN):
        return tuple(draw.choices(words, k=draw.randint(low, high)))

    text = [" ".join(phrase(1, 8, WORDS)) for _ in range(40)]
    model = lm.train([text], order=draw.randint(1, 4), smoothing="witten-bell")
    sentences = [phrase(0, 6) for _ in range(3)]
    edits = []
    for tokens in sentences:
        found = set()
        for _ in range(draw.randint(0, 9)):
            start = draw.randint(0, len(tokens))
            end = min(len(tokens), start + draw.randint(0, 3))
            found.add(Edit(start, end, phrase(0, 3)))
        edits.append(sorted(e for e in found if e.replacement != tokens[e[0] : e[1]]))
    batch = Batch(sentences)
    options = options_for(batch, edits)
    growth = [len(new) - (end - start) for own in edits for start, end, new in own]
    options.columns["word_penalty"] = np.array(growth, float)
    options.columns["noise"] = np.array([draw.gauss(0, 2) for _ in growth])
    weights = {"lm": draw.uniform(0.2, 2), "word_penalty": draw.gauss(0, 1), "noise": 1.0}
    return model, sentences, edits, batch, options, weights


def derivations(edits, position=0, inserted=False):
    yield ()
    for edit in edits:
        inserts = edit.start_token == edit.end_token
        if edit.start_token > position or (
            edit.start_token == position and not (inserts and inserted)
        ):
            for rest in derivations(edits, edit.end_token, inserts):
                yield (edit, *rest)


def lm_score(model, tokens):
    return model.score_sentences([" ".join(tokens)])[0]


@pytest.mark.parametrize("seed", range(40))
def test_nbest_equals_brute_force(seed):
    model, sentences, edits, batch, options, weights = random_case(seed)
    lists = search(model, batch, options, weights, n=10, beam=500)
    noise = iter(options.columns["noise"])
    for number, tokens in enumerate(sentences):
        own_noise = {edit: next(noise) for edit in edits[number]}
        best = {}
        for derivation in derivations(edits[number]):
            target = apply_edits(tokens, derivation)
            score = (
                weights["lm"] * lm_score(model, target)
                + weights["word_penalty"] * len(target)
                + sum(own_noise[edit] for edit in derivation)
            )
            best[target] = max(score, best.get(target, -np.inf))
        rows = range(lists.starts[number], lists.starts[number + 1])
        used = [lists.used[lists.used_starts[row] : lists.used_starts[row + 1]] for row in rows]
        found = {
            apply_edits(tokens, options.edits(batch, chosen)): lists.scores[row]
            for row, chosen in zip(rows, used, strict=True)
            if lists.listed[row]
        }
        expected = sorted(best.values(), reverse=True)[:10]
        assert list(found.values()) == pytest.approx(expected, abs=1e-4)
        assert found == pytest.approx({target: best[target] for target in found}, abs=1e-4)
        assert any(len(chosen) == 0 for chosen in used)
    assert lists.scores == pytest.approx(lists.features @ list(weights.values()))


@pytest.mark.parametrize("seed", range(10))
def test_a_narrow_beam_still_gives_true_scores(seed):
    model, sentences, _, batch, options, weights = random_case(seed)
    lists = search(model, batch, options, weights, n=2, beam=2)
    for row, sentence in enumerate(lists.sentences()):
        used = lists.used[lists.used_starts[row] : lists.used_starts[row + 1]]
        target = apply_edits(sentences[sentence], options.edits(batch, used))
        assert lists.features[row, :2] == pytest.approx(
            [lm_score(model, target), len(target)], abs=1e-4
        )


@pytest.mark.parametrize("seed", range(10))
def test_an_options_lm_change_is_that_of_the_whole_sentence(seed):
    model, sentences, edits, batch, options, _ = random_case(seed)
    expected = [
        lm_score(model, apply_edits(tokens, [edit])) - lm_score(model, tokens)
        for tokens, own in zip(sentences, edits, strict=True)
        for edit in own
    ]
    assert lm_changes(model, batch, options)[0] == pytest.approx(expected, abs=1e-4)
