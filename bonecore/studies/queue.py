"""Jobs that wait their turn for one background process. It knows nothing of what they compute.

A job is a folder, and a task that works in it. All state is on disk, so any tab or server sees
it: a ticket in the queue's folder while the job waits or runs, and how it ended in its own.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from bonecore.saving import (
    DISK_FULL,
    clear_drafts,
    disk_errors,
    drafted,
    write_through,
    write_whole,
)

Progress = Callable[[float, str], None]  # the share done, and what is being worked on
Task = Callable[[Path, Progress], None]  # a module's own function, so that it can be imported
WAITING, RUNNING = ".waiting", ".running"
PROGRESS, END = "progress.json", "end.json"
NO_ROOM = "disk-full"  # an empty file, which a disk with no room for END can still take

_dispatching: set[Path] = set()
_dispatching_lock = threading.Lock()


@dataclass(frozen=True)
class Status:
    state: Literal["waiting", "running", "done", "failed", "cancelled", "interrupted"]
    share: float = 0.0
    note: str = ""  # what is being worked on, or why it failed
    ahead: int = 0  # jobs that go first

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    def write(self, path: Path) -> None:
        write_whole(path, msgspec.json.encode(self))


@dataclass(frozen=True)
class Ticket:
    task: str
    job: str


@dataclass(frozen=True)
class Queue:
    folder: Path

    @property
    def turn(self) -> FileLock:
        """The process at work holds it, and the system releases it however that process ends."""
        return FileLock(self.folder / "turn.lock")

    def submit(self, job: Path, task: Task) -> None:
        """Or submit it again. The name of the job's folder must be unique in the queue."""
        if self.status(job).active:
            return
        ticket = Ticket(f"{task.__module__}:{task.__name__}", str(job))
        with disk_errors("The run could not be queued"):
            private_folder(self.folder)
            with drafted(self._ticket(job, WAITING)) as draft:
                write_through(draft, msgspec.json.encode(ticket))
                for name in (PROGRESS, END, NO_ROOM):
                    (job / name).unlink(missing_ok=True)
        self._wake()

    def status(self, job: Path) -> Status:
        # Read in the order in which a job moves on, so that it cannot slip between two looks.
        if waiting := self._waiting():
            self._wake()  # the server that queued them may be gone
        if (ticket := self._ticket(job, WAITING)) in waiting:
            running = any(self.folder.glob(f"*{RUNNING}"))
            return Status("waiting", ahead=waiting.index(ticket) + running)
        if self._ticket(job, RUNNING).exists() and self._at_work():
            return _read(job / PROGRESS) or Status("running", note="Starting")
        no_room = (job / NO_ROOM).exists()
        return _read(job / END) or (
            Status("failed", note=DISK_FULL) if no_room else Status("interrupted")
        )

    def cancel(self, job: Path) -> None:
        """A process stops as soon as its ticket is gone."""
        if self.status(job).active:
            with suppress(OSError):  # on a full disk it then reads as interrupted
                Status("cancelled").write(job / END)
            for stage in (WAITING, RUNNING):
                self._ticket(job, stage).unlink(missing_ok=True)

    def _ticket(self, job: Path, stage: str) -> Path:
        return self.folder / f"{job.name}{stage}"

    def _waiting(self) -> list[Path]:
        since = {}
        for ticket in self.folder.glob(f"*{WAITING}"):
            with suppress(FileNotFoundError):
                since[ticket] = ticket.stat().st_mtime_ns
        return sorted(since, key=lambda ticket: (since[ticket], ticket))

    def _at_work(self) -> bool:
        try:
            with self.turn.acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _wake(self) -> None:
        with _dispatching_lock:
            if self.folder not in _dispatching:
                _dispatching.add(self.folder)
                threading.Thread(target=self._dispatch, daemon=True).start()

    def _dispatch(self) -> None:
        """A fresh process for each job, so that its memory and its faults end with it."""
        while True:
            with _dispatching_lock:
                if not (waiting := self._waiting()):
                    _dispatching.remove(self.folder)
                    return
            if not _work_on(waiting[0]):
                waiting[0].unlink(missing_ok=True)  # or one that cannot start is tried for ever


def _work_on(ticket: Path) -> bool:
    command = [sys.executable, "-P", "-m", "bonecore.studies.worker", str(ticket)]
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    environment = os.environ | threads | {"PYTHONPATH": os.pathsep.join(sys.path)}
    # A library's warning may quote a cell, and so nothing that it prints is kept.
    quiet = subprocess.DEVNULL
    try:
        ended = subprocess.run(
            command,
            env=environment,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
    except OSError:
        return False
    return ended.returncode == 0


def _read(path: Path) -> Status | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Status)
    except OSError, msgspec.DecodeError:
        return None


def private_folder(folder: Path) -> None:
    """Whatever has to be created on the way is for its owner alone as well."""
    for part in (*reversed(folder.parents), folder):
        if not part.is_dir():
            part.mkdir(mode=0o700, exist_ok=True)


def create_job(job: Path, files: Mapping[str, bytes]) -> None:
    """Its folder appears with all of these files, or not at all."""
    private_folder(job.parent)
    with drafted(job) as draft:
        draft.mkdir(mode=0o700)
        for name, data in files.items():
            write_through(draft / name, data)


def jobs_in(folder: Path) -> list[Path]:
    """From the last name to the first. What a killed process left half saved there is removed."""
    clear_drafts(folder)
    jobs = sorted(folder.glob("[!.]*/"), reverse=True)
    for job in jobs:
        clear_drafts(job)
    return jobs
