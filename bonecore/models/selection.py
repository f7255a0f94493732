"""Rules that choose variables from training rows. Each leaves the names it keeps in `kept_`."""

from itertools import product
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score

from bonecore.models.folds import stratified_splits
from bonecore.models.kinds import booster

_HIGHEST_VIF = 10.0
MEASURES = ("weight", "gain", "cover", "shap")
Coefficients = tuple[float, ...]
PAPERS_COEFFICIENTS: Coefficients = (0.2, 0.3, 0.3, 0.2)
# Every mix in tenths that leaves no measure out, the paper's first so that it wins a tie.
MIXES = sorted(
    (
        tuple(n / 10 for n in tenths)
        for tenths in product(range(1, 8), repeat=4)
        if sum(tenths) == 10
    ),
    key=lambda mix: mix != PAPERS_COEFFICIENTS,
)


class MostlyKnown(BaseEstimator):
    def __init__(self, most_missing: float = 0.55) -> None:
        self.most_missing = most_missing

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        missing = X.isna().mean()
        self.kept_ = list(X.columns[missing <= max(self.most_missing, missing.min())])
        return self


class LowVif(BaseEstimator):
    """Drops the most collinear input until no VIF is above 10. BMI outlasts its sources."""

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        self.kept_ = list(X.columns)
        while (factors := vif(X[self.kept_]).drop("bmi", errors="ignore")).max() > _HIGHEST_VIF:
            self.kept_.remove(factors.idxmax())
        return self


def vif(X: pd.DataFrame) -> pd.Series:
    """Each column's variance inflation factor, 1 / (1 - R²) on the others."""
    correlation = X.fillna(X.mean()).corr().fillna(0).to_numpy(copy=True)
    np.fill_diagonal(correlation, 1 + 1e-10)  # so that an exact copy gets a huge factor
    return pd.Series(np.diag(np.linalg.inv(correlation)), X.columns)


class MostImportant(BaseEstimator):
    """The `count` inputs with the highest comprehensive importance.

    With `search`, one inner split tries every mix of the four measures, and `aucs_` holds how the
    inputs chosen by each did. Otherwise the mix is the fracture paper's.
    """

    def __init__(self, count: int = 20, *, search: bool = False, random_state: int = 0) -> None:
        self.count = count
        self.search = search
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        self.coefficients_ = PAPERS_COEFFICIENTS
        if self.search:
            self.aucs_ = self._trials(X, y, groups)
            self.coefficients_ = MIXES[np.argmax(self.aucs_)]
        self.kept_ = list(self._top(importances(X, y, self.random_state), self.coefficients_))
        return self

    def _trials(self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None) -> list[float]:
        train, test = stratified_splits(y, groups, 3, self.random_state)[0]
        measures = importances(X.iloc[train], y[train], self.random_state)
        choices = [self._top(measures, mix) for mix in MIXES]
        aucs = {}
        for names in set(choices):
            rows = X[list(names)].to_numpy()
            model = booster().set_params(n_estimators=100, learning_rate=0.05)
            risks = model.fit(rows[train], y[train]).predict_proba(rows[test])[:, -1]
            aucs[names] = float(roc_auc_score(y[test] == y.max(), risks))
        return [aucs[names] for names in choices]

    def _top(self, measures: pd.DataFrame, mix: Coefficients) -> tuple[str, ...]:
        best = (measures @ np.array(mix)).nlargest(self.count).index
        return tuple(name for name in measures.index if name in best)


def importances(X: pd.DataFrame, y: np.ndarray, seed: int = 0) -> pd.DataFrame:
    """XGBoost's four `MEASURES` for each input, each scaled to run from 0 to 1."""
    from xgboost import DMatrix

    rows = X.to_numpy()
    trees = booster().set_params(random_state=seed).fit(rows, y).get_booster()
    scores = {name: trees.get_score(importance_type=name) for name in MEASURES[:3]}
    raw = pd.DataFrame(scores, [f"f{index}" for index in range(X.shape[1])], dtype=float).fillna(0)
    effects = trees.predict(DMatrix(rows, nthread=1), pred_contribs=True)[..., :-1]
    raw["shap"] = np.abs(effects).reshape(-1, X.shape[1]).mean(axis=0)
    return ((raw - raw.min()) / (raw.max() - raw.min())).fillna(0).set_axis(X.columns)
