"""Sparse edit features: an edit crossed with its context, in one table of hashed weights.

A template names one description of the edit (a column of the options) and any attributes of the
tokens around it: `edit word-1 tag+0` is the exact edit, the word before it and the tag after it.
`-k` counts back from the start of the span, `@k` on from its start, and `+k` on from its end.
None may reach past a batch's margin, so the farthest are `-2`, `@1` and `+1`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from decoder.batch import MARGIN, Options
from decoder.hashing import mix, word_hashes
from lm.jit import compiled, helper

_ATTRIBUTE = re.compile(r"(\w+)([-@+])(\d)")
_BITS = 21
_BLOCK = 40  # positions, whose keys fit in the processor's cache
_STEP = 1 / 48
_RATE = 0.03
_DENSE_RATE = 0.1
_DAMPING = 0.1
_SAMPLED_BELOW = 0.002


class Crossed(NamedTuple):
    """What locates the weights of a batch's options."""

    descriptions: np.ndarray
    which: np.ndarray
    at_start: np.ndarray
    at_end: np.ndarray
    start: np.ndarray
    end: np.ndarray


class Example(NamedTuple):
    """A batch of options to learn from."""

    crossed: Crossed
    dense: np.ndarray
    correct: np.ndarray


def cross(
    templates: Sequence[str], options: Options, attributes: Mapping[str, np.ndarray]
) -> Crossed:
    """Hash each template's context at every position. `attributes` are by position."""
    names = {name: number for number, name in enumerate(attributes)}
    described = sorted({template.split()[0] for template in templates})
    parts = [
        (number, sign == "+", names[name], int(distance) * (-1 if sign == "-" else 1))
        for number, template in enumerate(templates)
        for name, sign, distance in _ATTRIBUTE.findall(template)
    ]
    at_start, at_end = _contexts(
        word_hashes(templates),
        np.array(parts, np.int64).reshape(-1, 4),
        np.pad(np.stack(list(attributes.values())), ((0, 0), (MARGIN, MARGIN))),
    )
    return Crossed(
        np.stack([options.columns[name] >> 32 for name in described], axis=1).astype(np.int32),
        np.array([described.index(template.split()[0]) for template in templates]),
        at_start,
        at_end,
        options.start,
        options.end,
    )


def sparse_scores(weights: np.ndarray, crossed: Crossed) -> np.ndarray:
    """The sum of each option's weights."""
    return (_add_up(weights, *crossed) * _STEP).astype(np.float32)


def fit(
    examples: Sequence[Callable[[], Example]], seed: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Logistic regression by one pass of AdaGrad: a second would only overfit.

    Return the sparse weights, the dense ones and the bias. Each example is made when it is
    needed, as all of them together would fill the memory.
    """
    sample = np.concatenate([make().dense for make in examples[:: len(examples) // 8 + 1]])
    mean, scale = sample.mean(0), 1 / np.maximum(sample.std(0), 0.3)
    sparse = np.zeros((1 << _BITS, 2), np.float32)
    dense = np.zeros((len(mean) + 1, 2))
    dense[-1, 0] = -7.0
    random = np.random.default_rng(seed)
    for number in random.permutation(len(examples)):
        crossed, values, correct = examples[number]()
        draws = random.random(len(correct), np.float32)
        _learn(sparse, dense, (values - mean) * scale, correct, draws, *crossed)
    weights = dense[:-1, 0] * scale
    quantised = np.round(sparse[:, 0] / _STEP).clip(-127, 127).astype(np.int8)
    return quantised, weights, float(dense[-1, 0] - weights @ mean)


@compiled
def _contexts(seeds: np.ndarray, parts: np.ndarray, attributes: np.ndarray) -> np.ndarray:
    """By side, position and template. `parts` rows are (template, side, attribute, offset)."""
    size = attributes.shape[1] - 2 * MARGIN
    contexts = np.empty((2, size, len(seeds)), np.int32)
    keys = np.empty((2, len(seeds), _BLOCK), np.int64)
    for first in range(0, size, _BLOCK):
        count = min(_BLOCK, size - first)
        for t in range(len(seeds)):
            for i in range(count):
                keys[0, t, i], keys[1, t, i] = seeds[t], 0
        for t, side, attribute, offset in parts:
            own, values = keys[side, t], attributes[attribute, MARGIN + first + offset :]
            for i in range(count):
                own[i] = mix(own[i], values[i])
        for side in range(2):
            for i in range(count):
                for t in range(len(seeds)):
                    contexts[side, first + i, t] = keys[side, t, i] >> 32
    return contexts


@helper
def _slot(description: int, at_start: int, at_end: int) -> int:
    key = np.int64(description ^ at_start) + np.int64(at_end)
    return int(key * 0x5BD1E995 >> 24 & (1 << _BITS) - 1)


@compiled
def _add_up(
    weights: np.ndarray,
    descriptions: np.ndarray,
    which: np.ndarray,
    at_start: np.ndarray,
    at_end: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
) -> np.ndarray:
    totals = np.zeros(len(start), np.int64)
    for option in range(len(start)):
        first, last, total = start[option], end[option], np.int64(0)
        for t in range(len(which)):
            slot = _slot(descriptions[option, which[t]], at_start[first, t], at_end[last, t])
            total += weights[slot]
        totals[option] = total
    return totals


@compiled
def _learn(
    sparse: np.ndarray,
    dense: np.ndarray,
    values: np.ndarray,
    correct: np.ndarray,
    draws: np.ndarray,
    descriptions: np.ndarray,
    which: np.ndarray,
    at_start: np.ndarray,
    at_end: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
) -> None:
    """Rows of `sparse` and `dense` are (weight, sum of squared gradients)."""
    slots = np.zeros(len(which), np.int64)
    for option in range(len(start)):
        first, last, logit = start[option], end[option], dense[-1, 0]
        for t in range(len(which)):
            slots[t] = _slot(descriptions[option, which[t]], at_start[first, t], at_end[last, t])
            logit += sparse[slots[t], 0]
        for i in range(values.shape[1]):
            logit += dense[i, 0] * values[option, i]
        error = correct[option] - 1 / (1 + np.exp(-max(logit, -30.0)))
        if abs(error) < _SAMPLED_BELOW:  # Most options are plainly wrong: update on a sample.
            if draws[option] * _SAMPLED_BELOW > abs(error):
                continue
            error = np.sign(error) * _SAMPLED_BELOW
        for slot in slots:
            sparse[slot, 1] += error * error
            sparse[slot, 0] += _RATE * error / np.sqrt(sparse[slot, 1] + _DAMPING)
        for i in range(len(dense)):
            gradient = error * (values[option, i] if i < values.shape[1] else 1.0)
            dense[i, 1] += gradient * gradient
            dense[i, 0] += _DENSE_RATE * gradient / np.sqrt(dense[i, 1] + _DAMPING)
