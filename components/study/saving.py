"""Saving a model in the workspace, and what can be done with those that are there."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from bonecore.assessment.evidence import evidence
from bonecore.bundles.model import Model
from bonecore.bundles.store import SUFFIX, load_model, shipped_names
from bonecore.clinical.bone_status import CLASSES
from bonecore.errors import InputError
from bonecore.studies.workspace import LONGEST_NAME
from components import state
from components.card import show_card
from components.models import saved_models
from components.page import input_errors, page_path
from components.score import patient_bar, score_patient
from components.study.handover import BUNDLE, SAVED, STUDIES, VALIDATE, VALIDATED, go_to
from components.tabs import show_tabs
from components.text import plain
from components.workspace import current_workspace, delete_button


def save_form(usual: str, make: Callable[[str], Model], *, key: str, action: str = "Save") -> None:
    """Asks for a name, saves the model that `make` gives for it, and turns to that model."""
    with st.form(key, border=False, width=420):
        name = st.text_input("Name of the model", usual[:LONGEST_NAME], max_chars=LONGEST_NAME)
        submitted = st.form_submit_button(action, type="primary")
    if not submitted:
        return
    with input_errors():
        name = name.strip()
        taken = [model.name for model in saved_models().values() if isinstance(model, Model)]
        if name in (*taken, *shipped_names()):
            raise InputError(f'There is already a model called "{name}". Choose another name.')
        with st.spinner("Making the bundle"):
            path = current_workspace().save(make(name))
        go_to(SAVED, {BUNDLE: path.name})


def show_saved_models() -> None:
    saved = {path.name: (path, model) for path, model in saved_models().items()}
    if not saved:
        st.write("No model is saved in your workspace yet. Any finished study offers its own.")
        if st.button("See the studies", icon=":material/arrow_forward:"):
            go_to(STUDIES, {})
        return

    def title(name: str) -> str:
        model = saved[name][1]
        return (
            f"{model.name}: {model.card.title}" if isinstance(model, Model) else f"Damaged: {name}"
        )

    bar = st.container(horizontal=True, vertical_alignment="bottom")
    chosen = bar.selectbox("Model", saved, format_func=title, key=BUNDLE, persist_state="session")
    path, model = saved[chosen]
    if isinstance(model, Model):
        with bar:
            _actions(path, model)
        views = {"Score a patient": partial(_score, model), "Card": partial(show_card, model)}
        show_tabs(views, key="study_saved_tab")
    else:
        st.error(plain(model), icon=":material/error:")

    def delete() -> None:
        current_workspace().delete_bundle(path)
        if state.current_model() is model:
            state.choose_model(load_model())

    delete_button(bar, "model", "The bundle goes for good, from every page.", delete, key=chosen)


def _actions(path: Path, model: Model) -> None:
    if st.button("Validate", icon=":material/fact_check:"):
        go_to(VALIDATE, {VALIDATED: f"{model.name} (saved)"})
    name = "-".join(re.findall(r"\w+", model.name)) or "model"
    st.download_button(
        "Download",
        partial(current_workspace().read, path),
        file_name=f"{name}{SUFFIX}",
        on_click="ignore",
        icon=":material/download:",
        help="A bundle holds no patient's row, so it can be sent to another hospital.",
    )


def _score(model: Model) -> None:
    if model.card.view:
        label = "It reads films on the Radiograph page"
        st.page_link(page_path("radiograph"), label=label, icon=":material/arrow_forward:")
    elif model.classes == CLASSES:
        _to_the_patient_page(model)
    else:
        patient_bar()
        score_patient(model, key="study")


def _to_the_patient_page(model: Model) -> None:
    """Bone status is never given without the guidelines, which outrank it."""
    st.write(plain(evidence(model.card).summary))
    if st.button("Use it on the Patient page", type="primary", icon=":material/person:"):
        state.choose_model(model)
        st.switch_page(page_path("patient"))
    st.caption("It is among the models there, under **Units and model**.")
