"""The rows and columns that a study may use, and an account of what the guards did."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from bonecore.bundles.card import Labels
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable, decode
from bonecore.studies.outcome import Outcome, is_t_score

_ALWAYS_ASKED = ("age", "sex", "weight_kg")
SUBGROUPS = ("sex", "ethnicity", "rheumatoid_arthritis", "glucocorticoids")
_AGE_BANDS = {0: "49 or less", 50: "50-64", 65: "65-74", 75: "75 or more"}


@dataclass(frozen=True)
class Guard:
    kind: Literal[
        "leak", "labels", "unusable", "treatment", "repeats", "rows", "cells", "size", "model"
    ]
    message: str
    columns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Cohort:
    """Every array has a row for each row of the table that the study uses."""

    outcome: Outcome
    labels: Labels
    rows: np.ndarray  # positions in the table
    ids: tuple[str, ...]
    y: np.ndarray  # positions in `outcome.classes`
    t_score: np.ndarray | None
    patient: np.ndarray  # equal for the rows of one patient
    counted: np.ndarray  # the positions that figures come from: one for each patient
    subgroup: np.ndarray  # the rows that the `without` setting picks out
    variables: tuple[Variable, ...]  # inputs or not
    numbers: np.ndarray  # encoded, (rows, variables)
    inputs: tuple[str, ...]
    treatments: tuple[str, ...]  # flagged; among the inputs only if they were kept
    guards: tuple[Guard, ...]

    @cached_property
    def encoded(self) -> pd.DataFrame:
        return pd.DataFrame(self.numbers, columns=[variable.name for variable in self.variables])

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows as `read_table` gives them, with the outcome's class by name."""
        table = decode(self.encoded, self.variables)
        column = self.outcome.column
        status = "bone_status" if column in table and is_t_score(table, column) else column
        table.insert(0, "id", list(self.ids))
        return table.assign(**{status: np.take(self.outcome.classes, self.y)})

    @property
    def required(self) -> tuple[str, ...]:
        """The inputs without which a saved model gives no answer."""
        asked = (name for name in _ALWAYS_ASKED if name in self.inputs)
        return tuple(name for name in asked if self.encoded[name].notna().all())

    @property
    def event(self) -> np.ndarray:
        """For the counted rows."""
        return self.y[self.counted] == len(self.outcome.classes) - 1

    @cached_property
    def by_name(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.variables}

    def with_guards(self, *guards: Guard) -> Cohort:
        return replace(self, guards=(*self.guards, *guards))


def subgroups(numbers: pd.DataFrame) -> pd.DataFrame:
    """Each row's level in those of the usual subgroups that the table has, under their labels."""
    found = {}
    if "age" in numbers:
        bands = pd.cut(numbers["age"], [*_AGE_BANDS, np.inf], right=False, labels=False)
        found["Age"] = bands.map(dict(enumerate(_AGE_BANDS.values())))
    for variable in (CATALOGUE[name] for name in SUBGROUPS if name in numbers):
        levels = dict(enumerate(variable.levels or ("no", "yes")))
        found[variable.label] = numbers[variable.name].map(levels)
    return pd.DataFrame({label: level for label, level in found.items() if level.nunique() > 1})
