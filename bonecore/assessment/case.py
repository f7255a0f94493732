"""What is known of one patient, and the file that keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import isfinite
from typing import Any, Self

import pandas as pd

from bonecore.clinical.derived import SOURCES
from bonecore.clinical.variable import Value
from bonecore.cohorts.simulated import are_simulated
from bonecore.errors import InputError
from bonecore.imaging.radiograph import Point, Radiograph, checked_spacing
from bonecore.imaging.reading.formats import MAX_PIXELS, check_dimensions
from bonecore.storage import Limits, pack, unpack

FORMAT_VERSION = 1
SUFFIX = ".bonecase"
# The largest film fits, at eight bytes a pixel.
LIMITS = Limits("case", megabytes=500, text_megabytes=5, members=10)


@dataclass(frozen=True, eq=False, repr=False)
class Case:
    """`values` are as entered, in the catalogue's names and units. What is unknown is absent.

    They are not checked here, so that a mistyped value can stay on screen beside its message.
    """

    values: dict[str, float | str] = field(default_factory=dict)
    identifier: str = ""
    film: Radiograph | None = None
    roi: Point | None = None  # the centre of the ROI on `film`
    simulated: bool = False

    @classmethod
    def from_row(cls, row: Mapping[str, Any] | pd.Series, *, simulated: bool = False) -> Self:
        """From one row of a table of patients."""
        known = {str(name): cell for name, cell in row.items() if pd.notna(cell)}
        identifier = str(known.pop("id", ""))
        values = {
            name: float(cell) if pd.api.types.is_number(cell) and isfinite(cell) else str(cell)
            for name, cell in known.items()
        }
        return cls(values, identifier, simulated=simulated or are_simulated([identifier]))

    def with_values(self, changes: Mapping[str, Value]) -> Self:
        """A change to None makes that value unknown."""
        stale = {name: None for name, sources in SOURCES.items() if changes.keys() & sources}
        merged = {**self.values, **stale, **changes}
        return replace(self, values={name: v for name, v in merged.items() if v is not None})

    def table(self) -> pd.DataFrame:
        """The one-row table that models take."""
        return pd.DataFrame([self.values], index=[0])

    @property
    def empty(self) -> bool:
        return not (self.values or self.identifier or self.film)


@dataclass(frozen=True)
class _File:
    case: Case  # required, so that another kind of BoneCore file is not read as an empty case


def case_file(case: Case) -> bytes:
    return pack(_File(case), version=FORMAT_VERSION)


def read_case(data: bytes, name: str) -> Case:
    case = unpack(data, _File, version=FORMAT_VERSION, name=name, limits=LIMITS).case
    try:
        if case.film:
            _check_film(case.film, case.roi)
    except InputError as error:
        raise InputError(f"{name} is damaged. {error}") from error
    return case


def _check_film(film: Radiograph, roi: Point | None) -> None:
    """What reading a radiograph would have refused."""
    pixels = film.pixels
    if pixels.ndim != 2 or pixels.dtype.kind not in "iuf":
        raise InputError("Its radiograph is not a picture.")
    check_dimensions(film.width, film.height)
    if not (pixels.dtype.isnative and isfinite(pixels.min()) and isfinite(pixels.max())):
        raise InputError("Some of its radiograph's pixels are not numbers.")
    if film.spacing_mm:
        checked_spacing(film.spacing_mm)
    if roi and max(map(abs, roi)) > MAX_PIXELS:
        raise InputError("Its ROI is nowhere near its radiograph.")
