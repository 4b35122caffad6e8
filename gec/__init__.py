"""An offline grammatical error corrector for learner English."""

import importlib
from typing import TYPE_CHECKING, Any

from gec.errors import InputError

if TYPE_CHECKING:
    from gec.correction import Correction, Suggestion
    from gec.corrector import Corrector

__all__ = ["Correction", "Corrector", "InputError", "Suggestion"]

# Imported on first use, as they load Numba, which `gec --help` and the scorers do without.
_MODULES = {"Correction": "correction", "Suggestion": "correction", "Corrector": "corrector"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gec' has no attribute {name!r}")
    return getattr(importlib.import_module(f"gec.{_MODULES[name]}"), name)
