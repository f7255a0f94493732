import os
import subprocess
import sys

import psutil
import pytest

from bonecore.studies.queue import Queue, Status
from tests.conftest import wait_until

TASKS = """
import os, time
from bonecore.errors import InputError

def until_told(job, progress):
    (job / "pid").write_text(str(os.getpid()))
    progress(0.25, "Half asleep")
    while not (job / "go").exists():
        time.sleep(0.02)

def refuses(job, progress):
    raise InputError("Too few rows.")

def crashes(job, progress):
    progress(0.5, "Dividing")
    1 / 0
"""


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    (tmp_path / "queued_tasks.py").write_text(TASKS)
    monkeypatch.syspath_prepend(tmp_path)
    return __import__("queued_tasks")


@pytest.fixture
def queue(tmp_path):
    yield (queue := Queue(tmp_path / "queue"))
    for job in tmp_path.glob("job-*"):
        queue.cancel(job)


@pytest.fixture
def jobs(tmp_path):
    folders = [tmp_path / f"job-{number}" for number in range(3)]
    for folder in folders:
        folder.mkdir()
    return folders


def at_work(queue, job):
    wait_until(lambda: queue.status(job) == Status("running", 0.25, "Half asleep"))
    return psutil.Process(int((job / "pid").read_text()))


def test_jobs_take_turns_at_low_priority_and_leave_no_process(queue, jobs, tasks):
    first, second, third = jobs
    for job in jobs:
        queue.submit(job, tasks.until_told)
    process = at_work(queue, first)
    assert process.pid != os.getpid()
    assert sys.platform == "win32" or process.nice() >= 10
    elsewhere = Queue(queue.folder)
    assert [elsewhere.status(job) for job in (second, third)] == [
        Status("waiting", ahead=1),
        Status("waiting", ahead=2),
    ]

    queue.cancel(second)
    (first / "go").touch()
    last = at_work(queue, third)
    assert not process.is_running()
    assert [queue.status(job).state for job in jobs] == ["done", "cancelled", "running"]
    assert not (second / "pid").exists()

    queue.cancel(third)  # in the middle of a step that reports nothing
    wait_until(lambda: not last.is_running())
    assert queue.status(third).state == "cancelled"


def test_a_killed_job_is_shown_as_such_holds_up_no_other_and_can_be_restarted(queue, jobs, tasks):
    killed, following, _ = jobs
    queue.submit(killed, tasks.until_told)
    queue.submit(following, tasks.until_told)
    at_work(queue, killed).kill()
    at_work(queue, following)
    assert queue.status(killed).state == "interrupted"

    for job in (killed, following):
        (job / "go").touch()
    queue.submit(killed, tasks.until_told)
    wait_until(lambda: queue.status(killed).state == "done")


def test_a_failure_is_told_in_a_line(queue, jobs, tasks):
    queue.submit(jobs[0], tasks.refuses)
    queue.submit(jobs[1], tasks.crashes)
    wait_until(lambda: not queue.status(jobs[1]).active)
    assert queue.status(jobs[0]) == Status("failed", note="Too few rows.")
    assert queue.status(jobs[1]).note.endswith("(Dividing). ZeroDivisionError: division by zero")


def test_a_process_that_cannot_start_is_not_tried_for_ever(queue, jobs, tasks, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(jobs[0] / "no-python"))
    queue.submit(jobs[0], tasks.refuses)
    wait_until(lambda: queue.status(jobs[0]).state == "interrupted")


@pytest.mark.parametrize("with_worker", [False, True], ids=["alone", "with its worker"])
def test_after_the_server_is_killed_the_next_one_carries_on(queue, jobs, tasks, with_worker):
    first, second, _ = jobs
    script = f"""
import pathlib, queued_tasks
from bonecore.studies.queue import Queue
for job in {[str(first), str(second)]}:
    Queue(pathlib.Path({str(queue.folder)!r})).submit(pathlib.Path(job), queued_tasks.until_told)
input()
"""
    paths = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, env=paths
    ) as server:
        wait_until((first / "progress.json").exists)
        server.kill()
    if with_worker:
        psutil.Process(int((first / "pid").read_text())).kill()
    for job in (first, second):
        (job / "go").touch()
    wait_until(lambda: queue.status(second).state == "done")
    assert queue.status(first).state == ("interrupted" if with_worker else "done")
