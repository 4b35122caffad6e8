"""Train and query a model beside KenLM, and check that the two agree.

Needs the `kenlm` extra, and KenLM's `lmplz` and `build_binary` on the PATH.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import kenlm
import numpy as np
from benchmark_scorers import clock

import lm
from gec.files import read_lines

REPEATS = 9


def command_seconds(*command: object) -> float:
    """Run a command, and return its CPU time."""
    start = clock()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return clock() - start


def call_seconds(function: Callable[[], object], number: int = 1) -> float:
    """Return the CPU time of one call."""
    return timeit.timeit(function, timer=time.process_time, number=number) / number


def compare_training(train: Path, test: Path, order: int, folder: Path) -> None:
    """Leave `ours`, `small` and `theirs` in `folder`."""
    gec = [sys.executable, "-m", "gec", "lm", "train", "--tokenized"]
    # This first run also fills Numba's cache.
    command_seconds(*gec, test, "--order", 2, "-o", folder / "small")
    ours = command_seconds(*gec, train, "--order", order, "-o", folder / "ours")
    arpa = folder / "theirs.arpa"
    lmplz = command_seconds(
        "lmplz", "-o", order, "-S", "2G", "-T", folder, "--text", train, "--arpa", arpa
    )
    build = command_seconds("build_binary", arpa, folder / "theirs")
    print(f"training, CPU s: ours {ours:.1f}, lmplz {lmplz:.1f} + build_binary {build:.1f}")


def compare_queries(lines: list[str], folder: Path) -> None:
    """Print perplexities, sizes and speeds."""
    for name in ("ours", "theirs"):
        result = lm.load(folder / name).perplexity(lines)
        print(f"{name}: {(folder / name).stat().st_size / 1e6:.0f} MB, {result}")
    ours, theirs = lm.Model.open(folder / "ours"), kenlm.Model(str(folder / "theirs"))
    contestants = (lambda: ours.score_sentences(lines), lambda: list(map(theirs.score, lines)))
    rounds = [[call_seconds(function) for function in contestants] for _ in range(REPEATS)]
    speeds = (result.tokens / 1e6 / np.median(rounds, axis=0)).round(1)
    ratios = sorted(slow / fast for fast, slow in rounds)
    print(f"scoring, M tokens/CPU s: ours {speeds[0]}, kenlm.Model.score {speeds[1]}")
    print(f"ratio: median {statistics.median(ratios):.2f}, {ratios[0]:.2f} to {ratios[-1]:.2f}")
    for path in (folder / "small", folder / "ours"):
        seconds = call_seconds(partial(lm.Model.open, path), 1000)
        print(f"opening {path.stat().st_size / 1e6:.0f} MB: {seconds * 1e3:.3f} ms")


def compare_arpa(lines: list[str], folder: Path) -> None:
    """Have each toolkit read the other's ARPA file."""
    lm.Model.open(folder / "ours").save(folder / "ours.arpa")
    pairs = {
        "kenlm reading ours": lambda: (lm.KenLM(folder / "ours.arpa"), lm.load(folder / "ours")),
        "reading lmplz's": lambda: (lm.load(folder / "theirs.arpa"), lm.load(folder / "theirs")),
    }
    for name, models in pairs.items():
        one, other = (model.score_tokens(lines) for model in models())
        errors = one.logprobs - other.logprobs
        token, sentence = (np.abs(e).max() for e in (errors, np.add.reduceat(errors, one.starts)))
        print(f"{name}: largest log10 difference {token:.1e} a token, {sentence:.1e} a sentence")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="tokenised text, one sentence a line")
    parser.add_argument("test", type=Path, help="other text in the same form")
    parser.add_argument("--order", type=int, default=5)
    parser.add_argument("--arpa", action="store_true", help="also exchange ARPA files")
    args = parser.parse_args()
    if not (shutil.which("lmplz") and shutil.which("build_binary")):
        parser.error("put KenLM's lmplz and build_binary on the PATH")
    lines = list(read_lines(args.test))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        compare_training(args.train, args.test, args.order, Path(folder))
        compare_queries(lines, Path(folder))
        if args.arpa:
            compare_arpa(lines, Path(folder))


if __name__ == "__main__":
    main()
