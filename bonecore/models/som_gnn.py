"""The multimodal paper's clinical stream: a map, a graph within its cells, two convolutions."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from bonecore.errors import InputError
from bonecore.models.fitted.chain import Dense, Step
from bonecore.models.fitted.som_gnn import AnchoredGraph, nearest_cells
from bonecore.models.learner import Learner
from bonecore.models.som import FEWEST_PEOPLE, organise, patient_graph

_MOST_ANCHORS = 256
_HIDDEN, _DROPOUT = 64, 0.3
# The paper gives neither the Adam step nor a penalty on the weights. This prior counts for
# the same whatever the cohort's size, so it holds a small one back the most.
_RATE, _PRIOR = 0.01, 5.0


class SomGnn(Learner):
    """A `GraphClassifier` behind scaling, and calibrated as a bundle runs it: on its anchors."""

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        if groups is None:
            return super().fit(X, y)
        # A row for each patient, or ten rows in an anchor might all be one person's.
        _, firsts = np.unique(groups, return_index=True)
        return super().fit(X.iloc[firsts], y[firsts])


class GraphClassifier(ClassifierMixin, BaseEstimator):
    """Takes scaled rows without unknowns. It learns on the graph of patients, then forgets it."""

    def __init__(self, *, epochs: int = 150, random_state: int = 0) -> None:
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        if len(X) < FEWEST_PEOPLE:
            raise InputError(
                f"SOM and GNN needs {FEWEST_PEOPLE} patients in every training fold, and one has "
                f"{len(X)}. Choose another kind."
            )
        self.classes_, y = np.unique(y, return_inverse=True)
        truth = np.eye(len(self.classes_))[y]
        prototypes, shares = organise(X, truth)
        neighbours = patient_graph(X, nearest_cells(X, prototypes))
        blend = (sparse.eye_array(len(X)) + neighbours) / 2
        first, second = self._trained(blend.astype(np.float32), X, truth)
        groups = compact_groups(X, min(len(X) // FEWEST_PEOPLE, _MOST_ANCHORS))
        anchors, anchors_hidden = (
            np.array([values[group].mean(axis=0) for group in groups])
            for values in (X, first(blend @ X))
        )
        self.graph_ = AnchoredGraph(prototypes, shares, anchors, anchors_hidden, first, second)
        return self

    def frozen(self) -> tuple[Step, ...]:
        return (self.graph_,)

    def _trained(
        self, blend: sparse.csr_array, X: np.ndarray, truth: np.ndarray
    ) -> tuple[Dense, Dense]:
        """Adam on the whole graph. Two layers are quicker in NumPy than TensorFlow is to import."""
        rng = np.random.default_rng(self.random_state)
        inputs, truth = (blend @ X).astype(np.float32), truth.astype(np.float32)
        weights = [
            part.astype(np.float32)
            for shape in ((X.shape[1], _HIDDEN), (_HIDDEN, truth.shape[1]))
            for part in (rng.normal(0, np.sqrt(2 / sum(shape)), shape), np.zeros(shape[1]))
        ]
        means, squares = ([np.zeros_like(part) for part in weights] for _ in range(2))
        for step in range(1, self.epochs + 1):
            kept = rng.random((len(X), _HIDDEN), np.float32) >= _DROPOUT
            slopes = gradients(weights, blend, inputs, truth, kept / np.float32(1 - _DROPOUT))
            rate = _RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for part, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.001 * (slope**2 - square)
                part -= rate * mean / (np.sqrt(square) + 1e-8)
        return Dense(weights[0], weights[1], "relu"), Dense(weights[2], weights[3])


def gradients(
    weights: list[np.ndarray],
    blend: sparse.csr_array,
    inputs: np.ndarray,
    truth: np.ndarray,
    kept: np.ndarray,
) -> list[np.ndarray]:
    """Of the summed log loss and the prior. `inputs` are already blended once."""
    first, first_bias, second, second_bias = weights
    hidden = np.maximum(inputs @ first + first_bias, 0) * kept
    errors = blend.T @ (softmax(blend @ (hidden @ second + second_bias), axis=1) - truth)
    inner = errors @ second.T * (hidden > 0) * kept
    return [
        inputs.T @ inner + _PRIOR * first,
        inner.sum(axis=0),
        hidden.T @ errors + _PRIOR * second,
        errors.sum(axis=0),
    ]


def compact_groups(rows: np.ndarray, count: int) -> list[np.ndarray]:
    """Positions of `count` groups of like rows and even size, by halving along the longest axis."""
    if count == 1:
        return [np.arange(len(rows))]
    axis = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False).Vh[0]
    counts = count // 2, count - count // 2
    halves = np.split(np.argsort(rows @ axis), [len(rows) * counts[0] // count])
    return [
        half[group]
        for half, within in zip(halves, counts, strict=True)
        for group in compact_groups(rows[half], within)
    ]
