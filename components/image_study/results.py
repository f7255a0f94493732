"""A finished image study: whether its model counts, the figures behind that, and its files."""

import streamlit as st

from bonecore.reports.image_study import image_study_report
from bonecore.studies.images.result import STREAMS
from bonecore.studies.images.stored import ImageStudy
from components.card import show_table, show_validation_charts
from components.chart import download_csv
from components.image_study.films import show_excluded
from components.study.saving import save_form
from components.text import plain
from components.workspace import kept_with

_TABS = ("Fusion", "Charts", "Patellar protocol", "Scanner and ICC", "Flow")


def show_results(study: ImageStudy) -> None:
    result = kept_with(study.folder, f"result {study.finished_at}", study.result)
    title, stream = study.setup().title, "texture"
    verdict = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(result.models) > 1:
            stream = st.radio(
                "Image stream",
                list(result.models),
                format_func=STREAMS.__getitem__,
                horizontal=True,
            )
        model = result.model(stream)
        with st.popover("Save the model", icon=":material/save:", type="primary"):
            save_form(title, lambda name: model.with_card(name=name), key="image_save")
        st.download_button(
            "Report",
            lambda: image_study_report(title, result, stream),
            "image-study.html",
            on_click="ignore",
            icon=":material/download:",
            help="Arranged by the CLEAR checklist. It holds no patient's row.",
        )
    verdict.markdown(f"**{plain(model.card.title)}.** {plain(result.verdict(stream))}")

    tabs = st.tabs(_TABS, key="image_results", on_change="rerun")
    fusion, charts, patellar, checks, flow = tabs
    with next(tab for tab in tabs if tab.open):
        if charts.open:
            show_validation_charts(model.card.validation, key="image_study")
        elif patellar.open:
            for table in result.patellar:
                show_table(table)
        elif flow.open:
            show_table(result.flow)
            show_excluded(result.excluded)
        else:
            pair = model.card.tables[:2] if fusion.open else (result.scanners, result.repeatability)
            for column, table in zip(st.columns(2, gap="large"), pair, strict=True):
                with column:
                    show_table(table)
            if checks.open:
                download_csv(result.icc_table(), "icc", key="image_icc", label="Each feature's ICC")
