"""Evaluating files: from a system's output and its gold to a report of plain values."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gec.corpora.m2 import Block
from gec.errors import InputError
from gec.metrics.by_type import counts_by_type, has_errant_types, retyped
from gec.metrics.errant import Errant, Extractor
from gec.metrics.gleu import GleuScore, score_gleu, sentence_gleu
from gec.metrics.inputs import Output, References, aligned_annotations, read_output
from gec.metrics.m2 import M2, KonanJiem
from gec.metrics.options import MetricName, Settings, TypeLevel
from gec.metrics.scores import Counts, EditScore

Report = dict[str, Any]

_log = logging.getLogger(__name__)


def evaluate_files(
    paths: Sequence[Path],
    gold: list[Block] | References,
    settings: Settings,
    *,
    samples: int = 0,
    seed: int = 0,
    per_sentence: bool = False,
) -> Report:
    """Score the output in `paths[0]`, and compare it with that in `paths[1]` if there is one.

    `samples` is the number of resamples behind the confidence intervals; 0 leaves them out.
    """
    sources = gold.sources if isinstance(gold, References) else [block.source for block in gold]
    outputs = [read_output(path, sources) for path in paths]
    scored: Sequence[tuple[EditScore | GleuScore, Report]]
    if settings.metric is MetricName.GLEU:
        if not isinstance(gold, References):
            raise InputError("GLEU needs plain references: give --source and --ref, not --gold")
        scored = [_gleu(output, gold, per_sentence) for output in outputs]
    else:
        evaluator = _EditEvaluator(gold, settings, outputs)
        scored = [evaluator.evaluate(output, per_sentence) for output in outputs]
    report = scored[0][1]
    if samples:
        from gec.metrics import significance

        for score, each in scored:
            each["intervals"] = significance.intervals(score, samples, seed)
            each["signature"] += f"|samples:{samples}|seed:{seed}"
        if len(scored) > 1:
            (ours, _), (theirs, other) = scored
            measure = "gleu" if "gleu" in report else "f"
            test = significance.compare(ours, theirs, measure, samples, seed)
            difference = report[measure] - other[measure]
            report["comparison"] = {"difference": difference, **test._asdict(), "other": other}
    return report


def maxmatch_metric(settings: Settings) -> M2:
    """Return the M2 or the Konan-JIEM metric."""
    metric = KonanJiem if settings.metric is MetricName.KJ else M2
    return metric(**settings.given("beta", "max_unchanged_words", "ignore_whitespace_casing"))


class TypedGold:
    """Gold blocks, and how to split a score on them by type."""

    def __init__(self, blocks: list[Block], settings: Settings) -> None:
        self.blocks = retyped(blocks) if settings.retype else blocks
        self.signature = "|types:gec" if settings.retype else ""
        self.level = settings.type_level or TypeLevel.FULL
        self._classify = settings.metric is not MetricName.KJ and has_errant_types(self.blocks)
        if settings.by_type and settings.metric is not MetricName.KJ and not self._classify:
            _log.warning(
                "the gold's error types are not ERRANT's, so precision by type misses some false"
                " positives; --retype gives every edit an ERRANT type"
            )

    def by_type(self, score: EditScore) -> dict[str, Counts]:
        return counts_by_type(score, self.blocks, classify=self._classify, level=self.level)


def describe(score: EditScore, by_type: dict[str, Counts] | None = None) -> Report:
    """Return a score's figures by name."""
    total = score.total
    report: Report = {
        **total.as_dict(score.beta),
        "beta": score.beta,
        "correct_sentences": total.correct,
        "correct_unchanged": total.correct_unchanged,
        "signature": score.signature,
    }
    if by_type is not None:
        report["by_type"] = {name: counts.as_dict(score.beta) for name, counts in by_type.items()}
    return report


class _EditEvaluator:
    """Scores any number of outputs with one edit metric against one gold."""

    def __init__(
        self, gold: list[Block] | References, settings: Settings, outputs: list[Output]
    ) -> None:
        self.settings = settings
        plain = isinstance(gold, References)
        extracts = plain or any(output.blocks is None for output in outputs)
        self.extractor = Extractor() if settings.metric is MetricName.ERRANT and extracts else None
        if isinstance(gold, References):
            gold = gold.blocks(self.extractor.annotate if self.extractor else aligned_annotations)
            if settings.by_type and not self.extractor:
                settings = settings._replace(retype=True)
        self.gold = TypedGold(gold, settings)
        self.origin = "|gold:references" * plain + self.gold.signature

    def evaluate(self, output: Output, per_sentence: bool) -> tuple[EditScore, Report]:
        score = self._score(output)
        report = describe(score, self.gold.by_type(score) if self.settings.by_type else None)
        report["signature"] += self.origin
        if per_sentence:
            report["sentences"] = [
                {"annotator": sentence.annotator, **_sentence_counts(sentence.counts, score.beta)}
                for sentence in score.sentences
            ]
        return score, report

    def _score(self, output: Output) -> EditScore:
        gold = self.gold.blocks
        if self.settings.metric is not MetricName.ERRANT:
            return maxmatch_metric(self.settings).score(output.sentences, gold)
        blocks = output.blocks or []
        if self.extractor and not blocks:
            blocks = self.extractor.blocks(output.sentences, gold)
        metric = Errant(extractor=self.extractor, **self.settings.given("beta", "mode"))
        return metric.score(blocks, gold)


def _sentence_counts(counts: Counts, beta: float) -> Report:
    tn = counts.negatives - counts.alarms
    return {**counts.as_dict(beta), "tn": tn, "negatives": counts.negatives}


def _gleu(output: Output, gold: References, per_sentence: bool) -> tuple[GleuScore, Report]:
    references = [list(corrections.values()) for corrections in gold.corrections]
    score = score_gleu(output.sentences, gold.sources, references)
    report: Report = {"gleu": score.gleu, "deviation": score.deviation}
    report["signature"] = score.signature
    if per_sentence:
        report["sentences"] = [
            {"gleu": sentence_gleu(rows), "statistics": rows} for rows in score.sentences
        ]
    return score, report
