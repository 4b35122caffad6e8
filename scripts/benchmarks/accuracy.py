"""Each model on the report-only sets, on long-range errors, and on raw held-out essays."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from benchmarks.measuring import GEC, measure, show
from decoder.align import align
from gec import Corrector
from gec.corpora.m2 import read_blocks
from gec.corpora.reading import Cleaning, read_pairs
from gec.files import read_lines
from gec.text.tokens import tokenize
from gec.training.examples import Example, examples_of

SHARED_TASKS = {
    "CoNLL-2014, M2": ("conll14/official-2014.combined.m2", "m2"),
    "BEA dev, ERRANT": ("wi+locness/m2/ABCN.dev.gold.bea19.m2", "errant"),
}
HELD_OUT = 0.1
CONFIDENT = 0.8


def run(args: Namespace) -> None:
    for model in args.models:
        print(f"## {model}")
        for name, (gold, metric) in SHARED_TASKS.items():
            _shared_task(args, model, name, args.corpora / gold, metric)
        _fluency(args, model)
        corrector = Corrector.load(model, jobs=None)
        _correct_text(corrector, args.corpora / "cweb" / "CWEB-S.dev.m2")
        _long_range(corrector)
        _held_out(corrector, args.corpora)


def _evaluate(args: Namespace, *options: object) -> dict[str, Any]:
    measure(*GEC, "evaluate", *options, "--json", output=args.scratch / "score")
    return json.loads((args.scratch / "score").read_text())


def _shared_task(args: Namespace, model: str, name: str, gold: Path, metric: str) -> None:
    source, reranked, first = (args.scratch / file for file in ("source", "reranked", "first"))
    source.write_text("".join(" ".join(b.source) + "\n" for b in read_blocks(gold)), "utf-8")
    correct = *GEC, "correct", source, "--tokenized", "--model", model
    measure(*correct, output=reranked)
    measure(*correct, "--no-rerank", output=first)
    score = _evaluate(args, reranked, "--gold", gold, "--metric", metric, "--compare", first)
    comparison = score["comparison"]
    show(name, _rates(score))
    show("  the decoder's first choice", _rates(comparison["other"]))
    show("  gain from reranking", f"{comparison['difference']:.2%}, p {comparison['p_value']:.3f}")


def _rates(score: dict[str, Any]) -> str:
    return "P {precision:.2%} R {recall:.2%} F0.5 {f:.2%} TNR {tnr:.2%}".format_map(score)


def _fluency(args: Namespace, model: str) -> None:
    source, output = args.corpora / "jfleg" / "dev.src", args.scratch / "output"
    measure(*GEC, "correct", source, "--tokenized", "--model", model, output=output)
    references = [f"--ref={path}" for path in sorted(source.parent.glob("dev.ref*"))]
    show(
        "JFLEG dev, GLEU", f"{_evaluate(args, output, '--source', source, *references)['gleu']:.2%}"
    )


def _correct_text(corrector: Corrector, gold: Path) -> None:
    lines = [" ".join(b.source) for b in read_blocks(gold) if not any(b.annotations.values())]
    results = corrector.correct_all(lines, tokenized=True, explain=False)
    kept = sum(not result.edits for result in results)
    show("CWEB-S, correct sentences unchanged", f"{kept / len(lines):.1%} of {len(lines):,}")


def _long_range(corrector: Corrector) -> None:
    """Each line is a kind of error, a tab, and a sentence with `{wrong|right}` in it."""
    results: dict[str, list[tuple[bool, bool]]] = {}
    for line in read_lines(Path(__file__).with_name("long_range.tsv")):
        kind, before, wrong, right, after = line.translate(str.maketrans("{|}", "\t\t\t")).split(
            "\t"
        )
        faulty, twin = before + wrong + after, before + right + after
        outcome = corrector.correct(faulty).text == twin, corrector.correct(twin).text == twin
        for group in ("all", kind):
            results.setdefault(group, []).append(outcome)
    for group, outcomes in results.items():
        fixed, kept = (sum(column) / len(outcomes) for column in zip(*outcomes, strict=True))
        show(f"long range, {group}", f"{fixed:.0%} of {len(outcomes)} fixed, {kept:.0%} twins kept")


def _held_out(corrector: Corrector, corpora: Path) -> None:
    """Precision and recall by confidence, and F0.5 over word differences on the raw essays."""
    examples: list[Example] = []
    texts: dict[str, str] = {}
    for path in sorted((corpora / "wi+locness" / "json").glob("*.train.json")):
        pairs = read_pairs(path, cleaning=Cleaning(crowd=False))
        examples += (e for e in examples_of(pairs) if e.is_held_out(HELD_OUT))
        texts |= {essay["id"]: essay["text"] for essay in map(json.loads, read_lines(path))}
    lines = [" ".join(example.source) for example in examples]
    outputs: dict[str, list[str]] = {}
    made = []
    for example, result in zip(examples, corrector.correct_all(lines, tokenized=True), strict=True):
        outputs.setdefault(example.document, []).extend(result.text.split())
        choices = (choice for _, own in result.sentences for choice in own)
        made += [(choice.confidence, choice.edit in example.references[0]) for choice in choices]
    errors = sum(len(example.references[0]) for example in examples)
    for least in (0.0, CONFIDENT):
        hits = [hit for confidence, hit in made if confidence >= least]
        rates = f"P {sum(hits) / len(hits):.1%} R {sum(hits) / errors:.1%}"
        show(f"held-out W&I, confidence {least} or more", rates)

    sources: dict[str, list[str]] = {}
    targets: dict[str, list[str]] = {}
    for example in examples:
        sources.setdefault(example.document, []).extend(example.source)
        targets.setdefault(example.document, []).extend(example.targets()[0])
    raw = corrector.correct_all([texts[name] for name in sources], explain=False)
    systems = {"tokenised": list(outputs.values()), "raw": [tokenize(each.text) for each in raw]}
    for form, corrected in systems.items():
        found = proposed = wanted = 0
        for source, target, output in zip(
            sources.values(), targets.values(), corrected, strict=True
        ):
            gold, edits = set(align(source, target)), set(align(source, output))
            found, proposed, wanted = (
                found + len(gold & edits),
                proposed + len(edits),
                wanted + len(gold),
            )
        f_score = 1.25 * found / (0.25 * wanted + proposed)
        show(f"held-out W&I essays, {form}", f"F0.5 {f_score:.1%} over word differences")
