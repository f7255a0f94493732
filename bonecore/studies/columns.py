"""A table's columns as variables, whether or not the catalogue knows them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable, encode
from bonecore.cohorts.table_cells import is_unknown
from bonecore.cohorts.table_headers import heading, squash
from bonecore.cohorts.table_levels import code_of, vocabulary
from bonecore.errors import InputError
from bonecore.imaging.radiomics.names import FEATURES, describe_feature

MOST_LEVELS = 12
YES_NO = vocabulary(Variable("", "", "yes_no"))
_MOSTLY = 0.8
_MOST_NAMED = 8
_RADIOMIC = re.compile(r".+_(firstorder|glcm|glrlm|glszm|gldm|ngtdm|shape(2D)?)_\w+")
_TREATMENT = re.compile(
    r"treat|therapy|supplement|bonemed|osteoporosis(drug|med)|bisphos|dronate|dronic|fosamax|"
    r"denosumab|prolia|paratide|romosozumab|raloxifene|calcitonin|antiresorp"
)
_DENSITY = re.compile(r"\b([tz] ?scores?|a?bmd|bmc|de?xa|bone density|tbs|bqi|bua|sos)\b")


@dataclass(frozen=True, eq=False)
class Columns:
    variables: dict[str, Variable]
    numbers: pd.DataFrame  # encoded
    unreadable: dict[str, tuple[int, str]]  # how many cells became unknown, and the first's fault


def read_columns(table: pd.DataFrame) -> Columns:
    variables, numbers, unreadable = {}, {}, {}
    for name in table:
        if not (found := described(name, table[name])):
            continue
        variable, values = found
        plain = values.dtype == float and variable.kind != "category"
        encoded = values if plain else encode(values.to_frame(name), [variable])[name]
        column = encoded.to_numpy(copy=True)
        if len(wrong := faulty(variable, values, column)):
            row, cell = table.index[wrong[0]] + 1, values.iloc[wrong[0]]
            unreadable[name] = len(wrong), f"Patient row {row}: {variable.problem(cell)}"
            column[wrong] = np.nan
        variables[name], numbers[name] = variable, column
    return Columns(variables, pd.DataFrame(numbers, table.index), unreadable)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f'"{name}"' for name in names[:_MOST_NAMED]) + more


def column_named(table: pd.DataFrame, name: str, option: str) -> str:
    """The column that a user means, by its header in the file or its name in the catalogue."""
    if name in table:
        return name
    alike = [column for column in table if squash(column) == squash(name)]
    if len(alike) == 1:
        return alike[0]
    if (found := heading(name)) and found.variable.name in table:
        return found.variable.name
    close = get_close_matches(name, list(table), 1, 0.5)
    hint = f'Did you mean "{close[0]}"?' if close else f"It has: {', '.join(table.columns[:20])}."
    raise InputError(f'{option}: the table has no column "{name}". {hint}')


def words(header: str) -> str:
    """Such as "patient id" for `PatientID`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def is_radiomic(name: str) -> bool:
    return bool(_RADIOMIC.fullmatch(name))


def spellings(column: pd.Series) -> pd.Series:
    """Each cell as text, with variants such as "Yes", "yes " and "Y" made one. Unknown is NaN."""
    commonest: dict[str, str] = {}
    spelled = {}
    for cell in column.value_counts().index:
        text = f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
        if not is_unknown(text):
            spelled[cell] = commonest.setdefault(code_of(text), text)
    if all(key in YES_NO for key in commonest):
        spelled = {cell: YES_NO[code_of(text)] for cell, text in spelled.items()}
    return column.map(spelled).astype(str)


def described(name: str, column: pd.Series) -> tuple[Variable, pd.Series] | None:
    """The variable and its values; None for free text, dates and the like."""
    if name in CATALOGUE:
        return CATALOGUE[name], column
    if is_radiomic(name):
        return Variable(name, describe_feature(name) if name in FEATURES else name), column
    if not (pd.api.types.is_numeric_dtype(column) or pd.api.types.is_string_dtype(column.dtype)):
        return None
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if numbers.count() >= _MOSTLY * column.count() and not numbers.dropna().isin((0, 1)).all():
        whole = (numbers.dropna() % 1 == 0).all()
        return Variable(name, name, decimals=0 if whole else None, **_role(name)), column
    texts = spellings(column)
    answers = texts.map(lambda text: YES_NO.get(code_of(text)), na_action="ignore")
    if answers.count() >= 0.98 * texts.count():
        values = answers.map({"yes": 1.0, "no": 0.0}).astype(object)
        return Variable(name, name, "yes_no", **_role(name)), values.fillna(texts)
    levels = tuple(sorted(texts.dropna().unique()))
    if len(levels) > MOST_LEVELS:
        return None
    return Variable(name, name, "category", levels=levels, **_role(name)), texts


def faulty(variable: Variable, values: pd.Series, numbers: np.ndarray) -> np.ndarray:
    """The positions of cells that hold something, but nothing that the variable can be."""
    return np.flatnonzero(values.notna().to_numpy() & ~variable.allows(numbers))


def _role(header: str) -> dict:
    if _DENSITY.search(words(header)):
        return {"role": "density"}
    return {"role": "treatment"} if _TREATMENT.search(squash(header)) else {}
