"""`gec evaluate` beside the official scorers, as whole commands, with the scores of both."""

import re
import sys
from argparse import Namespace
from collections.abc import Sequence

from benchmarks.measuring import GEC, measure, show

_ENDLESS = "NTHU-2014"  # The official scorer needs many minutes for it.


def run(args: Namespace) -> None:
    gold = args.corpora / "conll14" / "official-2014.combined.m2"
    for output in sorted((args.corpora / "outputs" / "conll14").glob("*.txt")):
        official = args.python2 and args.m2scorer and output.stem != _ENDLESS
        theirs = [args.python2, args.m2scorer, output, gold] if official else []
        _compare(args, f"M2 {output.stem}", [output, "--gold", gold], theirs, shown=3)

    source = args.corpora / "jfleg" / "dev.src"
    references = sorted(source.parent.glob("dev.ref*"))
    for output in [source, *sorted((args.corpora / "outputs" / "jfleg-dev").glob("*.txt"))]:
        script = [sys.executable, args.gleu, "-s", source, "-r", *references, "--hyp", output]
        ours = [output, "--source", source, *(f"--ref={path}" for path in references)]
        _compare(args, f"GLEU {output.stem}", ours, script if args.gleu else [], shown=1)


def _compare(
    args: Namespace, name: str, ours: Sequence[object], theirs: Sequence[object], shown: int
) -> None:
    printed = args.scratch / "printed"

    def scores() -> str:
        return " ".join(re.findall(r"\b[01]\.\d{4,}", printed.read_text())[:shown])

    cost = measure(*GEC, "evaluate", *ours, repeats=args.repeats, output=printed)
    show(name, f"{cost} {scores()}")
    if theirs:
        official = measure(*theirs, output=printed)
        show("  official", f"{official} {scores()}, {official.cpu / cost.cpu:.1f} times our time")
