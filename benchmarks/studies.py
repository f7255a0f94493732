"""The patellar protocol against Orange, the bootstrap against a loop, and a default study.

BONECORE_ORANGE names the Python of an environment that has Orange3; it is GPL, and not one of ours.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.harness import Comparison, each, seconds
from bonecore.clinical.bone_status import CLASSES
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.imaging.radiomics import FEATURE_NAMES
from bonecore.studies.plan import plan_study
from bonecore.studies.run import run_plan
from bonecore.studies.settings import Settings
from bonecore.validation.bootstrap import bootstrap_interval, counted_auc

_PAPERS_CLASSES = np.repeat([0, 1, 2], [22, 66, 21])
_ORANGE_FOLDS = 30


def run() -> Iterator[object]:
    return each(_patellar, _bootstrap, _default_study)


def _patellar() -> Iterator[Comparison]:
    """One feature set through all 200 folds, as the protocol does for each of its arms."""
    if not (orange := os.environ.get("BONECORE_ORANGE")):
        print("Set BONECORE_ORANGE to compare with Orange.", file=sys.stderr)
        return
    rng, y = np.random.default_rng(0), _PAPERS_CLASSES
    # Like real radiomics: a few dozen factors behind all the features, one of them the class's.
    factors = rng.normal(size=(len(y), 30)) + np.eye(30)[0] * y[:, None]
    X = factors[:, rng.integers(30, size=930)] + 0.5 * rng.normal(size=(len(y), 930))
    table = pd.DataFrame(X, columns=FEATURE_NAMES).assign(bone_status=np.take(CLASSES, y))
    plan = plan_study(table, Settings("bone_status", protocol="patellar"))
    arm = plan.design.contenders[0]
    every = arm.protocol.splits(arm.dataset(plan.cohort))
    splits = every[:_ORANGE_FOLDS]
    with tempfile.TemporaryDirectory() as folder:
        given, answered = Path(folder, "given.npz"), Path(folder, "answered.npz")
        held_out = np.array([np.isin(np.arange(len(y)), test) for *_, test in splits])
        np.savez(given, X=X, y=y, held_out=held_out)
        script = Path(__file__).with_name("_orange.py")
        subprocess.run([orange, "-P", script, given, answered], check=True)
        with np.load(answered) as file:
            theirs = dict(file)

    ours = arm.run(plan.cohort)
    selected = [sorted(map(FEATURE_NAMES.index, trace.inputs)) for trace in ours.traces]
    np.testing.assert_array_equal(selected[: len(splits)], np.sort(theirs["selected"]))
    probabilities = np.vstack([ours.probabilities[repeat, test] for repeat, _, test in splits])
    np.testing.assert_allclose(probabilities, theirs["probabilities"], atol=1e-6)
    taken = seconds(lambda: arm.run(plan.cohort), 3)
    peer = float(theirs["seconds"]) * len(every) / len(splits)
    what = "FCBF and naive Bayes, 109 x 930, 20 x 10 folds, same selections and probabilities"
    yield Comparison(what, taken, peer, f"Orange (from {len(splits)} folds)", 1 / 20)


def _bootstrap() -> Iterator[Comparison]:
    event = _PAPERS_CLASSES == 2
    risks = np.random.default_rng(0).normal(0.6 * event)

    def loop() -> None:
        for rows in np.random.default_rng(0).integers(len(event), size=(500, len(event))):
            roc_auc_score(event[rows], risks[rows])

    ours = seconds(lambda: bootstrap_interval(partial(counted_auc, event, risks), len(event)))
    what = "5,000 bootstrap AUCs of 109 patients"
    yield Comparison(
        what, ours, 10 * seconds(loop, 1), "A loop over scikit-learn (from 500)", 1 / 20
    )


def _default_study() -> Iterator[Comparison]:
    table = simulated_cohort(2000)
    usable = plan_study(table, Settings("bone_status")).cohort.inputs
    settings = Settings("bone_status", inputs=usable[:25])
    ours = seconds(lambda: run_plan(plan_study(table, settings)), 1)
    yield Comparison("A default study, 2,000 rows and 25 inputs", ours, 60, "A minute", 1)
