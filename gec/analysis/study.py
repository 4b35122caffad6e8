"""Mizumoto and Matsumoto's study: the first choice, the reranker's and the oracle's, compared."""

from collections import Counter
from collections.abc import Sequence

from gec import progress
from gec.analysis.lists import Listing
from gec.analysis.oracle import Oracle
from gec.corpora.m2 import Annotation, Block
from gec.metrics.evaluation import Report, TypedGold, describe, maxmatch_metric
from gec.metrics.options import Settings
from gec.metrics.scores import EditScore, SentenceScore

SYSTEM_LABELS = {"first": "First choice", "reranker": "Reranker", "oracle": "Oracle"}
FATES = ("fixed", "listed", "unlisted")
"""An error is fixed by the picked hypothesis, only by another in the list, or by none."""


def study(listings: Sequence[Listing], blocks: list[Block], settings: Settings) -> Report:
    """Return the whole study as plain values.

    The picked hypothesis is the reranker's choice, or the first where there is no reranker.
    """
    metric = maxmatch_metric(settings)
    gold = TypedGold(blocks, settings)
    judged, picked = [], []
    for (hypotheses, choice), block in zip(
        progress.track(listings, "Scoring"), gold.blocks, strict=True
    ):
        pick = hypotheses[0] if choice is None else choice
        scores = {tokens: metric.judge(tokens, block) for tokens in {*hypotheses, pick}}
        judged.append([scores[tokens] for tokens in hypotheses])
        picked.append(scores[pick])

    def score_at(ranks: Sequence[int]) -> EditScore:
        return metric.choose(scores[rank] for scores, rank in zip(judged, ranks, strict=True))

    oracle = Oracle(judged, metric.beta)
    n = max(map(len, judged))
    curve = [score_at(oracle.best(size)[0]).f for size in progress.track(range(1, n + 1), "Oracle")]
    ranks, best_f = oracle.best(n)
    first, chosen, best = score_at([0] * len(judged)), metric.choose(picked), score_at(ranks)
    systems = {"first": first, "reranker": chosen, "oracle": best}
    if listings[0].choice is None:
        del systems["reranker"]

    fates: dict[str, Counter[str]] = {}
    not_picked, unlisted = [], []
    for i, (block, listing, rank) in enumerate(zip(gold.blocks, listings, ranks, strict=True)):
        errors = _errors(block, chosen.sentences[i], judged[i], gold)
        for error in errors:
            fates.setdefault(error["type"], Counter())[error["fate"]] += 1
        sentence = {"sentence": i + 1, "source": " ".join(block.source), "errors": errors}
        if any(error["fate"] == "unlisted" for error in errors):
            unlisted.append(sentence)
        if oracle.gain(judged[i][rank], best_f) > oracle.gain(picked[i], best_f):
            versions = {
                "picked": _version(listing, listing.choice, chosen.sentences[i]),
                "better": _version(listing, listing.hypotheses[rank], best.sentences[i]),
            }
            not_picked.append(sentence | versions)

    return {
        "sentences": len(listings),
        "n": n,
        "beta": metric.beta,
        "signature": f"{metric.signature()}{gold.signature}|n:{n}",
        "systems": {name: describe(score, gold.by_type(score)) for name, score in systems.items()},
        "oracle_ranks": [ranks.count(rank) for rank in range(n)],
        "oracle_f": curve,
        "errors": _by_fate(sum(fates.values(), Counter())),
        "errors_by_type": {
            name: _by_fate(counts)
            for name, counts in sorted(fates.items(), key=lambda item: (-item[1].total(), item[0]))
        },
        "better_not_picked": not_picked,
        "not_listed": unlisted,
    }


def type_rows(report: Report) -> list[tuple[str, dict[str, int], list[Report | None]]]:
    """Return each type with its errors' fates and each system's scores, and last the total.

    A system that has neither edits nor errors of a type has no score for it.
    """
    systems = list(report["systems"].values())
    proposed = sorted({name for system in systems for name in system["by_type"]})
    fates = report["errors_by_type"]
    rows = [
        (name, fates.get(name, _by_fate(Counter())), [s["by_type"].get(name) for s in systems])
        for name in dict.fromkeys([*fates, *proposed])
    ]
    return [*rows, ("All", report["errors"], systems)]


def _by_fate(counts: Counter[str]) -> dict[str, int]:
    return {fate: counts[fate] for fate in FATES}


def _errors(
    block: Block, picked: SentenceScore, judged: list[list[SentenceScore]], gold: TypedGold
) -> list[Report]:
    """Describe the errors of the annotator that the picked hypothesis was scored against."""
    listed = [s for scores in judged for s in scores if s.annotator == picked.annotator]
    errors = []
    for annotation in block.annotations[picked.annotator]:
        start, end, replacement = annotation.edit
        fate = "listed" if any(_fixes(score, annotation) for score in listed) else "unlisted"
        errors.append(
            {
                "start_token": start,
                "end_token": end,
                "original": " ".join(block.source[start:end]),
                "replacement": " ".join(replacement),
                "type": gold.level.of(annotation.type),
                "fate": "fixed" if _fixes(picked, annotation) else fate,
            }
        )
    return errors


def _fixes(score: SentenceScore, annotation: Annotation) -> bool:
    return any(outcome.tp and annotation.accepts(outcome.edit) for outcome in score.outcomes)


def _version(listing: Listing, tokens: tuple[str, ...] | None, score: SentenceScore) -> Report:
    """Describe a hypothesis, by default the first. One that is not in the list has no rank."""
    tokens = listing.hypotheses[0] if tokens is None else tokens
    rank = listing.hypotheses.index(tokens) + 1 if tokens in listing.hypotheses else None
    tp, fp, fn = score.counts[:3]
    return {"text": " ".join(tokens), "rank": rank, "tp": tp, "fp": fp, "fn": fn}
