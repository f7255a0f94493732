"""Every preset as it ships, but on two folds and with the quickest of its kinds."""

from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm

from bonecore.bundles.store import bundle_bytes
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.models import kinds
from bonecore.studies.export import study_model
from bonecore.studies.plan import plan_study
from bonecore.studies.presets import PRESETS
from bonecore.studies.run import run_study
from bonecore.studies.settings import Settings
from tests.models.test_kinds import holds_a_row

# Inputs, and kinds. With many inputs, any selection outside the folds would lift noise off 0.5.
SMALL = {
    "default": (24, ()),
    "ra": (6, ()),
    "fracture": (24, ("nearest-neighbours", "decision-tree", "xgboost-svm")),
    "osteoarthritis": (24, ("logistic", "decision-tree")),
    "patellar": (500, ()),
}
PLANTED = {"x0", "x1"}


@pytest.fixture(scope="module")
def studied(planted):
    @cache
    def study(protocol, shuffled):
        inputs, chosen = SMALL[protocol]
        table = planted(300, inputs)
        table.iloc[::15, 2] = np.nan
        if shuffled:
            table["outcome"] = np.random.default_rng(0).permutation(table["outcome"])
        settings = Settings("outcome", protocol=protocol, kinds=chosen, folds=2, repeats=1)
        whole = kinds.cnn_svm
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(kinds, "cnn_svm", lambda task: whole(task).set_params(epochs=12))
            return run_study(table, settings)

    return study


def table(result, title):
    return next(found for found in result.tables if found.title.startswith(title))


def first_two(found):
    return {row[0] for row in found.rows[:2]}


@pytest.mark.parametrize("protocol", PRESETS)
def test_shuffled_labels_give_chance(studied, protocol):
    result = studied(protocol, True)
    aucs = [entry.auc.value for entry in (*result.models, result.baseline)]
    for found in (found for found in result.tables if "AUC" in found.columns):
        aucs += [float(row[found.columns.index("AUC")].split()[0]) for row in found.rows]
    # Here the AUC of noise has a standard error near 0.05. Leakage can only raise it.
    assert 0.35 < min(aucs) <= max(aucs) < 0.61
    assert result.winner_auc.low < 0.5


@pytest.mark.parametrize("protocol", PRESETS)
def test_a_planted_signal_is_found_and_explained_by_its_variables(studied, protocol):
    result = studied(protocol, False)
    assert result.winner_auc.low > 0.6
    explained = study_model(result, "planted").explain(result.cohort.table[:15])
    effects = np.abs(explained.effects_on()).mean(axis=0)
    assert {explained.variables[i].name for i in effects.argsort()[-2:]} == PLANTED


def test_the_ra_preset_selects_the_planted_variables_and_tests_each_pair(studied):
    result = studied("ra", False)
    assert first_two(table(result, "Kept by")) == PLANTED
    assert {row[4] for row in table(result, "Pairwise").rows} == {"<0.001"}
    bundle = bundle_bytes(study_model(result, "ra", "cnn-svm"))
    assert not holds_a_row(bundle, result.cohort.numbers)


def test_the_fracture_preset_ranks_the_planted_variables_first(studied):
    result = studied("fracture", False)
    importance = table(result, "Comprehensive")
    assert first_two(importance) == PLANTED
    score, *measures = map(float, importance.rows[5][1:])
    assert score == pytest.approx(np.dot([0.2, 0.3, 0.3, 0.2], measures), abs=0.001)
    assert table(result, "Coefficient").rows[0][:4] == ("0.2", "0.3", "0.3", "0.2")
    refit = result.entry("xgboost-svm-top-twenty").predictor.inputs
    assert len(refit) == 20
    assert set(refit) > PLANTED
    assert [len(table(result, title).rows) for title in ("Imputation", "Resampling")] == [4, 7]
    assert all(min(line.y) > 0.5 for line in result.curves[0].lines.values())


def test_the_osteoarthritis_preset_gives_the_planted_variables_their_odds_ratios(studied):
    result = studied("osteoarthritis", False)
    assert first_two(table(result, "Mutual")) == PLANTED
    rows = table(result, "Odds").rows
    assert [row[0] for row in rows if row[2] == "<0.001"] == [f"x{n}, per 10 units" for n in "01"]
    fit = sm.Logit(result.cohort.y, sm.add_constant(result.cohort.encoded.drop(columns="outcome")))
    expected = np.exp(10 * fit.fit(disp=False).params[1:])
    assert [float(row[1].split()[0]) for row in rows] == pytest.approx(list(expected), abs=5e-3)
    assert {"logistic", "logistic-smote"} <= {entry.key for entry in result.models}


def test_the_patellar_preset_selects_the_planted_variables_in_every_fold(studied):
    stability = table(studied("patellar", False), "Selection")
    assert {(row[0], row[2]) for row in stability.rows[:2]} == {("x0", "100%"), ("x1", "100%")}


def test_the_patellar_preset_speaks_of_radiomics_only_where_there_are_some(studied):
    result = studied("patellar", False)
    assert result.entry().label.endswith("selected inputs only")
    assert "radiomics" not in str(result.tables).lower()


def test_the_patellar_preset_has_five_feature_sets_two_tasks_and_a_rerun():
    people = simulated_cohort(250, seed=1)[["age", "weight_kg", "height_cm", "bone_status"]]
    people["estrogen_free_years"] = np.arange(250.0) % 25
    for number in range(12):
        people[f"original_glcm_F{number}"] = np.random.default_rng(number).normal(size=250)
    settings = Settings(
        "bone_status",
        exclude=("weight_kg", "height_cm"),
        protocol="patellar",
        folds=3,
        repeats=2,
        without="estrogen_free_years=0",
    )
    result = run_study(people, settings)
    clinical = {frozenset(n for n in e.predictor.inputs if "glcm" not in n) for e in result.models}
    assert len(result.models) == 5
    assert clinical == {
        frozenset(["age", "bmi", "estrogen_free_years"][start:stop])
        for start, stop in ((0, 0), (1, 2), (0, 2), (0, 3))
    }
    titles = [found.title for found in result.tables[:3]]
    assert titles == ["All classes", "Osteoporosis against the rest", "Without the subgroup of 10"]
    assert table(result, "AUC by the cap").columns[1:] == ("5", "10", "20", "30")


@pytest.mark.parametrize(
    ("protocol", "models", "splits"),
    [
        ("default", 4, 5),
        ("ra", 2, 5),
        ("fracture", 17, 10),
        ("osteoarthritis", 14, 5),
        ("patellar", 1, 200),
    ],
)
def test_a_preset_as_it_ships(planted, protocol, models, splits):
    small, large = (
        plan_study(planted(n, 24), Settings("outcome", protocol=protocol)) for n in (200, 2000)
    )
    assert len(small.design.contenders) == models
    arm = small.design.contenders[0]
    assert len(arm.protocol.splits(arm.dataset(small.cohort))) == splits
    assert 0 < small.seconds < large.seconds
    for arm in small.design.contenders:  # every option is one that its estimator takes
        for settings in arm.options.get("grid", [{}]):
            made = arm.estimator(small.cohort)
            if settings:
                made.estimator.classifier.set_params(**settings)
