"""A clinic's patients sorted by risk. A click opens one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from bonecore.assessment.evidence import evidence
from bonecore.bundles.model import Model
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.reports.clinic_list import (
    RECOMMENDATION,
    RISK,
    case_at,
    clinic_list,
    columns_read,
    most_explained,
)
from bonecore.reports.spreadsheets import to_csv, to_excel
from components.rows import HOW_TO_OPEN, chosen_row
from components.state import open_case, patient_token
from components.table_input import imported_table, table_input, table_name
from components.text import plain

MAX_PATIENTS = 50_000

_KEY = "clinic"
_TWO_LINES = 62  # pixels; text wraps only in a tall row
_TEMPLATE = (
    *("id", "age", "sex", "weight_kg", "height_cm", "postmenopausal", "prior_fracture"),
    *("parent_hip_fracture", "glucocorticoids", "smoker", "rheumatoid_arthritis"),
)


@dataclass(frozen=True, eq=False)
class _Listed:
    patients: pd.DataFrame
    model: Model
    table: pd.DataFrame


def show_clinic_list(model: Model) -> None:
    patients = table_input(
        _KEY,
        variables=model.variables,
        needed=columns_read(model),
        label="A clinic list, one patient to a row, with at least age, sex and weight",
    )
    simulated = table_name(_KEY) is None
    if simulated:
        patients = _simulated()
    if patients is None:
        st.session_state.pop(f"{_KEY}.listed", None)
    elif len(patients) > MAX_PATIENTS:
        st.error(
            f"The list has {len(patients):,} patients, and this page takes {MAX_PATIENTS:,}. "
            "`bonecore predict` and the Cohort page take more."
        )
    else:
        _show(_listed(patients, model, simulated), simulated)


def _simulated() -> pd.DataFrame | None:
    key = f"{_KEY}.simulated"

    def simulate() -> None:
        st.session_state[key] = simulated_cohort(40).filter([*_TEMPLATE, "menopause_age"])

    with st.container(horizontal=True):
        st.button("Try a simulated list", icon=":material/science:", on_click=simulate)
        st.download_button(
            "An empty list to fill in",
            partial(to_excel, pd.DataFrame(columns=_TEMPLATE)),
            "clinic-list.xlsx",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    return st.session_state.get(key)


def _listed(patients: pd.DataFrame, model: Model, simulated: bool) -> _Listed:
    last = st.session_state.get(f"{_KEY}.listed")
    if last is None or last.patients is not patients or last.model.card != model.card:
        imported = None if simulated else imported_table(_KEY)
        with st.spinner(f"Assessing {len(patients):,} patients"):
            table = clinic_list(patients, model, imported.faults if imported else None)
        last = st.session_state[f"{_KEY}.listed"] = _Listed(patients, model, table)
    return last


def _show(listed: _Listed, simulated: bool) -> None:
    table = listed.table
    noted = table["Note"] != ""
    views = {f"All {len(table):,}": table}
    for headline, count in table[RECOMMENDATION].value_counts().head(4).items():
        views[f"{headline}: {count:,}"] = table[table[RECOMMENDATION] == headline]
    if noted.any():
        views[f"Could not be scored: {noted.sum():,}"] = table[noted]

    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{'Simulated patients' if simulated else 'Patients'} by risk", anchor=False)
        _downloads(listed, simulated)
    chosen = st.pills("Show", list(views), default=next(iter(views)), label_visibility="collapsed")
    shown = views.get(chosen or "", table)
    explained = most_explained(listed.model)
    causes = f" What raises it is given for the {explained} highest."
    st.caption(
        f"{HOW_TO_OPEN} Risk is the chance of a T-score of −2.5 or less on DXA; "
        "it is blank where a DXA or a diagnosis takes its place."
        f"{causes if table[RISK].count() > explained else ''} "
        f"{plain(evidence(listed.model.card).summary)}"
    )
    row = chosen_row(
        shown.loc[:, (shown != "").any()],
        placeholder="",
        row_height=_TWO_LINES,
        height=min(len(shown), 10) * _TWO_LINES + 38,
        column_config={
            "Patient": st.column_config.TextColumn(pinned=True),
            RISK: st.column_config.ProgressColumn(
                "Risk", format="%.0f%%", min_value=0, max_value=100, width=110
            ),
            RECOMMENDATION: st.column_config.TextColumn(width=160),
            "Why": st.column_config.TextColumn(width=370),
            **dict.fromkeys(
                ("Raises the risk", "Note", "Also"), st.column_config.TextColumn(width=240)
            ),
        },
        # A new key drops the selection, so that coming back does not open the patient again.
        key=f"{_KEY}.rows.{patient_token()}",
    )
    if row is not None:
        open_case(case_at(listed.patients, shown.index[row], listed.model, simulated=simulated))


def _downloads(listed: _Listed, simulated: bool) -> None:
    def contents(write: Callable[[pd.DataFrame], bytes]) -> bytes:
        card = listed.model.card
        return write(listed.table.assign(Model=f"{card.name} of {card.trained}"))

    stem = "simulated-list" if simulated else "clinic-list-by-risk"
    writers: dict[str, tuple[str, Callable[[pd.DataFrame], bytes]]] = {
        "CSV": ("csv", partial(to_csv, for_excel=True)),
        "Excel": ("xlsx", to_excel),
    }
    for label, (suffix, write) in writers.items():
        st.download_button(
            label,
            partial(contents, write),
            f"{stem}.{suffix}",
            on_click="ignore",
            icon=":material/download:",
        )
