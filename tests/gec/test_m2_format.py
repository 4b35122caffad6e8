import random

import pytest

from decoder.edits import Edit
from gec.corpora.m2 import Annotation, Block, format_block, parse_blocks, read_blocks
from gec.errors import InputError

GOLD = """\
S She have two cat .
A 1 2|||SVA|||has||had|||REQUIRED|||-NONE-|||0
A 2 3|||Det|||-NONE-|||REQUIRED|||-NONE-|||0
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||1

S The café is open .

"""


def contents(blocks):
    return [
        (block.source, {n: [a[:3] for a in marked] for n, marked in block.annotations.items()})
        for block in blocks
    ]


def test_annotators_alternatives_and_line_numbers():
    first, second = parse_blocks(GOLD.split("\n"))
    verb, determiner = first.annotations[0]
    assert (verb.edit, verb.type, verb.alternatives) == (Edit(1, 2, ("has",)), "SVA", (("had",),))
    assert determiner.edit == Edit(2, 3, ())
    assert first.annotations[1] == []
    assert (second.annotations, second.line) == ({0: []}, 6)


@pytest.mark.parametrize(
    "saved",
    [
        GOLD.replace("\n", "\r\n").encode(),
        GOLD.encode("utf-8-sig"),
        GOLD.encode("utf-16"),
        GOLD.encode("windows-1252"),
        GOLD.rstrip().encode(),
        GOLD.replace("\n\n", "\n").encode(),
        GOLD.replace("\n", " \n\n").encode(),
    ],
)
def test_the_way_a_file_was_saved_does_not_matter(tmp_path, saved):
    (tmp_path / "gold.m2").write_bytes(saved)
    assert contents(read_blocks(tmp_path / "gold.m2")) == contents(parse_blocks(GOLD.split("\n")))


@pytest.mark.parametrize("bad", ["A 1 2|||SVA|||has", "A 2 1|||X|||a|||R|||-|||0", "Some text"])
def test_a_broken_block_is_refused_or_counted(bad):
    lines = ["S One .", bad, "", "S Two ."]
    with pytest.raises(InputError, match="gold, line 2"):
        list(parse_blocks(lines, "gold"))
    broken = []
    assert [block.source for block in parse_blocks(lines, "gold", broken.append)] == [("Two", ".")]
    assert len(broken) == 1


def test_an_annotation_outside_its_sentence_is_counted():
    (block,) = parse_blocks(["S One .", "A 2 3|||X|||a|||REQUIRED|||-NONE-|||4"])
    assert (block.annotations, block.out_of_range) == ({4: []}, 1)


def test_blocks_survive_writing_and_unchanged_sentences_get_a_noop():
    blocks = list(parse_blocks(GOLD.split("\n")))
    text = "".join(map(format_block, blocks))
    assert contents(parse_blocks(text.split("\n"))) == contents(blocks)
    assert text.count("|||noop|||") == 2


def test_a_correction_is_read_back_exactly_or_refused():
    rng = random.Random(0)
    words = ["a", "|", "||", "|||", "a|", "|a", "-NONE-", "S", "A"]
    written = 0
    for _ in range(500):
        source = tuple(rng.choices(words, k=rng.randrange(4)))
        edit = Edit(0, len(source), tuple(rng.choices(words, k=rng.randrange(3))))
        try:
            text = format_block(Block(tuple(source), {0: [Annotation(edit, "X")]}))
        except InputError as error:
            assert "cannot hold" in str(error)
            continue
        written += 1
        assert contents(parse_blocks(text.split("\n"))) == [(source, {0: [(edit, "X", ())]})]
    assert written > 200
