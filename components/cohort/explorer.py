"""A cohort on the page: what to know before reading it, then its views."""

import pandas as pd
import streamlit as st

from bonecore.bundles.model import Model
from bonecore.reports.cohort.scored import ScoredTable
from bonecore.reports.cohort.view import FEWEST_PATIENTS, View, model_line, training_html
from components.cohort import sidebar
from components.cohort.scoring import current_choices, scored_table
from components.cohort.sources import STUDY, Source
from components.cohort.views import show_training_flows, show_views
from components.study.handover import train_on
from components.text import plain

_TRAIN = "cohort_train"


def show_training_data(model: Model) -> None:
    """A bundle holds no rows, but it does hold the Sankey's widths."""
    flows = model.card.flows
    if flows is None:
        st.info("This bundle keeps no summary of its training data. Choose another source.")
        sidebar.hold_place()
        return
    st.caption(plain(f"{model.card.data} {model_line(model)}"))
    show_training_flows(model, flows)
    with st.sidebar:
        st.caption("Beeswarms, filters and Table 1 need rows: choose another source of patients.")
        sidebar.download_html(lambda: training_html(model, flows))


def show_cohort(source: Source, model: Model) -> None:
    if st.session_state.pop(_TRAIN, False):
        train_on(source.patients, source.origin)
    # Offered first, since a table that the model cannot score is just the one to train on.
    if source.kind != STUDY:
        st.sidebar.button(
            "Train on this table",
            icon=":material/science:",
            on_click=st.session_state.update,
            args=({_TRAIN: True},),
        )
    # Fixed places, so that a notice coming or going does not redraw the charts from scratch.
    progress, notices = st.container(), st.container()
    with progress:
        scored = scored_table(source, model)
    with st.sidebar:
        count = st.container()
        with st.container():
            whole = scored.cohort(sidebar.choose_outcome(scored))
            filters = sidebar.choose_filters(whole)
        cohort = whole.filtered(filters)
        with count:
            sidebar.show_count(scored, cohort)
        _account(scored, source)

    notices.caption(plain(f"{source.about} {model_line(model)}"))
    if len(cohort.explanations) < FEWEST_PATIENTS:
        st.info(
            f"These views need {FEWEST_PATIENTS} or more explained patients, and there are "
            f"{len(cohort.explanations)}." + (" Widen the filters." if filters else "")
        )
        return
    view = View(scored, cohort, source.about, filters, current_choices())
    with st.sidebar:
        if notice := view.shift_notice():
            st.warning(plain(notice))
        sidebar.offer_export(view)
    show_views(view, source)


def _account(scored: ScoredTable, source: Source) -> None:
    """The rows and the columns that play no part."""
    with st.container():
        if unused := scored.unused:
            with st.expander(f"Unused columns: {len(unused)}"):
                st.caption(plain(f"This model does not use: {'; '.join(unused)}."))
        if len(scored.left_out):
            with st.expander(f"Rows not scored: {len(scored.left_out):,}"):
                rows = scored.left_out.copy()
                rows.update(pd.Series(source.faults, name="note", dtype=str))
                st.dataframe(rows.set_axis(["Patient", "Why"], axis=1), hide_index=True)
        if scored.impossible:
            counts = "; ".join(f"{label} ({n:,})" for label, n in scored.impossible.items())
            st.caption(plain(f"Values that cannot be right, taken as unknown: {counts}."))
        if outside := scored.outside_population:
            st.caption(f"Rows with a value outside the model's population: {outside:,}.")
