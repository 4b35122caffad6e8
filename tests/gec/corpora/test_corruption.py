import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from decoder.align import align
from decoder.edits import apply_edits
from gec.corpora import corruption
from gec.corpora.corruption import ErrorModel, corrupt
from gec.corpora.pair import Pair
from gec.corpora.reading import Report, read_pairs
from gec.errors import InputError
from gec.parallel import Workers

NOUNS = "cats dogs books tables rivers apples horses chairs doors lamps"
MISSPELLED = "letter butter bottle little kettle cotton pretty attic mitten rotten"
TEXTS = [
    *[("we listen music", "we listen to music")] * 20,
    *[("we go to school", "we go to school")] * 60,
    *[("they discuss about it", "they discuss it")] * 20,
    *[(f"two {noun[:-1]}", f"two {noun}") for noun in NOUNS.split()],
    *[(f"one {word.replace('tt', 't')}", f"one {word}") for word in MISSPELLED.split()],
]


def pair(source, target):
    source, target = tuple(source.split()), tuple(target.split())
    return Pair(source, target, tuple(align(source, target)))


@pytest.fixture(scope="module")
def model():
    return ErrorModel(pair(*texts) for texts in TEXTS)


def sources(model, sentence, **options):
    return [" ".join(p.source) for p in corrupt([sentence.split()] * 400, model, **options)]


def test_errors_depend_on_their_context(model):
    after_listen = sources(model, "you listen to music").count("you listen music")
    after_go = sources(model, "you go to school").count("you go school")
    assert after_listen > 10 * (after_go + 1)
    assert "you discuss about it" in sources(model, "you discuss it")


def test_a_varied_pair_has_the_same_target_and_other_errors(model):
    real, random = (
        pair("they discuss it and we listen to musik", "they discuss it and we listen to music"),
        Random(1),
    )
    varied = [model.vary(real, random) for _ in range(200)]
    assert {apply_edits(each.source, each.edits) for each in varied} == {real.target}
    kinds = {("musik" in each.source, "about" in each.source) for each in varied}
    assert len(kinds) == 4


def test_unseen_words_are_inflected_and_misspelled(model):
    assert "two goat" in sources(model, "two goats")
    assert "one buton" in sources(model, "one button")


def test_the_rate_scales_the_errors(model):
    clean = "you discuss it"
    none, few, many = (sources(model, clean, rate=rate).count(clean) for rate in (0, 0.1, 1))
    assert 400 == none > few > many


def test_edits_are_exact_for_any_sentence(model):
    random = Random(0)
    words = [*" ".join(target for _, target in TEXTS).split(), "|||", "É", "<s>"]
    for _ in range(500):
        sentence = random.choices(words, k=random.randrange(9))
        source, target, edits, _ = model.corrupt(sentence, random, rate=5)
        assert apply_edits(source, edits) == target == tuple(sentence)
        assert bool(edits) == (source != target)
        assert bool(source) == bool(target)


def test_a_seed_gives_the_same_pairs_on_any_workers(model, monkeypatch):
    monkeypatch.setattr(corruption, "_BATCH_SENTENCES", 150)
    text = "we listen to music and discuss it"
    alone = sources(model, text, seed=1)
    assert alone == sources(model, text, seed=1, workers=Workers(2))
    assert alone != sources(model, text, seed=2)


def test_a_corpus_without_corrections_is_refused():
    with pytest.raises(InputError, match="no corrections"):
        ErrorModel([pair("all is well", "all is well")])


def test_the_generated_dump_has_as_many_distinct_pairs_as_asked(save, tmp_path):
    corpus = save(
        "".join(f"{s} in room {n} .\t{t} in room {n} .\n" for n, (s, t) in enumerate(TEXTS))
    )
    text = save(
        "".join(f"We listen to music and discuss it {n} times.\n" for n in range(900)), "text"
    )
    script = Path(__file__).parents[3] / "scripts" / "make_lang8_dump.py"
    options = ["--corpus", corpus, "--text", text, "--pairs", "701", "-o", tmp_path / "dump"]
    subprocess.run([sys.executable, script, *options], check=True)
    report = Report()
    assert len({p[:2] for p in read_pairs(tmp_path / "dump", report=report)}) == report.kept == 701
    assert {"broken line", "duplicate", "not English", "unbalanced markup"} <= report.dropped.keys()
