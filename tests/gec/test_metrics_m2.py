"""The M2 and Konan-JIEM metrics, against brute force, worked examples and official figures."""

import json
import os
import random
import subprocess
from functools import cache

import pytest

from decoder.edits import Edit, apply_edits
from gec.corpora.m2 import Annotation, Block, format_block, read_blocks
from gec.errors import InputError
from gec.files import read_lines
from gec.metrics import lattice, maxmatch
from gec.metrics.by_type import UNTYPED, counts_by_type
from gec.metrics.inputs import aligned_annotations
from gec.metrics.m2 import M2, KonanJiem
from gec.metrics.scores import Counts


def block(source, *annotators):
    """Each annotator is a list of (start, end, correction), with a type as an optional fourth."""

    def annotation(start, end, text, name="X"):
        first, *others = (tuple(correction.split()) for correction in text.split("||"))
        return Annotation(Edit(start, end, first), name, tuple(others))

    marked = [[annotation(*fields) for fields in annotator] for annotator in annotators]
    return Block(tuple(source.split()), dict(enumerate(marked)))


def counts(hypothesis, gold, metric=None):
    return (metric or M2()).score([hypothesis.split()], [gold]).total


def random_pairs(count, words="abcd", longest=8):
    rng = random.Random(0)
    for _ in range(count):
        yield [tuple(rng.choices(words, k=rng.randint(0, longest))) for _ in range(2)]


def optimal_steps(source, target, substitution):
    @cache
    def cost(a, b):
        if not a or not b:
            return len(a + b)
        diagonal = cost(a[1:], b[1:]) + substitution * (a[0] != b[0])
        return min(diagonal, cost(a[1:], b) + 1, cost(a, b[1:]) + 1)

    width = len(target) + 1
    for i in range(len(source) + 1):
        for j in range(width):
            for k, m in ((i + 1, j + 1), (i + 1, j), (i, j + 1)):
                if k <= len(source) and m < width:
                    step = cost(source[i:k], target[j:m])
                    around = cost(source[:i], target[:j]) + cost(source[k:], target[m:])
                    if step + around == cost(source, target):
                        yield i * width + j, k * width + m


def test_the_lattice_holds_exactly_the_optimal_steps_of_both_tables():
    for source, target in random_pairs(300, longest=7):
        expected = [*optimal_steps(source, target, 1), *optimal_steps(source, target, 2)]
        assert lattice.Lattice(source, target).steps == sorted(expected)


@pytest.mark.parametrize("max_edges", [maxmatch.MAX_EDGES, -1], ids=["official", "linear"])
def test_the_edits_rebuild_the_hypothesis(monkeypatch, max_edges):
    monkeypatch.setattr(maxmatch, "MAX_EDGES", max_edges)
    for source, target in random_pairs(500):
        gold = block(" ".join(source), [(0, 0, "a"), (1, 2, "b||"), (3, 5, "c")]).annotations[0]
        proposals = maxmatch.Matcher(source, target).match(gold)
        assert apply_edits(source, [p.edit for p in proposals]) == target
        assert apply_edits(source, [edit for p in proposals for edit in p.changes]) == target


def test_a_reference_rebuilt_from_its_edits_gets_full_marks():
    sample = [tuple(text.split()) for text in ("Go fom The the shop", "Go from The shop")]
    for source, target in [sample, *random_pairs(1500, ["a", "the", "The", "cat", "cats", ","])]:
        annotations = aligned_annotations(source, target)
        assert apply_edits(source, [a.edit for a in annotations]) == target
        total = M2().score([target], [Block(source, {0: annotations})]).total
        assert (total.fp, total.fn, total.tnr) == (0, 0, 1)


def test_nearby_wrong_edits_merge():
    gold = block("Ann go to the old shop today .", [(1, 2, "goes")])
    hypothesis = "Ann goes to a old shop now ."
    assert counts(hypothesis, gold).precision == 1 / 2
    assert counts(hypothesis, gold, M2(max_unchanged_words=0)).precision == 1 / 3
    assert counts(hypothesis, gold).tnr == 6 / 8


@pytest.mark.parametrize(
    ("hypothesis", "edits", "expected"),
    [
        pytest.param("a y c", [(1, 2, "x||y")], (1, 0, 0), id="alternative"),
        pytest.param("a b c", [(1, 2, "b")], (0, 0, 1), id="gold that changes nothing"),
        pytest.param("a x c", [(1, 2, "x"), (1, 2, "x")], (2, -1, 0), id="duplicate gold"),
        pytest.param("x b y", [(2, 3, "y"), (0, 1, "x")], (1, 1, 1), id="gold out of order"),
        pytest.param("x y a b c", [(0, 0, "x y")], (1, 0, 0), id="insertion at the start"),
        pytest.param("", [(1, 2, "")], (1, 2, 0), id="empty hypothesis"),
    ],
)
def test_official_quirks(hypothesis, edits, expected):
    assert counts(hypothesis, block("a b c", edits))[:3] == expected


def test_ignoring_case_drops_the_systems_edit_but_not_the_golds():
    gold = block("i agree", [(0, 1, "I")])
    assert counts("I agree", gold, M2(ignore_whitespace_casing=True))[:3] == (0, 0, 1)


def test_each_sentence_has_its_counts_and_annotator():
    gold = [block("He go .", [(1, 2, "goes")], []) for _ in range(3)]
    score = M2().score([["He", word, "."] for word in ("go", "goes", "going")], gold)
    assert [sentence.annotator for sentence in score.sentences] == [1, 0, 1]
    assert score.total == Counts.total(sentence.counts for sentence in score.sentences)
    assert (score.total[:3], score.total.correct_unchanged) == ((1, 1, 0), 1 / 2)
    assert counts("He go .", gold[0]).f(0.5) == 1


def test_the_konan_jiem_example():
    gold = block(
        "He talked to me his life of Kyoto , and he took me Kyoto university .",
        [(4, 4, "about", "Prep"), (6, 7, "in", "Prep"), (13, 13, "to", "Prep")],
    )
    hypothesis = "He talked me his life on Kyoto , and he took me to Kyoto university ."
    score = KonanJiem().score([hypothesis.split()], [gold])
    types = counts_by_type(score, [gold], classify=False)
    assert (types["Prep"].precision, types["Prep"].recall) == (1 / 2, 1 / 2)
    assert (score.total.precision, score.total.recall, score.total.tnr) == (1 / 3, 1 / 2, 13 / 14)
    assert (types[UNTYPED].fp, types[UNTYPED].tnr, score.beta) == (1, 13 / 14, 1)


@pytest.mark.parametrize(("loops", "exact"), [(12, True), (100, False)])
def test_a_hypothesis_that_loops(caplog, loops, exact):
    source = "We likes it because our old neighbour told us about it on Monday after we came home ."
    hypothesis = "We like it " + loops * "and the dog is a dog , " + "."
    assert counts(hypothesis, block(source, [(1, 2, "like")]))[:3] == (1, 1, 0)
    assert ("too unlike" not in caplog.text) == exact


def test_a_hopeless_alignment_is_refused(monkeypatch):
    monkeypatch.setattr(lattice, "MAX_STEPS", 1000)
    with pytest.raises(InputError, match="one sentence on a line"):
        counts("b " * 50, block("a " * 50, []))


@pytest.mark.parametrize(
    ("system", "gold", "metric", "figures"),
    [
        ("AMU-2014", "", M2(), (0.4162, 0.2140, 0.3501)),
        ("CAMB-2014", "", M2(), (0.3971, 0.3010, 0.3733)),
        ("CUUI-2014", "", M2(), (0.4178, 0.2488, 0.3679)),
        ("IITB-2014", "", M2(), (0.3077, 0.0139, 0.0590)),
        ("NTHU-2014", "", M2(), (0.3508, 0.1885, 0.2992)),
        ("POST-2014", "", M2(), (0.3451, 0.2173, 0.3088)),
        ("AMU-2016", "", M2(), (0.6159, 0.2776, 0.4952)),
        ("NUS-2017", "", M2(), (0.6274, 0.3296, 0.5314)),
        ("GECToR-XLNet", "", M2(), (0.7749, 0.4015, 0.6534)),
        ("CAMB-2014", "-withalt", M2(), (0.4670, 0.3430, 0.4355)),
        ("CAMB-2014", "", M2(max_unchanged_words=0), (0.3817, 0.3008, 0.3622)),
        ("CAMB-2014", "", M2(beta=1), (0.3951, 0.3024, 0.3426)),
        ("CAMB-2014", "", M2(ignore_whitespace_casing=True), (0.3957, 0.2990, 0.3717)),
    ],
)
def test_the_official_scorers_figures(corpora, system, gold, metric, figures):
    lines = read_lines(corpora / "outputs" / "conll14" / f"{system}.txt")
    blocks = read_blocks(corpora / "conll14" / f"official-2014.combined{gold}.m2")
    score = metric.score([line.split() for line in lines], blocks)
    assert (
        tuple(round(x, 4) for x in (score.total.precision, score.total.recall, score.f)) == figures
    )


@pytest.mark.parametrize("limit", [0, 2])
def test_perturbed_outputs_beside_the_official_scorer(tmp_path, limit):
    if "GEC_M2SCORER" not in os.environ:
        pytest.skip('needs the official scorer; set GEC_M2SCORER to ["python2", ".../m2scorer.py"]')
    rng = random.Random(limit)
    gold, hypotheses = [], []
    for source, target in random_pairs(600):
        source = ("s", *source)
        annotators = []
        for _ in range(rng.randint(1, 3)):
            starts = sorted(rng.choices(range(len(source)), k=rng.randrange(4)))
            spans = [(i, min(i + rng.randrange(3), len(source))) for i in starts]
            annotators.append([(*span, rng.choice(["", "a", "b||c", "a d"])) for span in spans])
        gold.append(block(" ".join(source), *annotators))
        hypotheses.append(("s", *target))
    (tmp_path / "gold").write_text("".join(map(format_block, gold)), newline="\n")
    (tmp_path / "output").write_text("".join(" ".join(tokens) + "\n" for tokens in hypotheses))
    command = [*json.loads(os.environ["GEC_M2SCORER"]), "-v", "--max_unchanged_words", str(limit)]
    printed = subprocess.check_output([*command, "output", "gold"], cwd=tmp_path, text=True)
    official = [int(line.split()[-1]) for line in printed.splitlines() if "Chosen" in line]
    score = M2(max_unchanged_words=limit).score(hypotheses, gold)
    assert [sentence.annotator for sentence in score.sentences] == official
    tp, fp, fn = score.total[:3]
    assert f"EDITS  : {tp}\nPROPOSED EDITS : {tp + fp}\nGOLD EDITS     : {tp + fn}\n" in printed
