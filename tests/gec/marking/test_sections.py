"""Long text is corrected a section at a time, which must not show in the result."""

import difflib
import json
import random
import tracemalloc
from collections import deque

import pytest

from gec import InputError
from gec.documents import text as text_module
from gec.documents.document import correct_documents
from gec.documents.text import TextDocument
from gec.output.plain import as_diff, as_json, edit_record


def sections(corrector, text, encoding="utf-8", tokenized=False):
    document = TextDocument("a", text.encode(encoding), tokenized=tokenized)
    _, found = next(correct_documents(corrector, [document], tokenized=tokenized))
    return document, list(found)


@pytest.fixture
def short_sections(monkeypatch):
    monkeypatch.setattr(text_module, "SECTION_CHARS", 100)


@pytest.mark.parametrize("tokenized", [False, True])
@pytest.mark.parametrize("gaps", [[" "], ["\n"], [" ", "\r\n", "\r\n\r\n"], [" ", "\r\r"]])
def test_sections_give_what_the_whole_text_gives(by_rules, short_sections, gaps, tokenized):
    draw = random.Random(0)
    sentences = ["We goed home.", "It was 🙂 fine.", "They lost teh ticket."]
    text = "".join(draw.choice(sentences) + draw.choice(gaps) for _ in range(80))
    whole = by_rules.correct(text, tokenized=tokenized)
    document, parts = sections(by_rules, f"\ufeff{text}", "utf-16-be", tokenized)
    assert len(parts) > 1
    assert b"".join(document.saved(parts)) == f"\ufeff{whole.text}".encode("utf-16-be")
    record = json.loads("".join(as_json("a", parts)))
    edits = json.loads(json.dumps(list(map(edit_record, whole.edits))))
    assert record == {"path": "a", "corrected": whole.text, "edits": edits}


@pytest.mark.parametrize("tokenized", [False, True])
def test_the_model_reads_on_from_one_section_to_the_next(by_model, short_sections, tokenized):
    draw = random.Random(0)
    sentences = ["She have two cat .", "We had a lovely time there .", "He can swims very good ."]
    text = "\n".join(draw.choices(sentences, k=30))
    whole = by_model.correct(text, tokenized=tokenized)
    _, parts = sections(by_model, text, tokenized=tokenized)
    assert len(parts) > 1
    assert [edit for part in parts for edit in part.edits()] == whole.edits
    explained = [each for part in parts for each in by_model.explain(part.correction)]
    assert explained == list(by_model.explain(whole))


@pytest.mark.parametrize("text", ["x" * 1000, "\r\n" * 500, " " * 1000, "word " * 200, "," * 1000])
def test_text_without_sentences_comes_back_whole(by_rules, short_sections, text):
    document, parts = sections(by_rules, text)
    assert max(len(part.correction.source) for part in parts) <= 200
    assert b"".join(document.saved(parts)) == text.encode()


def test_the_diff_has_the_hunks_that_difflib_finds(by_rules, short_sections):
    draw = random.Random(0)
    for _ in range(40):
        words = [draw.choice(["teh", "the", "the"]) for _ in range(draw.randrange(30))]
        old = [f"Line {number} has {word} word.\n" for number, word in enumerate(words)]
        new = [line.replace("teh", "the") for line in old]
        ours = "".join(as_diff("a", sections(by_rules, "".join(old))[1])).replace(",1 ", " ")
        assert sorted(ours.splitlines(True)) == sorted(
            difflib.unified_diff(old, new, "a", "a", n=1)
        )


def test_an_endless_tokenised_line_is_refused():
    with pytest.raises(InputError, match="a: a line is over the limit"):
        TextDocument("a", b"word " * 220_000, tokenized=True)


def test_memory_does_not_grow_with_the_text(by_rules, monkeypatch):
    monkeypatch.setattr(text_module, "SECTION_CHARS", 1000)
    monkeypatch.setattr("gec.batching.BATCH_TOKENS", 100)

    def peak(sentences):
        document = TextDocument("a", b"They lost teh ticket there. " * sentences)
        tracemalloc.start()
        for _, parts in correct_documents(by_rules, [document]):
            deque(document.saved(parts), maxlen=0)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(3000) < 1.5 * peak(750)
