"""Whether an image adds anything to what the clinical variables already say."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bonecore.models.folds import rows_at
from bonecore.validation.calibration import log_odds
from bonecore.validation.discrimination import auc_gain
from bonecore.validation.engine import Fold, OutOfFold, Protocol, cross_validate
from bonecore.validation.results import Interval


def clinical_model() -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression())


def gain_over_clinical(
    result: OutOfFold, estimator: Any, clinical: pd.DataFrame, inner: Protocol
) -> Interval:
    """The paired gain in AUC for the last class when the image's score joins `clinical`.

    `result` is the estimator's own cross-validation. The weight that its score deserves is
    learned within each training part, from scores cross-validated there by `inner`. Reusing
    `result`'s scores for that would be cheaper, but their models have seen the held-out rows.
    """
    data, known = result.data, clinical.to_numpy(float)

    def risks(fold: Fold) -> np.ndarray:
        X, y, t_score, groups = (
            rows_at(each, fold.train) for each in (data.X, data.y, data.t_score, data.groups)
        )
        part = replace(data, X=X, y=y, t_score=t_score, groups=groups)
        learned = log_odds(cross_validate(estimator, part, inner).probabilities[..., -1]).mean(0)
        train = np.column_stack([known[fold.train], learned])
        test = np.column_stack([known[fold.test], log_odds(fold.probabilities[:, -1])])
        return np.column_stack(
            [
                clinical_model().fit(train[:, used], part.y).predict_proba(test[:, used])[:, -1]
                for used in (slice(None), slice(-1))
            ]
        )

    with_image, without = np.moveaxis(result.held_out(risks), -1, 0)
    return auc_gain(data.y == len(data.classes) - 1, with_image, without)
