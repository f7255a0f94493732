from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bonecore import InputError
from bonecore.assessment.case import Case, case_file, read_case
from bonecore.imaging.radiograph import Point, Radiograph, Spacing, Subject
from bonecore.storage import pack

STORED = Path(__file__).parents[1] / "stored/format-1/case.bonecase"


def test_a_case_file_gives_back_the_values_the_film_and_its_roi():
    pixels = np.arange(600, dtype=np.uint16).reshape(20, 30)
    film = Radiograph(pixels, Spacing(0.1, 0.2), "user calibration", Subject("7", 61.0))
    case = Case(
        {"weight_kg": 68.0388555, "sex": "male", "age": "6o"}, "王 =1+1", film, Point(3.5, 9)
    )
    read = read_case(case_file(case), "case")
    assert (read.values, read.identifier, read.roi) == (case.values, case.identifier, case.roi)
    assert (read.film.spacing_mm, read.film.subject) == (film.spacing_mm, film.subject)
    np.testing.assert_array_equal(read.film.pixels, pixels, strict=True)


def test_a_file_in_the_first_format_still_opens():
    case = read_case(STORED.read_bytes(), STORED.name)
    assert (case.values["age"], case.identifier, case.simulated) == (62, "simulated-1", True)
    assert (case.film.pixels.shape, case.film.spacing_mm, case.roi) == (
        (64, 64),
        (0.6, 0.6),
        (32, 32),
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pack(Case(), version=2), "Upgrade BoneCore"),
        (pack({"card": {}}, version=1), "not a BoneCore"),
        (case_file(Case(film=Radiograph(np.zeros(3)))), "not a picture"),
        (b"age,sex", "damaged"),
    ],
    ids=["newer", "another kind", "no picture", "no zip"],
)
def test_a_file_that_is_no_case_is_refused_by_name(data, message):
    with pytest.raises(InputError, match=f"visit.bonecase.*{message}"):
        read_case(data, "visit.bonecase")


@given(st.integers(0, 10_000), st.integers(1, 255))
def test_a_damaged_file_is_refused_or_gives_the_same_values(position, flipped):
    data = bytearray(case_file(Case({"age": 62.0})))
    data[position % len(data)] ^= flipped
    try:
        assert read_case(bytes(data), "case").values == {"age": 62.0}
    except InputError as error:
        assert "damaged" in str(error)


def test_a_bmi_from_a_table_does_not_outlive_the_weight_it_came_from():
    case = Case.from_row({"id": 7, "bmi": 24, "weight_kg": 70, "smoker": float("nan")})
    assert (case.identifier, case.values) == ("7", {"bmi": 24, "weight_kg": 70})
    assert case.with_values({"weight_kg": 50.0}).values == {"weight_kg": 50}
