"""A model is a folder: a manifest, folders of plain arrays, and n-gram files."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import lm
from gec.arrays import Arrays, checksum, load_array, load_arrays, save_arrays
from gec.errors import InputError
from gec.saving import replacing

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent / "models"
_SHIPPED_NAMES = ("default", "large")
_LM_FOLDER = "lm"


@dataclass(frozen=True)
class Model:
    """`info` is the manifest's account of the model: its name, terms, recipe and data."""

    info: Mapping[str, Any] = field(default_factory=dict)
    parts: Mapping[str, Arrays] = field(default_factory=dict)
    lms: Mapping[str, lm.Model] = field(default_factory=dict)
    _shipped: tuple[str, str] | None = field(default=None, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers open their own installation's shipped model, and so share its memory."""
        if self._shipped:
            return _same_shipped, self._shipped
        return Model, (self.info, self.parts, self.lms)

    @classmethod
    def load(cls, name: str | Path) -> "Model":
        """Open `default`, `large` or a model folder, after checking every file."""
        folder = locate(name)
        manifest = _read_manifest(folder)
        if unlisted := _files(folder, manifest) - manifest["checksums"].keys():
            raise _damaged(folder, f"{MANIFEST} does not list {min(unlisted)}")
        paths = {file: _find(folder, manifest, file) for file in manifest["checksums"]}
        for file, path in paths.items():
            if not path.is_file() or checksum(path) != manifest["checksums"][file]:
                raise _damaged(folder, f"{file} is {'altered' if path.is_file() else 'missing'}")
        parts: dict[str, dict[str, Any]] = {}
        try:
            for file, path in paths.items():
                part = parts.setdefault(file.split("/")[0], {})
                part[path.stem] = lm.Model.open(path) if path.suffix == ".lm" else load_array(path)
        except ValueError as error:
            raise _damaged(folder, str(error)) from error
        lms = parts.pop(_LM_FOLDER, {})
        model = cls(manifest["info"], parts, lms)
        if folder.parent == SHIPPED and folder.name in _SHIPPED_NAMES:
            object.__setattr__(model, "_shipped", (folder.name, checksum(folder / MANIFEST)))
        return model

    def with_parts(self, **parts: Arrays) -> "Model":
        """A copy with these parts added or replaced."""
        return replace(self, parts={**self.parts, **parts})

    def save(self, folder: Path) -> None:
        """Write the model whole or not at all. Only another model may be replaced."""
        check_replaceable(folder)
        with replacing(folder) as spare:
            (spare / _LM_FOLDER).mkdir(parents=True)
            for name, model in self.lms.items():
                model.save(spare / _LM_FOLDER / f"{name}.lm")
            for name, arrays in self.parts.items():
                save_arrays(spare / name, arrays)
            files = sorted(spare.glob("*/*"))
            checksums = {file.relative_to(spare).as_posix(): checksum(file) for file in files}
            write_manifest(
                spare, {"format": FORMAT_VERSION, "info": self.info, "checksums": checksums}
            )


def locate(name: str | Path) -> Path:
    """The folder of a shipped model, or the folder `name` itself."""
    return SHIPPED / name if isinstance(name, str) and name in _SHIPPED_NAMES else Path(name)


def load_part(name: str | Path, part: str) -> dict[str, Any]:
    """The arrays of one part, unchecked, for callers that need nothing else of the model."""
    return load_arrays(locate(name) / part)


def check_replaceable(folder: Path) -> None:
    """Refuse to write a model over anything but an empty folder or a model and nothing else."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    try:
        own = {MANIFEST, *_read_manifest(folder)["checksums"]}
    except InputError:
        raise InputError(f"{folder}: it exists and is not a model; choose another name") from None
    for path in folder.rglob("*"):
        if path.is_file() and path.relative_to(folder).as_posix() not in own:
            raise InputError(f"{path}: not part of the model, and would be lost; move it away")


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    """Write a model's manifest."""
    (folder / MANIFEST).write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")


def _same_shipped(name: str, version: str) -> Model:
    if checksum(SHIPPED / name / MANIFEST) != version:
        raise InputError(f"a worker has another `{name}` model; install the same gec on each")
    return Model.load(name)


def _read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: not a model; name default, large or a folder with {MANIFEST}")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        newer = manifest["format"] > FORMAT_VERSION
        if not newer:
            manifest["info"], manifest["checksums"] = (
                dict(manifest["info"]),
                dict(manifest["checksums"]),
            )
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, f"{MANIFEST} cannot be read") from error
    if newer:
        raise InputError(
            f"{folder}: the model has format {manifest['format']}, and this gec reads up to "
            f"{FORMAT_VERSION}; upgrade gec"
        )
    return manifest


def _files(folder: Path, manifest: Mapping[str, Any]) -> set[str]:
    """The arrays and n-gram files that a model has, whether or not they have a checksum."""
    own = (path for path in folder.glob("[!.]*/[!.]*") if path.suffix in (".npy", ".lm"))
    shared = manifest.get("shared_with_default", ())
    return {path.relative_to(folder).as_posix() for path in own}.union(shared)


def _find(folder: Path, manifest: Mapping[str, Any], file: str) -> Path:
    """The shipped `large` model has no copy of the files that it shares with `default`."""
    if file.count("/") != 1 or ".." in file or "\\" in file or file.startswith("/"):
        raise _damaged(folder, f"{MANIFEST} names a file outside it")
    shared = file in manifest.get("shared_with_default", ())
    return (SHIPPED / "default" if shared else folder) / file


def _damaged(folder: Path, fault: str) -> InputError:
    return InputError(f"{folder}: the model is damaged ({fault}); copy or train it again")
