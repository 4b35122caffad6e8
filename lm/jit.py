"""How the hot loops of every package are compiled and cached.

`kernel` and `inline` are for functions that allocate nothing. They go without Numba's reference
counting, which costs an atomic operation for each array in each call.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.types import unliteral

_LAST_TESTED_NUMBA = (0, 68)


class _QuickCache(FunctionCache):
    """Loads machine code without first loading the compiler, which takes a third of a short run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _ignore_literals(dispatcher: Any) -> None:
    """Otherwise a function is compiled again for each constant that it is called with."""
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: template(tuple(map(unliteral, args)), kws)


def _compiler(**options: bool) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher: Any = numba.njit(**options)(function)  # type: ignore[call-overload]
        if dispatcher is not function:  # With the JIT off, it is.
            with suppress(RuntimeError):  # No folder can be written, so every run compiles.
                if numba.version_info.short <= _LAST_TESTED_NUMBA:
                    _ignore_literals(dispatcher)
                    dispatcher._cache = _QuickCache(function)
                else:
                    dispatcher.enable_caching()
        return dispatcher

    return decorate


compiled = _compiler()
kernel = _compiler(_nrt=False)
inline = _compiler(_nrt=False, forceinline=True)
