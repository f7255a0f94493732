import json
import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
from streamlit.runtime.uploaded_file_manager import DeletedFile

from bonecore import load_model
from components import table_input
from components.patient import files

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored/format-1/case.bonecase"


def labelled(widgets, label):
    return next(w for w in widgets if label in re.sub(r"[\\\u2060]", "", w.label))


def type_in(app, label, text):
    labelled(app.text_input, label).set_value(text).run()


def choose(app, label, value):
    labelled(app.segmented_control, label).set_value(value).run()


def shown(app):
    assert not app.exception
    html = " ".join(element.proto.body for element in app.get("html"))
    return " ".join(unescape(re.sub("(?s)<style>.*?</style>|<[^>]+>", " ", html)).split())


def case(app):
    return app.session_state["tab"].case


def with_open(app, **containers):
    """AppTest does not click tabs or menus, so their state is set before each run."""
    for key, value in containers.items():
        app.session_state[key] = value
    return app


def chart(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)


def upload(app, name, data):
    menu = {f"upload_menu_{app.session_state['tab'].patient}": True}
    with_open(app, **menu).run().file_uploader[0].set_value((name, data, "text/plain"))
    with_open(app, **menu).run()


@pytest.fixture
def app(open_page):
    return open_page("patient")


@pytest.fixture
def filled(app):
    type_in(app, "Age (years)", "68")
    choose(app, "Sex", "female")
    type_in(app, "Weight (kg)", "52,5")
    return app


def test_an_empty_page_gives_no_verdict_and_an_example_is_one_click_away(app):
    assert "DXA" not in shown(app)
    labelled(app.button, "Woman of 62").click().run()
    assert "DXA is recommended" in shown(app)
    assert any("Simulated" in text.value for text in app.markdown)


@pytest.mark.parametrize("target", ["osteoporosis", "normal"])
def test_the_waterfall_ends_at_the_number_shown(filled, target):
    patient = pd.DataFrame([{"age": 68, "sex": "female", "weight_kg": 52.5}])
    expected = load_model().predict(patient)[f"p_{target}"][0]
    labelled(filled.selectbox, "Explain").set_value(target).run()
    assert f"{expected:.0%} {target.capitalize()}" in shown(filled)
    assert sum(chart(filled)["data"][0]["x"]) == pytest.approx(expected)
    assert any("Not entered" in caption.value for caption in filled.caption)


@pytest.mark.parametrize(
    ("text", "message"),
    [("720", "720 kg is outside 25-300 kg"), ("<b>*x*", '"<b>*x*" is not a number')],
)
def test_an_impossible_value_gets_a_message_and_stays_in_its_field(filled, text, message):
    type_in(filled, "Weight (kg)", text)
    assert message in shown(filled) and "%" not in shown(filled)
    assert not filled.get("plotly_chart")
    assert [field.value for field in filled.text_input[1:3]] == ["68", text]


def test_outside_the_models_ages_the_guidelines_still_answer(filled):
    type_in(filled, "Age (years)", "34")
    choose(filled, "Rheumatoid arthritis", 1.0)
    assert "DXA is recommended" in shown(filled)
    assert any("34 years is outside" in caption.value for caption in filled.caption)


def test_changing_units_changes_no_value(filled):
    menu, before = {"tune_menu_0": True}, shown(filled).split("The chance of")[0]
    for unit, text in (("lb", "115.7"), ("kg", "52.5")):
        labelled(with_open(filled, **menu).run().segmented_control, "Weight").set_value(unit)
        with_open(filled, **menu).run()
        assert labelled(filled.text_input, f"Weight ({unit})").value == text
        assert case(filled).values["weight_kg"] == 52.5
        assert shown(filled).startswith(before)


def test_the_patient_survives_a_change_of_page_until_new_patient(filled):
    type_in(filled, "Name or number", "A-1")
    filled.switch_page("pages/home.py").run().switch_page("pages/patient.py").run()
    assert [field.value for field in filled.text_input[:3]] == ["A-1", "68", "52.5"]
    labelled(filled.button, "New patient").click().run()
    assert case(filled).empty and not any(field.value for field in filled.text_input)


def test_what_if_leaves_the_patient_as_entered(filled):
    tab = {"patient_detail_7": "What if"}
    with_open(filled, **tab).run()
    labelled(filled.text_input[::-1], "Weight (kg)").set_value("80")
    with_open(filled, **tab).run()
    _, before, after = map(int, re.findall(r"(\d+)% Osteoporosis", shown(filled)))
    assert after < before and case(filled).values["weight_kg"] == 52.5
    assert "association" in filled.caption[-1].value


def test_the_cnn_svm_explains_each_pair(filled):
    menu = {"tune_menu_0": True}
    with_open(filled, **menu).run().radio[0].set_value("bone-status-cnn-svm")
    with_open(filled, **menu).run()
    model = load_model("bone-status-cnn-svm")
    for pair in model.pairs:
        labelled(filled.selectbox, "Explain").set_value(pair).run()
        expected = model.explain(case(filled).table()).of(0, pair).probability
        assert sum(chart(filled)["data"][0]["x"]) == pytest.approx(expected)


def test_an_unreadable_file_leaves_the_patient_alone(filled):
    upload(filled, "notes.txt", b"not a record")
    assert filled.error and case(filled).values["age"] == 68


@pytest.mark.parametrize(("answer", "kept"), [("Same patient", True), ("Another patient", False)])
def test_typing_over_a_patient_with_a_film_asks_whose_it_is(app, answer, kept):
    upload(app, STORED.name, STORED.read_bytes())
    type_in(app, "Age (years)", "75")
    labelled(app.button, answer).click().run()
    assert case(app).values["age"] == 75
    assert (case(app).film is not None, "weight_kg" in case(app).values) == (kept, kept)


def test_a_film_stays_with_its_patient_across_pages_and_goes_with_them(app):
    upload(app, STORED.name, STORED.read_bytes())
    app.switch_page("pages/radiograph.py").run().switch_page("pages/patient.py").run()
    assert case(app).film.pixels.shape == (64, 64) and case(app).values["age"] == 62
    labelled(app.button, "New patient").click().run()
    app.switch_page("pages/radiograph.py").run()
    assert not app.exception and case(app).empty


def test_the_default_model_never_imports_tensorflow():
    script = """
import sys
from streamlit.testing.v1 import AppTest
app = AppTest.from_file("app.py", default_timeout=180).run().switch_page("pages/patient.py").run()
next(button for button in app.button if "Woman of 62" in button.label).click().run()
app.session_state["patient_detail_7"], app.session_state["tune_menu_1"] = "LIME", True
assert "LIME" in app.run().get("plotly_chart")[0].proto.spec and app.radio
assert not {"tensorflow", "keras"} & set(sys.modules)
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


def test_a_table_given_to_open_is_pointed_to_the_clinic_list(app):
    upload(app, "Tuesday.XLSX", b"PK")
    assert "Clinic list" in app.error[0].value


def test_an_upload_that_is_reported_again_after_it_was_freed_is_ignored(monkeypatch):
    held = {"list.file": DeletedFile("1")}
    monkeypatch.setattr("streamlit.session_state", held)
    files._take("list.file")
    table_input._keep("list")
    assert list(held) == ["list.file"]
