"""What the models see of each film, and how repeatable each feature is."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bonecore.bundles.card import Scale, Table
from bonecore.cluster import spread
from bonecore.cohorts.roi_list import NO_CENTRE, ListedRoi
from bonecore.errors import InputError
from bonecore.imaging.batch import portable
from bonecore.imaging.checks import check_roi
from bonecore.imaging.films import Film
from bonecore.imaging.radiograph import Point
from bonecore.imaging.radiomics import FEATURE_NAMES
from bonecore.imaging.radiomics.engine import features_at
from bonecore.imaging.resampling import resampled
from bonecore.imaging.roi import required_spacing
from bonecore.models.dtct.architecture import COMPACT
from bonecore.models.dtct.inputs import knee_crop
from bonecore.studies.images.settings import Analysis
from bonecore.studies.images.survey import Exclusion, StudyFilm
from bonecore.studies.images.worklist import FEWEST_PAIRS, Worklist
from bonecore.studies.queue import Progress
from bonecore.validation.reliability import icc

SHIFT_MM = 1.5
_GRADES = {"Excellent": 0.9, "Good": 0.75, "Moderate": 0.5, "Poor": -np.inf}  # Koo and Li, 2016


@dataclass(frozen=True, eq=False)
class Measured:
    films: tuple[StudyFilm, ...]
    excluded: tuple[Exclusion, ...]
    features: pd.DataFrame
    again: pd.DataFrame  # at the second reader's ROI or a shifted one; NaN where there is none
    second_reader: bool
    crops: np.ndarray | None  # for the DTCT
    spacings: tuple[float, ...]
    decisions: dict[str, int]

    def scale(self, analysis: Analysis) -> Scale:
        return Scale(min(self.spacings), max(self.spacings), analysis.resample)

    def repeatability(self) -> tuple[pd.Series, Table]:
        """Each feature's ICC, and their summary."""
        paired = self.again.notna().any(axis=1)
        if paired.sum() < FEWEST_PAIRS:
            raise InputError(
                f"{paired.sum()} films have a second ROI, and an ICC needs {FEWEST_PAIRS}."
            )
        each = pd.Series(
            icc(np.stack([self.features[paired], self.again[paired]], axis=1)), FEATURE_NAMES
        )
        grades = pd.cut(each, [*reversed(_GRADES.values()), np.inf], right=False, labels=False)
        second = "a second reader's" if self.second_reader else f"one shifted by {SHIFT_MM:g} mm"
        rows = (
            (f"{name} (from {low:g})" if low > 0 else name, f"{(grades == 3 - at).sum()}")
            for at, (name, low) in enumerate(_GRADES.items())
        )
        note = f"ICC(2,1) between each ROI and {second}, on {paired.sum():,} films."
        return each, Table("Repeatability of the features", note, ("ICC", "Features"), tuple(rows))


@dataclass(frozen=True, eq=False)
class _Reading:
    features: dict[str, float]
    again: dict[str, float]
    crop: np.ndarray | None
    spacing: float


def measure(
    worklist: Worklist, second: Worklist | None, analysis: Analysis, progress: Progress
) -> Measured:
    angles = np.random.default_rng(analysis.seed).uniform(0, 2 * np.pi, len(worklist.films))

    def other(film: StudyFilm, angle: float) -> Point | float | None:
        if second is None:
            return angle
        return second.entries[film.name].center if film.name in second.entries else None

    calls = (
        (film, portable(film.source), worklist.roi(film), other(film, angle), analysis)
        for film, angle in zip(worklist.films, angles, strict=True)
    )
    films, excluded, readings = [], [], []
    for done, (film, found) in enumerate(zip(worklist.films, spread(_read, calls), strict=True)):
        progress(done / len(angles), f"Measuring film {done + 1:,} of {len(angles):,}")
        if isinstance(found, Exclusion):
            excluded.append(found)
        else:
            films.append(film)
            readings.append(found)
    crops = [each.crop for each in readings if each.crop is not None]
    return Measured(
        films=tuple(films),
        excluded=tuple(excluded),
        features=pd.DataFrame([r.features for r in readings], columns=FEATURE_NAMES, dtype=float),
        again=pd.DataFrame([r.again for r in readings], columns=FEATURE_NAMES, dtype=float),
        second_reader=second is not None,
        crops=np.stack(crops) if crops else None,
        spacings=tuple(each.spacing for each in readings),
        decisions=dict(Counter(map(worklist.decision, films))),
    )


def _read(
    film: StudyFilm, file: Film, roi: ListedRoi, other: Point | float | None, analysis: Analysis
) -> _Reading | Exclusion:
    """`other` is the second ROI's centre, or the angle at which it is shifted from the first."""
    if roi.problem == NO_CENTRE:
        return Exclusion(film.name, "rejected")
    try:
        if roi.center is None:
            raise InputError("No ROI was proposed, and none was placed.")
        image = film.read(roi.spacing_mm, file)
        spacing = required_spacing(image)
        if faults := [p for p in check_roi(image, roi.center, film.finding) if p.blocking]:
            reason = "implant" if faults[0].kind == "metal" else "roi"
            return Exclusion(film.name, reason, faults[0].message)
        if isinstance(other, int | float):
            shift = SHIFT_MM * np.array([np.cos(other), np.sin(other)]) / spacing[::-1]
            other = Point(*(roi.center + shift))
        seen, centers = resampled(image, analysis.resample, *filter(None, (roi.center, other)))
        found = []
        with suppress(InputError):  # a second ROI that is off the film costs only its pair
            found = features_at(seen, centers)
        found = found or features_at(seen, centers[:1])
        crop = knee_crop(image, COMPACT.side).pixels if analysis.dtct else None
    except InputError as error:
        return Exclusion(film.name, "roi", str(error))
    return _Reading(found[0], found[1] if len(found) > 1 else {}, crop, max(spacing))
