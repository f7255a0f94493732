"""What the image models say about one film, and whether that counts.

Each result is a call of its own, so a page works out only what it shows. `patient` is a one-row
table, needed where a bundle takes clinical variables beside the texture.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from bonecore.assessment.evidence import Evidence, image_evidence
from bonecore.assessment.texture_reference import TexturePosition, position_among_laterals
from bonecore.bundles.model import Model
from bonecore.clinical.wording import percent
from bonecore.errors import InputError
from bonecore.explain.explanation import Explanations
from bonecore.explain.grad_cam import Heatmap, grad_cam
from bonecore.explain.regions import RegionEffects, region_effects
from bonecore.imaging.finder import View
from bonecore.imaging.radiograph import Radiograph
from bonecore.imaging.radiomics.engine import features_at
from bonecore.imaging.radiomics.names import FEATURES
from bonecore.imaging.roi import circular_roi, required_spacing
from bonecore.models.dtct.inputs import NO_KNEE, knee_crop
from bonecore.models.fitted.dtct import DtctPredictor
from bonecore.models.fitted.fusion import FusionPredictor

if TYPE_CHECKING:
    from bonecore.explain.lime import LimeExplanation

UNRECOGNISED = "the knee was not recognised, so its view and ROI could not be checked"

# Up, down and to each side: 1 mm, then 2 mm.
_SHIFTS_MM = np.array([(0, -1), (0, 1), (-1, 0), (1, 0), (0, -2), (0, 2), (-2, 0), (2, 0)])


@dataclass(frozen=True)
class Outlook:
    counts: bool  # whether a film of this view can change the estimate
    summary: str


@dataclass(frozen=True, eq=False)
class Readout:
    model: Model
    probabilities: dict[str, float]
    evidence: Evidence


@dataclass(frozen=True, eq=False)
class TextureReadout(Readout):
    shap: Explanations  # of one row: `shap.of(0, target)`
    inputs: pd.DataFrame = field(repr=False)

    def lime(self, target: str | None = None) -> LimeExplanation:
        return self.model.lime(self.inputs, target)


@dataclass(frozen=True, eq=False)
class NetworkReadout(Readout):
    heatmaps: dict[str, Heatmap]  # by class
    pixels: np.ndarray = field(repr=False)  # the knee, as the network saw it

    @cached_property
    def regions(self) -> RegionEffects:
        """SHAP over the knee's regions. It takes a second or two, so only when asked for."""
        return region_effects(self.model.predictor, self.pixels, len(self.model.classes))


@dataclass(frozen=True, eq=False)
class ShiftSensitivity:
    """The first row is the ROI where it lies. A shift that would leave the film has no row."""

    classes: tuple[str, ...]
    shifts_mm: np.ndarray  # (positions, 2): x, y
    probabilities: np.ndarray  # (positions, classes)

    @property
    def spans(self) -> dict[str, tuple[float, float]]:
        """Each class's lowest and highest probability."""
        columns = zip(self.classes, self.probabilities.T.tolist(), strict=True)
        return {name: (min(column), max(column)) for name, column in columns}

    @property
    def changes_class(self) -> bool:
        return len(set(self.probabilities.argmax(axis=1))) > 1

    def summary(self, target: str | None = None) -> str:
        target = target or self.classes[-1]
        low, high = map(percent, self.spans[target])
        span = f"at {low}" if low == high else f"between {low} and {high}"
        likeliest = "changes" if self.changes_class else "stays the same"
        return (
            f"Moving the ROI by 1-2 mm puts {target} {span}, and the likeliest state {likeliest}."
        )


def kind_of(model: Model) -> Literal["texture", "network", "fusion"] | None:
    """Which readout a bundle gives, if it reads films at all."""
    if isinstance(model.predictor, FusionPredictor):
        return "fusion"
    if isinstance(model.predictor, DtctPredictor):
        return "network"
    return "texture" if FEATURES.keys() & set(model.predictor.inputs) else None


def outlook(models: Sequence[Model], view: View) -> Outlook:
    """What can be said from the cards alone, before any ROI is placed."""
    if view == "other":
        return Outlook(False, NO_KNEE)
    graded = {model.name: image_evidence(model.card, view) for model in models}
    if counting := [name for name, found in graded.items() if found.validated]:
        names = " and ".join(counting)
        return Outlook(True, f"This {view} film can change the estimate, through {names}.")
    if {model.card.view for model in models} <= {"lateral", "frontal"} - {view}:
        why = f"no image model here learned from {view} films"
    else:
        name, nearest = min(graded.items(), key=lambda entry: len(entry[1].reasons))
        why = f"the best image model, {name}, is exploratory, since {nearest.reasons[0]}"
    return Outlook(False, f"This film cannot change the estimate: {why}.")


def texture_readout(
    model: Model,
    features: Mapping[str, float],
    view: View,
    patient: pd.DataFrame | None = None,
    *,
    recognised: bool = True,
) -> TextureReadout:
    """From the features of an ROI that `check_roi` lets through.

    Unless the finder has `recognised` the knee, `view` is the user's word, and it never counts.
    """
    if view == "other":
        raise InputError(NO_KNEE)
    inputs = _inputs(model, [features], patient)
    probabilities, within = _scored(model, inputs)
    found = image_evidence(model.card, view, within_population=within and resembles(model, patient))
    return TextureReadout(
        model,
        dict(zip(model.classes, probabilities[0].tolist(), strict=True)),
        found if recognised else Evidence((UNRECOGNISED, *found.reasons), found.basis),
        model.explain(inputs),
        inputs,
    )


def shift_sensitivity(
    model: Model,
    image: Radiograph,
    center: tuple[float, float],
    patient: pd.DataFrame | None = None,
) -> ShiftSensitivity:
    spacing = required_spacing(image)
    shifts = np.vstack([(0, 0), _SHIFTS_MM])
    centers = [(x, y) for x, y in (center + shifts / (spacing.column, spacing.row)).tolist()]
    kept = [0, *(row for row in range(1, len(shifts)) if _fits(image, centers[row]))]
    features = features_at(image, [centers[row] for row in kept], _feature_names(model))
    probabilities, _ = _scored(model, _inputs(model, features, patient))
    return ShiftSensitivity(model.classes, shifts[kept], probabilities)


def texture_position(model: Model, features: Mapping[str, float]) -> TexturePosition:
    """Of the features that the model uses. It means most for a lateral film."""
    return position_among_laterals(features, _feature_names(model))


def network_readout(
    model: Model, image: Radiograph, patient: pd.DataFrame | None = None
) -> NetworkReadout:
    """It finds the knee itself, exactly as in training, so it needs no ROI, scale or polarity."""
    predictor = model.predictor
    if not isinstance(predictor, DtctPredictor):
        raise InputError(f"{model.name} does not read whole films.")
    crop = knee_crop(image, predictor.architecture.side)
    (probabilities,) = predictor.probabilities(crop.pixels[None]).tolist()
    return NetworkReadout(
        model,
        dict(zip(model.classes, probabilities, strict=True)),
        image_evidence(model.card, crop.finding.view, within_population=resembles(model, patient)),
        dict(zip(model.classes, grad_cam(predictor, crop), strict=True)),
        crop.pixels,
    )


def _feature_names(model: Model) -> list[str]:
    if kind_of(model) != "texture":
        raise InputError(f"{model.name} does not read the patella's texture.")
    return [name for name in model.predictor.inputs if name in FEATURES]


def _inputs(
    model: Model, features: Sequence[Mapping[str, float]], patient: pd.DataFrame | None
) -> pd.DataFrame:
    names = _feature_names(model)
    clinical = {} if patient is None else patient.iloc[0].to_dict()
    return pd.DataFrame([clinical | {name: roi[name] for name in names} for roi in features])


def _scored(model: Model, inputs: pd.DataFrame) -> tuple[np.ndarray, bool]:
    """The probabilities, and whether the first row lies within the model's population."""
    screened = model.screen(inputs)
    if not screened.scorable.all():
        raise InputError(screened.notes[screened.scorable.argmin()])
    return model.predictor.probabilities(screened.rows), bool(screened.within_population[0])


def resembles(model: Model, patient: pd.DataFrame | None) -> bool:
    """A card may bound the age or sex it learned from, even where they are not inputs."""
    card = model.card
    known = {} if patient is None else patient.iloc[0].dropna().to_dict()
    ranges = (low <= known.get(name, low) <= high for name, (low, high) in card.ranges.items())
    levels = (name not in known or known[name] in seen for name, seen in card.levels.items())
    return all(ranges) and all(levels)


def _fits(image: Radiograph, center: tuple[float, float]) -> bool:
    try:
        circular_roi(image, center)
    except InputError:
        return False
    return True
