"""Additive regression with smooth, optionally monotone curves, and a curve for each sex."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import block_diag, cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.special import ndtr
from sklearn.base import BaseEstimator, RegressorMixin

from bonecore.models.fitted.additive import AdditiveScore, Curve

# Knots sit at equal steps of the normal score, so a skewed input needs no transformation.
_COARSE, _FINE = ndtr(np.linspace(-2.6, 2.6, 5)), ndtr(np.linspace(-3.6, 3.6, 13))
# Penalties, in rows of data: they draw curves flat, straight, and the two groups' together.
_SHRINKAGE, _SMOOTHING, _POOLING = 200.0, 100.0, 1000.0


class Additive(RegressorMixin, BaseEstimator):
    """Penalised least squares on a broken line for each input. Unknown has a level of its own.

    `monotone` maps an input to +1 or -1, the only direction in which it may move the result; such a
    number is also given more freedom. `by` names a 0/1 input whose groups get their own curves.
    `differences` adds a curve over one input minus another, in the first one's direction.
    """

    def __init__(
        self,
        *,
        monotone: Mapping[str, int] | None = None,
        by: str | None = None,
        differences: Sequence[tuple[str, str]] = (),
    ) -> None:
        self.monotone = monotone
        self.by = by
        self.differences = differences

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        position = {str(name): index for index, name in enumerate(X.columns)}
        second = (X[self.by] == 1).to_numpy() if self.by else np.zeros(len(X), bool)
        terms = [_Term((position[name],), X[name], self._direction(name)) for name in position]
        for a, b in self.differences:
            terms.append(_Term((position[a], position[b]), X[a] - X[b], self._direction(a)))
        basis = np.column_stack([np.ones(len(X)), *(term.basis for term in terms)])
        centred = np.asarray(y) - np.mean(y)

        # One set of coefficients a group. Each is a step's height, so its sign is a direction.
        own = block_diag(1e-6, *(self._penalty(term) for term in terms))
        apart = block_diag(0.0, *(np.eye(term.width) * self._pooling(term) for term in terms))
        groups = [(basis[rows], centred[rows]) for rows in (~second, second)]
        gram = block_diag(*(part.T @ part + own / 2 for part, _ in groups))
        gram += np.kron([[1, -1], [-1, 1]], apart)
        moments = np.concatenate([part.T @ target for part, target in groups])
        signs = np.tile(np.concatenate([[0], *(term.signs for term in terms)]), 2)
        bounds = (np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))
        root = cholesky(gram)
        solved = lsq_linear(root, solve_triangular(root, moments, trans="T"), bounds, "bvls").x
        coefficients = solved.clip(*bounds).reshape(2, -1)
        if self.by is None:
            coefficients[1] = coefficients[0]

        edges = np.cumsum([1, *(term.width for term in terms)])[:-1]
        levels, *blocks = np.split(coefficients, edges, axis=1)
        curves = [term.curve(block) for term, block in zip(terms, blocks, strict=True)]
        by = position[self.by] if self.by else 0
        curves.append(Curve((by,), np.zeros(1), levels, levels[:, 0]))
        self.score_ = AdditiveScore(float(np.mean(y)), tuple(curves), by)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.score_(X.to_numpy(float))

    def _direction(self, name: str) -> int:
        return (self.monotone or {}).get(name, 0)

    def _penalty(self, term: _Term) -> np.ndarray:
        bends = np.diff(np.eye(term.width)[:-1], axis=0)
        flat = _SHRINKAGE * (0.1 if term.leading else 1)
        return flat * np.eye(term.width) + _SMOOTHING * bends.T @ bends

    def _pooling(self, term: _Term) -> float:
        return _POOLING * (0.1 if term.leading else 1) if self.by else 0.0


class _Term:
    """One curve's columns in the regression: a centred ramp for each step, then "is unknown"."""

    def __init__(self, columns: tuple[int, ...], values: pd.Series, direction: int) -> None:
        self.columns = columns
        self.leading = bool(direction) and len(columns) == 1 and values.nunique() > 2
        x = values.to_numpy(float)
        known = x[~np.isnan(x)]
        self.knots = np.unique(known) if len(known) else np.zeros(1)
        if len(self.knots) > len(_COARSE):
            self.knots = np.unique(np.quantile(known, _FINE if self.leading else _COARSE))
        ramps = ((x[:, None] - self.knots[:-1]) / np.diff(self.knots)).clip(0, 1)
        self.means = np.nansum(ramps, axis=0) / max(len(known), 1)
        self.basis = np.column_stack([np.nan_to_num(ramps - self.means), np.isnan(x)])
        self.width = len(self.knots)
        self.signs = np.append(np.full(self.width - 1, direction), 0)

    def curve(self, coefficients: np.ndarray) -> Curve:
        steps, if_unknown = coefficients[:, :-1], coefficients[:, -1]
        heights = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0))) - (steps @ self.means)[:, None]
        return Curve(self.columns, self.knots, heights, if_unknown)
