"""The shipped `large` model, on the real encoder. First use downloads it."""

import pytest

from gec import Corrector


@pytest.fixture(scope="module")
def large():
    pytest.importorskip("onnxruntime", reason="needs the extra 'large'")
    return Corrector.load("large")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She have two cat.", "She has two cats."),
        ("The colour of the walls are too dark.", "The colour of the walls is too dark."),
        pytest.param(
            "The price of the tickets are too high.",
            "The price of the tickets is too high.",
            marks=pytest.mark.xfail(reason="the decoder puts it first, but the reranker does not"),
        ),
        ("“Wait!” he said.  “I did not recieve it.”", "“Wait!” he said.  “I did not receive it.”"),
    ],
)
def test_errors_are_corrected(large, text, expected):
    assert large.correct(text).text == expected


@pytest.mark.parametrize(
    "text",
    ["", "42", "We had a few really serious problems.", "I met Thandeka Okonjo in Tartu."],
)
def test_text_with_nothing_to_correct_comes_back(large, text):
    assert large.correct(text).edits == []


def test_a_sentence_longer_than_the_window_is_corrected_to_its_end(large):
    line = "We saw Quixyzzy Okonjo , " * 150 + "and she have two cats ."
    assert large.correct(line, tokenized=True).text.endswith("she has two cats .")


def test_the_default_model_imports_none_of_it(run_gec):
    result = run_gec("correct", stdin="He like tea.", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.stdout == "He likes tea."
    assert not any(name in result.stderr for name in ("onnx", "torch", "gec.encoder", "sklearn"))
