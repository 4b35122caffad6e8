"""`gec correct`, the Python API and the server on inputs of three sizes, beside Harper."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.inputs import essays
from benchmarks.measuring import GEC, Cost, call_seconds, finish, measure, show, start

SENTENCE = "She have two cat."
ESSAYS = 1_000
_WORDS_FOR_LARGE = 20_000
_BULK_REPEATS = 3


def run(args: Namespace) -> None:
    texts = essays(args.corpora)
    essay = Path(__file__).parents[2] / "examples" / "essay.txt"
    (args.scratch / "sentence.txt").write_text(SENTENCE)
    small = {"one sentence": [args.scratch / "sentence.txt"], "one essay": [essay]}
    for model in args.models:
        print(f"## {model}")
        slow = model != "default"  # So it gets a sample.
        many = _save(texts[: ESSAYS : 10 if slow else 1], args.scratch / f"essays-{model}")
        size = min(args.words, _WORDS_FOR_LARGE) if slow else args.words
        long = _save(["\n\n".join(_up_to(texts, size))], args.scratch / f"long-{model}")
        inputs = small | {f"{len(many):,} essays": many, f"{_words(long):,} words": long}
        correct = *GEC, "correct", "--model", model
        empty_cache = os.environ | {"NUMBA_CACHE_DIR": str(args.scratch / f"numba-{model}")}
        show("command, the first run", measure(*correct, essay, env=empty_cache))
        measure(*correct, "--format", "json", essay)
        for name, files in inputs.items():
            repeats = args.repeats if name in small else _BULK_REPEATS
            commands = [([*correct, "--jobs", 1, *files], [0])]
            if files is long:
                commands.append(([*correct, "--jobs", 2, *files], [0]))
            elif args.harper:
                commands.append(([args.harper, "lint", *files], [0, 1]))
            # They take turns, as a shared machine's speed drifts.
            runs = [[measure(*each, statuses=ok) for each, ok in commands] for _ in range(repeats)]
            ours, *others = (sorted(costs)[repeats // 2] for costs in zip(*runs, strict=True))
            show(f"command, {name}", _with_rate(ours, files))
            for other in others:
                if files is long:
                    show("  two jobs", f"{other}, {ours.wall / other.wall:.2f} times as fast")
                else:
                    ratio = f", {other.cpu / ours.cpu:.2f} times our time"
                    show("  Harper", _with_rate(other, files) + ratio)
        del inputs[f"{len(many):,} essays"]
        _api(model, {name: files[0].read_text("utf-8") for name, files in inputs.items()})
        if find_spec("fastapi"):
            _server(model, essay.read_text("utf-8"), _up_to(texts, size))


def _save(texts: Sequence[str], folder: Path) -> list[Path]:
    folder.mkdir(parents=True)
    files = [folder / f"{number}.txt" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text, "utf-8")
    return files


def _up_to(texts: Sequence[str], words: int) -> list[str]:
    chosen = []
    for text in cycle(texts):
        if words <= 0:
            break
        chosen.append(text)
        words -= len(text.split())
    return chosen


def _words(files: Sequence[Path]) -> int:
    return sum(len(file.read_text("utf-8").split()) for file in files)


def _with_rate(cost: Cost, files: Sequence[Path]) -> str:
    return f"{cost} {_words(files) / cost.cpu:7,.0f} words/CPU s"


def _api(model: str, texts: dict[str, str]) -> None:
    """In a process of its own, so that the later commands' peaks do not include this one's."""
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(1) as pool:
        pool.submit(_time_calls, model, texts).result()


def _time_calls(model: str, texts: dict[str, str]) -> None:
    from functools import partial

    from gec import Corrector

    corrector = Corrector.load(model)
    corrector.correct(SENTENCE)
    for name, text in texts.items():
        calls = 20 if len(text) < 10_000 else 1
        show(f"API, {name}", f"{call_seconds(partial(corrector.correct, text), calls):.4f} CPU s")


def _server(model: str, essay: str, texts: Sequence[str]) -> None:
    """The long input goes in requests of 100 essays."""
    began = time.perf_counter()
    server = start([*GEC, "serve", "--port", 0, "--model", model], stderr=subprocess.PIPE)
    try:
        assert server.stderr
        addresses = (re.search(r"http://\S+", line.decode()) for line in server.stderr)
        address = next(filter(None, addresses), None) or sys.exit("the server did not start")
        opener = build_opener(ProxyHandler({}))
        long = ["\n\n".join(texts[first : first + 100]) for first in range(0, len(texts), 100)]
        rounds = {"one sentence": [SENTENCE] * 20, "one essay": [essay] * 20, "long input": long}
        for name, bodies in rounds.items():
            sent = time.perf_counter()
            for body in bodies:
                data, kind = json.dumps({"text": body}).encode(), "application/json"
                opener.open(
                    Request(f"{address[0]}api/correct", data, {"Content-Type": kind})
                ).read()
            seconds = (time.perf_counter() - sent) / (1 if bodies is long else len(bodies))
            show(f"server, {name}", f"{seconds:.4f} s")
    finally:
        server.send_signal(signal.SIGINT)
    show("server, in all", finish(server, began))
