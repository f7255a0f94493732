"""Predictors that put something before or after another one."""

from collections.abc import Iterator

import msgspec
import numpy as np
from scipy.special import softmax

from bonecore.models.fitted.predictor import Predictor, with_pairs


class OneHot(msgspec.Struct, Predictor, frozen=True, tag="one-hot"):
    """Spreads categories over 0/1 columns for `inner`, so that outside each is one variable."""

    inputs: tuple[str, ...]
    sources: np.ndarray  # for each of the inner inputs, its position in `inputs`
    levels: np.ndarray  # and the level that it marks, or -1 for the value itself
    inner: Predictor

    background_rows = 12
    coalitions = 128

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return self.inner.probabilities(spread(rows, self.sources, self.levels))

    def outputs(self, rows: np.ndarray) -> np.ndarray:
        return self.inner.outputs(spread(rows, self.sources, self.levels))


def spread(rows: np.ndarray, sources: np.ndarray, levels: np.ndarray) -> np.ndarray:
    cells = rows[:, sources]
    return np.where((levels < 0) | np.isnan(cells), cells, cells == levels)


class Recalibrated(msgspec.Struct, Predictor, frozen=True, tag="recalibrated"):
    """Another model's log-probabilities, times one slope, plus an offset for each class."""

    inputs: tuple[str, ...]
    inner: Predictor
    slope: float
    offsets: np.ndarray

    coalitions = 160

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return calibrated(self.inner.probabilities(rows), self.slope, self.offsets)

    def coalition_outputs(
        self, patients: np.ndarray, background: np.ndarray, masks: np.ndarray
    ) -> Iterator[np.ndarray]:
        for outputs in self.inner.coalition_outputs(patients, background, masks):
            classes = outputs[..., : len(self.offsets)]
            yield with_pairs(calibrated(classes, self.slope, self.offsets))


def calibrated(probabilities: np.ndarray, slope: float, offsets: np.ndarray) -> np.ndarray:
    return softmax(slope * log_probabilities(probabilities) + offsets, axis=-1)


def log_probabilities(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, 1e-9))
