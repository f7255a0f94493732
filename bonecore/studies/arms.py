"""An arm is one model on one set of inputs. A study is a list of arms on the same folds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bonecore.models.prepared import Prepared
from bonecore.models.registry import KINDS, Task
from bonecore.studies.cohort import Cohort
from bonecore.studies.columns import words
from bonecore.studies.repeats import one_row_each
from bonecore.validation.discrimination import auc
from bonecore.validation.engine import Dataset, Protocol, cross_validate
from bonecore.validation.results import Interval


@dataclass(frozen=True)
class Arm:
    kind: str
    inputs: tuple[str, ...]
    protocol: Protocol
    variant: str = field(default="", compare=False)  # what sets it apart from others of its kind
    imputer: str = "mean"
    sampler: str = "none"
    selectors: tuple[Any, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # for `set_params`
    last_against_rest: bool = False
    without_subgroup: bool = False
    effort: float = field(default=1.0, compare=False)  # its time, over that of the plain kind

    @property
    def key(self) -> str:
        return "-".join([self.kind, *words(self.variant).split()])

    @property
    def label(self) -> str:
        return KINDS[self.kind].label + (f", {self.variant}" if self.variant else "")

    def once(self) -> Arm:
        """On the first repeat's folds alone, for a comparison on the side."""
        return replace(self, protocol=replace(self.protocol, repeats=1))

    def seconds_a_fit(self, cohort: Cohort) -> float:
        fixed, growing = KINDS[self.kind].seconds
        rows = len(cohort.y) * (2 if "smote" in self.sampler else 1)
        seconds = fixed + growing * rows / 1000 * (len(self.inputs) / 25) ** 0.7
        gaps = cohort.encoded[list(self.inputs)].isna().any().sum()
        filling = gaps * (0.015 + len(cohort.y) / 100_000) * (self.imputer == "random-forest")
        return seconds * self.effort * (1.5 if len(cohort.outcome.classes) > 2 else 1) + filling

    def estimator(self, cohort: Cohort) -> Any:
        task = Task(
            seed=self.protocol.seed,
            required=tuple(name for name in cohort.required if name in self.inputs),
            bone_status=cohort.outcome.is_bone_status,
            t_score=cohort.t_score is not None and not self.last_against_rest,
            ordered=cohort.outcome.ordered,
        )
        kind = KINDS[self.kind]
        estimator = kind.estimator(task).set_params(**self.options)
        if not kind.prepares_itself:
            estimator.set_params(imputer=self.imputer, sampler=self.sampler)
        levels = {name: len(cohort.by_name[name].levels) for name in self.inputs}
        nominal = {name: count for name, count in levels.items() if count > 2}
        if not nominal and not self.selectors:
            return estimator
        return Prepared(estimator, nominal=nominal, selectors=self.selectors)

    def dataset(self, cohort: Cohort) -> Dataset:
        rows = self._rows(cohort)
        y, classes, patient = cohort.y[rows], cohort.outcome.classes, cohort.patient[rows]
        if self.last_against_rest:
            y, classes = (y == len(classes) - 1).astype(int), ("the rest", classes[-1])
        return Dataset(
            cohort.encoded.loc[rows, list(self.inputs)].copy(),
            y,
            classes,
            None if cohort.t_score is None else cohort.t_score[rows],
            patient if len(cohort.counted) < len(cohort.y) else None,
        )

    def run(
        self, cohort: Cohort, fold_done: Callable[[], None] = lambda: None, jobs: int = 1
    ) -> Run:
        data = self.dataset(cohort)
        result = cross_validate(
            self.estimator(cohort),
            data,
            self.protocol,
            keep=_trace,
            progress=lambda *_: fold_done(),
            jobs=jobs,
        )
        counted = one_row_each(cohort.patient[self._rows(cohort)], self.protocol.seed)
        traces = tuple(fold.fitted for fold in result.folds)
        return Run(data.y[counted], result.probabilities[:, counted], result.probabilities, traces)

    def _rows(self, cohort: Cohort) -> np.ndarray:
        return ~(cohort.subgroup & self.without_subgroup)


@dataclass(frozen=True, eq=False)
class Trace:
    """What one fold's fit chose."""

    inputs: tuple[str, ...]
    settings: Mapping[str, Any]  # from the grid
    selectors: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Run:
    """An arm's held-out probabilities, (repeats, patients, classes)."""

    y: np.ndarray
    probabilities: np.ndarray
    every_row: np.ndarray  # the same, with all the rows of a repeated patient
    traces: tuple[Trace, ...]

    @property
    def event(self) -> np.ndarray:
        return self.y == self.probabilities.shape[-1] - 1

    @property
    def risks(self) -> np.ndarray:
        return self.probabilities[..., -1]

    @property
    def auc(self) -> Interval:
        return auc(self.event, self.risks)


def _trace(fitted: Any) -> Trace:
    settings = getattr(getattr(fitted, "estimator_", fitted), "settings_", {})
    return Trace(fitted.predictor_.inputs, settings, tuple(getattr(fitted, "selectors_", ())))
