import random

import pytest
from markdown_it import MarkdownIt

from gec.documents.markdown import mask_markdown

UNTOUCHED = [
    "Run `teh  goed` now.",
    "Run `` a ` teh `` now.",
    "```\nteh cat\n\nteh dog\n```\n",
    "~~~py\nteh cat\n",
    "Code:\n\n    teh cat\n",
    '[See teh cat](http://example.org/a "teh title") and ![teh cat](a.png).',
    "See [teh cat][a].\n\n[a]: http://example.org 'teh title'\n",
    "<div>\nteh cat\n</div>\n",
    "A <code>teh cat</code>, <a href='x'>teh link</a> and <!-- teh note --> here.",
    "---\ntitle: teh cat\n\nby: teh dog\n---\nFine.",
    "If $x + teh + y$ holds, see [[ teh page ]] and {{ teh }}.",
    "A snake_teh_case name.",
    "It is **really** good.",
    "We t**eh** cat.",
]


@pytest.mark.parametrize("source", UNTOUCHED)
def test_markup_is_untouched(by_rules, source):
    assert by_rules.correct(mask_markdown(source)).text == source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# On teh cat #\n", "# On the cat #\n"),
        ("On teh cat\n===\n", "On the cat\n===\n"),
        ("> We *goed* to\r\n> teh `teh` shop.\r\n", "> We *went* to\r\n> the `teh` shop.\r\n"),
        (
            "1. I saw **umbrella**.\n   - umbrella\n",
            "1. I saw an **umbrella**.\n   - an umbrella\n",
        ),
        ("**However** we won.", "**However**, we won."),
        (
            "| teh | teh |\n|---|---|\n| `teh` | teh |\n",
            "| the | the |\n|---|---|\n| `teh` | the |\n",
        ),
        ("- [ ] feed teh cat[^1] &amp; teh dog", "- [ ] feed the cat[^1] &amp; the dog"),
        ("It costs $5 in teh shop, or $6.", "It costs $5 in the shop, or $6."),
        ("", ""),
    ],
)
def test_prose_is_corrected(by_rules, source, expected):
    assert by_rules.correct(mask_markdown(source)).text == expected


def test_edits_are_located_in_the_source(by_rules):
    (edit,) = by_rules.correct(mask_markdown("# Hi\n\n> **We** goed home.")).edits
    assert (edit.start, edit.line, edit.column) == (15, 3, 10)


def test_correction_keeps_the_structure_of_any_document(by_rules):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])

    def structure(text):
        tokens = [t for block in parser.parse(text) for t in (block, *(block.children or ()))]
        kept = (t for t in tokens if t.type not in ("text", "inline"))
        return [(t.type, t.attrs, t.content) for t in kept]

    draw = random.Random(0)
    words = ["teh", "we goed", "umbrella", "really", "cats", "However"]
    shapes = ["{}"] * 4 + ["*{}*", "**{}**", "_{}_", "`{}`", "[{}](teh)", "~~{}~~", "<b>{}</b>"]
    starts = ["", "", "\n", "- ", "> ", "# ", "\n    ", "1. ", "\t", ">\t- "]
    edits = 0
    for _ in range(150):
        lines = [
            draw.choice(starts)
            + " ".join(draw.choice(shapes).format(w) for w in draw.sample(words, 3))
            for _ in range(4)
        ]
        source = draw.choice(["\n", "\r\n", "  \n"]).join(lines)
        correction = by_rules.correct(mask_markdown(source))
        assert structure(correction.text) == structure(source), source
        edits += len(correction.edits)
    assert edits > 300
