"""A process is killed outright, with no chance to tidy up."""

import signal
import subprocess
import sys

import pytest

from bonecore.saving import drafted, write_whole
from bonecore.studies.queue import create_job, jobs_in

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGKILL")

# It dies with the new contents written, just before they would take the old ones' place.
KILLED_WHILE_SAVING = """
import os, signal, sys
from pathlib import Path
os.fsync = lambda descriptor: os.kill(os.getpid(), signal.SIGKILL)
path = Path(sys.argv[1])
"""


def killed_in(code, path):
    ended = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING + code, path])
    assert ended.returncode == -signal.SIGKILL


def test_a_killed_save_leaves_the_old_file_and_the_next_save_removes_its_draft(tmp_path):
    (path := tmp_path / "risks.csv").write_text("old")
    killed_in("from bonecore.cli._output import emit; emit('a patient', path)", path)
    assert path.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2
    write_whole(tmp_path / "other.csv", b"")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["other.csv", "risks.csv"]


def test_the_draft_of_a_save_that_is_under_way_is_left_alone(tmp_path):
    with drafted(tmp_path / "slow") as draft:
        draft.write_text("slow")
        write_whole(tmp_path / "quick", b"quick")
    assert {file.read_text() for file in tmp_path.iterdir()} == {"slow", "quick"}


def test_a_killed_start_leaves_no_half_study_and_listing_removes_every_draft(tmp_path):
    create_job(kept := tmp_path / "1", {"rois.csv": b"old"})
    killed_in("from bonecore.saving import *; write_whole(path, b'new')", kept / "rois.csv")
    start = "from bonecore.studies.queue import *; create_job(path, {'a': b'1', 'b': b'2'})"
    killed_in(start, tmp_path / "2")
    assert jobs_in(tmp_path) == [kept]
    assert list(tmp_path.rglob("*")) == [kept, kept / "rois.csv"]
    assert (kept / "rois.csv").read_text() == "old"
