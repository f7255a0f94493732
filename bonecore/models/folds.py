"""Splitting rows and fitting on some of them, for the validation engine and for inner folds."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.utils.validation import has_fit_parameter

Split = tuple[np.ndarray, np.ndarray]  # training rows, held-out rows


def stratified_splits(
    y: np.ndarray, groups: np.ndarray | None, folds: int, seed: int
) -> list[Split]:
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    return list(kind(folds, shuffle=True, random_state=seed).split(y, y, groups))


def rows_at(rows: Any, index: np.ndarray) -> Any:
    """By position, of a table or an array. None stays None."""
    if rows is None:
        return None
    return rows.iloc[index] if isinstance(rows, pd.DataFrame) else rows[index]


def fitted_with_groups(estimator: Any, X: Any, y: np.ndarray, groups: np.ndarray | None) -> Any:
    """A fresh copy, which is told the groups if it makes splits of its own."""
    extras = {"groups": groups} if has_fit_parameter(estimator, "groups") else {}
    return clone(estimator).fit(X, y, **extras)
