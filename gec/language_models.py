"""Opening users' language models: our own files, ARPA files and KenLM binaries."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import lm
from gec import progress
from gec.errors import InputError
from gec.files import read_lines

_VERIFIED_BYTES = 1 << 26


def open_scorer(path: Path, bits: int = 32) -> lm.Scorer:
    """A model of any format. An ARPA file is imported with `bits` for each number."""
    if not path.exists() or path.is_dir():
        raise InputError(f"{path}: no language model file is there")
    with as_input_errors():
        model = lm.load(path, bits=bits, read_lines=read_lines, progress=progress.report)
        if isinstance(model, lm.Model) and model.file_bytes <= _VERIFIED_BYTES:
            model.verify()
    return model


def open_model(path: Path, bits: int = 32) -> lm.Model:
    """A model whose tables we can read, as the decoder must."""
    model = open_scorer(path, bits)
    if not isinstance(model, lm.Model):
        raise InputError(f"{path}: a KenLM binary can only score sentences; use its ARPA file")
    return model


@contextmanager
def as_input_errors() -> Iterator[None]:
    """Raise the `lm` package's errors as `InputError`."""
    try:
        yield
    except lm.LmError as error:
        raise InputError(str(error)) from error
