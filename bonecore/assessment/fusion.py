"""What a fused model makes of a case's film and clinical values, and whether that counts."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bonecore.assessment.case import Case
from bonecore.assessment.evidence import Evidence, image_evidence
from bonecore.assessment.film import resembles
from bonecore.assessment.readout import Readout
from bonecore.bundles.card import Scale
from bonecore.bundles.model import Model
from bonecore.errors import InputError
from bonecore.imaging.checks import check_roi
from bonecore.imaging.finder import Finding, find_knee
from bonecore.imaging.radiograph import Point, Radiograph
from bonecore.imaging.radiomics.engine import features_at
from bonecore.imaging.resampling import resampled
from bonecore.imaging.roi import required_spacing
from bonecore.models.dtct.inputs import NO_KNEE, knee_crop
from bonecore.models.fitted.fusion import NO_CLASS, FusionPredictor

_SPACING_TOLERANCE = 1.1  # magnification alone varies about this much between films


@dataclass(frozen=True, eq=False)
class FusedReadout:
    model: Model
    image: dict[str, float]
    clinical: dict[str, float]
    fused: Readout
    called: str | None  # the class by the thresholds, if any passes them
    why: str  # the image's weight, and its grounds
    inputs: pd.DataFrame = field(repr=False)


def fused_readout(model: Model, case: Case) -> FusedReadout:
    """`InputError` says why the film cannot be scored."""
    predictor, card, film = model.predictor, model.card, case.film
    if not isinstance(predictor, FusionPredictor):
        raise InputError(f"{model.name} is not a fused model from an image study.")
    if film is None:
        raise InputError("This patient has no film.")
    if predictor.network:
        crop = knee_crop(film, predictor.network.architecture.side)
        finding = crop.finding
        (values,) = predictor.network.scores(crop.pixels[None]).tolist()
        try:  # the network reads no ROI, but it learned only from films whose ROI passed
            _, doubts = _checked(film, case.roi, finding, card.scale)
        except InputError:
            doubts = ["the study's films had a scale and a sound ROI, and this one does not"]
    else:
        finding = find_knee(film)
        roi, doubts = _checked(film, case.roi, finding, card.scale)
        seen, centers = resampled(film, card.scale.resampled_mm if card.scale else None, roi)
        values = list(features_at(seen, centers, predictor.image.inputs)[0].values())
    inputs = case.table().assign(**dict(zip(predictor.image.inputs, values, strict=True)))
    screened = model.screen(inputs)
    if not screened.scorable[0]:
        raise InputError(screened.notes[0])
    within = bool(screened.within_population[0])
    if not resembles(model, inputs[list(predictor.image.inputs)]):
        within = True  # it is the film that is unusual, and the patient is checked below
        doubts.append("this film's texture lies outside the range it learned from")

    sex, age = case.values.get("sex"), case.values.get("age")
    sex, age = sex if isinstance(sex, str) else None, None if isinstance(age, str) else age
    found = image_evidence(
        card,
        finding.view,
        within_population=within and resembles(model, case.table()),
        sex=sex,
        age=age,
        simulated=film.simulated,
    )

    def by_class(probabilities: np.ndarray) -> dict[str, float]:
        return dict(zip(model.classes, probabilities[0].tolist(), strict=True))

    screening, (call,) = card.screening, predictor.calls(screened.rows)
    fused = Readout(
        probabilities=by_class(predictor.probabilities(screened.rows)),
        evidence=Evidence((*found.reasons, *doubts), found.basis),
        t_score=None,
        threshold=screening.thresholds.get(sex) if screening and sex else None,
        band=screening.band(sex, age) if screening and sex and age else None,
    )
    image, clinical = map(by_class, predictor.streams(screened.rows))
    called = None if call == NO_CLASS else model.classes[call]
    return FusedReadout(model, image, clinical, fused, called, predictor.why, inputs)


def _checked(
    film: Radiograph, roi: Point | None, finding: Finding, scale: Scale | None
) -> tuple[Point, list[str]]:
    """An ROI that can be measured, and any reason not to count the film."""
    if finding.view == "other":
        raise InputError(NO_KNEE)
    if roi is None:
        raise InputError("It needs the film's scale, and an ROI on the patella.")
    problems = check_roi(film, roi, finding)
    if blocking := [problem.message for problem in problems if problem.blocking]:
        raise InputError(blocking[0])
    doubts = ["the ROI may be off the patella" for p in problems if p.kind == "off bone"]
    doubts += ["the film's scale looks wrong" for p in problems if p.kind == "scale"]
    spacing = max(required_spacing(film))
    if scale and not _suits(scale, spacing):
        seen = " to ".join(
            dict.fromkeys(f"{mm:.2g}" for mm in (scale.finest_mm, scale.coarsest_mm))
        )
        doubts.append(f"it learned from pixels of {seen} mm, and this film's are {spacing:.2g} mm")
    return roi, doubts


def _suits(scale: Scale, spacing_mm: float) -> bool:
    """Resampling makes a finer film like the others, but cannot give a coarser one their detail."""
    finest = 0 if scale.finest_mm <= (scale.resampled_mm or 0) else scale.finest_mm
    coarsest = max(scale.coarsest_mm, scale.resampled_mm or 0)
    return finest / _SPACING_TOLERANCE <= spacing_mm <= coarsest * _SPACING_TOLERANCE
