"""Ending a command that is cut short."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_RETRY_SECONDS = 0.02


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """However a command is cut short, it removes its unfinished files and ends its workers."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    endings = [number for number in endings if signal.getsignal(number) == signal.SIG_DFL]
    for number in endings:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        with _repeating_lost_signals():
            yield
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            from gec.parallel import stop_workers

            stop_workers()
        raise
    finally:
        for number in endings:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def _repeating_lost_signals() -> Iterator[None]:
    """Python drops an exception that is raised in a callback from C, and LLVM makes many."""
    usual_hook = sys.unraisablehook
    lost: list[BaseException] = []
    retries: list[threading.Timer] = []

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        match dropped.exc_value:
            case KeyboardInterrupt() as error:
                number = signal.SIGINT
            case SystemExit(code=int(status)) as error if status > 128:
                number = signal.Signals(status - 128)
            case _:
                return usual_hook(dropped)
        lost.append(error)
        retries.append(threading.Timer(_RETRY_SECONDS, _thread.interrupt_main, [number]))
        retries[-1].start()

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual_hook
        for retry in retries:
            retry.cancel()
        if lost:
            raise lost[0]  # Any later error comes of the callback's unfinished work.
