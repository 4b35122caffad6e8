import pytest

from decoder.align import align
from decoder.edits import Edit
from gec.text.pretokenized import Pretokenized
from gec.text.rewriting import Rewriter
from gec.text.tokens import token_spans, tokenize


def rewrite(text, edit):
    splice = Rewriter(text, tokenized=False).splice(tokenize(text), token_spans(text), edit)
    return splice and text[: splice.start_char] + splice.replacement + text[splice.end_char :]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("we  go home.", "we  went home."),
        ("we saw cat.", "we saw a cat."),
        ("(cat) sat", "(the cat) sat"),
        ("(the cats) sat", "(cats) sat"),
        ("we went to home.", "we went home."),
        ("we looked at.", "we looked."),
        ("we looked.", "we looked up."),
        ("so we left", "so, we left"),
        ("we think, that", "we think that"),
        ("we think,that", "we think that"),
        ("a well known fact", "a well-known fact"),
        ("at the week-end", "at the week end"),
        ("it rained, we left", "it rained. We left"),
        ("tea, cake", "tea and cake"),
        ("tea and cake", "tea, cake"),
        ("he don't know", "he doesn't know"),
        ("I dont know", "I don't know"),
        ("“I dont know”", "“I don’t know”"),
        ("we cannot go", "we could not go"),
        ("I'm agree", "I agree"),
        ("I'm here", "I was here"),
        ("my parents house", "my parents' house"),
        ("we went to\r\nhome", "we went\r\nhome"),
        ("we went\nto home", "we went\nhome"),
        ("it rained,\nwe left", "it rained.\nWe left"),
        ("so\nwe left", "so,\nwe left"),
    ],
)
def test_an_edit_gets_the_right_spaces(text, expected):
    (edit,) = align(tokenize(text), tokenize(expected))
    assert rewrite(text, edit) == expected


def test_a_long_run_of_spaces_is_read_once():
    assert rewrite("I am" + " " * 300_000 + "agree", Edit(1, 2, ())) == "I agree"


def test_no_edit_joins_two_lines():
    assert rewrite("it is some\nthing", Edit(2, 4, ("something",))) is None


def test_edits_inside_a_hyphenated_token_keep_it_whole():
    sentence = Pretokenized(["a", "five-years-old", "child", "play"])
    edits = [Edit(3, 4, ("year",)), Edit(7, 8, ("plays",))]
    restored = [edit for edit, _ in sentence.restore(edits)]
    assert restored == [Edit(1, 2, ("five-year-old",)), Edit(3, 4, ("plays",))]
