"""Every cheapest way to turn a sentence into a hypothesis, one token at a time.

This is the M2 scorer's lattice: the optimal paths of two Levenshtein tables, one where a
substitution costs 1 and one where it costs 2. A table's rows are computed as bit vectors, so the
work follows the size of the lattice and not that of the table.
"""

from collections.abc import Iterable, Iterator, Sequence

from decoder.edits import Edit
from gec.errors import InputError

MAX_STEPS = 1_000_000

Edge = tuple[int, int]
_Row = tuple[int, int, int]
"""Bit c says whether column c + 1 is reached at its best cost diagonally, from above, and from
the left."""


class Lattice:
    """Vertex `row * width + column` has read `row` source and `column` hypothesis tokens.

    `steps` is sorted, and lists twice a step that both tables have. `following` gives the steps
    out of each vertex in order, each with the number of tokens that it keeps unchanged: 0 or 1.
    """

    def __init__(self, source: Sequence[str], hypothesis: Sequence[str]) -> None:
        self.source, self.hypothesis = tuple(source), tuple(hypothesis)
        self.width = width = len(hypothesis) + 1
        self.end = (len(source) + 1) * width - 1
        columns: dict[str, int] = {}
        for column, token in enumerate(hypothesis):
            columns[token] = columns.get(token, 0) | 1 << column
        matches = [columns.get(token, 0) for token in source]
        full = (1 << len(hypothesis)) - 1
        self.steps = self._trace(_unit_rows(matches, full))
        self.steps += self._trace(_indel_rows(matches, full))
        self.steps.sort()
        self.following: dict[int, list[tuple[int, int]]] = {}
        for start, end in dict.fromkeys(self.steps):
            kept = matches[start // width] >> start % width & 1 if end - start > width else 0
            self.following.setdefault(start, []).append((end, kept))
        self.following[self.end] = []

    def edit(self, start: int, end: int) -> Edit:
        """Return the edit that leads from one vertex to another."""
        width = self.width
        return Edit(start // width, end // width, self.hypothesis[start % width : end % width])

    def edges_for(self, edit: Edit) -> Iterator[Edge]:
        """Yield the pairs of vertices that `edit` would lead between."""
        first_row, last_row, tokens = edit
        for column in range(self.width - len(tokens)):
            start = first_row * self.width + column
            if start in self.following and self.hypothesis[column : column + len(tokens)] == tokens:
                end = last_row * self.width + column + len(tokens)
                if end > start and end in self.following:
                    yield start, end

    def changes(self, steps: Iterable[tuple[int, int, int]]) -> tuple[Edit, ...]:
        """Return one edit for each run of changing steps, given as start, end and tokens kept."""
        runs: list[list[int]] = []
        for start, end, kept in steps:
            if kept:
                continue
            if runs and runs[-1][1] == start:
                runs[-1][1] = end
            else:
                runs.append([start, end])
        return tuple(self.edit(*run) for run in runs)

    def _trace(self, rows: list[_Row]) -> list[Edge]:
        """Walk back from the end over every optimal step."""
        width = self.width
        steps = []
        columns = 1 << (width - 1)
        base = len(rows) * width
        for diagonal, above, left in reversed(rows):
            reached = 0
            while columns:
                column = columns.bit_length() - 1
                bit = 1 << column
                before = bit >> 1
                columns ^= bit
                vertex = base + column
                if diagonal & before:
                    steps.append((vertex - width - 1, vertex))
                    reached |= before
                if above & before or not column:
                    steps.append((vertex - width, vertex))
                    reached |= bit
                if left & before:
                    steps.append((vertex - 1, vertex))
                    columns |= before
            if len(steps) > MAX_STEPS:
                raise InputError(
                    "the hypothesis and its source are too long and too unlike to align (over"
                    f" {MAX_STEPS:,} steps); put one sentence on a line"
                )
            columns = reached
            base -= width
        return steps + [(column, column + 1) for column in range(columns.bit_length() - 1)]


def _unit_rows(matches: list[int], full: int) -> list[_Row]:
    """Myers's recurrence for the table where every operation costs 1."""
    rows = []
    rises, falls = full, 0
    for match in matches:
        level = ((match & rises) + rises) ^ rises | match | falls
        grew = falls | ~(level | rises)
        shifted = grew << 1 | 1
        rises, falls = ((rises & level) << 1 | ~(level | shifted)) & full, level & shifted & full
        rows.append((match | ~level, grew, rises))
    return rows


def _indel_rows(matches: list[int], full: int) -> list[_Row]:
    """The table where a substitution costs 2, which is that of the longest common subsequence."""
    rows = []
    flat = full  # Columns that add nothing to the subsequence.
    for match in matches:
        found = flat & match
        total = flat + found
        above = ~((total ^ flat ^ found) >> 1)  # A carry marks where this row beats the last.
        diagonal = match | above & flat
        flat = (total | flat - found) & full
        rows.append((diagonal, above, flat))
    return rows
