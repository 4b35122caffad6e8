"""The context model in NumPy.

Weights and activations are rounded to whole numbers before each matrix product, and kept small
enough that float32 sums are exact. So a score never depends on the batch or on the BLAS library.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from decoder.batch import Batch, Options, expand
from decoder.lexicon import Lexicon
from gec.arrays import Arrays
from gec.context.parts import WordParts, edit_rows
from lm.jit import compiled, kernel

COLUMNS = ("context", "cloze", "cloze_source")
"""The learned score of the edit; how much better its target fills the slot than its source; and
the log probability of the source there."""

_STATE_LEVELS = np.float32(127)
_SLOT_LEVELS, _SLOT_LIMIT = np.float32(20), np.float32(340)
_HALF_STATE_LEVELS = _STATE_LEVELS / 2
_GROUP = 192  # So many sentences' gates fit in the processor's cache.
_TRAINING_ONLY = ("style_bias", "screen_weight")
_TABLES = ("table", "edit_table")


def quantize(weights: Arrays) -> dict[str, np.ndarray]:
    """Store each matrix as int8, with a scale for each row, or one for an embedding table."""
    arrays = {}
    for name, weight in weights.items():
        if name in _TRAINING_ONLY:
            continue
        if weight.ndim == 2:
            limit = np.quantile(abs(weight), 0.99999) if name in _TABLES else abs(weight).max(1)
            scale = np.float32(np.maximum(limit, 1e-6) / 127).reshape(-1)
            arrays[f"{name}.scale"] = scale
            weight = np.round(weight / scale[:, None]).clip(-127, 127).astype(np.int8)
        arrays[name] = weight
    return arrays


class _Linear:
    def __init__(self, arrays: Arrays, name: str, input_scale: float | np.float32) -> None:
        self.matrix = np.ascontiguousarray(arrays[name].T, np.float32)
        self.scale = arrays[f"{name}.scale"] * np.float32(input_scale)

    def __call__(self, whole_numbers: np.ndarray) -> np.ndarray:
        product = whole_numbers @ self.matrix
        product *= self.scale
        return product


class _Lstm:
    def __init__(self, arrays: Arrays, suffix: str, word_scale: float) -> None:
        self._input = _Linear(arrays, f"lstm.weight_ih_l0{suffix}", word_scale)
        self._recurrent = _Linear(arrays, f"lstm.weight_hh_l0{suffix}", 1 / _STATE_LEVELS)
        self._bias = arrays[f"lstm.bias_ih_l0{suffix}"] + arrays[f"lstm.bias_hh_l0{suffix}"]
        self._size = len(self._bias) // 4
        # sigmoid(x) = (1 + tanh(x / 2)) / 2, so one tanh serves all four gates.
        halve = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), self._size)
        self._input.scale *= halve
        self._recurrent.scale *= halve
        self._bias = self._bias * halve

    def inputs(self, vectors: np.ndarray) -> np.ndarray:
        """What each word adds to the gates."""
        inputs = self._input(vectors)
        inputs += self._bias
        return inputs

    def __call__(self, inputs: np.ndarray, words: np.ndarray, running: np.ndarray) -> np.ndarray:
        """The state after each of `words`. They come step by step, `running[step]` at a time.

        The first step is one mark that all sentences share.
        """
        states = np.empty((len(words), self._size), np.float32)
        cells = np.zeros((running.max(), self._size), np.float32)
        state, first = cells[:1].copy(), 0
        for count in running.tolist():
            gates = state[:count] @ self._recurrent.matrix
            if len(gates) < count:
                gates, cells[:] = gates.repeat(count, 0), cells[0]
            state = states[first : first + count]
            _add_inputs(gates, self._recurrent.scale, inputs, words[first : first + count])
            _remember(np.tanh(gates, out=gates), cells)
            _show(gates, np.tanh(cells[:count], out=state))
            first += count
        return states


@kernel
def _add_inputs(
    gates: np.ndarray, scale: np.ndarray, inputs: np.ndarray, words: np.ndarray
) -> None:
    for row in range(len(gates)):
        own, word = gates[row], inputs[words[row]]
        for i in range(len(own)):
            own[i] = own[i] * scale[i] + word[i]


@kernel
def _remember(gates: np.ndarray, cells: np.ndarray) -> None:
    size = cells.shape[1]
    for row in range(len(gates)):
        cell, admit = cells[row], gates[row]
        keep, new = admit[size:], admit[2 * size :]
        for i in range(size):
            added = cell[i] * keep[i] + new[i] * admit[i] + new[i]
            cell[i] = (cell[i] + added) * np.float32(0.5)


@kernel
def _show(gates: np.ndarray, states: np.ndarray) -> None:
    size = states.shape[1]
    for row in range(len(gates)):
        state, show = states[row], gates[row, 3 * size :]
        for i in range(size):
            state[i] = np.rint((state[i] + state[i] * show[i]) * _HALF_STATE_LEVELS)


@compiled
def _join(left: np.ndarray, starts: np.ndarray, right: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each slot from its two halves, rectified and rounded."""
    slots = np.empty((len(starts), left.shape[1]), np.float32)
    for row in range(len(slots)):
        slot, first, second = slots[row], left[starts[row]], right[ends[row]]
        for i in range(len(slot)):
            slot[i] = np.rint(min(max(first[i] + second[i], np.float32(0)), _SLOT_LIMIT))
    return slots


class ContextModel:
    """Scores options by what lies to their left and right, however far away."""

    def __init__(self, arrays: Arrays, lexicon: Lexicon) -> None:
        self._arrays = arrays
        self._parts = WordParts(lexicon, len(arrays["table"]))
        self._word_scale = word_scale = arrays["table.scale"][0]
        self._forward = _Lstm(arrays, "", word_scale)
        self._backward = _Lstm(arrays, "_reverse", word_scale)
        self._left = _Linear(arrays, "left.weight", _SLOT_LEVELS / _STATE_LEVELS)
        self._right = _Linear(arrays, "right.weight", _SLOT_LEVELS / _STATE_LEVELS)
        self._filler = _Linear(arrays, "filler.weight", 1 / _SLOT_LEVELS)
        self._editor = _Linear(arrays, "editor.weight", 1 / _SLOT_LEVELS)
        self._old = _Linear(arrays, "old.weight", word_scale)
        self._new = _Linear(arrays, "new.weight", word_scale)

    def describe(self, batch: Batch, options: Options) -> Mapping[str, np.ndarray]:
        """The `COLUMNS` of each option."""
        arrays = self._arrays
        # Word 0 fills an empty slot. The last two numbers are the marks around a sentence.
        used = np.flatnonzero(np.bincount(np.append(batch.tokens, options.target)))
        numbers = np.zeros(len(batch.words), np.int64)
        numbers[used] = np.arange(len(used))
        parts = self._parts([batch.words[word] for word in used.tolist()])
        parts = np.vstack([parts[-1], parts[1:-1]])
        vectors = sum(arrays["table"][rows].astype(np.float32) for rows in parts.T)
        bias = sum(arrays["bias"][rows] for rows in parts.T)
        assert isinstance(vectors, np.ndarray) and isinstance(bias, np.ndarray)

        types = batch.tokens.max() + 1
        marked = np.vstack([vectors[:types], vectors[-2:]])
        inputs = self._forward.inputs(marked), self._backward.inputs(marked)
        as_old, as_new = self._old(vectors), self._new(vectors)
        edit_table, edit_bias = arrays["edit_table"], arrays["edit_bias"]
        spans, span_of = options.spans()
        source = numbers[batch.phrases(options.start[spans], options.end[spans])]
        all_edits = edit_rows(options, len(edit_table))
        columns = np.zeros((len(COLUMNS), len(options)), np.float32)
        for sentences, rows in _groups(batch, options):
            own, span = np.unique(span_of[rows], return_inverse=True)
            start, end = options.start[spans[own]], options.end[spans[own]]
            slots = self._slots(batch, sentences, inputs, start, end)
            filler, editor = self._filler(slots) * self._word_scale, self._editor(slots)
            old, new = source[own], numbers[options.target[rows]]
            cloze_source = (_dot(filler, _mean(vectors, old)) + _mean(bias, old))[span]
            cloze = _dot(filler[span], _mean(vectors, new)) + _mean(bias, new) - cloze_source

            edit, group = all_edits[rows].T
            edits = edit_table[edit].astype(np.float32) + edit_table[group]
            edits *= arrays["edit_table.scale"]
            edits += _mean(as_new, new)
            context = _dot(editor[span], edits) + _dot(editor, _mean(as_old, old))[span]
            context += edit_bias[edit] + edit_bias[group]
            context += arrays["trust"][options.columns["kind"][rows]] * cloze
            columns[:, rows] = context, cloze, cloze_source
        return dict(zip(COLUMNS, columns, strict=True))

    def _slots(
        self,
        batch: Batch,
        sentences: np.ndarray,
        inputs: tuple[np.ndarray, np.ndarray],
        start: np.ndarray,
        end: np.ndarray,
    ) -> np.ndarray:
        """What surrounds each span of `sentences`, which come longest first."""
        starts, ends = batch.starts[sentences], batch.ends[sentences]
        running = np.searchsorted(starts - ends, -np.arange((ends - starts)[0]))
        step, sentence = expand(np.zeros_like(running), running)
        halves = []
        for lstm, linear, gates, mark, positions, wanted in (
            (self._forward, self._left, inputs[0], -2, starts[sentence] + step, start - 1),
            (self._backward, self._right, inputs[1], -1, ends[sentence] - 1 - step, end),
        ):
            words = np.append(len(gates) + mark, batch.tokens[positions])
            states = lstm(gates, words, np.append(1, running))
            row_of = np.zeros(len(batch.tokens), np.int64)  # A margin has the mark's state.
            row_of[positions] = np.arange(1, len(words))
            rows, which = np.unique(row_of[wanted], return_inverse=True)
            halves += [linear(states[rows]), which]
        halves[0] += self._arrays["left.bias"] * _SLOT_LEVELS
        return _join(*halves)


def _groups(batch: Batch, options: Options) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sentences of like length, longest first, and the rows of their options."""
    first = options.start.searchsorted(batch.starts)
    last = np.append(first[1:], len(options))
    order = np.argsort(batch.starts - batch.ends, kind="stable")
    order = order[(first < last)[order]]
    for sentences in np.array_split(order, -(-len(order) // _GROUP)) if len(order) else ():
        yield sentences, expand(first[sentences], last[sentences])[1]


def _mean(values: np.ndarray, phrases: np.ndarray) -> np.ndarray:
    """The mean over each phrase's words. An empty phrase has the value of word 0."""
    result = values[phrases[:, 0]]
    longer = np.flatnonzero(phrases[:, 1])
    present = (phrases[longer] > 0).astype(np.float32)
    shares = (present / present.sum(1, keepdims=True)).reshape(
        *present.shape, *[1] * (values.ndim - 1)
    )
    result[longer] = sum(values[phrases[longer, i]] * shares[:, i] for i in range(phrases.shape[1]))
    return result


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)
