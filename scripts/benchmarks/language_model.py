"""Training and querying a 5-gram model beside KenLM, and whether the two agree."""

import statistics
from argparse import Namespace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import lm
from benchmarks.inputs import plain_sentences
from benchmarks.measuring import GEC, call_seconds, measure, show
from gec.files import read_lines

TOKENS = 10_000_000
ORDER = 5
_TEST_EVERY = 50
_ROUNDS = 9


def run(args: Namespace) -> None:
    train, test, ours, small, arpa, theirs = (
        args.scratch / name for name in ("train", "test", "ours", "small", "theirs.arpa", "theirs")
    )
    with train.open("w", encoding="utf-8") as seen, test.open("w", encoding="utf-8") as unseen:
        tokens = TOKENS + TOKENS // (_TEST_EVERY - 1)
        for number, line in enumerate(plain_sentences(args.corpora, tokens)):
            print(line, file=seen if number % _TEST_EVERY else unseen)
    command = *GEC, "lm", "train", "--tokenized"
    measure(*command, test, "--order", 2, "-o", small)  # It also fills Numba's cache.
    show("training", measure(*command, train, "--order", ORDER, "-o", ours))
    if args.lmplz and args.build_binary:
        options = "-o", ORDER, "-S", "2G", "-T", args.scratch, "--text", train, "--arpa", arpa
        show("  lmplz", measure(args.lmplz, *options))
        show("  build_binary", measure(args.build_binary, arpa, theirs))
    for path in (small, ours):
        seconds = call_seconds(partial(lm.Model.open, path), 1000)
        show(f"opening {path.stat().st_size / 1e6:.0f} MB", f"{seconds * 1e3:.3f} ms")
    lines, model = list(read_lines(test)), lm.Model.open(ours)
    result = model.perplexity(lines)
    seconds = min(call_seconds(partial(model.score_sentences, lines)) for _ in range(_ROUNDS))
    show("scoring", f"{result.tokens / 1e6 / seconds:.1f}M tokens/CPU s, {result}")
    if theirs.exists() and find_spec("kenlm"):
        _compare_queries(lines, model, theirs)


def _compare_queries(lines: list[str], ours: lm.Model, path: Path) -> None:
    import kenlm

    theirs, scorer = kenlm.Model(str(path)), lm.load(path)
    contestants = (lambda: ours.score_sentences(lines), lambda: list(map(theirs.score, lines)))
    rounds = [[call_seconds(function) for function in contestants] for _ in range(_ROUNDS)]
    result = scorer.perplexity(lines)
    speed = result.tokens / 1e6 / min(slow for _, slow in rounds)
    show(f"  KenLM, {path.stat().st_size / 1e6:.0f} MB", f"{speed:.1f}M tokens/CPU s, {result}")
    ratio = statistics.median(slow / fast for fast, slow in rounds)
    apart = np.abs(ours.score_tokens(lines).logprobs - scorer.score_tokens(lines).logprobs).max()
    show("  against ours", f"{ratio:.2f} times our time; log10 differs by {apart:.1e} at most")
