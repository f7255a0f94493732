"""What lies behind the answer. Only the open tab is worked out."""

from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st

from bonecore.assessment import phrases
from bonecore.assessment.assess import Assessment
from bonecore.charts.peers import among_peers
from bonecore.clinical.guidelines import spine_imaging_criteria
from bonecore.explain.explanation import Explanation
from bonecore.models.fitted.som_gnn import has_map
from bonecore.reports.patient_note import text_summary
from components.chart import show_chart
from components.explanation import choose_target, show_lime, show_waterfall, target_name
from components.patient.what_if import show_what_if
from components.probabilities import show_probabilities
from components.som import show_map
from components.tabs import show_tabs
from components.text import plain, text_table


def show_details(assessment: Assessment) -> None:
    if assessment.problems:
        return
    views: dict[str, Callable[[Assessment], None]] = {}
    if assessment.estimate:
        views = {"Why": _why, "LIME": _lime, "What if": show_what_if, "Among peers": _peers}
    elif assessment.readout and assessment.advice.screening:
        views = {"Why": _why, "LIME": _lime}
    if views and has_map(assessment.source.predictor):
        views["Map"] = _map
    views |= {"Guidelines": _guidelines, "Scores": _scores, "Notes": _notes}
    if assessment.readout and not assessment.advice.screening:
        views["Model's view"] = _replaced
    bound = {name: partial(show, assessment) for name, show in views.items()}
    show_tabs(bound, key=f"patient_detail_{len(views)}")


def _chosen(assessment: Assessment) -> tuple[Explanation, str]:
    """The explanation of the class or pair that the user picks, and what to call it."""
    names = assessment.class_names
    target = choose_target(assessment.model, key="patient", names=names)
    return assessment.explanations.of(0, target), target_name(target, names)


def _why(assessment: Assessment) -> None:
    words, chart = st.columns([7, 13])
    with words:
        explanation, outcome = _chosen(assessment)
        sentences = phrases.drivers(explanation, outcome)
        st.html("".join(f'<p class="bc-line">{escape(line)}</p>' for line in sentences))
    with chart:
        show_waterfall(explanation, key="patient", outcome=outcome)


def _lime(assessment: Assessment) -> None:
    words, chart = st.columns([7, 13])
    with words:
        explanation, outcome = _chosen(assessment)
        st.caption(
            "A second opinion on the explanation. LIME fits a simple model to made-up patients "
            "near this one, and gives the same bars each time."
        )
    with chart:
        show_lime(assessment.source, assessment.inputs, explanation, key="patient", outcome=outcome)


def _map(assessment: Assessment) -> None:
    classes = [target_name(name, assessment.class_names) for name in assessment.model.classes]
    show_map(assessment.source, assessment.inputs, classes, key="patient")


def _peers(assessment: Assessment) -> None:
    estimate = assessment.estimate
    if estimate is None or estimate.band is None:
        st.caption("This model's card has no figures for people of this sex and age.")
        return
    chart = among_peers(estimate.band, estimate.risk, estimate.threshold, assessment.outcome)
    how = "The curve ranks the estimates for those people in the model's data, from low to high."
    show_chart(chart, f"{phrases.standing(estimate)} {how}", key="patient_peers")


def _guidelines(assessment: Assessment) -> None:
    lists = {"Criteria for DXA": assessment.criteria} if assessment.advice.screening else {}
    lists["Criteria for spine imaging"] = spine_imaging_criteria(assessment.facts)
    for title, criteria in lists.items():
        rows = [(c.label, c.status.capitalize(), c.source) for c in criteria]
        text_table((title, "Status", "Source"), rows)
    st.caption("Any one criterion that is met is enough, whatever the model estimates.")


def _scores(assessment: Assessment) -> None:
    if rows := phrases.scores(assessment):
        text_table(("Score", "Value", "Reading", "Note"), rows)
    st.caption(
        "OST, ORAI, SCORE and OSIRIS choose who gets a first DXA, from age, sex and weight. "
        "DAS28 and FRAX appear once they are entered. None of these changes the estimate."
    )


def _notes(assessment: Assessment) -> None:
    st.code(text_summary(assessment), language=None, wrap_lines=True, height=330)
    st.caption("Copy it with the button at the top right. The PDF is under **Save**.")


def _replaced(assessment: Assessment) -> None:
    """For checking the model against a known answer, as when a case is opened from a cohort."""
    if readout := assessment.readout:
        st.caption(
            "**Research readout.** What the model would say without the DXA or the diagnosis, "
            f"which outranks it. {plain(readout.evidence.summary)}"
        )
        show_probabilities(phrases.named_probabilities(assessment, readout))
        _why(assessment)
