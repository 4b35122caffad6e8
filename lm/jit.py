"""How the hot loops are compiled.

Functions that allocate nothing go without Numba's reference counting. It would otherwise cost an
atomic operation for each array in each call, which is more than some of them do in all.
"""

from numba import njit

kernel = njit(cache=True, _nrt=False)
inline = njit(cache=True, _nrt=False, forceinline=True)
