"""The Cohort page: a filter's redraw, and how time and memory grow with the rows."""

import statistics
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from playwright.sync_api import Locator, Page

from benchmarks.clicks import press
from benchmarks.dashboard import LAPTOP, chromium, serve, settle
from benchmarks.harness import Comparison, bare_round_trip, each, in_fresh_process, peak_megabytes
from benchmarks.inputs import table
from bonecore import load_model, read_table
from bonecore.reports.cohort.scored import ScoredTable
from bonecore.reports.cohort.view import Choices, View

USUAL, LARGE = 10_000, 100_000
_VIEWS = {  # and the click that opens each
    "Flows": "Flows",
    "a beeswarm": "Beeswarm",
    "three beeswarms": "All pairs",
    "Ranking shift": "Ranking shift",
    "Dependence": "Dependence",
    "Groups": "Groups",
}
# Done once the first chart's title has another count, and a frame has been drawn.
_REDRAWN = """async before => {
  const title = () => [...document.querySelectorAll(".js-plotly-plot .gtitle")]
    .find(text => text.checkVisibility())?.textContent ?? before;
  do await new Promise(requestAnimationFrame); while (title() === before);
  await new Promise(requestAnimationFrame);
}"""


def run() -> Iterator[object]:
    return each(_redraws, _growth)


def _redraws() -> Iterator[Comparison]:
    bare = bare_round_trip()
    with serve() as (url, _), chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        page.set_default_timeout(90_000)
        upload(page, url, table(USUAL))
        youngest, ages = filter_by_age(page), count()
        for view, click in _VIEWS.items():
            press(click).act(page)
            times = []
            for _ in range(5):
                settle(page)
                youngest.fill(str(41 + next(ages) % 6))
                before = page.locator(".js-plotly-plot:visible .gtitle").first.text_content()
                start = time.perf_counter()
                page.keyboard.press("Enter")
                page.evaluate(_REDRAWN, before)
                times.append(time.perf_counter() - start)
            what = f"{USUAL:,} rows: a filter redraws {view}"
            yield Comparison(what, statistics.median(times), bare, "bare round trip", limit=12)


def _growth() -> Iterator[Comparison]:
    usual_s, usual_mb = in_fresh_process(_everything, table(USUAL))
    large_s, large_mb = in_fresh_process(_everything, table(LARGE))
    what, peer = f"{LARGE:,} rows, all explained and every view", f"{USUAL:,} rows"
    yield Comparison(what, large_s, usual_s, peer, limit=LARGE / USUAL)
    yield Comparison("The same, peak memory", large_mb, usual_mb, peer, LARGE / USUAL, "MB")
    yield Comparison("The same, peak memory", large_mb, 2000, "2 GB", 1, "MB")


def upload(page: Page, url: str, path: Path) -> None:
    page.goto(f"{url}/cohort")
    page.get_by_text("Your table", exact=True).click()
    page.locator("input[type=file]").set_input_files(path)
    page.get_by_role("tab", name="Flows").wait_for()
    settle(page)


def filter_by_age(page: Page) -> Locator:
    """Add the filter, and give the field for its lower end."""
    page.get_by_role("combobox", name="Filter by").click()
    page.get_by_role("option", name="Age", exact=True).click()
    page.keyboard.press("Escape")
    settle(page)
    return page.get_by_role("spinbutton").first


def _everything(path: Path) -> tuple[float, float]:
    """Seconds and peak megabytes from the file to every view."""
    start = time.perf_counter()
    scored = ScoredTable(load_model(), read_table(path))
    scored.explaining.stop_at(scored.explaining.total)
    list(scored.explaining.advance())
    View(scored, scored.cohort(scored.outcomes()[0]), "", [], Choices()).html(patient_rows=True)
    return time.perf_counter() - start, peak_megabytes()
