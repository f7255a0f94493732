"""Drawing a view's text, tables and charts, and opening the patient behind a dot or a row."""

from collections.abc import Iterable

import pandas as pd
import streamlit as st

from bonecore.assessment.case import Case
from bonecore.bundles.card import Table
from bonecore.charts.chart import Chart
from bonecore.clinical.bone_status import CLASSES
from bonecore.reports.cohort.scored import ScoredTable
from bonecore.reports.html import Block
from components import state
from components.card import show_table
from components.chart import download_csv, show_chart, show_charts
from components.explanation import show_waterfall
from components.rows import chosen_row
from components.text import plain

_CLICKS = "cohort_clicks"


def show_blocks(blocks: Iterable[Block], key: str) -> None:
    for position, block in enumerate(blocks):
        own = f"cohort_{key}_{position}"
        if isinstance(block, Chart):
            show_charts(block, key=own)
        elif isinstance(block, Table):
            show_table(block)
            download_csv(as_frame(block), key, key=own, label="This table as CSV")
        else:
            st.markdown(plain(str(block)))


def clicked_dot(chart: Chart, key: str) -> int | None:
    """Draws a chart whose dots are patients, and gives the row of one that was just clicked."""
    how = f"{chart.how_to_read} Click a dot to open that patient."
    event = show_chart(
        chart.figure,
        how,
        key=_unselected(key),
        data=chart.data,
        on_select="rerun",
        selection_mode="points",
    )
    return next((dot["customdata"] for dot in event.selection.points if "customdata" in dot), None)


def clicked_row(table: Table, rows: pd.Index, key: str) -> int | None:
    position = chosen_row(as_frame(table), height=420, key=_unselected(key))
    return None if position is None else int(rows[position])


def open_patient(scored: ScoredTable, row: int | None, *, simulated: bool) -> None:
    """On the Patient page or, for a model that it does not offer, in a dialog."""
    if row is None:
        return
    st.session_state[_CLICKS] = st.session_state.get(_CLICKS, 0) + 1
    patient = scored.patient(row)
    if scored.model.classes == CLASSES and scored.model.card.view is None:
        state.choose_model(scored.model)  # so that the page shows the figures that were clicked on
        state.open_case(Case.from_row(patient.iloc[0], simulated=simulated))

    @st.dialog(plain(f"Patient {scored.ids[row]}"), width="medium", on_dismiss="rerun")
    def explained() -> None:
        show_waterfall(scored.model.explain(patient)[0], key="cohort_patient")

    explained()


def as_frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame(list(table.rows), columns=list(table.columns))


def _unselected(key: str) -> str:
    """A new key after each click, or the selection would open its patient again on return."""
    return f"cohort_{key}_{st.session_state.get(_CLICKS, 0)}"
