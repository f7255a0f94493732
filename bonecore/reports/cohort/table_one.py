"""A paper's "Table 1": each variable by state, with its test and how often it is missing."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from bonecore.bundles.card import Table
from bonecore.charts.chart import sentence
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable
from bonecore.clinical.wording import p_value
from bonecore.explain.cohort import Cohort, OneOf, levels_of
from bonecore.validation.differences import (
    Difference,
    compare_counts,
    compare_numbers,
    looks_normal,
)

FEWEST = 5  # a summary of fewer values would be little more than those patients' own
_TOO_FEW = f"n < {FEWEST}"
_NOTE = (
    "Mean (SD) where Lilliefors' test finds every state normal, otherwise median (quartiles); "
    "counts with their share of the known values. What applies only to women is counted among "
    "them. P-values are not adjusted for the number of variables."
)


def table_one(cohort: Cohort) -> Table:
    """By measured state or, where nobody has one, by the model's likeliest."""
    states, by, note = cohort.measured, "measured", ""
    if states.isna().all():
        states, by = pd.Series(cohort.likeliest, states.index), "likeliest"
        note += " The model chose these states from its inputs, so those differ by construction."
    elif unmeasured := states.isna().sum():
        note += f" Left out, with no measured state: {unmeasured:,}."
    title = f"Table 1. Patients by {by} state"
    return by_state(cohort.variables, cohort.numbers, states, cohort.classes, title, note)


def by_state(
    variables: Mapping[str, Variable],
    numbers: pd.DataFrame,
    states: pd.Series,
    classes: Sequence[str],
    title: str,
    note: str,
) -> Table:
    """`states` holds each row's position in `classes`, or NaN."""
    members = [(states == code).to_numpy() for code in range(len(classes))]
    members.insert(0, states.notna().to_numpy())
    names = ["all", *classes]
    heads = [f"{sentence(name)} (n = {m.sum():,})" for name, m in zip(names, members, strict=True)]
    men = OneOf(CATALOGUE["sex"], ("male",)).keeps(numbers.reindex(columns=["sex"])["sex"])
    rows: list[tuple[str, ...]] = []
    for name, variable in variables.items():
        values = numbers[name].to_numpy()
        if set(variable.levels) != set(classes):
            applies = ~men.to_numpy() if variable.women_only else True
            rows += _rows(variable, [values[member & applies] for member in members])
    columns = ("Variable", *heads, "P", "Test", "Missing")
    return Table(title, _NOTE + note, columns, tuple(rows))


def _rows(variable: Variable, columns: Sequence[np.ndarray]) -> Iterator[tuple[str, ...]]:
    known = [values[~np.isnan(values)] for values in columns]
    absent = len(columns[0]) - len(known[0])
    missing = f"{absent:,} ({absent / len(columns[0]):.0%})" if absent else "0"
    if variable.kind == "number":
        groups = [values for values in known[1:] if len(values)]
        normal = looks_normal(groups)
        name = f"{variable.label}, {variable.unit}" if variable.unit else variable.label
        cells = (_summary(variable, values, normal) for values in known)
        yield (name, *cells, *_test(compare_numbers(groups, normal=normal)), missing)
        return
    levels = levels_of(variable)
    counts = np.column_stack([np.bincount(v.astype(int), minlength=len(levels)) for v in known])
    tail = (*_test(compare_counts(counts[:, 1:])), missing)
    for code in [1] if variable.kind == "yes_no" else range(len(levels)):
        name = variable.label + ("" if variable.kind == "yes_no" else f": {levels[code]}")
        yield (name, *map(_share, counts[code], counts.sum(axis=0), strict=True), *tail)
        tail = ("", "", "")


def _summary(variable: Variable, values: np.ndarray, normal: bool) -> str:
    if len(values) < FEWEST:
        return _TOO_FEW
    form = ".3g" if variable.decimals is None else f".{variable.decimals}f"
    if normal:
        form = ".1f" if variable.decimals == 0 else form
        return f"{values.mean():{form}} ({values.std(ddof=1):{form}})"
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    return f"{middle:{form}} ({low:{form}} to {high:{form}})"


def _share(count: int, of: int) -> str:
    return f"{count:,} ({count / of:.1%})" if of >= FEWEST else _TOO_FEW


def _test(difference: Difference | None) -> tuple[str, str]:
    return (p_value(difference.p), difference.test) if difference else ("", "")
