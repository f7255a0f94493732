import shlex

import msgspec
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import bonecore
from bonecore.assessment.evidence import evidence
from bonecore.bundles.store import bundle_bytes, read_bundle
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.errors import InputError
from bonecore.reports.card import performance
from bonecore.studies.export import study_model
from bonecore.studies.plan import plan_study
from bonecore.studies.result import read_result, result_bytes
from bonecore.studies.run import run_study
from bonecore.studies.settings import Settings
from tests.models.test_kinds import holds_a_row

KINDS = ("logistic", "additive", "nearest-neighbours")


@pytest.fixture(scope="module")
def people():
    columns = "id weight_kg height_cm alp_u_l age sex alendronate t_score bone_status"
    table = simulated_cohort(1200, seed=2)[columns.split()]
    table.loc[3, ["t_score", "bone_status"]] = np.nan
    table["id"] = [f"record-{number}" for number in table.index]
    return table.assign(Ward=np.take(["east", "north", "west"], table.index % 3))


@pytest.fixture(scope="module")
def result(people):
    made = run_study(people, Settings("bone_status", kinds=KINDS, labels="DXA"))
    return read_result(result_bytes(made), "study")


def test_the_leaderboard_is_scikit_learns_figures_for_the_held_out_rows(result, people):
    for entry in (*result.models, result.baseline, result.majority):
        rows = result.predictions(entry.key)
        event, risks = rows["bone_status"] == "osteoporosis", rows["p_osteoporosis"]
        assert entry.auc.value == pytest.approx(metrics.roc_auc_score(event, risks))
        assert entry.validation.brier == pytest.approx(metrics.brier_score_loss(event, risks))
        expected = metrics.average_precision_score(event, risks)
        assert entry.average_precision == pytest.approx(expected)
    known = people.iloc[result.cohort.rows].reset_index(drop=True)
    pd.testing.assert_frame_equal(rows[list(people)], known, check_dtype=False)
    assert result.baseline.label.startswith("OST")
    assert [entry.auc.value for entry in result.models] == sorted(
        (entry.auc.value for entry in result.models), reverse=True
    )


def test_treatments_are_left_out_and_compared(result):
    assert "alendronate" not in result.entry().predictor.inputs
    assert [row[0] for row in result.tables[0].rows] == ["Without", "With"]
    assert result.tables[0].rows[0][1] == f"{result.entry().auc:.3f}"


@pytest.mark.parametrize("key", KINDS[:2])
def test_a_saved_model_scores_explains_and_holds_no_patient(result, people, key):
    data = bundle_bytes(study_model(result, "mine", key))
    model = read_bundle(data, "mine")
    explained = model.explain(people[:300])
    risks = model.predict(people)["p_osteoporosis"]
    assert [variable.name for variable in model.variables].count("Ward") == 1
    assert explained.of(0).probability == pytest.approx(risks[0])
    assert explained.of(0).base == pytest.approx(risks.mean(), abs=0.01)
    assert model.card.validation.auc["osteoporosis"].value <= result.winner_auc.value + 1e-12
    assert "female" in model.card.screening.thresholds
    assert evidence(model.card).validated
    assert not holds_a_row(data, result.cohort.numbers)
    assert "record-" not in msgspec.json.encode(model.card).decode()


def test_nearest_neighbours_is_compared_but_not_saved(result):
    with pytest.raises(InputError, match="never saved"):
        study_model(result, "mine", "nearest-neighbours")


def test_folds_fitted_side_by_side_give_the_same_result(people, monkeypatch):
    monkeypatch.setattr("bonecore.studies.run._WORTH_PROCESSES", 0)
    settings = Settings("t_score", kinds=("logistic",))
    alone, together = (run_study(people, settings, jobs=jobs).predictions() for jobs in (1, 2))
    pd.testing.assert_frame_equal(alone, together, check_exact=True)


def test_bone_status_with_no_word_on_dxa_is_exploratory(people):
    found = run_study(people, Settings("t_score", kinds=("logistic",)))
    assert evidence(study_model(found, "mine").card).reasons == (
        "its labels are not known to come from DXA",
    )


def test_the_default_kind_learns_from_classes_alone_and_stays_monotone(people):
    found = run_study(people.drop(columns="t_score"), Settings("bone_status", kinds=("additive",)))
    assert found.winner_auc.value > 0.78
    older = pd.DataFrame({"age": np.arange(45.0, 80), "sex": "female", "weight_kg": 60.0})
    risks = study_model(found, "mine").predict(older)["p_osteoporosis"]
    assert risks.is_monotonic_increasing
    assert risks.iloc[-1] > 2 * risks.iloc[0]


def test_the_default_kind_needs_no_age_sex_or_weight(planted):
    table = planted(400).drop(columns="outcome")
    noise = np.random.default_rng(1).normal(0, 0.8, 400)
    with_t = table.assign(t_score=-1.5 + 0.07 * (table["x0"] - 50) + noise)
    unordered = table.assign(
        site=np.take(["a", "c", "b"], np.digitize(with_t["t_score"], [-2, -1]))
    )
    assert run_study(with_t, Settings("t_score", kinds=("additive",))).winner_auc.value > 0.75
    found = run_study(unordered, Settings("site", event="a", kinds=("additive",)))
    assert found.entry().validation.auc["b"].value > 0.75


def test_copies_of_patients_add_nothing_to_the_figures(planted):
    table = planted(150)
    table["outcome"] = np.random.default_rng(0).permutation(table["outcome"])
    found = run_study(pd.concat([table] * 4), Settings("outcome", kinds=("nearest-neighbours",)))
    assert found.entry().validation.n == 150
    assert found.winner_auc.low < 0.5


def test_settings_and_seed_reproduce_a_study(planted):
    settings = Settings("outcome", kinds=("xgboost",), folds=2, sampler="smote", seed=3)
    copy = msgspec.json.decode(msgspec.json.encode(settings), type=Settings)
    first, second = (result_bytes(run_study(planted(120), one)) for one in (settings, copy))
    assert first == second
    assert shlex.split(Settings("Any fracture?", exclude=("a", "b")).command("t.csv"))[2:6] == [
        *("t.csv", "--outcome=Any fracture?", "--exclude=a,b", "--seed=0")
    ]


def test_progress_rises_to_one_and_can_cancel(planted):
    shares, settings = [], Settings("outcome", kinds=("logistic",))
    run_study(planted(), settings, lambda share, what: shares.append(share))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1], len(set(shares))) == (0, 1, 8)

    def cancel(share, what):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_study(planted(), settings, cancel)


def test_a_kind_that_cannot_take_so_many_inputs_is_left_out_unless_asked_for(planted):
    wide = planted(100, 151)
    assert "additive" not in [arm.kind for arm in plan_study(wide, Settings("outcome")).arms]
    with pytest.raises(InputError, match="up to 150 inputs"):
        plan_study(wide, Settings("outcome", kinds=("additive",)))


@pytest.mark.parametrize("protocol", ["default", "osteoarthritis", "patellar"])
def test_the_smallest_table_that_is_accepted_can_be_studied(planted, protocol):
    table = planted(40, 2).assign(outcome=[0, 0, 1, 2] * 10, rare=[1] + [0] * 39)
    settings = Settings(
        "outcome", protocol=protocol, kinds=KINDS[:2], folds=2, repeats=1, sampler="smote-tomek"
    )
    found = read_result(result_bytes(run_study(table, settings)), "study")
    assert not evidence(study_model(found, "tiny").card).validated


@pytest.mark.parametrize("seed", range(3))
def test_the_saved_additive_model_expects_as_many_cases_as_there_were(public_data, seed):
    table = bonecore.read_table(public_data / "glow500.txt")
    result = run_study(table, Settings("FRACTURE", kinds=("additive",), folds=2, seed=seed))
    expected = study_model(result, "glow").predict(table)["p_yes"].sum()
    assert expected == pytest.approx(125, rel=0.02)


def test_a_two_class_card_has_one_auc_which_allows_for_the_choice(planted):
    table = planted(150, 8).drop(columns=["x0", "x1"])
    result = run_study(table, Settings("outcome", kinds=("logistic", "naive-bayes"), folds=2))
    figures = study_model(result, "noise").card.validation
    assert figures.auc["no"] == figures.auc["yes"]
    assert figures.auc["yes"].value < result.entry().auc.value
    assert [row[0] for row in performance(figures).rows if row[0].startswith("AUC")] == ["AUC"]
