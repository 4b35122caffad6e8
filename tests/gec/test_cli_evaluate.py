import gzip
import json

import pytest

GOLD = """\
S She have two cat .
A 1 2|||R:VERB:SVA|||has|||REQUIRED|||-NONE-|||0
A 3 4|||R:NOUN:NUM|||cats|||REQUIRED|||-NONE-|||0

S The café opens at nine .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S We went to shop .
A 3 3|||M:DET|||the|||REQUIRED|||-NONE-|||0

"""
OUTPUT = "She has two cat .\nThe café opens on nine .\nWe went to the shop .\n"
FILES = {
    "gold.m2": GOLD,
    "conll.m2": GOLD.replace("R:VERB:SVA", "SVA").replace("R:NOUN:NUM", "Nn"),
    "other.m2": GOLD.replace("went", "go"),
    "out": OUTPUT,
    "short": "She has two cat .\nThe café opens on nine .\n",
    "long": "a " * 3000 + "\nb\nc\n",
    "raw": OUTPUT.replace(" .", "."),
    "shifted": "a b c d e\n" * 3,
    "decomposed": OUTPUT.replace("é", "e\u0301"),
    "empty": "",
    "src": "She have two cat .\nThe café opens at nine .\nWe went to shop .\n",
    "ref": "She has two cats .\nThe café opens at nine .\nWe went to the shop .\n",
    "partial": "She has two cat .\n\n\n",
}


@pytest.fixture
def evaluate(run_gec, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return lambda line, **options: run_gec("evaluate", *line.split(), cwd=tmp_path, **options)


@pytest.fixture
def report(evaluate):
    def run(line):
        result = evaluate(f"{line} --json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def counts(scores):
    return scores["tp"], scores["fp"], scores["fn"]


def test_the_table_from_standard_input(evaluate):
    result = evaluate("- --gold gold.m2 --by-type --per-sentence --ci", stdin=OUTPUT)
    rows = [line.split() for line in result.stdout.splitlines()]
    assert ["F0.5", "0.6667", "95%"] in [row[:3] for row in rows]
    assert ["M:DET", "1.0000", "1.0000", "1.0000", "1.0000", "1", "0", "0"] in rows
    assert "unchanged: 0 of 1" in result.stdout
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("gold", ["--gold gold.m2", "--source src --ref ref --metric m2"])
def test_types_and_sentences_add_up_to_the_total(report, gold):
    scores = report(f"out {gold} --by-type --per-sentence")
    assert (counts(scores), scores["tnr"]) == ((2, 1, 1), 15 / 16)
    assert [counts(s) for s in scores["sentences"]] == [(1, 0, 1), (0, 1, 0), (1, 0, 0)]
    assert {name: counts(s) for name, s in scores["by_type"].items()} == {
        "R:VERB:SVA": (1, 0, 0),
        "R:NOUN:NUM": (0, 0, 1),
        "M:DET": (1, 0, 0),
        "R:PREP": (0, 1, 0),
    }


def test_a_golds_own_types_are_kept_unless_retyped(evaluate, report):
    own = evaluate("out --gold conll.m2 --by-type --json")
    assert set(json.loads(own.stdout)["by_type"]) == {"SVA", "Nn", "M:DET", "(untyped)"}
    assert "--retype" in own.stderr
    retyped = report("out --gold conll.m2 --retype --type-level main")
    assert set(retyped["by_type"]) == {"VERB:SVA", "NOUN:NUM", "DET", "PREP"}


def test_files_as_windows_saves_them(report, tmp_path):
    gold = GOLD.rstrip().replace("\n", "\r\n").encode("utf-8-sig")
    (tmp_path / "saved.m2.gz").write_bytes(gzip.compress(gold))
    (tmp_path / "saved").write_bytes((OUTPUT + "\n").replace("\n", "\r\n").encode("utf-16"))
    assert report("saved --gold saved.m2.gz") == report("out --gold gold.m2")


@pytest.mark.parametrize("metric", ["m2", "errant", "kj"])
def test_output_in_m2(report, metric):
    assert counts(report(f"gold.m2 --gold gold.m2 --metric {metric}")) == (3, 0, 0)


def test_a_blank_reference_is_absent(report):
    assert report("out --source src --ref ref --ref partial --metric m2")["recall"] == 1
    scores = report("ref --source src --ref ref --ref partial --per-sentence")
    assert [len(sentence["statistics"]) for sentence in scores["sentences"]] == [2, 1, 1]


@pytest.mark.parametrize(
    ("gold", "key"), [("--gold gold.m2", "f"), ("--source src --ref ref", "gleu")]
)
def test_comparing_two_outputs(evaluate, report, gold, key):
    scores = report(f"ref {gold} --compare out")
    comparison = scores["comparison"]
    assert comparison["difference"] == pytest.approx(1 - comparison["other"][key])
    assert comparison["p_value"] > 0.05
    assert scores["intervals"][key] == [1, 1]
    assert "of ref minus that of out: +0." in evaluate(f"ref {gold} --compare out").stdout


@pytest.mark.parametrize(
    ("output", "cause"),
    [("raw", "tokenised"), ("shifted", "out of order"), ("decomposed", "accents")],
)
def test_warnings(evaluate, output, cause):
    result = evaluate(f"{output} --gold gold.m2")
    assert result.returncode == 0
    assert cause in result.stderr


@pytest.mark.parametrize(("curled", "warned"), [(1, False), (3, True)])
def test_a_word_processors_quotes_get_a_warning(evaluate, tmp_path, curled, warned):
    straight = "I do n't know .\n" * 3
    (tmp_path / "straight").write_text(straight, encoding="utf-8")
    (tmp_path / "curly").write_text(straight.replace("'", "’", curled), encoding="utf-8")
    result = evaluate("curly --source straight --ref straight")
    assert ("curly quotes" in result.stderr) == warned


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("short --gold gold.m2", "has 2 lines, but the gold has 3"),
        ("other.m2 --gold gold.m2", "sentence 3 is 'We go to shop .'"),
        ("long --gold gold.m2", "line 1: 3,000 tokens"),
        ("gold.m2 --gold out", "out, line 1: not M2"),
        ("out --gold empty", "no sentences"),
        ("missing --gold gold.m2", "missing"),
        ("out --source src", "either --gold"),
        ("out --source src --ref gold.m2", "pass it as --gold"),
        ("out --source src --ref partial", "line 2: every reference is blank"),
        ("out --gold gold.m2 --metric gleu", "plain references"),
        ("out --gold gold.m2 --mode span-detection", "--mode does not apply"),
        ("out --gold gold.m2 --beta nan", "--beta must be"),
    ],
)
def test_bad_input(evaluate, line, message):
    result = evaluate(line)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
