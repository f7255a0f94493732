"""Typed objects as one zip of JSON and arrays. Reading one never runs code."""

import io
import math
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.lib import format as npy

from bonecore.errors import InputError

# zipfile bounds the memory that it expands into only for these two methods.
BOUNDED_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}

_DOCUMENT = "content.json"


@dataclass(frozen=True)
class Limits:
    """For a kind of file that can come from someone else."""

    kind: str
    megabytes: int  # packed or not
    text_megabytes: int  # the JSON among them, which takes many times its size once it is read
    members: int

    def check(self, name: str, size: int, text: int = 0, members: int = 0) -> None:
        exceeded = {
            f"{self.megabytes:,} MB": size > self.megabytes * 10**6,
            f"{self.text_megabytes} MB of text": text > self.text_megabytes * 10**6,
            f"{self.members:,} parts": members > self.members,
        }
        for limit in filter(exceeded.get, exceeded):
            raise InputError(f"{name} holds more than the limit of {limit} for a {self.kind}.")

    def check_members(self, name: str, members: list[zipfile.ZipInfo]) -> None:
        text = sum(member.file_size for member in members if member.filename == _DOCUMENT)
        self.check(name, sum(member.file_size for member in members), text, len(members))

    def read(self, path: Path) -> bytes:
        self.check(path.name, path.stat().st_size)
        return path.read_bytes()


class _Envelope(msgspec.Struct):
    format_version: int
    content: msgspec.Raw = msgspec.Raw()  # a newer format need not have it


def pack(content: object, *, version: int, limits: Limits | None = None) -> bytes:
    """With `limits`, it refuses to make a file that could not be opened again."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add(name: str, data: bytes) -> None:
            # A ZipInfo has a fixed date, so equal content gives equal bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

        def store(value: object) -> object:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, np.ndarray):
                raise NotImplementedError(f"A {type(value).__name__} cannot be stored.")
            name, array = f"arrays/{len(archive.filelist)}.npy", io.BytesIO()
            np.save(array, value, allow_pickle=False)
            add(name, array.getvalue())
            return name

        document = {"format_version": version, "content": content}
        add(_DOCUMENT, msgspec.json.encode(document, enc_hook=store))
        if limits:
            limits.check_members("What is to be saved", archive.filelist)
    return buffer.getvalue()


def unpack[T](
    data: bytes,
    kind: type[T],
    *,
    version: int,
    name: str,
    limits: Limits | None = None,
    whole: Callable[[T], bool] = lambda content: True,
) -> T:
    """Read what `pack` wrote. `name` is what a message calls the file.

    A field typed as an abstract class is built as the class that its `implementation(tag)` names.
    `whole` tells whether the parts fit together, and may raise anything where they do not.
    """

    def load(field: Any, value: Any) -> Any:
        if field is np.ndarray:
            return _array(archive, unread.pop(value))  # each once, so that the limit holds
        return msgspec.convert(value, field.implementation(value["type"]), dec_hook=load)

    if limits:
        limits.check(name, len(data), members=most_members(data))
    problem = "is damaged, or is not a BoneCore file"
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if limits:
                limits.check_members(name, archive.filelist)
            unread = {m.filename: m for m in archive.filelist if m.compress_type in BOUNDED_METHODS}
            document = read_member(archive, unread.pop(_DOCUMENT))
            envelope = msgspec.json.decode(document, type=_Envelope)
            if envelope.format_version > version:
                raise InputError(
                    f"{name} is in format {envelope.format_version}, and this BoneCore reads up "
                    f"to format {version}. Upgrade BoneCore to open it."
                )
            content = msgspec.json.decode(envelope.content, type=kind, dec_hook=load)
        problem = "is damaged: its parts do not fit together"
        if whole(content):
            return content
    except InputError, MemoryError, ImportError:
        raise
    except Exception as error:  # a parser given damaged bytes can raise anything
        raise InputError(f"{name} {problem}.") from error
    raise InputError(f"{name} {problem}.")


def most_members(zipped: bytes) -> int:
    """A bound that needs no listing, which for millions of members would take gigabytes."""
    return zipped.count(b"PK\x01\x02")


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """`ZipFile.read` would expand all that there is, whatever size the zip declares."""
    with archive.open(member) as file:
        return file.read(member.file_size)


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    """NumPy allocates what a header claims before it reads, so the claim is checked first."""
    with archive.open(member) as file:
        if npy.read_magic(file) != (1, 0):  # later versions allow a header of 4 GB
            raise ValueError("BoneCore writes no such array.")
        shape, _, dtype = npy.read_array_header_1_0(file)
        if (
            not dtype.itemsize
            or math.prod(shape) * dtype.itemsize != member.file_size - file.tell()
        ):
            raise ValueError("The array's size is not its header's.")
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)
