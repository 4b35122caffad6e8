"""What one option, taken alone, does to a sentence's language model score."""

import numpy as np

import lm
from decoder.batch import Batch, Options
from lm.jit import kernel, records
from lm.query import new_queries, score, score_each

_LANES = 48


def word_ids(model: lm.Model, batch: Batch) -> np.ndarray:
    """The model's number for each word of the batch. The empty word ends a sentence."""
    ids = model.ids(batch.words).astype(np.int64)
    ids[0] = model.end_id
    return ids


def lm_changes(model: lm.Model, batch: Batch, options: Options) -> tuple[np.ndarray, np.ndarray]:
    """Each option's change in log10 probability, and the source's own over the span and a word."""
    ids = word_ids(model, batch)
    source = records(len(batch.tokens), word=np.int64, state=np.int64, score=np.float64)
    source.word = ids[batch.tokens]
    _read(model.tables, model.begin_state, model.end_id, batch.starts, source)
    changes, sources = np.zeros(len(options)), np.zeros(len(options), np.float32)
    lanes = new_queries(_LANES, option=np.int64, written=np.int64, position=np.int64)
    spans = options.start, options.end, options.target
    _follow(model.tables, model.end_id, ids, source, *spans, lanes, changes, sources)
    return changes.astype(np.float32), sources


@kernel
def _read(
    tables: np.ndarray, begin: int, stop: int, starts: np.ndarray, source: np.ndarray
) -> None:
    """Write the score of each word, and the state before it."""
    for position in starts:
        state = begin
        while True:
            token = source[position]
            token.state = state
            token.score, state = score(tables, state, token.word)
            if token.word == stop:
                break
            position += 1


@kernel
def _follow(
    tables: np.ndarray,
    stop: int,
    ids: np.ndarray,
    source: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    target: np.ndarray,
    lanes: np.ndarray,
    changes: np.ndarray,
    sources: np.ndarray,
) -> None:
    """Each lane follows one option, through its target and on until the states meet again."""
    busy = taken = 0
    while busy or taken < len(start):
        while busy < _LANES and taken < len(start):
            for position in range(start[taken], end[taken]):
                changes[taken] -= source[position].score
            sources[taken] = source[end[taken]].score - changes[taken]
            lane = lanes[busy]
            lane.option, lane.written, lane.position = taken, 0, end[taken]
            lane.state = source[start[taken]].state
            busy, taken = busy + 1, taken + 1
        going = 0
        for place in range(busy):
            lane = lanes[place]
            option, written, position = lane.option, lane.written, lane.position
            if written < target.shape[1] and target[option, written]:
                word, written = ids[target[option, written]], written + 1
            elif lane.state == source[position].state or (
                position > end[option] and source[position - 1].word == stop
            ):
                continue
            else:
                word, position = source[position].word, position + 1
            moved = lanes[going]
            moved.option, moved.written, moved.position = option, written, position
            moved.state, moved.word = lane.state, word
            going += 1
        busy = going
        score_each(tables, lanes, busy)
        for place in range(busy):
            lane = lanes[place]
            before = source[lane.position - 1].score if lane.position > end[lane.option] else 0.0
            changes[lane.option] += lane.score - before
