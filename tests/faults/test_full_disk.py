import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bonecore import InputError
from bonecore.cli import main
from bonecore.cohorts.phantoms import phantom_patients
from bonecore.saving import DISK_FULL, write_whole
from bonecore.studies import worker
from bonecore.studies.images.settings import Analysis, Intake
from bonecore.studies.images.stored import ImageStudy
from bonecore.studies.queue import Queue, Status
from bonecore.studies.workspace import Workspace

STORED = Path(__file__).parents[1] / "stored" / "format-1"
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX files")


@pytest.fixture
def fill_disk(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Queue, "_wake", lambda queue: None)
    return lambda: monkeypatch.setattr(os, "fsync", full)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "command",
    [["models"], ["cohort", "simulated", "--rows", "5"], ["report", str(STORED / "case.bonecase")]],
    ids=lambda command: command[0],
)
def test_a_command_names_the_file_and_leaves_the_earlier_one(tmp_path, fill_disk, capsys, command):
    (path := tmp_path / "result.txt").write_bytes(b"earlier")
    fill_disk()
    assert main([*command, "-o", str(path)]) == 2
    assert capsys.readouterr().err == f"bonecore: {path}: {DISK_FULL}\n"
    assert contents(tmp_path) == {path: b"earlier"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_standard_output_that_is_full_is_one_message():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "bonecore", "cohort", "simulated", "--rows", "1"]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, ended.stderr) == (2, f"bonecore: Standard output: {DISK_FULL}\n")


def test_an_image_study_keeps_its_roi_list_and_its_result(tmp_path, fill_disk):
    workspace = Workspace(shutil.copytree(STORED / "workspace", tmp_path / "workspace"))
    [study] = ImageStudy.all_in(workspace)
    survey, before = study.survey(), contents(workspace.folder)
    fill_disk()
    for attempt in (
        lambda: study.keep(study.worklist(survey).decided(survey.films[5], None, None)),
        lambda: study.run(workspace, Analysis()),
        lambda: study.survey_again(workspace),
        lambda: ImageStudy.start(workspace, "New", None, phantom_patients(5), Intake()),
    ):
        with pytest.raises(InputError, match=f"could not be .*{DISK_FULL}"):
            attempt()
    assert contents(workspace.folder) == before


def save_a_result(job, progress):
    write_whole(job / "result", b"figures")


def test_a_job_with_no_room_even_to_say_so_is_shown_as_out_of_room(
    tmp_path, fill_disk, monkeypatch
):
    monkeypatch.setattr(worker._Watch, "run", lambda watch: None)  # it would end this process
    (job := tmp_path / "job").mkdir()
    (queue := Queue(tmp_path / "queue")).submit(job, save_a_result)
    fill_disk()
    worker.work_on(queue.folder / "job.waiting")
    assert queue.status(job) == Status("failed", note=DISK_FULL)


@posix
def test_saving_keeps_a_link_a_link_a_private_file_private_and_a_pipe_a_pipe(tmp_path):
    (file := tmp_path / "file").touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(file)
    write_whole(link, b"new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )

    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"through")
        assert reader.read() == b"through"
