"""Any model on another table, and its recalibration to that population."""

from typing import TYPE_CHECKING

import streamlit as st

from bonecore.bundles.model import Model
from bonecore.reports.card import performance, subgroups
from bonecore.studies.settings import Settings
from bonecore.validation.results import Validation
from components.card import show_table
from components.chart import show_charts
from components.models import choose_model, open_bundle
from components.study.choices import choose_outcome, settings_errors, show_guards
from components.study.handover import VALIDATED, Given
from components.study.saving import save_form
from components.study.source import choose_table, forget_work, settled, worked_out
from components.text import plain

if TYPE_CHECKING:
    from bonecore.studies.external import External

_KEY = "study_external"


def show_validation() -> None:
    chooser, opener = st.columns([4, 1], vertical_alignment="bottom")
    open_bundle(opener)
    with chooser:
        model = choose_model(lambda model: bool(model.variables), key=VALIDATED)
    with st.container():
        table = choose_table(_KEY, model.variables, seed=1)
    if table is None:
        forget_work(_KEY)
        st.caption(
            "See how the model does on patients whom it has never met, and whose outcome you "
            "know. The table stays in this tab."
        )
        return
    outcome = choose_outcome(
        table.patients,
        f"{_KEY}.{table.origin.name}.{model.name}",
        model.card,
    )
    new = st.checkbox(
        "New patients",
        help="The model learned from none of them.",
        key=f"{_KEY}.{table.origin.name}.{model.name}.new",
        persist_state="session",
    )
    if outcome and settled(_KEY, {*model.predictor.inputs, outcome["outcome"]}):
        with settings_errors():
            _show_figures(model, table, Settings(**outcome), new)


def _show_figures(model: Model, table: Given, settings: Settings, new: bool) -> None:
    from bonecore.charts.study import validation_charts

    def validated() -> tuple[External, Validation]:
        from bonecore.studies.external import validate_model

        with st.spinner("Scoring the patients"):
            found = validate_model(model, table.patients, settings, new_patients=new)
            return found, found.validation

    found, figures = worked_out(_KEY, table.patients, (model.card, settings, new), validated)
    results, next_step = st.columns(2, gap="large")
    with results:
        show_table(performance(figures))
    with next_step:
        st.subheader("Beside its card", anchor=False)
        st.write(plain(_beside_the_card(figures, model.card.validation)))
        if table.origin.simulated:
            st.caption("These patients are simulated, so nothing here is a finding.")
        show_guards(found.guards)
        st.subheader("Recalibrate it to these patients", anchor=False)
        st.caption("A copy is saved whose risks fit this population. The original stays as it is.")
        action = "Recalibrate and save"
        save_form(
            f"{model.name}, local", found.recalibrated, key=f"{_KEY}.{model.name}", action=action
        )
    show_charts(*validation_charts(figures), key="study_external", across=2)
    if figures.subgroups:
        show_table(subgroups(figures))


def _beside_the_card(here: Validation, card: Validation) -> str:
    auc, claimed = (figures.auc.get(figures.last_class) for figures in (here, card))
    text = f"AUC {auc} here" if auc else "There are too few cases here for an AUC"
    text += f", and {claimed} on its card." if claimed else "."
    if (ratio := here.expected_over_observed) is not None:
        text += f" It expected {ratio * here.events:,.0f} cases, and there were {here.events:,}."
    return text
