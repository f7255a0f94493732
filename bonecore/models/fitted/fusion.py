"""An image model and a clinical model, whose probabilities are mixed by one weight."""

from typing import NamedTuple

import msgspec
import numpy as np

from bonecore.models.fitted.dtct import DtctPredictor
from bonecore.models.fitted.predictor import Predictor
from bonecore.models.fitted.wrappers import calibrated

NO_CLASS = -1


class Thresholds(NamedTuple):
    image: float
    clinical: float
    final: float


class FusionPredictor(msgspec.Struct, Predictor, frozen=True, tag="fusion"):
    """With a `network`, the image stream's inputs are that network's log-probabilities."""

    inputs: tuple[str, ...]  # the image stream's, then the clinical stream's
    image: Predictor
    clinical: Predictor
    weight: float  # of the image
    slope: float  # with `offsets`, it calibrates the mixture
    offsets: np.ndarray
    thresholds: Thresholds
    losses: tuple[tuple[float, float], ...]  # each weight tried, and its validation log loss
    network: DtctPredictor | None = None

    coalitions = 160

    def streams(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The image's probabilities and the clinical ones, each calibrated."""
        image, clinical = np.split(rows, [len(self.image.inputs)], axis=1)
        return self.image.probabilities(image), self.clinical.probabilities(clinical)

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return calibrated(mixed(*self.streams(rows), self.weight), self.slope, self.offsets)

    def calls(self, rows: np.ndarray) -> np.ndarray:
        return called(*self.streams(rows), self.weight, self.thresholds)

    @property
    def why(self) -> str:
        losses = dict(self.losses)
        if not self.weight:
            return (
                "The image has no weight: on the validation folds, no weight did clearly better "
                "than the clinical variables alone."
            )
        return (
            f"The image has a weight of {self.weight:g}, which did best on the validation folds: "
            f"log loss {losses[self.weight]:.2f}, against {losses[0]:.2f} without the image."
        )


def mixed(image: np.ndarray, clinical: np.ndarray, weight: float) -> np.ndarray:
    return weight * image + (1 - weight) * clinical


def votes(
    image: np.ndarray, clinical: np.ndarray, weight: float, thresholds: Thresholds
) -> np.ndarray:
    """The mixture, once each stream's probabilities below its threshold are set to zero."""
    return mixed(
        image * (image >= thresholds.image), clinical * (clinical >= thresholds.clinical), weight
    )


def called(
    image: np.ndarray, clinical: np.ndarray, weight: float, thresholds: Thresholds
) -> np.ndarray:
    """The class by the paper's rule, or `NO_CLASS` where none passes the final threshold."""
    cast = votes(image, clinical, weight, thresholds)
    return np.where(cast.max(axis=1) > thresholds.final, cast.argmax(axis=1), NO_CLASS)
