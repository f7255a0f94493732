"""Against a stand-in for CDC's site, on loopback."""

import errno
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

import pandas as pd
import pooch
import pyreadstat
import pytest

from bonecore import InputError
from bonecore.cohorts import nhanes_files
from bonecore.cohorts.nhanes_files import download, read_xpt

TABLES = ["DEMO_D", "BMX_E", "OSQ_H"]


@pytest.fixture
def xpt(tmp_path):
    path = tmp_path / "served.xpt"
    people = pd.DataFrame({"SEQN": range(500), "AGE": 50.0})
    pyreadstat.write_xport(people, path, file_format_version=5)
    return path.read_bytes()


@pytest.fixture
def site(tmp_path, monkeypatch, xpt):
    """`faults` maps a file's name to the status, body and stated length it is next served with."""
    site = SimpleNamespace(asked=[], faults={}, folder=tmp_path / "downloads", hang_up=Event())
    site.hang_up.set()

    class Files(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            name = self.path.rpartition("/")[2]
            status, body, length = site.faults.pop(name, (200, xpt, len(xpt)))
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)
            if len(body) < length:
                site.hang_up.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        url = f"http://127.0.0.1:{server.server_port}/{{year}}/{{table}}.xpt"
        monkeypatch.setattr(nhanes_files, "CDC_URL", url)
        monkeypatch.setattr(nhanes_files, "download_folder", lambda: site.folder)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield site
        server.shutdown()


def test_each_table_is_fetched_once_from_its_cycle_with_progress(site):
    steps = []
    folder = download(TABLES, lambda *step: steps.append(step))
    download(TABLES)
    assert site.asked == ["/2005/DEMO_D.xpt", "/2007/BMX_E.xpt", "/2013/OSQ_H.xpt"]
    assert steps == [(0, 3, "DEMO_D"), (1, 3, "BMX_E"), (2, 3, "OSQ_H")]
    assert len(read_xpt(folder, "OSQ_H")) == 500


@pytest.mark.parametrize("fault", ["dropped", "web page", "server error"])
def test_a_failed_download_keeps_nothing_broken_and_resumes(site, xpt, fault):
    site.faults["BMX_E.xpt"] = {
        "dropped": (200, xpt[:4000], len(xpt)),
        "web page": (200, b"<html>Page not found</html>".ljust(160), 160),
        "server error": (503, b"", 0),
    }[fault]
    with pytest.raises(InputError, match=r"BMX_E could not be downloaded.*resume"):
        download(TABLES)
    assert [path.name for path in site.folder.iterdir()] == ["DEMO_D.xpt"]
    site.asked.clear()
    download(TABLES)
    assert site.asked == ["/2007/BMX_E.xpt", "/2013/OSQ_H.xpt"]
    assert (site.folder / "BMX_E.xpt").read_bytes() == xpt


def test_a_file_that_was_cut_short_does_not_pass_for_fewer_people(tmp_path, xpt):
    (tmp_path / "DEMO_D.XPT").write_bytes(xpt[:4096])
    with pytest.raises(InputError, match="cut short"):
        read_xpt(tmp_path, "DEMO_D")


def test_a_table_that_was_damaged_since_is_fetched_again(site, xpt):
    (download(TABLES) / "BMX_E.xpt").write_bytes(xpt[:4096])
    assert (download(TABLES) / "BMX_E.xpt").read_bytes() == xpt


def test_a_full_disk_is_not_blamed_on_the_site(site, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", full)
    with pytest.raises(InputError, match=r"DEMO_D could not be downloaded.*The disk is full"):
        download(TABLES)
    assert not list(site.folder.iterdir())


def test_a_killed_download_leaves_no_part_of_a_table_and_resumes(site, xpt):
    script = f"""
import pathlib
from bonecore.cohorts import nhanes_files
nhanes_files.CDC_URL = {nhanes_files.CDC_URL!r}
nhanes_files.download_folder = lambda: pathlib.Path({str(site.folder)!r})
nhanes_files.download({TABLES})
"""
    site.faults["BMX_E.xpt"] = 200, xpt[:4000], len(xpt)
    site.hang_up.clear()
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while process.poll() is None and len(site.asked) < 2:
            time.sleep(0.02)
        process.kill()
    site.hang_up.set()
    assert [path.name for path in site.folder.glob("*.xpt")] == ["DEMO_D.xpt"]
    download(TABLES)
    kept = {path.stem: path.read_bytes() for path in site.folder.iterdir()}
    assert kept == dict.fromkeys(TABLES, xpt)
