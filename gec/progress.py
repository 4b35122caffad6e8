"""Progress of long work. Nothing is shown unless a command turns it on with `showing`."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 1.5
_LOG_SECONDS = 15.0


class _Display:
    """A bar on a terminal, or an occasional line in a log. Quick work shows nothing."""

    def __init__(self) -> None:
        self.due = time.monotonic() + (_QUIET_SECONDS if sys.stderr.isatty() else _LOG_SECONDS)
        self.bar: Any = None
        self.step = ""
        self.cleanup = ExitStack()

    def update(self, step: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if now < self.due:
            return
        if not sys.stderr.isatty():
            self.due = now + _LOG_SECONDS
            print(f"{step}: {done:,}" + (f" of {total:,}" if total else ""), file=sys.stderr)
            return
        self.due = now + 0.1
        if self.bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self.bar = self.cleanup.enter_context(bar)
        if step != self.step:
            for task in self.bar.task_ids:
                self.bar.remove_task(task)
            self.step = step
            self.bar.add_task(step.replace("[", r"\["), total=total)
        self.bar.update(self.bar.task_ids[0], completed=done, total=total)

    def clear(self) -> None:
        self.cleanup.close()
        self.bar, self.step = None, ""


_displays: list[_Display] = []


@contextmanager
def showing() -> Iterator[None]:
    """Show reported progress on standard error while the block runs."""
    _displays.append(_Display())
    try:
        yield
    finally:
        _displays.pop().clear()


def report(step: str, done: int, total: int | None) -> None:
    """Say how far `step` has come. The lower packages take this function as a callback."""
    if _displays:
        _displays[-1].update(step, done, total)


def clear() -> None:
    """Take the bar off the terminal, before results are printed there."""
    if _displays:
        _displays[-1].clear()


def track(items: Iterable[T], step: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, reporting each one."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    for done, item in enumerate(items):
        report(step, done, total)
        yield item
    clear()
