"""What a user does on the pages, as data: a list of clicks, each timed until its answer shows."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.dashboard import LAPTOP, settle

_IDLE = "document.querySelector('[data-test-script-state=notRunning]')"
FILM_IS_DRAWN = """[...document.querySelectorAll(".st-key-viewer *")]
    .map((host) => host.shadowRoot?.querySelector("canvas"))
    .some((canvas) => canvas?.getContext("2d")
        .getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[3])"""


@dataclass(frozen=True)
class Click:
    name: str
    act: Callable[[Page], object]
    done: str = "true"  # JavaScript that holds once the answer is on screen, and not before


def shows(text: str = "", within: str = "[data-testid=stMain]") -> str:
    """The page has finished, and has this text in such an element."""
    found = f"[...document.querySelectorAll({json.dumps(within)})]"
    return f"{_IDLE} && {found}.some((part) => part.textContent.includes({json.dumps(text)}))"


def chart(text: str = "") -> str:
    return shows(text, ".js-plotly-plot .gtitle")


def link(name: str, done: str) -> Click:
    links = "[data-testid=stTopNavLink]"
    return Click(name, lambda page: page.locator(links, has_text=name).first.click(), done)


def press(name: str, done: str = "true") -> Click:
    """A button, a tab, or one of a row of choices."""
    return Click(
        name, lambda page: page.get_by_text(name).locator("visible=true").last.click(), done
    )


def choose(field: str, option: str, done: str) -> Click:
    def act(page: Page) -> None:
        page.get_by_role("combobox", name=field).fill(option)
        page.get_by_role("option", name=option).first.click()

    return Click(option, act, done)


def enter(field: str, text: object) -> Click:
    def act(page: Page) -> None:
        page.get_by_label(field).fill(str(text))
        page.keyboard.press("Enter")

    return Click(field, act)


def upload(path: Path, done: str = "true") -> Click:
    field = "input[type=file]"
    return Click("An upload", lambda page: page.locator(field).last.set_input_files(path), done)


def download(name: str) -> Click:
    def act(page: Page) -> None:
        with page.expect_download() as started:
            press(name).act(page)
        started.value.path()

    return Click(name, act)


def visit(browser: Browser, url: str, clicks: Sequence[Click], reading_s: float = 0) -> list[float]:
    """The seconds that each click takes, in a new tab with nothing cached."""
    with browser.new_context(viewport=LAPTOP) as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.goto(url)
        page.get_by_test_id("stTopNavLink").first.wait_for()
        page.wait_for_timeout(1000 * reading_s)
        times = []
        for click in clicks:
            settle(page)
            start = time.perf_counter()
            click.act(page)
            page.wait_for_function(f"() => {click.done}")
            times.append(time.perf_counter() - start)
        return times


def example_on(page: str) -> list[Click]:
    button = Click(
        "Example", lambda tab: tab.get_by_role("button", name="Example").click(), chart("(SHAP)")
    )
    return [link(page, shows("Example")), button]


EXAMPLE = press("Woman of 62", chart())
READOUT = shows(within=".st-key-bc-readout")
PDF = (press("Save", shows("Report (PDF)", "body")), download("Report (PDF)"))
