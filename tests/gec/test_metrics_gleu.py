import random
from collections import Counter

import pytest

from gec.metrics.gleu import score_gleu, sentence_gleu
from gec.metrics.inputs import read_output, read_references


def by_definition(hypothesis, source, reference):
    row = [len(hypothesis), len(reference)]
    for n in range(1, 5):
        h, s, r = (
            Counter(tuple(tokens[i : i + n]) for i in range(len(tokens) + 1 - n))
            for tokens in (hypothesis, source, reference)
        )
        unwanted = sum(count for ngram, count in (h & s).items() if ngram not in r)
        row += [max((h & r).total() - unwanted, 0), h.total()]
    return tuple(row)


def test_statistics_follow_the_definition():
    rng = random.Random(0)
    for _ in range(500):
        hypothesis, source, *references = (
            rng.choices("abc", k=rng.randrange(12)) for _ in range(4)
        )
        (rows,) = score_gleu([hypothesis], [source], [references], iterations=1).sentences
        assert rows == [by_definition(hypothesis, source, reference) for reference in references]


def test_extremes():
    source, reference = list("abcde"), list("abxde")
    assert score_gleu([reference], [source], [[reference]]).gleu == 1
    assert score_gleu([[]], [source], [[reference]]).gleu == 0
    unchanged = score_gleu([source], [source], [[reference]])
    assert unchanged.gleu == 0 < sentence_gleu(unchanged.sentences[0]) < 1


@pytest.mark.parametrize(
    ("output", "figure"),
    [("jfleg/dev.src", 0.382146), ("outputs/jfleg-dev/AMU-2016.txt", 0.453775)],
)
def test_the_leaderboards_figures(corpora, output, figure):
    gold = read_references(corpora / "jfleg/dev.src", sorted(corpora.glob("jfleg/dev.ref*")))
    hypotheses = read_output(corpora / output, gold.sources).sentences
    references = [list(corrections.values()) for corrections in gold.corrections]
    assert round(score_gleu(hypotheses, gold.sources, references).gleu, 6) == figure
