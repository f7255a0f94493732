"""What the image models make of the film, and how far that can be relied on."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bonecore.assessment.assess import Assessment
from bonecore.assessment.film import (
    Readout,
    ShiftSensitivity,
    kind_of,
    network_readout,
    shift_sensitivity,
    texture_position,
    texture_readout,
)
from bonecore.bundles.model import Model
from bonecore.charts.film import position_chart, shift_chart
from bonecore.charts.regions import regions_chart
from bonecore.imaging.radiograph import Point
from components.chart import show_charts
from components.explanation import choose_target, show_lime, show_waterfall, target_name
from components.models import available_models, choose_model
from components.probabilities import show_probabilities
from components.radiograph.light_box import OpenFilm
from components.text import plain


@dataclass(frozen=True)
class Readouts:
    film: OpenFilm
    assessment: Assessment

    def texture(self, roi: Point) -> None:
        model, names = image_model("texture"), self.assessment.class_names
        film = self.film
        readout = texture_readout(
            model, film.features(roi), film.view, self._patient, recognised=film.recognised
        )
        panel = self._panel(readout, f"the ROI at {roi.x:g}, {roi.y:g}")
        with st.container(horizontal=True, vertical_alignment="center"):
            target = choose_target(model, key="texture", names=names)
            method = st.segmented_control(
                "Method",
                ("SHAP", "LIME"),
                default="SHAP",
                required=True,
                key="texture_method",
                label_visibility="collapsed",
                persist_state="session",
            )
        shap, outcome = readout.shap.of(0, target), target_name(target, names)
        if method == "SHAP":
            show_waterfall(shap, key="texture", outcome=outcome)
        else:
            show_lime(model, readout.inputs, shap, key="texture", outcome=outcome)
        # Last, since eight more ROIs take as long as all the rest.
        worst, moves = model.classes[-1], self._shifts(model, roi).summary()
        panel.caption(plain(moves.replace(worst, target_name(worst, names))))

    def whole_knee(self) -> None:
        model, names = image_model("network"), self.assessment.class_names
        readout = self.film.remembered(
            "network",
            (model, self._values),
            lambda: network_readout(model, self.film.image, self._patient),
        )
        self._panel(readout, "the whole knee")
        target = st.segmented_control(
            "Grad-CAM for",
            model.classes,
            default=model.classes[-1],
            required=True,
            format_func=lambda name: plain(target_name(name, names).capitalize()),
            key="grad_cam_target",
        )
        outcome, heatmap = target_name(target, names), readout.heatmaps[target]
        if self.film.viewer.overlay(f"Grad-CAM: {outcome}", heatmap.heat, heatmap.box, fade=True):
            how = f"Yellow marks what spoke most for {outcome} to the network. It is not a lesion."
        else:
            how = f"No part of the knee spoke for {outcome}, so there is no map to draw."
        st.caption(plain(how))
        regions = st.expander("SHAP over regions", key="region_shap", on_change="rerun")
        if regions.open:
            with regions, st.spinner("Blurring each region in turn"):
                chart = regions_chart(readout.regions, model.classes.index(target), outcome)
                show_charts(chart, key="regions")

    def reliability(self, roi: Point) -> None:
        model = image_model("texture")
        show_charts(
            shift_chart(self._shifts(model, roi), self.assessment.class_names),
            position_chart(texture_position(model, self.film.features(roi))),
            key="reliability",
        )

    @property
    def _values(self) -> dict[str, float | str]:
        """Without the impossible ones, which have their message above."""
        values, problems = self.assessment.case.values, self.assessment.problems
        return {name: value for name, value in values.items() if name not in problems}

    @property
    def _patient(self) -> pd.DataFrame:
        return pd.DataFrame([self._values], index=[0])

    def _shifts(self, model: Model, roi: Point) -> ShiftSensitivity:
        image = self.film.image
        return self.film.remembered(
            "shifts",
            (model, image, roi, self._values),
            lambda: shift_sensitivity(model, image, roi, self._patient),
        )

    def _panel(self, readout: Readout, source: str) -> DeltaGenerator:
        names = self.assessment.class_names
        heading = "Readout" if readout.evidence.validated else "Research readout"
        line = f"of {readout.model.name}, from {source}. {readout.evidence.summary}"
        panel = st.container(border=True, gap="xsmall", key="bc-readout")
        with panel:
            st.caption(f"**{heading}** {plain(line)}")
            show_probabilities({names.get(c, c): p for c, p in readout.probabilities.items()})
        return panel


def image_model(kind: str) -> Model:
    """There is a choice only once the user has opened a bundle of their own."""

    def wanted(model: Model) -> bool:
        return kind_of(model) == kind

    first, *others = available_models(wanted).values()
    return choose_model(wanted, key=f"{kind}_model") if others else first
