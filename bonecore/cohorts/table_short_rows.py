"""Whether a row with too few cells lacks only empty ones at its end."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from bonecore.clinical.variable import Unit, Variable
from bonecore.cohorts.sheets import Sheet
from bonecore.cohorts.table_cells import amount, is_unknown
from bonecore.cohorts.table_columns import column_of
from bonecore.cohorts.table_headers import Heading, heading, unit_named, units_of
from bonecore.cohorts.table_levels import code_of, vocabulary

_SAMPLE = 1000  # rows


def with_short_rows(sheet: Sheet, own: Sequence[Variable]) -> Sheet:
    """The sheet, with those short rows no longer misaligned that can be read in one way only."""
    if not sheet.short:
        return sheet
    short = sheet.cells.loc[sheet.short]
    whole = sheet.cells.drop(index=list(sheet.misaligned)).head(_SAMPLE)
    readable = np.ones(len(short), bool)
    # Had a cell been left out anywhere, the last one would belong in a later column.
    last = np.full(len(short), "", object)
    movable = np.zeros(len(short), bool)
    for header in short:
        fits = _test_of_fit(heading(header, own), set(column_of(whole[header]).texts))
        cells = column_of(short[header])
        readable &= np.array(list(map(fits, cells.texts)))[cells.rows]
        if not sheet.drops_empty_ends:
            texts = np.array(cells.texts, object)[cells.rows]
            ended = texts == ""
            fitting = set(filter(fits, set(last[ended])))
            movable = ended & (movable | [text in fitting and text != "" for text in last])
            last = np.where(ended, last, texts)
    read = set(short.index[readable & ~movable])
    return replace(
        sheet, misaligned={n: why for n, why in sheet.misaligned.items() if n not in read}
    )


def _test_of_fit(found: Heading | None, seen: set[str]) -> Callable[[str], bool]:
    """What a column can hold: by its variable, or else by whether it has numbers or words."""
    kinds = {_is_number(text) for text in seen if not is_unknown(text)} or {True, False}
    words = vocabulary(found.variable) if found else {}

    def fits(text: str) -> bool:
        if text in seen or is_unknown(text):
            return True
        if words:  # a digit may be a code
            return code_of(text) in words or (len(text) == 1 and text.isdigit())
        if found and found.variable.plausible:
            return _is_plausible(text, found)
        return _is_number(text) in kinds

    return fits


def _is_number(text: str) -> bool:
    return bool((found := amount(text)) and not found.unit)


def _is_plausible(text: str, found: Heading) -> bool:
    value, variable = amount(text), found.variable
    if value is None:
        return False
    named = unit_named(value.unit, variable) if value.unit else found.unit
    if value.unit and not named:
        return False
    units = (named,) if named else units_of(variable) or (Unit("", 1.0),)
    numbers = np.outer([value.with_mark(mark) for mark in ".,"], [unit.factor for unit in units])
    return bool(variable.allows(numbers).any())
