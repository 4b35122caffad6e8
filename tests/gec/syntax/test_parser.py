import json
import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from gec.syntax import LABELS, TAGS
from gec.syntax.cues import cues

_DUMP = """
import json, sys
from gec.model import load_part
from gec.syntax import Parser
from gec.syntax.cues import cues
sentences = json.load(sys.stdin)
parse = Parser(load_part("default", "syntax")).parse(sentences)
print(json.dumps([array.tolist() for array in (*parse, cues(sentences, parse))]))
"""


@pytest.mark.parametrize(
    ("sentence", "subject", "verb", "tag"),
    [
        ("The colour of these walls make me sad .", "colour", "make", "VBP"),
        ("The girls who sit behind me talks all day .", "girls", "talks", "VBZ"),
        ("My aunt , who lives in Rome , teach music .", "aunt", "teach", "VB"),
        ("We must goes home now .", "We", "goes", "VBZ"),
        ("i realy enjoied the film", "i", "enjoied", "VBD"),
    ],
)
def test_a_wrong_verb_keeps_its_subject_and_is_tagged_by_its_form(
    parser, sentence, subject, verb, tag
):
    tokens = sentence.split()
    parse = parser.parse([tokens])
    at = tokens.index(subject)
    assert (LABELS[parse.labels[at]], tokens[parse.heads[at]]) == ("nsubj", verb)
    assert TAGS[parse.tags[tokens.index(verb)]].startswith(tag)


def test_any_tokens_get_one_tree_a_sentence(parser, word_salad):
    sentences = [*word_salad, [word for sentence in word_salad for word in sentence]]
    parse = parser.parse(sentences)
    assert parse.tags.all() and parse.labels.all()
    assert np.array_equal(parse.heads < 0, parse.labels == LABELS.index("root"))
    for start, end in pairwise(parse.starts):
        heads = parse.heads[start:end]
        assert (heads < 0).sum() == (end > start)
        assert ((heads < 0) | (start <= heads) & (heads < end)).all()
    ancestors = np.append(parse.heads, -1)
    for _ in range(16):
        ancestors = ancestors[ancestors]
    assert (ancestors == -1).all()


def test_the_batch_makes_no_difference(parser, word_salad):
    together = parser.parse(word_salad)
    codes = cues(word_salad, together)
    for sentence, (start, end) in zip(word_salad, pairwise(together.starts), strict=True):
        alone = parser.parse([sentence])
        assert np.array_equal(alone.tags, together.tags[start:end])
        assert np.array_equal(alone.labels, together.labels[start:end])
        assert np.array_equal(alone.heads, np.maximum(together.heads[start:end] - start, -1))
        assert np.array_equal(cues([sentence], alone), codes[start:end])


@pytest.mark.parametrize("sentences", [[], [[]]])
def test_nothing_to_parse(parser, sentences):
    parse = parser.parse(sentences)
    assert len(parse.tags) == len(cues(sentences, parse)) == 0


def test_the_jit_and_the_hash_seed_make_no_difference(parser, word_salad):
    prose = "If it had not been raining , a lot of the boys would have gone and played ."
    sentences = [*word_salad[:20], prose.split()]
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", _DUMP],
        input=json.dumps(sentences),
        capture_output=True,
        text=True,
        env={**os.environ, "NUMBA_DISABLE_JIT": "1", "PYTHONHASHSEED": "7"},
    )
    assert done.returncode == 0, done.stderr
    parse = parser.parse(sentences)
    assert json.loads(done.stdout) == [a.tolist() for a in (*parse, cues(sentences, parse))]
