"""The Cohort page's tabs. Only the open one is worked out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bonecore.bundles.model import Model
from bonecore.charts.chart import sentence
from bonecore.charts.importance import beeswarm
from bonecore.charts.sankey import variable_sankey
from bonecore.explain.flows import Flows
from bonecore.reports.cohort import comparisons, patients
from bonecore.reports.cohort.scored import with_named_classes
from bonecore.reports.cohort.view import View, target_sets
from components.chart import download_csv
from components.cohort.blocks import clicked_dot, clicked_row, open_patient, show_blocks
from components.cohort.scoring import scored_table
from components.cohort.sources import Source
from components.explanation import target_name
from components.models import available_models
from components.rows import HOW_TO_OPEN
from components.tabs import show_tabs
from components.text import plain

_OPEN = "cohort_open_view"


def show_views(view: View, source: Source) -> None:
    """A tab gives the row of a patient who was clicked, if any."""
    tabs: dict[str, Callable[[], int | None]] = {
        "Flows": lambda: _flows(view),
        "Beeswarm": lambda: _beeswarm(view),
        "Ranking shift": lambda: show_blocks(view.ranking_shift(), "ranking"),
        "Dependence": lambda: _dependence(view),
        "Compare": lambda: _compare(view, source),
        "Groups": lambda: _groups(view),
        "Patients": lambda: _patients(view),
        "Table 1": lambda: _table_one(view),
    }
    if not view.model.pairs:
        del tabs["Ranking shift"]
    last = st.session_state.get("cohort_view") or st.session_state.get(_OPEN)
    st.session_state[_OPEN] = last
    row = show_tabs(tabs, key="cohort_view", default=last if last in tabs else None)
    open_patient(view.scored, row, simulated=source.origin.simulated)


def show_training_flows(model: Model, flows: Flows) -> None:
    pair = _one_of("Flows", _pairs(model), "training_flows")
    show_blocks([variable_sankey(flows, model.variables, model.classes, pair)], "training")
    sets = target_sets(model)
    show_blocks(
        [comparisons.importance(flows, model.variables, model.classes, t) for t in sets], "bars"
    )


def _flows(view: View) -> None:
    model = view.model
    pair = _one_of("Flows", _pairs(model) | {"Patients": ""}, "flows")
    if pair == "":
        show_blocks([patients.routes(view.cohort)], "routes")
    else:
        sankey = variable_sankey(view.cohort.flows, model.variables, model.classes, pair)
        show_blocks([sankey], "flows")


def _beeswarm(view: View) -> int | None:
    """One panel at a time by default, which leaves its dots more room."""
    model, sets = view.model, target_sets(view.model)
    panels: dict[str, tuple[str, ...]] = {sentence(pair): (pair,) for pair in model.pairs}
    panels |= dict(zip(("All pairs", "Each state"), sets, strict=False))
    targets = _one_of("Panels", panels, "panels")
    row = clicked_dot(beeswarm(view.cohort.explanations, targets), "beeswarm")
    together = next(each for each in sets if targets[0] in each)
    bars = comparisons.importance(view.cohort.flows, model.variables, model.classes, together)
    show_blocks([bars], "importance")
    return row


def _dependence(view: View) -> int | None:
    with st.container(horizontal=True):
        _choose_target(view)
        _choose_variable(view, "Variable", "variable", view.inputs)
        _choose_variable(view, "Coloured by", "colour_by", list(view.cohort.variables))
    return clicked_dot(view.dependence(), "dependence")


def _compare(view: View, source: Source) -> None:
    choices, ways = view.choices, ("Two subgroups", "Two models", "SHAP, LIME and odds ratios")
    way = _one_of("Compare", {name: name for name in ways}, "compare")
    with (controls := st.container(horizontal=True)):
        _choose_target(view)
    if way == "Two subgroups":
        with controls:
            _choose_variable(view, "Divided by", "split_by", list(view.cohort.variables))
        show_blocks(
            comparisons.subgroups(view.cohort, choices.split_by, choices.target), "subgroups"
        )
    elif way == "Two models":
        _two_models(view, source, controls)
    else:
        show_blocks([comparisons.methods(view.scored, view.cohort, choices.target)], "methods")


def _two_models(view: View, source: Source, controls: DeltaGenerator) -> None:
    models = {name: with_named_classes(model) for name, model in available_models().items()}
    others = {name: model for name, model in models.items() if _can_rival(model, view)}
    if not others:
        st.info("No other model predicts these states from this table. Open one on Models.")
        return
    name = controls.selectbox(
        "Beside", others, key="cohort_rival", persist_state="session", width=260
    )
    view.choices.rival = scored_table(replace(source, held_out=None), others[name])
    show_blocks(view.models(), "models")


def _groups(view: View) -> None:
    choices = view.choices
    with st.container(horizontal=True):
        _choose_target(view)
        choices.groups = st.slider("Groups", 2, 8, choices.groups, key="cohort_groups", width=260)
    show_blocks(patients.groups(view.cohort, choices.target, choices.groups), "groups")


def _patients(view: View) -> int | None:
    cohort, last = view.cohort, view.model.classes[-1]
    lists = {"Worst errors": True} if cohort.measured.notna().any() else {}
    errors = _one_of("List", lists | {"Highest risk": False}, "list")
    rows = patients.worst_errors(cohort) if errors else patients.highest_risks(cohort)
    row = clicked_row(patients.patient_list(cohort, rows, ""), rows, "patients")
    order = (
        "whose likeliest state was wrong, from the least chance given to the measured one"
        if errors
        else f"with the highest chance of {last}"
    )
    st.caption(plain(f"Up to {patients.LISTED} patients {order}. {HOW_TO_OPEN}"))
    label = f"All {len(cohort):,} patients with their SHAP values, as CSV"
    download_csv(patients.every_patient(cohort, last), "patients", key="cohort_all", label=label)
    return row


def _table_one(view: View) -> None:
    from bonecore.reports.cohort.table_one import table_one  # statsmodels is slow to import

    show_blocks([table_one(view.cohort)], "table-1")


def _can_rival(model: Model, view: View) -> bool:
    columns = view.cohort.variables.keys()
    fits = bool(columns & set(model.predictor.inputs)) and columns >= set(model.required)
    another = model.predictor is not view.model.predictor
    return fits and another and model.classes == view.model.classes


def _pairs(model: Model) -> dict[str, str | None]:
    return {"All states": None} | {sentence(pair): pair for pair in model.pairs}


def _one_of[T](label: str, options: Mapping[str, T], key: str) -> T:
    first = next(iter(options))
    if len(options) == 1:
        return options[first]
    chosen = st.segmented_control(
        label,
        list(options),
        default=first,
        required=True,
        format_func=plain,
        label_visibility="collapsed",
        key=f"cohort_{key}",
        persist_state="session",
    )
    return options[chosen]


def _choose_target(view: View) -> None:
    view.choices.target = st.selectbox(
        "Chance of",
        view.targets,
        view.targets.index(view.choices.target),
        format_func=lambda target: sentence(target_name(target)),
        key="cohort_target",
        width=320,
    )


def _choose_variable(view: View, label: str, choice: str, names: Sequence[str]) -> None:
    chosen = st.selectbox(
        label,
        names,
        names.index(getattr(view.choices, choice)),
        format_func=lambda name: view.cohort.variables[name].label,
        key=f"cohort_{choice}",
        width=260,
    )
    setattr(view.choices, choice, chosen)
