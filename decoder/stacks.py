"""Monotone beam search, and the exact n best distinct strings of its graph.

Each gap has a stack, and a second one after any insertion there. An arc is an option or a copy,
and leads from one stack to a later one. An edge is an arc taken from one node.

Hypotheses in a stack that share a language model state recombine into one node. Each node keeps
its n best distinct strings. That is exact: a string that n others beat at some node is beaten by
the same n at the end, whatever follows.

An edge that a whole beam of other nodes beats stays out of the graph. The language model can only
lower a score, so many such edges are dropped before it is asked.
"""

import numpy as np

import lm
from decoder.batch import MAX_WORDS, Batch, Options
from decoder.hashing import mix
from decoder.lm_scores import word_ids
from lm.jit import compiled, helper, records
from lm.query import new_queries, score, score_each

_KEPT = 2 * (MAX_WORDS + 1)  # No arc reaches back over more stacks.
_LANES = 32
_NO_OPTION = -1
_INT, _FLOAT = np.int64, np.float64


def best_paths(
    model: lm.Model,
    batch: Batch,
    options: Options,
    scores: np.ndarray,
    lm_weight: float,
    n: int,
    beam: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The first four fields of `search.Lists`, and each hypothesis's language model score."""
    arcs, bounds = _arcs(batch, options, scores)
    found = records(len(batch.starts) * (n + 1), used=_INT, listed=np.bool_, lm=_FLOAT)
    starts = np.zeros(len(batch.starts) + 1, _INT)
    used = _search(
        model.tables,
        model.begin_state,
        np.column_stack([word_ids(model, batch), batch.hashes]),
        batch.tokens,
        np.column_stack([batch.starts, batch.ends]),
        arcs,
        bounds,
        float(lm_weight),
        records((_KEPT, beam + 1), state=_INT, best=_FLOAT, held=_INT),
        records((_KEPT, beam, n), score=_FLOAT, lm=_FLOAT, string=_INT, trail=_INT),
        records(
            beam * np.diff(bounds).max(), arc=_INT, node=_INT, state=_INT, lm=_FLOAT, kept=_INT
        ),
        new_queries(_LANES + beam, edge=_INT, written=_INT),
        starts,
        found,
    )
    found = found[: starts[-1]]
    return starts, np.append(0, found.used), used, found.listed.copy(), found.lm.copy()


def _arcs(batch: Batch, options: Options, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The arcs in the order of the stacks that they lead to, and where each stack's begin.

    Gap `g` has stacks `2 * g` and `2 * g + 1`. The empty word after a sentence is copied too, which
    scores its end. The likeliest arcs come first, so that the beam soon rules out the others.
    """
    inserts = options.start == options.end
    has_second = np.zeros(len(batch.tokens), np.bool_)
    has_second[options.start[inserts]] = True
    gaps, skipped = batch.gaps(), np.flatnonzero(has_second)
    into = np.concatenate([2 * gaps + 2, 2 * skipped + 1, 2 * options.end + inserts])
    start = np.concatenate([gaps, skipped, options.start])
    free = len(gaps) + len(skipped)
    arcs = records(
        len(into), origin=_INT, score=_FLOAT, option=_INT, length=_INT, words=(_INT, MAX_WORDS)
    )
    arcs.origin = (2 * start + (has_second[start] & (into % 2 == 0))) % _KEPT
    arcs.option[:free], arcs.option[free:] = _NO_OPTION, np.arange(len(options))
    arcs.score[free:] = scores
    arcs.length[: len(gaps)], arcs.length[free:] = 1, sum(options.target.T > 0)
    arcs.words[: len(gaps), 0], arcs.words[free:] = batch.tokens[gaps], options.target
    cost = np.zeros(len(into), _INT)
    cost[free:] = (128 - 8 * scores).clip(1, 255)
    order = np.argsort(into << 8 | cost, kind="stable")
    return arcs.take(order), np.append(
        0, np.bincount(into, minlength=2 * len(batch.tokens)).cumsum()
    )


@compiled
def _search(
    tables: np.ndarray,
    begin: int,
    words: np.ndarray,
    tokens: np.ndarray,
    sentences: np.ndarray,
    arcs: np.ndarray,
    bounds: np.ndarray,
    lm_weight: float,
    nodes: np.ndarray,
    strings: np.ndarray,
    edges: np.ndarray,
    lanes: np.ndarray,
    starts: np.ndarray,
    found: np.ndarray,
) -> np.ndarray:
    """Fill in `starts` and `found`, and return the options that they use.

    `words` rows are (model id, hash). `trails` holds pairs of an earlier trail and an option.
    """
    n, trails, used = strings.shape[2], np.zeros(1, np.int64), np.zeros(1, np.int64)
    hypotheses = taken = 0
    for sentence in range(len(sentences)):
        first, last = sentences[sentence, 0], sentences[sentence, 1]
        stack, laid = 2 * first % _KEPT, 1
        node, string = nodes[stack, 0], strings[stack, 0, 0]
        node.state, node.best, node.held, nodes[stack, 1].held = begin, 0.0, 1, 0
        string.score, string.lm, string.string, string.trail = 0.0, 0.0, 0, 0
        for step in range(2 * first + 1, 2 * last + 3):
            if bounds[step] < bounds[step + 1]:
                own, stack = arcs[bounds[step] : bounds[step + 1]], step % _KEPT
                count = _extend(tables, words, own, lm_weight, nodes, stack, edges, lanes)
                trails = _with_room(trails, laid + 2 * n * count)
                laid = _merge(
                    words, own, lm_weight, nodes, stack, edges, count, strings, trails, laid
                )

        used = _with_room(used, taken + n * 2 * (last - first + 1))
        has_unchanged = False
        for place in range(nodes[stack, 0].held):
            string, hypothesis = strings[stack, 0, place], found[hypotheses]
            has_unchanged |= string.trail == 0
            taken = _unwind(trails, string.trail, used, taken)
            hypothesis.used, hypothesis.listed, hypothesis.lm = taken, True, string.lm
            hypotheses += 1
        if not has_unchanged:
            hypothesis, state = found[hypotheses], begin
            for position in range(first, last + 1):
                value, state = score(tables, state, words[tokens[position], 0])
                hypothesis.lm += value
            hypothesis.used = taken
            hypotheses += 1
        starts[sentence + 1] = hypotheses
    return used[:taken]


@helper
def _extend(
    tables: np.ndarray,
    words: np.ndarray,
    arcs: np.ndarray,
    lm_weight: float,
    nodes: np.ndarray,
    stack: int,
    edges: np.ndarray,
    lanes: np.ndarray,
) -> int:
    """Take `arcs` from their nodes, and leave the best new states in `stack`. Count the edges.

    Each lane scores one edge, word by word. A stack's nodes are in order, and end at an empty one.
    """
    beam = nodes[stack]
    for place in range(len(beam)):
        beam[place].state, beam[place].best, beam[place].held = -1, -np.inf, 0
    floor = beam[len(beam) - 2]
    busy = taken = count = 0
    while busy or taken < len(arcs):
        while busy < _LANES and taken < len(arcs):
            arc, place = arcs[taken], 0
            origin = nodes[arc.origin]
            while origin[place].held and (
                origin[place].best + arc.score >= floor.best or lm_weight < 0
            ):
                edge, lane = edges[count], lanes[busy]
                edge.arc, edge.node, edge.lm, edge.kept = taken, place, 0.0, 0
                lane.edge, lane.written, lane.state, lane.score = count, 0, origin[place].state, 0.0
                busy, count, place = busy + 1, count + 1, place + 1
            taken += 1
        going = 0
        for place in range(busy):
            lane = lanes[place]
            edge = edges[np.uint64(lane.edge)]
            arc = arcs[np.uint64(edge.arc)]
            edge.lm += lane.score
            reached = (
                nodes[np.uint64(arc.origin), np.uint64(edge.node)].best
                + arc.score
                + lm_weight * edge.lm
            )
            if lane.written < arc.length:
                moved = lanes[np.uint64(going)]
                moved.word = words[np.uint64(arc.words[np.uint64(lane.written)]), 0]
                moved.edge, moved.written, moved.state = lane.edge, lane.written + 1, lane.state
                going += reached >= floor.best or lm_weight < 0
            elif reached >= floor.best:
                closes = arc.length and not arc.words[0]
                edge.state, edge.kept = 0 if closes else lane.state, 1
                _admit(beam, edge.state, reached)
        busy = going
        score_each(tables, lanes, busy)
    return count


@helper
def _admit(beam: np.ndarray, state: int, reached: float) -> None:
    """Raise the node of `state`, or put a new one in the place of the worst."""
    at = 0
    while at < len(beam) - 2 and beam[at].state != state and beam[at].state >= 0:
        at += 1
    if reached > beam[at].best:
        while at and beam[at - 1].best < reached:
            beam[at].state, beam[at].best = beam[at - 1].state, beam[at - 1].best
            at -= 1
        beam[at].state, beam[at].best = state, reached


@helper
def _merge(
    words: np.ndarray,
    arcs: np.ndarray,
    lm_weight: float,
    nodes: np.ndarray,
    stack: int,
    edges: np.ndarray,
    count: int,
    strings: np.ndarray,
    trails: np.ndarray,
    laid: int,
) -> int:
    """Carry the strings along the edges into the nodes of `stack`. Return the end of `trails`."""
    beam, n = strings.shape[1], strings.shape[2]
    for number in range(count):
        edge, into = edges[number], 0
        if not edge.kept:
            continue
        while into < beam and nodes[stack, into].state != edge.state:
            into += 1
        if into == beam:
            continue
        arc, node, best = arcs[edge.arc], nodes[stack, into], strings[stack, into]
        gain = arc.score + lm_weight * edge.lm
        for place in range(nodes[arc.origin, edge.node].held):
            old, size = strings[arc.origin, edge.node, place], node.held
            total, string = old.score + gain, old.string
            if size == n and total <= best[n - 1].score:
                break
            for written in range(arc.length):
                string = mix(string, words[arc.words[written], 1])
            # Take the place of the same string, or else a new place or the last one.
            at = 0
            while at < size and best[at].string != string:
                at += 1
            if at < size and total <= best[at].score:
                continue
            if at == size:
                node.held, at = min(size + 1, n), min(size, n - 1)
            while at and best[at - 1].score < total:
                best[at] = best[at - 1]
                at -= 1
            new = best[at]
            new.score, new.lm, new.string, new.trail = total, old.lm + edge.lm, string, old.trail
            if arc.option != _NO_OPTION:
                trails[laid], trails[laid + 1], new.trail = old.trail, arc.option, laid + 1
                laid += 2
    return laid


@helper
def _unwind(trails: np.ndarray, trail: int, used: np.ndarray, taken: int) -> int:
    """Write a trail's options in order from `used[taken]`, and return where they end."""
    earlier = trail
    while earlier:
        earlier, taken = trails[earlier - 1], taken + 1
    at = taken
    while trail:
        at -= 1
        used[at], trail = trails[trail], trails[trail - 1]
    return taken


@compiled
def _with_room(values: np.ndarray, size: int) -> np.ndarray:
    if size <= len(values):
        return values
    larger = np.zeros(2 * size, np.int64)
    for i in range(len(values)):
        larger[i] = values[i]
    return larger
