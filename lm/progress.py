"""The callback through which long work reports how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Takes the name of the step, the amount done, and the total if that is known."""


def silent(step: str, done: int, total: int | None) -> None:
    """Report nothing."""
