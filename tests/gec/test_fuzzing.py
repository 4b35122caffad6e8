"""Every parser gives a result or an `InputError`, whatever is done to a good file."""

import math
import random
import re
from pathlib import Path

import pytest

import lm
from gec.corpora.m2 import read_blocks
from gec.errors import InputError
from gec.foreign_lists import read_lists
from gec.metrics.m2 import M2

GOLD = (Path(__file__).parents[2] / "examples" / "gold.m2").read_text("utf-8")
ARPA = "".join(lm.train([["a b c", "a c", "b b a"]], order=3).arpa())
LISTS = "0 ||| a b ||| lm= -1.5 tm= 1 2 ||| -3\n0 ||| a ||| lm= -2 tm= 0 1 ||| -4\n"
LISTS += "1 ||| c &#124; ||| lm= -1 tm= 0 0 ||| -1\n"


def score_m2(path):
    gold = read_blocks(path)
    return 0 <= M2().score([block.source[1:] for block in gold], gold).f <= 1


def score_arpa(path):
    (score,) = lm.load(path).score_sentences(["a b unseen c"])
    return not math.isnan(score)


def read_nbest(path):
    lists = list(read_lists(path, ["a c", "c"], lambda line: tuple(line.split()), path, None))
    return len(lists) == 2


@pytest.mark.parametrize(
    ("text", "use"),
    [(GOLD, score_m2), (ARPA, score_arpa), (LISTS, read_nbest)],
    ids=["m2", "arpa", "nbest"],
)
def test_damaged_files(text, use, damaged, fuzz_rounds, tmp_path):
    draw, path, read = random.Random(1), tmp_path / "file", 0
    for _ in range(fuzz_rounds):
        path.write_text(damaged(text, draw), "utf-8")
        try:
            assert use(path)
            read += 1
        except (InputError, lm.LmError) as error:
            assert re.fullmatch(r"(?s).{10,600}", str(error))
    assert 0 < read < fuzz_rounds
