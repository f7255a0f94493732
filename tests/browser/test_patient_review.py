"""A clinic visit from start to finish, on a laptop's screen."""

import json
import re
from pathlib import Path

import pypdfium2
import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import LAPTOP, settle

STORED = Path(__file__).parents[1] / "stored/format-1/case.bonecase"
RECORD = {
    "resourceType": "Bundle",
    "type": "collection",
    "entry": [
        {
            "resource": {
                "resourceType": "Patient",
                "id": "p",
                "gender": "male",
                "birthDate": "1950-03-01",
            }
        },
        {
            "resource": {
                "resourceType": "Observation",
                "status": "final",
                "code": {"coding": [{"system": "http://loinc.org", "code": "29463-7"}]},
                "subject": {"reference": "Patient/p"},
                "effectiveDateTime": "2025-11-03",
                "valueQuantity": {
                    "value": 150,
                    "system": "http://unitsofmeasure.org",
                    "code": "[lb_av]",
                },
            }
        },
    ],
}


@pytest.fixture
def page(page, server):
    page.goto(f"{server}/patient")
    expect(page.get_by_text("Does this person need DXA?")).to_be_visible()
    return page


def field(page, label):
    return page.get_by_role("textbox", name=label)


def type_in(page, label, text):
    field(page, label).last.fill(text)
    page.keyboard.press("Enter")
    settle(page)


def click(page, role, name):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def saved(page, label):
    click(page, "button", "Save")
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    page.keyboard.press("Escape")
    settle(page)
    return download.value.path().read_bytes()


def upload(page, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)
    settle(page)


def test_a_patient_is_entered_explained_saved_and_reopened(page):
    advice = page.locator(".bc-advice")
    type_in(page, "Name or number", "王秀英 *1*")
    type_in(page, "Age (years)", "58")
    click(page, "radio", "Female")
    type_in(page, "Weight (kg)", "820")
    expect(advice).to_contain_text("820 kg is outside 25-300 kg")
    type_in(page, "Weight (kg)", "82,5")
    expect(advice).to_contain_text("DXA is not indicated on what is entered")
    type_in(page, "Prednisolone now", "7.5")
    type_in(page, "Steroid course", "6")
    expect(advice).to_contain_text("outranks the low estimate")
    expect(page.get_by_text(re.compile("sensitivity .* in women aged 50-59"))).to_be_visible()

    risk = page.locator(".bc-figures b").last.inner_text()
    end = page.locator(".js-plotly-plot .bartext").last
    expect(end).to_have_text(risk)
    for last in (end, page.get_by_text("Leave blank what is unknown")):
        assert last.bounding_box()["y"] + last.bounding_box()["height"] < LAPTOP["height"]

    for tab, words in (
        ("LIME", "This simple fit captures"),
        ("Among peers", "have a lower estimate"),
        ("Guidelines", "Criteria for spine imaging"),
        ("Scores", "Refers below 2."),
        ("Notes", "Bone health review, 王秀英 *1*"),
        ("What if", "As entered"),
    ):
        click(page, "tab", tab)
        expect(page.get_by_text(words)).to_be_visible()
    type_in(page, "Weight (kg)", "50")
    expect(page.get_by_text(f"have osteoporosis rather than {risk}")).to_be_visible()
    click(page, "tab", "Why")

    click(page, "button", "Units and model")
    click(page, "radio", "lb")
    page.keyboard.press("Escape")
    expect(field(page, "Weight (lb)")).to_have_value("181.9")
    click(page, "link", "Home")
    click(page, "link", "Patient")
    expect(page.locator(".bc-figures b").last).to_have_text(risk)

    (sheet,) = pypdfium2.PdfDocument(saved(page, "Report (PDF)"))
    text = sheet.get_textpage().get_text_range()
    assert "王秀英 *1*" in text and risk in text and "181.9 lb" in text
    assert json.loads(saved(page, "FHIR RiskAssessment"))["resourceType"] == "RiskAssessment"
    case = saved(page, "Case file")

    click(page, "button", "New patient")
    expect(field(page, "Age (years)")).to_have_value("")
    click(page, "button", "Open")
    upload(page, "case.bonecase", case)
    expect(field(page, "Name or number")).to_have_value("王秀英 *1*")
    expect(page.locator(".bc-figures b").last).to_have_text(risk)

    click(page, "tab", "DXA and FRAX")
    type_in(page, "T-score", "-2,6")
    expect(advice).to_contain_text("DXA: osteoporosis (T-score −2.6)")
    expect(page.locator(".bc-figures")).to_have_count(0)


def test_patients_come_from_a_record_or_a_list_and_never_inherit_a_film(page):
    film = page.locator(".stMarkdownBadge", has_text="Radiograph")
    click(page, "button", "Open")
    upload(page, STORED.name, STORED.read_bytes())
    expect(film).to_be_visible()

    click(page, "button", "Open")
    upload(page, "record.json", json.dumps(RECORD).encode())
    expect(field(page, "Weight (kg)")).to_have_value("68.04")
    expect(page.get_by_role("row", name=re.compile("Weight.*2025-11-03"))).to_be_visible()
    expect(page.locator(".bc-advice")).to_contain_text("man of 70 or more")
    expect(film).to_have_count(0)

    click(page, "button", "Clinic list")
    upload(page, "list.csv", b"id;Age;Gender;Weight (kg)\nA;52;M;90\nB;81;F;47,5\n")
    page.locator(".dvn-scroller").last.click(position={"x": 70, "y": 52})
    expect(field(page, "Name or number")).to_have_value("B")
    expect(field(page, "Weight (kg)")).to_have_value("47.5")
