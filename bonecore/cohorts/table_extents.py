"""The size of a zipped workbook, found before it is read.

The reader makes room for all cells up to the farthest, and ends the process if there is none.
"""

import re
import struct
from zipfile import ZipFile

from bonecore.cohorts.table_grid import check_size
from bonecore.errors import InputError

MAX_UNPACKED_MEGABYTES = 1000

_PIECE = 2**20  # bytes
_XLSX_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)??r=["']([A-Z]{1,7})(\d{1,12})["'][^<>/]*>""")
_XLSB_DIMENSIONS = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)
_ODS_TABLE = re.compile(rb"<table:table[\s>]")
_ODS_ROW = re.compile(rb"<table:table-row\b([^>]*)>")
_ODS_ROWS_REPEATED = re.compile(rb"""rows-repeated=["'](\d{1,20})""")
_ODS_CELLS_REPEATED = re.compile(rb"""columns-repeated=["'](\d{1,20})""")


def check_extents(archive: ZipFile) -> None:
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 10**6:
        raise InputError(
            f"The workbook unpacks to over the limit of {MAX_UNPACKED_MEGABYTES:,} MB."
        )
    for name in archive.namelist():
        if name == "content.xml":
            _check_ods(archive.read(name))
        elif name.startswith("xl/worksheets/") and name.endswith(".xml"):
            _check_xlsx(archive.read(name))
        elif name.startswith("xl/worksheets/") and name.endswith(".bin"):
            with archive.open(name) as part:
                _check_xlsb(part.read(1024))


def _check_xlsx(sheet: bytes) -> None:
    """By the cells that hold something: the declared size counts those that are only formatted."""
    rows = columns = 0
    starts = range(0, len(sheet), _PIECE)
    # The header and the last row nearly always give the size, so the two ends go first.
    for start in (*starts[:1], *reversed(starts[1:])):
        filled = _XLSX_CELL.findall(sheet, start, start + _PIECE + 200)
        letters = max({column for column, _ in filled}, key=lambda c: (len(c), c), default=b"")
        columns = max(columns, sum((c - 64) * 26**n for n, c in enumerate(reversed(letters))))
        rows = max([rows, *map(int, {row for _, row in filled})])
        check_size(rows - 1, columns)


def _check_xlsb(start: bytes) -> None:
    if found := _XLSB_DIMENSIONS.search(start):
        _, last_row, _, last_column = struct.unpack("<4I", found[1])
        check_size(last_row, last_column + 1)


def _check_ods(content: bytes) -> None:
    starts = [found.start() for found in _ODS_TABLE.finditer(content)]
    for start, end in zip(starts, [*starts[1:], len(content)], strict=False):
        # Empty rows and cells are repeated up to the sheet's edge, and count only before a value.
        end = content.rfind(b"office:value", start, end)
        if end < 0:
            continue
        written = content.count(b"<table:table-row ", start, end)
        written += content.count(b"<table:table-row>", start, end)
        rows = columns = 0
        for row in _ODS_ROW.finditer(content, start, end):
            rows += sum(map(int, _ODS_ROWS_REPEATED.findall(row[1]))) or 1
            if not row[1].endswith(b"/"):
                cells = content[row.end() : content.find(b"</table:table-row", row.end())]
                columns = max(columns, _ods_width(cells))
            check_size(max(rows, written) - 1, columns)


def _ods_width(row: bytes) -> int:
    last = row.rfind(b"office:value")
    if last < 0:
        return 0
    row = row[: row.find(b">", last)]
    written = row.count(b"<table:table-cell") + row.count(b"<table:covered-table-cell")
    return written + sum(int(times) - 1 for times in _ODS_CELLS_REPEATED.findall(row))
