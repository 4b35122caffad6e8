import random

import pytest

from rerank.moses import Entry, FormatError, format_entry, parse_lists

AWKWARD = ["a", "|", "|||", "a|b", "&", "&amp;", "&#124;", "&&lt;", "[]", "(((", "=", "x=1", "b:"]


def test_any_tokens_and_feature_names_are_read_back_exactly():
    rng = random.Random(0)
    names = [*AWKWARD, "sub(a b)", "1.5", "wide\u3000space", "new\nline"]
    lists = [
        [
            Entry(
                tuple(rng.choices(AWKWARD, k=rng.randrange(5))),
                {name: rng.gauss(0, 9) for name in rng.sample(names, rng.randrange(4))},
                rng.gauss(0, 9),
            )
            for _ in range(rng.randint(1, 4))
        ]
        for _ in range(200)
    ]
    lines = [format_entry(n, *entry) for n, entries in enumerate(lists) for entry in entries]
    assert all(line.count("|") == 9 for line in lines)
    assert list(parse_lists(lines)) == lists


def test_ordinary_text_is_written_plainly():
    line = format_entry(3, ["Q&A", "is", "n't"], {"lm": -2}, -1.5)
    assert line == "3 ||| Q&A is n't ||| lm= -2.0 ||| -1.5"


@pytest.mark.parametrize(
    ("field", "features"),
    [
        ("lm= -2 tm= 1 3", {"lm": -2, "tm0": 1, "tm1": 3}),
        ("lm: -2 tm: 1 3", {"lm": -2, "tm0": 1, "tm1": 3}),
        ("lm=-2 tm=1e-3", {"lm": -2, "tm": 0.001}),
        ("-2 1", {"feature0": -2, "feature1": 1}),
    ],
)
def test_other_decoders_lists(field, features):
    lines = [f"0 ||| It &apos;s &#91;1&#93;  ||| {field} ||| -4 ||| 0-0 1-1", ""]
    assert list(parse_lists(lines)) == [[Entry(("It", "'s", "[1]"), features, -4)]]


@pytest.mark.parametrize(
    "line", ["plain text", "1 ||| a ||| lm= x ||| 0", "1 ||| a ||| ||| nan", "2 ||| a ||| ||| 0"]
)
def test_a_broken_line_is_named(line):
    with pytest.raises(FormatError, match="line 2"):
        list(parse_lists(["0 ||| a ||| lm= 1 ||| 1", line]))
