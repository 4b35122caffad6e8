import pytest

from gec.encoder.tags import Action, Tag, Tagging


@pytest.mark.parametrize(
    ("old", "new", "tags"),
    [
        ("", "The", [Tag(0, Action.WRITE, "the")]),
        ("of the", "", [Tag(1, Action.DELETE), Tag(3, Action.DELETE)]),
        ("in", "on", [Tag(1, Action.WRITE, "on")]),
        ("is", "are", [Tag(1, Action.WRITE, "are")]),
        ("Cat", "Cats", [Tag(1, Action.S_FORM, "cats")]),
        ("go", "went", [Tag(1, Action.PAST, "went")]),
        ("go", "have gone", [Tag(0, Action.WRITE, "have"), Tag(1, Action.PARTICIPLE, "gone")]),
        ("beatiful", "beautiful", [Tag(1, Action.SPELL, "beautiful")]),
        ("london", "London", [Tag(1, Action.CASE)]),
        (", we", ". We", [Tag(1, Action.WRITE, "."), Tag(3, Action.CASE)]),
        ("alot", "a lot", [Tag(1, Action.SPLIT)]),
        ("every one", "everyone", [Tag(1, Action.JOIN)]),
        ("always is", "is always", [Tag(1, Action.SWAP)]),
        ("in the house", "the house in", [Tag(1, Action.DELETE), Tag(6, Action.WRITE, "in")]),
        ("cat", "cat", []),
    ],
)
def test_an_edit_has_one_analysis(lexicon, old, new, tags):
    assert list(Tagging(lexicon).tags(tuple(old.split()), tuple(new.split()))) == tags


def test_words_without_a_label_are_other():
    assert Tag(0, Action.WRITE, "the").numbered({"the": 4}) == (Action.WRITE, 4)
    assert Tag(0, Action.WRITE, "yonder").numbered({"the": 4}) == (Action.OTHER, -1)
