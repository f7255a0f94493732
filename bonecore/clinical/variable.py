"""What BoneCore knows about one variable, and its form as a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

Value = float | str | None


@dataclass(frozen=True)
class Unit:
    """Another unit for a variable: an amount in it, times `factor`, is in the variable's own."""

    name: str
    factor: float


@dataclass(frozen=True)
class Variable:
    """A column of patients. Numbers are floats, yes/no is 1.0 or 0.0, a category is its level.

    Unknown is NaN in a table and None elsewhere, and never means "no".
    """

    name: str
    label: str
    kind: Literal["number", "yes_no", "category"] = "number"
    unit: str = ""
    plausible: tuple[float, float] | None = None
    decimals: int | None = None  # None shows three significant figures
    other_units: tuple[Unit, ...] = ()  # the first is the conventional (US) one
    levels: tuple[str, ...] = ()  # bundles store a level's position: add new ones at the end
    synonyms: tuple[str, ...] = ()
    loinc: tuple[str, ...] = ()
    group: str = "Other"
    # "treatment" follows from a diagnosis, and "density" is the measurement that makes one.
    role: Literal["predictor", "treatment", "density", "descriptive"] = "predictor"
    women_only: bool = False
    help: str = ""

    def format(self, value: Value) -> str:
        """The value as a clinician reads it: "52 kg", "yes", "not entered"."""
        if value is None or pd.isna(value):
            return "not entered"
        if isinstance(value, str):
            return value
        if self.kind == "yes_no":
            return "yes" if value else "no"
        rounded = float(f"{value:.3g}") if self.decimals is None else round(value, self.decimals)
        times = "× " if self.unit.startswith("10") else ""  # as in 6.1 × 10⁹/L
        return f"{rounded:z.10g} {times}{self.unit}".strip()

    def allows(self, numbers: np.ndarray) -> np.ndarray:
        """Which encoded values are possible. Unknown is not among them."""
        if self.kind == "yes_no":
            return (numbers == 0) | (numbers == 1)
        low, high = self.plausible or (-np.inf, np.inf)
        return np.isfinite(numbers) & (low <= numbers) & (numbers <= high)

    def problem(self, value: Value) -> str | None:
        """Why the value cannot be right, or None if it can (unknown always can)."""
        if value is None or pd.isna(value):
            return None
        if self.kind == "category":
            known = value in self.levels
            return None if known else f'"{value}" is not one of: {", ".join(self.levels)}.'
        number = float(pd.to_numeric(str(value), errors="coerce"))
        if self.allows(np.array(number)):
            return None
        if self.kind == "yes_no":
            return f'"{value}" is not yes (1) or no (0).'
        if self.plausible is None or not np.isfinite(number):
            return f'"{value}" is not a number.'
        low, high = self.plausible
        unit = f" {self.unit}".rstrip()
        span = f"{low:g} to {high:g}" if low < 0 else f"{low:g}-{high:g}"
        hints = [
            f" Is it in {'inches' if u.name == 'in' else u.name}?"
            for u in self.other_units
            if low <= number * u.factor <= high
        ]
        if low <= number / 10 <= high:
            hints.append(" Is the decimal point missing?")
        return f"{number:g}{unit} is outside {span}{unit}.{''.join(hints[:1])}"

    def decode(self, number: float) -> Value:
        """The inverse of `encode`, for one cell."""
        if np.isnan(number):
            return None
        return self.levels[int(number)] if self.kind == "category" else float(number)


def encode(patients: pd.DataFrame, variables: Sequence[Variable]) -> pd.DataFrame:
    """The table as models take it: all floats, a category as the position of its level.

    An absent column, or a cell that is not of its variable's kind, becomes NaN.
    """
    numbers = np.full((len(patients), len(variables)), np.nan)
    for position, variable in enumerate(variables):
        if variable.name in patients:
            column = patients[variable.name]
            if variable.kind == "category":
                column = column.map({level: i for i, level in enumerate(variable.levels)})
            if column.dtype != float:
                column = pd.to_numeric(column, errors="coerce").astype(float)
            numbers[:, position] = column.to_numpy()
    return pd.DataFrame(numbers, index=patients.index, columns=[v.name for v in variables])


def decode(numbers: pd.DataFrame, variables: Sequence[Variable]) -> pd.DataFrame:
    """The inverse of `encode`."""
    categories = [v for v in variables if v.kind == "category"]
    return numbers.assign(
        **{v.name: numbers[v.name].map(dict(enumerate(v.levels))) for v in categories}
    )
