"""Writing to disk so that a crash or a full disk leaves what was there, and no half of the new."""

import errno
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bonecore.errors import InputError

DISK_FULL = "The disk is full. Free some space and try again."

_DRAFT = ".saving-"
_LONGEST_SAVE_SECONDS = 3600


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step. An `OSError` names `path`."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
            path.write_bytes(data)
        else:
            with drafted(path) as draft:
                write_through(draft, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_through(draft: Path, data: bytes) -> None:
    """All the way to the disk, or a power cut could leave the name without its contents."""
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Where to make a file or a folder, which becomes `path` if the block ends well."""
    path = Path(os.path.realpath(path))  # a link goes on pointing at the file
    if path.exists() and not os.access(path, os.W_OK):  # renaming would not ask
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    clear_drafts(path.parent)
    with (
        _held(path.parent, alone=False),
        tempfile.TemporaryDirectory(dir=path.parent, prefix=_DRAFT) as folder,
    ):
        yield (draft := Path(folder, path.name))
        with suppress(OSError):  # a file that was private stays so
            shutil.copymode(path, draft)
        draft.replace(path)


def clear_drafts(folder: Path) -> None:
    """Those of processes that were killed while they saved, which may hold patients' data."""
    if drafts := list(folder.glob(f"{_DRAFT}*")):
        with _held(folder, alone=True) as nobody_is_saving:
            for draft in drafts:
                with suppress(OSError):
                    age = time.time() - draft.stat().st_mtime
                    if nobody_is_saving or age > _LONGEST_SAVE_SECONDS:
                        shutil.rmtree(draft)


@contextmanager
def _held(folder: Path, *, alone: bool) -> Iterator[bool]:
    """Whether the folder's lock was had. The system releases it however a process ends.

    Windows and some network drives have no such lock, and there a draft goes by its age.
    """
    held = False
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
                held = True
        yield held


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def disk_problem(error: OSError) -> str:
    return DISK_FULL if is_disk_full(error) else f"{error.strerror or error}".rstrip(".") + "."


@contextmanager
def disk_errors(what: str) -> Iterator[None]:
    """Such as a full disk, as a message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{what}. {disk_problem(error)}") from error
