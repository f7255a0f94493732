"""Ways to fill unknowns. None sees the outcome, so none can carry a label into an input."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from bonecore.models.fitted.chain import Dense, Estimate, Fill
from bonecore.models.frozen import joined_trees, mean_of_trees

_PEOPLE_PER_MEAN = 10
_COMPONENTS = 5
_PCA_ROUNDS = 10


def _stratified_mean(scaled: pd.DataFrame, seed: int) -> Fill:
    """The mean among people of like age and sex, in up to six strata."""
    by = scaled.columns.isin(("age", "sex"))
    start = scaled.fillna(0).to_numpy()
    strata = DecisionTreeRegressor(
        max_leaf_nodes=6, min_samples_leaf=3 * _PEOPLE_PER_MEAN, random_state=seed
    ).fit(start * by, start)
    means = scaled.groupby(strata.apply(start)).mean().reindex(range(strata.tree_.node_count))
    step = joined_trees([strata.tree_], [means.fillna(0).to_numpy()])
    return Fill((Estimate(np.arange(len(by)), step),))


def _pca(scaled: pd.DataFrame, seed: int) -> Fill:
    """Regularised iterative PCA (Josse and Husson 2012), which missMDA implements."""
    rows = scaled.to_numpy()
    width, fill = rows.shape[1], Fill()
    kept = min(_COMPONENTS, width // 2, len(rows) // _PEOPLE_PER_MEAN)
    for _ in range(_PCA_ROUNDS):
        _, singular, axes = np.linalg.svd(fill(rows), full_matrices=False)
        variances = singular**2 + 1e-12
        signal = 1 - variances[kept:].mean() / variances[:kept]
        projection = Dense(axes[:kept].T * signal @ axes[:kept], np.zeros(width))
        fill = Fill((Estimate(np.arange(width), projection),), _PCA_ROUNDS)
    return fill


def _forest(scaled: pd.DataFrame, seed: int) -> Fill:
    """One pass of a small regression forest for each column with gaps, the fullest first."""
    unknown = scaled.isna().to_numpy()
    filled, estimates = scaled.fillna(0).to_numpy(copy=True), []
    for column in unknown.sum(axis=0).argsort(kind="stable"):
        gaps = unknown[:, column]
        if not gaps.any() or gaps.all():
            continue
        others = filled * (np.arange(filled.shape[1]) != column)
        forest = RandomForestRegressor(
            10, max_depth=5, min_samples_leaf=_PEOPLE_PER_MEAN, max_features=0.4, random_state=seed
        ).fit(others[~gaps], filled[~gaps, column])
        step = mean_of_trees(forest)
        filled[gaps, column] = step(others[gaps])[:, 0]
        estimates.append(Estimate(np.array([column]), step))
    return Fill(tuple(estimates))


FILLS: dict[str, Callable[[pd.DataFrame, int], Fill]] = {
    "mean": lambda scaled, seed: Fill(),
    "stratified-mean": _stratified_mean,
    "pca": _pca,
    "random-forest": _forest,
}
