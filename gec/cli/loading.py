"""Opening a model for a command."""

import logging
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gec.corrector import Corrector


def load_corrector(model: str, **settings: Any) -> "Corrector":
    """`Corrector.load`, with a word of explanation if the first run has to compile."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle BLAS threads spin as NumPy loads.
    from numba.core import event

    from gec.corrector import Corrector

    class Notice(event.Listener):
        given = False

        def on_start(self, started: event.Event) -> None:
            if not self.given:
                self.given = True
                logging.warning("compiling for this computer; only the first run takes this long")

        def on_end(self, ended: event.Event) -> None:
            pass

    event.register("numba:compile", Notice())
    return Corrector.load(model, **settings)
