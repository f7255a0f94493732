"""In osteoarthritis, is it the hip or the knee?"""

from dataclasses import replace

import streamlit as st

from bonecore.assessment.examples import JOINT_EXAMPLE
from bonecore.assessment.joint import film_advice, is_hip_or_knee
from bonecore.bundles.card import ODDS_RATIOS
from bonecore.bundles.store import is_shipped
from components.card import show_table
from components.estimate import show_headline
from components.models import available_models, choose_by_name
from components.page import page_path, start_page
from components.score import model_form, patient_bar, show_reasons, show_score

start_page()

# A hospital's own model takes the shipped one's place, unless its patients were simulated.
found = available_models(is_hip_or_knee)
order = sorted(found, key=lambda name: (found[name].card.simulated, is_shipped(found[name])))
with patient_bar(JOINT_EXAMPLE):
    model = choose_by_name({name: found[name] for name in order}, key="joint_model")

names = {"knee": "knee pain", "hip": "hip pain"} if is_shipped(model) else None
form, answer = st.columns([41, 59], gap="medium")
with form:
    model_form(model, key="joint")
    if is_shipped(model):
        st.page_link(
            page_path("study"),
            label="Train one on your own patients to take its place",
            icon=":material/science:",
        )
with answer.container(gap="xsmall"):
    headline = st.container()
    if readout := show_score(model, names):
        with headline:
            show_headline(film_advice(readout))
        show_reasons(model, key="joint", names=names)
    else:
        headline.subheader("In osteoarthritis, is it the hip or the knee?", anchor=False)
if odds_ratios := model.card.table(ODDS_RATIOS):
    with st.expander(f"{ODDS_RATIOS} in the model's data"), st.container(width=760):
        show_table(replace(odds_ratios, title=""))
