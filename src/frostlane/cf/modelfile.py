"""The model file: a zip archive of one JSON document and plain NumPy arrays. Opening it runs no code.

In the document, anything that JSON lacks is an object with one key: {"array": name}, {"model": {...}}, {"tuple": [...]}
or {"dict": {...}}. The archive's checksums show damage, and every array that a kernel indexes by is checked as well.
"""

import io
import json
import os
import shutil
import uuid
import zipfile
import zlib
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import polars as pl

from frostlane.cf.algorithm import Algorithm
from frostlane.cf.ids import Ids
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.ratings import Declared, Ratings
from frostlane.errors import InputError

File = str | os.PathLike[str] | IO[bytes]

FORMAT = "frostlane-model"
VERSION = 1
_DOCUMENT = "model.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError, pl.exceptions.PolarsError),
)


class _Unsupported(InputError):
    """The file is sound, but not for this release."""


def write_model(model: Algorithm, target: File) -> None:
    try:
        if isinstance(target, str | os.PathLike):
            _replace(Path(target).resolve(), model)
        else:
            _write(model, _binary(target, "write"))
    except OSError as error:
        raise InputError(f"Cannot write the model to {_name_of(target)}: {error.strerror or error}.") from error


def _replace(target: Path, model: Algorithm) -> None:
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        with draft.open("xb") as file:
            # The file holds the ratings, so it must not become readable to more people than it was.
            if target.is_file():
                shutil.copymode(target, draft)
            _write(model, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


def _write(model: Algorithm, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        _Writer(archive).write(model)


def _binary(file: Any, method: str) -> IO[bytes]:
    if isinstance(file, io.TextIOBase) or not hasattr(file, method):
        raise InputError(f"A model needs a path or a file opened in binary mode, not a {type(file).__name__}.")
    return cast(IO[bytes], file)


def _name_of(file: File) -> Any:
    return file if isinstance(file, str | os.PathLike) else getattr(file, "name", "the given file")


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts as a model file does, even if the rest is damaged."""
    try:
        # A look at a pipe would use up its first rows.
        if not Path(path).is_file():
            return False
        with Path(path).open("rb") as file:
            head = file.read(30 + len(_DOCUMENT))
    except OSError:
        return False
    # The document is the first member, and a zip member's name follows 30 bytes of header.
    return head.startswith(b"PK") and head.endswith(_DOCUMENT.encode())


def read_model(source: File) -> Any:
    name = _name_of(source)
    with ExitStack() as opened:
        try:
            if isinstance(source, str | os.PathLike):
                file: IO[bytes] = opened.enter_context(Path(source).open("rb"))
            else:
                file = _binary(source, "read")
            # An archive is read from its end.
            file = file if file.seekable() else io.BytesIO(file.read())
        except OSError as error:
            raise InputError(f"Cannot open the model {name}: {error.strerror or error}.") from error
        try:
            return _Reader(opened.enter_context(zipfile.ZipFile(file))).read()
        except _Unsupported as error:
            raise InputError(f"{name} {error}") from None
        except _DAMAGE as error:
            raise InputError(f"{name} is damaged, or is not a Frostlane model file ({error}).") from error


def checked_rows(parts: list[Array], shape: tuple[int, int], dtype: type, *, ordered: bool = True) -> Rows:
    """A matrix from a file, once it is certain that no kernel will read outside it."""
    starts, columns, values = parts
    types = zip(parts, (np.int64, np.uint32, dtype), strict=True)
    if any(part.dtype != expected or part.ndim != 1 for part, expected in types):
        raise ValueError("a matrix has arrays of the wrong type")
    if len(starts) != shape[0] + 1 or starts[0] != 0 or not starts[-1] == len(columns) == len(values):
        raise ValueError("a matrix has arrays of the wrong length")
    if (starts[1:] < starts[:-1]).any() or (columns >= shape[1]).any() or not np.isfinite(values).all():
        raise ValueError("a matrix has entries out of range")
    if (np.diff(starts) > shape[1]).any():
        raise ValueError("a matrix has a row that is too long")
    if ordered and not np.isin(np.flatnonzero(columns[1:] <= columns[:-1]) + 1, starts).all():
        raise ValueError("a matrix has entries out of order")
    return Rows(starts, columns, values, shape[1])


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._arrays: dict[str, Array] = {}
        self._ratings: list[Ratings] = []

    def write(self, model: Algorithm) -> None:
        document = {"format": FORMAT, "version": VERSION, "model": self._encoded(model)}
        document["ratings"] = [self._encoded(_parts_of(ratings)) for ratings in self._ratings]
        self._archive.writestr(zipfile.ZipInfo(_DOCUMENT), json.dumps(document))
        for name, array in self._arrays.items():
            with self._archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)

    def _encoded(self, value: Any) -> Any:
        match value:
            case np.ndarray():
                self._arrays[name := f"{len(self._arrays)}.npy"] = value
                return {"array": name}
            case np.generic():
                return value.item()
            case Algorithm():
                return {"model": self._model(value)}
            case dict():
                return {"dict": {key: self._encoded(part) for key, part in value.items()}}
            case tuple():
                return {"tuple": [self._encoded(part) for part in value]}
            case list():
                return [self._encoded(part) for part in value]
        return value

    def _model(self, model: Algorithm) -> dict[str, Any]:
        described = {"algorithm": type(model).__name__, "settings": self._encoded(model.settings())}
        if not hasattr(model, "ratings"):
            return described
        # Models within a model share their ratings, which are written once.
        if model.ratings not in self._ratings:
            self._ratings.append(model.ratings)
        return described | {"ratings": self._ratings.index(model.ratings), "state": self._encoded(model._state())}


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._ratings: list[Ratings] = []

    def read(self) -> Algorithm:
        # Nothing is written compressed, so nothing can unpack to more than the size of the file.
        if any(member.compress_type != zipfile.ZIP_STORED for member in self._archive.infolist()):
            raise ValueError("it is compressed")
        document = json.loads(self._archive.read(_DOCUMENT))
        if document["format"] != FORMAT:
            raise ValueError("it is of another format")
        if document["version"] > VERSION:
            raise _Unsupported(
                f"has format version {document['version']}, and this release reads up to {VERSION}. Upgrade Frostlane."
            )
        self._ratings = [_ratings_from(self._decoded(parts)) for parts in document["ratings"]]
        return self._model(document["model"]["model"])

    def _decoded(self, value: Any) -> Any:
        match value:
            case {"array": name}:
                with self._archive.open(name) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                    # The checksum is only compared at the end of the member.
                    if member.read(1):
                        raise ValueError("an array is longer than it says")
                return array
            case {"model": described}:
                return self._model(described)
            case {"dict": parts}:
                return {key: self._decoded(part) for key, part in parts.items()}
            case {"tuple": parts}:
                return tuple(self._decoded(parts))
            case list():
                return [self._decoded(part) for part in value]
        return value

    def _model(self, described: dict[str, Any]) -> Algorithm:
        if described["algorithm"] not in Algorithm.by_name:
            raise _Unsupported(f"holds the algorithm {described['algorithm']!r}, which this release does not have.")
        model: Algorithm = Algorithm.by_name[described["algorithm"]](**self._decoded(described["settings"]))
        if "ratings" in described:
            model.ratings = self._ratings[described["ratings"]]
            model._restore(self._decoded(described["state"]))
        return model


def _parts_of(ratings: Ratings) -> dict[str, Any]:
    return {
        "users": _stored_ids(ratings.users),
        "items": _stored_ids(ratings.items),
        "by_user": list(ratings.by_user[:3]),
        "times": ratings.times,
        "tallies": ratings.tallies,
        "declared": asdict(ratings.declared),
        "repeated": ratings.repeated,
    }


def _stored_ids(ids: Ids) -> Any:
    return ids.as_list if ids.series.dtype == pl.String else ids.series.to_numpy()


def _ratings_from(parts: dict[str, Any]) -> Ratings:
    users, items = (
        Ids(pl.Series(stored, dtype=pl.String if isinstance(stored, list) else pl.Int64))
        for stored in (parts["users"], parts["items"])
    )
    if any(ids.series.has_nulls() or ids.series.n_unique() != len(ids) for ids in (users, items)):
        raise ValueError("ids are repeated or missing")
    if any(ids.series.dtype == pl.Int64 and not ids.series.is_sorted() for ids in (users, items)):
        raise ValueError("ids are out of order")
    by_user = checked_rows(parts["by_user"], (len(users), len(items)), np.float64)
    if any(parts[name] is not None and parts[name].shape != by_user.values.shape for name in ("times", "tallies")):
        raise ValueError("an array has the wrong length")
    ratings = Ratings.assemble(users, items, by_user, Declared(**parts["declared"]), parts["times"], parts["tallies"])
    ratings.repeated = int(parts["repeated"])
    return ratings
