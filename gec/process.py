"""Settings for the processes that we own: a command's, and its workers'."""

import gc
import signal

_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # Python's 700 spends a tenth of start-up collecting.
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
# Otherwise glibc hands a batch's memory back to the system, and the next batch faults it in again.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(256 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
WORKER_ENVIRONMENT = dict.fromkeys(_THREAD_COUNTS, "1") | _KEEP_MEMORY


def collect_rarely() -> None:
    """Our work makes many objects and hardly any cycles."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def start_worker() -> None:
    """Prepare a local worker. Ctrl-C is for its parent to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
