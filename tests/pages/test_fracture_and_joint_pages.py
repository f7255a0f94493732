import json
import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from bonecore import load_model
from bonecore.clinical.wording import percent
from bonecore.studies.export import study_model
from bonecore.studies.run import run_study
from bonecore.studies.settings import Settings
from bonecore.studies.workspace import Workspace


def said(app):
    assert not app.exception
    parts = [part.value for part in (*app.markdown, *app.caption, *app.info, *app.subheader)]
    html = " ".join(part.proto.body for part in app.get("html"))
    parts.append(unescape(re.sub("(?s)<style>.*?</style>|<[^>]+>", " ", html)))
    return " ".join(re.sub(r"[\\\u2060]", "", " ".join(parts)).split())


def labelled(widgets, label):
    return next(widget for widget in widgets if label in widget.label)


def example(app):
    return labelled(app.button, "Example").click().run()


def titles(app):
    return [json.loads(c.proto.spec)["layout"]["title"]["text"] for c in app.get("plotly_chart")]


def chance(app, name):
    return percent(load_model(name).predict(app.session_state["tab"].case.table()).iloc[0, 2])


def trained(name, outcome, classes):
    """On made-up rows in which the older patients have the last class."""
    age = np.random.default_rng(0).integers(45, 90, 400)
    older = age + np.random.default_rng(1).normal(0, 10, 400) > 66
    table = pd.DataFrame({"id": range(400), "age": age, outcome: np.take(classes, older * 1)})
    return study_model(run_study(table, Settings(outcome, kinds=("logistic",))), name)


def test_the_empty_fracture_page_shows_the_models_evidence(open_page):
    page = open_page("fracture")
    assert "not a ten-year risk" in said(page)
    assert "FRAX hip 0.765" in said(page)
    assert titles(page) == ["Comprehensive importance of each input"]


def test_the_example_is_scored_by_either_model_under_the_guidelines_call(open_page):
    page = example(open_page("fracture"))
    for name in ("vertebral-fracture", "vertebral-fracture-xgboost-svm"):
        text = said(labelled(page.selectbox, "Model").select(name).run())
        assert "Image the spine A guideline calls for it" in text
        assert f"fracture already present is {chance(page, name)}" in text
        assert len(titles(page)) == 2


def test_the_patient_pages_patient_is_scored_without_t_scores(open_page):
    page = open_page("patient")
    labelled(page.button, "Man of 66").click().run().switch_page("pages/fracture.py").run()
    assert f"already present is {chance(page, 'vertebral-fracture')}" in said(page)
    labelled(page.text_input, "Weight").set_value("71").run().switch_page("pages/patient.py").run()
    assert labelled(page.text_input, "Weight").value == "71"


@pytest.mark.parametrize(
    ("name", "label", "typed", "message"),
    [
        ("fracture", "Weight", "570", "570 kg is outside"),
        ("fracture", "Prednisolone", "lots", "Check what is entered"),
        ("fracture", "Age", "30", "outside this model's population"),
        ("hip_or_knee", "Heart rate", "740", "is outside"),
    ],
)
def test_a_bad_value_stays_beside_its_message(open_page, name, label, typed, message):
    page = example(open_page(name))
    text = said(labelled(page.text_input, label).set_value(typed).run())
    assert message in text
    assert not any('class="bc-figures"' in part.proto.body for part in page.get("html"))
    assert labelled(page.text_input, label).value == typed


def test_a_users_fracture_model_is_not_called_vertebral_whatever_its_name(open_page):
    Workspace.of().save(trained("vertebral-fracture", "Fracture next year", ["no", "yes"]))
    page = example(open_page("fracture"))
    text = said(labelled(page.selectbox, "Model").select("vertebral-fracture (saved)").run())
    assert "The chance of Fracture next year is" in text
    assert "already present" not in text


def test_the_shipped_joint_model_is_a_research_readout_that_advises_neither_film(open_page):
    page = open_page("hip_or_knee")
    assert "Enter at least" in said(page)
    assert "Sex: male against female" in said(page)
    text = said(example(page))
    assert "This model advises neither film" in text
    assert "Research readout" in text
    assert f"{chance(page, 'hip-or-knee')} Hip" in text
    page.session_state["joint_reasons"] = "LIME"
    assert "This simple fit captures" in said(page.run())


def test_a_hospitals_own_model_takes_its_place_but_a_simulated_one_does_not(open_page):
    own = trained("ward", "Joint", ["knee", "hip"])
    Workspace.of().save(structs.replace(own, card=replace(own.card, name="toy", simulated=True)))
    page = example(open_page("hip_or_knee"))
    assert labelled(page.selectbox, "Model").value == "hip-or-knee"
    Workspace.of().save(own)
    labelled(page.run().text_input, "Age").set_value("85").run()
    assert labelled(page.selectbox, "Model").value == "ward (saved)"
    assert "X-ray the hip first" in said(page)
