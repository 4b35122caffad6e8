"""`gec model`: look inside a model, and export it."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gec import progress
from gec.cli.printing import table
from gec.files import STDIN
from gec.saving import check_output, writing_text

if TYPE_CHECKING:
    from gec.model import Model

app = typer.Typer(help="Describe and export models.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="[MODEL]", help="default, large, or a model folder.")]

_RERANKERS = {"reranker": "Reranker", "foreign_reranker": "Reranker for another system's lists"}


@app.command()
def info(
    model: Name = "default",
    top: Annotated[int, typer.Option(min=0, help="How many reranker weights to show.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show a model's terms, data, sizes and weights."""
    from gec.model import Model

    facts = _facts(Model.load(model), top)
    with writing_text(STDIN) as stream:
        stream.write((json.dumps(facts) if as_json else "\n\n".join(_sections(facts))) + "\n")


@app.command()
def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder.")],
    model: Name = "default",
) -> None:
    """Write the decoder's phrase table, language model and weights for Moses."""
    from gec.export import ARPA, LEFT_OUT, STANDALONE, TABLE, TUNED, export_moses
    from gec.model import Model, locate

    check_output(output, [locate(model)])
    export_moses(Model.load(model), output)
    progress.clear()
    print(
        f"Wrote {TABLE}, {ARPA}, {TUNED} and {STANDALONE} in {output}.\n"
        f"Not exported: {LEFT_OUT}.\n"
        f"Without those, the decoder's weights in {TUNED} make few corrections. "
        f"Run Moses with {STANDALONE}, or tune from it.",
        file=sys.stderr,
    )


def _facts(model: "Model", top: int) -> dict[str, Any]:
    from decoder.strings import unpack_weights
    from rerank.reranker import Reranker

    sizes = {name: sum(a.nbytes for a in part.values()) for name, part in model.parts.items()}
    sizes |= {f"{name} language model": lm.file_bytes for name, lm in model.lms.items()}
    facts = {
        **{"name": "", "terms": "", "data": [], "adaptations": [], **model.info},
        "bytes": dict(sorted(sizes.items(), key=lambda item: -item[1])),
        "phrase_pairs": len(model.parts["table"]["pair_keys"]) - 1,
        "ngrams": {name: lm.counts for name, lm in model.lms.items()},
        "decoder_weights": unpack_weights(model.parts["decoder"]),
    }
    for part in _RERANKERS:
        if part in model.parts:
            weights = Reranker.from_arrays(model.parts[part]).named_weights()
            facts[f"{part}_weights"] = dict(sorted(weights.items(), key=lambda w: -abs(w[1]))[:top])
    return facts


def _sections(facts: dict[str, Any]) -> Iterator[str]:
    yield f"Model: {facts['name']}\nTerms: {facts['terms'] or 'none stated'}"
    origin, title = facts, "Data"
    while origin:
        lines = (f"  {d['path']}: {d['credit']}".removesuffix(": ") for d in origin.get("data", ()))
        yield "\n".join([title, *lines])
        origin = origin.get("base", {})
        title = f"Data of its base model, {origin.get('name')}. {origin.get('terms', '')}".rstrip()
    for step in facts["adaptations"]:
        yield (
            f"{_RERANKERS[step['part']]}: trained from {step['base']} with {step['learner']}, "
            f"on {step['sentences']:,} sentences of {', '.join(step['data'])}"
        )
    for settings in (facts, facts.get("foreign_reranker", {})):
        if "kenlm" in settings:
            yield f"Needs the language model {settings['kenlm']}"
    sizes = {**facts["bytes"], "total": sum(facts["bytes"].values())}
    yield table([("Part", "MB"), *((f"  {name}", f"{n / 1e6:.1f}") for name, n in sizes.items())])
    yield f"{facts['phrase_pairs']:,} phrase pairs" + "".join(
        f"\n{sum(counts):,} n-grams up to order {len(counts)} in the {name} language model"
        for name, counts in facts["ngrams"].items()
    )
    for part, title in {"decoder": "Decoder", **_RERANKERS}.items():
        if weights := facts.get(f"{part}_weights"):
            yield table([(title, "Weight"), *((f"  {name}", w) for name, w in weights.items())])
