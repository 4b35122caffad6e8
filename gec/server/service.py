"""The corrector behind the routes, and the limits that they share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.exceptions import HTTPException

from gec.corrector import Corrector

T = TypeVar("T")

MAX_TEXT_CHARS = 200_000
MAX_REQUEST_MB = 16
MAX_CONNECTIONS = 200


class Service:
    """Runs one correction at a time on one thread, so only waiting requests add to its memory."""

    def __init__(self, corrector: Corrector) -> None:
        self._corrector = corrector
        self._thread = ThreadPoolExecutor(1)

    async def run(self, work: Callable[[Corrector], T]) -> T:
        """Wait for `work` without holding up other requests."""
        return await asyncio.wrap_future(self._thread.submit(work, self._corrector))


def check_length(length: int) -> None:
    """Refuse a text that would keep the other clients waiting."""
    if length > MAX_TEXT_CHARS:
        raise HTTPException(
            413, f"the text is over the limit of {MAX_TEXT_CHARS:,} characters; use gec correct"
        )
