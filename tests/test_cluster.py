"""Against real Dask processes on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import bonecore
from bonecore import cluster
from bonecore.cli import main
from bonecore.cluster import on_cluster, spread
from bonecore.cohorts.phantoms import write_phantoms
from bonecore.errors import InputError
from bonecore.imaging.films import list_films
from bonecore.studies.images.measure import measure
from bonecore.studies.images.settings import Analysis, Intake
from bonecore.studies.images.survey import survey_films
from bonecore.studies.images.worklist import Worklist
from tests.conftest import ROOT, wait_until

CLOCK = re.compile(rb"# on .*GMT")  # a comment in each NRRD file
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Dask(ExitStack):
    """Its processes have a folder of their own, so the tests' relative paths mean nothing there."""

    def __init__(self, folder):
        super().__init__()
        self.folder, file = folder, folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = self.enter_context(Client(self.address, timeout=20, set_as_default=False))

    def _start(self, role, *options, path=ROOT):
        # With no failure allowed, Dask itself gives up on whatever a killed worker was running.
        env = {"PYTHONPATH": str(path), "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options]
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(command, cwd=self.folder, env=os.environ | env, stderr=log)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def worker(self, path=ROOT):
        before = len(self.client.nthreads())
        options = "--no-nanny", "--nthreads", "2", "--local-directory", self.folder
        process = self._start("worker", self.address, *options, path=path)
        wait_until(lambda: len(self.client.nthreads()) > before)
        return process

    def done(self):
        """The number of tasks that each worker has run."""
        counts = self.client.run(lambda dask_worker: dask_worker.state.executed_count)
        return np.array([counts[worker] for worker in sorted(counts)])


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with Dask(tmp_path_factory.mktemp("dask")) as dask:
        dask.worker(), dask.worker()
        yield dask


@pytest.fixture
def empty(tmp_path):
    with Dask(tmp_path) as dask:
        yield dask


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    write_phantoms(folder / "films", 6, spacing_mm=0.4)
    cut = next(folder.glob("films/*.dcm")).read_bytes()[:9000]
    (folder / "films/cut.dcm").write_bytes(cut)
    shutil.make_archive(folder / "films", "zip", folder / "films")
    cells = np.random.default_rng(0).normal(size=(150, 4))
    table = pd.DataFrame(cells[:, 1:], columns=["a", "b", "c"])
    table.assign(fell=(cells[:, 0] > cells[:, 1]) * 1).to_csv(folder / "table.csv", index=False)
    return folder


@pytest.fixture(autouse=True)
def in_the_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.mark.parametrize(
    "command",
    [
        "radiomics films -o {}/out.csv --masks {}",
        "radiomics films.zip",
        "train table.csv --outcome fell --model logistic,decision-tree --folds 4 -o {}/m.bonecore",
    ],
)
def test_both_workers_give_the_bytes_of_a_local_run(pair, tmp_path, capsys, command):
    def outputs(*options):
        assert main([*(word.format(tmp_path) for word in command.split()), *options]) == 0
        files = {path.name: CLOCK.sub(b"", path.read_bytes()) for path in tmp_path.iterdir()}
        for name in files:
            (tmp_path / name).unlink()
        return capsys.readouterr().out, files

    before = pair.done()
    assert outputs("--scheduler", pair.address) == outputs()
    assert (pair.done() > before).all()


def test_an_image_study_reads_and_measures_its_films_there(pair):
    def study():
        table = bonecore.read_table("films/patients.csv")
        survey = survey_films(Path("films"), list_films(["films"]), table, Intake(), progress)
        measured = measure(Worklist(survey.films), None, Analysis(), progress)
        return survey, measured.features.to_csv(), measured.again.to_csv()

    def progress(share, what):
        shown.append(what)

    shown, before = [], pair.done()
    with bonecore.on_cluster(pair.address):
        there = study()
    assert (pair.done() - before).sum() == len(shown) == 7 + len(there[0].films) > 7
    assert there == study()


def test_only_a_few_calls_are_under_way_at_once(pair):
    calls = iter([(-number,) for number in range(100)])
    with on_cluster(pair.address):
        assert next(spread(abs, calls)) == 0
    assert len(list(calls)) == 100 - 2 * 2 * 2


def test_an_error_comes_back_and_its_data_stay_out_of_the_logs(pair):
    with on_cluster(pair.address), pytest.raises(ValueError, match="Jane Doe"):
        list(spread(float, [("Jane Doe",)]))
    assert "Jane" not in (pair.folder / "log").read_text()


def test_killed_workers_cost_only_time_until_none_is_left(empty, monkeypatch):
    def slowly(cells):
        time.sleep(0.1)
        return cells.sum(), os.getpid()

    monkeypatch.setattr(cluster, "_SECONDS_FOR_A_NEW_WORKER", 0)
    first, second = empty.worker(), empty.worker()
    calls = [(np.full(10_000, number),) for number in range(24)]
    with on_cluster(empty.address):
        running = spread(slowly, calls)
        results = [next(running) for _ in range(6)]
        first.kill()
        sums, workers = zip(*results, *running, strict=True)
        assert sums == tuple(10_000 * number for number in range(24))
        assert set(workers) == {first.pid, second.pid}
        next(running := spread(slowly, calls))
        second.kill()
        with pytest.raises(InputError, match="no workers"):
            list(running)


def test_a_lost_scheduler_ends_the_run_with_a_message(empty):
    empty.worker()
    empty.client.close()
    with pytest.raises(InputError, match="was lost"), on_cluster(empty.address):
        for _ in spread(time.sleep, [(0.1,)] * 50):
            empty.scheduler.kill()


def refusal(capsys, address):
    assert main(["radiomics", "films", "--scheduler", address]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    return error


@pytest.mark.parametrize(
    ("source", "message"),
    [("raise ModuleNotFoundError", "has no BoneCore"), ("__version__ = '0.0.1'", "BoneCore 0.0.1")],
)
def test_a_worker_without_this_bonecore_is_refused(pair, tmp_path, capsys, source, message):
    (tmp_path / "bonecore.py").write_text(source)
    with on_cluster(pair.address):
        stranger = pair.worker(tmp_path)
        try:
            with pytest.raises(InputError, match=f"joined later .*{message}"):
                list(spread(time.sleep, [(0.2,)] * 30))
            assert message in refusal(capsys, pair.address)
        finally:
            stranger.kill()
            wait_until(lambda: len(pair.client.nthreads()) == 2)


@pytest.mark.parametrize("listens", [False, True])
def test_a_port_that_is_closed_or_silent_is_refused(capsys, monkeypatch, listens):
    monkeypatch.setattr(cluster, "_SECONDS_TO_ANSWER", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        if listens:
            closed.listen()
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert f"No Dask scheduler answered at tcp://{address}" in refusal(capsys, address)


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://:1", "http://127.0.0.1:1", "[:99999"])
def test_what_is_no_address_is_refused(capsys, address):
    assert "is not a scheduler's address" in refusal(capsys, address)


def test_without_the_extra_the_message_says_how_to_install_it(pair, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[cluster]"' in refusal(capsys, pair.address)
