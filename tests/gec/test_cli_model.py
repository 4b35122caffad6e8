import json
import math
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

import lm
from decoder import moses
from decoder.align import align
from decoder.extraction import build_table, count_edits, count_spans
from decoder.lexicon import Lexicon
from gec import export
from gec.cli import create_app
from gec.errors import InputError
from gec.model import Model
from gec.pipeline import Pipeline

PAIRS = 3 * [
    ("She go to shop .", "She goes to the shop ."),
    ("They go home .", "They go home ."),
    ("We must to leave .", "We must leave ."),
    ("I dont mind | [ < & .", "I do n't mind | [ < & ."),
]


@pytest.fixture(scope="module")
def model():
    """The default model's weights, with a table, a lexicon and an n-gram model of `PAIRS`."""
    aligned = [(tuple(s.split()), align(s.split(), t.split())) for s, t in PAIRS]
    edits = count_edits(aligned)
    table = build_table(edits, count_spans(aligned, edits.phrase_keys()), lambda *_: True)
    targets = [target for _, target in PAIRS]
    lexicon = Lexicon.build(dict.fromkeys(" ".join(targets).split(), 100))
    base = Model.load("default")
    parts = {name: base.parts[name] for name in ("decoder", "screen")}
    parts |= {"table": table, "lexicon": lexicon.arrays()}
    return replace(base, parts=parts, lms={"main": lm.train([targets], order=3)})


@pytest.fixture(scope="module")
def exported(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    model.save(folder / "model")
    create_app()(
        ["model", "export", str(folder / "model"), "-o", str(folder / "out")], standalone_mode=False
    )
    return folder / "out"


@pytest.fixture(scope="module")
def table(exported):
    rows = (line.split(" ||| ") for line in (exported / "phrase-table").read_text().splitlines())
    return {
        (source, target): dict(zip(moses.SCORES, map(float, scores.split()), strict=True))
        for source, target, scores in rows
    }


def test_only_an_unchanged_shipped_model_is_pickled_by_name(model, monkeypatch):
    shipped = Model.load("default")
    by_name = pickle.dumps(shipped)
    assert len(by_name) < 1000
    assert pickle.loads(by_name).parts.keys() == shipped.parts.keys()
    assert pickle.loads(pickle.dumps(model)).parts.keys() == model.parts.keys()
    monkeypatch.setattr("gec.model.checksum", lambda _: "of another release")
    with pytest.raises(InputError, match="the same gec"):
        pickle.loads(by_name)


def test_info_shows_terms_data_sizes_and_weights(capfd):
    create_app()(["model", "info", "--json", "--top", "5"], standalone_mode=False)
    facts = json.loads(capfd.readouterr().out)
    sizes = [abs(weight) for weight in facts["reranker_weights"].values()]
    assert len(sizes) == 5 and sizes == sorted(sizes, reverse=True)
    assert "lm" in facts["decoder_weights"] and facts["bytes"]["table"] > 0
    create_app()(["model", "info"], standalone_mode=False)
    text = capfd.readouterr().out
    assert facts["terms"] in text and facts["data"][0]["credit"] in text
    assert all(name in text for name in facts["reranker_weights"])


def test_the_table_has_edits_copies_and_no_empty_phrase(table):
    assert table["go", "goes"]["phrase_forward"] == pytest.approx(3.05 / 9, rel=1e-3)
    assert set(table["go", "go"].values()) == set(table["Shop", "Shop"].values()) == {1}
    assert all(source and target for source, target in table)
    assert all(0 < value < math.inf for scores in table.values() for value in scores.values())


def test_insertions_and_deletions_are_anchored_on_their_neighbours(table):
    assert {("to", "to the"), ("shop", "the shop"), ("must to", "must")} <= set(table)
    assert ("home", "the home") not in table
    assert table["to", "to the"]["phrase_left"] > table["to", "to the"]["phrase_right"] == 1


def test_the_table_and_the_language_model_are_escaped_alike(model, exported, table):
    assert ("dont", "do n&apos;t") in table and ("&#124;", "&#124;") in table
    text = "I do n't mind | [ < & ."
    assert moses.escape(text) == "I do n&apos;t mind &#124; &#91; &lt; &amp; ."
    scores = lm.load(exported / "lm.arpa").score_sentences([moses.escape(text)])
    assert scores == pytest.approx(model.lms["main"].score_sentences([text]), abs=1e-4)


@pytest.mark.parametrize("file", ["moses.ini", "standalone.ini"])
def test_every_weight_is_converted_or_listed_as_missing(model, exported, file):
    text = (exported / file).read_text()
    weights = Pipeline(model).weights if file == "moses.ini" else export.standalone_weights(model)
    lines = (line.split() for line in text.partition("[weight]\n")[2].splitlines())
    found = {name: list(map(float, values)) for name, *values in lines}
    expected = [weights[name] for name in moses.SCORES]
    assert found["TranslationModel0="] == pytest.approx(expected, rel=1e-4)
    assert found["LM0="] == pytest.approx([weights["lm"] / math.log(10)], rel=1e-4)
    assert found["WordPenalty0="] == pytest.approx([-weights["word_penalty"]], rel=1e-4)
    assert all(f"#   {name} = " in text for name in weights if name not in moses.EXPORTED)


@pytest.mark.parametrize("name", [".", "notes.txt"])
def test_export_overwrites_nothing(model, tmp_path, name):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        export.export_moses(model, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_failed_export_leaves_nothing(model, tmp_path, monkeypatch):
    def full_disk(*_):
        yield "\\data\\\n"
        raise OSError("No space left on device")

    monkeypatch.setattr(export, "arpa_text", full_disk)
    with pytest.raises(OSError, match="No space"):
        export.export_moses(model, tmp_path / "out")
    assert not list(Path(tmp_path).iterdir())
