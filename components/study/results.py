"""A finished study: the figure to quote, what lies behind it, and what can be taken away."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bonecore.charts.som import graph_chart
from bonecore.charts.study import (
    curves_chart,
    leaderboard_chart,
    precision_recall_chart,
    validation_charts,
)
from bonecore.models.fitted.predictor import Predictor
from bonecore.models.fitted.som_gnn import has_map, placed
from bonecore.reports.card import performance, subgroups
from bonecore.studies.cohort import Cohort
from bonecore.studies.export import study_model
from bonecore.studies.result import Entry, StudyResult
from bonecore.studies.workspace import Study
from components.card import show_table
from components.chart import download_csv, show_charts
from components.study.choices import show_guards
from components.study.saving import save_form
from components.tabs import show_tabs
from components.text import plain
from components.workspace import study_result


def show_results(study: Study, bar: DeltaGenerator) -> None:
    """`bar` is the row in which the study was chosen."""
    about, result = study.about(), study_result(study)
    keys = [entry.key for entry in result.models]
    key = bar.selectbox(
        "Model",
        keys,
        keys.index(result.winner),
        lambda key: result.entry(key).label,
        key=f"study_model_{study.id}",
        persist_state="session",
        width=280,
    )
    entry = result.entry(key)
    with bar.popover("Save the model", icon=":material/save:", type="primary"):
        save_form(about.title, lambda name: study_model(result, name, key), key=f"save_{study.id}")
    with bar.popover("Download", icon=":material/download:"):
        _downloads(study, result, entry)

    mark = ":orange-badge[Simulated patients] " if about.origin.simulated else ""
    st.markdown(f"{mark}**{plain(result.summary)}**")
    views: dict[str, Callable[[], None]] = {
        "Leaderboard": lambda: _leaderboard(result),
        "Curves": lambda: _curves(result, entry),
        "Subgroups": lambda: _subgroups(entry),
        "Findings": lambda: _findings(result),
        "Guards and settings": lambda: _settings(result, about.origin.command(result.settings)),
    }
    if not (result.tables or result.curves):
        del views["Findings"]
    if entry.predictor and has_map(entry.predictor):
        views["Patient graph"] = partial(_graph, result.cohort, entry.predictor)
    show_tabs(views, key=f"study_tabs_{len(views)}")


def _downloads(study: Study, result: StudyResult, entry: Entry) -> None:
    def report() -> bytes:
        from bonecore.reports.study import study_report

        about = study.about()
        return study_report(about.title, about.origin, result, entry.key)

    st.download_button(
        "Report, by TRIPOD+AI",
        report,
        file_name="study-report.html",
        mime="text/html",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
    st.caption("One file that opens offline. It holds no patient's row.")
    predictions = result.predictions(entry.key)
    download_csv(predictions, "held-out", key="study_rows", label="Rows with held-out predictions")


def _leaderboard(result: StudyResult) -> None:
    flattered = " The top figure is flattered by being the top: quote the one above the tabs."
    note = result.scheme + flattered * (len(result.models) > 1)
    table, chart = st.columns([3, 2], gap="large")
    with table:
        show_table(replace(result.leaderboard, title="", note=note))
    with chart:
        show_charts(leaderboard_chart(result), key="study_leaderboard")


def _curves(result: StudyResult, entry: Entry) -> None:
    roc, *others = validation_charts(entry.validation)
    show_charts(roc, precision_recall_chart(result, entry), *others, key="study_curves", across=2)
    show_table(performance(entry.validation))


def _subgroups(entry: Entry) -> None:
    if entry.validation.subgroups:
        show_table(subgroups(entry.validation))
    else:
        st.caption("Age, sex, ethnicity, rheumatoid arthritis and steroids divide nobody here.")


def _findings(result: StudyResult) -> None:
    for table in result.tables:
        show_table(table)
    show_charts(*map(curves_chart, result.curves), key="study_findings", across=2)


def _graph(cohort: Cohort, predictor: Predictor) -> None:
    found = placed(predictor, cohort.encoded[list(predictor.inputs)].to_numpy()[cohort.counted])
    chart = graph_chart(found, cohort.y[cohort.counted], cohort.outcome.classes)
    show_charts(chart, key="study_graph")


def _settings(result: StudyResult, command: str) -> None:
    show_guards(result.cohort.guards)
    st.subheader("Reproducing it", anchor=False)
    st.code(command, language="shell", wrap_lines=True)
    st.caption(plain(f"Run on {result.date}, with BoneCore {result.software}."))
