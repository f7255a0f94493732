"""A clinic's patients, from the highest risk to the lowest."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bonecore.assessment import phrases
from bonecore.assessment.assess import Assessment, assess_table
from bonecore.assessment.case import Case
from bonecore.bundles.model import Model
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.cohorts.table_headers import squash
from bonecore.models.fitted.t_score import TScorePredictor

RISK = "Risk (%)"
RECOMMENDATION = "Recommendation"

_FULL_NAME = ("name", "patientname", "fullname")
_PART_OF_NAME = ("firstname", "forename", "givenname", "surname", "lastname", "familyname")
_LEAST_EFFECT = 0.005


def columns_read(model: Model) -> list[str]:
    """The model's inputs, and the history and measurements that the guidelines ask about."""
    history = (
        name
        for name, variable in CATALOGUE.items()
        if variable.group not in ("Laboratory", "Arthritis") and variable.role != "descriptive"
    )
    return list(dict.fromkeys([*history, *(variable.name for variable in model.variables)]))


def most_explained(model: Model) -> int:
    """How many of the highest risks get their causes. Other kinds of model are slower at it."""
    return 200 if isinstance(model.predictor, TScorePredictor) else 10


def clinic_list(
    patients: pd.DataFrame, model: Model, faults: Mapping[int, str] | None = None
) -> pd.DataFrame:
    """A row for every patient, indexed by position in `patients`. Those with no estimate come last.

    `faults` are the reasons, by position, why nothing of a row could be read.
    """
    patients = patients.reset_index(drop=True)
    inputs = patients.filter(columns_read(model))
    assessments = assess_table(inputs, model)
    given = patients.reindex(columns=["id", "age", "sex"])
    table = pd.DataFrame(
        {
            "Patient": given["id"].astype(object).where(given["id"].notna(), _numbered(patients)),
            "Age": pd.to_numeric(given["age"], errors="coerce"),
            "Sex": given["sex"],
            RISK: [100 * a.estimate.risk if a.estimate else np.nan for a in assessments],
            RECOMMENDATION: [a.advice.headline for a in assessments],
            "Why": ["" if a.problems else a.advice.reason for a in assessments],
            "Note": list(map(_note, assessments)),
            "Raises the risk": "",
            "Also": [" ".join(a.advice.prompts) for a in assessments],
        }
    )
    if (names := patient_names(patients)).any():
        table.insert(1, "Name", names)
    for position, fault in (faults or {}).items():
        table.loc[position, [RECOMMENDATION, "Why", "Note"]] = "Check the row", "", fault
    table = table.sort_values(RISK, ascending=False, kind="stable")
    highest = table[RISK].dropna().index[: most_explained(model)]
    if len(highest):
        table.loc[highest, "Raises the risk"] = _drivers(inputs.loc[highest], model)
    return table.round({RISK: 1})


def patient_names(patients: pd.DataFrame) -> pd.Series:
    """From one column of names or from several, and empty where there is none."""
    parts = [header for header in patients if squash(header) in _PART_OF_NAME]
    whole = [header for header in patients if squash(header) in _FULL_NAME]
    cells = patients[parts if len(parts) > 1 else whole[:1] + parts].to_numpy()
    names = (" ".join(str(cell) for cell in row if pd.notna(cell)) for row in cells)
    return pd.Series(list(names), patients.index, dtype=object)


def case_at(
    patients: pd.DataFrame, position: int, model: Model, *, simulated: bool = False
) -> Case:
    """Without the cells that could not be read, if the list did not depend on them."""
    needed = ["id", *columns_read(model)]
    cells = {
        name: cell
        for name, cell in patients.iloc[position].items()
        if name in needed or (name in CATALOGUE and not CATALOGUE[name].problem(cell))
    }
    case = Case.from_row(cells, simulated=simulated)
    name = patient_names(patients.iloc[[position]]).item()
    return replace(case, identifier=case.identifier or name)


def _numbered(patients: pd.DataFrame) -> list[str]:
    return [f"No. {number}" for number in range(1, len(patients) + 1)]


def _note(assessment: Assessment) -> str:
    if assessment.problems:
        return assessment.note
    unscored = assessment.advice.screening and assessment.estimate is None
    return phrases.no_estimate(assessment) if unscored else ""


def _drivers(patients: pd.DataFrame, model: Model) -> list[str]:
    explanations = model.explain(patients)
    parts = (explanations.of(row).contributions for row in range(len(patients)))
    return ["; ".join([p.label for p in each if p.effect >= _LEAST_EFFECT][:3]) for each in parts]
