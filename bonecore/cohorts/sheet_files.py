"""A file's rows of text, before anything is known of what they mean."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from bonecore.cohorts.table_extents import check_extents
from bonecore.cohorts.table_grid import Grid, check_size, grid_of
from bonecore.errors import InputError

MAX_MEGABYTES = 200

# 1.234 and 1,234: a little over one, or over a thousand.
THOUSAND_OR_NOT = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = (
    b"%PDF",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"\x1f\x8b",
    b"{",
    b"<?xml",
    b"<html",
    b"<!DOC",
)
_SAMPLE = 2_000_000  # characters
_ENCODINGS = ["utf-8", "windows-1252"]

Source = str | Path | bytes


def read_grids(source: Source, encoding: str | None = None) -> list[Grid]:
    """A text file's one grid, or each visible worksheet's."""
    if not isinstance(source, bytes):
        with Path(source).open("rb") as file:
            source = file.read(MAX_MEGABYTES * 10**6 + 1)
    if len(source) > MAX_MEGABYTES * 10**6:
        raise InputError(f"The file is over the limit of {MAX_MEGABYTES} MB for a table.")
    if not source:
        raise InputError("The file is empty.")
    if source.startswith(_WORKBOOKS):
        return _worksheets(source)
    return [_delimited(source, [encoding] if encoding else _ENCODINGS)]


def _delimited(data: bytes, encodings: list[str]) -> Grid:
    from bs4.dammit import UnicodeDammit

    if data.startswith(_NOT_TABLES) or data[128:132] == b"DICM":
        raise InputError("This file is not a table. Save it as CSV or as an Excel workbook.")
    # A byte-order mark, or the first of these that fits. Guessing goes wrong on lists of names.
    text = UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""
    text = text.replace("\0", "").replace("\ufeff", "")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    height = text.count("\n") + (not text.endswith("\n"))
    separator, width = _separator(text[:_SAMPLE].split("\n", 200)[:200])
    check_size(height - 1, width)
    lines: Iterable[str] = io.StringIO(text)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    grid = grid_of(_rows(lines, separator), height, separator=separator)
    if len(grid.codes) <= height:  # two stray quotes make one cell of all the patients between them
        fused = grid.rows_with(lambda t: "\n" in t and t.count(separator) >= max(width - 1, 2))
        if fused.any():
            raise _open_quote(int(np.argmax(fused)))
    return grid


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    number = 1
    try:
        for row in _reader(lines, separator, strict=True):
            yield row
            number += 1
    except csv.Error:
        raise _open_quote(number) from None


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterable[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _open_quote(row: int) -> InputError:
    return InputError(
        f'Row {row}: a cell opens with a quotation mark (") but does not end with one, '
        "so the rows after it cannot be told apart. Remove the mark."
    )


def _separator(lines: list[str]) -> tuple[str, int]:
    """The one that cuts the most lines into equally many cells, and how many that is."""
    sample = [line[:100_000].strip(" \n") for line in lines]
    found = []
    # Commas are also decimal marks, so they lose a tie, and spaces are everywhere.
    for separator, trust in {"\t": 1, ";": 1, "|": 1, ",": 1, " ": 0.4}.items():
        widths = Counter(len(row) for line in sample for row in _reader([line], separator))
        del widths[0], widths[1]
        found += [((alike - 1) * trust, separator, n) for n, alike in widths.most_common(1)]
    return max(found, key=lambda each: each[0], default=(0, ",", 1))[1:]


def _worksheets(data: bytes) -> list[Grid]:
    import python_calamine as calamine

    try:
        pads_numbers = data.startswith(b"PK") and _inspect_archive(data)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {}
        for found in workbook.sheets_metadata:
            if found.visible == calamine.SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(found.name, load_merged_cells=False)
                check_size(sheet.total_height, sheet.total_width + 1)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                sheets[found.name] = [list(map(_as_text, row)) for row in rows]
        if pads_numbers:
            _restore_leading_zeros(data, sheets)
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException:  # three readers' errors, and calamine's panics, which are no Exception
        raise InputError(
            "This file is not an Excel workbook, or it is damaged. Save it again, or as CSV."
        ) from None
    return [grid_of(rows, len(rows), name=name) for name, rows in sheets.items()]


def _inspect_archive(data: bytes) -> bool:
    """Refuse a workbook that is too large, and tell whether it has a format such as 00000."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_extents(archive)
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    return bool(re.search(rb'formatCode="00+"', styles))


def _restore_leading_zeros(data: bytes, sheets: dict[str, list[list[str]]]) -> None:
    """Excel stores the 00123 that it shows as 123. Only the slower reader sees the format."""
    from openpyxl import load_workbook

    workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for name in filter(sheets.get, sheets):
        rows = workbook[name].iter_rows(1, len(sheets[name]), 1, len(sheets[name][0]))
        for texts, cells in zip(sheets[name], rows, strict=False):
            for position, cell in enumerate(cells):
                if texts[position].isdigit() and set(cell.number_format or "") == {"0"}:
                    texts[position] = texts[position].zfill(len(cell.number_format))


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        text = f"{cell:.15g}"  # Excel's own precision
        # A stored number is not in doubt, and a fourth decimal keeps it so.
        return f"{text}0" if text[-4:-3] == "." and THOUSAND_OR_NOT.fullmatch(text) else text
    return str(getattr(cell, "value", cell))
