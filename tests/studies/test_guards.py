import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bonecore
from bonecore.clinical.bone_status import CLASSES
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.errors import InputError
from bonecore.studies.outcome import read_outcome
from bonecore.studies.plan import plan_study
from bonecore.studies.settings import Settings


@pytest.fixture(scope="module")
def people():
    columns = ["id", "age", "sex", "weight_kg", "height_cm", "alp_u_l", "t_score", "bone_status"]
    return simulated_cohort(500, seed=1)[columns]


def cohort(table, outcome="outcome", **settings):
    return plan_study(table, Settings(outcome, **settings)).cohort


def flagged(found, kind):
    return {name for guard in found.guards if guard.kind == kind for name in guard.columns}


def z_score(people):
    """Of another site than the lowest, and with age and sex taken out."""
    site = people["t_score"] + np.random.default_rng(0).normal(0, 0.6, len(people))
    return site + 0.03 * (people["age"] - 60) - 0.5 * (people["sex"] == "male") + 0.8


@pytest.mark.parametrize(
    "disguise",
    [
        lambda p: p["t_score"],
        lambda p: 0.858 + 0.12 * p["t_score"],
        lambda p: (858 + 120 * z_score(p)).round(),
        lambda p: (100 + 14 * p["t_score"]).round(),
        lambda p: -p["t_score"],
        z_score,
        lambda p: z_score(p).where(p.index % 2 == 0),
        lambda p: p["bone_status"].map(dict(zip(CLASSES, "BCA", strict=True))),
        lambda p: (p["bone_status"] == "osteoporosis") * 1.0,
        lambda p: p["age"].where(p["bone_status"] == "osteoporosis"),
    ],
)
@pytest.mark.parametrize("outcome", ["bone_status", "t_score"])
def test_density_under_any_header_is_left_out_and_named(people, disguise, outcome):
    found = cohort(people.assign(column_7=disguise(people)), outcome)
    assert found.inputs == ("age", "sex", "weight_kg", "height_cm", "alp_u_l")
    assert flagged(found, "leak") == {"id", "column_7", "t_score", "bone_status"} - {outcome}


def test_a_z_score_is_found_in_a_small_real_sample_with_few_cases(nhanes_cohort):
    spine = nhanes_cohort["t_score_spine"]
    peers = spine.groupby([nhanes_cohort["sex"], nhanes_cohort["age"] // 5]).transform("mean")
    table = nhanes_cohort[["age", "weight_kg", "bone_status"]].assign(q=spine - peers)
    assert flagged(cohort(table.sample(250, random_state=1), "bone_status"), "leak") == {"q"}


def test_bone_status_is_known_for_what_it_is_under_a_code(people):
    coded = people[["age"]].assign(
        group=people["bone_status"].map(CLASSES.index), a=people["t_score"], b=z_score(people)
    )
    assert cohort(coded, "group").inputs == ("age",)


def test_a_t_score_is_a_fair_input_for_a_fracture(people):
    fracture = np.random.default_rng(0).logistic(-2 - people["t_score"]) > 0
    found = cohort(people.assign(osteoporotic_fracture=fracture), "osteoporotic_fracture")
    assert "t_score" in found.inputs


def test_identifiers_and_consequences_of_the_outcome_are_left_out(planted):
    table = planted().sort_values("outcome", ignore_index=True)
    table = table.assign(
        ref=table.index * 7.0,
        SiteID=table.index % 5,
        hip=(table["outcome"] == "yes") & (table.index % 3 == 0),
    )
    found = cohort(table)
    assert flagged(found, "leak") == {"ref", "SiteID", "hip"}
    assert found.inputs == tuple(f"x{i}" for i in range(6))


def test_only_keep_overrules_a_guard(people):
    assert "t_score" not in cohort(people, "bone_status", inputs=("age", "t_score")).inputs
    found = cohort(people, "bone_status", keep=("T-score",))
    assert "t_score" in found.inputs
    assert any(guard.message.startswith("Kept as asked") for guard in found.guards)


def test_the_glow_table_keeps_its_risk_factors_and_nothing_else(public_data):
    found = cohort(bonecore.read_table(public_data / "glow500.txt"), "fracture")
    assert flagged(found, "leak") == {"id", "SITE_ID", "PHY_ID"}
    assert found.treatments == ("BONEMED", "BONEMED_FU")
    assert len(found.inputs) == 11
    assert len(found.counted) == 500


@pytest.mark.parametrize("column", ["id", "Patient code", "Akte", "nummer", None])
def test_a_patients_rows_stay_in_one_fold_without_being_named(planted, column):
    once = planted(120).assign(who=np.random.default_rng(0).permutation(9000)[:120])
    again = once.assign(x5=once["x5"] + 3, x4=once["x4"] - 2) if column else once
    table = pd.concat([once, again], ignore_index=True)
    who = table.pop("who")
    if column:
        table[column] = who if column == "nummer" else [f"K-{number}" for number in who]
    plan = plan_study(table, Settings("outcome"))
    arm = plan.arms[0]
    assert column not in arm.inputs
    assert who[plan.cohort.counted].nunique() == len(plan.cohort.counted) == 120
    for _, train, test in arm.protocol.splits(arm.dataset(plan.cohort)):
        assert not set(who[train]) & set(who[test])


def test_people_who_merely_look_alike_are_not_one_patient(people):
    coarse = people[["age", "sex", "bone_status"]].assign(weight_kg=people["weight_kg"].round(-1))
    assert len(cohort(coarse, "bone_status").counted) == 500


@pytest.mark.parametrize(
    ("cells", "event", "classes"),
    [
        ([1.0, 0.0], None, ("no", "yes")),
        (["Yes", "no ", "Y"], None, ("no", "yes")),
        ([True, False], "0", ("yes", "no")),
        (["Osteoporotic", "normal", "Osteopaenia"], None, CLASSES),
        (["fracture", "no fracture"], None, ("no fracture", "fracture")),
        (["low bone mass", "normal"], None, ("normal", "low bone mass")),
        (["Case", "Control"], None, ("Control", "Case")),
        (["hip", "knee"], None, ("knee", "hip")),
        ([2.0, 0.0, 1.0], None, ("0", "1", "2")),
        ([1.0, 2.0], "1", ("2", "1")),
        (["left", "both", "right"], "Both", ("left", "right", "both")),
    ],
)
def test_the_event_comes_last(cells, event, classes):
    assert read_outcome(pd.DataFrame({"o": cells}), "o", event)[0].classes == classes


@pytest.mark.parametrize("cells", [[1.0, 2.0], ["A", "B"], [1.0, 2.0, 3.0]])
def test_an_order_that_would_be_a_guess_is_asked_for(cells):
    with pytest.raises(InputError, match="--event"):
        read_outcome(pd.DataFrame({"o": cells}), "o")


def test_t_scores_fall_into_the_who_classes_at_their_boundaries():
    table = pd.DataFrame({"t_score": [-1.0, -1.01, -2.49, -2.5, np.nan]})
    assert read_outcome(table, "t_score")[1].tolist() == [0, 1, 1, 2, -1]


def test_labels_are_dxa_only_on_some_basis(people):
    assert cohort(people, "bone_status").labels.method == "other"
    assert cohort(people, "bone_status", labels="DXA").labels.method == "DXA"
    with_hip = people.assign(t_score_total_hip=people["t_score"])
    assert cohort(with_hip, "bone_status").labels.method == "DXA"
    assert cohort(with_hip, "bone_status", labels="ultrasound").labels.method == "ultrasound"


def test_an_impossible_value_is_unknown_and_named(people):
    found = cohort(people.assign(weight_kg=[720.0, *people["weight_kg"][1:]]), "bone_status")
    assert np.isnan(found.encoded["weight_kg"][0])
    assert any("Patient row 1: 720 kg is outside" in guard.message for guard in found.guards)


@pytest.mark.parametrize(
    ("protocol", "rows"), [("default", 300), ("fracture", 299), ("osteoarthritis", 298)]
)
def test_each_protocol_has_its_rule_for_missing_inputs(planted, protocol, rows):
    table = planted(inputs=20)
    table.iloc[0, :11] = table.iloc[1, :12] = np.nan
    assert len(cohort(table, protocol=protocol).y) == rows


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda t: t[:30], {}, "30 rows .* At least 40"),
        (lambda t: t[:0], {}, "it is empty"),
        (lambda t: t.assign(outcome=["yes"] * 9 + ["no"] * 291), {}, "9 yes.* 10 in each"),
        (lambda t: t.assign(outcome=t["x0"]), {}, "two or three classes"),
        (lambda t: t.assign(id=t.index % 20), {}, "20 patients.*--patient"),
        (lambda t: t[["outcome"]].assign(same=1), {}, "No column is left"),
        (lambda t: t.assign(age="old"), {}, '"age": 300 of 300 values cannot be used'),
        (lambda t: t, {"exclude": ("x11",)}, '--exclude: .*Did you mean "x1"'),
        (lambda t: t, {"kinds": ("forest",)}, "no model kind"),
        (lambda t: t, {"protocol": "best"}, "no protocol"),
        (lambda t: t, {"folds": 1}, "--folds"),
        (lambda t: t, {"without": "x0=1"}, "patellar"),
    ],
)
def test_a_study_that_cannot_be_done_is_refused_with_the_cause(planted, change, settings, message):
    with pytest.raises(InputError, match=message):
        cohort(change(planted()), **settings)


cells = st.sampled_from(
    [np.nan, 0.0, 1.0, 2.0, -2.6, 1e9, np.inf, "yes", "No", "x", "", "1/2/2020"]
)
headers = st.sampled_from(["id", "age", "sex", "t_score", "bone_status", "bmi", "a", "Patient"])


@given(st.dictionaries(headers, st.lists(cells, min_size=1, max_size=5), max_size=4))
def test_any_columns_give_a_plan_or_a_message(planted, columns):
    table = planted(60, 2, offset=0)
    for name, values in columns.items():
        table[name] = pd.Series(values * 60)[:60]
    try:
        found = cohort(table)
    except InputError:
        return
    assert not np.isinf(found.encoded[list(found.inputs)]).any(axis=None)


@pytest.mark.parametrize(("header", "known"), [("t_score_spine", True), ("v2", False)])
def test_one_sites_t_score_is_left_out_of_bone_status_under_a_bare_name(people, header, known):
    site = people["t_score"] + np.random.default_rng(0).normal(0.3, 0.55, len(people))
    group = people["bone_status"].map(CLASSES.index).astype(int)
    table = people[["age", "sex"]].assign(Group=group, **{header: site})
    found = cohort(table, "Group", labels="not-bone-status")  # a named density outranks that
    assert found.inputs == ("age", "sex")
    assert found.labels.of_density is known


def test_a_count_that_only_cases_have_is_left_out(planted):
    table, rng = planted(), np.random.default_rng(0)
    counted = (table["outcome"] == "yes") & (rng.random(len(table)) < 0.7)
    table["events"] = counted * rng.integers(1, 6, len(table))
    table["visits"] = rng.integers(0, 6, len(table))
    assert flagged(cohort(table), "leak") == {"events"}
