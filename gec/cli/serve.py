"""`gec serve`."""

import logging
import os
import signal
from importlib.util import find_spec
from typing import Annotated

import typer

from gec.cli.loading import load_corrector
from gec.cli.options import ModelName
from gec.cli.selecting import MinConfidence, Only, Rerank, Skip, Words, selection
from gec.errors import InputError


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8081,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name that clients reach this computer by."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="A web site or browser add-on that may call the API."),
    ] = None,
    model: ModelName = "default",
    words: Words = None,
    min_confidence: MinConfidence = 0.0,
    only: Only = None,
    skip: Skip = None,
    rerank: Rerank = True,
) -> None:
    """Serve a page for correcting essays, a JSON API, and LanguageTool's API."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError('the server is an extra: in gec\'s folder, run pip install ".[server]"')
    settings = selection(words, only, skip)
    corrector = load_corrector(model, rerank=rerank, min_confidence=min_confidence, **settings)
    from gec.server.app import create_app, create_server, listen
    from gec.server.guard import LOOPBACK

    with listen(host, port) as listener:
        corrector.correct("She have two cat, becuase it is nice.")  # The first call is slow.
        app = create_app(corrector, hosts=[host, *(allow_host or ())], origins=allow_origin or ())
        if host not in LOOPBACK:
            logging.warning("others on the network can use this server, and it encrypts nothing")
        name = f"[{host}]" if ":" in host else host
        # The server passes a signal on once it has stopped. An ordinary exit would then wait for
        # the correction in hand, and print a traceback for each request that was cut short.
        signal.signal(signal.SIGINT, lambda *_: os._exit(0))
        signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
        typer.echo(f"Open http://{name}:{listener.getsockname()[1]}/ (Ctrl-C stops it)", err=True)
        create_server(app).run([listener])
