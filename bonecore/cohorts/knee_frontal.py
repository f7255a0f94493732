"""The public frontal knee films, each with its patient's row and the patella's shadow."""

import hashlib
from importlib.resources import files
from pathlib import Path

import pandas as pd

from bonecore.errors import InputError

CREDIT = (
    "Knee X-ray Osteoporosis Database (Wani and Arora, Mendeley Data, doi:10.17632/fxjm8fb6mw.2, "
    "CC BY 4.0)"
)
_SHEET = "patient details.xlsx"
_COLUMNS = {
    "Patient Id": "id",
    "Age": "age",
    "Gender": "sex",
    "Weight (KG)": "weight_kg",
    "T-score Value": "t_score",
    "Diagnosis": "bone_status",
}


def knee_frontal(folder: Path) -> pd.DataFrame:
    """A row for each patient, who has one film: its `path`, and the ROI's `x`, `y`, `spacing_mm`.

    `t_score` and `bone_status` come from ultrasound, not DXA. Where one file was given to two
    patients there is no telling whose it is, so both are left out.
    """
    sheet = read_knee_sheet(folder)
    paths = sorted(folder.glob("*/*.*"))
    films = pd.DataFrame({"id": [path.stem for path in paths], "path": paths})
    digests = pd.Series([hashlib.sha256(path.read_bytes()).digest() for path in paths])
    return (
        films[~digests.duplicated(keep=False)]
        .merge(sheet[list(_COLUMNS.values())], on="id")
        .merge(_points(), on="id")
        .sort_values("id", ignore_index=True)
    )


def read_knee_sheet(folder: Path) -> pd.DataFrame:
    """Every patient, with or without a film. The main columns get the catalogue's names."""
    if not (folder / _SHEET).is_file():
        raise InputError(f'{folder} lacks "{_SHEET}". It should hold the {CREDIT}.')
    sheet = pd.read_excel(folder / _SHEET, engine="calamine").rename(columns=str.strip)
    return sheet.rename(columns=_COLUMNS).dropna(subset="id")  # the last rows are summaries


def _points() -> pd.DataFrame:
    """The model-labelled centres and assumed scales. Of two knees, the finder's: the right one."""
    with (files(__package__) / "knee_frontal_points.csv").open() as file:
        points = pd.read_csv(file, usecols=["id", "x", "y", "spacing_mm"])
    return points.sort_values("x").drop_duplicates("id", keep="last")
