"""The parts of the Fracture page."""

import streamlit as st

from bonecore.assessment.assess import assess
from bonecore.assessment.fracture import spine_advice
from bonecore.bundles.card import AGAINST_FRAX, IMPORTANCE, Card
from bonecore.bundles.model import Model
from bonecore.charts.fracture import importance_bars
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.guidelines import spine_imaging_criteria
from components import state
from components.card import show_table
from components.chart import show_charts
from components.estimate import show_advice, show_headline
from components.form import case_form, model_fields
from components.page import page_path
from components.patient.answer import show_criteria
from components.patient.same_patient import confirm_same_patient, enter_identity
from components.score import score_patient, show_reasons, show_score
from components.text import plain

_NAMES = {
    "no fracture": "no vertebral fracture",
    "fracture": "a vertebral fracture already present",
}
_FOR_THE_GUIDELINES = (
    *("postmenopausal", "fragility_spine", "fracture_age"),
    *("glucocorticoid_mg_day", "glucocorticoid_months"),
)


def show_vertebral(model: Model) -> None:
    """For a shipped model, whose outcome is known to be a fracture that is there now."""
    asked = {*_FOR_THE_GUIDELINES, *(variable.name for variable in model_fields(model))}
    form, answer = st.columns([41, 59], gap="medium")
    with form:
        case_form([name for name in CATALOGUE if name in asked], take=enter_identity)
        st.caption("Only age, sex and weight are needed. A blank is unknown, and never a no.")
    with answer.container(gap="xsmall"):
        if state.current_case().values:
            _answer(model)
        else:
            st.subheader("Is a vertebral fracture already present?", anchor=False)
            st.write(
                "Most are never diagnosed. Enter age, sex and weight to see who should have spine "
                "imaging, or click **Example**. This is not a ten-year risk."
            )
    confirm_same_patient()


def show_own(model: Model) -> None:
    """For a user's model, whose fracture may be of any bone, past or to come."""
    spine = spine_advice(assess(state.current_case()).facts)
    if spine.action == "image":
        show_headline(spine)
    st.caption(
        plain(
            f"Your own model. Its outcome: {model.card.labels.description} Which fractures that "
            "counts, and over what time, is as in that table."
        )
    )
    score_patient(model, key="fracture")


def show_background(card: Card) -> None:
    """What the card has to say of the model as a whole."""
    left, right = st.columns([41, 59], gap="medium")
    if importance := card.table(IMPORTANCE):
        with left:
            show_charts(importance_bars(importance), key="fracture_importance")
    if frax := card.table(AGAINST_FRAX):
        with right:
            show_table(frax)


def _answer(model: Model) -> None:
    # The Patient page's own checks, since the guidelines read more than the model does.
    checked = assess(state.current_case(), units=state.current_units())
    if checked.problems:
        show_advice(checked)
        st.page_link(page_path("patient"), label="A value that is not here is on the Patient page")
        return
    if not (advice := spine_advice(checked.facts)).screening:
        show_headline(advice)
        return
    headline = st.container()
    estimate, guidelines = st.columns([11, 9], gap="medium")
    with estimate.container(gap="xsmall"):
        if readout := show_score(model, _NAMES):
            st.html('<p class="bc-small">It is the chance today, and not a ten-year risk.</p>')
    with guidelines:
        show_criteria(spine_imaging_criteria(checked.facts), "spine imaging")
    with headline:
        show_headline(spine_advice(checked.facts, readout))
    if readout:
        show_reasons(model, key="fracture", names=_NAMES)
