"""The command line. All printing and every exit happens in this package.

Each command is a module of its own name. It imports its heavy dependencies inside the command,
so that `--help` starts fast.
"""

import gc
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from gec.errors import InputError

if TYPE_CHECKING:
    import typer

_COMMANDS = "correct nbest serve evaluate analyze train rerank corpus lm model".split()


def create_app(commands: Iterable[str] = _COMMANDS) -> "typer.Typer":
    """The application with these commands."""
    import typer

    app = typer.Typer(
        help="Correct learner English offline, and train and evaluate correctors.",
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in commands:
        module = import_module(f"gec.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


def main() -> None:
    """Run a command. Bad input ends in a one-line message and exit status 2."""
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)
    except SystemExit as exit:
        if isinstance(exit.__context__, BrokenPipeError):  # Typer's 1 would mean "errors found".
            sys.exit(141)
        raise
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except InputError as error:
        _fail(str(error))
    finally:
        gc.freeze()  # Spares the interpreter a last collection on its way out.


def _run() -> None:
    """The imports are here so that an early Ctrl-C prints no traceback."""
    import logging

    from gec import process, progress
    from gec.cli.ending import ending_cleanly

    process.collect_rarely()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Closed by the caller, or under Windows' pythonw.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115, PTH123
    logging.basicConfig(format="gec: %(message)s")
    logging.getLogger("bs4").setLevel(logging.ERROR)  # It warns of a decoding that we never use.
    named = [name for name in sys.argv[1:2] if name in _COMMANDS]
    with ending_cleanly(), progress.showing():
        create_app(named or _COMMANDS)(prog_name="gec")


def _fail(message: str) -> None:
    print(f"gec: error: {message}", file=sys.stderr)
    sys.exit(2)
