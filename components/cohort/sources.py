"""Where the Cohort page's patients come from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bonecore.bundles.model import Model
from bonecore.cohorts.simulated import are_simulated, simulated_cohort
from bonecore.errors import InputError
from bonecore.reports.cohort.scored import HeldOut, studied_rows
from bonecore.studies.workspace import Origin, Study
from components.access import is_demo, may_name_server_paths, typed_path
from components.page import input_errors, page_path
from components.table_input import imported_table, table_input, table_name
from components.text import plain
from components.workspace import current_workspace, kept_with, study_result, study_title

SOURCES = ("Training data", "Your table", "NHANES", "A study", "Simulated")
TRAINING, UPLOAD, NHANES, STUDY, SIMULATED = SOURCES
TABLE_KEY = "cohort_table"
_SIMULATED, _NHANES = "cohort_simulated", "cohort_nhanes"
_ASKED, _FOLDER = "cohort_nhanes_asked", "cohort_nhanes_folder"


@dataclass(frozen=True, eq=False)
class Source:
    kind: str
    patients: pd.DataFrame
    origin: Origin
    about: str  # a sentence, for the page and for its offline file
    held_out: HeldOut | None = None
    faults: dict[int, str] = field(default_factory=dict)  # why a row could not be read


def patients_from(kind: str, model: Model) -> Source | None:
    """Draws whatever the source needs from the user, and gives None until it has that."""
    if kind == UPLOAD:
        return _uploaded(model)
    return _nhanes() if kind == NHANES else _simulated()


def choose_study(place: DeltaGenerator) -> tuple[Source, Model] | None:
    """A finished study's patients, with the model that it chose."""
    studies = {study.id: study for study in current_workspace().studies() if study.finished}
    if not studies:
        st.page_link(
            page_path("study"),
            label="No study has finished yet. Start one.",
            icon=":material/arrow_forward:",
        )
        return None
    titles = {name: study_title(study.about, study.folder) for name, study in studies.items()}
    name = place.selectbox(
        "Study", titles, format_func=titles.__getitem__, key="cohort_study", persist_state="session"
    )
    study = studies[name]
    return kept_with(study.folder, "cohort", lambda: _studied(study))


def _studied(study: Study) -> tuple[Source, Model]:
    from bonecore.studies.export import study_model  # brings in scikit-learn

    result, origin = study_result(study), study.about().origin
    with st.spinner("Opening the study"):
        model = study_model(result, result.entry().label)
    about = (
        f"{'Simulated patients' if origin.simulated else f'Patients from {origin.name}'}. Chances "
        "are out-of-fold; SHAP values are those of the model refitted on everyone."
    )
    patients, held_out = studied_rows(result)
    return Source(STUDY, patients, origin, about, held_out), model


def _uploaded(model: Model) -> Source | None:
    patients = table_input(TABLE_KEY, variables=model.variables)
    if patients is not None and (table := imported_table(TABLE_KEY)):
        origin = Origin(
            str(table_name(TABLE_KEY)), simulated=are_simulated(patients.head(100).get("id", []))
        )
        about = f"{'Simulated patients' if origin.simulated else 'Patients'} from {origin.name}."
        return Source(UPLOAD, patients, origin, about, faults=table.faults)
    if table_name(TABLE_KEY) is None:
        needs = [v.label.lower() for v in model.variables if v.name in model.required]
        st.caption(
            plain(f"This model needs {', '.join(needs)}. " if needs else "")
            + "With a measured outcome, such as a T-score, you also see where it is wrong. The "
            "table stays in this tab."
        )
    return None


def _simulated() -> Source:
    if _SIMULATED not in st.session_state:
        st.session_state[_SIMULATED] = simulated_cohort()
    about = "Simulated patients, for trying the page out. Nothing here is a finding."
    return Source(
        SIMULATED, st.session_state[_SIMULATED], Origin("simulated.csv", simulated=True), about
    )


def _nhanes() -> Source | None:
    from bonecore.cohorts.nhanes import CREDIT

    if _NHANES not in st.session_state:
        with input_errors():
            _ask_for_nhanes()
        return None
    about = (
        f"Adults with DXA in the {CREDIT}, unweighted. The shipped models learned from these "
        "people: for their accuracy, see their cards."
    )
    return Source(NHANES, st.session_state[_NHANES], Origin("nhanes.csv"), about)


def _ask_for_nhanes() -> None:
    def ask(folder: Callable[[], Path | None]) -> None:
        st.session_state[_ASKED] = folder

    st.write("US adults of 40 or more who had DXA between 2005 and 2014, from CDC's public files.")
    if is_demo():
        st.caption(
            "The demo stores no downloads. **Training data** shows these people in aggregate."
        )
        return
    online, offline = st.columns(2, gap="large")
    with online.container(border=True):
        st.caption("Files that have arrived are kept, so a stopped download resumes.")
        st.button("Download from CDC", type="primary", on_click=ask, args=(lambda: None,))
    if may_name_server_paths():
        with offline.form("cohort_nhanes_form"):
            st.text_input("Or a folder of its .xpt files on this computer", key=_FOLDER)
            st.form_submit_button("Read the folder", on_click=ask, args=(_typed_folder,))
    if folder := st.session_state.pop(_ASKED, None):
        _fetch_nhanes(folder())
        st.rerun()


def _typed_folder() -> Path:
    if not st.session_state[_FOLDER].strip():
        raise InputError("Type the path of the folder that holds the .xpt files.")
    return typed_path(st.session_state[_FOLDER])


def _fetch_nhanes(folder: Path | None) -> None:
    from bonecore.cohorts.nhanes import nhanes

    with (working := st.empty()).container():
        bar = st.progress(0.0, "Reading the files")
        st.button("Cancel")  # any click stops a running script

    def show(done: int, of: int, table: str) -> None:
        bar.progress(done / of, f"Downloading {plain(table)}, file {done + 1} of {of}")

    try:
        st.session_state[_NHANES] = nhanes(folder, show)
    finally:
        working.empty()
