"""A generated cohort of lateral knees, for demonstrations and tests. No published figure or shipped
model comes from it."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from pydicom import Dataset, FileMetaDataset, uid

from bonecore.errors import InputError
from bonecore.imaging.phantom import phantom
from bonecore.imaging.radiograph import PHANTOM_MAKER
from bonecore.saving import write_whole

SHEET = "patients.csv"
USUAL_PATIENTS = 160
_MOST_PATIENTS = 5000
_SPACINGS_MM = (0.1, 0.5)
# What the knee cannot know of the hip and spine, in T-score units.
_KNEE_TO_DXA = 0.6


def phantom_patients(count: int = USUAL_PATIENTS, *, seed: int = 0) -> pd.DataFrame:
    """Women whose `t_score` stands in for DXA. Nearly half have osteoporosis, so that a small
    cohort has the cases that the evidence rule asks for."""
    if not 1 <= count <= _MOST_PATIENTS or seed < 0:
        raise InputError(f"Ask for 1 to {_MOST_PATIENTS:,} patients, with a seed of 0 or more.")
    rng = np.random.default_rng(seed)
    age, weight = rng.uniform(52, 86, count).round(), rng.uniform(45, 90, count).round()
    t_score = -2.3 - 0.025 * (age - 69) + 0.015 * (weight - 67) + rng.normal(0, 1.2, count)
    return pd.DataFrame(
        {
            "id": [f"simulated-{number:04}" for number in range(1, count + 1)],
            "age": age,
            "sex": "female",
            "weight_kg": weight,
            "t_score": t_score.clip(-5, 2).round(1),
        }
    )


def write_phantoms(
    folder: Path,
    count: int = USUAL_PATIENTS,
    *,
    seed: int = 0,
    spacing_mm: float = 0.15,
    progress: Callable[[float, str], None] = lambda share, what: None,
) -> None:
    """A DICOM file for each of `phantom_patients`, and their sheet."""
    low, high = _SPACINGS_MM
    if not low <= spacing_mm <= high:
        raise InputError(f"A phantom's spacing is {low:g}-{high:g} mm, not {spacing_mm:g} mm.")
    patients, rng = phantom_patients(count, seed=seed), np.random.default_rng([seed, 1])
    folder.mkdir(exist_ok=True)
    for done, (_, patient) in enumerate(patients.iterrows()):
        progress(done / count, "Drawing the phantoms")
        knee = patient["t_score"] + rng.normal(0, _KNEE_TO_DXA)
        film = phantom(int(rng.integers(1 << 31)), knee, spacing_mm=spacing_mm).image
        write_whole(folder / f"{patient['id']}.dcm", _dicom(film.pixels, spacing_mm, patient))
    write_whole(folder / SHEET, patients.to_csv(index=False).encode())


def _dicom(pixels: np.ndarray, spacing_mm: float, patient: pd.Series) -> bytes:
    film = Dataset()
    film.file_meta = FileMetaDataset()
    film.SOPClassUID, film.Modality = uid.SecondaryCaptureImageStorage, "OT"
    film.set_pixel_data(pixels, "MONOCHROME2", 12)
    film.Manufacturer, film.PixelSpacing = PHANTOM_MAKER, [f"{spacing_mm:g}"] * 2
    film.PatientID, film.PatientSex = patient["id"], "F"
    film.PatientAge, film.PatientWeight = f"{patient['age']:03.0f}Y", patient["weight_kg"]
    film.save_as(file := BytesIO(), enforce_file_format=True)
    return file.getvalue()
