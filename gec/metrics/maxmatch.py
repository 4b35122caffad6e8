"""MaxMatch: the edits that turn a sentence into a hypothesis and agree best with an annotator's.

The search follows the official M2 scorer 3.2 down to how it breaks ties, which depends on the
order of its edge list, on edges listed twice and on floating-point sums.
"""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from decoder.edits import Edit
from gec.corpora.m2 import Annotation
from gec.metrics.lattice import Edge, Lattice

MAX_EDGES = 1_000_000
_PENALTY = 0.001


class Proposal(NamedTuple):
    """An edit as MaxMatch counts it, and the `changes` inside it, which keep no token."""

    edit: Edit
    changes: tuple[Edit, ...]


class _Arc:
    """An edge: a run of `length` steps, of which `unchanged` keep a token."""

    __slots__ = ("end", "length", "start", "unchanged", "weight")

    def __init__(self, start: int, end: int, length: int, unchanged: int) -> None:
        self.start = start
        self.end = end
        self.length = length
        self.unchanged = unchanged
        self.weight = 0.0  # Stays 0 if the arc is dropped.


class Matcher:
    """One hypothesis, ready to be matched against any number of annotators.

    `exact` is false when the official search would need over `MAX_EDGES` edges. A linear search
    then stands in for it.
    """

    def __init__(
        self, source: Sequence[str], hypothesis: Sequence[str], max_unchanged_words: int = 2
    ) -> None:
        self._lattice = Lattice(source, hypothesis)
        self._limit = max_unchanged_words
        self._into: dict[int, dict[int, _Arc]] = {vertex: {} for vertex in self._lattice.following}
        self._arcs: list[_Arc] = []
        self._found: dict[tuple[tuple[_Arc, float], ...], list[Proposal]] = {}
        listed = self._merge()
        self.exact = listed is not None
        self._reward = -self._weigh(listed or [])

    def match(self, gold: Sequence[Annotation]) -> list[Proposal]:
        """Return the hypothesis's edits in order, with as many as possible taken from `gold`."""
        if not self.exact:
            return _match_linearly(self._lattice, gold, self._limit)
        weights = self._gold_weights(gold)
        key = tuple(weights.items())
        if key not in self._found:
            self._found[key] = self._shortest_path(weights)
        return self._found[key]

    def _merge(self) -> list[_Arc] | None:
        """List the steps, then every run of steps that keeps few enough tokens.

        A run is listed again each time that a shorter way between its ends turns up.
        """
        into, limit = self._into, self._limit
        runs = []
        for middle, steps in self._lattice.following.items():
            for end, kept in steps:
                into[end][middle] = _Arc(middle, end, 1, kept)
            for start in sorted(arriving := into[middle]):
                before = arriving[start]
                length = before.length + 1
                for end, kept in steps:
                    if (unchanged := before.unchanged + kept) > limit:
                        continue
                    arc = into[end].get(start)
                    if arc is None:
                        arc = into[end][start] = _Arc(start, end, length, unchanged)
                    elif length < arc.length:
                        arc.length, arc.unchanged = length, unchanged
                    else:
                        continue
                    runs.append(arc)
            if len(runs) > MAX_EDGES:
                return None
        return [into[end][start] for start, end in self._lattice.steps] + runs

    def _weigh(self, listed: list[_Arc]) -> int:
        """Weigh each arc by its length plus a penalty for each listing; count the listings left.

        Runs that change nothing are dropped. The official scorer drops them while it walks the
        list, so one that follows a dropped run stays.
        """
        count, dropped = len(listed), False
        for arc in listed:
            if arc.length == arc.unchanged > 1 and not dropped:
                count, dropped = count - 1, True
                continue
            dropped = False
            if not arc.weight:
                arc.weight = arc.length
                self._arcs.append(arc)
            if arc.length > arc.unchanged:
                arc.weight += _PENALTY
        return count

    def _gold_weights(self, gold: Sequence[Annotation]) -> dict[_Arc, float]:
        """Return the weights that differ for this annotator."""
        weights: dict[_Arc, float] = {}
        rows = set()
        for start, end in _gold_edges(self._lattice, gold):
            if (arc := self._into[end].get(start)) and arc.weight:
                weights[arc] = self._reward
                if (row := start // self._lattice.width) == end // self._lattice.width:
                    rows.add(row)
        for row in sorted(rows):
            weights |= self._insertion_weights(row, [a for a in gold if a.edit[:2] == (row, row)])
        return weights

    def _insertion_weights(self, row: int, gold: list[Annotation]) -> dict[_Arc, float]:
        """Pair the insertions at one place with gold ones, working inwards from both ends."""
        lattice, into = self._lattice, self._into
        vertices = range(row * lattice.width, (row + 1) * lattice.width)
        edges = [step for step in lattice.steps if step[0] in vertices and step[1] in vertices]
        for end in vertices:
            edges += [(start, end) for start in into.get(end, ()) if vertices[0] <= start < end - 1]
        arcs = [into[end][start] for start, end in sorted(edges)]
        weights: dict[_Arc, float] = {arc: arc.length for arc in arcs}
        longest = max(len(tokens) for annotation in gold for tokens in annotation.replacements)
        left, right, at = 0, len(arcs) - 1, 0
        while left <= right:
            arc = arcs[at]
            inserted = lattice.edit(arc.start, arc.end) if arc.length <= longest else None
            hits = [
                i for i, annotation in enumerate(gold) if inserted and annotation.accepts(inserted)
            ]
            if not hits:
                weights[arc] += _PENALTY
                left, right, at = (left + 1, right, right) if at == left else (left, at - 1, left)
                continue
            weights[arc] = self._reward
            if at == left:
                gold = gold[hits[0] + 1 :]
                while (left := left + 1) < len(arcs) and arcs[left].start != arc.end:
                    weights[arcs[left]] += _PENALTY
                at = left
            else:
                gold = gold[: hits[-1]]
                while (right := right - 1) >= 0 and arcs[right].end != arc.start:
                    weights[arcs[right]] += _PENALTY
                at = right
        return weights

    def _shortest_path(self, weights: dict[_Arc, float]) -> list[Proposal]:
        """Bellman-Ford, where the first arc to reach a cost keeps it."""
        costs = dict.fromkeys(self._into, inf)
        costs[0] = 0.0
        weighted = [weights.get(arc, arc.weight) for arc in self._arcs]
        last = {}
        improved = True
        while improved:
            improved = False
            for arc, weight in zip(self._arcs, weighted, strict=True):
                if costs[arc.start] + weight < costs[arc.end]:
                    costs[arc.end] = costs[arc.start] + weight
                    last[arc.end] = arc
                    improved = True
        proposals = []
        end = self._lattice.end
        while end:
            arc = last[end]
            if arc.length > arc.unchanged:
                edit = self._lattice.edit(arc.start, end)
                proposals.append(Proposal(edit, self._changes(arc) if arc.unchanged else (edit,)))
            end = arc.start
        return proposals[::-1]

    def _changes(self, arc: _Arc) -> tuple[Edit, ...]:
        """Take a run apart into the steps that it was made of."""
        steps = []
        while arc.length > 1:
            arc, step = next(
                (rest, step)
                for step in self._into[arc.end].values()
                if step.length == 1
                and (rest := self._into[step.start].get(arc.start))
                and (rest.length + 1, rest.unchanged + step.unchanged)
                == (arc.length, arc.unchanged)
            )
            steps.append(step)
        return self._lattice.changes((s.start, s.end, s.unchanged) for s in [arc, *reversed(steps)])


def _gold_edges(lattice: Lattice, gold: Sequence[Annotation]) -> Iterator[Edge]:
    for annotation in gold:
        start, end, _ = annotation.edit
        for replacement in annotation.replacements:
            yield from lattice.edges_for(Edit(start, end, replacement))


def _match_linearly(lattice: Lattice, gold: Sequence[Annotation], limit: int) -> list[Proposal]:
    """Find the path with the most gold edits, then the fewest steps, then the fewest edits."""
    jumps: dict[int, list[int]] = {}
    for start, end in _gold_edges(lattice, gold):
        first, last, tokens = lattice.edit(start, end)
        if lattice.source[first:last] != tokens:
            jumps.setdefault(start, []).append(end)
    closed = limit + 1
    # Minus the gold edits, the steps, the other edits, the tokens kept since the last of those
    # began; then the row of the last gold insertion, and the way here: vertex and tokens kept.
    best = {0: (0, 0, 0, closed, -1, 0, 0)}
    for start, steps in lattice.following.items():
        found, length, edits, used, filled, _, _ = best[start]
        row = start // lattice.width
        moves = []
        for end in jumps.get(start, ()):
            inserts = end // lattice.width == row
            if not inserts or filled != row:
                moves.append((end, (found - 1, length, edits, closed, row if inserts else -1, -1)))
        for end, kept in steps:
            opens = not kept and used == closed
            state = (edits + opens, 0 if opens else min(used + kept, closed))
            moves.append((end, (found, length + 1, *state, filled, kept)))
        for end, move in moves:
            reached = (*move[:5], start, move[5])
            best[end] = min(best.get(end, reached), reached)
    groups: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
    end = lattice.end
    while end:
        found, _, edits, _, _, start, kept = best[end]
        if kept <= 0:
            groups.setdefault((found, edits), []).append((start, end, 0))
        end = start
    return [
        Proposal(lattice.edit(steps[-1][0], steps[0][1]), lattice.changes(reversed(steps)))
        for steps in reversed(groups.values())
    ]
