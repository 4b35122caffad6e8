"""The command line. All printing and every exit happens in this package.

A command's module imports its heavy dependencies inside the command, so that `--help` and the
other commands start fast.
"""

import logging
import os
import sys

import typer

from gec import progress
from gec.cli import analyze, corpus, correct, evaluate, lm, model, nbest, rerank, serve, train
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


app.command()(correct.correct)
app.command()(nbest.nbest)
app.command()(serve.serve)
app.command()(evaluate.evaluate)
app.command()(analyze.analyze)
app.command()(train.train)
app.add_typer(rerank.app, name="rerank")
app.add_typer(corpus.app, name="corpus")
app.add_typer(lm.app, name="lm")
app.add_typer(model.app, name="model")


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
