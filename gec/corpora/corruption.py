"""Synthetic pairs: clean sentences given the errors that the learners of a real corpus make."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from random import Random

from decoder.edits import Edit
from gec.corpora.pair import Pair
from gec.corpora.record import Tokens
from gec.corpora.word_errors import WordErrors
from gec.errors import InputError
from gec.parallel import Workers, batched
from gec.text.sentences import tokenized_sentences

MAX_PAIRS = 200_000
_MAX_PHRASE = 3
_PRIOR_COUNT = 10
_MAX_RATE = 0.9
_KEPT, _ADDED = 0.7, 0.6
_BATCH_SENTENCES = 2_000
_IN_PROCESS = Workers(jobs=1)

# A correct phrase, which is empty for the gap between two tokens, then the token before it and the
# token after it. None stands for any token, and "" for the edge of the sentence.
_Site = tuple[Tokens, str | None, str | None]


class ErrorModel:
    """What learners write in place of each correct phrase, and how often, given its neighbours.

    Rare and unseen words fall back on `WordErrors`. Errors cluster in some sentences as they do
    in the corpus. Only the first `MAX_PAIRS` pairs are learned from.
    """

    def __init__(self, pairs: Iterable[Pair]) -> None:
        sample = list(islice(pairs, MAX_PAIRS))
        self._written: dict[_Site, Counter[Tokens]] = {}
        for pair in sample:
            for start, end, written in _mistakes(pair):
                if max(end - start, len(written)) <= _MAX_PHRASE:
                    for site in _sites(pair.target, start, end):
                        self._written.setdefault(site, Counter())[written] += 1
        if not self._written:
            raise InputError("the corpus has no corrections to learn errors from")
        self._errors = {site: written.total() for site, written in self._written.items()}
        self._seen: Counter[_Site] = Counter()
        for pair in sample:
            for start in range(len(pair.target) + 1):
                for end in range(start, min(start + _MAX_PHRASE, len(pair.target)) + 1):
                    if (pair.target[start:end], None, None) in self._errors:
                        self._seen.update(_sites(pair.target, start, end))
        self._words = Counter(word for pair in sample for word in pair.target)
        self._word_errors = WordErrors(
            {word: count * self._novelty(word) for word, count in self._words.items()},
            {
                (phrase[0], written[0]): count * self._novelty(phrase[0])
                for (phrase, before, after), counts in self._written.items()
                for written, count in counts.items()
                if len(phrase) == len(written) == 1 and before is after is None
            },
        )
        self._spread = _spread(sample)

    def corrupt(self, sentence: Sequence[str], random: Random, rate: float = 1.0) -> Pair:
        """Return a pair whose target is `sentence`. `rate` scales how often errors occur."""
        target = tuple(sentence)
        if self._spread:
            rate *= random.gammavariate(1 / self._spread, self._spread)
        return _with_mistakes(target, self._draw(target, random, rate))

    def vary(self, pair: Pair, random: Random) -> Pair:
        """The same target with most of its learner's errors, and new ones between them."""
        kept = [mistake for mistake in _mistakes(pair) if random.random() < _KEPT]
        added = [
            new
            for new in self._draw(pair.target, random, _ADDED)
            if all(new.end_token < start or end < new.start_token for start, end, _ in kept)
        ]
        return _with_mistakes(pair.target, sorted(kept + added, key=lambda edit: edit[:2]))

    def _draw(self, target: Tokens, random: Random, rate: float) -> Iterator[Edit]:
        start = 0
        while start <= len(target):
            mistake = self._draw_at(target, start, random, rate)
            if mistake:
                yield mistake
            # A token beside a missing or extra word is copied, so two errors never cancel.
            moved = mistake and not mistake.replacement
            start = max(mistake.end_token + bool(moved), start + 1) if mistake else start + 1

    def _draw_at(self, target: Tokens, start: int, random: Random, rate: float) -> Edit | None:
        for end in range(start, min(start + _MAX_PHRASE, len(target)) + 1):
            if (target[start:end], None, None) in self._errors:
                sites = _sites(target, start, end)
                if random.random() < min(rate * self._rate(*sites), _MAX_RATE):
                    return Edit(start, end, self._choose(*sites, random))
        if start == len(target):
            return None
        word = written = target[start]
        if random.random() < rate * self._novelty(word) * self._word_errors.rate(word):
            written = self._word_errors.draw(word, random)
        return None if written == word else Edit(start, start + 1, (written,))

    def _rate(self, anywhere: _Site, left: _Site, right: _Site) -> float:
        """The chance of an error, taking the two neighbours as independent evidence."""
        base = rate = self._errors[anywhere] / (self._seen[anywhere] + _PRIOR_COUNT)
        prior = 1 / base  # A neighbour counts once it has had the time to show an error.
        for side in (left, right):
            rate *= (self._errors.get(side, 0) + 1) / (self._seen[side] + prior) / base
        return rate

    def _choose(self, anywhere: _Site, left: _Site, right: _Site, random: Random) -> Tokens:
        overall, total = self._written[anywhere], self._errors[anywhere]
        weights = [float(count) for count in overall.values()]
        for side in (left, right):
            if beside := self._written.get(side):
                weights = [
                    weight * (1 + beside.get(written, 0) * total / count)
                    for weight, (written, count) in zip(weights, overall.items(), strict=True)
                ]
        return random.choices(list(overall), weights)[0]

    def _novelty(self, word: str) -> float:
        """The share of a word's errors that its own counts leave to its class."""
        return _PRIOR_COUNT / (self._words[word] + _PRIOR_COUNT)


def clean_sentences(lines: Iterable[str], *, tokenized: bool = False) -> Iterator[Sequence[str]]:
    """The sentences of a text with one paragraph, or with one tokenised sentence, a line."""
    for line in lines:
        if not tokenized:
            yield from tokenized_sentences(line)
        elif tokens := line.split():
            yield tokens


def corrupt(
    sentences: Iterable[Sequence[str]],
    model: ErrorModel,
    *,
    seed: int = 0,
    rate: float = 1.0,
    workers: Workers = _IN_PROCESS,
) -> Iterator[Pair]:
    """Yield a pair for each tokenised sentence. A seed gives the same pairs on any workers."""
    batches = batched(sentences, _BATCH_SENTENCES)
    for pairs in workers.map(partial(_corrupt_batch, model, seed, rate), enumerate(batches)):
        yield from pairs


def _corrupt_batch(
    model: ErrorModel, seed: int, rate: float, batch: tuple[int, list[Sequence[str]]]
) -> list[Pair]:
    number, sentences = batch
    random = Random(f"{seed} {number}")
    return [model.corrupt(sentence, random, rate) for sentence in sentences]


def _mistakes(pair: Pair) -> Iterator[Edit]:
    """The pair's edits turned round, from the correction to what the learner wrote."""
    shift = 0
    for start, end, correct in pair.edits:
        yield Edit(start + shift, start + shift + len(correct), pair.source[start:end])
        shift += len(correct) - (end - start)


def _with_mistakes(target: Tokens, mistakes: Iterable[Edit]) -> Pair:
    source: list[str] = []
    edits = []
    copied = 0
    for start, end, written in mistakes:
        source += target[copied:start]
        edits.append(Edit(len(source), len(source) + len(written), target[start:end]))
        source += written
        copied = end
    source += target[copied:]
    if not (source and target) or tuple(source) == target:
        return Pair(target, target, ())
    return Pair(tuple(source), target, tuple(edits))


def _sites(tokens: Tokens, start: int, end: int) -> tuple[_Site, _Site, _Site]:
    phrase = tokens[start:end]
    before = tokens[start - 1] if start else ""
    after = tokens[end] if end < len(tokens) else ""
    return (phrase, None, None), (phrase, before, None), (phrase, None, after)


def _spread(pairs: Sequence[Pair]) -> float:
    """The variance of a sentence's proneness to error, from a negative binomial's moments."""
    rate = sum(len(pair.edits) for pair in pairs) / sum(len(pair.target) + 1 for pair in pairs)
    expected = [rate * (len(pair.target) + 1) for pair in pairs]
    excess = sum((len(p.edits) - mean) ** 2 - mean for p, mean in zip(pairs, expected, strict=True))
    return max(0.0, excess / sum(mean**2 for mean in expected))
