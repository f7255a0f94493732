"""A model's card, and the parts of it that a study shows too."""

from dataclasses import replace

import streamlit as st

from bonecore.assessment.evidence import card_evidence
from bonecore.bundles.card import Table
from bonecore.bundles.model import Model
from bonecore.charts.validation import CHARTS
from bonecore.models.fitted.som_gnn import has_map
from bonecore.reports.card import detail_tables, facts, performance
from bonecore.validation.results import Validation
from components import state
from components.chart import show_chart
from components.som import show_map
from components.text import plain, text_table


def show_card(model: Model) -> None:
    card, found = model.card, card_evidence(model.card)
    about, figures = st.columns([6, 5], gap="large")
    with about:
        st.subheader(plain(card.title))
        badge = ":green-badge[Validated]" if found.validated else ":orange-badge[Exploratory]"
        reasons = "; ".join(found.reasons)
        verdict = f"Its answer is a research readout: {reasons}. " if reasons else ""
        st.markdown(f"{badge} {plain(f'{verdict}Tested {found.basis}')}")
        for name, text in facts(model).items():
            st.markdown(f"**{name}.** {plain(text)}")
    with figures:
        show_table(performance(card.validation))
        st.subheader("Limits")
        st.markdown("\n".join(f"- {plain(limit)}" for limit in card.limits))
    if has_map(model.predictor):
        show_map(model, state.current_case().table(), list(model.classes), key="card")
    show_validation_charts(card.validation, key="card")
    for table in detail_tables(card):
        with st.expander(plain(table.title)):
            show_table(replace(table, title=""))


def show_table(table: Table) -> None:
    if table.title:
        st.subheader(plain(table.title))
    text_table(table.columns, table.rows)
    if table.note:
        st.caption(plain(table.note))


def show_validation_charts(validation: Validation, *, key: str) -> None:
    columns = [*st.columns(2, gap="large"), *st.columns(2, gap="large")]
    for column, (chart, how_to_read) in zip(columns, CHARTS, strict=True):
        with column:
            show_chart(chart(validation), how_to_read, key=f"{key}_{chart.__name__}")
