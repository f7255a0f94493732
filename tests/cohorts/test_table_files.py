"""Each kind of file is read, refused quickly when too large, and named when damaged."""

import io
import struct
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bonecore.cohorts.tables import import_table, read_table
from bonecore.errors import InputError
from tests.cohorts.test_sheets import CLEAN, FIRST, HEADER, SECOND, saved, workbook

# Invented patients, written by xlwt and odfpy. The .ods repeats empty cells to the sheet's edges,
# as LibreOffice does.
XLS, ODS = (
    (Path(__file__).parent / "workbooks" / f"clinic.{kind}").read_bytes() for kind in ("xls", "ods")
)
XLSX = workbook(
    lambda sheet: setattr(sheet["B2"], "number_format", "000"), List=[HEADER.split(","), *CLEAN]
)
SHEET = "xl/worksheets/sheet1.xml"


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        for name, part in parts.items():
            out.writestr(name, part)
    return file.getvalue()


def with_more(data, name, before, more):
    parts = parts_of(data)
    return zipped(parts | {name: parts[name].replace(before, more.encode() + before, 1)})


@contextmanager
def refused_quickly(message):
    start = time.process_time()
    with pytest.raises(InputError, match=f"{message}.*limit|limit of {message}"):
        yield
    assert time.process_time() - start < 2


@pytest.mark.parametrize("data", [XLS, ODS], ids=["xls", "ods"])
def test_other_workbooks_are_read(data):
    found = import_table(data)
    assert found.require().round(3).fillna(-1).to_dict("list") == {
        "id": ["007", "Zoë"],
        "age": [75, 66],
        "sex": ["female", "male"],
        "weight_kg": [49.895, 80.059],
        "calcium_mmol_l": [2.315, -1],
        "smoker": [1, 0],
    }
    assert [row.row for row in found.skipped] == [1]


def test_too_large_a_file(tmp_path):
    with (path := tmp_path / "large.csv").open("wb") as file:
        file.truncate(200_000_001)
    with refused_quickly("200 MB"):
        read_table(path)


def test_a_workbook_that_unpacks_to_too_much():
    data = bytearray(XLSX)
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 1_000_000_001)  # a part's size
    with refused_quickly("1,000 MB"):
        read_table(bytes(data))


SIZES = pytest.mark.parametrize(
    ("rows", "columns", "what"),
    [(1_000_001, 4, "rows"), (10, 5_001, "columns"), (5_000, 4_001, "cells")],
)


@SIZES
def test_too_large_a_text_file(rows, columns, what):
    data = (b"1," * (columns - 1) + b"1\n") * (rows + 1)
    with refused_quickly(what):
        read_table(data)


def test_one_wide_row_far_down_a_text_file():
    data = saved(HEADER, *[FIRST] * 10_000, "," * 4_000)
    with refused_quickly("cells"):
        read_table(data)


def test_a_table_at_the_limit_is_read():
    data = saved(",".join(f"c{n}" for n in range(5_000)), "1," * 4_999 + "1")
    assert read_table(data).shape == (1, 5_000)


@SIZES
@pytest.mark.parametrize("attributes", ['r="{}" t="n"', 't="n" r="{}"'])
def test_too_large_an_xlsx(rows, columns, what, attributes):
    cell = {4: "D", 5_001: "GJI", 4_001: "EWW"}[columns] + str(rows + 1)
    more = f'<row r="{rows + 1}"><c {attributes.format(cell)}><v>1</v></c></row>'
    data = with_more(XLSX, SHEET, b"</sheetData>", more)
    with refused_quickly(f"{rows * columns:,} cells" if what == "cells" else what):
        read_table(data)


def test_a_cell_that_is_only_formatted_does_not_count():
    more = '<row r="1048576"><c r="XFD1048576" s="1"/></row>'
    assert len(read_table(with_more(XLSX, SHEET, b"</sheetData>", more))) == 2


@SIZES
@pytest.mark.parametrize("filled", [False, True], ids=["gap", "block"])
def test_too_large_an_ods(rows, columns, what, filled):
    value = 'office:value-type="float" office:value="1"'
    more = (
        f'<table:table table:name="Large"><table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" {value * filled}/>'
        "</table:table-row><table:table-row>"
        f'<table:table-cell table:number-columns-repeated="{columns - 1}"/>'
        f"<table:table-cell {value}/></table:table-row></table:table>"
    )
    data = with_more(ODS, "content.xml", b"</office:spreadsheet>", more)
    with refused_quickly(what):
        read_table(data)


@SIZES
def test_too_large_an_xlsb(rows, columns, what):
    # [MS-XLSB]: BrtBeginSheet, then BrtWsDim with the first and last row and column.
    sheet = b"\x81\x01\x00\x94\x01\x10" + struct.pack("<4I", 0, rows, 0, columns - 1)
    with refused_quickly(what):
        read_table(zipped({"xl/worksheets/sheet1.bin": sheet}))


CHANGES = st.lists(
    st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4) | st.just(b"9999")),
    min_size=1,
    max_size=4,
)


def changed(data, changes):
    data = bytearray(data)
    for share, new in changes:
        start = int(share * len(data))
        data[start : start + len(new)] = new
    return bytes(data)


def gives_a_table_or_a_message(data):
    try:
        return len(import_table(data).patients) > 0
    except InputError as error:
        return bool(str(error))


@pytest.mark.parametrize(
    "data", [saved(HEADER, FIRST, SECOND), XLSX, XLS, ODS], ids=["csv", "xlsx", "xls", "ods"]
)
@given(CHANGES)
def test_a_damaged_file(data, changes):
    assert gives_a_table_or_a_message(changed(data, changes))


@pytest.mark.parametrize("data", [XLSX, ODS], ids=["xlsx", "ods"])
@given(st.data(), CHANGES)
def test_a_damaged_part_of_a_sound_archive(data, draws, changes):
    parts = parts_of(data)
    name = draws.draw(st.sampled_from(list(parts)))
    assert gives_a_table_or_a_message(zipped(parts | {name: changed(parts[name], changes)}))
