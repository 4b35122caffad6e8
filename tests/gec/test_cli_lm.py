import gzip
import json
import math
from pathlib import Path

import pytest
from typer.testing import CliRunner

import lm
from gec.cli import lm as command
from gec.errors import InputError

FILM = "The film got a great opening and the film went on to become a hit."


@pytest.fixture
def gec_lm(tmp_path, monkeypatch, capfd):
    """Run `gec lm` in this process, in a folder with two texts, and return what it prints."""
    monkeypatch.chdir(tmp_path)
    Path("train.txt").write_text(FILM + "\n", "utf-8")
    Path("test.txt").write_text("The film, a hit!\n", "utf-8")

    def run(arguments):
        command.app(arguments.split(), standalone_mode=False)
        return capfd.readouterr().out

    return run


@pytest.mark.parametrize("name", ["m.lm", "new/m.arpa", "m.arpa.gz"])
def test_train_then_query(gec_lm, name):
    assert "16 types" in gec_lm(f"train train.txt --smoothing add-lambda -o {name}")
    result = json.loads(gec_lm(f"perplexity {name} test.txt --json"))
    assert (round(result["perplexity"], 2), result["tokens"], result["oov"]) == (13.59, 7, 2)
    assert "13.59" in gec_lm(f"perplexity {name} test.txt")
    scored = json.loads(gec_lm(f"score {name} test.txt --json"))
    assert [round(10**-value, 2) for value in scored["token_log10"]] == [
        8.5,
        8.5,
        17,
        16,
        16,
        17,
        16,
    ]
    assert gec_lm(f"score {name} test.txt") == f"{scored['log10']:.4f}\tThe film , a hit !\n"


def test_infinity_is_valid_json(gec_lm):
    gec_lm("train train.txt --smoothing mle -o m.lm")
    for name, key in (("perplexity", "perplexity"), ("score", "log10")):
        result = json.loads(gec_lm(f"{name} m.lm test.txt --json"), parse_constant=pytest.fail)
        assert math.isinf(result[key])


def test_tokenized_text_is_scored_line_for_line_however_it_was_saved(gec_lm):
    text = "The film .\n\nA café <s> .\n"
    Path("lf.txt").write_text(text, "utf-8", newline="\n")
    Path("crlf.txt").write_text(text, "utf-16", newline="\r\n")
    Path("packed.gz").write_bytes(gzip.compress(text.encode()))
    outputs = set()
    for name in ("lf.txt", "crlf.txt", "packed.gz"):
        gec_lm(f"train {name} --tokenized -o {name}.lm")
        outputs.add(gec_lm(f"score {name}.lm {name} --tokenized"))
    assert [len(output.splitlines()) for output in outputs] == [3]


def test_long_raw_text_is_cut_between_sentences(gec_lm, monkeypatch):
    monkeypatch.setattr(command, "_PASSAGE_CHARACTERS", 20)
    Path("wrapped.txt").write_text("We all walked together to the\nstation.\n" * 9, "utf-8")
    gec_lm("train train.txt -o m.lm")
    assert len(gec_lm("score m.lm wrapped.txt").splitlines()) == 9


def test_options_reach_the_model(gec_lm):
    Path("words.txt").write_text("film\na\nhit\n", "utf-8")
    printed = gec_lm(
        "train train.txt test.txt --order 2 --smoothing kneser-ney --discount 0.3 --weight 2 "
        "--weight 1 --lexicon words.txt --min-count 2 --max-megabytes 1 --bits 8 -o m.lm"
    )
    model = lm.Model.open("m.lm")
    assert model.words()[3:] == ["film", "a", "hit"]
    assert (model.info["parameters"], model.info["bits"]) == ([[0.3], [0.3]], 8)
    assert "weight 2: train.txt" in printed


def test_compare_lists_every_smoother(gec_lm):
    table = gec_lm("compare train.txt --dev test.txt").splitlines()
    assert [row.split()[0] for row in table[1:]] == list(lm.SMOOTHERS)
    rows = map(json.loads, gec_lm("compare train.txt --test test.txt --json").splitlines())
    found = {row["smoothing"]: round(row["perplexity"], 2) for row in rows}
    assert (found["mle"], found["add-lambda"]) == (math.inf, 13.59)


def test_help_names_every_smoother():
    text = CliRunner().invoke(command.app, ["train", "--help"], env={"COLUMNS": "400"}).output
    assert all(name in text for name in lm.SMOOTHERS)


def test_convert_goes_both_ways(gec_lm):
    gec_lm("train train.txt -o m.lm")
    gec_lm("convert m.lm -o m.arpa")
    gec_lm("convert m.arpa -o again.lm")
    assert lm.Model.open("again.lm").counts == lm.Model.open("m.lm").counts
    assert gec_lm("score again.lm test.txt") == gec_lm("score m.lm test.txt")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train train.txt -o train.txt", "overwrite an input"),
        ("train train.txt --dev test.txt -o test.txt", "overwrite an input"),
        ("train train.txt -o .", "is a folder"),
        ("train - --dev - -o m.lm", "only once"),
        ("train train.txt --smoothing best -o m.lm", "choose from"),
        ("train train.txt --max-megabytes nan -o m.lm", "positive size"),
        ("compare train.txt", "--test or --dev"),
        ("perplexity train.txt test.txt", "train.txt: not a language model"),
    ],
)
def test_bad_usage_changes_nothing(gec_lm, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(InputError, match=message):
        gec_lm(arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_as_a_process(run_gec, tmp_path):
    trained = run_gec("lm", "train", "-", "-o", tmp_path / "m.lm", stdin=FILM)
    assert (trained.returncode, trained.stderr.count("fallback discounts")) == (0, 1)
    refused = run_gec("lm", "perplexity", tmp_path / "m.lm", stdin="")
    assert refused.returncode == 2
    assert refused.stderr == "gec: error: there is no text to measure perplexity on\n"
