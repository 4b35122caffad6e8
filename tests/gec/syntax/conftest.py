import random

import pytest

from gec.model import load_part
from gec.syntax import Parser

_TREES = (
    """The/the/DT/3/det old/old/JJ/3/amod dog/dog/NN/4/nsubj likes/like/VBZ/0/root
    bones/bone/NNS/4/obj ./././4/punct""",
    """They/they/PRP/3/nsubj can/can/MD/3/aux read/read/VB/0/root books/book/NNS/3/obj
    about/about/IN/6/case ships/ship/NNS/4/nmod""",
    """She/she/PRP/2/nsubj met/meet/VBD/0/root a/a/DT/4/det man/man/NN/2/obj who/who/WP/6/nsubj
    sings/sing/VBZ/4/acl:relcl""",
    """Those/those/DT/2/det cats/cat/NNS/4/nsubj:pass were/be/VBD/4/aux:pass fed/feed/VBN/0/root
    in/in/IN/7/case the/the/DT/7/det garden/garden/NN/4/obl""",
)


@pytest.fixture(scope="session")
def parser():
    return Parser(load_part("default", "syntax"))


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    """A CoNLL-U file of four sentences."""
    lines = []
    for tree in _TREES:
        lines += ["# a comment", "1-2" + "\t_" * 9]
        for number, word in enumerate(tree.split(), 1):
            form, lemma, tag, head, label = word.split("/")
            lines.append(f"{number}\t{form}\t{lemma}\t_\t{tag}\t_\t{head}\t{label}\t_\t_")
        lines.append("")
    path = tmp_path_factory.mktemp("treebank") / "tiny.conllu"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def word_salad():
    """Seeded nonsense, with empty sentences and awkward tokens."""
    text = """the a of and that who there is was have had to can not , . ( " 's dogs number lot
    last week since running bought big I she Paris 1999 naïve 😀 \ud800 İ"""
    words = [*text.split(), "", "x" * 300]
    rng = random.Random(0)
    return [rng.choices(words, k=rng.randrange(25)) for _ in range(300)]
