"""The Python API."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from decoder.edits import Edit, apply_edits
from gec.batching import Line, Lines, batches
from gec.choosing import Choice, Chooser, Hypothesis, NBest
from gec.correction import Correction, Locator
from gec.documents.masking import Masked
from gec.errors import InputError
from gec.explaining import Explanation, explanations
from gec.model import Model
from gec.parallel import Workers
from gec.pipeline import Pipeline
from gec.selection import Selection
from gec.text.capitals import in_capitals
from gec.text.passages import passages
from gec.text.pretokenized import Pretokenized

R = TypeVar("R")

MAX_NBEST = 200
_MOST_JOBS = 8  # The process that tokenises can feed no more, and each one costs memory.
_BATCHES_WORTH_WORKERS = 3
_END_OF_TEXT = Line(())
_THIS_PROCESS = Workers(1)
_EVERY_EDIT = Selection()


class Corrector:
    """Corrects learner English. Load it once, and use it for any number of texts.

    >>> Corrector.load("default").correct("She have two cat.").text
    'She has two cats.'
    """

    def __init__(
        self, chooser: Chooser, workers: Workers = _THIS_PROCESS, selection: Selection = _EVERY_EDIT
    ) -> None:
        self._chooser = chooser
        self._workers = workers
        self._selection = selection

    @classmethod
    def load(
        cls,
        model: str | Path = "default",
        *,
        rerank: bool = True,
        min_confidence: float = 0.0,
        words: Iterable[str] = (),
        only: Iterable[str] = (),
        skip: Iterable[str] = (),
        jobs: int | None = 1,
        scheduler: str | None = None,
    ) -> "Corrector":
        """Open `default`, `large` or a model folder.

        Without `rerank`, the decoder's first choice is taken. `words` are left alone, and `only`
        and `skip` select edits by error type. Large inputs are shared among `jobs` processes
        (None: one a core, up to 8), or sent to the Dask cluster at `scheduler`.
        """
        if not 0 <= min_confidence <= 1:
            raise InputError(f"the minimum confidence must be from 0 to 1, not {min_confidence}")
        selection = Selection(words, only, skip)
        chooser = Chooser(Pipeline(Model.load(model)), rerank, min_confidence)
        return cls(chooser, Workers(jobs, scheduler, _MOST_JOBS), selection)

    def correct(self, text: str | Masked, *, tokenized: bool = False) -> Correction:
        """Correct raw text, or with `tokenized`, one sentence a line with spaces between tokens."""
        return next(self.correct_all([text], tokenized=tokenized))

    def correct_all(
        self, texts: Iterable[str | Masked], *, tokenized: bool = False, explain: bool = True
    ) -> Iterator[Correction]:
        """Correct many texts, faster than one by one. Without `explain`, edits have no types."""
        if isinstance(texts, str):
            raise InputError("correct_all takes a list of texts; for one text, call correct")
        pending: deque[Locator] = deque()

        def lines() -> Iterator[Line]:
            for text in texts:
                masked = text if isinstance(text, Masked) else Masked(text)
                pending.append(Locator(masked, tokenized=tokenized))
                for number, passage in enumerate(passages(masked.prose, tokenized=tokenized)):
                    opens = not (number or masked.continues)
                    yield Line(passage.tokens if passage.english else (), opens, passage)
                yield _END_OF_TEXT

        typed = explain or self._selection.needs_types
        work = partial(_check, self._chooser, self._selection, tokenized, typed)
        previous = None
        for line, choices in self._map(work, lines()):
            if line.passage:
                pending[0].add(line.passage, choices)
            else:
                yield (previous := pending.popleft().correction(previous))

    def explain(self, correction: Correction, *, tokenized: bool = False) -> Iterator[Explanation]:
        """For each English sentence, its hypotheses and the features that decided among them."""
        lines = (
            Line(Pretokenized(passage.tokens).tokens if tokenized else passage.tokens)
            for passage in (*correction.before, *correction.english())
        )
        explained = self._map(partial(explanations, self._chooser), lines)
        return (found for _, found in islice(explained, len(correction.before), None))

    def nbest(self, sentences: Iterable[Sequence[str]], n: int = 10) -> Iterator[NBest]:
        """The `n` best distinct corrections of each tokenised sentence of one text."""
        if not 1 <= n <= MAX_NBEST:
            raise InputError(f"n must be from 1 to {MAX_NBEST}, not {n}")
        work = partial(_nbest, self._chooser, n)
        return (found for _, found in self._map(work, map(Line, sentences)))

    def _map(
        self, work: Callable[[list[Line]], list[R]], lines: Iterable[Line]
    ) -> Iterator[tuple[Line, R]]:
        """Do `work` on batches of lines, and yield each line with its result."""
        waiting: deque[Lines] = deque()

        def sent() -> Iterator[list[Line]]:
            for batch in batches(lines, slow=self._chooser.is_slow):
                waiting.append(batch)
                yield batch.lines

        rest = sent()
        first = list(islice(rest, _BATCHES_WORTH_WORKERS))
        small = len(first) < _BATCHES_WORTH_WORKERS and not self._workers.scheduler
        for results in (_THIS_PROCESS if small else self._workers).map(work, chain(first, rest)):
            done, repeated = waiting.popleft()
            yield from islice(zip(done, results, strict=True), repeated, None)


def _check(
    chooser: Chooser, selection: Selection, tokenized: bool, typed: bool, batch: list[Line]
) -> list[list[Choice]]:
    """The edits of each passage's own tokens."""
    wanted = {n: line.passage for n, line in enumerate(batch) if line.passage and line.tokens}
    split = {n: Pretokenized(p.tokens) for n, p in wanted.items()} if tokenized else {}
    sentences = [(split[n] if tokenized else p).tokens for n, p in wanted.items()]
    chosen = chooser.choose(sentences, [batch[n].opens for n in wanted])
    results: list[list[Choice]] = [[] for _ in batch]
    for (number, passage), choices in zip(wanted.items(), chosen, strict=True):
        if tokenized:
            choices = [
                _restored(choices, *found)
                for found in split[number].restore([c.edit for c in choices])
            ]
        results[number] = [
            choice
            for choice in choices
            if passage.allows(choice.edit) and selection.spares_words(passage.tokens, choice.edit)
        ]
    if typed:
        changed = [number for number in wanted if results[number]]
        edits = [(wanted[n].tokens, [choice.edit for choice in results[n]]) for n in changed]
        for number, types in zip(changed, chooser.pipeline.error_types(edits), strict=True):
            results[number] = [
                c._replace(type=t)
                for c, t in zip(results[number], types, strict=True)
                if selection.wants(t)
            ]
    return results


def _restored(choices: Sequence[Choice], edit: Edit, held: Sequence[int]) -> Choice:
    first = choices[held[0]]
    alternatives = first.alternatives if edit.replacement == first.edit.replacement else ()
    return Choice(edit, min(choices[number].confidence for number in held), alternatives)


def _nbest(chooser: Chooser, n: int, batch: list[Line]) -> list[NBest]:
    split = [Pretokenized(line.tokens) for line in batch]
    lists = chooser.nbest(n, [s.tokens for s in split], [line.opens for line in batch])

    def restored(given: Sequence[str], sentence: Pretokenized, found: Hypothesis) -> Hypothesis:
        edits = tuple(edit for edit, _ in sentence.restore(found.edits))
        return found._replace(tokens=apply_edits(given, edits), edits=edits)

    results = []
    for (given, _, _), sentence, found in zip(batch, split, lists, strict=True):
        if sentence.tokens != list(given) or in_capitals(given):
            restore = partial(restored, given, sentence)
            distinct: dict[tuple[str, ...], Hypothesis] = {}
            for hypothesis in map(restore, found.hypotheses):
                distinct.setdefault(hypothesis.tokens, hypothesis)
            found = NBest(tuple(given), list(distinct.values()), restore(found.choice))
        results.append(found)
    return results
