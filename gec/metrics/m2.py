"""The M2 metric of the CoNLL shared tasks, and the Konan-JIEM way of counting the same edits.

>>> from gec.corpora.m2 import parse_blocks
>>> gold = list(parse_blocks(["S He go .", "A 1 2|||SVA|||goes|||REQUIRED|||-NONE-|||0"]))
>>> M2().score([["He", "goes", "."]], gold).f
1.0
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from decoder.edits import Edit
from gec import progress
from gec.corpora.m2 import Annotation, Block
from gec.errors import InputError
from gec.metrics.maxmatch import Matcher, Proposal
from gec.metrics.scores import (
    EditMetric,
    EditScore,
    Outcome,
    SentenceScore,
    positions,
    signature,
    tally,
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class M2(EditMetric):
    """MaxMatch, with the options and the figures of the official scorer."""

    beta: float = 0.5
    max_unchanged_words: int = 2
    ignore_whitespace_casing: bool = False

    name = "m2"

    def score(self, hypotheses: Sequence[Sequence[str]], gold: Sequence[Block]) -> EditScore:
        """Score tokenised sentences, one for each gold block."""
        if len(hypotheses) != len(gold):
            raise InputError(f"{len(hypotheses)} hypotheses for {len(gold)} gold sentences")
        pairs = zip(hypotheses, progress.track(gold, "Scoring"), strict=True)
        return self.choose(self.judge(*pair) for pair in pairs)

    def judge(self, hypothesis: Sequence[str], block: Block) -> list[SentenceScore]:
        """Score one sentence against each of its annotators."""
        matcher = None if tuple(hypothesis) == block.source else self._matcher(hypothesis, block)
        scores = []
        for annotator, gold in sorted(block.annotations.items()):
            proposals = matcher.match(gold) if matcher else []
            if self.ignore_whitespace_casing:
                proposals = [p for p in proposals if not _is_cosmetic(block.source, p.edit)]
            hits, wrong, missed = _pair(proposals, gold)
            changes = [hit.edit for hit in hits] + [edit for p in wrong for edit in p.changes]
            scores.append(tally(block, annotator, hits + self._faults(wrong, missed), changes))
        return scores

    def signature(self) -> str:
        return signature(
            self.name,
            beta=f"{self.beta:g}",
            max_unchanged_words=self.max_unchanged_words,
            ignore_whitespace_casing="yes" if self.ignore_whitespace_casing else "no",
        )

    def merit(self, tp: int, fp: int, fn: int) -> tuple[float, ...]:
        # Not `Counts.f`: which totals tie depends on this very arithmetic.
        weight = self.beta * self.beta
        size = weight * (tp + fn) + (tp + fp)
        return ((1 + weight) * tp / size if size else 1.0, tp, -size)

    def _matcher(self, hypothesis: Sequence[str], block: Block) -> Matcher:
        where = f"the sentence on line {block.line} of the gold"
        try:
            matcher = Matcher(block.source, hypothesis, self.max_unchanged_words)
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
        if not matcher.exact:
            _log.warning(
                "%s is too unlike its hypothesis for the official search; a quicker one was"
                " used, whose counts can differ slightly",
                where,
            )
        return matcher

    def _faults(self, wrong: list[Proposal], missed: list[Annotation]) -> list[Outcome]:
        return [
            *(Outcome(p.changes[0], None, fp=1, merged=p.changes[1:]) for p in wrong),
            *(Outcome(a.edit, a.type, fn=1) for a in missed),
        ]


@dataclass(frozen=True)
class KonanJiem(M2):
    """The counts of Mizumoto and Matsumoto (2016).

    A wrong correction of a real error is a false positive of that error's type, and not also a
    false negative. Any other run of changed tokens is a false positive without a type.
    """

    beta: float = 1.0

    name = "kj"

    def _faults(self, wrong: list[Proposal], missed: list[Annotation]) -> list[Outcome]:
        outcomes = []
        changes = [change for proposal in wrong for change in proposal.changes]
        changed = positions(changes)
        for annotation in missed:
            tried = int(not changed.isdisjoint(positions([annotation.edit])))
            outcomes.append(Outcome(annotation.edit, annotation.type, fp=tried, fn=1 - tried))
        errors = positions(annotation.edit for annotation in missed)
        needless = [change for change in changes if errors.isdisjoint(positions([change]))]
        return outcomes + [Outcome(change, None, fp=1) for change in needless]


def _pair(
    proposals: list[Proposal], gold: list[Annotation]
) -> tuple[list[Outcome], list[Proposal], list[Annotation]]:
    """Return the hits, the proposals that match nothing, and the annotations that nothing matches.

    As in the official scorer, the gold list is only read forwards, and a proposal is a hit for
    each duplicate in it. A repeat has `fp=-1`, so that `tp + fp` still counts the proposals.
    """
    hits, wrong = [], []
    missed = dict(enumerate(gold))
    resume = 0
    for proposal in proposals:
        edit = proposal.edit
        found = [i for i in range(resume, len(gold)) if gold[i].accepts(edit)]
        if not found:
            wrong.append(proposal)
        for i in found:
            hits.append(Outcome(edit, missed.pop(i).type, tp=1, fp=0 if i == found[0] else -1))
            resume = i + 1
    return hits, wrong, list(missed.values())


def _is_cosmetic(source: Sequence[str], edit: Edit) -> bool:
    original = source[edit.start_token : edit.end_token]
    return "".join(original).lower() == "".join(edit.replacement).lower()
