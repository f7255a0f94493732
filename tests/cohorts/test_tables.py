"""Every way of keeping a table gives the clean table's values, or a question."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.cohorts.table_headers import heading, units_of
from bonecore.cohorts.tables import import_table, read_table
from bonecore.errors import InputError
from bonecore.reports.spreadsheets import to_csv, to_excel

TODAY = date(2026, 6, 15)


def table(*lines, **options):
    return import_table("\n".join(lines).encode(), today=TODAY, **options)


def column(header, *cells, name, answers=None):
    """One column's values, beside an identifier, in a file with semicolons."""
    rows = (f"p{number};{cell}" for number, cell in enumerate(cells))
    return table(f"id;{header}", *rows, answers=answers).require()[name].tolist()


@pytest.mark.parametrize(
    ("header", "cell", "name", "expected"),
    [
        ("Weight (lb)", "110", "weight_kg", 49.895),
        ("weight_lbs", "110", "weight_kg", 49.895),
        ("Weight in pounds", "110", "weight_kg", 49.895),
        ("Weight, kg", "152,5", "weight_kg", 152.5),
        ("WEIGHT", "52.5", "weight_kg", 52.5),
        ("Weight", "150 lb", "weight_kg", 68.039),
        ("weight_kg", "\uff15\uff12", "weight_kg", 52),
        ("height  (meter)", "1,58", "height_cm", 158),
        ("Height", "1.58", "height_cm", 158),
        ("Height", "62", "height_cm", 157.48),
        ("Height", "5'2\"", "height_cm", 157.48),
        ("Height", "5 ft 2 in", "height_cm", 157.48),
        ("Serum calcium", "9.6", "calcium_mmol_l", 2.395),
        ("Calcium", "2.4", "calcium_mmol_l", 2.4),
        ("Hb", "13.2", "hemoglobin_g_l", 132),
        ("Creatinine [umol/l]", "80", "creatinine_umol_l", 80),
        ("WBC (x10^9/L)", "6.1", "wbc_10e9_l", 6.1),
        ("CRP (mg/dL)", "<0.5", "crp_mg_l", 5),
        ("ALP", "1 200", "alp_u_l", 1200),
        ("ALP", "1.200,5", "alp_u_l", 1200.5),
        ("T-score", "−2,6", "t_score", -2.6),
        ("T score", "(2.6)", "t_score", -2.6),
        ("Age (yrs)", "72 years", "age", 72),
        ("Smoker (Y/N)", "Yes.", "smoker", 1),
        ("Smoking status", "Former", "smoker", 0),
        ("RA", "FALSE", "rheumatoid_arthritis", 0),
        ("diabetes", "1.0", "diabetes", 1),
    ],
)
def test_a_cell_is_read_in_the_catalogues_unit(header, cell, name, expected):
    assert column(header, cell, name=name) == [pytest.approx(expected, abs=1e-3)]


def test_sex_in_words():
    cells = ("F", "Female", "woman", "m", "MALE")
    assert column("Gender", *cells, name="sex") == ["female"] * 3 + ["male"] * 2


def test_unknown_is_never_no():
    values = column("smoker", "", "n/a", "?", "Unknown", "no", name="smoker")
    assert np.isnan(values[:4]).all()
    assert values[4] == 0


@pytest.mark.parametrize(
    ("name", "cell"),
    [("age", "<50"), ("age", "70-75"), ("weight_kg", "9 st 4"), ("smoker", "no?"), ("sex", "x")],
)
def test_what_cannot_be_read_stays_as_text_that_the_variable_refuses(name, cell):
    good = {"age": "70", "weight_kg": "60", "smoker": "yes", "sex": "f"}[name]
    first, second = column(name, good, cell, name=name)
    assert CATALOGUE[name].problem(first) is None
    assert second == cell
    assert CATALOGUE[name].problem(second)


@pytest.mark.parametrize(
    ("header", "cells", "key", "answer", "name", "expected"),
    [
        ("Sex", ["1", "2"], "sex.codes", "1:male,2:female", "sex", ["male", "female"]),
        ("Sex", ["0", "1"], "sex.codes", "0=F, 1=M", "sex", ["female", "male"]),
        ("Sex", ["H", "M"], "sex.codes", "h:male,m:female", "sex", ["male", "female"]),
        ("Smoker", ["1", "2"], "smoker.codes", "1:no,2:yes", "smoker", [0, 1]),
        ("Weight", ["120", "150"], "weight_kg.unit", "kg", "weight_kg", [120, 150]),
        ("Weight", ["220.462262"], "weight_kg.unit", "LB", "weight_kg", [100]),
        ("Calcium", ["5.5"], "calcium_mmol_l.unit", "mg/dL", "calcium_mmol_l", [1.37225]),
        ("Vitamin D", ["25"], "vitamin_d_nmol_l.unit", "ng/mL", "vitamin_d_nmol_l", [62.4]),
        ("ALP", ["1.234"], "decimal", "comma", "alp_u_l", [1234]),
        ("DOB", ["01/07/1950"], "dates", "day-first", "age", [75]),
        ("DOB", ["01/07/1950"], "dates", "month-first", "age", [76]),
        ("Age (at onset)", ["41"], "age.column", "Age (at onset)", "age", [41]),
    ],
)
def test_ambiguity_is_asked_about_and_settled(header, cells, key, answer, name, expected):
    with pytest.raises(InputError, match=f"--answer '?{key}="):
        column(header, *cells, name=name)
    assert column(header, *cells, name=name, answers={key: answer}) == pytest.approx(expected)


def test_while_a_question_is_open_no_value_of_its_column_is_usable():
    found = table("age,Sex,Weight,smoker", "70,1,150,1", "60,2,130,2")
    for name in ("sex", "weight_kg", "smoker"):
        assert all(CATALOGUE[name].problem(cell) for cell in found.patients[name])
    assert found.require(["age"])["age"].tolist() == [70, 60]
    with pytest.raises(InputError, match="weight_kg"):
        found.require(["bmi"])


def test_a_legend_in_the_header_settles_the_codes():
    assert column("Sex (1=M, 2=F)", "2", "1", name="sex") == ["female", "male"]


def test_a_code_left_out_of_the_answer_is_not_given_its_usual_meaning():
    values = column("smoker", "1", "2", name="smoker", answers={"smoker.codes": "2:yes"})
    assert CATALOGUE["smoker"].problem(values[0])


def test_other_numbers_settle_the_decimal_mark():
    assert table("weight_kg;alp_u_l", "52,5;1.200").require()["alp_u_l"][0] == 1200
    assert table("weight_kg,alp_u_l", '52.5,"1,200"').require()["alp_u_l"][0] == 1200
    assert table("age,calcium_mmol_l", "70,2.315").require()["calcium_mmol_l"][0] == 2.315


def test_two_columns_for_one_variable():
    lines = ("id,weight_kg,Weight (lb)", "a,60,110")
    assert table(*lines).questions[0].choices == ("weight_kg", "Weight (lb)", "none")
    chosen = table(*lines, answers={"weight_kg.column": "Weight (lb)"}).require()
    assert chosen["weight_kg"][0] == pytest.approx(49.895, abs=1e-3)
    assert chosen["weight_kg (unused)"][0] == 60
    assert not table("id,sex,Gender,age,Age", "a,f,f,70,").questions  # a copy, and an empty one


def test_a_header_that_its_cells_belie_is_asked_about():
    lines = ("age,Calcium", "70,yes", "60,no")
    assert table(*lines).questions[0].key == "calcium_mmol_l.column"
    left_out = table(*lines, answers={"calcium_mmol_l.column": "none"})
    assert list(left_out.require()) == ["age", "Calcium"]


def test_an_unknown_header_can_be_named():
    assert column("Alter", "70", name="age", answers={"age.column": "Alter"}) == [70]


@pytest.mark.parametrize(
    "answers",
    [{"wieght.unit": "lb"}, {"weight_kg.unit": "st"}, {"age.column": "x"}, {"sex.codes": "1:q"}],
)
def test_a_mistyped_answer_is_refused(answers):
    with pytest.raises(InputError, match=next(iter(answers))):
        table("age,sex,weight_kg", "70,1,60", answers=answers)


@pytest.mark.parametrize(
    "born",
    [
        "1950-06-16",
        "16/06/1950",
        "6/16/50",
        "16.06.1950",
        "16 Jun 1950",
        "June 16th, 1950",
        "18430",
    ],
)
def test_age_counts_whole_years_to_today(born):
    assert column("Date of birth", born, "1950-06-15", name="age") == [75, 76]


def test_age_is_taken_on_the_day_of_the_visit_and_one_clear_date_settles_the_order():
    found = table("DOB,Visit date", "01/07/1950,25/06/2020", "01/07/1950,", "1950,25/06/2020")
    first, *others = found.require()["age"]
    assert first == 69
    assert all(CATALOGUE["age"].problem(cell) for cell in others)


def test_an_empty_age_is_filled_from_the_date_of_birth():
    found = table("id,Age,DOB", "a,75,1950-06-16", "b,,1960-06-15", "c,,", "d,40,")
    assert found.require()["age"].fillna(-1).tolist() == [75, 66, -1, 40]
    assert found.patients["age"].dtype == float
    assert found.patients["DOB"][1] == "1960-06-15"
    assert not found.unused


def test_an_age_today_is_not_mixed_into_an_old_list():
    ages = table("Age,DOB", "60,1950-01-01", "55,1955-01-01", ",1960-01-01").require()["age"]
    assert ages.tolist() == [60, 55, "1960-01-01 (no date of visit)"]


def test_an_age_that_the_dates_contradict_is_not_usable():
    lines = ["Age,DOB,Visit date", *(f"{age},1950-01-01,2020-06-01" for age in (68, 69, 71.5, 72))]
    ages = table(*lines).require()["age"].tolist()
    assert ages == ['68 (but 70 by "DOB")', 69, 71.5, '72 (but 70 by "DOB")']
    assert CATALOGUE["age"].problem(ages[0])
    assert table(*lines, answers={"visit_date.column": "none"}).require()["age"][0] == 68


def test_beside_ages_an_unclear_date_holds_back_only_the_age_that_depends_on_it():
    lines = ("Age,DOB", "76,01/07/1950", ",01/07/1950", ",01/02/1950")
    assert table(*lines).require()["age"].tolist() == [76, "01/07/1950 (day or month first?)", 76]
    assert table(*lines, answers={"dates": "day-first"}).require()["age"].tolist() == [76, 75, 76]


def test_empty_ages_do_not_hide_a_doubt_about_the_visit():
    found = table("Age,DOB,Scan date,Visit date", ",1950-01-01,2010-01-01,2020-01-01")
    assert [question.key for question in found.questions] == ["visit_date.column"]


def test_other_columns_are_kept_and_typed():
    found = table("MRN;age;Grip;Ward;Zip", "007;70;21,5;East;0123", "008;61;NA;;4567")
    assert found.unused == ("Grip", "Ward", "Zip")
    expected = {"Grip": [21.5, np.nan], "Ward": ["East", np.nan], "Zip": ["0123", "4567"]}
    pd.testing.assert_frame_equal(
        found.patients, pd.DataFrame({"id": ["007", "008"], "age": [70.0, 61.0], **expected})
    )


def test_a_bundles_own_variables_are_read_by_their_kind():
    own = [
        Variable("Falls", "Falls", "yes_no"),
        Variable("arm", "Arm", "category", levels=("1", "None")),
    ]
    found = table("falls,arm", "Y,1.0", "N,None", variables=own).require()
    assert found.to_dict("list") == {"Falls": [1, 0], "arm": ["1", "None"]}


def test_no_spelling_in_the_catalogue_is_taken_by_another_variable():
    for variable in CATALOGUE.values():
        for text in (variable.name, variable.label, *variable.synonyms):
            assert heading(text).variable == variable, text
        for unit in units_of(variable):
            assert heading(f"{variable.label} ({unit.name})").unit == unit


@pytest.mark.parametrize("write", [to_csv, to_excel])
def test_what_bonecore_writes_it_reads_back(write):
    cohort = simulated_cohort(50)
    pd.testing.assert_frame_equal(read_table(write(cohort)), cohort, check_dtype=False)


def test_an_export_without_its_trailing_empty_cells_is_read_back():
    cohort = simulated_cohort(200).loc[:, :"estrogen_ever"]  # men have none of the last three
    lines = [line.rstrip(b",") for line in to_csv(cohort).splitlines()]
    assert len({line.count(b",") for line in lines}) > 1
    pd.testing.assert_frame_equal(read_table(b"\n".join(lines)), cohort, check_dtype=False)


def test_the_public_tables(public_data):
    glow = read_table(public_data / "glow500.txt")
    assert (len(glow), glow["FRACTURE"].sum(), glow["weight_kg"][0]) == (500, 125, 70.3)
    knees = import_table(public_data / "knee-frontal" / "patient details.xlsx")
    assert len(knees.require()) == 240
    assert [row.reason for row in knees.skipped] == ["a summary"] * 3
    assert knees.patients["height_cm"].max() == pytest.approx(182.88)


@given(
    st.lists(st.tuples(st.integers(18, 99), st.integers(300, 2000), st.booleans()), min_size=1),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), ("|", "."), ("  ", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from([[], ["Bone clinic, März"]]),
    st.permutations(range(4)),
)
def test_the_way_of_saving_changes_no_value(patients, marks, encoding, newline, title, order):
    separator, decimal = marks
    rows = [["id", "age", "weight_kg", "sex"]] + [
        [f"0{n}é", str(age), f"{tenths // 10}{decimal}{tenths % 10}", "MF"[female]]
        for n, (age, tenths, female) in enumerate(patients)
    ]
    lines = title + [separator.join(row[i] for i in order) for row in rows]
    found = read_table(newline.join(lines).encode(encoding))
    assert found[["id", "age", "weight_kg", "sex"]].to_numpy().tolist() == [
        [f"0{n}é", age, tenths / 10, "female" if female else "male"]
        for n, (age, tenths, female) in enumerate(patients)
    ]


HEADERS = ["id", "Age", "DOB", "date", "Sex", "Weight", "Height (m)", "CRP", "smoker", "x", ""]
CELLS = st.text("0123456789.,-/ <e'\"(%", max_size=9) | st.sampled_from(
    ["F", "kg", "Total", "1e999"]
)


@given(st.lists(st.sampled_from(HEADERS), min_size=1), st.lists(st.lists(CELLS, max_size=6)))
def test_any_cells_give_a_table_or_a_message(headers, rows):
    data = "\n".join(";".join(row) for row in (headers, *rows)).encode()
    try:
        found = import_table(data)
    except InputError as error:
        assert str(error)
    else:
        assert isinstance(found.patients.index, pd.RangeIndex)
        assert 0 < len(found.patients) <= len(rows)
