"""Faults that users have met in other correctors, checked on the shipped model."""

import json
import random
from pathlib import Path
from unicodedata import normalize

import pytest

from gec import Corrector, InputError
from gec.correction import apply_suggestions
from gec.text.sentences import tokenized_sentences

ESSAY = (Path(__file__).parents[2] / "examples" / "essay.txt").read_text("utf-8")


@pytest.fixture(scope="module")
def corrector():
    return Corrector.load()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She have two cat.", "She has two cats."),
        ("I bought two apple.", "I bought two apples."),
        ("“Wait!” he said.  “She go soon.”", "“Wait!” he said.  “She goes soon.”"),
        ("It’s late and I dont care.", "It’s late and I don’t care."),
        ("Hello.\r\nHe like tea.\r\n", "Hello.\r\nHe likes tea.\r\n"),
        ("I did not recieve your letter.", "I did not receive your letter."),
        ("We had alot of fun.", "We had a lot of fun."),
        ("Then i met my english teacher.", "Then I met my English teacher."),
    ],
)
def test_errors_are_corrected(corrector, text, expected):
    assert corrector.correct(text).text == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n\n",
        "Mia’s dog can’t swim.",
        "See [2] & write &amp; if x < 3.",
        "a | b ||| c [] (((",
        "We walked to the\nstation together.",
        "My Holiday\n\nWe went north.",
        "I met Thandeka Okonjo in Tartu.",
        "Tartu is a quiet town. Okonjo lives there.",
        "My neighbour realised the colour was grey.",
        "My neighbor realized the color was gray.",
        "Open /srv/teh/a.txt or https://example.org/recieve or mail adress@example.org.",
        "It takes approx. ten minutes to reach the Q&A.",
        "We went north.\n\n私は毎日学校へ行きます。\n\nIt was cold.",
        "We went north.\n\nMe gusta mucho la comida de mi abuela. Es muy buena.\n\nIt was cold.",
        "Dear Sir or Madam,\n\nThank you for your letter.\n\nYours faithfully,\nA. Reader",
        "Please bring:\n- two pens\n- a ruler\n- lunch",
        "The iPhone costs $799.99 on eBay, i.e. about £630.",
    ],
)
def test_correct_text_comes_back_unchanged(corrector, text):
    assert corrector.correct(text).edits == []


@pytest.mark.parametrize("marks", ["，．", "、。", "\u060c\u06d4", ",।"])
@pytest.mark.parametrize("space", ["", " "])
def test_punctuation_from_another_keyboard_is_read_as_punctuation(corrector, marks, space):
    typed = ESSAY.replace(", ", marks[0] + space).replace(". ", marks[1] + space)
    found, plain = (corrector.correct(text).edits for text in (typed, ESSAY))
    assert [e.replacement.strip() for e in found] == [e.replacement.strip() for e in plain]


def test_an_essay_in_capitals_gets_the_same_edits(corrector):
    def edits(text):
        return [(e.start, e.replacement.upper(), e.type) for e in corrector.correct(text).edits]

    assert edits(ESSAY.upper()) == edits(ESSAY)
    assert corrector.correct(ESSAY.upper()).text.isupper()


@pytest.mark.parametrize(
    "text",
    [
        "TERMS AND CONDITIONS OF SALE",
        "NATO, UNESCO, OECD, IMF, WTO, NASA.",
        "I CANNOT SAY WHY MR. KOWALSKI AND MRS. OKONKWO DIDN'T COME TO THE THEATRE.",
        "PLEASE SEND ESSAY.DOCX TO ANNA@EXAMPLE.COM OR VISIT WWW.EXAMPLE.COM FOR MORE HELP.",
    ],
)
def test_headings_names_and_addresses_in_capitals_are_left_alone(corrector, text):
    assert corrector.correct(text).text == text


def test_a_list_in_capitals_is_distinct_and_in_capitals(corrector):
    (found,) = corrector.nbest(["PEOPLE IN LONDON IS NICE , I THINK .".split()])
    texts = [" ".join(hypothesis.tokens) for hypothesis in found.hypotheses]
    assert len(set(texts)) == len(texts) > 1
    assert all(map(str.isupper, texts))


def test_edits_are_located_in_code_points_and_lines(corrector):
    edit = corrector.correct("🙂 She go home.").edits[0]
    assert (edit.start, edit.original) == (6, "go")
    (edit,) = corrector.correct("Hello.\r\nHe like tea.\r\n").edits
    assert (edit.line, edit.column) == (2, 4)


def test_outside_its_edits_any_text_is_untouched(corrector):
    draw = random.Random(0)
    words = [*ESSAY.split(), *["“", "”", "(", ")", "🙂", "don't", "-", ",", "cannot", "'s"]]
    spaces = [" "] * 12 + ["", "  ", "\n", "\r\n", "\t", "\u00a0", "\n\n"]
    texts = []
    for _ in range(150):
        first = draw.randrange(len(words))
        chosen = [w if draw.random() < 0.8 else draw.choice(words) for w in words[first:][:30]]
        texts.append("".join(word + draw.choice(spaces) for word in chosen))
    results = list(corrector.correct_all(texts))
    assert sum(len(result.edits) for result in results) > 100
    for text, result in zip(texts, results, strict=True):
        assert apply_suggestions(text, result.edits) == result.text
        assert result.text.count("\n") == text.count("\n")
        position = 0
        for edit in result.edits:
            assert position <= edit.start <= edit.end
            assert text[edit.start : edit.end] == edit.original != edit.replacement
            assert 0 < edit.confidence < 1
            position = edit.end


def test_decomposed_accents_get_the_same_edits(corrector):
    text = "She have two cat, “becuase” it’s a café."
    composed, decomposed = (corrector.correct(normalize(form, text)) for form in ("NFC", "NFD"))
    assert decomposed.text == normalize("NFD", composed.text)
    assert decomposed.edits == composed.edits


def test_long_input_comes_back_whole(corrector):
    assert corrector.correct("He like tea. " * 200).text == "He likes tea. " * 200
    endless = corrector.correct("we walked along the river and then " * 300).text
    assert endless.count("river") == 300


def test_tokenised_text_is_corrected_line_for_line(corrector):
    text = "One .\n\nShe have a well-known cat .\nShe have a well - known cat .\n"
    assert corrector.correct(text, tokenized=True).text == text.replace("have", "has")


def test_each_score_is_weights_times_features(corrector):
    from gec.model import Model
    from gec.pipeline import Pipeline

    weights = Pipeline(Model.load("default")).weights
    for found in corrector.nbest(tokenized_sentences(ESSAY)):
        scores = [hypothesis.score for hypothesis in found.hypotheses]
        assert scores == pytest.approx(sorted(scores, reverse=True))
        assert len({hypothesis.tokens for hypothesis in found.hypotheses}) == len(scores)
        for hypothesis in found.hypotheses:
            total = sum(weights[name] * value for name, value in hypothesis.features.items())
            assert hypothesis.score == pytest.approx(total)


def test_lists_do_not_depend_on_the_other_sentences(corrector):
    def decoded(sentences):
        lists = corrector.nbest(sentences)
        return [[each._replace(rerank_score=0) for each in found.hypotheses] for found in lists]

    sentences = [*tokenized_sentences(ESSAY), ["He", "can", "swims", "."], []]
    together = decoded(sentences)
    assert together == [decoded([tokens])[0] for tokens in sentences]
    assert together == decoded(sentences[::-1])[::-1]


@pytest.mark.parametrize("size", [1, 40])
def test_nothing_depends_on_the_size_of_a_batch(corrector, monkeypatch, size):
    def results():
        texts = [ESSAY, "", "Das ist nicht mein Hund.\nHe can swims.", f"{ESSAY}\n\n{ESSAY}"]
        sentences = [[], *tokenized_sentences(ESSAY), [], ["He", "can", "swims", "."]]
        return [each.edits for each in corrector.correct_all(texts)], [*corrector.nbest(sentences)]

    whole = results()
    monkeypatch.setattr("gec.batching.BATCH_TOKENS", size)
    assert results() == whole


def test_one_string_is_not_taken_for_many_texts(corrector):
    with pytest.raises(InputError, match="a list of texts"):
        list(corrector.correct_all("He go home."))


def test_one_text_does_not_affect_the_next(corrector):
    texts = [ESSAY, "He can swims.", "We had a lovely time.", ESSAY]
    assert list(corrector.correct_all(texts)) == list(map(corrector.correct, texts))


def test_an_edit_is_surer_after_errors_than_after_clean_text(corrector):
    def confidence(before):
        return corrector.correct(f"{before} " * 5 + "He can swims.").edits[-1].confidence

    assert confidence("She have two cat.") > confidence("She has two cats.")


def test_lists_do_not_depend_on_the_jit_or_the_hash_seed(run_gec):
    def lists(**env):
        text = "He can swims. The peple in my town likes play football in weekend."
        result = run_gec("nbest", "--format", "json", stdin=text, env=env)
        assert result.returncode == 0, result.stderr
        return [json.loads(line)["hypotheses"] for line in result.stdout.splitlines()]

    compiled = lists(PYTHONHASHSEED="1")
    interpreted = lists(PYTHONHASHSEED="2", NUMBA_DISABLE_JIT="1")
    assert [len(hypotheses) > 1 for hypotheses in compiled] == [True, True]
    assert len(compiled[1]) == 10
    for ours, theirs in zip(compiled, interpreted, strict=True):
        assert [h["text"] for h in ours] == [h["text"] for h in theirs]
        assert [h["score"] for h in ours] == pytest.approx([h["score"] for h in theirs], abs=1e-3)


def test_help_loads_no_model(run_gec):
    result = run_gec("correct", "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 0
    assert "numba" not in result.stderr
