"""Cold starts, each page's first clicks on a fresh server, and the server's memory.

BONECORE_EXPLAINERDASHBOARD names the Python of an environment with explainerdashboard and msgspec.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.clicks import (
    EXAMPLE,
    PDF,
    READOUT,
    Click,
    chart,
    example_on,
    link,
    press,
    shows,
    upload,
    visit,
)
from benchmarks.dashboard import DASHBOARD, LAPTOP, ROOT, chromium, serve
from benchmarks.harness import Comparison, each, peak_megabytes, python, seconds
from benchmarks.inputs import film, scratch, table

READING_S = 5  # spent on the home page before the first click
LAG_S = 0.25  # that a first click may take over a second; any heavy import takes longer


def run() -> Iterator[object]:
    return each(_help, _predict, _first_estimate, _first_clicks, _memory)


def _tours() -> dict[str, list[Click]]:
    """From the home page through each page's example. None of them uses a neural model of bone."""
    radiograph = link("Radiograph", shows("Open the phantom"))
    return {
        "Patient": [
            link("Patient", shows("Woman of 62")),
            EXAMPLE,
            press("LIME", chart("(LIME)")),
            *PDF,
        ],
        "Clinic list": [
            link("Patient", shows("Woman of 62")),
            press("Clinic list", shows("Try a simulated list")),
            upload(table(100), shows("by risk")),
        ],
        "Phantom": [radiograph, press("Open the phantom", f"{READOUT} && {chart()}")],
        "Radiograph": [radiograph, upload(film(4), f"{READOUT} && {chart()}")],
        "Fracture": example_on("Fracture"),
        "Cohort": [
            link("Cohort", chart()),
            press("Simulated", f"{shows('Ranking shift')} && {chart()}"),
            press("Table 1", shows("This table as CSV")),
        ],
        "Study": [
            link("Study", shows("Try simulated patients")),
            press("Try simulated patients", shows("Start the study")),
        ],
        "Hip or knee": example_on("Hip or knee"),
        "Models": [link("Models", shows("Compare all"))],
    }


def _help() -> Iterator[Comparison]:
    taken = seconds(lambda: python("-m", "bonecore", "--help"))
    yield Comparison("`bonecore --help`", taken, 0.3, "0.3 s", 1)


def _predict() -> Iterator[Comparison]:
    one = table(1)
    yield Comparison(
        "`bonecore predict`, one patient",
        seconds(lambda: python("-m", "bonecore", "predict", one)),
        seconds(lambda: python("-c", "import tensorflow"), 3),
        "importing TensorFlow",
        limit=1 / 2,
    )


def _first_estimate() -> Iterator[Comparison]:
    if not (peer := os.environ.get("BONECORE_EXPLAINERDASHBOARD")):
        print("Set BONECORE_EXPLAINERDASHBOARD to compare with it.", file=sys.stderr)
        return
    script = Path(__file__).with_name("_explainerdashboard.py")
    command = [peer, "-P", str(script), str(scratch("explainer.joblib"))]
    env = {**os.environ, "PYTHONPATH": str(ROOT)}
    subprocess.run(command, env=env, check=True, capture_output=True)

    def ours(page: Page, url: str) -> None:
        page.goto(f"{url}/patient")
        page.wait_for_function(f"() => {shows(EXAMPLE.name)}")
        EXAMPLE.act(page)
        page.wait_for_function("document.querySelector('.bc-figures')")

    def theirs(page: Page, url: str) -> None:
        page.goto(url)
        page.wait_for_function(r"/osteopenia\s*[\d.]+ %/.test(document.body.textContent)")

    def started(
        browser: Browser, command: Sequence[str], use: Callable[[Page, str], None]
    ) -> float:
        with browser.new_page(viewport=LAPTOP) as page:
            page.set_default_timeout(90_000)
            start = time.perf_counter()
            with serve(command, env=env) as (url, _):
                use(page, url)
                return time.perf_counter() - start

    with chromium() as browser:
        turns = [
            (started(browser, DASHBOARD, ours), started(browser, command, theirs)) for _ in range(3)
        ]
    taken, peers = map(statistics.median, zip(*turns, strict=True))
    yield Comparison("Server start to an estimate on screen", taken, peers, "explainerdashboard", 1)


def _first_clicks() -> Iterator[object]:
    with chromium() as browser:
        for name, clicks in _tours().items():

            def tour(name: str = name, clicks: list[Click] = clicks) -> Iterator[Comparison]:
                with serve() as (url, _):
                    firsts = visit(browser, url, clicks, READING_S)
                    seconds = visit(browser, url, clicks, 1)
                timed = zip(clicks, firsts, seconds, strict=True)
                click, first, second = max(timed, key=lambda each: each[1] - each[2])
                what = f'{name}: the first click that lags most ("{click.name}")'
                yield Comparison(what, first, second, "its second time", 1 + LAG_S / second)

            yield from each(tour)


def _memory() -> Iterator[Comparison]:
    with serve() as (url, server), chromium() as browser:
        for clicks in _tours().values():
            visit(browser, url, clicks)
        peak = peak_megabytes(server.pid)
    yield Comparison("The server's peak after all of those", peak, 500, "500 MB", 1, "MB")
