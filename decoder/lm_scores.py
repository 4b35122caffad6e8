"""What one option, taken alone, does to a sentence's language model score."""

import numpy as np

import lm
from decoder.batch import Batch, Options
from lm.jit import compiled
from lm.query import score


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
    changes = np.zeros(len(start), np.float32)
    sources = np.zeros(len(start), np.float32)
    for option in range(len(start)):
        state, change = states[start[option]], 0.0
        for position in range(start[option], end[option]):
            change -= scores[position]
        position = end[option]
        sources[option] = scores[position] - change
        for column in range(target.shape[1]):
            if target[option, column]:
                value, state = score(tables, state, ids[target[option, column]])
                change += value
        while state != states[position]:
            value, state = score(tables, state, ids[tokens[position]])
            change += value - scores[position]
            if not tokens[position]:
                break
            position += 1
        changes[option] = change
    return changes, sources
