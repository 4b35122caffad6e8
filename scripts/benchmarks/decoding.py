"""Our search beside moses2, both with the phrase table, language model and weights that we export.

Neither side's time includes loading. Both get only the phrases that fit in one of our options.
"""

import gc
import html
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import lm
from benchmarks.measuring import call_seconds, measure, show
from decoder import moses
from decoder.batch import MAX_WORDS, Batch, Options, expand, number_phrases, phrase_keys
from decoder.edits import apply_edits
from decoder.search import search
from gec.corpora.m2 import read_blocks
from gec.export import STANDALONE, TABLE, export_moses, standalone_weights
from gec.model import Model
from gec.parallel import batched
from gec.pipeline import Lattice

_STACK = _NBEST = 10
_BATCH_SENTENCES = 1_000


class Decoder:
    """Cuts the table at `path` down to short phrases, and decodes with it."""

    def __init__(self, path: Path, model: lm.Model, weights: Mapping[str, float]) -> None:
        rows = [line.split(" ||| ") for line in path.read_text("utf-8").splitlines()]
        rows = [row for row in rows if max(row[0].count(" "), row[1].count(" ")) < MAX_WORDS]
        path.write_text("".join(" ||| ".join(row) + "\n" for row in rows), "utf-8")
        rows = [row for row in rows if row[0] != row[1]]
        words = Batch([])
        source, target = (
            number_phrases(words, (html.unescape(row[side]).split() for row in rows))
            for side in (0, 1)
        )
        scores = np.log(np.array([row[2].split() for row in rows], float))
        scores = scores @ [weights[name] for name in moses.SCORES]
        scores += weights["word_penalty"] * (np.sign(target) - np.sign(source)).sum(1)
        keys = phrase_keys(words.hashes, source)
        order = keys.argsort()
        self._keys, self._targets, self._scores = keys[order], target[order], scores[order]
        self._words, self._model = words.words, model
        self._weights = {"lm": weights["lm"], "table": 1.0}

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """The best distinct strings for each sentence."""
        found = []
        for part in batched(sentences, _BATCH_SENTENCES):
            batch = Batch(part)
            options = self._options(batch)
            lists = search(self._model, batch, options, self._weights, _NBEST, _STACK)
            edits = Lattice(batch, options, {}).edits(lists)
            for source, first, last in zip(part, lists.starts, lists.starts[1:], strict=False):
                listed = edits[first:last][:_NBEST]
                found.append([" ".join(apply_edits(source, each)) for each in listed])
        return found

    def _options(self, batch: Batch) -> Options:
        start, end = batch.spans()
        keys = phrase_keys(batch.hashes, batch.phrases(start, end))
        span, row = expand(self._keys.searchsorted(keys), self._keys.searchsorted(keys, "right"))
        used = np.flatnonzero(np.bincount(self._targets[row].ravel(), minlength=1))
        numbers = np.zeros(len(self._words), np.int64)
        numbers[used] = batch.number(self._words[word] for word in used.tolist())
        columns = {"table": self._scores[row]}
        return Options(start[span], end[span], numbers[self._targets[row]], columns)


def run(args: Namespace) -> None:
    model, folder = Model.load("default"), args.scratch / "export"
    export_moses(model, folder)
    decode = Decoder(folder / TABLE, model.lms["main"], standalone_weights(model))
    blocks = read_blocks(args.corpora / "fce" / "m2" / "fce.dev.rebuilt.m2")
    sentences = [block.source for block in blocks]
    tokens = sum(map(len, sentences))
    lists = decode(sentences)
    gc.freeze()  # What was loaded is not for the collector to go through on our time.
    contestants: list[Callable[[], float]] = [partial(call_seconds, partial(decode, sentences))]
    if args.moses2:
        contestants.append(_moses2(args.moses2, folder, sentences))
    # They take turns, as a shared machine's speed drifts.
    runs = [[seconds() for seconds in contestants] for _ in range(args.repeats)]
    ours, *theirs = np.median(runs, axis=0)
    show("gec", f"{tokens / ours:,.0f} tokens/CPU s, {np.mean(list(map(len, lists))):.1f} a list")
    for seconds in theirs:
        listed = len((folder / "lists").read_bytes().splitlines()) / len(sentences)
        show("moses2", f"{tokens / seconds:,.0f} tokens/CPU s, {listed:.1f} a list")
        firsts = zip(lists, (folder / "output").read_text("utf-8").splitlines(), strict=True)
        same = np.mean([found[0] == html.unescape(line.strip()) for found, line in firsts])
        show(
            "  against ours",
            f"{seconds / ours:.1f} times our time; {same:.1%} of first choices agree",
        )


def _moses2(program: str, folder: Path, sentences: Sequence[Sequence[str]]) -> Callable[[], float]:
    """A function that decodes into the files `output` and `lists`, and returns its CPU time."""
    # Like ours, it is to try every phrase and to copy unknown words for free.
    settings = (folder / STANDALONE).read_text("utf-8").replace("Penalty0= 1\n", "Penalty0= 0\n")
    (folder / STANDALONE).write_text(settings.replace(" num-f", " table-limit=0 num-f"), "utf-8")
    source, output = folder / "source", folder / "output"
    source.write_text("".join(moses.escape(" ".join(s)) + "\n" for s in sentences), "utf-8")
    command = program, "-f", STANDALONE, "-stack", _STACK, "-threads", 1
    listing = "-n-best-list", "lists", _NBEST, "distinct"

    def seconds() -> float:
        loading = measure(*command, cwd=folder)
        return (
            measure(*command, *listing, source=source, output=output, cwd=folder).cpu - loading.cpu
        )

    return seconds
