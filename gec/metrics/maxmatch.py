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
        # For each end and start of an edge: its steps, and how many of them keep a token.
        self._into: dict[int, dict[int, tuple[int, int]]] = {v: {} for v in self._lattice.following}
        self._weights: dict[Edge, float] = {}
        self._found: dict[tuple[tuple[Edge, float], ...], list[Proposal]] = {}
        edges = self._merge()
        self.exact = edges is not None
        self._reward = -self._weigh(edges or [])

    def match(self, gold: Sequence[Annotation]) -> list[Proposal]:
        """Return the hypothesis's edits in order, with as many as possible taken from `gold`."""
        if not self.exact:
            return _match_linearly(self._lattice, gold, self._limit)
        changed = self._gold_weights(gold)
        key = tuple(changed.items())
        if key not in self._found:
            self._found[key] = self._shortest_path(self._weights | changed)
        return self._found[key]

    def _merge(self) -> list[Edge] | None:
        """List the steps, then every run of steps that keeps few enough tokens.

        A run is listed again each time that a shorter way between its ends turns up.
        """
        into, limit = self._into, self._limit
        edges = list(self._lattice.steps)
        for middle, steps in self._lattice.following.items():
            for end, kept in steps:
                into[end][middle] = (1, kept)
            for start, (length, unchanged) in sorted(into[middle].items()):
                length += 1
                for end, kept in steps:
                    if unchanged + kept <= limit:
                        known = into[end].get(start)
                        if known is None or length < known[0]:
                            into[end][start] = (length, unchanged + kept)
                            edges.append((start, end))
            if len(edges) > MAX_EDGES:
                return None
        return edges

    def _weigh(self, edges: list[Edge]) -> int:
        """Weigh each edge by its length plus a penalty for each listing, and count those left.

        Runs that change nothing are dropped. The official scorer drops them while it walks the
        list, so one that follows a dropped run stays.
        """
        into, weights = self._into, self._weights
        count, dropped = len(edges), False
        for edge in edges:
            length, unchanged = into[edge[1]][edge[0]]
            if length > unchanged:
                weights[edge] = weights.get(edge, length) + _PENALTY
            elif length > 1 and not dropped:
                count, dropped = count - 1, True
                continue
            else:
                weights[edge] = length
            dropped = False
        return count

    def _gold_weights(self, gold: Sequence[Annotation]) -> dict[Edge, float]:
        """Return the weights that differ for this annotator."""
        weights: dict[Edge, float] = {}
        rows = set()
        for edge in _gold_edges(self._lattice, gold):
            if edge in self._weights:
                weights[edge] = self._reward
                if (row := edge[0] // self._lattice.width) == edge[1] // self._lattice.width:
                    rows.add(row)
        for row in sorted(rows):
            weights |= self._insertion_weights(row, [a for a in gold if a.edit[:2] == (row, row)])
        return weights

    def _insertion_weights(self, row: int, gold: list[Annotation]) -> dict[Edge, float]:
        """Pair the insertions at one place with gold ones, working inwards from both ends."""
        lattice = self._lattice
        vertices = range(row * lattice.width, (row + 1) * lattice.width)
        edges = [step for step in lattice.steps if step[0] in vertices and step[1] in vertices]
        for end in vertices:
            edges += [(s, end) for s in self._into.get(end, ()) if vertices[0] <= s < end - 1]
        edges.sort()
        weights: dict[Edge, float] = {edge: edge[1] - edge[0] for edge in edges}
        left, right, at = 0, len(edges) - 1, 0
        while left <= right:
            edge = edges[at]
            inserted = lattice.edit(*edge).replacement
            hits = [i for i, annotation in enumerate(gold) if inserted in annotation.replacements]
            if not hits:
                weights[edge] += _PENALTY
                left, right, at = (left + 1, right, right) if at == left else (left, at - 1, left)
                continue
            weights[edge] = self._reward
            if at == left:
                gold = gold[hits[0] + 1 :]
                while (left := left + 1) < len(edges) and edges[left][0] != edge[1]:
                    weights[edges[left]] += _PENALTY
                at = left
            else:
                gold = gold[: hits[-1]]
                while (right := right - 1) >= 0 and edges[right][1] != edge[0]:
                    weights[edges[right]] += _PENALTY
                at = right
        return weights

    def _shortest_path(self, weights: dict[Edge, float]) -> list[Proposal]:
        """Bellman-Ford, where the first edge to reach a cost keeps it."""
        costs = dict.fromkeys(self._into, inf)
        costs[0] = 0.0
        previous = {}
        improved = True
        while improved:
            improved = False
            for (start, end), weight in weights.items():
                if costs[start] + weight < costs[end]:
                    costs[end] = costs[start] + weight
                    previous[end] = start
                    improved = True
        proposals = []
        end = self._lattice.end
        while end:
            start = previous[end]
            length, unchanged = self._into[end][start]
            if length > unchanged:
                edit = self._lattice.edit(start, end)
                proposals.append(
                    Proposal(edit, self._changes(start, end) if unchanged else (edit,))
                )
            end = start
        return proposals[::-1]

    def _changes(self, start: int, end: int) -> tuple[Edit, ...]:
        """Take a merged edge apart into the steps that it was made of."""
        into = self._into
        steps = []
        length, unchanged = into[end][start]
        while length > 1:
            middle, kept = next(
                (middle, kept)
                for middle, (size, kept) in into[end].items()
                if size == 1 and into[middle].get(start) == (length - 1, unchanged - kept)
            )
            steps.append((middle, end, kept))
            end, length, unchanged = middle, length - 1, unchanged - kept
        return self._lattice.changes([(start, end, unchanged), *reversed(steps)])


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
