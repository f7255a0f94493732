"""The osteoarthritis paper: seven tuned models with and without SMOTE, and odds ratios."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log10
from typing import Any

import pandas as pd
from sklearn.feature_selection import mutual_info_classif
from sklearn.model_selection import ParameterGrid

from bonecore.bundles.card import ODDS_RATIOS, Table
from bonecore.clinical.variable import Variable
from bonecore.clinical.wording import p_value
from bonecore.models.registry import KINDS, SAMPLERS
from bonecore.models.selection import LowVif, vif
from bonecore.studies.arms import Arm
from bonecore.studies.cohort import Cohort
from bonecore.studies.guards import Rules
from bonecore.studies.presets._tables import figures_table
from bonecore.studies.presets.preset import Design, Findings, Preset, Runs
from bonecore.validation.odds_ratios import odds_ratios


def _boosting_grid(depth: str, trees: str) -> list[dict[str, list[Any]]]:
    sizes = ((4, 300), (6, 700))
    return [{depth: [d], trees: [n], "learning_rate": [0.01, 0.05]} for d, n in sizes]


# Each grid, and the time that it takes over that of the plain kind.
_GRIDS: dict[str, tuple[Any, float]] = {
    "decision-tree": ({"max_depth": [2, 4, 8]}, 2.5),
    "random-forest": ({"n_estimators": [100, 500], "max_features": ["sqrt", 0.5]}, 6),
    "logistic": ({"C": [0.01, 0.1, 1.0]}, 2.5),
    "xgboost": (_boosting_grid("max_depth", "n_estimators"), 7),
    "catboost": (_boosting_grid("depth", "iterations"), 9),
    "mlp": ({"alpha": [0.1, 1.0]}, 2),
}


def _design(cohort: Cohort, arms: Sequence[Arm]) -> Design:
    contenders = [variant for arm in arms for variant in _variants(arm)]

    def findings(runs: Runs) -> Findings:
        by_label = {arm.label: runs[arm] for arm in contenders}
        yield figures_table("With and without resampling", "", "Model", by_label)
        if searched := [arm for arm in contenders if arm.options]:
            yield _chosen_settings(searched, runs)
        X = cohort.encoded.iloc[cohort.counted][list(cohort.inputs)]
        kept = X[LowVif().fit(X, cohort.event).kept_]
        yield _screening_of_inputs(cohort, X, kept, arms[0].protocol.seed)
        yield odds_ratio_table(cohort, list(kept))

    return Design(contenders, findings=findings)


def _variants(arm: Arm) -> Iterator[Arm]:
    arm = replace(arm, selectors=(LowVif(),))
    if arm.kind in _GRIDS:
        grid, effort = _GRIDS[arm.kind]
        arm = replace(arm, options={"grid": list(ParameterGrid(grid))}, effort=effort)
    yield replace(arm, sampler="none")
    if arm.sampler != "none" and not KINDS[arm.kind].prepares_itself:
        yield replace(arm, variant=SAMPLERS[arm.sampler])


def _chosen_settings(arms: Sequence[Arm], runs: Runs) -> Table:
    lines = []
    for arm in arms:
        traces = runs[arm].traces
        chosen = Counter(", ".join(f"{k} {v}" for k, v in t.settings.items()) for t in traces)
        settings, folds = chosen.most_common(1)[0]
        lines.append((arm.label, settings, f"{folds} of {len(traces)}"))
    return Table(
        "Grid search",
        "The settings chosen most often. Each training fold chose on three folds of its own, by "
        "log loss.",
        ("Model", "Settings", "Folds"),
        tuple(lines),
    )


def _screening_of_inputs(cohort: Cohort, X: pd.DataFrame, kept: pd.DataFrame, seed: int) -> Table:
    discrete = [cohort.by_name[name].kind != "number" for name in X]
    y = cohort.y[cohort.counted]
    shared = mutual_info_classif(X, y, discrete_features=discrete, random_state=seed)
    before, after = vif(X), vif(kept)
    return Table(
        "Mutual information and collinearity",
        "On all rows, for description. Inside each fold the input with the highest variance "
        "inflation factor (VIF) is dropped until none is above 10.",
        ("Input", "Mutual information", "VIF", "VIF afterwards"),
        tuple(
            (
                cohort.by_name[name].label,
                f"{information:.3f}",
                f"{before[name]:.1f}" if before[name] < 1000 else ">1,000",
                f"{after[name]:.1f}" if name in after else "dropped",
            )
            for name, information in pd.Series(shared, X.columns).nlargest(len(shared)).items()
        ),
    )


def odds_ratio_table(cohort: Cohort, inputs: Sequence[str]) -> Table:
    X = cohort.encoded.iloc[cohort.counted]
    terms = dict(term for name in inputs for term in _terms(cohort.by_name[name], X[name]))
    found = odds_ratios(pd.DataFrame(terms), cohort.event)
    return Table(
        ODDS_RATIOS,
        f"For {cohort.outcome.wording}, from one logistic regression on all patients, with Wald's "
        "intervals and tests. They are associations, uncorrected for multiple testing.",
        ("Input", "Odds ratio", "p"),
        tuple(
            (name, f"{found[name].ratio:.2f}", p_value(found[name].p_value))
            if name in found
            else (name, "cannot be estimated", "")
            for name in terms
        ),
    )


def _terms(variable: Variable, values: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    if variable.kind == "category":
        usual, *others = values.value_counts().index
        for level in sorted(others):
            contrast = f"{variable.decode(level)} against {variable.decode(usual)}"
            yield f"{variable.label}: {contrast}", (values == level).astype(float)
    elif variable.kind == "yes_no":
        yield variable.label, values
    else:
        # A round step near the spread, since per platelet every odds ratio would be 1.00.
        step = 10 ** int(log10(max(1, 2 * values.std())))
        yield f"{variable.label}, per {_amount(step, variable.unit)}", values / step


def _amount(step: int, unit: str) -> str:
    if step == 1:
        return {"years": "year", "": "unit"}.get(unit, unit)
    return f"{step:,}{' ×' * unit[:1].isdigit()} {unit or 'units'}"


PRESET = Preset(
    "Osteoarthritis paper",
    "Complete cases, VIF and mutual information, then seven models with a nested grid search, in "
    "five folds with and without SMOTE. Brier scores and odds ratios.",
    ("decision-tree", "random-forest", "logistic", "xgboost", "catboost", "mlp", "tabnet"),
    _design,
    sampler="smote",
    rules=Rules(most_missing=0, derived=("bmi",)),
    most_inputs=150,
)
