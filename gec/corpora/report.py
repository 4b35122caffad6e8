"""The account of what reading a corpus kept, dropped and mended."""

from collections import Counter
from dataclasses import dataclass, field

BROKEN = "broken line"
MAX_LOCATED = 100
_SHOWN = 5


@dataclass
class Report:
    """Counts that fill in as pairs are read. Several corpora may share one report.

    A broken line counts as one dropped pair, and the first `MAX_LOCATED` are described in `broken`.
    `mended` counts changes made on the way, such as a comment taken off a correction.
    """

    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    mended: Counter[str] = field(default_factory=Counter)
    broken: list[str] = field(default_factory=list)

    @property
    def read(self) -> int:
        return self.kept + self.dropped.total()

    def add_broken(self, message: str) -> None:
        """Count a broken line. `message` names the file, the line and the fault."""
        self.dropped[BROKEN] += 1
        if len(self.broken) < MAX_LOCATED:
            self.broken.append(message)

    def summary(self) -> str:
        """The report as lines of text."""
        lines = [f"{self.read:,} pairs read, {self.kept:,} kept"]
        lines += [f"  {count:>9,}  dropped: {why}" for why, count in self.dropped.most_common()]
        lines += [f"  {count:>9,}  {what}" for what, count in self.mended.most_common()]
        shown = self.broken[:_SHOWN]
        lines += [f"  {message}" for message in shown]
        if self.dropped[BROKEN] > len(shown):
            lines.append(f"  and {self.dropped[BROKEN] - len(shown):,} more broken lines")
        return "\n".join(lines)
