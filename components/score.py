"""The current patient scored by any table model: its form, its answer and the reasons."""

from collections.abc import Mapping
from html import escape

import streamlit as st
from msgspec.structs import replace
from streamlit.delta_generator import DeltaGenerator

from bonecore.assessment.case import Case
from bonecore.assessment.readout import Readout, readouts
from bonecore.bundles.card import class_names
from bonecore.bundles.model import Model
from bonecore.clinical.units import SI
from bonecore.clinical.wording import frequency, percent
from components import state
from components.explanation import choose_target, show_lime, show_waterfall, target_name
from components.form import case_form, model_fields
from components.patient.same_patient import confirm_same_patient, enter_identity
from components.probabilities import show_probabilities
from components.text import plain

Names = Mapping[str, str]  # what to call each of a model's classes

_FIELDS_IN_VIEW = 18


def score_patient(model: Model, *, key: str, names: Names | None = None) -> Readout | None:
    """The form beside the answer. A page with more to say arranges the three parts itself."""
    form, answer = st.columns([41, 59], gap="medium")
    with form:
        model_form(model, key=key)
    with answer.container(gap="xsmall"):
        if readout := show_score(model, names):
            show_reasons(model, key=key, names=names)
    return readout


def model_form(model: Model, *, key: str) -> None:
    fields = model_fields(model)
    case_form(fields[:_FIELDS_IN_VIEW], take=enter_identity)
    if others := fields[_FIELDS_IN_VIEW:]:
        more = st.expander(f"{len(others):,} more", key=f"{key}_more_fields", on_change="rerun")
        if more.open:
            with more:
                case_form(others, take=enter_identity)
    confirm_same_patient()


def patient_bar(example: Case | None = None) -> DeltaGenerator:
    """The row that says whose values these are. A page may add to it."""
    case = state.current_case()
    bar = st.container(horizontal=True, vertical_alignment="center", key="bc-patient-bar")
    bar.button("New patient", icon=":material/person_add:", on_click=state.start_case)
    if example:
        bar.button("Example", icon=":material/person:", on_click=state.start_case, args=(example,))
    if case.simulated:
        bar.badge("Simulated", color="orange")
    who = case.identifier or "the current patient"
    bar.caption(plain(f"Every page shares these values of {who}."))
    return bar


def show_score(model: Model, names: Names | None = None) -> Readout | None:
    """The probabilities with their evidence, or why there are none."""
    case, names = state.current_case(), names or class_names(model.card)
    fields = model_fields(model)
    if not any(variable.name in case.values for variable in fields):
        needs = ", ".join(v.label for v in fields if v.name in model.required)
        st.write(plain(f"Enter at least: {needs}." if needs else "Enter what is known."))
        st.caption('The answer appears here. An empty field is unknown, and not taken as "no".')
        return None
    [(readout, note)] = readouts(case.table(), _in_chosen_units(model))
    if readout is None:
        st.info(plain(f"No answer yet. {note}"))
        return None

    counts = readout.evidence.validated
    with st.container(border=not counts, gap="xsmall"):
        if not counts:
            st.caption(f"**Research readout.** {plain(f'{readout.evidence.summary} {note}')}")
        show_probabilities({names[name]: p for name, p in readout.probabilities.items()})
        if counts:
            event, risk = names[model.classes[-1]], readout.risk
            chance = f"The chance of {event} is {percent(risk)} ({frequency(risk)})."
            st.html(
                f'<p class="bc-line">{escape(chance)}</p>'
                f'<p class="bc-small">{escape(readout.evidence.summary)}</p>'
            )
    return readout


def show_reasons(model: Model, *, key: str, names: Names | None = None) -> None:
    """SHAP and LIME, for a patient whom the model can score."""
    patient, names = state.current_case().table(), names or class_names(model.card)
    model = _in_chosen_units(model)
    why, lime = st.tabs(["Why", "LIME"], key=f"{key}_reasons", on_change="rerun")
    with why if why.open else lime:
        target = model.classes[-1]
        if len(model.classes) > 2:
            target = choose_target(model, key=key, names=names)
        explanation, outcome = model.explain(patient).of(0, target), target_name(target, names)
        if why.open:
            show_waterfall(explanation, key=key, outcome=outcome)
        else:
            show_lime(model, patient, explanation, key=key, outcome=outcome)


def _in_chosen_units(model: Model) -> Model:
    units = state.current_units()
    if units == SI:
        return model
    return replace(model, own_variables=tuple(map(units.shown, model.variables)))
