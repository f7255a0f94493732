"""The one cross-validation engine. A protocol is data for it, never another loop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sklearn.model_selection import LeaveOneGroupOut
from threadpoolctl import threadpool_limits

from bonecore.cluster import spread
from bonecore.models.folds import Split, fitted_with_groups, rows_at, stratified_splits

Progress = Callable[[int, int], None]  # folds done, folds in all


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Any  # an encoded table, or an array of prepared images
    y: np.ndarray  # positions in `classes`
    classes: tuple[str, ...]
    t_score: np.ndarray | None = None
    groups: np.ndarray | None = None  # rows of one group never fall on both sides of a split

    def rows(self, index: np.ndarray) -> Any:
        return rows_at(self.X, index)

    def fit(self, estimator: Any, index: np.ndarray | None = None) -> Any:
        """A fresh copy of the estimator, fitted on these rows or on all."""
        index = np.arange(len(self.y)) if index is None else index
        target = self.t_score if getattr(estimator, "fits_t_score", False) else self.y
        if target is None:
            raise ValueError(f"{type(estimator).__name__} needs T-scores, and there are none.")
        groups = rows_at(self.groups, index)
        return fitted_with_groups(estimator, self.rows(index), target[index], groups)


@dataclass(frozen=True)
class Protocol:
    scheme: Literal["k-fold", "leave-group-out"] = "k-fold"
    folds: int = 5
    repeats: int = 1
    seed: int = 0

    def splits(self, data: Dataset) -> list[tuple[int, np.ndarray, np.ndarray]]:
        """(repeat, training rows, held-out rows). The same for every estimator."""
        return [
            (repeat, train, test)
            for repeat in range(self.repeats)
            for train, test in self._repeat(data, repeat)
        ]

    def _repeat(self, data: Dataset, repeat: int) -> list[Split]:
        if self.scheme == "leave-group-out":
            return list(LeaveOneGroupOut().split(data.y, data.y, data.groups))
        return stratified_splits(data.y, data.groups, self.folds, self.seed + repeat)


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    train: np.ndarray
    test: np.ndarray
    fitted: Any  # the estimator, or what `keep` took from it
    probabilities: np.ndarray


@dataclass(frozen=True, eq=False)
class OutOfFold:
    data: Dataset
    folds: tuple[Fold, ...]

    @property
    def probabilities(self) -> np.ndarray:
        """(repeats, rows, classes)"""
        return self.held_out(lambda fold: fold.probabilities)

    def held_out(self, result: Callable[[Fold], np.ndarray]) -> np.ndarray:
        """Something worked out for each fold's held-out rows, as (repeats, rows, ...)."""
        parts = [np.asarray(result(fold)) for fold in self.folds]
        shape = (self.folds[-1].repeat + 1, len(self.data.y), *parts[0].shape[1:])
        assembled = np.full(shape, np.nan)
        for fold, part in zip(self.folds, parts, strict=True):
            assembled[fold.repeat, fold.test] = part
        return assembled


def cross_validate(
    estimator: Any,
    data: Dataset,
    protocol: Protocol,
    *,
    keep: Callable[[Any], Any] | None = None,
    progress: Progress | None = None,
    jobs: int = 1,
) -> OutOfFold:
    """Fit any scikit-learn classifier on each training part, and score the rest."""
    splits = protocol.splits(data)
    calls = ((estimator, data, keep, *split) for split in splits)
    folds = []
    for fold in spread(_run_fold if jobs == 1 else _run_fold_aside, calls, n_jobs=jobs):
        folds.append(fold)
        if progress:
            progress(len(folds), len(splits))
    return OutOfFold(data, tuple(folds))


def _run_fold_aside(*call: Any) -> Fold:
    """In a process of its own, on one thread like a study, so that sums round as they do there."""
    with threadpool_limits(1):
        return _run_fold(*call)


def _run_fold(
    estimator: Any,
    data: Dataset,
    keep: Callable[[Any], Any] | None,
    repeat: int,
    train: np.ndarray,
    test: np.ndarray,
) -> Fold:
    fitted = data.fit(estimator, train)
    probabilities = np.zeros((len(test), len(data.classes)))
    probabilities[:, fitted.classes_] = fitted.predict_proba(data.rows(test))
    return Fold(repeat, train, test, keep(fitted) if keep else fitted, probabilities)
