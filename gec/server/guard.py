"""Keeping other web sites out of the server, and users' text out of its log."""

import logging
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}

_log = logging.getLogger(__name__)


def refusal(status: int, message: str) -> JSONResponse:
    """The reply to any request that fails."""
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)


class Guard:
    """Answers only under known host names, and only to its own page and the given `origins`.

    The first check defeats DNS rebinding. The second is needed beside CORS, which hides a reply
    from another site but lets its form posts through.
    """

    def __init__(self, app: ASGIApp, hosts: Iterable[str], origins: Iterable[str]) -> None:
        self._app = app
        self._hosts = {*LOOPBACK, *(host.lower().strip("[]") for host in hosts)}
        self._origins = set(origins)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._objection(Headers(scope=scope)) or self._app
        try:
            await app(scope, receive, send_with_headers)
        except Exception as error:  # Its message might quote the essay.
            _log.error("a request failed with %s", type(error).__name__)
            if not started:
                await refusal(500, "the server failed")(scope, receive, send_with_headers)

    def _objection(self, headers: Headers) -> JSONResponse | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if _host_name(host) not in self._hosts:
            return refusal(400, "unknown host name; start the server with --allow-host NAME")
        own = origin in (None, f"http://{host}", f"https://{host}")
        if not own and self._origins.isdisjoint((origin, "*")):
            return refusal(
                403, f"to allow this site, start the server with --allow-origin {origin}"
            )
        return None


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
