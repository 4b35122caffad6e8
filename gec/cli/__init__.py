"""The command line. All printing and every exit happens in this package.

A command's module imports its heavy dependencies inside the command, so that `--help` and the
other commands start fast.
"""

import importlib
import logging
import os
import sys

import typer

from gec import progress
from gec.errors import InputError

app = typer.Typer(
    help="Correct learner English offline, and train and evaluate correctors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _root() -> None:
    pass


for _name in ("correct", "nbest", "evaluate", "analyze", "train", "rerank", "corpus", "lm", "model"):
    try:
        _module = importlib.import_module(f"gec.cli.{_name}")
    except ModuleNotFoundError:
        continue
    if hasattr(_module, "app"):
        app.add_typer(_module.app, name=_name)
    else:
        app.command(_name)(getattr(_module, _name))


def main() -> None:
    """Run a command. Bad input ends in a one-line message and exit status 2."""
    logging.basicConfig(format="gec: %(message)s")
    try:
        with progress.showing():
            app(prog_name="gec")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except InputError as error:
        _fail(str(error))


def _fail(message: str) -> None:
    print(f"gec: error: {message}", file=sys.stderr)
    sys.exit(2)
