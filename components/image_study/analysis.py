"""The settings of an image study's run."""

from typing import Any

import streamlit as st

from bonecore.clinical.catalogue import CATALOGUE
from bonecore.models.registry import KINDS
from bonecore.studies.images.settings import USUAL_INPUTS, Analysis
from bonecore.studies.images.stored import ImageStudy
from bonecore.studies.images.survey import Survey
from bonecore.studies.settings import LABEL_METHODS
from components.study.handover import IMAGES, go_to
from components.study.source import column_label
from components.workspace import forget_study, workspace_on_disk

_GOOD_ICC = 0.75


def show_analysis(study: ImageStudy, survey: Survey) -> None:
    last = study.analysis() or Analysis(labels="DXA" if survey.simulated else None)
    given = {name for film in survey.films for name in film.row.values}
    offered = [name for name, v in CATALOGUE.items() if name in given and v.role == "predictor"]
    kinds = [name for name, kind in KINDS.items() if kind.exports]
    methods: tuple[Any, ...] = LABEL_METHODS
    spacings = sorted(max(film.spacing_mm) for film in survey.films if film.spacing_mm)
    span = " to ".join(dict.fromkeys(f"{mm:.3g}" for mm in spacings[:1] + spacings[-1:]))
    with st.form("image_analysis", border=False):
        left, right = st.columns(2, gap="large")
        labels = left.selectbox(
            "Bone density was measured by",
            methods,
            methods.index(last.labels) if last.labels else None,
            help="A model counts only with DXA.",
        )
        labels_note = left.text_input("Sites and reference population", last.labels_note)
        inputs = left.multiselect(
            "Clinical variables",
            offered,
            [name for name in last.inputs or USUAL_INPUTS if name in offered],
            column_label,
        )
        clinical = left.selectbox(
            "Clinical model", kinds, kinds.index(last.clinical), lambda name: KINDS[name].label
        )
        with right:
            resample = st.number_input(
                "Resample to (mm a pixel)",
                0.08,
                0.5,
                last.resample,
                0.01,
                "%.3f",
                placeholder=f"No: they are {span} mm" if span else "No",
            )
            with st.container(horizontal=True):
                folds = st.number_input("Folds", 2, 20, last.folds)
                repeats = st.number_input("Repeats", 1, 100, last.repeats)
            second = "the second reader's" if study.second_reading(survey) else "shifted ROIs"
            stable = st.checkbox(
                f"Keep only features with an ICC of {_GOOD_ICC} or more against {second}",
                last.least_icc is not None,
            )
            dtct = st.checkbox(
                "Also train the whole-knee network (DTCT), which takes several times as long",
                last.dtct,
            )
        if st.form_submit_button("Run the study", type="primary", icon=":material/play_arrow:"):
            analysis = Analysis(
                labels=labels,
                labels_note=labels_note,
                inputs=tuple(inputs),
                clinical=clinical,
                resample=resample,
                least_icc=_GOOD_ICC if stable else None,
                dtct=dtct,
                folds=folds,
                repeats=repeats,
            )
            study.run(workspace_on_disk(), analysis)
            forget_study()
            go_to(IMAGES, {})
