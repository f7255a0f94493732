"""A table of patients with one model's answers, and the filters that narrow it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bonecore.clinical.variable import Variable
from bonecore.explain.explanation import Explanations, target_column
from bonecore.explain.flows import Flows
from bonecore.models.fitted.predictor import with_pairs

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Between:
    """Both ends are included, and an unknown value is not."""

    variable: Variable
    low: float = -np.inf
    high: float = np.inf

    def keeps(self, numbers: pd.Series) -> pd.Series:
        return numbers.between(self.low, self.high)

    def __str__(self) -> str:
        if np.isinf(self.low):
            span = f"up to {self.high:g}"
        else:
            span = f"from {self.low:g}" if np.isinf(self.high) else f"{self.low:g} to {self.high:g}"
        return f"{self.variable.label} {span} {self.variable.unit}".strip()


@dataclass(frozen=True)
class OneOf:
    variable: Variable
    levels: tuple[str, ...]  # of `levels_of(variable)`, or `UNKNOWN`

    def keeps(self, numbers: pd.Series) -> pd.Series:
        codes = [i for i, level in enumerate(levels_of(self.variable)) if level in self.levels]
        return numbers.isin(codes) | (numbers.isna() & (UNKNOWN in self.levels))

    def __str__(self) -> str:
        return f"{self.variable.label}: {' or '.join(self.levels)}"


Filter = Between | OneOf


@dataclass(frozen=True, eq=False)
class Cohort:
    """The patients whom a model could score. Their labels are their positions in the source."""

    variables: Mapping[str, Variable]  # every column that has a value, used by the model or not
    numbers: pd.DataFrame  # encoded
    ids: pd.Series
    probabilities: pd.DataFrame  # a column for each class
    measured: pd.Series  # the position of the measured class, or NaN
    explanations: Explanations  # of everyone or of a random sample, in random order

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.explanations.classes

    @property
    def risk(self) -> pd.Series:
        return self.probabilities.iloc[:, -1]

    @property
    def likeliest(self) -> np.ndarray:
        return self.probabilities.to_numpy().argmax(axis=1)

    @cached_property
    def flows(self) -> Flows:
        return Flows.of(self.explanations)

    def filtered(self, filters: Sequence[Filter]) -> Self:
        if not filters:
            return self
        return self.where(np.all([f.keeps(self.numbers[f.variable.name]) for f in filters], axis=0))

    def where(self, keep: np.ndarray) -> Self:
        numbers = self.numbers[keep]
        return replace(
            self,
            numbers=numbers,
            ids=self.ids[keep],
            probabilities=self.probabilities[keep],
            measured=self.measured[keep],
            explanations=only(self.explanations, numbers.index),
        )

    def explained_for(self, rows: pd.Index) -> Self:
        return replace(self, explanations=only(self.explanations, rows))

    def measured_as(self, other: Cohort) -> Self:
        return replace(self, measured=other.measured.reindex(self.measured.index))

    def chance(self, target: str) -> pd.Series:
        """Of a class, or of a pair's first class given that it is one of the two."""
        if target in self.classes:
            return self.probabilities[target]
        outputs = with_pairs(self.probabilities.to_numpy())
        column = target_column(self.classes, self.explanations.pairs, target)
        return pd.Series(outputs[:, column], self.probabilities.index)

    def event(self, target: str) -> pd.Series:
        """Whether that was measured: 1, 0, or NaN for the unmeasured and those outside a pair."""
        names = [target] if target in self.classes else target.split(" vs ")
        codes = [self.classes.index(name) for name in names]
        counted = self.measured.isin(codes) if len(codes) == 2 else self.measured.notna()
        return self.measured.eq(codes[0]).astype(float).where(counted)

    def importance(self, targets: Sequence[str]) -> pd.DataFrame:
        return labelled(self.flows.widths(targets), self.explanations.variables)

    def halves(self, name: str) -> tuple[Filter, ...]:
        """Yes and no, the commonest level and the rest, or either side of the median."""
        variable, known = self.variables[name], self.numbers[name].dropna()
        if known.nunique() < 2:
            return ()
        if variable.kind == "number":
            middle = min(known.median(), known[known < known.max()].max())
            lower, upper = known[known <= middle], known[known > middle]
            return Between(variable, high=lower.max()), Between(variable, low=upper.min())
        present = [levels_of(variable)[int(code)] for code in known.value_counts().index]
        if variable.kind == "yes_no":
            present = ["yes", "no"]
        return OneOf(variable, (present[0],)), OneOf(variable, tuple(present[1:]))


def levels_of(variable: Variable) -> tuple[str, ...]:
    return ("no", "yes") if variable.kind == "yes_no" else variable.levels


def only(explanations: Explanations, rows: pd.Index) -> Explanations:
    """Those of the labelled rows that were explained, in the order that they had."""
    keep = explanations.values.index.isin(rows)
    if keep.all():
        return explanations
    return replace(
        explanations,
        values=explanations.values[keep],
        base=explanations.base[keep],
        effects=explanations.effects[keep],
    )


def labelled(table: pd.DataFrame, variables: Sequence[Variable]) -> pd.DataFrame:
    """A table with a row for each variable, under clinical names."""
    return table.rename(index={variable.name: variable.label for variable in variables})
