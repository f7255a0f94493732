"""Findings that more than one paper reports."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from bonecore.bundles.card import Table
from bonecore.studies.arms import Run
from bonecore.studies.cohort import Cohort
from bonecore.validation.classification import Agreement, agreement

MOST_LISTED = 20
CALLING_RULE = (
    "A patient is called a case when the held-out risk is at or above the share of cases, which "
    "is what a threshold of one half means after the classes have been evened out."
)


def calls(run: Run) -> Agreement:
    """By the `CALLING_RULE`."""
    return agreement(run.event.astype(int), (run.risks >= run.event.mean()).astype(int), 2)


def figures_table(title: str, note: str, heading: str, runs: Mapping[str, Run]) -> Table:
    lines = []
    for name, run in runs.items():
        found = calls(run)
        shares = (found.accuracy, found.precision, found.recall, found.f1)
        brier = np.mean((run.risks - run.event) ** 2)
        lines.append((name, f"{run.auc:.3f}", *(f"{x:.3f}" for x in (*shares, brier))))
    columns = (heading, "AUC", "Accuracy", "Precision", "Recall", "F1", "Brier score")
    return Table(title, f"{note} {CALLING_RULE}".strip(), columns, tuple(lines))


def stability_table(
    title: str, cohort: Cohort, run: Run, unselected: Collection[str] = ()
) -> Table:
    """`unselected` inputs are in every model by rule, and are not listed."""
    counts = Counter(name for one in run.traces for name in one.inputs if name not in unselected)
    folds = len(run.traces)
    return Table(
        title,
        f"Inputs were selected afresh in each of {folds} training folds. {len(counts):,} were "
        f"selected at least once, and {sum(n == folds for n in counts.values())} every time.",
        ("Input", "Folds", "Share"),
        tuple(
            (cohort.by_name[name].label, f"{count}", f"{count / folds:.0%}")
            for name, count in counts.most_common(MOST_LISTED)
        ),
    )
