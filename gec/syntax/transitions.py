"""Greedy arc-hybrid parsing, trained with a dynamic oracle (Goldberg and Nivre 2013).

The top of the stack, `s0`, is attached either to the front of the buffer, `b0`, or to the token
below it, `s1`. A second classifier labels each arc as it is made.
"""

import numpy as np

from gec.syntax.nodes import (
    BELOW,
    DISTANCE,
    HEAD,
    LABEL,
    LEFT,
    LEFT2,
    LEFT_LABELS,
    MARKER,
    RIGHT,
    RIGHT2,
    RIGHT_LABELS,
)
from gec.syntax.perceptron import Lesson, best, compile_templates, learn, plain_int, score
from gec.syntax.tagset import LABELS, label_set
from lm.jit import helper

_SHIFT, _TO_FRONT, _TO_BELOW = range(3)
_ROOT = LABELS.index("root")
_LABEL_CLASSES = len(LABELS)
_ANY_LABEL = (1 << len(LABELS)) - 2 - (1 << _ROOT)
_MARKS = label_set("case mark cc")
_TELLING = label_set("nsubj csubj expl obj iobj ccomp xcomp aux cop mark det case conj cc punct")
_LABEL_BIT = _TELLING << np.cumsum(_TELLING)
_DISTANCE_BIN = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7, 7, 8])

_MOVE = compile_templates(
    "move",
    "s0 b0 s1=s0.below s2=s1.below b1=b0.next b2=b1.next end=b0.phrase_end",
    """
    s0.word s0.lemma+s0.group s0.tag b0.word b0.lemma+b0.group b0.tag b1.word s1.lemma+s1.group
    s0.tag+b0.tag s0.word+b0.word s0.word+b0.group s0.group+b0.word s0.lemma+b0.lemma
    s1.tag+s0.tag s1.lemma+s0.lemma s1.lemma+s0.group s1.group+s0.word s1.lemma+b0.word
    s1.group+s0.group+b0.group s1.tag+s0.tag+b0.tag s1.group+s0.group+b0.word
    s1.group+s0.word+b0.group s1.lemma+s0.group+b0.group s2.group+s1.group+s0.group
    s2.group+s1.group+s0.group+b0.group s0.tag+b0.tag+b1.tag s0.group+b0.word+b1.group
    s0.group+b0.group+b1.word s0.word+b0.group+b1.group s0.group+b0.group+b1.group+b2.group
    s1.group+s0.group+b0.group+b1.group b0.word+b1.word+s0.group
    s0.tag+b0.group+end.tag s0.group+b0.word+end.group s0.group+b0.word+end.lemma
    s0.lemma+b0.word+end.group s0.lemma+end.lemma s1.tag+s0.tag+b0.group+end.tag
    s0.group+b0.group+end.group+end.next.group s0.shape+b0.group+end.shape
    s0.group+s0.left_labels+b0.group+b0.after.group s1.group+s0.group+b0.group+b0.after.group
    s0.tag+b0.group+b0.after.tag+b0.after.after.group s0.left_labels+b0.group+end.group
    s0.distance+s0.group+b0.group s0.distance+s0.word s0.distance+b0.word
    s1.distance+s1.group+s0.group s1.distance+s0.marker.word+b0.group
    s0.group+s0.left_labels s0.group+s0.right_labels+b0.group s0.lemma+s0.right_labels+b0.group
    s0.group+b0.group+b0.left_labels s0.group+s0.left_labels+b0.group+b0.left_labels
    s0.word+b0.left_labels s1.group+s1.left_labels+s0.group+s0.left_labels
    s1.group+s1.right_labels+s0.group s1.group+s0.group+s0.left_labels+b0.group
    s1.left_labels+s0.left_labels+b0.left_labels s1.lemma+s0.left_labels
    s0.marker.word+s0.group+b0.group s1.lemma+s0.marker.word s1.group+s0.marker.word+s0.lemma
    s0.lemma+b0.marker.word s0.group+b0.marker.word+b0.group s0.marker.word+b0.word
    s1.marker.word+s1.group+s0.marker.word+b0.group s2.lemma+s0.marker.word+b0.group
    s0.group+s0.left.label+s0.left2.label+b0.group s0.group+s0.right.label+s0.right2.label
    s0.tag+s0.left.tag+b0.tag s0.group+s0.right.tag+b0.group s0.group+s0.left.word
    s0.group+b0.left.word+b0.group s0.group+b0.tag+b0.left.tag+b0.left2.tag
    s1.group+s1.right.label+s0.group+b0.group s0.right.word+b0.word
    s0.previous.tag+s0.tag+b0.previous.tag+b0.tag s0.group+s0.next.tag+b0.group
    s1.group+s1.next.group+s0.previous.group+s0.group s1.shape+s0.shape+b0.shape
    s0.forms+b0.forms s1.word+s0.group+b0.word s0.suffix2+b0.group s0.group+b0.suffix2
    s0.group+b0.group+b0.verbs_before+b0.verbs_after s1.group+s0.group+b0.verbs_after+b0.group
    s1.group+s0.left_labels+s0.verbs_before+b0.verbs_after s0.group+s0.left.tag+b0.verbs_after
    s1.group+s0.group+s0.left.tag+s0.left2.tag s0.group+s0.right.label+b0.tag+b0.left_labels
    """,
)
_LABEL = compile_templates(
    "label",
    "d h",
    """
    d.word+d.distance d.lemma+h.group d.tag+h.tag+d.distance h.lemma+d.group d.lemma+h.lemma
    d.group+d.left_labels+h.group d.group+d.right_labels+d.distance d.marker.word+d.group+h.group
    d.marker.word+h.lemma h.group+h.left_labels+d.group h.lemma+h.right_labels+d.distance
    d.left.word+d.group d.left.tag+d.left2.tag+d.tag d.previous.tag+d.tag+d.next.tag
    d.word+d.next.group h.right.label+d.group+d.next.group d.shape+h.shape+d.distance
    h.left.word+d.group d.word+h.left_labels h.lemma+d.left_labels d.suffix3+d.forms
    d.below.group+d.group+h.group+h.below.group
    """,
)


@helper
def parse_sentence(
    weights: np.ndarray, nodes: np.ndarray, length: int, scratch: np.ndarray, lesson: Lesson | None
) -> None:
    """Fill in the parser's fields of the tagged `nodes`. Exactly one token gets the root."""
    top, front = plain_int(0), plain_int(1)
    while top or front <= length:
        below = nodes[top, BELOW]
        allowed = (
            int(front <= length) << _SHIFT
            | int(top > 0 and (front <= length or below == 0)) << _TO_FRONT
            | int(below > 0) << _TO_BELOW
        )
        if allowed & allowed - 1:
            nodes[top, DISTANCE] = _distance(top, front)
            if below:
                nodes[below, DISTANCE] = _distance(below, top)
            score(weights, _MOVE, nodes, top, front, plain_int(4), scratch, lesson)
            if lesson is not None:
                right = _cheapest_moves(nodes, top, front, length, lesson.heads, allowed)
                learn(weights, _MOVE, scratch, allowed, right, lesson)
        move = best(scratch, allowed)
        if move == _SHIFT:
            nodes[front, BELOW] = top
            top, front = front, front + 1
        else:
            head = front if move == _TO_FRONT else plain_int(below)
            label = _ROOT if head > length else _label(weights, nodes, top, head, scratch, lesson)
            _attach(nodes, top, head, label)
            top = plain_int(below)


@helper
def _distance(left: int, right: int) -> int:
    return _DISTANCE_BIN[min(right - left, len(_DISTANCE_BIN) - 1)]


@helper
def _label(
    weights: np.ndarray,
    nodes: np.ndarray,
    token: int,
    head: int,
    scratch: np.ndarray,
    lesson: Lesson | None,
) -> int:
    nodes[token, DISTANCE] = _distance(token, head) if token < head else -_distance(head, token)
    score(weights, _LABEL, nodes, token, head, plain_int(_LABEL_CLASSES), scratch, lesson)
    if lesson is not None:  # noqa: SIM102 (Numba prunes this branch only when it stands alone)
        if lesson.heads[token] == head:
            learn(
                weights, _LABEL, scratch, plain_int(_ANY_LABEL), 1 << lesson.labels[token], lesson
            )
    return best(scratch, plain_int(_ANY_LABEL))


@helper
def _attach(nodes: np.ndarray, token: int, head: int, label: int) -> None:
    nodes[token, HEAD] = head
    nodes[token, LABEL] = label
    if token < head:
        nodes[head, LEFT2] = nodes[head, LEFT]
        nodes[head, LEFT] = token
        nodes[head, LEFT_LABELS] |= _LABEL_BIT[label]
        if _MARKS[label]:
            nodes[head, MARKER] = token
    else:
        nodes[head, RIGHT2] = nodes[head, RIGHT]
        nodes[head, RIGHT] = token
        nodes[head, RIGHT_LABELS] |= _LABEL_BIT[label]


@helper
def _cheapest_moves(
    nodes: np.ndarray, top: int, front: int, length: int, heads: np.ndarray, allowed: int
) -> int:
    """The bits of the allowed moves that put the fewest right arcs out of reach."""
    below = nodes[top, BELOW]
    orphans = 0
    for token in range(front, length + 1):
        orphans += heads[token] == top
    to_front = orphans + (heads[top] == below or heads[top] > front)
    to_below = orphans + (heads[top] >= front)
    shift = 0
    token = top
    while token:
        shift += (heads[token] == front) + (token != top and heads[front] == token)
        token = nodes[token, BELOW]
    costs = (shift, to_front, to_below)
    cheapest, moves = length + 2, 0
    for move in range(3):
        if allowed >> move & 1 and costs[move] <= cheapest:
            moves = (moves if costs[move] == cheapest else 0) | 1 << move
            cheapest = costs[move]
    return moves
