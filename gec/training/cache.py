"""Cached stages: a killed run resumes, and a changed setting redoes only what depends on it."""

import hashlib
import json
import logging
from collections.abc import Callable
from pathlib import Path

from gec.arrays import checksum
from gec.saving import replacing

_CHECKSUMS = "checksums"

_log = logging.getLogger(__name__)


class Cache:
    """A folder with one subfolder for each finished stage."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, name: str, inputs: object) -> Path:
        """Where stage `name` with these `inputs` is kept.

        `inputs` is anything that JSON can hold, and paths. Another stage's path stands for all
        that went into it; any other path stands for the content of its file.
        """
        described = json.dumps(inputs, sort_keys=True, default=self._describe)
        return self.root / f"{name}-{hashlib.sha256(described.encode()).hexdigest()[:12]}"

    def stage(self, name: str, inputs: object, build: Callable[[Path], object]) -> Path:
        """Return the stage's folder, which `build` fills unless it is there and whole."""
        path = self.path(name, inputs)
        if path.is_dir():
            recorded = path / _CHECKSUMS
            if recorded.is_file() and recorded.read_bytes() == _checksums(path):
                return path
            _log.warning("%s is damaged; making it again", path)
        with replacing(path) as spare:
            spare.mkdir()
            build(spare)
            (spare / _CHECKSUMS).write_bytes(_checksums(spare))
        return path

    def _describe(self, path: Path) -> str:
        stages = (folder for folder in (path, *path.parents) if folder.parent == self.root)
        if any((stage / _CHECKSUMS).is_file() for stage in stages):
            return path.relative_to(self.root).as_posix()
        return checksum(path)


def _checksums(folder: Path) -> bytes:
    files = (path for path in folder.glob("[!.]*") if path.name != _CHECKSUMS)
    return json.dumps({path.name: checksum(path) for path in files}, sort_keys=True).encode()
