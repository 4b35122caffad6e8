import numpy as np
import pytest

from gec.errors import InputError
from gec.syntax import LABELS, TAGS
from gec.syntax.grafting import Grafter
from gec.syntax.noise import Noise
from gec.syntax.training import train_on
from gec.syntax.treebank import read_treebank

_PARADIGMS = [("like", "VBP", "like"), ("like", "VBD", "liked"), ("dog", "NNS", "dogs")]


def text(tree):
    return " ".join(word.form for word in tree)


def arcs(tree):
    return {(w.lemma, w.label, tree[w.head].lemma if w.head >= 0 else None) for w in tree}


def test_reading_skips_comments_and_ranges_and_merges_subtypes(treebank):
    trees = read_treebank(treebank)
    assert [len(tree) for tree in trees] == [6, 6, 6, 7]
    assert trees[3][1] == ("cats", "cat", "NNS", 3, "nsubj")
    assert trees[2][5].label == "acl:relcl"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "no sentences"),
        ("Just some text.", "line 1"),
        ("1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_", "Penn tags"),
        ("1\tGo\tgo\tVERB\tVB\t_\t1\troot\t_\t_", "do not form a tree"),
        ("1\tGo\tgo\tVERB\tVB\t_\t9\troot\t_\t_", "do not form a tree"),
    ],
)
def test_a_bad_treebank_is_refused(tmp_path, content, complaint):
    path = tmp_path / "bad.conllu"
    path.write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=complaint):
        read_treebank(path)


def test_noise_changes_the_words_and_keeps_the_tree(treebank):
    tree = read_treebank(treebank)[0]
    noise = Noise(_PARADIGMS, seed=0)
    noisy = [noise(tree) for _ in range(500)]
    content = {arc for arc in arcs(tree) if arc[1] in ("root", "nsubj", "obj", "amod")}
    assert all(content <= arcs(other) for other in noisy)
    forms = {(word.form, word.tag) for other in noisy for word in other}
    assert {("like", "VBP"), ("liked", "VBD"), ("dogs", "NNS")} <= forms
    assert {5, 6, 7} <= set(map(len, noisy))


def test_a_graft_has_the_number_of_the_subject_that_it_replaces(treebank):
    trees = read_treebank(treebank)
    graft = Grafter(trees, seed=0)
    plural = graft(trees[3])
    assert text(plural) == "Books about ships were fed in the garden"
    assert {("book", "nsubj", "feed"), ("garden", "obl", "feed")} <= arcs(plural)
    singular = {text(tree): tree for tree in (graft(trees[0]) for _ in range(30))}
    assert set(singular) == {"A man who sings likes bones .", "A man , who sings , likes bones ."}
    for tree in singular.values():
        assert {("man", "nsubj", "like"), ("sing", "acl:relcl", "man")} <= arcs(tree)


def test_training_learns_its_trees_and_is_repeatable(treebank):
    trees = read_treebank(treebank)
    first, second = (train_on(trees * 20, seed=3, epochs=3) for _ in range(2))
    for name, array in first.arrays().items():
        assert np.array_equal(array, second.arrays()[name])
    for tree in trees:
        parse = first.parse([text(tree).split()])
        found = zip(parse.tags, parse.heads, parse.labels, strict=True)
        assert [(TAGS[t], h, LABELS[r]) for t, h, r in found] == [word[2:] for word in tree]
