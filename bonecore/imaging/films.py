"""List the films in some files, folders or zips from a PACS, without decoding any."""

import os
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from bonecore.errors import InputError
from bonecore.imaging.radiograph import Radiograph
from bonecore.imaging.reading import file_contents, opened, read_radiograph
from bonecore.imaging.reading.formats import (
    SIGNATURE_BYTES,
    ZIP_SIGNATURES,
    check_file_size,
    identify,
    plainly,
)
from bonecore.storage import BOUNDED_METHODS, most_members, read_member

MAX_FILES = 50_000
MAX_ZIP_BYTES = 50_000_000_000
MAX_UPLOADED_ZIP_BYTES = 5_000_000_000  # it is listed while a page waits

# A file named like a film is listed even if its contents are not one, so that its loss is seen.
_FILM_SUFFIXES = {".dcm", ".dicom", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".nrrd"}
_PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp"}


@dataclass(frozen=True)
class Film:
    """One file, on disk, in memory or inside a zip."""

    name: str = field(repr=False)
    source: Path | bytes = field(repr=False)
    member: str | None = field(default=None, repr=False)
    summary: str = ""  # from a DICOM header: "left, knee, lateral, 2304 × 2880"
    problem: str | None = None  # why it cannot be read, where the header already tells

    def read(self, spacing_mm: float | tuple[float, float] | None = None) -> Radiograph:
        return read_radiograph(self.contents(), spacing_mm)

    def contents(self) -> bytes:
        if self.problem:
            raise InputError(self.problem)
        if self.member is None:
            return file_contents(self.source)
        with plainly(), opened(self.source) as file, zipfile.ZipFile(file) as archive:
            check_file_size((member := archive.getinfo(self.member)).file_size)
            return read_member(archive, member)


def list_films(sources: Iterable[str | os.PathLike[str] | tuple[str, bytes]]) -> list[Film]:
    """Each source is a path, or an upload's name and bytes. A file given by itself is always
    listed; in a folder or zip, whatever is not a film is passed over. If no film can be read, the
    error gives the first one's reason."""
    films: list[Film] = []
    for source in sources:
        if isinstance(source, tuple):
            films += _in_file(Film(*source))
        elif Path(source).is_dir():
            films += _in_folder(Path(source))
        else:
            films += _in_file(Film(os.fspath(source), Path(source)))
    if not films:
        raise InputError("No DICOM, PNG, JPEG, TIFF, BMP or NRRD image was found there.")
    if all(film.problem for film in films):
        others = f"None of these {len(films)} files can be read. The first: " * (len(films) > 1)
        raise InputError(f"{others}{films[0].problem}")
    return films


def check_zip_listing(zipped: bytes) -> None:
    """Before it is opened, since a small upload can list millions of empty files."""
    if most_members(zipped) > 4 * MAX_FILES:  # a PACS gives each film folders of its own
        raise _too_many("zip")


def _too_many(container: str) -> InputError:
    return InputError(f"The {container} holds more than the limit of {MAX_FILES:,} files.")


def _in_file(film: Film, *, named: bool = True) -> list[Film]:
    try:
        with opened(film.source) as file:
            zipped = file.read(4) in ZIP_SIGNATURES
            if zipped and (named or film.name.lower().endswith(".zip")):
                return _in_zip(film, file)
            return _examined(film, file, named=named)
    except InputError as error:
        return [replace(film, problem=str(error))]


def _in_folder(folder: Path) -> list[Film]:
    found = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    paths = {path.relative_to(folder).as_posix(): path for path in islice(found, MAX_FILES + 1)}
    return [
        film
        for name in _candidates(list(paths), "folder")
        if paths[name].is_file()
        for film in _in_file(Film(paths[name].as_posix(), paths[name]), named=False)
    ]


def _in_zip(outer: Film, file: IO[bytes]) -> list[Film]:
    limit = MAX_ZIP_BYTES
    if isinstance(outer.source, bytes):
        check_zip_listing(outer.source)
        limit = MAX_UPLOADED_ZIP_BYTES
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        raise InputError("The zip is damaged or truncated. Download it again.") from None
    entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
    if sum(entry.file_size for entry in entries.values()) > limit:
        raise InputError(f"The zip expands to over the limit of {limit // 10**9} GB.")
    if any(entry.flag_bits & 1 for entry in entries.values()):
        raise InputError("The zip has a password. Extract it first.")
    if {e.compress_type for e in entries.values()} - BOUNDED_METHODS:
        raise InputError("The zip uses a compression other than deflate. Extract it first.")

    films = []
    for name in _candidates(list(entries), "zip"):
        film = Film(f"{outer.name}/{name}", outer.source, name)
        try:
            check_file_size(entries[name].file_size)
            with plainly(), archive.open(name) as member:
                films += _examined(film, member, named=False)
        except InputError as error:
            films.append(replace(film, problem=str(error)))
    return films


def _candidates(names: list[str], container: str) -> list[str]:
    """In order, without hidden files, a DICOMDIR, or the previews and logos beside one."""
    if len(names) > MAX_FILES:
        raise _too_many(container)
    paths = {name: PurePosixPath(name.replace("\\", "/").lower()) for name in sorted(names)}
    exports = {path.parent for path in paths.values() if path.name == "dicomdir"}
    return [
        name
        for name, path in paths.items()
        if path.name != "dicomdir"
        and not any(part.startswith(".") or part == "__macosx" for part in path.parts)
        and not (path.suffix in _PICTURE_SUFFIXES and exports.intersection(path.parents))
    ]


def _examined(film: Film, file: IO[bytes], *, named: bool) -> list[Film]:
    file.seek(0)
    try:
        kind = identify(file.read(SIGNATURE_BYTES))
    except InputError:
        if named or PurePosixPath(film.name).suffix.lower() in _FILM_SUFFIXES:
            raise
        return []
    if kind != "dicom":
        return [film]
    from bonecore.imaging.reading import dicom, tags

    with plainly():
        return [replace(film, summary=tags.summary(dicom.parse(file, with_pixels=False)))]
