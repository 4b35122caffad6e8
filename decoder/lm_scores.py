"""What one option, taken alone, does to a sentence's language model score."""

import numpy as np

import lm
from decoder.batch import Batch, Options
from lm.jit import compiled
from lm.query import QUERY, STATE, WORD, score, score_each

_LANES = 48
_OPTION, _WRITTEN, _NEXT = range(3)


def word_ids(model: lm.Model, batch: Batch) -> np.ndarray:
    """The model's number for each word of the batch. The empty word ends a sentence."""
    ids = model.ids(batch.words).astype(np.int64)
    ids[0] = model.end_id
    return ids


def lm_changes(model: lm.Model, batch: Batch, options: Options) -> tuple[np.ndarray, np.ndarray]:
    """Each option's change in log10 probability, and the source's own over the span and a word."""
    return _changes(
        model.tables,
        model.begin_state,
        word_ids(model, batch),
        batch.tokens,
        batch.starts,
        options.start,
        options.end,
        options.target,
    )


@compiled
def _changes(
    tables: np.ndarray,
    begin: int,
    ids: np.ndarray,
    tokens: np.ndarray,
    starts: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    target: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    states = np.zeros(len(tokens), np.int64)
    scores = np.zeros(len(tokens))
    for position in starts:
        state = begin
        while True:
            states[position] = state
            scores[position], state = score(tables, state, ids[tokens[position]])
            if not tokens[position]:
                break
            position += 1
    changes, sources = np.zeros(len(start)), np.zeros(len(start), np.float32)
    for option in range(len(start)):
        for position in range(start[option], end[option]):
            changes[option] -= scores[position]
        sources[option] = scores[end[option]] - changes[option]

    # Each lane follows one option, through its target and on until the states meet again.
    queries, values = np.zeros((_LANES, QUERY), np.int64), np.zeros(_LANES)
    lanes = np.zeros((_LANES, 3), np.int64)
    busy = taken = 0
    while busy or taken < len(start):
        while busy < _LANES and taken < len(start):
            lanes[busy, _OPTION], lanes[busy, _WRITTEN], lanes[busy, _NEXT] = taken, 0, end[taken]
            queries[busy, STATE] = states[start[taken]]
            busy, taken = busy + 1, taken + 1
        going = 0
        for lane in range(busy):
            option, position = lanes[lane, _OPTION], lanes[lane, _NEXT]
            written = lanes[lane, _WRITTEN]
            if written < target.shape[1] and target[option, written]:
                word, written = target[option, written], written + 1
            elif queries[lane, STATE] == states[position] or (
                position > end[option] and not tokens[position - 1]
            ):
                continue
            else:
                word, position = tokens[position], position + 1
            lanes[going, _OPTION], lanes[going, _WRITTEN] = option, written
            lanes[going, _NEXT] = position
            queries[going, STATE], queries[going, WORD] = queries[lane, STATE], ids[word]
            going += 1
        busy = going
        score_each(tables, queries, values, busy)
        for lane in range(busy):
            option, position = lanes[lane, _OPTION], lanes[lane, _NEXT]
            before = scores[position - 1] if position > end[option] else 0.0
            changes[option] += values[lane] - before
    return changes.astype(np.float32), sources
