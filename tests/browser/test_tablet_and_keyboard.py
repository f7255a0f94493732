"""The dashboard on a tablet held upright, in the dark theme, and without a mouse."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import settle

TABLET = {"width": 820, "height": 1180}
# Each page, the control that fills it, and something that is drawn last.
TOUR = (
    ("Home", None, "text=not a medical device"),
    ("Radiograph", ("button", "Open the phantom"), ".js-plotly-plot"),
    ("Patient", None, ".js-plotly-plot"),
    ("Fracture", None, ".js-plotly-plot"),
    ("Hip or knee", None, ".js-plotly-plot"),
    ("Models", None, ".js-plotly-plot"),
    ("Study", None, "text=Validate a model"),
    ("Cohort", ("radio", "Simulated"), "text=1,000 of 1,000 patients"),
)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=TABLET, color_scheme="dark") as context:
        context.set_default_timeout(90_000)
        yield context.new_page()


def tab_to(page, control, *, within):
    for _ in range(within):
        page.keyboard.press("Tab")
        if control.evaluate("control => control === document.activeElement"):
            return
    pytest.fail(f"{within} Tabs did not reach {control}")


def test_no_page_scrolls_sideways_or_drops_a_link_from_the_bar(page, server):
    page.goto(server)
    bar, main = page.get_by_test_id("stTopNav"), page.get_by_test_id("stMain")
    for title, control, last in TOUR:
        bar.get_by_role("link", name=title).click()
        settle(page)
        if control:
            page.get_by_role(control[0], name=control[1]).click()
            settle(page)
        page.locator(last).locator("visible=true").first.wait_for()
        assert main.evaluate("main => main.scrollWidth - main.clientWidth") == 0, title
        assert main.evaluate("main => main.getBoundingClientRect().right") <= TABLET["width"], title
        expect(bar.get_by_role("link")).to_have_count(len(TOUR))
        for link in bar.get_by_role("link").all():
            expect(link).to_be_in_viewport(ratio=1)


def test_a_patient_is_entered_and_reported_by_keyboard_alone(page, server):
    page.goto(f"{server}/patient")
    expect(page.get_by_text("Does this person need DXA?")).to_be_visible()
    keys, link = page.keyboard, page.get_by_role("link", name="Radiograph")
    tab_to(page, link, within=5)
    expect(link).to_have_css("outline-style", "solid")

    tab_to(page, page.get_by_role("textbox", name="Age (years)"), within=15)
    keys.type("72")
    for key in ("Tab", "ArrowRight", "Space", "Tab"):
        keys.press(key)
        settle(page)
    keys.type("60\n")
    advice = page.locator(".bc-advice")
    expect(advice).to_contain_text(re.compile("DXA is recommended.*man of 70 or more"))
    expect(page.locator(".bc-figures")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("textbox", name="Weight (kg)")).to_be_focused()

    for key in (*["Shift+Tab"] * 4, "Enter"):  # back over sex, age and the units, to Save
        keys.press(key)
    report = page.get_by_role("button", name="Report (PDF)")
    expect(report).to_be_enabled()
    tab_to(page, report, within=1)
    with page.expect_download() as download:
        keys.press("Enter")
    assert download.value.path().read_bytes().startswith(b"%PDF")

    keys.press("Escape")
    settle(page)
    for key in (*["Shift+Tab"] * 3, "Enter"):
        keys.press(key)
    expect(page.get_by_role("menu")).to_be_focused()
    keys.press("Enter")
    expect(page.get_by_role("textbox", name="Age (years)")).to_have_value("62")
    expect(page.get_by_role("button", name="Examples")).to_be_focused()
