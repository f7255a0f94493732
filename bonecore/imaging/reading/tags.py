"""The scale and the patient, from a DICOM header. A malformed tag counts as a missing one."""

import math
import re
from datetime import date

import numpy as np
from pydicom import Dataset

from bonecore.imaging.radiograph import Spacing, Subject
from bonecore.imaging.reading.formats import plausible_spacing

_PER_YEAR = {"Y": 1, "M": 12, "W": 52, "D": 365}


def scale(dataset: Dataset) -> tuple[Spacing | None, str | None]:
    """The most trustworthy spacing and where it came from (DICOM PS3.3, section 10.7)."""
    pixel = _spacing(dataset, "PixelSpacing")
    detector = _spacing(dataset, "ImagerPixelSpacing") or _spacing(
        dataset, "NominalScannedPixelSpacing"
    )
    if pixel and detector and not np.allclose(pixel, detector, rtol=1e-3):
        return pixel, "PixelSpacing, corrected for magnification"
    if detector:
        factor = number(dataset, "EstimatedRadiographicMagnificationFactor") or 1
        if 1 < factor <= 3:
            spacing = Spacing(detector.row / factor, detector.column / factor)
            return spacing, f"imager spacing divided by the magnification factor of {factor:g}"
        return detector, "detector spacing, not corrected for magnification"
    if pixel and _text(dataset, "PixelSpacingCalibrationType") in ("GEOMETRY", "FIDUCIAL"):
        return pixel, "PixelSpacing, corrected for magnification"
    return (pixel, "PixelSpacing alone, calibration not stated") if pixel else (None, None)


def subject(dataset: Dataset) -> Subject:
    weight, size = number(dataset, "PatientWeight") or 0, number(dataset, "PatientSize") or 0
    height = size * 100 if size < 3 else size  # the standard says metres; some systems write cm
    return Subject(
        identifier=_text(dataset, "PatientID") or None,
        age=_age(dataset),
        sex={"F": "female", "M": "male"}.get(_text(dataset, "PatientSex").upper()),
        weight_kg=weight if weight > 0 else None,
        height_cm=round(height, 1) if height > 0 else None,
    )


def scanner(dataset: Dataset) -> str:
    return f"{_text(dataset, 'Manufacturer')} {_text(dataset, 'ManufacturerModelName')}".strip()


def study_date(dataset: Dataset) -> date | None:
    return _date(dataset, "StudyDate")


def summary(dataset: Dataset) -> str:
    """What tells a study's films apart, from coded tags only: free text can name people."""
    side = _text(dataset, "ImageLaterality") or _text(dataset, "Laterality")
    view = {"AP": "frontal", "PA": "frontal", "LL": "lateral", "RL": "lateral", "LAT": "lateral"}
    words = [
        {"L": "left", "R": "right", "B": "both sides"}.get(side),
        "knee" if _text(dataset, "BodyPartExamined").upper() == "KNEE" else None,
        view.get(_text(dataset, "ViewPosition").upper().removesuffix("ERAL")),
        f"{dataset.Columns} × {dataset.Rows}",
    ]
    return ", ".join(filter(None, words))


def number(dataset: Dataset, keyword: str) -> float | None:
    values = _numbers(dataset, keyword)
    return values[0] if values else None


def _numbers(dataset: Dataset, keyword: str) -> list[float]:
    try:
        values = np.ravel(np.array(dataset.get(keyword), float)).tolist()
    except TypeError, ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []


def _text(dataset: Dataset, keyword: str) -> str:
    return str(dataset.get(keyword) or "").strip()


def _date(dataset: Dataset, keyword: str) -> date | None:
    try:
        return date.fromisoformat(_text(dataset, keyword))
    except ValueError:
        return None


def _spacing(dataset: Dataset, keyword: str) -> Spacing | None:
    values = _numbers(dataset, keyword)
    return plausible_spacing(values[0], values[-1]) if values else None


def _age(dataset: Dataset) -> float | None:
    """In completed years. Anonymisers leave 000Y, or a birth date of 1900 or of the study."""
    stated = re.fullmatch(r"(\d{1,3}) ?([YMWD]?)", _text(dataset, "PatientAge").upper())
    if stated and int(stated[1]):
        return float(int(stated[1]) // _PER_YEAR[stated[2] or "Y"])
    born, seen = _date(dataset, "PatientBirthDate"), study_date(dataset)
    if not (born and seen):
        return None
    age = seen.year - born.year - ((seen.month, seen.day) < (born.month, born.day))
    return float(age) if born.year > 1900 and age > 0 else None
