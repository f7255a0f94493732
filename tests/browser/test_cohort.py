import re

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.cohort import filter_by_age, upload
from benchmarks.dashboard import settle
from bonecore import load_model
from bonecore.clinical.wording import percent
from bonecore.cohorts.simulated import simulated_cohort


def save(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).first.click()
    return download.value


def test_upload_filter_open_a_patient_come_back_and_export(server, page, tmp_path):
    table = simulated_cohort(150).assign(id=[f"P-{n}" for n in range(150)]).set_index("id")
    table.to_csv(tmp_path / "clinic.csv")
    older = table.query("age >= 60")
    count = page.get_by_role("heading", name=f"{len(older)} of 150 patients")
    title = page.locator(".js-plotly-plot:visible .gtitle")

    upload(page, server, tmp_path / "clinic.csv")
    filter_by_age(page).fill("60")
    page.keyboard.press("Enter")
    expect(count).to_be_visible()

    # The heaviest of them has the rightmost dot, clear of the others.
    page.get_by_role("tab", name="Dependence").click()
    expect(title).to_contain_text("Age and the chance")
    settle(page)
    page.get_by_role("combobox", name="Variable").fill("Weight")
    page.get_by_role("option", name="Weight", exact=True).click()
    expect(title).to_contain_text("Weight and the chance")
    settle(page)
    dots = page.locator(".js-plotly-plot:visible .scatterlayer .point").evaluate_all(
        "dots => dots.map(dot => dot.getBoundingClientRect()).map(r => [r.x + 2, r.y + 2])"
    )
    page.mouse.move(*max(dots))
    expect(page.locator(".hovertext").first).to_be_visible()
    page.mouse.click(*max(dots))
    page.wait_for_url("**/patient")
    heaviest = older.nlargest(1, "weight_kg")
    expect(page.get_by_label("Weight (kg)")).to_have_value(f"{heaviest['weight_kg'].item():g}")
    chance = load_model().predict(heaviest)["p_osteoporosis"].item()
    page.get_by_role("tab", name="Model's view").click()  # their measured T-score comes first
    expect(page.locator(".bc-figures b").last).to_have_text(percent(chance))

    page.get_by_role("link", name="Cohort").click()
    expect(count).to_be_visible()
    expect(title).to_contain_text("Weight and the chance")
    settle(page)

    assert "Weight and the chance" in save(page, "SVG").path().read_text("utf-8")
    picture = Image.open(save(page, "PNG").path())
    assert picture.width > 2000
    assert picture.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    drawn = pd.read_csv(save(page, "CSV").path()).query("mark == 'patient'")
    assert sorted(drawn["Weight"]) == pytest.approx(sorted(older["weight_kg"]))

    page.get_by_role("tab", name="Patients").click()
    settle(page)
    first = page.locator("[data-testid=glide-cell-1-0]").text_content()
    page.locator("[data-testid=stMain] .dvn-scroller").click(position={"x": 90, "y": 50})
    page.wait_for_url("**/patient")
    expect(page.get_by_label("Weight (kg)")).to_have_value(f"{table.at[first, 'weight_kg']:g}")
    page.get_by_role("link", name="Cohort").click()
    expect(count).to_be_visible()
    settle(page)

    report = tmp_path / "cohort.html"
    save(page, "All views as one file").save_as(report)
    assert not re.search(r">P-\d", report.read_text("utf-8"))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    expect(page.get_by_text("Filters: Age from 60 years.")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(page.locator("script.figure").count())
    expect(page.locator(".sankey-link").first).to_be_attached()
    assert requests == [report.as_uri()]
