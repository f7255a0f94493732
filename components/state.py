"""The tab's current patient. Every page reads and changes it through here."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from bonecore.assessment.case import Case
from bonecore.bundles.model import Model
from bonecore.bundles.store import load_model
from bonecore.clinical.units import SI, Units
from bonecore.clinical.variable import Value
from components.page import page_path


@dataclass
class _Tab:
    """Apart from the widgets' own state, which Streamlit drops on a change of page."""

    case: Case = field(default_factory=Case)
    patient: int = 0
    # Random, or a browser that has outlived its session would keep showing the old values.
    revision: int = field(default_factory=lambda: secrets.randbits(48))
    extras: dict[str, Any] = field(default_factory=dict)
    model: Model | None = None
    units: Units = SI


def current_case() -> Case:
    return _tab().case


def start_case(case: Case | None = None) -> None:
    """Turn to another patient, or to a blank one. Nothing of the last one is left."""
    tab = _tab()
    tab.case, tab.extras = case or Case(), {}
    tab.patient += 1
    tab.revision += 1


def open_case(case: Case) -> None:
    """Turn to another patient on the Patient page. Not for use in a callback."""
    start_case(case)
    st.switch_page(page_path("patient"))


def update_case(values: dict[str, Value] | None = None, **fields: Any) -> None:
    """The same patient with other `values`, or another `identifier`, `film` or `roi`."""
    tab = _tab()
    tab.case = replace(tab.case.with_values(values or {}), **fields)
    if values or "identifier" in fields:
        tab.revision += 1


def enter(name: str, value: Value) -> None:
    """For a form's own fields, which already show the value and need not be drawn afresh."""
    _tab().case = current_case().with_values({name: value})


def name_patient(identifier: str) -> None:
    """Like `enter`, for the field that holds the identifier."""
    _tab().case = replace(current_case(), identifier=identifier)


def patient_token() -> int:
    """It changes when the patient does. An uploader with it in its key forgets the last file."""
    return _tab().patient


def revision() -> int:
    """It changes when values change other than by typing. Forms have it in their keys."""
    return _tab().revision


def patient_extras() -> dict[str, Any]:
    """Where a page keeps whatever else belongs to this patient, so that it goes when they do."""
    return _tab().extras


def current_model() -> Model:
    """The model that gives the estimate, on every page."""
    return _tab().model or load_model()


def choose_model(model: Model) -> None:
    _tab().model = model


def current_units() -> Units:
    return _tab().units


def choose_units(**choices: Any) -> None:
    _tab().units = replace(_tab().units, **choices)


def _tab() -> _Tab:
    return st.session_state.setdefault("tab", _Tab())
