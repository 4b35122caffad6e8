"""The choices that an evaluation offers. The command line imports this, so it stays light."""

import re
from enum import StrEnum
from typing import Any, NamedTuple

from gec.errors import InputError

ERRANT_TYPE = re.compile(r"([MRU]):([A-Z:]+)")
_MAX_BETA = 100


class MetricName(StrEnum):
    M2 = "m2"
    ERRANT = "errant"
    KJ = "kj"
    GLEU = "gleu"


class Mode(StrEnum):
    """What two of ERRANT's edits must share to match."""

    CORRECTION = "correction"
    TYPED_CORRECTION = "typed-correction"
    SPAN_DETECTION = "span-detection"
    TOKEN_DETECTION = "token-detection"


class TypeLevel(StrEnum):
    """How much of an ERRANT type to keep: `R:VERB:SVA`, `VERB:SVA` or `R`."""

    FULL = "full"
    MAIN = "main"
    OPERATION = "operation"

    def of(self, name: str) -> str:
        """Shorten an ERRANT type. Any other name stays as it is."""
        parts = ERRANT_TYPE.fullmatch(name)
        if parts is None or self is TypeLevel.FULL:
            return name
        return parts[1] if self is TypeLevel.OPERATION else parts[2]


class Settings(NamedTuple):
    """A metric and its options, named as on the command line. `None` is the metric's default."""

    metric: MetricName = MetricName.M2
    beta: float | None = None
    max_unchanged_words: int | None = None
    ignore_whitespace_casing: bool | None = None
    mode: Mode | None = None
    by_type: bool | None = None
    type_level: TypeLevel | None = None
    retype: bool | None = None

    def check(self) -> None:
        """Refuse an option that the metric would ignore."""
        for name, value in self._asdict().items():
            if value is not None and value is not False and name in _IGNORED[self.metric]:
                option = name.replace("_", "-")
                raise InputError(f"--{option} does not apply to --metric {self.metric}")
        if self.beta is not None and not 0 < self.beta <= _MAX_BETA:
            raise InputError(f"--beta must be above 0 and at most {_MAX_BETA}")

    def given(self, *names: str) -> dict[str, Any]:
        """Return those of the named options that are set."""
        return {name: value for name in names if (value := getattr(self, name)) is not None}


_IGNORED = {
    MetricName.M2: ("mode",),
    MetricName.KJ: ("mode",),
    MetricName.ERRANT: ("max_unchanged_words", "ignore_whitespace_casing"),
    MetricName.GLEU: Settings._fields[1:],
}
