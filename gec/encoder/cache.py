"""The user's copy of the encoder, made ready to run on first use."""

import hashlib
import logging
import os
import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from decoder.lexicon import Lexicon
from decoder.strings import unpack
from gec.arrays import Arrays, save_arrays
from gec.encoder.pieces import Splitter
from gec.encoder.pretrained import TOKENIZER, Pretrained
from gec.encoder.tags import SITES
from gec.errors import InputError
from gec.saving import replacing

GRAPH, PROBE = "graph.onnx", "probe.onnx"
_FORMAT = 1
_FILES = (GRAPH, PROBE, TOKENIZER, "pieces.npy", "positions.npy")

_log = logging.getLogger(__name__)


def prepared(arrays: Arrays, lexicon: Lexicon) -> Path:
    """The folder with the graph, the tokenizer and the embeddings. One process makes it."""
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    root = Path(os.environ.get("GEC_CACHE") or user_cache_path("gec", appauthor=False))
    folder = root.expanduser() / f"encoder-{_FORMAT}-{digest.hexdigest()[:16]}"
    if not _is_whole(folder):
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not _is_whole(folder):
                    _prepare(folder, arrays, lexicon)
        except OSError as error:
            raise InputError(
                f"could not prepare the encoder in {root} ({error}); "
                "set GEC_CACHE to a writable folder with 200 MB free"
            ) from error
    return folder


def _is_whole(folder: Path) -> bool:
    return all((folder / file).is_file() for file in _FILES)


def _prepare(folder: Path, arrays: Arrays, lexicon: Lexicon) -> None:
    from gec.encoder.graph import build, probe

    name, fingerprint = unpack(arrays["encoder"])
    source = Pretrained(name)
    if source.fingerprint() != fingerprint:
        raise InputError(
            f"{source.folder}: not the encoder that this model was trained on; "
            f"set GEC_ENCODER to a folder with the files of {name}"
        )
    _log.warning("Preparing the encoder in %s. This happens once.", folder)
    splitter, pieces = Splitter(source.folder / TOKENIZER), source.pieces()
    vectors = {
        site: splitter.vectors(unpack(arrays[f"{site}.labels"]), lexicon, pieces) for site in SITES
    }
    with replacing(folder) as spare:
        save_arrays(spare, {"pieces": pieces.astype(np.float16), "positions": source.positions()})
        del pieces
        (spare / PROBE).write_bytes(probe().SerializeToString())
        shutil.copyfile(source.folder / TOKENIZER, spare / TOKENIZER)
        (spare / GRAPH).write_bytes(build(source, arrays, vectors).SerializeToString())
