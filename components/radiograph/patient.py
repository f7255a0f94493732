"""Whose film it is, and the estimate for that patient."""

import streamlit as st

from bonecore.assessment import phrases
from bonecore.assessment.assess import Assessment
from bonecore.assessment.film import UNRECOGNISED, Outlook, kind_of, outlook
from bonecore.imaging.finder import View
from components import state
from components.estimate import show_estimate
from components.film_model import assessed, fused_models
from components.form import case_form
from components.models import available_models
from components.radiograph.light_box import (
    OpenFilm,
    close_film,
    keep_patient,
    open_doubts,
    start_patient,
)
from components.text import plain

_FIELDS = ("age", "sex", "weight_kg", "height_cm")


def settle_identity(film: OpenFilm) -> bool:
    """Whether the film is the current patient's. If that is in doubt, ask."""
    doubts = open_doubts(film)
    if not doubts:
        return True
    with st.container(border=True):
        st.subheader("Whose film is this?")
        st.markdown(plain(" ".join(doubts.values())))
        st.caption("A new patient starts from the film alone, and the values entered are dropped.")
        with st.container(horizontal=True):
            st.button("A new patient", on_click=start_patient, args=(film,), type="primary")
            if not film.image.simulated:
                st.button("The same patient", on_click=keep_patient, args=(film,))
            st.button("Close the film", on_click=close_film, type="tertiary")
    return False


def film_outlook(view: View) -> Outlook:
    """Whether a film of this view can change the estimate, given the models in this tab."""
    models = available_models(lambda model: kind_of(model) is not None)
    return outlook(list(models.values()), view)


def show_patient(film: OpenFilm) -> Assessment:
    case = state.current_case()
    with st.container(gap="xsmall"):
        case_form(_FIELDS, columns=4)
        assessment = assessed(case)
        show_estimate(assessment)

        others = len(case.values.keys() - set(_FIELDS))
        notes = {
            "Simulated patient.": case.simulated,
            f"Patient {case.identifier}.": case.identifier,
            f"With {others} more value{'s' * (others > 1)} from the Patient page.": others,
        }
        about = " ".join(note for note, applies in notes.items() if applies)
        part = film_outlook(film.finding.view).summary
        if film.stated_view:
            part = f"This film cannot change the estimate: {UNRECOGNISED}."
        elif fused_models(case):
            part = phrases.film_part(assessment) or "This film is not in the estimate."
        st.markdown(f"**{plain(part)}** {plain(about)}")
    return assessment
