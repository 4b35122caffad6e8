import random

import pytest

from gec.text.passages import MAX_TOKENS, passages
from gec.text.sentences import split_sentences, tokenized_sentences
from gec.text.tokens import split_token, straighten, token_spans, tokenize

PIECES = [
    *[
        "cat",
        "Dog",
        "don’t",
        "Mr.",
        "e.g.",
        "3.5",
        "U.S.",
        "cannot",
        "🙂",
        "日本",
        "café",
        "a@b.org",
        "http://x.org/a",
        "&amp;",
        "1.",
    ],
    *".,!?\"'“”()-…",
    *[" "] * 12,
    *["\n", "\r\n", "\n\n", "\t", "\u00a0", "\u200b", "e\u0301"],
]


def test_tokens_keep_their_offsets_in_any_text():
    draw = random.Random(0)
    for _ in range(1000):
        text = "".join(draw.choices(PIECES, k=draw.randint(0, 30)))
        position = 0
        for sentence in split_sentences(text):
            spans = token_spans(text[sentence.start_char : sentence.end_char], sentence.start_char)
            for token, (start, end) in zip(sentence.tokens, spans, strict=True):
                assert straighten(text[start:end]) == token
                assert start >= position
                position = end


@pytest.mark.parametrize(
    "token",
    [
        *("https://example.org/a?b=1", "me@example.org", "/srv/a.txt", "C:\\Users\\a.txt"),
        *("src/main.py", "report.docx", "3.50", "1,000", "10:30", "Q&A", "&amp;", "e.g.", "#tag"),
    ],
)
def test_protected_text_is_one_token(token):
    assert tokenize(f"see {token} now") == ["see", token, "now"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rains. We stay.", ["It rains .", "We stay ."]),
        ("it rains. we stay", ["it rains .", "we stay"]),
        ("It rains.We stay.", ["It rains .", "We stay ."]),
        ("“Wait!” he said.", ['" Wait ! " he said .']),
        ("Ask Dr. Who at 5 p.m. today.", ["Ask Dr. Who at 5 p.m. today ."]),
        ("We left at 5 p.m. It rained.", ["We left at 5 p.m.", "It rained ."]),
        ("We walked to the\nStation Hotel.", ["We walked to the Station Hotel ."]),
        ("A title\n\nand more", ["A title", "and more"]),
        ("Dear Sir,\r\nI can’t come.", ["Dear Sir ,", "I ca n't come ."]),
        ("Buy:\n- eggs\n2. milk", ["Buy :", "eggs", "milk"]),
    ],
)
def test_sentence_ends(text, expected):
    assert [" ".join(tokens) for tokens in tokenized_sentences(text)] == expected


def test_tokens_of_other_tools_are_brought_to_ours():
    assert split_token("well-known") == ("well", "-", "known")
    assert [split_token(token) for token in ("``", "n't", "U.S.")] == [('"',), ("n't",), ("U.S.",)]


def test_an_endless_sentence_is_cut_without_loss():
    text = "we can't go there and " * 400
    parts = list(passages(text, tokenized=False))
    assert max(len(part.tokens) for part in parts) <= MAX_TOKENS
    assert [token for part in parts for token in part.tokens] == tokenize(text)
    assert [(part.opens, part.closes) for part in parts[:2]] == [(True, False), (False, False)]
