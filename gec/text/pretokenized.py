"""Text that another tool tokenised, such as CoNLL's with its hyphenated words whole."""

import re
from collections.abc import Sequence
from itertools import accumulate, chain

from decoder.edits import Edit, apply_edits
from gec.text.tokens import split_token

_JOINT = re.compile(r" ?([-/]) ?")


class Pretokenized:
    """A sentence in the user's tokens, and in ours (`tokens`), which may be more."""

    def __init__(self, given: Sequence[str]) -> None:
        self._given = given
        self._parts = [split_token(token) for token in given]
        self.tokens = list(chain.from_iterable(self._parts))

    def restore(self, edits: Sequence[Edit]) -> list[tuple[Edit, list[int]]]:
        """`edits` of our tokens as edits of the user's, each with the indices of those it holds."""
        if len(self.tokens) == len(self._given):
            return [(edit, [number]) for number, edit in enumerate(edits)]
        starts = list(accumulate(map(len, self._parts), initial=0))
        owner = [n for n, parts in enumerate(self._parts) for _ in parts] + [len(self._given)]
        groups: list[tuple[int, int, list[int]]] = []
        for number, (start, end, _) in enumerate(edits):
            first, last = owner[start], owner[end] + (starts[owner[end]] < end)
            if groups and first < groups[-1][1]:
                groups[-1] = groups[-1][0], last, [*groups[-1][2], number]
            else:
                groups.append((first, last, [number]))
        restored = []
        for first, last, numbers in groups:
            origin = starts[first]
            moved = (Edit(a - origin, b - origin, new) for a, b, new in (edits[n] for n in numbers))
            tokens = apply_edits(self.tokens[origin : starts[last]], moved)
            if any(len(parts) > 2 for parts in self._parts[first:last]):
                tokens = tuple(_JOINT.sub(r"\1", " ".join(tokens)).split())
            restored.append((Edit(first, last, tokens), numbers))
        return restored
