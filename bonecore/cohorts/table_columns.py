"""A column on its way to being read. Each distinct text is read once, however many rows have it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from bonecore.clinical.variable import Value
from bonecore.cohorts.sheets import Sheet
from bonecore.cohorts.table_cells import amount, decimal_marks, is_unknown
from bonecore.cohorts.table_questions import Answers, Question


@dataclass(frozen=True, eq=False)
class Reading:
    values: pd.Series
    how: str = ""  # such as "lb, converted to kg"


@dataclass(frozen=True, eq=False)
class Column:
    header: str
    texts: list[str]  # the distinct ones
    rows: np.ndarray  # the position among them of each row's text

    def spread(self, values: Sequence[Value] | np.ndarray) -> pd.Series:
        """From a value for each distinct text to one for each row. Unknown becomes NaN."""
        if not isinstance(values, np.ndarray):
            values = [np.nan if value is None else value for value in values]
        distinct = pd.Series(values)
        return pd.Series(distinct.array.take(self.rows), dtype=distinct.dtype, copy=False)

    def held_back(self, why: str) -> Reading:
        """Text that no model can take for a value, so that nothing is scored on a guess."""
        return Reading(self.spread([None if is_unknown(t) else f"{t} ({why})" for t in self.texts]))


def column_of(cells: pd.Series) -> Column:
    """From a column of a sheet's cells."""
    rows, codes = pd.factorize(cells.array.codes)
    return Column(str(cells.name), cells.array.categories[codes].tolist(), rows)


@dataclass(frozen=True, eq=False)
class Reader:
    """What the columns of one table share: its cells, the answers, and what came of them."""

    sheet: Sheet
    answers: Answers
    asked: list[Question] = field(default_factory=list)
    values: dict[str, pd.Series] = field(default_factory=dict)  # of the variables read so far

    def column(self, header: str) -> Column:
        return column_of(self.sheet.cells[header])

    def numbers(self, name: str) -> np.ndarray:
        """A variable's values, NaN where they are text or have not been read."""
        values = self.values.get(name, np.full(len(self.sheet.cells), np.nan))
        return np.asarray(pd.to_numeric(values, errors="coerce"), float)

    def ask(self, question: Question) -> str | None:
        self.asked.append(question)
        return question.answer_in(self.answers)

    @cached_property
    def decimal_marks(self) -> set[str]:
        sample = self.sheet.cells.head(200).to_numpy().ravel()[:20_000]
        return decimal_marks(map(amount, set(sample)))
