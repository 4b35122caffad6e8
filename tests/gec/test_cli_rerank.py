import json
import random
import shlex
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import lm
from decoder.edits import apply_edits
from gec import Corrector
from gec.cli import create_app
from gec.errors import InputError
from gec.foreign_lists import short_edits
from gec.model import Model
from gec.training.adaptation import sampled, split
from rerank.moses import format_entry

SUBJECTS = ["My sister", "The teacher", "Our neighbour", "His uncle", "A well-known actor"]
VERBS = ["want", "need", "sell", "paint", "clean"]
OBJECTS = ["car", "table", "boat", "chair", "window", "door"]


def triples():
    """Each (source, correction, wrong guess). A third of the sources are right."""
    rows = []
    for n, (subject, verb, thing) in enumerate(product(SUBJECTS, VERBS, OBJECTS)):
        right = f"{subject} {verb}s two {thing}s every week ."
        wrong = [right, right.replace(f"{verb}s", verb), right.replace(f"{thing}s", thing)][n % 3]
        rows.append((wrong, right, wrong.replace("every", "every the")))
    random.Random(0).shuffle(rows)
    return rows


def write(path, lines):
    Path(path).write_text("".join(f"{line}\n" for line in lines), "utf-8")


def write_lists(path, lists, feature="tm"):
    write(
        path,
        (
            format_entry(number, text.split(), {feature: -rank}, -0.01 * rank)
            for number, texts in enumerate(lists)
            for rank, text in enumerate(texts)
        ),
    )


def call(arguments):
    create_app()(shlex.split(arguments), standalone_mode=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A corpus in two formats, and the lists of a system that ranks a wrong guess first."""
    folder, rows = tmp_path_factory.mktemp("rerank"), triples()
    entries = (
        json.dumps([str(n), "1", "English", "Thai", [s], [[t] * (s != t)]])
        for n, (s, t, _) in enumerate(rows)
    )
    write(folder / "lang8.dat", [*entries, '["broken'])
    write(folder / "src", (s for s, _, _ in rows))
    write(folder / "tgt", (t for _, t, _ in rows))
    write_lists(folder / "lists", ([g, g] if s == t else [g, t] for s, t, g in rows))
    lm.train([[t for _, t, _ in rows]], order=2).save(folder / "own.arpa")
    return folder


@pytest.fixture
def gec(folder, monkeypatch, capfd):
    """Run a command in this process, in that folder, and return what it prints."""
    monkeypatch.chdir(folder)

    def run(arguments):
        call(arguments)
        return capfd.readouterr()

    return run


@pytest.fixture(scope="module")
def foreign(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        call("rerank train src tgt --nbest lists -o foreign -j 1")
    return Model.load(folder / "foreign")


def weights(model):
    return Model.load(model).parts["reranker"]["weights"]


@pytest.mark.parametrize("learner", ["maxent", "perceptron"])
def test_training_writes_a_whole_model(gec, learner):
    out, err = gec(f"rerank train lang8.dat --learner {learner} -o {learner} -j 1")
    assert "1  dropped: broken line" in err
    assert "F0.5" in out and "TNR" in out
    assert [line.split()[0] for line in out.splitlines()[2:]] == [
        *("decoder", "before", "after", "oracle")
    ]
    assert not np.allclose(weights(learner), weights("default"))
    assert Corrector.load(learner).correct("We had alot of fun.").text == "We had a lot of fun."
    facts = json.loads(gec(f"model info {learner} --json").out)
    assert facts["name"] == facts["adaptations"][0]["learner"] == learner
    assert facts["data"][-1]["path"] == "lang8.dat"
    assert facts["terms"] == Model.load("default").info["terms"]


def test_several_corpora_are_sampled_and_the_seed_fixes_the_model(gec, caplog):
    manifests = []
    for _ in range(2):
        out = gec("rerank train src tgt lang8.dat --max-sentences 100 -o twice -j 1").out
        manifests.append(Path("twice/manifest.json").read_bytes())
    assert manifests[0] == manifests[1]
    assert "Trained on 80 sentences; 20 held out" in out
    assert "a sample of 100 of the" in caplog.text


def test_a_language_model_becomes_a_feature_and_is_missed_clearly(gec):
    Path("moved.arpa").write_bytes(Path("own.arpa").read_bytes())
    gec("rerank train src tgt --kenlm moved.arpa -o with-lm -j 1")
    facts = json.loads(gec("model info with-lm --json --top 10000").out)
    assert facts["reranker_weights"]["kenlm"] > 0
    assert Corrector.load("with-lm").correct("We had alot of fun.").text == "We had a lot of fun."
    Path("moved.arpa").unlink()
    with pytest.raises(InputError, match=r"moved\.arpa: no language model"):
        Corrector.load("with-lm").correct("We had alot of fun.")


def test_foreign_lists_get_a_reranker_of_their_own(foreign):
    scores = foreign.info["adaptations"][0]["held_out"]
    assert scores["before"]["f"] < 0.1 and scores["after"]["f"] > 0.9
    assert np.array_equal(foreign.parts["reranker"]["weights"], weights("default"))


def test_reranking_keeps_the_systems_tokens_and_may_keep_the_source(gec, foreign):
    cases = [
        ("A well-known cook like tea .", "A well-known cook likes tea .", True),
        ("We keep a | b ||| c & [] here .", "We keep a | b ||| c & [] here .", False),
        ("", "", True),
        ("She has two cat .", "She has two cats .", True),
    ]
    write("new.src", (source for source, _, _ in cases))
    write_lists("new.lists", ([f"the an of the a {s}", *[t] * listed] for s, t, listed in cases))
    out = gec("rerank apply new.lists --source new.src --model foreign -j 1").out
    assert out.splitlines() == [target for _, target, _ in cases]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train tiny.tsv -o out", "only 1 sentences have corrections"),
        ("train hopeless.tsv --no-crowd -o out", "nothing for a reranker to learn"),
        ("train src -o out", "name the corrected file too"),
        ("train src tgt -o src", "not a model"),
        ("train src tgt --model foreign -o foreign", "would overwrite an input"),
        ("train src tgt --beta nan -o out", "--beta must be"),
        ("train src tgt --kenlm absent -o out", "absent: no language model"),
        ("train src tgt --kenlm src -o out", "src"),
        ("train src tgt --nbest lists --max-tokens 9 -o out", "leave out the filters"),
        ("train src tgt lang8.dat --nbest lists -o out", "one corpus"),
        ("train src tgt --nbest one -o out", "one has 1 lists, but src has 150 sentences"),
        ("train src tgt --nbest unrelated -o out", "not corrections of the sentences"),
        ("train src tgt --nbest src -o out", "src, line 1: expected"),
        ("apply lists --source tiny.tsv --model foreign -o out", "150 lists, but tiny.tsv has 1"),
        ("apply lists --source src --model default -o out", "no reranker for another system"),
        ("apply lists --source src --model foreign -o src", "would overwrite an input"),
        ("apply one --source tiny.tsv --model foreign -o out", "features tm, but these have other"),
        ("apply infinite --source tiny.tsv --model foreign -o out", "not finite"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(gec, foreign, arguments, message):
    write("tiny.tsv", ["He go .\tHe goes ."])
    write("hopeless.tsv", (f"{t}\t{t.replace('week', 'zebra')}" for _, t, _ in triples()))
    write_lists("one", [["He goes ."]], "other")
    write_lists("unrelated", [["Nothing like it"]] * 150)
    write("infinite", ["0 ||| He goes . ||| tm= -inf ||| 0"])
    with pytest.raises(InputError, match=message):
        gec(f"rerank {arguments} -j 1")
    assert not Path("out").exists()


def test_long_edits_are_cut_into_options_that_rebuild_the_target():
    draw = random.Random(0)
    for _ in range(200):
        source, target = (
            tuple(draw.choices(words, k=draw.randrange(12))) for words in ("abcdex", "vwxyz")
        )
        edits = short_edits(source, target)
        assert apply_edits(source, edits) == target
        assert all(max(end - start, len(new)) <= 3 for start, end, new in edits)


def test_a_sample_is_in_order_and_from_the_whole_corpus():
    sample = sampled(range(10_000), 200, seed=1)
    assert sample == sorted(set(sample)) and len(sample) == 200
    assert 4_000 < np.mean(sample) < 6_000


def test_a_fifth_is_held_out_and_nothing_is_lost():
    batches = list(split(range(1_003), 100))
    assert sum(len(batch) for held_out, batch in batches if held_out) == 200
    assert sorted(item for _, batch in batches for item in batch) == list(range(1_003))
