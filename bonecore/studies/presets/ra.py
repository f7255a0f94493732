"""The RA paper: a correlation filter, RFECV, and a CNN-SVM for each pair of classes."""

from collections.abc import Sequence

import numpy as np

from bonecore.bundles.card import Table
from bonecore.clinical.wording import p_value
from bonecore.models.fitted.predictor import class_pairs
from bonecore.studies.arms import Arm
from bonecore.studies.cohort import Cohort
from bonecore.studies.guards import Rules
from bonecore.studies.presets._tables import stability_table
from bonecore.studies.presets.preset import Design, Findings, Preset, Runs
from bonecore.validation.classification import agreement, auc_p_value
from bonecore.validation.discrimination import auc


def _design(cohort: Cohort, arms: Sequence[Arm]) -> Design:
    def findings(runs: Runs) -> Findings:
        yield _pairs(cohort, arms, runs)
        for arm in (arm for arm in arms if arm.kind == "cnn-svm"):
            title = "Kept by the correlation filter and RFECV"
            yield stability_table(title, cohort, runs[arm], cohort.required)

    return Design(arms, findings=findings)


def _pairs(cohort: Cohort, arms: Sequence[Arm], runs: Runs) -> Table:
    classes, lines = cohort.outcome.classes, []
    for low, high in class_pairs(len(classes)):
        for arm in arms:
            either = np.isin(runs[arm].y, (low, high))
            event, chances = runs[arm].y[either] == high, runs[arm].probabilities[:, either] + 1e-12
            risks = chances[..., high] / (chances[..., low] + chances[..., high])
            found = agreement(event.astype(int), (risks >= event.mean()).astype(int), 2)
            lines.append(
                (
                    f"{classes[high]} vs {classes[low]}",
                    arm.label,
                    f"{either.sum():,}",
                    f"{auc(event, risks):.3f}",
                    p_value(auc_p_value(event, risks)),
                    *(
                        f"{x:.3f}"
                        for x in (found.accuracy, found.precision, found.recall, found.f1)
                    ),
                )
            )
    return Table(
        "Pairwise tasks",
        "Among patients in either class. The p-value is Mann-Whitney's, for an AUC above a half. "
        "The class named first is called when its chance is at or above its share of the pair.",
        ("Task", "Model", "Patients", "AUC", "p", "Accuracy", "Precision", "Recall", "F1"),
        tuple(lines),
    )


PRESET = Preset(
    "Rheumatoid arthritis paper",
    "A correlation filter and RFECV, then a CNN-SVM for each pair of classes, beside logistic "
    "regression. Each pair's AUC with its interval and p-value.",
    ("cnn-svm", "logistic"),
    _design,
    rules=Rules(derived=("bmi",), keep_treatments=True),
)
