"""The workspace's image studies, each at the step that it has reached."""

import streamlit as st

from bonecore.studies.images.stored import ImageStudy
from bonecore.studies.images.survey import Survey
from components.image_study.analysis import show_analysis
from components.image_study.films import show_films
from components.image_study.new import show_new
from components.image_study.steps import FILMS, NEW, OPEN, RESULTS, ROIS, RUN, step_key
from components.image_study.worklist import show_worklist
from components.page import input_errors
from components.study.choices import in_fields
from components.study.runs import show_progress
from components.text import plain
from components.workspace import delete_button, kept_with, study_title, workspace_on_disk


def show_image_studies() -> None:
    workspace = workspace_on_disk()
    studies = {study.folder.name: study for study in ImageStudy.all_in(workspace)}
    bar = st.container(horizontal=True, vertical_alignment="center")
    chosen = NEW
    if studies:
        chosen = bar.selectbox(
            "Image study",
            [*studies, NEW],
            format_func=lambda name: _title(studies[name]) if name in studies else name,
            key=OPEN,
            label_visibility="collapsed",
            persist_state="session",
        )
    with input_errors():
        if chosen == NEW:
            return show_new()
        study = studies[chosen]
        steps = bar.container(width="content")
        cost = "Its sheet, ROI list and results go for good. Saved models and folders stay."
        delete_button(bar, "study", cost, lambda: study.delete(workspace), key=chosen)

        status = workspace.queue.status(study.folder)
        if status.active:
            return show_progress(study.folder)
        if status.state == "failed":
            st.error(plain(in_fields(status.note)), icon=":material/error:")
        elif status.state != "done":
            st.info(f"The last job was {status.state}. Run it again when you are ready.")
        if not study.surveyed:
            if st.button("Read the films again", icon=":material/replay:"):
                study.survey_again(workspace)
                st.rerun()
            return None
        survey = kept_with(study.folder, "survey", study.survey)
        if survey.simulated:
            bar.badge("Simulated", color="orange")
        options = [FILMS, ROIS, RUN, *[RESULTS] * study.finished]
        if st.session_state.get(step_key(study)) not in options:
            st.session_state[step_key(study)] = options[-1] if study.analysis() else FILMS
        step = steps.segmented_control(
            "Step", options, required=True, key=step_key(study), label_visibility="collapsed"
        )
        return _show_step(step or FILMS, study, survey)


def _show_step(step: str, study: ImageStudy, survey: Survey) -> None:
    if step == RESULTS:
        from components.image_study.results import show_results

        return show_results(study)
    return {FILMS: show_films, ROIS: show_worklist, RUN: show_analysis}[step](study, survey)


def _title(study: ImageStudy) -> str:
    return study_title(study.setup, study.folder)
