import errno
import os
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bonecore import load_model, read_table
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.errors import InputError
from bonecore.studies.queue import Queue
from bonecore.studies.settings import Settings
from bonecore.studies.workspace import Origin, Workspace

QUICK, WARD = Settings("outcome", kinds=("logistic",)), Origin("ward.csv")


@pytest.fixture
def held(monkeypatch):
    monkeypatch.setattr(Queue, "_wake", lambda queue: None)


def named(name):
    return load_model().with_card(name=name)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_looking_creates_nothing(workspace_root):
    workspace = Workspace.of()
    assert workspace.root == workspace_root
    assert (workspace.studies(), workspace.bundles()) == ([], [])
    assert not workspace_root.exists()


def test_typed_names_never_become_paths_and_users_are_apart(workspace_root, planted, held):
    mine, theirs = Workspace.of("../a@example.org"), Workspace.of("b@example.org")
    study = mine.start("../../outside", planted(), QUICK, Origin("/outside.csv"))
    bundles = [mine.save(named("../outside")) for _ in range(2)]

    assert (mine.studies(), mine.bundles()) == ([study], bundles[::-1])
    assert (theirs.studies(), theirs.bundles()) == ([], [])
    assert study.about().title == "../../outside"
    everything = [workspace_root, *workspace_root.rglob("*")]
    assert not [path for path in everything if "outside" in path.name or "@" in path.name]
    if sys.platform != "win32":
        assert {path.stat().st_mode & 0o777 for path in everything if path.is_dir()} == {0o700}


@pytest.mark.parametrize(("name", "message"), [("  ", "is empty"), ("x" * 81, "80 is the most")])
def test_a_name_must_be_usable(name, message):
    with pytest.raises(InputError, match=message):
        Workspace.of().save(named(name))


def test_a_stored_table_is_the_one_that_was_given(held):
    messy = b"MRN,Age,Sex,Smoker,Ward,Seen,Empty\n007,70,F,yes,East,2020-01-02,\n8,old,,,,,\n"
    for table in (read_table(messy, needed=()), simulated_cohort(50)):
        stored = Workspace.of().start("A", table, QUICK, WARD).table()
        pd.testing.assert_frame_equal(stored, table, check_dtype=False)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.text() | st.floats(allow_infinity=False) | st.just(np.nan), min_size=1))
def test_any_mixture_of_cells_survives(held, cells):
    table = pd.DataFrame({"cells": pd.Series(cells, dtype=object)})
    stored = Workspace.of().start("A", table, QUICK, WARD).table()
    pd.testing.assert_frame_equal(stored, table, check_dtype=False)


def test_a_full_disk_is_a_message_and_leaves_what_was_saved(planted, held, monkeypatch):
    workspace = Workspace.of()
    workspace.save(named("kept"))
    before = contents(workspace.root)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"model could not be saved\. The disk is full"):
        workspace.save(named("lost"))
    with pytest.raises(InputError, match=r"study could not be saved\. The disk is full"):
        workspace.start("Lost", planted(), QUICK, WARD)
    assert contents(workspace.root) == before
    assert workspace.studies() == []


def test_a_killed_study_damages_nothing_and_finishes_when_restarted(planted):
    workspace = Workspace.of()
    workspace.save(named("kept"))
    study = workspace.start("Killed", planted(), QUICK, WARD)
    before = contents(workspace.folder)

    def wait_while(*states):
        deadline = time.monotonic() + 240
        while workspace.status(study).state in states and time.monotonic() < deadline:
            time.sleep(0.02)
        return workspace.status(study).state

    assert wait_while("waiting") == "running"
    [worker] = (p for p in psutil.Process().children() if study.id in " ".join(p.cmdline()))
    worker.kill()
    assert wait_while("running") == "interrupted"
    assert contents(workspace.folder).items() >= before.items()

    workspace.restart(study)
    assert wait_while("waiting", "running") == "done"
    assert study.result().winner_auc.low > 0.7
    workspace.delete(study)
    assert (workspace.studies(), len(workspace.bundles())) == ([], 1)
