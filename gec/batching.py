"""Running text cut into batches, in a way that no result depends on the cuts."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gec.text.passages import Passage
from rerank.features import SENTENCES_BEFORE

BATCH_TOKENS = 20_000
_SLOW_SHARE = 0.3
_MAX_REPEATED_TOKENS = 1_000


class Line(NamedTuple):
    """A sentence, or with no `tokens`, a place to keep. It `opens` a text, or follows the last."""

    tokens: Sequence[str]
    opens: bool = False
    passage: Passage | None = None


class Lines(NamedTuple):
    """A batch. Its first `repeated` lines ended the batch before, and are there only as context."""

    lines: list[Line]
    repeated: int


def batches(lines: Iterable[Line], *, slow: bool) -> Iterator[Lines]:
    """In the batches, exactly the sentences with none before them are marked as opening a text.

    A `slow` model gets smaller ones, so that a class's essays are shared out and show progress.
    """
    size = BATCH_TOKENS * (_SLOW_SHARE if slow else 1)
    recent: deque[Line] = deque(maxlen=SENTENCES_BEFORE)
    batch, tokens = Lines([], 0), 0
    for line in lines:
        if line.opens:
            recent.clear()
        batch.lines.append(line._replace(opens=not recent))
        if len(line.tokens) > _MAX_REPEATED_TOKENS:
            recent.clear()
        elif line.tokens:
            recent.append(batch.lines[-1])
        tokens += len(line.tokens) + 2
        if tokens >= size:
            yield batch
            batch, tokens = Lines(list(recent), len(recent)), 0
    if tokens:
        yield batch
