import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bonecore
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.explain.shapley import shapley_values
from bonecore.models.fitted.predictor import Predictor

PATIENTS = simulated_cohort(50, seed=1)
MODELS = ["bone-status", "bone-status-cnn-svm"]


class Quadratic(Predictor):
    """x0 * x1 plus a weighted sum, whose Shapley values can be worked out by hand."""

    def outputs(self, rows):
        return (rows[:, 0] * rows[:, 1] + rows @ np.arange(rows.shape[1]))[:, None]


@pytest.mark.parametrize("players", [2, 5, 30, 90])
def test_a_product_is_shared_equally_and_a_sum_by_weight(players):
    base, effects = shapley_values(Quadratic(), np.ones((1, players)), np.zeros((3, players)))
    assert base.item() == 0
    expected = np.arange(players) + np.where(np.arange(players) < 2, 0.5, 0)
    np.testing.assert_allclose(effects[0, :, 0], expected, atol=1e-8)


@pytest.mark.parametrize("name", MODELS)
def test_values_equal_those_of_shaps_exact_explainer(name):
    import shap

    model = bonecore.load_model(name)
    patient = PATIENTS.head(1)[["age", "sex", "weight_kg", "height_cm", "hdl_mmol_l"]]
    row = model.screen(patient).rows
    known = ~np.isnan(row[0])

    def outputs(entered):
        rows = np.full((len(entered), len(known)), np.nan)
        rows[:, known] = entered
        return model.predictor.outputs(rows)

    explainer = shap.KernelExplainer(outputs, model.background[:, known])
    expected = explainer.shap_values(row[0, known], l1_reg=False, silent=True)
    np.testing.assert_allclose(model.explain(patient).effects[0, known], expected, atol=1e-5)


def test_the_additive_shortcut_equals_scoring_every_mixed_row():
    model = bonecore.load_model("bone-status")
    rows = model.screen(PATIENTS.head(1)).rows
    masks = np.random.default_rng(0).random((len(model.background), 20, rows.shape[1])) < 0.5
    np.testing.assert_allclose(
        list(model.predictor.coalition_outputs(rows, model.background, masks)),
        Predictor.coalition_outputs(model.predictor, rows, model.background, masks),
        atol=1e-10,
    )


@given(st.sampled_from(MODELS), st.integers(0, 49), st.sets(st.sampled_from(list(PATIENTS))))
def test_a_waterfall_ends_at_the_predicted_number(name, row, dropped):
    model = bonecore.load_model(name)
    patient = PATIENTS.iloc[[row]].drop(columns=list(dropped - set(model.required)))
    explanations, predicted = model.explain(patient), model.predict(patient).iloc[0]
    for state in model.classes:
        one = explanations.of(0, state)
        end = one.base + sum(effect for _, effect in one.steps())
        assert end == pytest.approx(predicted[f"p_{state}"], abs=1e-5)


def test_a_patients_values_do_not_depend_on_the_batch():
    model = bonecore.load_model("bone-status")
    alone, together = model.explain(PATIENTS.iloc[[7]]), model.explain(PATIENTS)
    np.testing.assert_allclose(alone.effects[0], together.effects[7], atol=1e-12)


def test_an_explanation_speaks_in_clinical_units_and_names_what_is_missing():
    model = bonecore.load_model("bone-status")
    explanations = model.explain(pd.DataFrame({"age": [72], "sex": "female", "weight_kg": 52}))
    assert {label for label, _ in explanations[0].steps()} == {
        "Age 72 years",
        "Sex: female",
        "Weight 52 kg",
    }
    assert "Smokes now" in [variable.label for variable in explanations[0].not_entered]
    for_shap = explanations.to_shap()[0]
    assert for_shap.base_values + for_shap.values.sum() == pytest.approx(
        explanations[0].probability
    )
