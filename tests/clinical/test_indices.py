"""Expected values are worked by hand from the definitions in docs/reference/clinical-rules.md."""

import pytest

from bonecore.clinical.das28 import Das28, das28
from bonecore.clinical.facts import Facts
from bonecore.clinical.indices import orai, osiris, ost, score, screening_indices

LB = 0.45359237
NO_HISTORY = {
    "ethnicity": "black",
    "rheumatoid_arthritis": 0,
    "estrogen_ever": 1,
    "estrogen_now": 0,
    **{f"fragility_{site}": 0 for site in ("fracture", "hip", "wrist", "rib")},
}


def woman(age, weight_kg, **more):
    given = {"sex": "female", "postmenopausal": 1, "age": age, "weight_kg": weight_kg}
    return Facts.of(NO_HISTORY | given | more)


@pytest.mark.parametrize(
    ("sex", "weight", "points", "refer"),
    [
        ("female", 69.9, "1", True),
        ("female", 70, "2", False),
        ("male", 79.9, "3", True),
        ("male", 80, "4", False),
        ("female", 55.1, "0", True),  # -0.98 is cut towards zero, not down
        ("female", 55, "−1", True),
    ],
)
def test_ost_truncates_and_refers_women_below_2_and_men_below_4(sex, weight, points, refer):
    index = ost(woman(60, weight, sex=sex))
    assert (index.score, index.refer) == (points, refer)


@pytest.mark.parametrize(
    ("age", "weight", "estrogen", "points"),
    [
        *[(54.9, 70, 1, 0), (55, 70, 1, 5), (64, 70, 1, 5), (65, 70, 1, 9), (74, 70, 1, 9)],
        *[(75, 70, 1, 15), (45, 69.9, 1, 3), (45, 60, 1, 3), (45, 59.9, 1, 9), (45, 70, 0, 2)],
        *[(55, 65, 1, 8), (55, 65, 0, 10)],
    ],
)
def test_orai_steps_by_age_weight_and_oestrogen_and_refers_from_9(age, weight, estrogen, points):
    index = orai(woman(age, weight, estrogen_now=estrogen))
    assert (index.span, index.refer) == ((points, points), points >= 9)


@pytest.mark.parametrize(
    ("age", "pounds", "history", "points"),
    [
        (59, 100, {}, 5),
        (60, 129.9, {}, 6),
        (60, 130, {}, 5),
        (60, 130, {"ethnicity": "asian"}, 10),
        (60, 130, {"rheumatoid_arthritis": 1}, 9),
        (60, 130, {"estrogen_ever": 0}, 6),
        (60, 130, {"fragility_wrist": 1, "fracture_age": 45}, 5),
        (60, 130, {"fragility_wrist": 1, "fracture_age": 46}, 9),
        (60, 130, {"fragility_spine": 1, "fracture_age": 46}, 5),
        (
            60,
            130,
            {f"fragility_{s}": 1 for s in ("hip", "wrist", "rib")} | {"fracture_age": 55},
            17,
        ),
    ],
)
def test_score_adds_its_six_items_and_refers_from_6(age, pounds, history, points):
    index = score(woman(age, pounds * LB, **history))
    assert (index.span, index.refer) == ((points, points), points >= 6)


@pytest.mark.parametrize(
    ("weight", "history", "points", "refer"),
    [
        (65, {}, 1, True),
        (65.1, {}, 1.02, False),
        (65, {"estrogen_now": 1}, 3, False),
        (55, {"fragility_fracture": 1}, -3, True),
    ],
)
def test_osiris_is_low_risk_only_above_1(weight, history, points, refer):
    index = osiris(woman(60, weight, **history))
    assert (index.span, index.refer) == ((points, points), refer)


def test_an_unanswered_question_gives_a_span_and_a_verdict_only_if_both_ends_agree():
    open_verdict, firm = (orai(woman(age, 65, estrogen_now=None)) for age in (55, 65))
    assert (open_verdict.score, open_verdict.verdict) == ("8 to 10", "cannot be told")
    assert (firm.score, firm.verdict) == ("12 to 14", "refer")


@pytest.mark.parametrize(
    ("patient", "applying"),
    [
        (woman(45, 60), ["OST", "ORAI", "SCORE", "OSIRIS"]),
        (woman(44, 60), ["OST", "OSIRIS"]),
        (woman(48, 60, postmenopausal=0), ["ORAI"]),
        (woman(54, 60, postmenopausal=None), ["ORAI"]),
        (
            woman(60, 60, glucocorticoid_mg_day=5, glucocorticoid_months=6),
            ["OST", "SCORE", "OSIRIS"],
        ),
        (woman(50, 60, sex="male"), ["OST"]),
        (woman(49, 60, sex="male"), []),
        (woman(60, None), []),
    ],
)
def test_an_index_is_scored_only_for_the_people_it_was_made_for(patient, applying):
    assert [index.name for index in screening_indices(patient) if index.span] == applying


def test_das28_matches_the_worked_example_and_outranks_a_typed_score():
    parts = {"tender_joint_count": 4, "swollen_joint_count": 2, "patient_global": 50, "das28": 2}
    found = das28(Facts(parts | {"esr_mm_h": 30, "crp_mg_l": 10}))
    assert found == (Das28("DAS28-ESR", 4.60), Das28("DAS28-CRP", 4.04))
    assert [each.value for each in das28(Facts(parts))] == [2]


def test_das28_reads_an_esr_of_0_as_1():
    zeros = dict.fromkeys(("tender_joint_count", "swollen_joint_count", "patient_global"), 0)
    assert das28(Facts(zeros | {"esr_mm_h": 0}))[0].value == 0


@pytest.mark.parametrize(
    ("value", "activity"),
    [(2.59, "rem"), (2.6, "low"), (3.2, "low"), (3.21, "mod"), (5.1, "mod"), (5.11, "high")],
)
def test_das28_bands(value, activity):
    assert Das28("", value).activity.startswith(activity)
