"""`gec analyze`: what a reranker gains on an annotated corpus, and what it could."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from gec.cli.evaluate import Beta, Json, Level, Retype, labels_of
from gec.cli.loading import load_corrector
from gec.cli.options import ModelName
from gec.cli.printing import print_report, table
from gec.errors import InputError
from gec.files import STDIN
from gec.metrics.options import MetricName, Settings
from gec.saving import check_output, writing_text


class Counting(StrEnum):
    M2 = "m2"
    KJ = "kj"


def analyze(
    gold: Annotated[Path, typer.Argument(metavar="GOLD.m2", help="The annotated corpus.")],
    n: Annotated[int, Option("-n", min=1, max=100, help="Hypotheses for each sentence.")] = 10,
    model: ModelName = "default",
    nbest: Annotated[
        Path | None, Option(help="Study these Moses n-best lists instead of running a model.")
    ] = None,
    reranked: Annotated[
        Path | None, Option(help="With --nbest: a reranker's choices, one a line.")
    ] = None,
    metric: Annotated[Counting, Option(help="How edits are counted.")] = Counting.M2,
    beta: Beta = None,
    type_level: Level = None,
    retype: Retype = False,
    examples: Annotated[int, Option(min=0, help="Sentences of each kind to print.")] = 3,
    as_json: Json = False,
    html: Annotated[
        Path | None, Option(help="Also write a page with plots and every sentence.")
    ] = None,
) -> None:
    """Compare the decoder's first choice, the reranker's and the best of each n-best list."""
    from gec.analysis.lists import decode_lists, read_lists
    from gec.analysis.study import study
    from gec.metrics.inputs import read_gold

    settings = Settings(
        MetricName(metric), beta, by_type=True, type_level=type_level, retype=retype
    )
    settings.check()
    if reranked and not nbest:
        raise InputError("--reranked needs the lists that it chose from: give --nbest too")
    if nbest and model != "default":
        raise InputError("give either --nbest or --model")
    if html:
        if html.is_dir():
            raise InputError(f"{html} is a folder; --html takes a file name")
        check_output(html, [path for path in (gold, nbest, reranked) if path])
    blocks = read_gold(gold)
    sources = [block.source for block in blocks]
    if nbest:
        listings = read_lists(nbest, sources, n, reranked)
    else:
        listings = decode_lists(load_corrector(model), sources, n)
    report = study(listings, blocks, settings)
    if html:
        from gec.analysis.page import render_page

        with writing_text(html) as stream:
            stream.write(render_page(report, gold.name))
    if html != STDIN:
        print_report(report, as_json, _sections(report, examples))


def _sections(report: dict[str, Any], examples: int) -> Iterator[str]:
    from gec.analysis.study import FATES, SYSTEM_LABELS, type_rows

    labels, systems = labels_of(report), report["systems"]
    names = [SYSTEM_LABELS[name] for name in systems]
    totals = [[SYSTEM_LABELS[name], *map(score.get, labels)] for name, score in systems.items()]
    yield table([["", *labels.values()], *totals])
    types = [
        [name, *(score["f"] if score else "-" for score in scores), *fates.values()]
        for name, fates, scores in type_rows(report)
    ]
    yield table([[f"{labels['f']} by type", *names, *map(str.capitalize, FATES)], *types])
    yield (
        "An error is fixed by the hypothesis that was picked, listed if only another hypothesis\n"
        "fixes it, or unlisted if none does."
    )
    counts = report["oracle_ranks"]
    heading, *rows = table(
        [
            ["n", f"Oracle {labels['f']}", "Oracle at rank n"],
            *zip(range(1, len(counts) + 1), report["oracle_f"], counts, strict=True),
        ]
    ).split("\n")
    bars = ("#" * round(40 * count / max(counts)) for count in counts)
    yield "\n".join([heading, *(f"{r}  {bar}".rstrip() for r, bar in zip(rows, bars, strict=True))])
    yield from _examples(report, examples)
    yield report["signature"]


def _examples(report: dict[str, Any], count: int) -> Iterator[str]:
    better, unlisted = report["better_not_picked"], report["not_listed"]
    yield f"Sentences where a better hypothesis was listed and not picked: {len(better)}"
    for item in better[:count]:
        yield (
            f"{item['sentence']:>8}  {item['source']}\n"
            f"  picked  {item['picked']['text']}\n"
            f"  better  {item['better']['text']}  (rank {item['better']['rank']})"
        )
    yield f"Sentences with an error that no hypothesis fixed: {len(unlisted)}"
    for item in unlisted[:count]:
        errors = [
            f"{error['original']!r} -> {error['replacement']!r} ({error['type']})"
            for error in item["errors"]
            if error["fate"] == "unlisted"
        ]
        yield f"{item['sentence']:>8}  {item['source']}\n   needs  {'; '.join(errors)}"
