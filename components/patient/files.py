"""A patient in from a case file or a FHIR bundle, and out as a PDF, a case file or FHIR."""

from functools import partial

import streamlit as st

from bonecore.assessment.assess import Assessment
from bonecore.assessment.case import LIMITS, SUFFIX, Case, case_file, read_case
from bonecore.errors import InputError
from components import state
from components.access import upload_megabytes
from components.text import plain, text_table
from components.uploads import is_fresh, take_upload

_REFUSALS = "refused_files"
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".xlsb", ".ods")


def open_file() -> None:
    """A file always starts a new patient, so that two people's values never mix."""
    from bonecore.cohorts.fhir_resources import MAX_MEGABYTES

    most = upload_megabytes(MAX_MEGABYTES)
    refusals = state.patient_extras().get(_REFUSALS, [])
    key = f"patient_file_{state.patient_token()}_{len(refusals)}"
    st.file_uploader(
        f"A saved case, or a FHIR R4 bundle of up to {most} MB. It replaces this patient.",
        key=key,
        max_upload_size=upload_megabytes(LIMITS.megabytes),
        on_change=partial(_take, key),
    )
    if refusals:
        st.error(plain(refusals[-1]), icon=":material/error:")


def show_record() -> None:
    """What was taken from a FHIR bundle, if the patient came from one."""
    record = state.patient_extras().get("fhir")
    if record is None:
        return
    shown = state.current_units().shown
    whose = f" of {plain(record.name)}" if record.name else ""
    title = f"Taken from the FHIR record{whose}: {len(record.taken)} values"
    with st.expander(title, expanded=True):
        rows = [
            (t.variable.label, shown(t.variable).format(t.value), t.date or "undated", t.source)
            for t in record.taken
        ]
        text_table(("Variable", "Value", "Date", "Source"), rows)
        for passed_over in record.passed_over:
            st.caption(f"Not used: {plain(passed_over)}")


def save_buttons(assessment: Assessment) -> None:
    """Each file is made when it is asked for. Its name ends up in a URL, so it names no patient."""
    empty = assessment.case.empty
    for label, contents, name, unavailable in (
        ("Report (PDF)", _pdf, "bone-health.pdf", empty or bool(assessment.problems)),
        ("Case file, to reopen", _case, f"case{SUFFIX}", empty),
        ("FHIR RiskAssessment", _fhir, "risk-assessment.json", assessment.estimate is None),
    ):
        st.download_button(
            label,
            partial(contents, assessment),
            name,
            on_click="ignore",
            disabled=unavailable,
            width="stretch",
        )


def _take(key: str) -> None:
    from bonecore.cohorts.fhir import read_fhir

    upload = st.session_state.get(key)
    if not is_fresh(upload):
        return
    data = take_upload(upload)
    try:
        if upload.name.lower().endswith(_TABLES):
            raise InputError(f"{upload.name} is a table. Open it under Clinic list.")
        if data.startswith(b"PK"):  # a case file is a zip, and a bundle is JSON
            state.start_case(read_case(data, upload.name))
        else:
            record = read_fhir(data)
            state.start_case(Case(record.values, record.identifier))
            state.patient_extras()["fhir"] = record
    except InputError as error:
        state.patient_extras().setdefault(_REFUSALS, []).append(str(error))


def _pdf(assessment: Assessment) -> bytes:
    from bonecore.reports.patient_pdf import patient_pdf

    return patient_pdf(assessment)


def _case(assessment: Assessment) -> bytes:
    return case_file(assessment.case)


def _fhir(assessment: Assessment) -> bytes:
    from bonecore.reports.fhir import risk_assessment

    return risk_assessment(assessment)
