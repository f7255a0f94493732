"""Selection of variables and one-hot categories, in front of any estimator."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from bonecore.models.estimator import Estimator
from bonecore.models.fitted.wrappers import OneHot, spread
from bonecore.models.folds import fitted_with_groups


class Prepared(Estimator):
    """`nominal` gives the number of levels of each category that has more than two.

    Each of the `selectors` has `fit(X, y, groups)`, which leaves the names it keeps in `kept_`.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        nominal: Mapping[str, int] | None = None,
        selectors: Sequence[Any] = (),
    ) -> None:
        self.estimator = estimator
        self.nominal = nominal
        self.selectors = selectors

    @property
    def fits_t_score(self) -> bool:  # type: ignore[override]
        return self.estimator.fits_t_score

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        self.selectors_ = []
        for selector in self.selectors:
            self.selectors_.append(clone(selector).fit(X, y, groups))
            X = X[self.selectors_[-1].kept_]
        nominal = {name: count for name, count in (self.nominal or {}).items() if name in X}
        origins = {
            name if level < 0 else f"{name} = level {level}": (name, level)
            for name in (X.columns if nominal else ())
            for level in (range(nominal[name]) if name in nominal else [-1])
        }
        if nominal:
            cells = spread(X.to_numpy(float), *_positions(list(X), list(origins.values())))
            X = pd.DataFrame(cells, columns=list(origins))
        self.estimator_ = fitted_with_groups(self.estimator, X, y, groups)
        self.classes_, self.predictor_ = self.estimator_.classes_, self.estimator_.predictor_
        if nominal:
            used = [origins[name] for name in self.predictor_.inputs]
            inputs = tuple(dict.fromkeys(name for name, _ in used))
            self.predictor_ = OneHot(inputs, *_positions(inputs, used), self.predictor_)
        return self


def _positions(
    names: Sequence[str], origins: Sequence[tuple[str, int]]
) -> tuple[np.ndarray, np.ndarray]:
    sources, levels = zip(*origins, strict=True)
    return pd.Index(names).get_indexer(list(sources)), np.array(levels)
