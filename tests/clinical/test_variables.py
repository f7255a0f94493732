import numpy as np
import pandas as pd
import pytest

from bonecore.clinical.bone_status import hologic_t_score, who_class
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.derived import completed
from bonecore.clinical.variable import decode, encode
from bonecore.clinical.wording import frequency, percent


def test_who_classes_change_exactly_at_their_cut_offs():
    assert who_class([-0.99, -1.0, -1.01, -2.49, -2.5, -2.51]).tolist() == [0, 0, 1, 1, 2, 2]


def test_a_density_on_the_cut_off_is_osteoporosis_despite_floating_point():
    assert who_class((0.558 - 0.858) / 0.120) == 2
    assert hologic_t_score(0.558, "femoral_neck") == -2.5


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("weight_kg", 720, "720 kg is outside 25-300 kg. Is the decimal point missing?"),
        ("height_cm", 1.62, "1.62 cm is outside 100-230 cm. Is it in m?"),
        ("height_cm", 62, "62 cm is outside 100-230 cm. Is it in inches?"),
        ("weight_kg", "heavy", '"heavy" is not a number.'),
        ("smoker", 2, '"2" is not yes (1) or no (0).'),
        ("sex", "x", '"x" is not one of: female, male.'),
        ("weight_kg", 25, None),
        ("smoker", None, None),
    ],
)
def test_an_impossible_value_is_named_with_its_likely_cause(name, value, message):
    assert CATALOGUE[name].problem(value) == message


def test_unknown_stays_unknown_through_encoding():
    variables = [CATALOGUE["sex"], CATALOGUE["smoker"], CATALOGUE["age"]]
    numbers = encode(pd.DataFrame({"sex": ["male", None], "smoker": [0, None]}), variables)
    np.testing.assert_array_equal(numbers, [[1, 0, np.nan], [np.nan] * 3])
    assert decode(numbers, variables)["sex"][0] == "male"


def test_bmi_is_worked_out_and_men_have_no_menopause():
    given = {"sex": ["female", "male"], "weight_kg": 64, "height_cm": 160, "menopause_age": 50}
    table = completed(pd.DataFrame(given))
    assert table["bmi"].tolist() == pytest.approx([25, 25])
    np.testing.assert_array_equal(table["postmenopausal"], [1, np.nan])


def test_wording_never_claims_certainty():
    assert [percent(p) for p in (0, 0.204, 1)] == ["<1%", "20%", ">99%"]
    assert [frequency(p) for p in (0.2, 0.7)] == ["about 1 in 5", "about 7 in 10"]


def test_a_value_that_rounds_to_zero_has_no_sign():
    assert [CATALOGUE["t_score"].format(t) for t in (-0.004, -0.006)] == ["0", "-0.01"]


def test_a_count_does_not_run_into_its_power_of_ten():
    assert CATALOGUE["wbc_10e9_l"].format(6.1) == "6.1 × 10⁹/L"


def test_a_steroid_course_of_a_month_or_more_means_glucocorticoids_ever():
    given = {"glucocorticoid_mg_day": [10, 10, 0, 10], "glucocorticoid_months": [24, 0.5, 24, None]}
    table = completed(pd.DataFrame(given), ["glucocorticoids"])
    np.testing.assert_array_equal(table["glucocorticoids"], [1, np.nan, np.nan, np.nan])
