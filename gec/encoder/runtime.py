"""Running the prepared graph on sentences of any length."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gec.arrays import load_arrays
from gec.encoder.cache import GRAPH, PROBE
from gec.encoder.pieces import Splitter
from gec.encoder.pretrained import TOKENIZER
from gec.encoder.tags import SITES
from gec.errors import InputError

_RUN_PIECES = 384
_WINDOW_PIECES = 160
"""Less than the encoder could take: the adapters have seen few longer sentences."""


class Logits(NamedTuple):
    """A row of logits for each of `sites`, which are all gaps or all tokens."""

    sites: np.ndarray
    actions: np.ndarray
    labels: np.ndarray


class _Window(NamedTuple):
    """Pieces between two marks, and a row for each site that they decide: it and its pieces."""

    numbers: np.ndarray
    sites: np.ndarray


class Runtime:
    """The encoder in a folder from `gec.encoder.cache`, on one thread."""

    def __init__(self, folder: Path) -> None:
        try:
            self._splitter = Splitter(folder / TOKENIZER)
            self._tables = load_arrays(folder)
            self._session = _session(folder / GRAPH, unsigned=_overflows(folder / PROBE))
        except ImportError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no base.
            raise InputError(f"{folder}: damaged ({error}); delete that folder") from error
        self._room = min(_WINDOW_PIECES, len(self._tables["positions"])) - 2

    def run(self, sentences: Sequence[Sequence[str]], origins: Sequence[int]) -> Iterator[Logits]:
        """Score each site once. Each sentence's sites are numbered from its origin."""
        windows = [
            window
            for tokens, origin in zip(sentences, origins, strict=True)
            if tokens
            for window in self._windows(tokens, origin)
        ]
        for length, group in groupby(sorted(windows, key=_length), _length):
            equal = list(group)
            runs = -(-len(equal) * length // _RUN_PIECES)
            for first in range(runs):
                yield from self._run(equal[first::runs], length)

    def _windows(self, tokens: Sequence[str], origin: int) -> Iterator[_Window]:
        """In a long sentence, each window leaves the sites near its cuts to its neighbours."""
        pieces = self._splitter.sentence(tokens)
        numbers, sites = pieces.numbers, pieces.sites()
        sites = np.column_stack([origin + np.arange(len(sites)), sites])
        if len(numbers) - 2 <= self._room:
            yield _Window(numbers, sites)
            return
        done, margin, end = 0, self._room // 5, len(numbers) - 1
        lefts = np.ascontiguousarray(sites[:, 1])
        for first in [*range(1, end - self._room, self._room - 2 * margin), end - self._room]:
            last = first + self._room
            until = len(sites) if last == end else int(lefts.searchsorted(last - margin))
            rows = sites[done:until] - [0, first - 1, first - 1]
            rows[:, 2] = np.minimum(rows[:, 2], self._room + 1)
            yield _Window(np.r_[numbers[0], numbers[first:last], numbers[-1]], rows)
            done = until

    def _run(self, windows: list[_Window], length: int) -> Iterator[Logits]:
        numbers = np.stack([window.numbers for window in windows])
        inputs = {"pieces": self._tables["pieces"][numbers] + self._tables["positions"][:length]}
        rows = np.concatenate(
            [window.sites + np.array([0, 1, 1]) * i * length for i, window in enumerate(windows)]
        )
        sites = []
        for kind, site in enumerate(SITES):
            own, inputs[f"{site}.left"], inputs[f"{site}.right"] = rows[rows[:, 0] % 2 == kind].T
            sites.append(own)
        outputs = self._session.run(None, inputs)
        return map(Logits, sites, outputs[::2], outputs[1::2])


def _length(window: _Window) -> int:
    return len(window.numbers)


def _overflows(probe: Path) -> bool:
    """Products with signed weights overflow on x86 without VNNI. Unsigned ones are far slower."""
    (sums,) = _session(probe).run(None, {"rows": np.full((16, 64), 255, np.uint8)})
    return bool((sums != 64 * 255 * 127).any())


def _session(graph: Path, *, unsigned: bool = False) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read when the library is loaded.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned)))
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
