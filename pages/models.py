"""Each model's card."""

import streamlit as st

from bonecore.reports.card import overview
from components.card import show_card, show_table
from components.models import available_models, choose_model, open_bundle
from components.page import start_page

start_page()

chooser, others, opener = st.columns([3, 1, 1], vertical_alignment="bottom")
open_bundle(opener)
with others.popover("Compare all", icon=":material/table:", width="stretch"):
    show_table(overview(available_models().values()))
with chooser:
    model = choose_model(key="card_model")
show_card(model)
