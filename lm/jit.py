"""How the hot loops are compiled.

Functions that allocate nothing go without Numba's reference counting. It would otherwise cost an
atomic operation for each array in each call, which is more than some of them do in all.
"""

from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {"cache": True, "_nrt": False}

kernel = njit(**_OPTIONS)
inline = njit(**_OPTIONS, forceinline=True)
