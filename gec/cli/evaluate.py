"""`gec evaluate`: score a system's output."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from gec.cli.printing import print_report, table
from gec.errors import InputError
from gec.metrics.options import MetricName, Mode, Settings, TypeLevel

Beta = Annotated[
    float | None, Option(help="The weight of recall in F: 0.5 by default, and 1 for kj.")
]
Level = Annotated[
    TypeLevel | None, Option(help="Show ERRANT types as R:VERB:SVA (full), VERB:SVA or R.")
]
Retype = Annotated[
    bool, Option("--retype", help="Replace the gold's error types with ERRANT's names.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def evaluate(
    hypothesis: Annotated[
        Path,
        typer.Argument(
            metavar="HYP", help="The system's output: one tokenised sentence a line, or M2."
        ),
    ],
    gold: Annotated[Path | None, Option(help="The gold annotations, in M2.")] = None,
    source: Annotated[Path | None, Option(help="The uncorrected sentences, with --ref.")] = None,
    ref: Annotated[
        list[Path] | None, Option(help="Corrected sentences. Repeat it for each annotator.")
    ] = None,
    metric: Annotated[
        MetricName | None, Option(help="By default m2 with --gold, and gleu with --ref.")
    ] = None,
    beta: Beta = None,
    max_unchanged_words: Annotated[
        int | None, Option(min=0, help="m2 and kj: the most inside one edit; 2 by default.")
    ] = None,
    ignore_whitespace_casing: Annotated[
        bool,
        Option(
            "--ignore-whitespace-casing", help="m2 and kj: drop edits of spacing or case alone."
        ),
    ] = False,
    mode: Annotated[Mode | None, Option(help="errant: what must match.")] = None,
    by_type: Annotated[bool, Option("--by-type", help="Also score each error type.")] = False,
    type_level: Level = None,
    retype: Retype = False,
    per_sentence: Annotated[
        bool, Option("--per-sentence", help="Also give each sentence's counts.")
    ] = False,
    ci: Annotated[bool, Option("--ci", help="Add 95% bootstrap confidence intervals.")] = False,
    compare: Annotated[
        Path | None, Option(metavar="HYP2", help="Test the difference from another output.")
    ] = None,
    samples: Annotated[
        int, Option(min=100, max=100_000, help="Resamples for --ci and --compare.")
    ] = 1000,
    seed: Annotated[int, Option(min=0, help="The seed of the resampling.")] = 0,
    as_json: Json = False,
) -> None:
    """Score a system's output with M2, ERRANT, GLEU or the Konan-JIEM convention."""
    from gec.metrics.evaluation import evaluate_files
    from gec.metrics.inputs import read_gold, read_references

    settings = Settings(
        metric=metric or (MetricName.M2 if gold else MetricName.GLEU),
        beta=beta,
        max_unchanged_words=max_unchanged_words,
        ignore_whitespace_casing=ignore_whitespace_casing,
        mode=mode,
        by_type=by_type or type_level is not None,
        type_level=type_level,
        retype=retype,
    )
    if (source or ref) if gold else not (source and ref):
        raise InputError("give either --gold, or --source with one --ref or more")
    settings.check()
    paths = [hypothesis, compare] if compare else [hypothesis]
    report = evaluate_files(
        paths,
        read_gold(gold) if gold else read_references(source or Path(), ref or []),
        settings,
        samples=samples if ci or compare else 0,
        seed=seed,
        per_sentence=per_sentence,
    )
    print_report(report, as_json, _sections(report, paths))


def labels_of(report: dict[str, Any]) -> dict[str, str]:
    """Return the heading for each of a report's figures."""
    if "gleu" in report:
        return {"gleu": "GLEU"}
    rates = {"precision": "Precision", "recall": "Recall", "f": f"F{report['beta']:g}"}
    return {**rates, "tnr": "TNR", "tp": "TP", "fp": "FP", "fn": "FN"}


def _sections(report: dict[str, Any], paths: list[Path]) -> Iterator[str]:
    comparison = report.get("comparison")
    reports = [report, comparison["other"]] if comparison else [report]
    for path, each in zip(paths, reports, strict=True):
        if comparison:
            yield f"== {path}"
        yield from _details(each)
        yield _summary(each)
    if comparison:
        low, high = comparison["interval"]
        measure = labels_of(report).get("f", "GLEU")
        yield (
            f"{measure} of {paths[0]} minus that of {paths[1]}: {comparison['difference']:+.4f}"
            f" (95% CI {low:+.4f} to {high:+.4f}), p = {comparison['p_value']:.3g}"
        )
    yield report["signature"]


def _details(report: dict[str, Any]) -> Iterator[str]:
    labels = labels_of(report)
    if "sentences" in report:
        columns = labels if "gleu" in report else {"annotator": "Annotator", **labels}
        rows = [[n, *map(s.get, columns)] for n, s in enumerate(report["sentences"], 1)]
        yield table([["Sentence", *columns.values()], *rows])
    if "by_type" in report:
        rows = [[name, *map(s.get, labels)] for name, s in report["by_type"].items()]
        yield table([["Type", *labels.values()], *rows])


def _summary(report: dict[str, Any]) -> str:
    notes = {
        key: f"95% CI {low:.4f} to {high:.4f}"
        for key, (low, high) in report.get("intervals", {}).items()
    }
    rows = [[label, report[key], notes.get(key, "")] for key, label in labels_of(report).items()]
    if "gleu" in report:
        rows[0][1] = f"{report['gleu']:.6f}"
        return table([*rows, ["SD over reference draws", f"{report['deviation']:.6f}", ""]])
    if not (correct := report["correct_sentences"]):
        return table(rows)
    share = report["correct_unchanged"]
    kept = f"{round(share * correct)} of {correct} ({share:.1%})"
    return f"{table(rows)}\nCorrect sentences left unchanged: {kept}"
