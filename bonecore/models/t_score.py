"""The default kind: regress the T-score, and derive the WHO classes from its distribution."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.special import logit
from scipy.stats import linregress
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, cross_val_predict

from bonecore.clinical.bone_status import CLASSES
from bonecore.models.additive import Additive
from bonecore.models.estimator import Estimator
from bonecore.models.fitted.t_score import COVERAGE, Spread, TScorePredictor, to_latent

# Whatever a sample suggests, density does not fall with weight, or rise with age or an established
# risk factor. Left free, self-reported rheumatoid arthritis comes out as protective in NHANES.
DIRECTIONS = {
    "age": -1,
    "weight_kg": 1,
    "prior_fracture": -1,
    "other_fracture": -1,
    "parent_hip_fracture": -1,
    "parent_osteoporosis": -1,
    "glucocorticoids": -1,
    "smoker": -1,
    "rheumatoid_arthritis": -1,
    "crp_mg_l": -1,
}
# Height lost, weight gained, and years since menopause.
_DIFFERENCES = (
    ("tallest_height_cm", "height_cm"),
    ("weight_kg", "weight_at_25_kg"),
    ("age", "menopause_age"),
)
_COPIES = 2


class TScoreClassifier(Estimator):
    """Trained on each row and on two copies of it with inputs other than `required` blanked.

    `regressor` must accept NaN. The default is the additive model, the one kind that a bundle
    can store; others can be compared with it. `year` names a column that is no input: it dates
    each row, and a linear drift over the years is removed so that the model speaks of the latest.
    """

    fits_t_score = True

    def __init__(
        self,
        regressor: Any = None,
        *,
        required: Sequence[str] = ("age", "sex", "weight_kg"),
        year: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.regressor = regressor
        self.required = required
        self.year = year
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        inputs = X.drop(columns=self.year or [])
        rows = with_blanked_copies(inputs, self.required, _COPIES, self.random_state)
        person = np.tile(np.arange(len(X)), _COPIES + 1)
        latent = to_latent(np.asarray(y, dtype=float))[person]
        regressor = default_regressor(inputs) if self.regressor is None else self.regressor

        # Errors on rows the regressor has seen would make the distribution too narrow.
        unseen = cross_val_predict(regressor, rows, latent, groups=person, cv=GroupKFold(3))
        errors = latent - unseen
        if self.year:
            year = X[self.year].to_numpy()[person]
            drift = linregress(year, errors).slope
            latent = latent + drift * (year.max() - year)
            errors = errors + drift * (year.mean() - year)

        self.classes_ = np.arange(len(CLASSES))
        self.inputs_ = list(inputs)
        self.spread_ = _spread(rows.to_numpy(float), errors)
        self.regressor_ = clone(regressor).fit(rows, latent)
        if isinstance(self.regressor_, Additive):
            self.predictor_ = TScorePredictor(tuple(inputs), self.regressor_.score_, self.spread_)
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        rows = X[self.inputs_]
        latent = self.regressor_.predict(rows)
        return self.spread_.probabilities(latent, self.spread_.scale(rows.to_numpy(float)))


def _spread(rows: np.ndarray, errors: np.ndarray) -> Spread:
    """Its shape from the errors' sizes, and its width from the interval that is shown."""
    design = np.column_stack([np.ones(len(rows)), np.isnan(rows).mean(axis=1)])
    shape, _ = nnls(design, np.abs(errors))
    width = np.quantile(np.abs(errors) / (design @ shape), COVERAGE) / logit(0.5 + COVERAGE / 2)
    return Spread(*(width * shape).tolist())


def default_regressor(X: pd.DataFrame) -> Additive:
    return Additive(
        monotone=DIRECTIONS,
        by="sex" if "sex" in X else None,
        differences=[pair for pair in _DIFFERENCES if set(pair) <= set(X)],
    )


def with_blanked_copies(
    X: pd.DataFrame, required: Sequence[str], copies: int, seed: int
) -> pd.DataFrame:
    """The table, then copies in which each row loses a random share of its optional inputs."""
    rng = np.random.default_rng(seed)
    rows = pd.concat([X] * (copies + 1), ignore_index=True)
    # Shares above 1 blank everything, since that is the commonest case in clinic.
    share = rng.uniform(0, 1.3, (len(rows), 1))
    share[: len(X)] = 0
    return rows.mask((rng.random(rows.shape) < share) & ~X.columns.isin(required))
