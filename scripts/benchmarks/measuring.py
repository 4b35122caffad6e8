"""Timing commands and calls, and printing the results."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

GEC = (sys.executable, "-m", "gec")
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    """CPU and wall seconds, and the peak resident size in megabytes."""

    cpu: float
    wall: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:7.2f} CPU s {self.wall:7.2f} s {self.megabytes:5.0f} MB"


def start(command: Sequence[object], **settings: object) -> "subprocess.Popen[bytes]":
    """Start a command whose arguments may be paths and numbers."""
    return subprocess.Popen(list(map(str, command)), **settings)  # type: ignore[call-overload]


def finish(process: "subprocess.Popen[bytes]", began: float) -> Cost:
    """Wait for a process, and return what it and its children cost."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    peak = usage.ru_maxrss * _BYTES_PER_UNIT / 1e6
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, peak)


def measure(
    *command: object,
    repeats: int = 1,
    source: Path | None = None,
    output: Path | None = None,
    statuses: Sequence[int] = (0,),
    **settings: object,
) -> Cost:
    """Run a command from `source` into `output`, and return the run of median CPU time."""
    costs = []
    for _ in range(repeats):
        with (
            (source or Path(os.devnull)).open("rb") as stdin,
            (output or Path(os.devnull)).open("wb") as stdout,
            tempfile.TemporaryFile() as stderr,
        ):
            began = time.perf_counter()
            process = start(command, stdin=stdin, stdout=stdout, stderr=stderr, **settings)
            costs.append(finish(process, began))
            if process.returncode not in statuses:
                stderr.seek(0)
                sys.exit(f"{command[:5]} failed:\n{stderr.read()[-2000:].decode(errors='replace')}")
    return sorted(costs)[repeats // 2]


def call_seconds(function: Callable[[], object], number: int = 1) -> float:
    """The CPU time of one call."""
    return timeit.timeit(function, timer=time.process_time, number=number) / number


def show(name: str, result: object) -> None:
    """Print one row."""
    print(f"{name:44} {result}", flush=True)
