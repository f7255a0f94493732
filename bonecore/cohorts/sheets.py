"""The table within a file: its header, its patients' rows, and what lies around them."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from bonecore.cohorts.sheet_files import Source, read_grids
from bonecore.cohorts.table_cells import is_unknown
from bonecore.cohorts.table_grid import Grid
from bonecore.cohorts.table_headers import heading, unit_named
from bonecore.cohorts.table_questions import Answers, OpenQuestions, Question
from bonecore.errors import InputError

_HEADER_WITHIN = 50  # rows that are not empty
_SAMPLE = 1000  # rows
_NUMBER = re.compile(r"[-+−(<>]?[\d.,\s]*\d[\d.,\s]*(e[-+]?\d+)?[-%)]?", re.IGNORECASE)
_REMARK = re.compile(r"^[#*`(]|:|(\S+\s+){3}")
_SUMMARY = re.compile(
    r"(grand total|(sub-?)?totals?|sum|count|mean|average|avg|median|sd|std|st\.? ?dev"
    r"|m(in|ax)(imum)?|summe|gesamt|mittelwert|moyenne)( patients| rows| ?\(.*\)| ± sd)?[:.]?",
    re.IGNORECASE,
)

Rows = np.ndarray  # their numbers in the file, in order


@dataclass(frozen=True)
class SkippedRow:
    row: int
    reason: str
    text: str


@dataclass(frozen=True, eq=False)
class Sheet:
    cells: pd.DataFrame  # categorical text, indexed by each row's number in the file
    skipped: tuple[SkippedRow, ...]  # empty rows are not listed
    misaligned: dict[int, str]  # rows whose cells may lie under the wrong headers, and why
    separator: str
    short: list[int]  # those of them that have too few cells
    drops_empty_ends: bool  # the file marks empty cells within its rows, but never at their ends


def read_sheet(source: Source, *, answers: Answers | None = None) -> pd.DataFrame:
    """The cells under the header, as text ("" where empty), indexed by row number in the file."""
    sheet = find_sheet(source, answers or {})
    if sheet.misaligned:
        raise InputError(next(iter(sheet.misaligned.values())))
    return sheet.cells.astype(object)


def find_sheet(source: Source, answers: Answers) -> Sheet:
    grid = _worksheet(read_grids(source, answers.get("encoding")), answers)
    rows = grid.filled()
    top = max(rows[:_HEADER_WITHIN].tolist(), key=lambda number: _as_header(grid.row(number)))
    _check_one_table(grid, rows, top)
    written = grid.row(top)
    if not any(map(heading, written)) and any(map(_NUMBER.fullmatch, written)):
        raise InputError(
            "The table has no header. Its first row should name the columns, such as "
            "id, age, sex, weight_kg."
        )
    reasons = dict.fromkeys(rows[rows < top].tolist(), "above the header")
    headers, rows = _with_units(grid, written, rows[rows > top])
    reasons |= _not_patients(grid, top, rows)
    rows = rows[~np.isin(rows, list(reasons))]
    if not len(rows):
        raise InputError("The table has a header but no rows under it.")

    misaligned = _misaligned(grid, rows, len(headers))
    short = [n for n in misaligned if grid.lengths[n] < len(headers)]
    return Sheet(
        cells=_cells(grid, rows, headers, top),
        skipped=tuple(_skip(n, grid.row(n), reasons[n]) for n in sorted(reasons)),
        misaligned=misaligned,
        separator=grid.separator,
        short=short,
        drops_empty_ends=len(short) > 1 and _drops_empty_ends(grid, rows),
    )


def _cells(grid: Grid, rows: Rows, headers: list[str], top: int) -> pd.DataFrame:
    codes = grid.codes[rows, : len(headers)].T
    kept = [i for i, header in enumerate(headers) if header or codes[i].any()]
    # Where a header's cell is merged with the one above it, the text is in the upper one.
    upper = dict(enumerate(grid.row(top - 1)))
    names = _distinct([headers[i] or upper.get(i) or f"Column {i + 1}" for i in kept])
    texts = pd.CategoricalDtype(pd.Index(grid.texts, dtype=object))
    columns = (pd.Categorical.from_codes(codes[i].copy(), dtype=texts) for i in kept)
    return pd.DataFrame(dict(zip(names, columns, strict=True)), rows, copy=False)


def _worksheet(grids: list[Grid], answers: Answers) -> Grid:
    """Notes and code lists often have sheets of their own, beside the one of patients."""
    filled = {grid.name: grid for grid in grids if len(grid.texts) > 1}
    if not filled:
        raise InputError("The file is empty.")
    if len(filled) == 1:
        return filled.popitem()[1]
    question = Question("sheet", "Which of the workbook's sheets holds the patients?", (*filled,))
    if answer := question.answer_in(answers):
        return filled[answer]
    scores = {
        name: max(_as_header(grid.row(n)) for n in grid.filled()[:_HEADER_WITHIN])
        for name, grid in filled.items()
    }
    tables = [name for name, (known, _) in scores.items() if known]
    tables = tables or [name for name, (_, words) in scores.items() if words > 1]
    if len(tables) != 1:
        raise OpenQuestions([question])
    return filled[tables[0]]


def _as_header(row: list[str]) -> tuple[int, int]:
    """How much a row looks like a header: the variables it names, then its words."""
    words = {cell for cell in row if cell and not _NUMBER.fullmatch(cell)}
    known = len({found.variable.name for found in map(heading, words) if found})
    # A patient's row can hold "RA" and "NA" too, but among numbers.
    return known if known >= (3 if any(map(_NUMBER.fullmatch, row)) else 2) else 0, len(words)


def _check_one_table(grid: Grid, rows: Rows, top: int) -> None:
    """Under a second header, the same column may hold another variable, or another unit."""
    meaning = cache(heading)

    def names(row: list[str]) -> set[str]:
        return {found.variable.name for found in map(meaning, row) if found}

    header = grid.row(top)
    named = names(header)
    has_figures = grid.rows_with(lambda text: text[:1].isdigit())
    for number in rows[~has_figures[rows]].tolist():
        if len(names(row := grid.row(number)) & named) < 3 or row == header:
            continue
        first, second = sorted((number, top))
        if has_figures[first + 1 : second].any():
            raise InputError(
                f"Rows {first} and {second} are both headers, and they differ. "
                "Give each table a file or a sheet of its own, or put all rows under one header."
            )


def _with_units(grid: Grid, headers: list[str], rows: Rows) -> tuple[list[str], Rows]:
    """Move a row of units, if one comes first, up into the headers."""
    headers = [" ".join(header.split()) for header in headers]
    row = grid.row(rows[0]) if len(rows) else []
    units = dict(enumerate(cell.strip("()[]") for cell in row))
    is_unit = (
        (found := heading(header)) and unit_named(units.get(i, ""), found.variable)
        for i, header in enumerate(headers)
    )
    if any(map(_NUMBER.fullmatch, row)) or not any(is_unit):
        return headers, rows
    return [f"{h} ({units[i]})" if units.get(i) else h for i, h in enumerate(headers)], rows[1:]


def _not_patients(grid: Grid, top: int, rows: Rows) -> dict[int, str]:
    is_header = (grid.codes == grid.codes[top]).all(axis=1)
    found = dict.fromkeys(rows[is_header[rows]].tolist(), "the header again")
    found |= dict.fromkeys(_summaries(grid, rows), "a summary")
    for number in map(int, rows[::-1]):
        texts = list(filter(None, grid.row(number)))
        if len(texts) == 1 < grid.lengths[top] and _REMARK.search(texts[0]):
            found[number] = "a note below the table"
        elif number not in found:
            break
    return found


def _summaries(grid: Grid, rows: Rows) -> list[int]:
    """Rows of figures whose one word is such as "Total" or "Mean"."""
    labelled = {}  # the column of each such row's label
    for number in rows[grid.rows_with(_SUMMARY.fullmatch)[rows]].tolist():
        words = [position for position, cell in enumerate(grid.row(number)) if _is_word(cell)]
        if len(words) == 1:
            labelled[number] = words[0]
    if not labelled:
        return []

    # "Average" and "total" can also be levels of a category, in rows as full as the others.
    others = list(map(grid.row, rows[~np.isin(rows, list(labelled))][:_SAMPLE]))
    fewest = min((sum(map(bool, row)) for row in others), default=0)
    categories = {i for i in set(labelled.values()) if _is_category([r[i : i + 1] for r in others])}
    found = {
        number: grid.row(number)[position].lower()
        for number, position in labelled.items()
        if position not in categories or np.count_nonzero(grid.codes[number]) < fewest
    }
    return [] if set(found.values()) in ({"max"}, {"min"}) else list(found)  # a patient's name


def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not (_NUMBER.fullmatch(cell) or is_unknown(cell))


def _is_category(cells: list[list[str]]) -> bool:
    words = list(filter(_is_word, chain.from_iterable(cells)))
    return len(set(words)) < 0.7 * len(words)


def _misaligned(grid: Grid, rows: Rows, width: int) -> dict[int, str]:
    """With a cell too many or too few, there is no telling which of the others have moved."""
    lengths = grid.lengths[rows]
    usual = width if width in lengths else pd.Series(lengths).value_counts().index[0]
    # A row that holds only an identifier has nothing to misplace.
    odd = grid.codes[rows, width:].any(axis=1) | ((lengths != usual) & (lengths > 1))
    causes = {True: f'Is there a "{grid.separator}" within a cell?', False: "Is one missing?"}
    return {
        number: f"Row {number} has {length} cells under {width} headers. {causes[length > width]}"
        for number, length in zip(rows[odd].tolist(), lengths[odd].tolist(), strict=True)
    }


def _drops_empty_ends(grid: Grid, rows: Rows) -> bool:
    codes, lengths = grid.codes[rows], grid.lengths[rows]
    ends_filled = grid.codes[rows, lengths - 1].all()
    return bool(ends_filled and (np.count_nonzero(codes, axis=1) < lengths).any())


def _distinct(headers: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for header in headers:
        name, copy = header, 1
        while name in names:
            copy += 1
            name = f"{header} #{copy}"
        names[name] = None
    return list(names)


def _skip(number: int, row: list[str], reason: str) -> SkippedRow:
    return SkippedRow(number, reason, " | ".join(filter(None, row))[:80])
