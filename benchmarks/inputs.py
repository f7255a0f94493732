"""The tables and films that benchmarks work on. Each is made once, in a temporary folder."""

import os
import shutil
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pandas as pd
from pydicom import Dataset
from pydicom.uid import DigitalXRayImageStorageForPresentation, generate_uid

from benchmarks.dashboard import ROOT
from bonecore.cohorts.phantoms import write_phantoms
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.imaging.reading import read_radiograph
from bonecore.reports.spreadsheets import to_csv, to_excel

LATERAL = Path(os.environ.get("BONECORE_DATA", ROOT.parent / "shared" / "data"), "knee-lateral")
FILM, CENTER, SPACING_MM = LATERAL / "fullres" / "IMG0000014.jpg", (357, 1705), 0.15


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="bonecore-benchmarks-")


def scratch(name: str) -> Path:
    return Path(_folder().name, name)


@cache
def patients(rows: int) -> pd.DataFrame:
    return simulated_cohort(rows)


@cache
def table(rows: int, suffix: str = "csv") -> Path:
    path = scratch(f"{rows}.{suffix}")
    path.write_bytes((to_csv if suffix == "csv" else to_excel)(patients(rows)))
    return path


@cache
def film(megapixels: int) -> Path:
    """The same knee at any resolution, as a 12-bit DICOM."""
    pixels = read_radiograph(FILM).pixels.astype(np.uint16) * 16
    zoom = (megapixels * 1e6 / pixels.size) ** 0.5
    resized = cv2.resize(pixels, None, fx=zoom, fy=zoom)
    spacing = [round(SPACING_MM / zoom, 5)] * 2
    path = scratch(f"{megapixels}.dcm")
    path.write_bytes(dicom_file(resized, PixelSpacing=spacing, PatientAge="068Y", PatientSex="F"))
    return path


@cache
def phantoms(count: int) -> Path:
    """A folder of generated knees. Their sheet is beside it, under the same name."""
    folder = scratch(f"phantoms-{count}")
    write_phantoms(folder, count)
    shutil.move(folder / "patients.csv", folder.with_suffix(".csv"))
    return folder


def dicom_file(pixels: np.ndarray, **tags: object) -> bytes:
    """A 12-bit film with these header tags. The page's tests upload such files too."""
    dataset, file = Dataset(), BytesIO()
    dataset.SOPClassUID, dataset.Modality = DigitalXRayImageStorageForPresentation, "DX"
    dataset.SOPInstanceUID = generate_uid()
    dataset.set_pixel_data(pixels, "MONOCHROME2", 12)
    for keyword, value in tags.items():
        setattr(dataset, keyword, value)
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()
