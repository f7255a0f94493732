"""The background process: it waits for its turn, does one ticket's job, and ends."""

import os
import pkgutil
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from bonecore.errors import InputError
from bonecore.saving import disk_problem, is_disk_full
from bonecore.studies.queue import END, NO_ROOM, PROGRESS, RUNNING, Queue, Status, Ticket

_SECONDS_BETWEEN_LOOKS = 0.3
_NICENESS = 10  # so that the pages always get the processor first


class _Watch(threading.Thread):
    """It posts the progress, and on a cancel ends the process even in the middle of a fit."""

    def __init__(self, ticket: Path, job: Path) -> None:
        super().__init__(daemon=True)
        self.ticket, self.job = ticket, job
        self.latest: Status | None = None

    def progress(self, share: float, what: str) -> None:
        self.latest = Status("running", float(share), what)

    def run(self) -> None:
        posted = None
        while self.ticket.exists():
            if (latest := self.latest) and latest != posted:
                with suppress(OSError):  # a missed report is no reason to lose the work
                    latest.write(self.job / PROGRESS)
                    posted = latest
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(0)


def work_on(waiting: Path) -> None:
    queue = Queue(waiting.parent)
    with queue.turn:
        for left_by_the_dead in queue.folder.glob(f"*{RUNNING}"):
            left_by_the_dead.unlink(missing_ok=True)
        try:
            running = waiting.replace(waiting.with_suffix(RUNNING))
            ticket = msgspec.json.decode(running.read_bytes(), type=Ticket)
        except FileNotFoundError:
            return  # cancelled, or done by another server's process
        watch = _Watch(running, Path(ticket.job))
        watch.start()
        ending = _ending(ticket, watch)
        try:
            ending.write(watch.job / END)
        except OSError as error:
            if is_disk_full(error):
                (watch.job / NO_ROOM).touch()
        running.unlink(missing_ok=True)


def _ending(ticket: Ticket, watch: _Watch) -> Status:
    try:
        pkgutil.resolve_name(ticket.task)(watch.job, watch.progress)
    except InputError as error:
        return Status("failed", note=str(error))
    except OSError as error:
        return Status("failed", note=disk_problem(error))
    except MemoryError:
        return Status("failed", note="It ran out of memory. Try fewer inputs or models.")
    except Exception as error:
        where = f" ({watch.latest.note})" if watch.latest else ""
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}"
        return Status("failed", note=f"It met a fault in BoneCore{where}. {cause}")
    return Status("done", 1.0)


if __name__ == "__main__":
    if sys.platform != "win32":  # where the queue sets the priority as it starts the process
        os.nice(max(0, _NICENESS - os.nice(0)))
    work_on(Path(sys.argv[1]))
