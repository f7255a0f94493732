"""The multimodal paper's late fusion of an image model and a clinical one."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from bonecore.models.estimator import Estimator, rows_for
from bonecore.models.fitted.chain import Chain, Dense
from bonecore.models.fitted.dtct import DtctPredictor
from bonecore.models.fitted.fusion import FusionPredictor, Thresholds, called, mixed, votes
from bonecore.models.fitted.predictor import Predictor
from bonecore.models.fitted.wrappers import Recalibrated, calibrated, log_probabilities
from bonecore.models.folds import fitted_with_groups, rows_at, stratified_splits
from bonecore.models.platt import platt

WEIGHTS = tuple(tenth / 10 for tenth in range(10))  # the paper's 0.1 to 0.9, and none at all
_THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
_MOST_UNCALLED = 0.05


@dataclass(frozen=True, eq=False)
class Streams:
    """Row for row, what each stream sees: texture features or knee crops, and an encoded table."""

    image: pd.DataFrame | np.ndarray
    clinical: pd.DataFrame

    def __getitem__(self, index: np.ndarray) -> Streams:
        return Streams(rows_at(self.image, index), rows_at(self.clinical, index))


class LateFusion(Estimator):
    """Any two estimators. Inner folds set each one's calibration, the weight and the thresholds.

    The weight is the one with the least log loss, or zero unless that beats the clinical stream
    by a standard error. The thresholds choose the class, and never touch the probabilities.
    """

    predictor_: FusionPredictor

    def __init__(self, image: Any, clinical: Any, *, folds: int = 5, random_state: int = 0) -> None:
        self.image = image
        self.clinical = clinical
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: Streams, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        splits = stratified_splits(y, groups, self.folds, self.random_state)

        def stream(estimator: Any, rows: Any) -> tuple[Predictor, float, np.ndarray, np.ndarray]:
            held_out = np.zeros((len(y), len(self.classes_)))
            for train, test in splits:
                some = rows_at(groups, train)
                part = fitted_with_groups(estimator, rows_at(rows, train), y[train], some)
                held_out[np.ix_(test, part.classes_)] = part.predict_proba(rows_at(rows, test))
            slope, offsets, _ = platt(log_probabilities(held_out), y)
            final = fitted_with_groups(estimator, rows, y, groups).predictor_
            return final, slope, offsets, calibrated(held_out, slope, offsets)

        *image, seen = stream(self.image, X.image)
        *clinical, known = stream(self.clinical, X.clinical)
        weight, losses = _weight(seen, known, y)
        slope, offsets = 1.0, np.zeros(len(self.classes_))
        if weight:  # an average of two calibrated forecasts is itself too timid
            slope, offsets, _ = platt(log_probabilities(mixed(seen, known, weight)), y)
        first, second = _recalibrated(*image), _recalibrated(*clinical)
        self.predictor_ = FusionPredictor(
            inputs=(*first.inputs, *second.inputs),
            image=first,
            clinical=second,
            weight=weight,
            slope=slope,
            offsets=offsets,
            thresholds=_thresholds(seen, known, y, weight),
            losses=losses,
            network=image[0] if isinstance(image[0], DtctPredictor) else None,
        )
        return self

    def predict_proba(self, X: Streams) -> np.ndarray:
        return self.predictor_.probabilities(fusion_rows(self.predictor_, X))


def fusion_rows(predictor: FusionPredictor, X: Streams) -> np.ndarray:
    """The values of the predictor's inputs."""
    image = rows_for(predictor.image, X.image)
    if predictor.network:
        image = predictor.network.scores(image)
    return np.hstack([image, rows_for(predictor.clinical, X.clinical)])


def _recalibrated(predictor: Any, slope: Any, offsets: Any) -> Predictor:
    if not isinstance(predictor, DtctPredictor):
        return Recalibrated(predictor.inputs, predictor, slope, offsets)
    names = tuple(f"network_score_{position}" for position in range(len(offsets)))
    return Chain(names, (Dense(slope * np.eye(len(offsets)), offsets),))


def _weight(
    image: np.ndarray, clinical: np.ndarray, y: np.ndarray
) -> tuple[float, tuple[tuple[float, float], ...]]:
    truth = np.arange(len(y)), y
    each = np.array([-log_probabilities(mixed(image, clinical, w)[truth]) for w in WEIGHTS])
    best = int(each.mean(axis=1).argmin())
    saved = each[0] - each[best]
    clear = saved.mean() > saved.std(ddof=1) / np.sqrt(len(y))
    losses = tuple(zip(WEIGHTS, each.mean(axis=1).tolist(), strict=True))
    return WEIGHTS[best] if clear else 0.0, losses


def _thresholds(
    image: np.ndarray, clinical: np.ndarray, y: np.ndarray, weight: float
) -> Thresholds:
    """Each stream's, by balanced accuracy. The final one can only withhold a class, so it is the
    highest that withholds it from few."""

    def balanced_accuracy(thresholds: Thresholds) -> float:
        right = called(image, clinical, weight, thresholds) == y
        return float(np.mean(np.bincount(y, right) / np.bincount(y)))

    tried = (Thresholds(first, second, 0.0) for first, second in product(_THRESHOLDS, repeat=2))
    best = max(tried, key=balanced_accuracy)
    top = votes(image, clinical, weight, best).max(axis=1)
    mild = (final for final in _THRESHOLDS if np.mean(top <= final) <= _MOST_UNCALLED)
    return best._replace(final=max(mild, default=0.0))
