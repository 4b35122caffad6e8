"""How the hot loops of every package are compiled and cached.

`compiled` and `kernel` are for functions that Python calls. `helper` and `inline` are for those
that only compiled code calls: they get no way in from Python, which would double the time that they
take to compile, so a call from Python is interpreted.

Only `compiled` functions may allocate. The others go without Numba's reference counting, which
costs an atomic operation for each array in each call.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.types import unliteral
from numba.extending import typeof_impl

_TESTED = numba.version_info.short <= (0, 68)  # Later releases may change Numba's internals.


class _QuickCache(FunctionCache):
    """Loads machine code without first loading the compiler, which takes a third of a short run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _Helper:
    def __init__(self, dispatcher: Any) -> None:
        self.dispatcher = dispatcher

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher.py_func(*arguments)


@typeof_impl.register(_Helper)
def _type_of_helper(value: _Helper, context: Any) -> Any:
    return typeof_impl(value.dispatcher, context)


def _dispatcher(function: Callable[..., Any], **options: bool) -> Any:
    dispatcher: Any = numba.njit(no_cfunc_wrapper=True, **options)(function)  # type: ignore[call-overload]
    if _TESTED:  # Otherwise a function is compiled again for each constant that it is called with.
        template = dispatcher.get_call_template
        dispatcher.get_call_template = lambda args, kws: template(tuple(map(unliteral, args)), kws)
    return dispatcher


def _entry(function: Callable[..., Any], **options: bool) -> Any:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    dispatcher = _dispatcher(function, **options)
    with suppress(RuntimeError):  # No folder can be written, so every run compiles.
        if _TESTED:
            dispatcher._cache = _QuickCache(function)
        else:
            dispatcher.enable_caching()
    return dispatcher


def helper(function: Callable[..., Any], **options: bool) -> Any:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    return _Helper(_dispatcher(function, _nrt=False, no_cpython_wrapper=True, **options))


def records(shape: int | tuple[int, ...], **fields: Any) -> Any:
    """Zeroed rows whose `fields` are attributes, in compiled code and out of it."""
    return np.zeros(shape, list(fields.items())).view(np.recarray)


compiled = _entry
kernel = partial(_entry, _nrt=False)
inline = partial(helper, forceinline=True)
