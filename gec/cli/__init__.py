"""The command line. All printing and every exit happens in this package.

Each command is a module of its own name. It imports its heavy dependencies inside the command,
so that `--help` starts fast.
"""

import gc
import logging
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module

import typer

from gec import progress
from gec.errors import InputError

_COMMANDS = "correct nbest serve evaluate analyze train rerank corpus lm model".split()
_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # Python's 700 spends a tenth of start-up collecting.


def create_app(commands: Iterable[str] = _COMMANDS) -> typer.Typer:
    """The application with these commands."""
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
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Closed by the caller, or under Windows' pythonw.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115, PTH123
    logging.basicConfig(format="gec: %(message)s")
    logging.getLogger("bs4").setLevel(logging.ERROR)  # It warns of a decoding that we never use.
    named = [name for name in sys.argv[1:2] if name in _COMMANDS]
    try:
        with _ending_cleanly(), progress.showing():
            create_app(named or _COMMANDS)(prog_name="gec")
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


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    """However a command is cut short, it removes its unfinished files and ends its workers."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    endings = [number for number in endings if signal.getsignal(number) == signal.SIG_DFL]
    for number in endings:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            from gec.parallel import stop_workers

            stop_workers()
        raise
    finally:
        for number in endings:
            signal.signal(number, signal.SIG_DFL)


def _fail(message: str) -> None:
    print(f"gec: error: {message}", file=sys.stderr)
    sys.exit(2)
