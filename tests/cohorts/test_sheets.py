"""Finding the table in a file, without losing or shifting a patient."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from bonecore.cohorts.sheets import find_sheet, read_sheet
from bonecore.cohorts.tables import import_table, read_table
from bonecore.errors import InputError

HEADER, FIRST, SECOND = "id,age,sex,weight_kg", "007,72,F,52.5", "008,58,M,81"
CLEAN = [FIRST.split(","), SECOND.split(",")]


def saved(*lines):
    return "\n".join(lines).encode()


def workbook(change=None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("lines", "skipped"),
    [
        (["Bone clinic", "", HEADER, FIRST, ",,,", SECOND], [1]),
        (["Exported,2026-01-02", "Patients,2", HEADER, FIRST, SECOND], [1, 2]),
        (["sep=,", "Who,,Body,", HEADER, FIRST, SECOND], [1, 2]),
        ([HEADER, FIRST, SECOND, "Mean,65,,66.75", ",72,max,81", ",58,min,52.5"], [4, 5, 6]),
        ([HEADER, FIRST, "Subtotal,72,,52.5", HEADER, SECOND], [3, 4]),
        ([HEADER, FIRST, SECOND, "Mean (SD),65 (9.9),n/a,67 (20)", "Total patients,2,,"], [4, 5]),
        ([HEADER, FIRST, SECOND, "* weighed without shoes"], [4]),
    ],
)
def test_what_surrounds_the_patients_is_skipped_and_listed(lines, skipped):
    sheet = find_sheet(saved(*lines), {})
    assert list(sheet.cells) == HEADER.split(",")
    assert sheet.cells.to_numpy().tolist() == CLEAN
    assert [row.row for row in sheet.skipped] == skipped


@pytest.mark.parametrize("row", ["Max,70,M,80", "Max,70,,80", "009,,,", "009", ",70,,80"])
def test_a_sparse_row_or_a_patient_called_max_is_kept(row):
    assert len(read_sheet(saved(HEADER, FIRST, SECOND, row))) == 3


@pytest.mark.parametrize("word", ["average", "Total"])
def test_a_summarys_word_can_be_a_level(word):
    lines = ["1,low,3", "2,low,4", f"3,{word},5", "4,high,2", f"5,{word},1"]
    assert len(read_sheet(saved("n,risk,score", *lines))) == 5
    assert len(read_sheet(saved("n,risk,score", *lines[:4]))) == 4


def test_a_row_of_units_joins_the_header():
    assert read_table(saved("id,Weight", ",lb", "a,220.462262"))["weight_kg"][0] == pytest.approx(
        100
    )


@pytest.mark.parametrize("row", ["009,70,F,61,5", "009,F,61"])
def test_a_row_with_a_cell_too_many_or_few_keeps_its_place_and_gives_no_value(row):
    data = saved(HEADER, FIRST, row, SECOND)
    found = import_table(data)
    assert found.patients["id"].tolist() == ["007", "009", "008"]
    assert found.patients.iloc[1, 1:].isna().all()
    assert found.faults[1].startswith("Row 3 has")
    with pytest.raises(InputError, match="Row 3 has"):
        read_sheet(data)


WIDE = "id,age,sex,weight_kg,height_cm,smoker,diabetes"


@pytest.mark.parametrize(
    ("lines", "faults"),
    [
        # 160 can only be a height, and M only a sex.
        (["a,70,F,61,160,no,no", "b,71,F,62,160", "c,72,M"], []),
        # The last "no" may be either column's, and 162 a weight or a height.
        (["a,70,F,61,160,no,no", "b,71,F,62,160,no", "c,72,F,162"], [1, 2]),
        # Not so where empty cells are marked within rows, and never at their ends.
        (["a,70,F,61,,no,no", "b,71,F,62,160,no", "c,72,F,162"], []),
        (["a,70,F,61,,no,", "b,71,F,62,160,no", "c,72,F,162"], [1, 2]),
        (["a,70,F,61,,no,no", "b,71,F,62,160,no", "c,72,62,160,no"], [2]),
        # One such row is no pattern.
        (["a,70,F,61,,no,no", "b,71,F,62,160,no"], [1]),
    ],
)
def test_a_row_that_stops_early_is_read_where_that_is_the_only_reading(lines, faults):
    found = import_table(saved(WIDE, *lines))
    assert list(found.faults) == faults
    ages = found.patients["age"].dropna().to_dict()
    assert ages == {row: 70 + row for row in range(len(lines)) if row not in faults}
    assert found.patients["diabetes"][1:].isna().all()


def test_a_column_outside_the_catalogue_is_known_by_its_other_rows():
    lines = ["id,age,weight_kg,Grip,Notes", "a,70,61,22,frail", "b,71,62,25", "c,72,63"]
    found = import_table(saved(*lines))
    assert found.patients["Grip"][1] == 25
    assert list(found.faults) == [2]


@pytest.mark.parametrize("last", [SECOND, '008",58,M,81'])
def test_a_stray_quotation_mark_swallows_no_patient(last):
    with pytest.raises(InputError, match=r"Row 2.*quotation mark"):
        read_sheet(saved(HEADER, '"007,72,F,52.5', last))


def test_another_code_page_can_be_named():
    data = "id,age\nШлындя,70".encode("cp1251")
    assert read_table(data, answers={"encoding": "cp1251"})["id"][0] == "Шлындя"


def test_the_sheet_of_patients_is_found_or_asked_for():
    patients = [HEADER.split(","), *CLEAN]
    notes = [["Kept by the bone clinic"], ["Last changed", "May"]]
    assert read_sheet(workbook(Notes=notes, List=patients)).to_numpy().tolist() == CLEAN
    both = workbook(May=patients, June=patients[:2])
    with pytest.raises(InputError, match="--answer sheet=May or --answer sheet=June"):
        read_sheet(both)
    assert len(read_sheet(both, answers={"sheet": "June"})) == 1


def test_excel_cells_are_read_as_shown():
    def pad(sheet):
        sheet["A2"].number_format = "00000"

    data = workbook(pad, List=[["id", "calcium_mmol_l", "age"], [7, 2.315, "#DIV/0!"]])
    assert read_table(data).iloc[0].tolist() == ["00007", 2.315, "#DIV/0!"]


def test_a_stray_cell_in_the_far_corner_is_refused_before_room_is_made_for_it():
    data = workbook(lambda sheet: sheet.cell(900_000, 4_000, "x"), List=CLEAN)
    with pytest.raises(InputError, match="cells, over the limit"):
        read_sheet(data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (saved(HEADER), "no rows"),
        (saved(FIRST, SECOND), "no header"),
        (b"%PDF-1.7", "not a table"),
        (workbook(List=CLEAN)[:300], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_named(data, message):
    with pytest.raises(InputError, match=message):
        read_sheet(data)


@given(
    st.sampled_from([b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"age,sex\n"]),
    st.binary(),
)
def test_any_bytes_give_cells_or_a_message(start, rest):
    try:
        assert len(read_sheet(start + rest))
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize(
    "second", ["id,weight_kg,sex,age", "id,age,sex,Weight (lb)", "id,age,sex,weight_kg,height_cm"]
)
def test_a_second_table_is_not_read_under_the_first_ones_header(second):
    with pytest.raises(InputError, match="Rows 1 and 4 are both headers"):
        read_table(saved(HEADER, FIRST, "", second, "009,88,M,72"))


def test_a_header_in_two_rows_is_not_a_second_table():
    patients = read_table(saved("Patient,Age,Gender,Weight", "id,age,sex,weight_kg", FIRST, SECOND))
    assert patients["id"].tolist()[-2:] == ["007", "008"]


def test_an_empty_file_gets_one_message(caplog):
    with pytest.raises(InputError, match="The file is empty"):
        read_table(b"")
    assert not caplog.records


def test_a_clinics_own_headers_and_words_for_unknown_are_read():
    header = "Hospital No.,Age at visit,Prednisolone (mg),Bisphosphonate,DXA T-score,Prednisolone"
    patients = read_table(saved(header, "0042,67,7.5,Y,pending,1"))
    assert patients.astype(object).fillna("unknown").to_dict("records") == [
        {
            "id": "0042",
            "age": 67,
            "glucocorticoid_mg_day": 7.5,
            "osteoporosis_treatment": 1,
            "t_score": "unknown",
            "Prednisolone": 1,
        }
    ]
