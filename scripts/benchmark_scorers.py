"""Time `gec evaluate` beside the official scorers, as whole commands, and check that they agree."""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path

GEC = [sys.executable, "-m", "gec", "evaluate"]


def clock() -> float:
    """The CPU seconds of finished commands; on Windows, which does not report them, wall time."""
    times = os.times()
    return time.perf_counter() if os.name == "nt" else times.children_user + times.children_system


def run(command: list[str | Path], repeats: int, timeout: float) -> tuple[float, list[str]]:
    """Return the median time of a command, and the scores that it prints."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=timeout)
        seconds.append(clock() - start)
    return sorted(seconds)[repeats // 2], re.findall(r"\b[01]\.\d{4,}", done.stdout)


def compare(
    name: str, ours: list[str | Path], theirs: list[str | Path] | None, args: argparse.Namespace
) -> None:
    """Print one row: the time and the scores of each command."""
    shown = 1 if "--ref" in ours else 3
    seconds, scores = run([*GEC, *ours], args.repeats, args.timeout)
    row = f"{name:<22} gec {seconds:5.2f} s {' '.join(scores[:shown])}"
    if theirs:
        try:
            official, scores = run(theirs, args.official_repeats, args.timeout)
            row += f" | official {official:5.2f} s {' '.join(scores[:shown])}"
            row += f" | {official / seconds:.1f} times as fast"
        except subprocess.TimeoutExpired:
            row += f" | official stopped after {args.timeout:g} s"
    print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with conll14, jfleg and outputs")
    parser.add_argument("--m2scorer", type=Path, help="the official scripts/m2scorer.py")
    parser.add_argument("--python2", default="python2", help="the interpreter that runs it")
    parser.add_argument("--gleu", type=Path, help="JFLEG's eval/gleu.py")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--official-repeats", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=120, help="wall seconds for each run")
    args = parser.parse_args()

    gold = args.corpora / "conll14" / "official-2014.combined.m2"
    for output in sorted((args.corpora / "outputs" / "conll14").glob("*.txt")):
        official = [args.python2, args.m2scorer, output, gold] if args.m2scorer else None
        compare(f"M2 {output.stem}", [output, "--gold", gold], official, args)

    source = args.corpora / "jfleg" / "dev.src"
    references = sorted(source.parent.glob("dev.ref*"))
    options = [part for reference in references for part in ("--ref", reference)]
    for output in [source, *sorted((args.corpora / "outputs" / "jfleg-dev").glob("*.txt"))]:
        script = [sys.executable, args.gleu, "-s", source, "-r", *references, "--hyp", output]
        ours = [output, "--source", source, *options]
        compare(f"GLEU {output.stem}", ours, script if args.gleu else None, args)


if __name__ == "__main__":
    main()
