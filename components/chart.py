"""A chart with its one line on how to read it and, on request, its downloads."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bonecore.charts.chart import PAPER, Chart
from components.text import plain

_SAVE_JS = (Path(__file__).parents[1] / "assets" / "chart_download.js").read_text("utf-8")
_SAVE_HTML = '<button data-format="svg">SVG</button><button data-format="png">PNG</button>'
_SAVE_CSS = """
button { all: unset; cursor: pointer; font-size: 0.93rem; margin-left: 1rem; line-height: 2.5rem }
button:hover, button:focus-visible { color: var(--st-primary-color); text-decoration: underline }
button:focus-visible { outline: 2px solid; outline-offset: 2px; border-radius: 0.25rem }
"""


def show_chart(
    figure: go.Figure,
    how_to_read: str,
    *,
    key: str,
    data: pd.DataFrame | None = None,
    **options: Any,
) -> Any:
    """With `data`, the table of what is drawn, the chart downloads as SVG, PNG or CSV."""
    options |= {"key": key, "config": {"displayModeBar": False}}
    if data is None:
        event = st.plotly_chart(figure, **options)
        st.caption(plain(how_to_read))
        return event

    name, container = _file_name(figure.layout.title.text or key), f"{_file_name(key)}-chart"
    with st.container(key=container, gap=None):
        event = st.plotly_chart(figure, **options)
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.caption(plain(how_to_read), width="stretch")
            save = st.components.v2.component(
                "chart_download", html=_SAVE_HTML, css=_SAVE_CSS, js=_SAVE_JS
            )
            save(data={"container": container, "name": name, "template": PAPER}, width="content")
            download_csv(data, name, key=key)
    return event


def show_charts(*charts: Chart, key: str, across: int = 1) -> None:
    """Each with its downloads."""
    for number, chart in enumerate(charts):
        if number % across == 0:
            row: Sequence[Any] = st.columns(across, gap="large") if across > 1 else [st.container()]
        with row[number % across]:
            show_chart(chart.figure, chart.how_to_read, key=f"{key}_{number}", data=chart.data)


def download_csv(table: pd.DataFrame, name: str, *, key: str, label: str = "CSV") -> None:
    """The file is written only when it is asked for."""

    def written() -> bytes:
        from bonecore.reports.spreadsheets import to_csv

        return to_csv(table, for_excel=True)

    st.download_button(
        label,
        written,
        file_name=f"{name}.csv",
        mime="text/csv",
        key=f"{key}_csv",
        on_click="ignore",
        type="tertiary",
        icon=None if label == "CSV" else ":material/download:",
    )


def _file_name(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.partition(" (")[0].lower()))[:80] or "chart"
