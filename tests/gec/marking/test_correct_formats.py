"""The formats of `gec correct`, its review, and its choice of edits."""

import csv
import io
import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from gec.documents.document import correct_documents
from gec.documents.text import TextDocument
from gec.output.terminal import as_reasons

ESSAY = b"We goed to teh shop.\nIt really rained on umbrella.\n"


def test_json_explains_each_edit(correct):
    record = json.loads(correct("--format", "json", stdin=ESSAY).out)
    assert record["corrected"] == "We went to the shop.\nIt rained on an umbrella.\n"
    assert record["edits"][1] == {
        **{"start": 11, "end": 14, "line": 1, "column": 12, "original": "teh"},
        **{"replacement": "the", "type": "R:SPELL", "confidence": 0.75, "alternatives": ["ten"]},
        "message": 'Check the spelling: write "the", not "teh".',
    }


def test_a_long_tokenised_line_stays_one_line_and_one_block(correct):
    line = "so " * 400 + "teh end ."
    assert correct("--tokenized", stdin=line.encode()).out.decode() == line.replace("teh", "the")
    out = correct("--tokenized", "--format", "m2", stdin=line.encode()).out.decode()
    assert out == f"S {line}\nA 400 401|||R:SPELL|||the|||REQUIRED|||-NONE-|||0\n\n"


def test_m2_has_only_the_edits_that_markup_allows(correct):
    out = correct("--format", "m2", "--markdown", stdin=b"See [teh](a) and teh end.").out.decode()
    assert out == "S See teh and teh end .\nA 3 4|||R:SPELL|||the|||REQUIRED|||-NONE-|||0\n\n"


def test_the_word_diff_is_coloured_on_request_and_cannot_drive_the_terminal(correct, monkeypatch):
    assert correct("--format", "words", stdin=b"We goed.").out == b"We [-goed-]{+went+}."
    monkeypatch.setenv("FORCE_COLOR", "1")
    out = correct("--format", "words", stdin=b"We goed \x1b[2J").out.decode()
    assert out == "We \x1b[31;9mgoed\x1b[0m\x1b[32;4mwent\x1b[0m \ufffd[2J"


def test_check_lists_errors_and_sets_the_status(correct):
    found, clean = correct("--check", stdin=b"On teh mat."), correct("--check", stdin=b"Fine.")
    assert found.out == b'-:1:4: Check the spelling: write "the", not "teh". [R:SPELL]\n'
    assert (found.status, clean.status, clean.out) == (1, 0, b"")


def test_formulas_stay_text_in_the_csv(correct):
    Path("=1+1.txt").write_text('@A sum, "café".', "utf-8")
    correct("=1+1.txt", "-o", "edits.csv")
    data = Path("edits.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbfpath,")
    (row,) = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert (row["path"], row["replacement"]) == ("'=1+1.txt", "'=1+1")
    assert row["context"] == '\'@A [sum], "café".'


def test_the_report_sums_up_the_class_and_keeps_markup_as_text(correct):
    hostile = "See teh <script>alert(1)</script> here."
    Path("a.txt").write_bytes(ESSAY)
    Path("b&lt;.txt").write_text(hostile)
    Path("empty.txt").touch()
    page = BeautifulSoup(correct(".", "--format", "html").out, "html.parser")

    def rows(table):
        return [list(row.stripped_strings) for row in page.select(f"#{table} > tr")]

    assert rows("types")[0] == ["Spelling", "2", "2"]
    assert rows("rates") == [
        ["a.txt", "10", "40.0"],
        ["b&lt;.txt", "4", "25.0"],
        ["empty.txt", "0", "0.0"],
    ]
    assert not page.select("script, link, img, [src], a:not([href^='#'])")
    for added in page.select("ins, sup"):
        added.decompose()
    assert [text.get_text() for text in page.select(".text")] == [ESSAY.decode(), hostile, ""]


def test_a_report_with_hints_holds_no_answer(correct):
    page = correct("--format", "html", "--hints", stdin=b"We goed to a zorblet.").out.decode()
    assert "<mark>goed</mark>" in page
    assert "Irregular verb" in page
    assert not any(answer in page for answer in ("went", "goes", "sorbet"))


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("y n what? Y n", b"We went to teh shop.\nIt rained on umbrella.\n"),
        ("1 q", b"We goes to teh shop.\nIt really rained on umbrella.\n"),
        ("n a", b"We goed to the shop.\nIt rained on an umbrella.\n"),
        ("y", ESSAY),
    ],
)
def test_review_makes_only_the_accepted_edits(correct, answers, expected):
    Path("a.txt").write_bytes(ESSAY)
    result = correct("a.txt", "-i", "--in-place", stdin="\n".join(answers.split()).encode())
    assert "a.txt:1:4: Irregular verb (75% sure)\n  We [-goed-]{+went+} to" in result.err
    assert Path("a.txt").read_bytes() == expected
    assert result.status == (2 if expected == ESSAY else 0)


def test_review_asks_again_after_a_key_that_is_not_utf8(correct):
    Path("a.txt").write_bytes(ESSAY)
    result = correct("a.txt", "-i", stdin=b"\xe9\nq\n")
    assert (result.status, result.out, result.err.count("[y]es")) == (0, ESSAY, 2)


@pytest.mark.parametrize(
    ("options", "types"),
    [
        ("--only verb,SPELL", ["R:VERB:INFL", "R:SPELL"]),
        ("--only M --only U:ADV", ["U:ADV", "M:DET"]),
        ("--only R --skip VERB:INFL", ["R:SPELL"]),
    ],
)
def test_edits_are_selected_by_type(correct, options, types):
    record = json.loads(correct("--format", "json", *options.split(), stdin=ESSAY).out)
    assert [edit["type"] for edit in record["edits"]] == types
    assert correct(*options.split(), stdin=ESSAY).out.decode() == record["corrected"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_listed_words_and_phrases_are_left_alone(correct, encoding):
    Path("words.txt").write_bytes(
        "# Ours\r\nZorblet \r\n\r\nteh tarik, golf umbrella".encode(encoding)
    )
    text = b"I like zorblet, teh tarik and a golf umbrella in teh rain."
    assert correct("--words", "words.txt", stdin=text).out == text.replace(b"teh rain", b"the rain")


def test_the_model_respects_the_word_list(by_model):
    text = "Zorblet is new. I like zorblet. I did not recieve it."
    assert by_model.correct(text).edits
    assert by_model.load(words=["zorblet", "recieve"]).correct(text).edits == []


def test_the_deciding_features_add_up_to_the_lead(by_model):
    document = TextDocument("a", b"She have two cat.")
    (section,) = next(correct_documents(by_model, [document]))[1]
    (found,) = by_model.explain(section.correction)
    chosen, runner_up = found.hypotheses[found.chosen], found.hypotheses[found.runner_up]
    assert chosen.text == "She has two cats ."
    (listed,) = by_model.nbest([found.source.split()])
    ranks = [scored.rank for scored in found.hypotheses if scored.rank]
    assert ranks == list(range(1, len(listed.hypotheses) + 1))
    lead = chosen.rerank_score - runner_up.rerank_score
    assert sum(found.deciding.values()) == pytest.approx(lead, abs=1e-4)
    assert f"* beat ~ by {lead:.2f}: " in "".join(as_reasons("a", [section], by_model.explain))
