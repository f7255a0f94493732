import importlib.util
import os
import time
import uuid
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import expect
from streamlit.components.v2 import manifest_scanner
from streamlit.runtime.scriptrunner import script_runner
from streamlit.testing.v1 import AppTest

from benchmarks import dashboard

ROOT = Path(__file__).parents[1]

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
expect.set_options(timeout=90_000)

# Test processes run side by side, and spare threads would only spin.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
# Every AppTest would otherwise read the metadata of every installed package.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)
# And once any test has loaded Keras, every run of a page would end with a full garbage collection.
script_runner._clean_problem_modules = lambda: None


def require(present, reason):
    """Skip where something optional is absent, except in CI, which must run every test."""
    if not present:
        (pytest.fail if os.environ.get("BONECORE_REQUIRE_ALL") else pytest.skip)(reason)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.1)


@pytest.fixture(autouse=True)
def workspace_root(tmp_path_factory, monkeypatch):
    """An empty workspace for each test, so that none touches the user's own."""
    root = tmp_path_factory.getbasetemp() / f"workspace-{uuid.uuid4().hex}"
    monkeypatch.setenv("BONECORE_WORKSPACE", str(root))
    return root


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("BONECORE_DATA", ROOT.parent / "shared" / "data"))
    require(folder.is_dir(), "the public data sets are absent; point BONECORE_DATA at them")
    return folder


@pytest.fixture(scope="session")
def pyradiomics():
    require(importlib.util.find_spec("radiomics"), "PyRadiomics is not installed")
    return importlib.import_module("radiomics")


@pytest.fixture(scope="session")
def browser():
    require(dashboard.chromium_path(), "Chromium is not on PATH")
    with dashboard.chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The URL of a dashboard that the browser tests share."""
    workspace = tmp_path_factory.mktemp("workspace")
    with dashboard.serve(env={"BONECORE_WORKSPACE": str(workspace)}) as (url, _):
        yield url


@pytest.fixture
def page(browser):
    """A new tab on a laptop's screen."""
    with browser.new_context(viewport=dashboard.LAPTOP) as context:
        context.set_default_timeout(90_000)
        yield context.new_page()


@pytest.fixture
def open_page():
    """Open a page by its file's name in a new AppTest session."""

    def opened(name):
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=180).run()
        return app.switch_page(f"pages/{name}.py").run()

    return opened


@pytest.fixture(scope="session")
def nhanes_dir(public_data):
    from bonecore.studies.recipes._nhanes import nhanes_folder

    with nhanes_folder(public_data) as folder:
        yield folder


@pytest.fixture(scope="session")
def nhanes_cohort(nhanes_dir):
    from bonecore.cohorts.nhanes import nhanes

    return nhanes(nhanes_dir)


@pytest.fixture(scope="session")
def phantom_films(tmp_path_factory):
    """A folder of generated knees with their sheet, coarse so as to be quick."""
    from bonecore.cohorts.phantoms import write_phantoms

    folder = tmp_path_factory.mktemp("phantoms")
    write_phantoms(folder, 130, spacing_mm=0.3)
    return folder
