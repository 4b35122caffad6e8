"""The one classifier behind tags, parser moves and labels: a hashed, averaged perceptron.

A feature joins up to four cells of the node table. Its hash is an offset into one flat array,
where its weights for each class lie side by side. All arithmetic is on integers, so results do not
depend on the platform or on the JIT. The array's length is a power of two, plus `SCRATCH` so that
the last offset has room.
"""

from typing import Any, NamedTuple

import numpy as np

from decoder.hashing import mix, word_hash
from gec.syntax.nodes import FIELDS
from lm.jit import helper
from lm.prefetch import prefetch

SCRATCH = 256  # room for any classifier's tokens, cells, features or classes
_FEW, _MANY = 4, 64  # classes
_MARGIN = 30
_DROPOUT_IN_256 = 40
_MIN_SIGHTINGS = 3
_LOW_31 = (1 << 31) - 1

# Numba compiles a function again for each constant or integer width that it is called with.
plain_int: Any = np.int64


class Templates(NamedTuple):
    """Features, compiled. Tokens 0 and 1 are the two that the decision is about."""

    links: np.ndarray  # each further token: (an earlier token, the field that points from it)
    cells: np.ndarray  # (token, field)
    features: np.ndarray  # (seed, four cells)


class Lesson(NamedTuple):
    """The right answers for a sentence, by row of the node table, and the state of learning."""

    tags: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    timed_updates: np.ndarray  # for each weight, the sum of its updates times their step
    step: np.ndarray  # one integer: decisions so far
    sightings: np.ndarray  # how often each feature was seen while `counting`, up to the minimum
    counting: bool


def compile_templates(name: str, tokens: str, features: str) -> Templates:
    """Compile space-separated features such as `a.tag+b.next.word`.

    `tokens` names the two given tokens, then any others, as in `a b c=b.next`.
    """
    first, second, *aliases = tokens.split()
    slots = {first: 0, second: 1}
    links: dict[tuple[int, int], int] = {}
    cells: dict[tuple[int, int], int] = {}

    def cell(path: str) -> tuple[int, int]:
        token, _, field = path.rpartition(".")
        return slot(token), FIELDS.index(field)

    def slot(path: str) -> int:
        return slots[path] if path in slots else links.setdefault(cell(path), len(links) + 2)

    for alias in aliases:
        short, path = alias.split("=")
        slots[short] = slot(path)
    rows = []
    for feature in features.split():
        used = [cells.setdefault(cell(path), len(cells)) for path in feature.split("+")]
        rows.append([word_hash(f"{name} {feature}") >> 8, *(used * 4)[:4]])
    return Templates(*(np.array(part, np.uint64) for part in (list(links), list(cells), rows)))


@helper
def score(
    weights: np.ndarray,
    templates: Templates,
    nodes: np.ndarray,
    first: int,
    second: int,
    classes: int,
    scratch: np.ndarray,
    lesson: Lesson | None,
) -> None:
    """Leave each feature's hash in `scratch[1]` and each class's score in `scratch[0]`.

    Under a `lesson`, some features are dropped at random: their hash is -1.
    """
    links, cells, features = templates
    scores, keys, tokens, values = scratch[0], scratch[1], scratch[2], scratch[3]
    weight_bits = 8 * weights.itemsize
    tokens[0], tokens[1] = first, second
    for link in range(len(links)):
        tokens[link + 2] = nodes[np.uint32(tokens[links[link, 0]]), links[link, 1]]
    for cell in range(len(cells)):
        values[cell] = nodes[np.uint32(tokens[cells[cell, 0]]), cells[cell, 1]]
    for feature in range(len(features)):
        key = (
            np.int64(features[feature, 0])
            + np.int64(values[features[feature, 1]]) * 0x2C9277B5
            + np.int64(values[features[feature, 2]]) * 0x1ED558CD
            + np.int64(values[features[feature, 3]]) * 0x35A2D3A7
            + np.int64(values[features[feature, 4]]) * 0x27D4EB2F
        )
        keys[feature] = (key ^ key >> 27) & _LOW_31
        offset = plain_int(keys[feature] & len(weights) - SCRATCH - 1)
        prefetch(weights, offset * weight_bits)
        prefetch(weights, (offset + classes - 1) * weight_bits)
    for choice in range(_MANY):
        scores[choice] = 0
    for feature in range(len(features)):
        if lesson is not None and mix(lesson.step[0], feature) & 255 < _DROPOUT_IN_256:
            keys[feature] = -1
            continue
        start = np.uint64(keys[feature] & len(weights) - SCRATCH - 1)
        if classes > _FEW:  # A loop of fixed length compiles to far faster code.
            for choice in range(_MANY):
                scores[choice] += weights[start + np.uint64(choice)]
        else:
            for choice in range(_FEW):
                scores[choice] += weights[start + np.uint64(choice)]


@helper
def best(scratch: np.ndarray, allowed: int) -> int:
    """The top-scoring class among the bits of `allowed`, or -1 if there is none."""
    top = -1
    choice = 0
    while allowed:
        if allowed & 1 and (top < 0 or scratch[0, choice] > scratch[0, top]):
            top = choice
        allowed >>= 1
        choice += 1
    return top


@helper
def learn(
    weights: np.ndarray,
    templates: Templates,
    scratch: np.ndarray,
    allowed: int,
    right: int,
    lesson: Lesson,
) -> None:
    """After `score`: update unless a class among the bits of `right` wins by a margin.

    Most features occur once or twice. They get no weights, which would only crowd the others.
    """
    lesson.step[0] += 1
    good, bad = best(scratch, allowed & right), best(scratch, allowed & ~right)
    update = good >= 0 and bad >= 0 and scratch[0, good] <= scratch[0, bad] + _MARGIN
    if not (update or lesson.counting):
        return
    for key in scratch[1, : len(templates.features)]:
        if key < 0:
            continue
        place = key & len(lesson.sightings) - 1
        if lesson.sightings[place] < _MIN_SIGHTINGS:
            lesson.sightings[place] += lesson.counting
        elif update:
            offset = key & len(weights) - SCRATCH - 1
            weights[offset + good] += 1
            weights[offset + bad] -= 1
            lesson.timed_updates[offset + good] += lesson.step[0]
            lesson.timed_updates[offset + bad] -= lesson.step[0]
