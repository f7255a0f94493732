import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import bonecore
from bonecore.assessment.evidence import evidence
from bonecore.bundles.store import bundle_bytes, read_bundle
from bonecore.clinical.bone_status import CLASSES, who_class
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.errors import InputError
from bonecore.studies.export import study_model
from bonecore.studies.external import validate_model
from bonecore.studies.run import run_study
from bonecore.studies.settings import Settings


@pytest.fixture(scope="module")
def model():
    return bonecore.load_model("bone-status")


@pytest.fixture(scope="module")
def clinic():
    """Women of 55 or more, whose bones are weaker than the model expects."""
    people = simulated_cohort(2500, seed=3).query("sex == 'female' and age >= 55")
    table = people[["id", "age", "sex", "weight_kg"]].assign(t_score=people["t_score"] - 0.6)
    return table.assign(status=np.take(CLASSES, who_class(table["t_score"])))


@pytest.mark.parametrize("outcome", ["t_score", "status"])
def test_validation_is_of_the_unchanged_models_own_answers(model, clinic, outcome):
    found = validate_model(model, clinic, Settings(outcome)).validation
    event, risks = clinic["status"] == "osteoporosis", model.predict(clinic)["p_osteoporosis"]
    assert found.external
    assert found.auc["osteoporosis"].value == pytest.approx(roc_auc_score(event, risks))
    assert found.expected_over_observed == pytest.approx(risks.sum() / event.sum())
    assert found.baseline.name.startswith("OST")


def test_repeated_and_unscorable_rows_are_not_counted(model, clinic):
    table = pd.concat([clinic, clinic[:50], clinic[:3].assign(id="young", age=20)])
    found = validate_model(model, table, Settings("status"))
    assert found.validation.n == len(clinic)
    assert {"cells", "repeats"} <= {guard.kind for guard in found.guards}


def test_recalibration_sets_the_model_to_the_local_population(model, clinic):
    found = validate_model(model, clinic, Settings("status", labels="DXA"))
    local = read_bundle(bundle_bytes(found.recalibrated("local")), "local")
    risks = local.predict(clinic)["p_osteoporosis"]
    assert found.validation.expected_over_observed < 0.7
    assert risks.mean() == pytest.approx(np.mean(clinic["status"] == "osteoporosis"), abs=0.001)
    assert local.card.validation.expected_over_observed == pytest.approx(1, abs=0.02)
    assert evidence(local.card).reasons == ("it learned from simulated patients",)
    explained = local.explain(clinic[:1]).of(0)
    assert explained.probability == pytest.approx(risks.iloc[0])
    assert explained.base == pytest.approx(risks.mean(), abs=0.01)
    assert not local.screen(clinic[:1].assign(sex="male")).within_population[0]
    assert not local.screen(clinic[:1].assign(age=45)).scorable[0]


@pytest.mark.parametrize(
    ("change", "outcome", "message"),
    [
        (lambda t: t.assign(broke=t.index % 2), "broke", "classes no, yes, and the model has"),
        (lambda t: t, "age", "an input"),
        (lambda t: t.assign(status="normal"), "status", "some with and some without"),
        (lambda t: t.drop(columns="weight_kg"), "status", "Weight is missing"),
    ],
)
def test_a_table_that_cannot_test_the_model_is_refused(model, clinic, change, outcome, message):
    with pytest.raises(InputError, match=message):
        validate_model(model, change(clinic), Settings(outcome))


def test_a_models_own_rows_are_no_external_test_and_cannot_give_it_a_new_card(planted):
    table, settings = planted(), Settings("outcome", kinds=("logistic",))
    trained = study_model(run_study(table, settings), "own")
    again = validate_model(trained, table.sample(frac=1, random_state=0), settings)
    assert not again.validation.external
    with pytest.raises(InputError, match="learned from"):
        again.recalibrated("flattered")
    as_many_cases = planted(seed=1).assign(outcome=table["outcome"])
    assert validate_model(trained, as_many_cases, settings, new_patients=True).validation.external


def test_a_table_that_may_overlap_is_not_external_and_earns_no_better_card(planted):
    table, settings = planted(), Settings("outcome", kinds=("decision-tree",))
    trained = study_model(run_study(table, settings), "own")
    found = validate_model(trained, pd.concat([table[:280], planted(20, seed=1)]), settings)
    claimed = trained.card.validation.auc["yes"]
    assert found.validation.auc["yes"].low > claimed.low + 0.03
    assert not found.validation.external
    assert "--new-patients" in found.guards[-1].message
    assert found.recalibrated("local").card.validation.auc["yes"].low <= claimed.low


@pytest.mark.parametrize(("cycle", "external"), [("2005-06", False), ("2017-20", True)])
def test_the_cycles_behind_a_shipped_model_are_no_external_test(model, clinic, cycle, external):
    found = validate_model(model, clinic[:200].assign(cycle=cycle), Settings("status"))
    assert found.validation.external is external


@pytest.mark.parametrize(
    ("header", "answers", "event"),
    [
        ("Osteoporosis", ("No", "Yes"), None),
        ("osteoporosis (DXA)", (0, 1), None),
        ("Diagnosis", ("non-osteoporosis", "osteoporosis"), None),
        ("OP", (2, 1), "1"),
    ],
)
def test_bone_status_is_tested_against_osteoporosis_yes_or_no(
    model, clinic, header, answers, event
):
    has, risks = clinic["status"] == "osteoporosis", model.predict(clinic)["p_osteoporosis"]
    table = clinic[["age", "sex", "weight_kg"]].assign(id=clinic["id"])
    table[header] = np.take(answers, has)
    found = validate_model(model, table, Settings(header, event))
    figures = found.validation
    assert figures.counts == {"no osteoporosis": (~has).sum(), "osteoporosis": has.sum()}
    assert figures.auc["osteoporosis"].value == pytest.approx(roc_auc_score(has, risks))
    assert figures.expected_over_observed == pytest.approx(risks.sum() / has.sum())
    with pytest.raises(InputError, match="does not tell normal bone from osteopenia"):
        found.recalibrated("local")


@pytest.mark.parametrize(
    ("header", "event"),
    [("No osteoporosis", None), ("Osteopenia or osteoporosis", "yes"), ("Fracture", "yes")],
)
def test_another_yes_or_no_is_not_taken_for_osteoporosis(model, clinic, header, event):
    with pytest.raises(InputError, match="Is it the right column"):
        validate_model(model, clinic.assign(**{header: clinic.index % 2}), Settings(header, event))


@pytest.mark.parametrize(
    ("header", "labels", "counts"),
    [
        ("Group", None, False),
        ("Osteoporose", "other", False),
        ("OP", "ultrasound", False),
        ("Group", "DXA", True),
        ("Readmitted", "not-bone-status", True),
        ("Osteoporosis", "not-bone-status", False),
        ("Hip fracture", None, True),
    ],
)
def test_an_outcome_that_may_be_bone_status_counts_only_with_dxa(planted, header, labels, counts):
    table = planted(inputs=2).rename(columns={"outcome": header})
    result = run_study(table, Settings(header, kinds=("logistic",), labels=labels, repeats=1))
    reasons = evidence(study_model(result, "own").card).reasons
    assert ["DXA" in reason for reason in reasons] == ([] if counts else [True])
