"""Measure accuracy, speed and peak memory, beside the peers that are on the PATH or named.

    python scripts/benchmark.py CORPORA [--only accuracy correcting] [--harper PATH]

It runs on Linux and macOS. docs/benchmarks.md gives the methods and the results.
"""

import argparse
import importlib
import multiprocessing
import os
import shutil
import sys
import tempfile
from pathlib import Path

USUAL = ("accuracy", "correcting", "decoding", "language_model", "scorers")
FURTHER = ("limits", "smoothers", "ablation", "syntax")


def run_part(name: str, args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        args.scratch = Path(folder)
        importlib.import_module(f"benchmarks.{name}").run(args)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that the recipes take as --data")
    parser.add_argument("--only", nargs="+", choices=USUAL + FURTHER, default=USUAL)
    parser.add_argument("--models", nargs="+", default=["default", "large"])
    parser.add_argument("--words", type=int, default=1_000_000, help="of the largest input")
    parser.add_argument("--repeats", type=int, default=5, help="of each short command")
    parser.add_argument("--cache", type=Path, help="of configs/default.toml, for the ablation")
    for program in ("harper", "moses2", "lmplz", "build_binary", "python2"):
        parser.add_argument(f"--{program}", default=shutil.which(program), metavar="PATH")
    parser.add_argument("--m2scorer", metavar="PATH", help="the official scripts/m2scorer.py")
    parser.add_argument("--gleu", metavar="PATH", help="JFLEG's eval/gleu.py")
    args = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each run compiles its Python source.
    failed = False
    for name in args.only:
        print(f"\n# {name}", flush=True)
        # A command's peak memory is never below its parent's, so each part starts afresh.
        part = multiprocessing.get_context("spawn").Process(target=run_part, args=(name, args))
        part.start()
        part.join()
        failed |= part.exitcode != 0
    sys.exit(failed)


if __name__ == "__main__":
    main()
