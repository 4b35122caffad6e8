"""Cached stages: a killed run resumes, and a changed setting redoes only what depends on it."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from gec.arrays import checksum
from gec.saving import replacing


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
        """Return the stage's folder, which `build` fills unless it is there already."""
        path = self.path(name, inputs)
        if not path.is_dir():
            with replacing(path) as spare:
                spare.mkdir()
                build(spare)
        return path

    def _describe(self, path: Path) -> str:
        if path.is_relative_to(self.root):
            return path.relative_to(self.root).as_posix()
        return checksum(path)
