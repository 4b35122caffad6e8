"""Monotone beam search, and the exact n best distinct strings of its graph.

Hypotheses that have covered the same tokens and share a language model state recombine into one
node. Each node keeps its n best distinct strings. That is exact: a string that n others beat at
some node is beaten by the same n at the end, whatever follows.

An edge that a whole beam of other nodes beats stays out of the graph. The language model can only
lower a score, so most such edges are dropped before it is asked.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

import lm
from decoder.batch import MAX_WORDS, Batch, Options, expand
from decoder.hashing import mix
from decoder.lm_scores import word_ids
from lm.jit import compiled
from lm.query import QUERY, STATE, WORD, score, score_each

BEAM = 12
PER_TOKEN = ("word_penalty", "phrase_penalty")
"""The features that copying a token adds 1 to."""

# Each gap has two stacks, before and after an insertion. Only the last few gaps are kept.
_STACKS = 2 * (MAX_WORDS + 1)
_COPY, _SKIP = -1, -2
_SCORE, _LM = 0, 1
_STRING, _TRAIL = 0, 1


class Lists(NamedTuple):
    """The n-best lists of a batch, best first.

    Sentence `s` has hypotheses `starts[s]:starts[s + 1]`. Hypothesis `h` applies the options
    `used[used_starts[h]:used_starts[h + 1]]`. If the unchanged sentence is not among the n best,
    it comes last, and `listed` is false for it. `features` are in the order of the weights.
    """

    starts: np.ndarray
    used_starts: np.ndarray
    used: np.ndarray
    listed: np.ndarray
    features: np.ndarray
    scores: np.ndarray

    def sentences(self) -> np.ndarray:
        """The sentence of each hypothesis."""
        return expand(self.starts[:-1], self.starts[1:])[0]

    def owners(self) -> np.ndarray:
        """The hypothesis of each item of `used`."""
        return expand(self.used_starts[:-1], self.used_starts[1:])[0]

    def add_up(self, values: np.ndarray) -> np.ndarray:
        """For each hypothesis, the sum of its options' `values`."""
        sums = np.bincount(self.owners(), values[self.used], len(self.listed))
        return sums.astype(float, copy=False)  # With nothing to add, NumPy gives integers.


def weighted_sum(columns: Mapping[str, np.ndarray], weights: Mapping[str, float]) -> np.ndarray:
    """Add the weighted columns in a fixed order, so that no result depends on the batch."""
    return np.asarray(sum(columns[name] * np.float64(weight) for name, weight in weights.items()))


def search(
    model: lm.Model,
    batch: Batch,
    options: Options,
    weights: Mapping[str, float],
    n: int = 10,
    beam: int = BEAM,
) -> Lists:
    """Find each sentence's `n` best strings. `weights` name `lm` and columns of `options`."""
    stateless = {name: weight for name, weight in weights.items() if name != "lm"}
    scores = weighted_sum(options.columns, stateless)
    order = np.lexsort((-scores, options.end))
    starts, used_starts, used, listed, lm_scores = _search(
        model.tables,
        model.begin_state,
        np.column_stack([word_ids(model, batch), batch.hashes]),
        batch.tokens,
        np.column_stack([batch.starts, batch.ends]),
        np.column_stack([options.start, options.end, options.target])[order],
        options.end[order].searchsorted(np.arange(len(batch.tokens) + 1)),
        scores[order],
        float(weights["lm"]),
        n,
        max(beam, n),
    )
    lists = Lists(starts, used_starts, order[used], listed, np.zeros(0), np.zeros(0))
    owners, lengths = lists.owners(), (batch.ends - batch.starts)[lists.sentences()]
    features = {
        name: np.bincount(owners, options.columns[name][lists.used], len(listed))
        + lengths * (name in PER_TOKEN)
        for name in stateless
    }
    features["lm"] = lm_scores
    return lists._replace(
        features=np.column_stack([features[name] for name in weights]),
        scores=weighted_sum(features, weights),
    )


@compiled
def _search(
    tables: np.ndarray,
    begin: int,
    words: np.ndarray,
    tokens: np.ndarray,
    sentences: np.ndarray,
    options: np.ndarray,
    ending_at: np.ndarray,
    option_scores: np.ndarray,
    lm_weight: float,
    n: int,
    beam: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`words` rows are (model id, hash); `options` rows are (start, end, target words)."""
    widest = 0
    for gap in range(len(tokens)):
        widest = max(widest, ending_at[gap + 1] - ending_at[gap])
    # Node `stack * beam + i` has a state and up to n strings, each with scores and links.
    nodes = np.zeros(_STACKS, np.int64)
    states = np.zeros(_STACKS * beam, np.int64)
    sizes = np.zeros(_STACKS * beam, np.int64)
    values = np.zeros((_STACKS * beam, n, 2))
    links = np.zeros((_STACKS * beam, n, 2), np.int64)
    # Edges into the stack being built: (from node, option, new state's place), (score, lm).
    edges = np.zeros((beam * (widest + 1), 3), np.int64)
    gains = np.zeros((len(edges), 2))
    new_states = np.zeros(len(edges), np.int64)
    new_best = np.zeros(len(edges))
    new_nodes = np.zeros(len(edges), np.int64)
    phrase = np.zeros(MAX_WORDS, np.int64)
    floors = np.zeros(beam)  # The best scores that distinct new states have reached, in order.
    # The nodes that an option may extend, and what the language model has said of it so far.
    askers, queries = np.zeros(beam, np.int64), np.zeros((beam, QUERY), np.int64)
    lm_gains, answers = np.zeros(beam), np.zeros(beam)

    starts, used_starts, used, listed, lm_scores = [0], [0], [0], [0], [0.0]
    for first, last in sentences:
        trails = [0]  # Pairs of (earlier trail, option). Trail 0 is the empty one.
        node = 2 * first % _STACKS * beam
        nodes[node // beam], states[node], sizes[node] = 1, begin, 1
        values[node, 0, _SCORE] = values[node, 0, _LM] = 0.0
        links[node, 0, _STRING] = links[node, 0, _TRAIL] = 0
        for step in range(2 * first + 1, 2 * last + 3):
            gap, inserting, closing = step // 2, step % 2 == 1, step == 2 * last + 2
            edge_count = state_count = 0
            for i in range(beam):
                floors[i] = -np.inf
            for place in range(ending_at[gap] - 1, ending_at[gap + (not closing)]):
                option, origin, gain = place, step - 1, 0.0
                if place < ending_at[gap]:
                    option = _SKIP if inserting else _COPY
                    length = 0 if inserting else 1
                    phrase[0] = tokens[gap - 1]
                elif inserting != (options[option, 0] == gap):
                    continue
                else:
                    origin = 2 * options[option, 0] + (not inserting)
                    gain, length = option_scores[option], 0
                    while length < MAX_WORDS and options[option, 2 + length]:
                        phrase[length] = options[option, 2 + length]
                        length += 1
                origin %= _STACKS
                needed, asking = floors[beam - 1] - gain, 0
                for node in range(origin * beam, origin * beam + nodes[origin]):
                    queries[asking, STATE], askers[asking], lm_gains[asking] = states[node], node, 0
                    asking += 1
                for i in range(length):
                    hopeful = 0
                    for row in range(asking):
                        at_best = values[askers[row], 0, _SCORE] + lm_weight * lm_gains[row]
                        queries[hopeful, STATE] = queries[row, STATE]
                        queries[hopeful, WORD] = words[phrase[i], 0]
                        askers[hopeful], lm_gains[hopeful] = askers[row], lm_gains[row]
                        hopeful += lm_weight < 0 or at_best >= needed
                    asking = hopeful
                    score_each(tables, queries, answers, asking)
                    for row in range(asking):
                        lm_gains[row] += answers[row]
                for row in range(asking):
                    node, state, lm_gain = askers[row], queries[row, STATE], lm_gains[row]
                    if lm_weight * lm_gain < floors[beam - 1] - values[node, 0, _SCORE] - gain:
                        continue
                    total = gain + lm_weight * lm_gain
                    reached = values[node, 0, _SCORE] + total
                    state *= not closing
                    new = 0
                    while new < state_count and new_states[new] != state:
                        new += 1
                    if new == state_count:
                        new_states[new], new_best[new] = state, -np.inf
                        state_count += 1
                        at = beam - 1
                        while at and floors[at - 1] < reached:
                            floors[at] = floors[at - 1]
                            at -= 1
                        floors[at] = reached
                    new_best[new] = max(new_best[new], reached)
                    edges[edge_count, 0], edges[edge_count, 1] = node, option
                    edges[edge_count, 2] = new
                    gains[edge_count, _SCORE], gains[edge_count, _LM] = total, lm_gain
                    edge_count += 1

            stack = step % _STACKS
            nodes[stack] = min(state_count, beam)
            for new in range(state_count):
                rank = 0
                for other in range(state_count):
                    tied = new_best[other] == new_best[new] and other < new
                    rank += new_best[other] > new_best[new] or tied
                new_nodes[new] = stack * beam + rank if rank < beam else -1
                if rank < beam:
                    states[new_nodes[new]], sizes[new_nodes[new]] = new_states[new], 0

            for edge in range(edge_count):
                node, option, into = edges[edge, 0], edges[edge, 1], new_nodes[edges[edge, 2]]
                for item in range(sizes[node] if into >= 0 else 0):
                    total = values[node, item, _SCORE] + gains[edge, _SCORE]
                    size = sizes[into]
                    if size == n and total <= values[into, n - 1, _SCORE]:
                        break
                    string, trail = links[node, item, _STRING], links[node, item, _TRAIL]
                    if option == _COPY:
                        string = mix(string, words[tokens[gap - 1], 1])
                    for column in range(2, 2 + MAX_WORDS * (option >= 0)):
                        if options[option, column]:
                            string = mix(string, words[options[option, column], 1])
                    # Take the place of the same string, or else a new place or the last one.
                    at = 0
                    while at < size and links[into, at, _STRING] != string:
                        at += 1
                    if at < size and total <= values[into, at, _SCORE]:
                        continue
                    if at == size:
                        sizes[into], at = min(size + 1, n), min(size, n - 1)
                    while at and values[into, at - 1, _SCORE] < total:
                        for part in range(2):
                            values[into, at, part] = values[into, at - 1, part]
                            links[into, at, part] = links[into, at - 1, part]
                        at -= 1
                    if option >= 0:
                        trails.append(trail)
                        trails.append(option)
                        trail = len(trails) - 1
                    values[into, at, _SCORE] = total
                    values[into, at, _LM] = values[node, item, _LM] + gains[edge, _LM]
                    links[into, at, _STRING], links[into, at, _TRAIL] = string, trail

        node = (2 * last + 2) % _STACKS * beam
        has_unchanged = False
        for item in range(sizes[node]):
            trail = links[node, item, _TRAIL]
            has_unchanged |= trail == 0
            while trail:
                used.append(trails[trail])
                trail = trails[trail - 1]
            for i in range((len(used) - 1 - used_starts[-1]) // 2):
                j = used_starts[-1] + 1 + i
                used[j], used[-1 - i] = used[-1 - i], used[j]
            used_starts.append(len(used) - 1)
            listed.append(1)
            lm_scores.append(values[node, item, _LM])
        if not has_unchanged:
            state, total = begin, 0.0
            for position in range(first, last + 1):
                value, state = score(tables, state, words[tokens[position], 0])
                total += value
            used_starts.append(len(used) - 1)
            listed.append(0)
            lm_scores.append(total)
        starts.append(len(listed) - 1)
    return (
        np.array(starts),
        np.array(used_starts),
        np.array(used)[1:],
        np.array(listed)[1:] > 0,
        np.array(lm_scores)[1:],
    )
