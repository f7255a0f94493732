"""Which variables drive each state, across a table of patients."""

import streamlit as st

from bonecore.reports.cohort.scored import with_named_classes
from components.cohort.explorer import show_cohort, show_training_data
from components.cohort.scoring import forget_scores
from components.cohort.sidebar import hold_place
from components.cohort.sources import SOURCES, STUDY, TRAINING, choose_study, patients_from
from components.models import choose_model
from components.page import start_page

start_page()

left, right = st.columns([3, 2], vertical_alignment="bottom")
kind = left.segmented_control(
    "Patients",
    SOURCES,
    default=TRAINING,
    required=True,
    key="cohort_source",
    persist_state="session",
)
if kind == STUDY:
    source, model = choose_study(right) or (None, None)
else:
    with right:
        model = choose_model(lambda model: bool(model.variables), key="cohort_model")
    with st.container():
        source = None if kind == TRAINING else patients_from(kind, model)

if model and kind == TRAINING:
    show_training_data(with_named_classes(model))
elif model and source:
    show_cohort(source, with_named_classes(model))
else:
    forget_scores(kind)
    hold_place()
