import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from bonecore import InputError, load_model
from bonecore.bundles.card import Table
from bonecore.charts.importance import beeswarm
from bonecore.charts.sankey import variable_sankey
from bonecore.charts.style import LOWERS, RAISES, figure, translucent
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.explain.cohort import Between, OneOf
from bonecore.reports.cohort import comparisons, patients
from bonecore.reports.cohort.scored import HeldOut, ScoredTable
from bonecore.reports.cohort.table_one import table_one
from bonecore.reports.cohort.view import Choices, View
from bonecore.reports.html import Section, offline_html

MODEL = load_model()
TABLE = simulated_cohort(400)


def explained(table, model=MODEL, held_out=None):
    scored = ScoredTable(model, table, held_out)
    list(scored.explaining.advance())
    return scored, scored.cohort(next(iter(scored.outcomes()), None))


def whole_view(table, **choices):
    return View(*explained(table), "A test.", [], Choices(**choices))


@pytest.fixture(scope="module")
def cohort():
    return explained(TABLE)[1]


@pytest.fixture(scope="module")
def shap():
    return MODEL.explain(TABLE)


def bands(chart):
    (trace,) = chart.figure.to_dict()["data"]
    labels, link = np.array(trace["node"]["label"]), trace["link"]
    ends = {"source": labels[link["source"]], "target": labels[link["target"]]}
    return pd.DataFrame(ends | {"value": link["value"], "colour": link["color"]})


def test_filters_keep_the_rows_that_pandas_keeps(cohort):
    chosen = [
        Between(CATALOGUE["age"], 50, 70),
        OneOf(CATALOGUE["estrogen_ever"], ("yes", "unknown")),
    ]
    kept = cohort.filtered(chosen)
    expected = TABLE.query("50 <= age <= 70 and estrogen_ever != 0")
    assert list(kept.ids) == list(expected["id"])
    assert sorted(kept.explanations.values.index) == list(expected.index)


def test_sankey_widths_equal_the_shap_tables_sums(cohort, shap):
    older = cohort.filtered([Between(CATALOGUE["age"], 60)])
    drawn = bands(variable_sankey(older.flows, MODEL.variables, MODEL.classes))
    for state in MODEL.classes:
        table = shap.table(state)[TABLE["age"] >= 60].drop(columns="shap_base")
        sums = 100 * table.abs().sum() / len(table)
        arriving = drawn[drawn["target"] == state.capitalize()].set_index("source")["value"]
        assert arriving.sum() == pytest.approx(sums.sum())
        assert arriving["Weight"] == pytest.approx(sums["shap_weight_kg"])


def test_sankeys_show_that_age_points_to_osteoporosis_and_weight_away(cohort, shap):
    overall = bands(variable_sankey(cohort.flows, MODEL.variables, MODEL.classes))
    colours = overall.query("target == 'Osteoporosis'").set_index("source")["colour"]
    assert list(colours[["Age", "Weight"]]) == [translucent(c, 0.45) for c in (RAISES, LOWERS)]
    pair = "osteoporosis vs normal"
    drawn = bands(variable_sankey(cohort.flows, MODEL.variables, MODEL.classes, pair))
    ends = drawn.set_index("source")["target"]
    assert list(ends[["Age", "Weight", "Sex: male"]]) == ["Osteoporosis", "Normal", "Normal"]
    total = np.abs(shap.effects_on(pair)).mean(axis=0).sum()
    assert drawn["value"].sum() == pytest.approx(100 * total)


def test_the_patients_sankey_counts_everyone_once(cohort):
    likeliest = MODEL.predict(TABLE).filter(like="p_").idxmax(axis=1).str[2:]
    counted = patients.routes(cohort).data.groupby(["Likeliest state", "Measured state"])[
        "patients"
    ]
    assert counted.sum().to_dict() == TABLE.groupby([likeliest, "bone_status"]).size().to_dict()


def test_a_dot_is_its_patients_own_value_and_the_sample_is_stated(cohort, shap):
    chart = beeswarm(cohort.explanations, MODEL.pairs)
    assert "a random 300 of 400" in chart.figure.layout.title.text
    trace = chart.figure.to_dict()["data"][-1]
    row, across, text = (trace[part][0] for part in ("customdata", "x", "text"))
    own = shap.of(row, MODEL.pairs[-1]).contributions
    (part,) = (part for part in own if text.startswith(f"{part.variable.label}:"))
    assert across == pytest.approx(100 * part.effect, abs=0.006)


def test_a_dot_is_left_out_only_where_another_covers_it(cohort):
    pair = MODEL.pairs[0]
    chart = beeswarm(cohort.explanations, [pair])
    dots = pd.concat(pd.DataFrame({"x": t.x, "text": t.text}) for t in chart.figure.data)
    assert chart.data["row"].nunique() == 300
    assert len(dots) < 0.8 * len(chart.data)
    half_a_percent = np.ptp(dots["x"]) / 200
    for label, effects in chart.data.groupby("variable")[f"shap {pair}"]:
        drawn = dots.loc[dots["text"].str.startswith(f"{label}:"), "x"].to_numpy()
        gaps = np.abs(100 * effects.to_numpy()[:, None] - drawn).min(axis=1)
        assert gaps.max() < half_a_percent, label


def test_a_shade_keeps_its_dots_under_another_since_the_legend_can_hide_that(cohort):
    alike = replace(cohort.explanations, effects=np.ones_like(cohort.explanations.effects))
    traces = beeswarm(alike, MODEL.pairs[:1]).figure.data
    ages = [sum(text.startswith("Age:") for text in trace.text) for trace in traces]
    assert min(ages) >= 7  # every dot is in one column, which a fifth of 300 patients fills


def test_table_one_agrees_with_pandas_and_scipy(cohort):
    table = table_one(cohort)
    rows = {row[0]: row[1:] for row in table.rows}
    by_state = [part for _, part in TABLE.groupby("bone_status")]
    low, middle, high = by_state[2]["age"].quantile([0.25, 0.5, 0.75])
    assert rows["Age, years"][3] == f"{middle:.0f} ({low:.0f} to {high:.0f})"
    p = stats.kruskal(*(part["crp_mg_l"] for part in by_state)).pvalue
    assert rows[f"{CATALOGUE['crp_mg_l'].label}, mg/L"][4:] == (f"{p:.3f}", "Kruskal-Wallis", "0")
    p = stats.chi2_contingency(pd.crosstab(TABLE["alcohol_use"], TABLE["bone_status"])).pvalue
    assert rows["Drinks alcohol"][4:6] == (f"{p:.3f}", "Chi-square")
    women = TABLE.query("sex == 'female'")["menopause_age"].isna()
    assert rows["Age at menopause, years"][6] == f"{women.sum()} ({women.mean():.0%})"


def test_subgroups_are_measured_each_on_its_own_patients(cohort):
    _, table = comparisons.subgroups(cohort, "sex", "osteoporosis vs normal")
    women = TABLE.query("sex == 'female' and bone_status != 'osteopenia'")
    chances = MODEL.predict(women)
    odds = chances["p_osteoporosis"] / chances["p_normal"]
    expected = roc_auc_score(women["bone_status"] == "osteoporosis", odds)
    assert {row[0]: row[-1] for row in table.rows}["Sex: female"].startswith(f"{expected:.2f} (")


def test_the_worst_error_is_the_one_that_was_planted():
    table = TABLE.head(40).copy()
    table.loc[7, ["age", "sex", "weight_kg", "bone_status"]] = [41, "male", 150, "osteoporosis"]
    assert patients.worst_errors(explained(table)[1])[0] == 7


def test_bad_rows_values_and_unused_columns_are_accounted_for():
    table = TABLE.head(30)[["id", "age", "sex", "weight_kg", "t_score"]].assign(
        das28=3.1, ward=["east", "west"] * 15, name=[f"Name {i}" for i in range(30)]
    )
    table.loc[3, "weight_kg"], table.loc[4, "t_score"], table.loc[5, "t_score"] = 720, 25, -2.5
    scored, cohort = explained(table)
    assert list(scored.left_out["id"]) == ["simulated-4"]
    assert list(scored.impossible.values()) == [1]
    assert scored.unused == [CATALOGUE["das28"].label, "ward", "name"]
    assert ("ward" in cohort.variables, "name" in cohort.variables) == (True, False)
    assert np.isnan(cohort.measured[4])
    assert cohort.measured[5] == 2


def test_a_table_that_cannot_be_scored_says_why():
    with pytest.raises(InputError, match=r"none of the 400 rows.*Weight is missing"):
        ScoredTable(MODEL, TABLE.drop(columns="weight_kg"))


def test_held_out_probabilities_stay_with_their_rows():
    table = TABLE.head(12).assign(age=[20, *[60] * 11])
    held_out = HeldOut(np.random.default_rng(0).dirichlet(np.ones(3), 12), np.arange(12) % 3)
    _, cohort = explained(table, held_out=held_out)
    assert cohort.probabilities.to_numpy() == pytest.approx(held_out.probabilities[1:])
    assert list(cohort.measured) == list(held_out.measured[1:])


def test_the_offline_file_holds_patient_rows_only_if_asked():
    table = TABLE.head(80).assign(record=np.arange(80) + 7_654_300.0)
    table.loc[0, "weight_kg"] = 143.217
    view = whole_view(table, variable="weight_kg")
    without, with_rows = (
        view.html(patient_rows=rows).decode().partition("<script>")[0] for rows in (False, True)
    )
    for private in ("simulated-", "143.2", "customdata", "76543"):
        assert private not in without
    assert all(private in with_rows for private in ("simulated-", "143.2", "customdata"))
    assert "Table 1" in without


def test_text_in_the_offline_file_stays_text():
    hostile = "</script><img src=x>"
    drawn = figure([{"type": "bar", "name": hostile}], hostile, height=200)
    blocks = [hostile, Table(hostile, hostile, (hostile,), ((hostile,),)), drawn]
    page = offline_html(hostile, [Section(hostile, blocks)]).decode()
    assert "<img src=x>" not in page
    (source,) = re.findall(r'application/json">(.*?)</script>', page)
    assert json.loads(source)["data"][0]["name"] == hostile


@pytest.mark.filterwarnings("error")
@settings(max_examples=12)
@given(
    rows=st.integers(10, 40),
    columns=st.sets(st.sampled_from(["t_score", "smoker", "menopause_age", "alp_u_l"])),
    alike=st.booleans(),
    colour_by=st.sampled_from(["age", "menopause_age", "smoker"]),
)
def test_every_view_copes_with_small_sparse_or_constant_tables(rows, columns, alike, colour_by):
    table = TABLE.loc[
        [0] * rows if alike else range(rows), ["age", "sex", "weight_kg", *sorted(columns)]
    ]
    view = whole_view(table, colour_by=colour_by, split_by=colour_by, variable="smoker")
    page = view.html(patient_rows=True).decode().partition("<script>")[0]
    assert f"{rows} patients explained" in page
    assert not re.search(r"\bnan\b", page, re.IGNORECASE)
