"""Any classifier with its scaling, imputation, resampling, grid search and calibration."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from bonecore.models.estimator import Estimator
from bonecore.models.fitted.chain import Chain, Dense, Scale, through
from bonecore.models.folds import stratified_splits
from bonecore.models.frozen import Steps, frozen
from bonecore.models.imputation import FILLS
from bonecore.models.platt import platt
from bonecore.models.sampling import resampled


class Learner(Estimator):
    """Three inner folds choose among the `grid`'s settings and calibrate the winner.

    Their held-out rows are never resampled, so probabilities follow the real prevalence. With no
    `imputer` the classifier gets the table as it is. Without `refit`, for a classifier that is
    slow to train, the model from one inner split is kept.
    """

    def __init__(
        self,
        classifier: Any,
        *,
        imputer: str | None = "mean",
        sampler: str = "none",
        grid: Sequence[Mapping[str, Any]] = ({},),
        refit: bool = True,
        random_state: int = 0,
    ) -> None:
        self.classifier = classifier
        self.imputer = imputer
        self.sampler = sampler
        self.grid = grid
        self.refit = refit
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        preparation = self._preparation(X)
        rows = through(preparation, X.to_numpy(float))
        splits = stratified_splits(y, groups, 3 if self.refit else 4, self.random_state)
        splits = splits if self.refit else splits[:1]
        held_out = np.concatenate([test for _, test in splits])

        def trained(settings: Mapping[str, Any], index: np.ndarray) -> Steps:
            inputs, target = resampled(self.sampler, rows[index], y[index], self.random_state)
            table = inputs if preparation else pd.DataFrame(inputs, columns=X.columns)
            with warnings.catch_warnings():
                # Stopping early is part of how the networks are regularised.
                warnings.simplefilter("ignore", ConvergenceWarning)
                return frozen(clone(self.classifier).set_params(**settings).fit(table, target))

        trials = []
        for settings in self.grid:
            models = [(trained(settings, train), test) for train, test in splits]
            scores = np.vstack([through(model, rows[test]) for model, test in models])
            trials.append((*platt(scores, y[held_out]), settings, models[0][0]))
        slope, offsets, _, self.settings_, model = min(trials, key=lambda trial: trial[2])
        if self.refit:
            model = trained(self.settings_, np.arange(len(y)))
        calibration = Dense(slope * np.eye(len(offsets)), offsets)
        self.predictor_ = Chain(tuple(X.columns), (*preparation, *model, calibration))
        return self

    def _preparation(self, X: pd.DataFrame) -> Steps:
        if self.imputer is None:
            return ()
        mean, sd = X.mean().fillna(0), X.std(ddof=0)
        sd = sd.where(X.max() > X.min(), 1.0)
        fill = FILLS[self.imputer]((X - mean) / sd, self.random_state)
        return Scale(mean.to_numpy(), sd.to_numpy()), fill
