"""What stays in sight beside every view: the count, the filters and the export."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from bonecore.clinical.variable import Variable
from bonecore.explain.cohort import UNKNOWN, Between, Cohort, Filter, OneOf, levels_of
from bonecore.reports.cohort.scored import ScoredTable
from bonecore.reports.cohort.view import View
from components.text import plain


def hold_place() -> None:
    """Streamlit leaves a sidebar that has been used open, and it would stand there blank."""
    st.sidebar.caption("Filters and exports appear here once there are patients.")


def choose_outcome(scored: ScoredTable) -> Variable | None:
    """Asked only where more than one column could be it, or none names the classes."""
    candidates = {variable.name: variable for variable in scored.outcomes()}
    own = scored.model.card.outcome
    named = [
        variable for variable in candidates.values() if variable.levels or variable.name == own
    ]
    if len(candidates) == len(named) <= 1:
        return next(iter(named), None)
    name = st.selectbox(
        plain(f"Which column says {scored.model.classes[-1]}?"),
        candidates,
        index=0 if named else None,
        format_func=lambda name: candidates[name].label,
        placeholder="None",
        key=f"cohort_outcome_{scored.model.name}",
        persist_state="session",
    )
    return candidates.get(name or "")


def choose_filters(cohort: Cohort) -> list[Filter]:
    names = st.multiselect(
        "Filter by",
        cohort.variables,
        format_func=lambda name: cohort.variables[name].label,
        placeholder="Any variable",
        select_all=False,
        key="cohort_filter_by",
        persist_state="session",
    )
    filters = []
    for name in names:
        variable = cohort.variables[name]
        draw = _between if variable.kind == "number" else _one_of
        filters.append(draw(variable, cohort.numbers[name]))
    return [chosen for chosen in filters if chosen]


def show_count(scored: ScoredTable, cohort: Cohort) -> None:
    work, explained = scored.explaining, len(cohort.explanations)
    st.subheader(f"{len(cohort):,} of {work.total:,} patients")
    if work.done < work.total:
        st.caption(f"SHAP values are for a random {explained:,} of them.")
        st.button(f"Explain all {work.total:,}", on_click=work.stop_at, args=(work.total,))


def offer_export(view: View) -> None:
    st.divider()
    rows = st.checkbox(
        "Include patient rows",
        help="Adds the beeswarms, a dot for each patient, and the worst errors with their ids.",
    )
    download_html(lambda: view.html(patient_rows=rows))


def download_html(write: Callable[[], bytes]) -> None:
    st.download_button(
        "All views as one file",
        write,
        file_name="cohort.html",
        mime="text/html",
        on_click="ignore",
        icon=":material/download:",
        help="An HTML file that opens offline, in any browser.",
    )


def _between(variable: Variable, values: pd.Series) -> Filter | None:
    unit = f", {variable.unit}" if variable.unit else ""
    ends = (("low", f"{variable.label}{unit}: from", values.min()), ("high", "to", values.max()))
    low, high = (
        column.number_input(
            plain(label),
            value=None,
            step=1.0,
            format="%g",
            placeholder=f"{extreme:.4g}",
            key=f"cohort_{end}_{variable.name}",
            persist_state="session",
        )
        for column, (end, label, extreme) in zip(
            st.columns(2, vertical_alignment="bottom"), ends, strict=True
        )
    )
    if low is None and high is None:
        return None
    return Between(variable, -np.inf if low is None else low, np.inf if high is None else high)


def _one_of(variable: Variable, values: pd.Series) -> Filter | None:
    levels = st.pills(
        plain(variable.label),
        [*levels_of(variable), *[UNKNOWN] * values.hasnans],
        selection_mode="multi",
        format_func=plain,
        key=f"cohort_levels_{variable.name}",
        persist_state="session",
    )
    return OneOf(variable, tuple(levels)) if levels else None
