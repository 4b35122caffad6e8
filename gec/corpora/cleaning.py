"""Which pairs are fit to learn from."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from gec.corpora.comments import offers_alternatives, without_comment
from gec.corpora.record import Correction, Record, Tokens
from gec.corpora.report import Report
from gec.errors import InputError
from gec.text.language import is_english

_ALWAYS_ALLOWED_DISTANCE = 3
_SENTENCE_ENDS = frozenset(".!?")


@dataclass(frozen=True)
class Cleaning:
    """Settings for cleaning. Empty and overlong pairs are always dropped.

    `crowd` turns on what crowd corrections need and professional ones do not: comments are taken
    off, and other languages, duplicates, fragments, alternatives and rewrites are dropped.
    `max_distance` defines a rewrite: the token edit distance as a share of the longer side.
    `max_corrections` keeps only the first few of a sentence. `native_languages` keeps only
    those writers; `Chinese` also matches `Traditional Chinese`.
    """

    crowd: bool = True
    max_tokens: int = 120
    max_distance: float = 0.5
    max_corrections: int | None = None
    keep_unchanged: bool = True
    native_languages: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.max_tokens < 1:
            raise InputError(f"max_tokens must be at least 1, not {self.max_tokens}")
        if not 0 <= self.max_distance <= 1:
            raise InputError(f"max_distance is a share from 0 to 1, not {self.max_distance}")
        if self.max_corrections is not None and self.max_corrections < 1:
            raise InputError(f"max_corrections must be at least 1, not {self.max_corrections}")


class Cleaner:
    """Cleans the records of one corpus, remembering a hash of each pair that it has kept."""

    def __init__(self, settings: Cleaning, report: Report) -> None:
        self._settings = settings
        self._report = report
        self._seen: set[int] = set()
        names = "|".join(re.escape(name.strip()) for name in settings.native_languages)
        self._natives = re.compile(rf"(?<!\w)(?:{names})(?!\w)", re.IGNORECASE) if names else None

    def clean(self, record: Record) -> Record:
        """Return `record` with the corrections that are kept, which may be none."""
        if reason := self._fault_of_source(record):
            self._report.dropped[reason] += len(record.corrections)
            return record._replace(corrections={})
        kept: dict[int, Correction] = {}
        for annotator, correction in record.corrections.items():
            correction = self._uncommented(record.source, correction)
            if reason := self._fault_of_target(record.source, correction.target, len(kept)):
                self._report.dropped[reason] += 1
            else:
                kept[annotator] = correction
        return record._replace(corrections=kept)

    def _fault_of_source(self, record: Record) -> str | None:
        settings = self._settings
        if self._natives and not self._natives.search(record.native_language or ""):
            return "other native language"
        if not record.source:
            return "empty"
        if len(record.source) > settings.max_tokens:
            return "too long"
        if settings.crowd and not record.reviewed:
            return "entry that nobody corrected"
        if settings.crowd and not is_english(" ".join(record.source)):
            return "not English"
        return None

    def _uncommented(self, source: Tokens, correction: Correction) -> Correction:
        target = correction.target
        if (
            self._settings.crowd
            and target != source
            and len(target) < 4 * self._settings.max_tokens
        ):
            target = without_comment(source, target)
        if target == correction.target:
            return correction
        self._report.mended["comments removed"] += 1
        return Correction(target)

    def _fault_of_target(self, source: Tokens, target: Tokens, already_kept: int) -> str | None:
        settings = self._settings
        if not target:
            return "empty"
        if len(target) > settings.max_tokens:
            return "too long"
        if target == source and not settings.keep_unchanged:
            return "unchanged"
        if settings.crowd and target != source and (reason := self._crowd_fault(source, target)):
            return reason
        if already_kept == settings.max_corrections:
            return "further correction"
        if settings.crowd:
            if (key := hash((source, target))) in self._seen:
                return "duplicate"
            self._seen.add(key)
        return None

    def _crowd_fault(self, source: Tokens, target: Tokens) -> str | None:
        text = " ".join(target)
        if not is_english(text):
            return "not English"
        if _is_fragment(source, target):
            return "fragment"
        distance = Levenshtein.distance([*map(str.lower, source)], text.lower().split())
        longer = max(len(source), len(target))
        allowed = max(
            self._settings.max_distance * longer, min(_ALWAYS_ALLOWED_DISTANCE, longer - 1)
        )
        if distance > max(allowed, 1):
            return "rewritten"
        return "alternatives offered" if offers_alternatives(source, target) else None


def _is_fragment(source: Tokens, target: Tokens) -> bool:
    """Spot a corrector who quoted only the changed part: `... likes to ...`."""
    if len(source) - len(target) < 2:
        return False
    if any(target[at].startswith(("..", "…")) and target[at] not in source for at in (0, -1)):
        return True
    lost_end = source[-1] in _SENTENCE_ENDS and target[-1][-1].isalnum()
    lost_start = source[0][0].isupper() and target[0][0].islower()
    return len(source) - len(target) > 2 and (lost_end or lost_start)
