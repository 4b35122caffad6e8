"""The metric of the BEA-2019 shared task: ERRANT's edits, compared as `errant_compare` does."""

import shlex
import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from decoder.edits import Edit
from gec import progress
from gec.corpora.m2 import Annotation, Block
from gec.errors import InputError
from gec.metrics.options import Mode
from gec.metrics.scores import (
    Counts,
    EditMetric,
    EditScore,
    Outcome,
    SentenceScore,
    positions,
    signature,
    tally,
)

_MODEL = "en_core_web_sm"
MAX_TOKENS = 500


class Extractor:
    """Finds and types the edits between two sentences with the `errant` package."""

    def __init__(self) -> None:
        try:
            import errant
            import spacy
        except ImportError as error:
            raise InputError(
                f"ERRANT is not installed; run: {_python()} -m pip install errant"
                f" && {_python()} -m spacy download {_MODEL}"
            ) from error
        try:
            self._annotator = errant.load("en")
        except OSError as error:
            raise InputError(
                f"ERRANT needs spaCy's English model; run: {_python()} -m spacy download {_MODEL}"
            ) from error
        model = f"{_MODEL}-{self._annotator.nlp.meta['version']}"
        self.versions = {"errant": errant.__version__, "spacy": spacy.__version__, "model": model}

    def annotate(self, source: Sequence[str], target: Sequence[str]) -> list[Annotation]:
        """Return the edits that turn `source` into `target`."""
        if tuple(source) == tuple(target):
            return []
        if (length := max(len(source), len(target))) > MAX_TOKENS:
            raise InputError(
                f"the sentence that starts {' '.join(source[:6])!r} has {length:,} tokens, and"
                f" ERRANT's limit is {MAX_TOKENS}; put one sentence on a line"
            )
        parsed = [self._annotator.parse(" ".join(tokens)) for tokens in (source, target)]
        return [_annotation(edit, target) for edit in self._annotator.annotate(*parsed)]

    def blocks(self, hypotheses: Sequence[Sequence[str]], gold: Sequence[Block]) -> list[Block]:
        """Return a system's output as annotations of the gold's sentences."""
        return [
            Block(block.source, {0: self.annotate(block.source, tokens)})
            for tokens, block in zip(hypotheses, progress.track(gold, "Parsing"), strict=True)
        ]


def _python() -> str:
    return f'"{sys.executable}"' if sys.platform == "win32" else shlex.quote(sys.executable)


def _annotation(edit: Any, target: Sequence[str]) -> Annotation:
    replacement = tuple(target[edit.c_start : edit.c_end])
    return Annotation(Edit(edit.o_start, edit.o_end, replacement), edit.type)


@dataclass(frozen=True)
class Errant(EditMetric):
    """Compares edits literally. `extractor` is named in the signature if it found any of them."""

    beta: float = 0.5
    mode: Mode = Mode.CORRECTION
    extractor: Extractor | None = None

    def score(self, hypotheses: Sequence[Block], gold: Sequence[Block]) -> EditScore:
        """Score a system's annotations, one block for each gold block."""
        return self.choose(self.judge(*pair) for pair in zip(hypotheses, gold, strict=True))

    def judge(self, hypothesis: Block, block: Block) -> list[SentenceScore]:
        """Score each of the system's versions of a sentence against each annotator."""
        scores = []
        for proposed in hypothesis.annotations.values():
            found = self._by_key(proposed)
            changes = [a.edit for group in found.values() for a in group]
            for annotator, gold in block.annotations.items():
                wanted = self._by_key(gold)
                outcomes = [
                    Outcome(a.edit, a.type, tp=int(key in found), fn=int(key not in found))
                    for key, group in wanted.items()
                    for a in group
                ]
                for key, group in found.items():
                    outcomes += [Outcome(a.edit, a.type, fp=1) for a in group if key not in wanted]
                scores.append(tally(block, annotator, outcomes, changes))
        return scores

    def signature(self) -> str:
        versions = self.extractor.versions if self.extractor else {"edits": "given"}
        return signature("errant", beta=f"{self.beta:g}", mode=self.mode, **versions)

    def merit(self, tp: int, fp: int, fn: int) -> tuple[float, ...]:
        return (round(Counts(tp, fp, fn).f(self.beta), 4), tp, -fp, -fn)

    def _by_key(self, annotations: list[Annotation]) -> dict[Hashable, list[Annotation]]:
        groups: dict[Hashable, list[Annotation]] = {}
        for annotation in annotations:
            for key in self._keys(annotation):
                groups.setdefault(key, []).append(annotation)
        return groups

    def _keys(self, annotation: Annotation) -> Sequence[Hashable]:
        edit, name, _, written = annotation
        if self.mode == Mode.TOKEN_DETECTION:
            return sorted(positions([edit]))
        if self.mode == Mode.SPAN_DETECTION:
            return [edit[:2]]
        if name == "UNK":
            return []
        correction = " ".join(edit.replacement) if written is None else written
        return [(edit[:2], correction, name if self.mode == Mode.TYPED_CORRECTION else None)]
