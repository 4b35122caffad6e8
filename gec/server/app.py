"""The web application, and running it."""

import socket
from collections.abc import Sequence
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from gec.corrector import Corrector
from gec.errors import InputError
from gec.server import api, languagetool
from gec.server.guard import Guard, refusal
from gec.server.service import MAX_CONNECTIONS, MAX_REQUEST_MB, Service

_MAX_HEAD_BYTES = 1 << 20  # Some clients put the whole text in the address.


def create_app(
    corrector: Corrector, *, hosts: Sequence[str] = (), origins: Sequence[str] = ()
) -> ASGIApp:
    """The ASGI application. `hosts` and `origins` are allowed besides loopback and its own page."""
    app = FastAPI(
        title="gec",
        docs_url=None,  # These two pages load scripts from other sites.
        redoc_url=None,
        max_body_size=MAX_REQUEST_MB << 20,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys(
            (InputError, RequestValidationError, HTTPException), _refuse
        ),
    )
    service = Service(corrector)
    app.include_router(api.routes(service), prefix="/api")
    for prefix in ("/v2", ""):
        app.include_router(languagetool.routes(service), prefix=prefix)
    app.mount("/", StaticFiles(packages=[("gec.server", "static")], html=True))
    origins = [origin.rstrip("/") for origin in origins]
    shared = CORSMiddleware(
        app, allow_origins=origins, allow_methods=["GET", "POST"], allow_headers=["*"]
    )
    return Guard(shared, hosts, origins)


def listen(host: str, port: int) -> socket.socket:
    """Take the port, or say why it cannot be had."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port} ({error.strerror}); try another --host or --port"
        ) from error
    # Connections inherit this. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def create_server(app: ASGIApp) -> uvicorn.Server:
    """A server with no access log, since an address may hold an essay."""
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        http="h11",
        ws="none",
        lifespan="off",
        limit_concurrency=MAX_CONNECTIONS,
        h11_max_incomplete_event_size=_MAX_HEAD_BYTES,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


async def _refuse(request: Request, error: Any) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        return refusal(400, f"{where}: {fault['msg']}; send a JSON object as application/json")
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    return refusal(400, str(error))
