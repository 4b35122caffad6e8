import importlib.util
import random
import sys
from argparse import Namespace
from collections import Counter
from types import SimpleNamespace

import pytest

from decoder.edits import Edit
from gec.corpora.m2 import Annotation, Block, format_block, parse_blocks, read_blocks
from gec.errors import InputError
from gec.files import read_lines
from gec.metrics.by_type import counts_by_type
from gec.metrics.errant import MAX_TOKENS, Errant, Extractor
from gec.metrics.options import Mode


@pytest.fixture(scope="module")
def extractor():
    if not all(map(importlib.util.find_spec, ["errant", "en_core_web_sm"])):
        pytest.skip("needs the errant extra and spaCy's en_core_web_sm")
    return Extractor()


def parse(*annotations):
    lines = [f"A {fields}|||REQUIRED|||-NONE-|||0" for fields in annotations]
    return list(parse_blocks(["S a b c d e f", *lines]))


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (Mode.CORRECTION, (1, 3, 2)),
        (Mode.TYPED_CORRECTION, (0, 4, 3)),
        (Mode.SPAN_DETECTION, (3, 1, 1)),
        (Mode.TOKEN_DETECTION, (4, 0, 1)),
    ],
)
def test_modes(mode, expected):
    gold = parse("0 1|||R:X|||x", "1 2|||U:X|||-NONE-", "2 4|||R:X|||y", "5 6|||UNK|||f")
    system = parse("0 1|||R:Y|||x", "1 2|||U:X|||", "2 2|||M:X|||y", "5 6|||R:X|||z")
    assert Errant(mode=mode).score(system, gold).total[:3] == expected


def random_block(rng, annotators):
    def annotation():
        start = rng.randrange(4)
        edit = Edit(start, start + rng.randrange(3), tuple(rng.choices("xy", k=rng.randrange(2))))
        return Annotation(edit, rng.choice(["R:A", "R:A", "M:B", "UNK"]))

    marked = {n: [annotation() for _ in range(rng.randrange(4))] for n in range(annotators)}
    return Block(tuple("abcde"), marked)


@pytest.mark.parametrize("mode", Mode)
def test_counts_equal_those_of_errant_compare(mode):
    official = pytest.importorskip("errant.commands.compare_m2", reason="needs the errant extra")
    args = Namespace(beta=0.5, verbose=False, single=False, multi=False, filt=[])
    args.cse, args.ds, args.dt = (mode is other for other in list(Mode)[1:])
    rng = random.Random(0)
    system = [random_block(rng, rng.randint(1, 2)) for _ in range(3000)]
    gold = [random_block(rng, 3) for _ in system]
    total, types = Counter(), {}
    for pair in zip(system, gold, strict=True):
        texts = [format_block(block).strip() for block in pair]
        edits = [official.process_edits(official.simplify_edits(text), args) for text in texts]
        counts, by_type = official.evaluate_edits(*edits, total, 0, "", args)
        total.update(counts)
        official.merge_dict(types, by_type)
    score = Errant(mode=mode).score(system, gold)
    assert score.total[:3] == (total["tp"], total["fp"], total["fn"])
    assert {n: list(c[:3]) for n, c in counts_by_type(score, gold, classify=False).items()} == types


def test_edits_are_extracted_and_the_model_is_in_the_signature(extractor):
    (found,) = extractor.annotate(["She", "have", "cats"], ["She", "has", "cats"])
    assert found[:2] == (Edit(1, 2, ("has",)), "R:VERB:SVA")
    assert "model:en_core_web_sm-3." in Errant(extractor=extractor).signature()
    with pytest.raises(InputError, match="limit"):
        extractor.annotate(["a"], ["b"] * (MAX_TOKENS + 1))


def test_a_missing_package_or_model_names_the_install_command(monkeypatch):
    def load(language):
        raise OSError("no such model")

    monkeypatch.setitem(sys.modules, "spacy", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "errant", None)
    with pytest.raises(InputError, match="pip install errant"):
        Extractor()
    monkeypatch.setitem(sys.modules, "errant", SimpleNamespace(load=load))
    with pytest.raises(InputError, match="-m spacy download en_core_web_sm"):
        Extractor()


def test_the_official_figures_on_bea_dev(corpora, extractor):
    if extractor.versions["model"] != "en_core_web_sm-3.8.0":
        pytest.skip("the figures are those of en_core_web_sm 3.8.0")
    gold = read_blocks(corpora / "wi+locness" / "m2" / "ABCN.dev.gold.bea19.m2")
    lines = read_lines(corpora / "outputs" / "bea-dev" / "GECToR-XLNet.txt")
    score = Errant().score(extractor.blocks([line.split() for line in lines], gold), gold)
    assert (*score.total[:3], round(score.f, 4)) == (2547, 1314, 4914, 0.5560)
