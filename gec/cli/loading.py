"""Opening a model for a command."""

import logging
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gec.corrector import Corrector

_ONCE = "only the first run takes this long"
_EACH_TIME = "to do so only once, set NUMBA_CACHE_DIR to a folder that you can write to"


def load_corrector(model: str, **settings: Any) -> "Corrector":
    """`Corrector.load`, with a word of explanation if the run has to compile."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle BLAS threads spin as NumPy loads.
    explain_compiling()
    from gec.corrector import Corrector

    return Corrector.load(model, **settings)


def explain_compiling() -> None:
    """Say why the user must wait, when Numba first compiles."""
    from numba.core import event

    class Notice(event.Listener):
        given = False

        def on_start(self, started: event.Event) -> None:
            if not self.given:
                self.given = True
                kept = started.data["dispatcher"].stats.cache_path
                logging.warning("compiling for this computer; %s", _ONCE if kept else _EACH_TIME)

        def on_end(self, ended: event.Event) -> None:
            pass

    event.register("numba:compile", Notice())
