"""Asking the processor to start loading memory that will be read soon."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload


def prefetch(tables: np.ndarray, bit: int) -> None:
    """Hint that `bit` of `tables` is needed soon. Any position is safe. A no-op without the JIT."""


@intrinsic
def _instruction(typing_context: Any, tables: Any, bit: Any) -> tuple[Any, Callable[..., None]]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(tables)(context, builder, arguments[0]).data
        address = cgutils.pointer_add(
            builder, data, builder.ashr(arguments[1], arguments[1].type(3)), cgutils.voidptr_t
        )
        int32 = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, int32(0), int32(3), int32(1)])  # read, keep, data

    return types.void(tables, types.int64), generate


@overload(prefetch, jit_options={"forceinline": True})
def _compiled(tables: Any, bit: Any) -> Callable[..., None]:
    def implementation(tables: Any, bit: Any) -> None:
        _instruction(tables, bit)  # type: ignore[call-arg]  # Numba adds the typing context.

    return implementation
