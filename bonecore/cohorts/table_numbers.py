"""A column of numbers: its decimal mark and its unit."""

import re

import numpy as np
import pandas as pd

from bonecore.clinical.variable import Unit, Variable
from bonecore.cohorts.sheet_files import THOUSAND_OR_NOT
from bonecore.cohorts.table_cells import Amount, amount, decimal_marks, is_unknown
from bonecore.cohorts.table_columns import Column, Reader, Reading
from bonecore.cohorts.table_headers import Heading, unit_named, units_of
from bonecore.cohorts.table_questions import Question
from bonecore.cohorts.table_weights import mixes_pounds

# Where nearly all of a clinic's adults lie, for telling the unit of a column that names none.
# Other variables' plausible ranges are narrow enough. Weight has no top short of the plausible
# one, so that heavy patients are asked about and never taken to be in pounds.
_USUAL = {
    "weight_kg": (35, 300),
    "weight_at_25_kg": (35, 300),
    "calcium_mmol_l": (1.7, 3.4),
    "uric_acid_umol_l": (90, 900),
    "hdl_mmol_l": (0.4, 4),
    "glucose_mmol_l": (2.5, 30),
    "hemoglobin_g_l": (65, 185),
}
_MARKS = {"point": ".", "comma": ","}
_PLAIN = re.compile(r"(?:-?\d+(?:\.\d+)?(?:[eE][-+]?\d\d?)?\n|\n)*+", re.ASCII)
_LEADING_ZERO = re.compile(r"^0\d", re.MULTILINE)


def read_numbers(reader: Reader, column: Column, heading: Heading) -> Reading:
    variable = heading.variable
    factors = np.full(len(column.texts), np.nan)  # of the units typed beside numbers
    if _are_plain(column.texts):
        numbers = np.array([text or "nan" for text in column.texts], dtype=float)
    else:
        amounts = [_amount_of(text, variable) for text in column.texts]
        mark = _decimal_mark(reader, column, amounts, variable)
        if mark is None:
            return column.held_back("decimal or thousands?")
        numbers = np.array([found.with_mark(mark) if found else np.nan for found in amounts])
        for position, found in enumerate(amounts):
            if found and found.unit and (typed := unit_named(found.unit, variable)):
                factors[position] = typed.factor

    bare = np.isnan(factors)
    unit = _unit(reader, column.header, heading, np.where(bare, numbers, np.nan)[column.rows])
    if unit is None:
        return column.held_back(f"{' or '.join(u.name for u in units_of(variable))}?")
    values = numbers * np.where(bare, unit.factor, factors)
    if unread := [i for i in np.flatnonzero(np.isnan(values)) if not is_unknown(column.texts[i])]:
        values = values.astype(object)
        values[unread] = [column.texts[i] for i in unread]

    how = unit.name if unit.factor == 1 else f"{unit.name}, converted to {variable.unit}"
    how = how if bare.all() else f"the unit in each cell, as {variable.unit}"
    return Reading(column.spread(values), how)


def read_undescribed(reader: Reader, column: Column) -> pd.Series:
    """Numbers if all its cells are, or else text. Codes such as 007 are text."""
    amounts = (amount(text) for text in column.texts if not is_unknown(text))
    numeric = _are_plain(column.texts) or all(found and not found.unit for found in amounts)
    if numeric and not _LEADING_ZERO.search("\n".join(column.texts)):
        return read_numbers(reader, column, Heading(Variable(column.header, column.header))).values
    return column.spread([None if is_unknown(text) else text for text in column.texts])


def _are_plain(texts: list[str]) -> bool:
    """Most columns hold only such as 52.5, and NumPy can read them all at once."""
    lines = "\n".join(texts) + "\n"
    if lines.count("\n") != len(texts) or not _PLAIN.fullmatch(lines):
        return False
    return "." not in lines or any("." in t and not THOUSAND_OR_NOT.fullmatch(t) for t in texts)


def _amount_of(text: str, variable: Variable) -> Amount | None:
    found = amount(text)
    if found is None or (found.unit and not unit_named(found.unit, variable)):
        return None
    # An assay's limit is near the true value. An age of "<50" is not.
    return None if found.is_limit and variable.group not in ("Laboratory", "Other") else found


def _decimal_mark(
    reader: Reader, column: Column, amounts: list[Amount | None], variable: Variable
) -> str | None:
    """What settles 1.234: the column's other numbers, the table's, or else the user."""
    doubts = [t for t, found in zip(column.texts, amounts, strict=True) if found and found.in_doubt]
    if not doubts:
        return "."
    marks = decimal_marks(amounts) or reader.decimal_marks
    if not marks and reader.sheet.separator == "," and not any("," in text for text in doubts):
        marks = {"."}  # where commas are decimal marks, they do not separate cells
    if len(marks) == 1 and "decimal" not in reader.answers:
        return min(marks)
    text = f'"{column.header}" holds {doubts[0]}. Is the table\'s decimal mark a point or a comma?'
    return _MARKS.get(reader.ask(Question("decimal", text, (*_MARKS,), variable.name)) or "")


def _unit(reader: Reader, header: str, heading: Heading, numbers: np.ndarray) -> Unit | None:
    variable, key = heading.variable, f"{heading.variable.name}.unit"
    units = units_of(variable) or (Unit("", 1.0),)
    mixed = not heading.unit and mixes_pounds(variable.name, numbers, reader.numbers("height_cm"))
    numbers = numbers[np.isfinite(numbers)]
    evident = heading.unit or (
        _evident_unit(numbers, variable)
        if len(numbers) and any(unit.factor != 1 for unit in units)
        else units[0]
    )
    if evident and not mixed and key not in reader.answers:
        return evident
    names = tuple(unit.name for unit in units)
    doubt = ""
    if mixed:
        doubt = (
            f" seems to mix kg and lb, from {numbers.min():g} to {numbers.max():g}. If so, "
            f'write the unit in each cell, as in "{numbers.max():g} lb". If it has one unit'
        )
    elif not evident:
        middle = np.sort(numbers)[len(numbers) // 2]
        doubt = f" names no unit, and values such as {middle:g} do not settle it"
    text = f'"{header}"{doubt}: is it in {" or ".join(names)}?'
    answer = reader.ask(Question(key, text, names, variable.name))
    return units[names.index(answer)] if answer else None


def _evident_unit(numbers: np.ndarray, variable: Variable) -> Unit | None:
    """The unit in which nearly all the values are usual, if many are unusual in every other."""
    low, high = _USUAL.get(variable.name) or variable.plausible or (-np.inf, np.inf)
    units = list({unit.factor: unit for unit in reversed(units_of(variable))}.values())
    converted = np.outer([unit.factor for unit in units], numbers)
    usual = (low <= converted) & (converted <= high)
    usual = usual[:, usual.any(axis=0)]  # a typing error says nothing either way
    if usual.shape[1] < len(numbers) / 2:
        return None
    shares = usual.mean(axis=1)
    second, best = np.sort(shares)[-2:]
    return units[shares.argmax()] if best >= 0.9 and second <= 2 / 3 else None
