"""The patient's form: what the guidelines and scores ask, and whatever else the model takes."""

from functools import partial

import streamlit as st

from bonecore.assessment.assess import Assessment
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.facts import Facts
from bonecore.clinical.variable import Variable
from components.form import case_form, model_fields
from components.patient.same_patient import enter_identity
from components.tabs import show_tabs

_FIRST = ("age", "sex", "weight_kg", "height_cm")
_FRACTURE_SITES = ("fragility_hip", "fragility_spine", "fragility_wrist", "fragility_rib")
_SECTIONS = {
    "Risk factors": (
        *("postmenopausal", "rheumatoid_arthritis", "secondary_cause"),
        *("glucocorticoids", "glucocorticoid_mg_day", "glucocorticoid_months"),
        *("smoker", "heavy_alcohol", "parent_hip_fracture"),
        *("osteoporosis_diagnosed", "osteoporosis_treatment", "falls_last_year"),
        *("prior_fracture", "other_fracture", "fragility_fracture"),
        *("fracture_age", *_FRACTURE_SITES),
    ),
    "More history": (
        "menopause_age",
        "estrogen_ever",
        "estrogen_now",
        "ethnicity",
    ),
    "Laboratory": ("crp_mg_l", "esr_mm_h"),
    "DXA and FRAX": (
        "t_score",
        "z_score",
        "years_since_dxa",
        "frax_major_percent",
        "frax_hip_percent",
    ),
    "DAS28": (
        "tender_joint_count",
        "swollen_joint_count",
        "patient_global",
        "esr_mm_h",
        "crp_mg_l",
    ),
}
# Where a variable goes that no section names, by its group in the catalogue.
_HOMES = {"Laboratory": "Laboratory", "DXA": "DXA and FRAX", "Arthritis": "DAS28"}
_NOTES = {
    "Risk factors": "Leave blank what is unknown: it is never taken as no. Click again to clear.",
    "DXA and FRAX": "BoneCore does not calculate FRAX. Type in a result from "
    "[the FRAX calculator](https://www.fraxplus.org/calculation-tool), if there is one.",
    "DAS28": "The score appears under **Scores**. ESR or CRP is enough.",
}


def show_questions(assessment: Assessment) -> None:
    case_form(_FIRST, columns=4, take=enter_identity)
    views = {section: partial(_show_section, section, assessment) for section in _SECTIONS}
    show_tabs(views, key="patient_section")


def _show_section(section: str, assessment: Assessment) -> None:
    case_form(_asked(section, assessment))
    if section in _NOTES:
        st.caption(_NOTES[section])


def _asked(section: str, assessment: Assessment) -> list[Variable]:
    """Whatever has a value is always shown, so that nothing counts unseen."""
    placed = {*_FIRST, *(name for names in _SECTIONS.values() for name in names)}
    others = [*model_fields(assessment.model), *(variable for variable, _ in assessment.entered)]
    variables = [CATALOGUE[name] for name in _SECTIONS[section]] + [
        variable
        for variable in {variable.name: variable for variable in others}.values()
        if variable.name not in placed and _HOMES.get(variable.group, "More history") == section
    ]
    values = assessment.case.values
    return [v for v in variables if v.name in values or _relevant(v.name, assessment.facts)]


def _relevant(name: str, patient: Facts) -> bool:
    if name in _FRACTURE_SITES:
        return bool(patient.yes("fragility_fracture"))
    if name == "fracture_age":
        return any(map(patient.yes, ("prior_fracture", "other_fracture", "fragility_fracture")))
    return True
