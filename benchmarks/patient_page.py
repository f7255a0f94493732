"""A changed field on the Patient page, until the answer and its explanation are redrawn."""

from collections.abc import Iterator
from itertools import cycle

from benchmarks.dashboard import LAPTOP, chromium, serve, settle
from benchmarks.harness import Comparison, bare_round_trip, seconds

_LIMIT = 8
_DRAWN = "document.querySelector('.js-plotly-plot .cartesianlayer')?.textContent"
_REDRAWN = f"before => ({_DRAWN} || before) !== before"


def run() -> Iterator[Comparison]:
    bare = bare_round_trip()
    with serve() as (url, _), chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        page.set_default_timeout(120_000)
        page.goto(f"{url}/patient")
        page.get_by_role("button", name="Woman of 62").click()
        weight = page.get_by_role("textbox", name="Weight (kg)")
        weights = cycle(("95", "50"))  # far enough apart to change LIME's bars too

        def change() -> None:
            before = page.evaluate(_DRAWN)
            weight.fill(next(weights))
            page.keyboard.press("Enter")
            page.wait_for_function(_REDRAWN, arg=before)

        for tab, method in (("Why", "SHAP"), ("LIME", "LIME")):
            page.get_by_role("tab", name=tab).click()
            page.get_by_text(f"({method})").wait_for()
            settle(page)
            change()
            what = f"A changed field redrawn, with {method}"
            yield Comparison(what, seconds(change, 15), bare, "bare round trip", _LIMIT)
