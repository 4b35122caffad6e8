"""Tagging in two greedy passes. The second sees the first one's tags across the whole clause."""

import numpy as np

from gec.syntax.nodes import AFTER, BEFORE, GROUP, PHRASE_END, TAG, VERBS_AFTER, VERBS_BEFORE
from gec.syntax.perceptron import (
    Lesson,
    Templates,
    best,
    compile_templates,
    learn,
    plain_int,
    score,
)
from gec.syntax.tagset import TAG_GROUPS, TAGS, tag_set
from lm.jit import helper

# `IN` that opens a clause ("because", "of going") has a tag of its own until the parse is done.
SUBORDINATOR = len(TAGS)
_CLASSES = 48
_ANY_TAG = (1 << SUBORDINATOR + 1) - 2
_GROUP_OF = np.array(
    [number for number, group in enumerate(TAG_GROUPS) for _ in group.split()] + [len(TAG_GROUPS)]
)
_LANDMARK = np.append(tag_set("VB VBP VBZ VBD VBG VBN MD TO WDT WP WRB CC , : ."), True)
_NOUN = np.append(tag_set("NN NNS NNP NNPS"), False)
_LEADS_PHRASE = np.append(
    tag_set("IN DT PDT PRP$ WP$ JJ JJR JJS RB RBR RBS CD $ POS HYPH TO MD CC , ``"), True
)
_EXTENDS_NOUN = np.append(tag_set("NN NNS NNP NNPS POS HYPH"), False)
_MAIN_VERBS = np.append(tag_set("VBP VBZ VBD MD") * 1 - tag_set("WDT WP WP$ WRB"), -1)

_WINDOW = "t same l1=t.previous l2=l1.previous r1=t.next r2=r1.next"
_WORD_FEATURES = """
    t.word t.lemma t.forms+t.shape t.shape+l1.shape+r1.shape t.suffix1+t.shape t.suffix2 t.suffix3
    t.suffix4 t.prefix l1.word r1.word l1.word+t.word t.word+r1.word l1.word+t.forms
    t.forms+r1.word r1.tag+r2.tag t.word+r1.tag t.forms+r1.tag
"""
_FIRST = compile_templates(
    "first",
    _WINDOW,
    _WORD_FEATURES + "l2.word l1.suffix2 l1.forms+t.forms l1.forms+t.word l1.shape+t.suffix2",
)
_SECOND = compile_templates(
    "second",
    _WINDOW + " b1=t.before b2=b1.before a1=t.after a2=a1.after",
    _WORD_FEATURES
    + """
    l2.word r2.word l1.tag+l2.tag l1.tag+t.word l1.tag+t.forms l1.tag+r1.tag l1.tag+t.suffix2
    l1.group+t.word+r1.group l1.group+t.forms+r1.group l2.group+l1.group+t.forms
    t.forms+r1.forms t.word+r1.group+r2.group l1.lemma+t.forms b1.lemma+t.forms b1.lemma+t.word
    b1.tag+b2.tag+t.forms b1.group+a1.group+t.forms+l1.group a1.group+a2.group+t.forms
    a1.group+t.word b1.group+a1.group+t.word b1.group+b2.group+a1.group+a2.group
    t.verbs_before+t.verbs_after+t.forms t.verbs_before+t.verbs_after+l1.group+r1.group
    t.verbs_before+t.verbs_after+l1.group+t.forms t.verbs_before+t.verbs_after+t.word
    """,
)


@helper
def tag_sentence(
    weights: np.ndarray, nodes: np.ndarray, length: int, scratch: np.ndarray, lesson: Lesson | None
) -> None:
    """Fill in the tagger's fields of `nodes`."""
    for token in range(length, 0, -1):
        _tag(weights, _FIRST, nodes, token, scratch, lesson)
    _link(nodes, length)
    for token in range(1, length + 1):
        _tag(weights, _SECOND, nodes, token, scratch, lesson)
        tag = nodes[token, TAG]
        nodes[token + 1, BEFORE] = token if _LANDMARK[tag] else nodes[token, BEFORE]
        nodes[token + 1, VERBS_BEFORE] = _count_verbs(nodes[token, VERBS_BEFORE], tag)
    _link(nodes, length)


@helper
def _tag(
    weights: np.ndarray,
    templates: Templates,
    nodes: np.ndarray,
    token: int,
    scratch: np.ndarray,
    lesson: Lesson | None,
) -> None:
    score(weights, templates, nodes, token, token, plain_int(_CLASSES), scratch, lesson)
    tag = best(scratch, plain_int(_ANY_TAG))
    nodes[token, TAG] = tag
    nodes[token, GROUP] = _GROUP_OF[tag]
    if lesson is not None:
        learn(weights, templates, scratch, plain_int(_ANY_TAG), 1 << lesson.tags[token], lesson)


@helper
def _link(nodes: np.ndarray, length: int) -> None:
    """Point each token at the next landmark and its phrase's end, and count the verbs to come."""
    for token in range(length, 0, -1):
        tag, following = nodes[token, TAG], nodes[token + 1, TAG]
        nodes[token, AFTER] = token + 1 if _LANDMARK[following] else nodes[token + 1, AFTER]
        nodes[token, VERBS_AFTER] = _count_verbs(nodes[token + 1, VERBS_AFTER], following)
        goes_on = _LEADS_PHRASE[tag] or (_NOUN[tag] and _EXTENDS_NOUN[following])
        nodes[token, PHRASE_END] = nodes[token + 1, PHRASE_END] if goes_on else token


@helper
def _count_verbs(count: int, tag: int) -> int:
    return max(-1, min(count + _MAIN_VERBS[tag], 2))
