"""The column beside the viewer: the estimate first, then a tab for each kind of detail."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from bonecore.imaging.radiograph import Point
from components import state
from components.film_model import fused_models
from components.page import input_errors
from components.radiograph.features import show_feature_map, show_features
from components.radiograph.fusion import show_fusion
from components.radiograph.light_box import OpenFilm, is_attached, keep_patient
from components.radiograph.patient import settle_identity, show_patient
from components.radiograph.placement import check_placement
from components.radiograph.readouts import Readouts


def show_results(film: OpenFilm) -> None:
    if not settle_identity(film):
        return
    if not is_attached(film):  # the doubt was cleared up by editing the patient
        keep_patient(film)
    answer, checks = st.container(), st.container()
    with checks:
        unscored = check_placement(film)
    roi = None if unscored else film.viewer.roi
    state.update_case(film=film.image, roi=roi if film.is_knee else None)
    with answer:
        readouts = Readouts(film, show_patient(film))
    if not film.is_knee:
        return

    of_roi: dict[str, Callable[[Point], None]] = {
        "Patellar texture": readouts.texture,
        "Reliability": readouts.reliability,
        "Feature map": partial(show_feature_map, film),
        "930 features": partial(show_features, film),
    }
    labels = [*of_roi]
    if film.recognised:  # these models need the finder's own view of the knee
        labels.insert(1, "Whole knee")
        if fused_models(readouts.assessment.case):
            labels.insert(0, "Fused")
    tabs = st.tabs(labels, key="film_tab", on_change="rerun")
    label, tab = next((label, tab) for label, tab in zip(labels, tabs, strict=True) if tab.open)
    with tab, input_errors():
        if label == "Fused":
            show_fusion(film, readouts.assessment)
        elif label not in of_roi:
            readouts.whole_knee()
        elif roi:
            of_roi[label](roi)
        else:
            st.caption(unscored)
