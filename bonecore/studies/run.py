"""Runs a study: every arm through the one engine, then the leaderboard and the findings."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bonecore import __version__
from bonecore.bundles.card import Table
from bonecore.models.registry import IMPUTERS, KINDS, SAMPLERS
from bonecore.studies.arms import Arm, Run
from bonecore.studies.baseline import baseline
from bonecore.studies.cohort import subgroups
from bonecore.studies.columns import listed
from bonecore.studies.plan import Plan, plan_study
from bonecore.studies.queue import Progress
from bonecore.studies.referral import referral
from bonecore.studies.result import Curves, Entry, StudyResult
from bonecore.studies.settings import Settings
from bonecore.validation.bootstrap import auc_of_choosing
from bonecore.validation.classification import average_precision, precision_recall
from bonecore.validation.discrimination import auc_gain
from bonecore.validation.engine import cross_validate
from bonecore.validation.results import Interval
from bonecore.validation.summary import slices_by, summarise

_WORTH_PROCESSES = 10  # planned seconds; for fewer, starting the workers takes longer than it saves


def run_study(
    table: pd.DataFrame, settings: Settings, progress: Progress | None = None, *, jobs: int = 1
) -> StudyResult:
    return run_plan(plan_study(table, settings), progress, jobs=jobs)


def run_plan(plan: Plan, progress: Progress | None = None, *, jobs: int = 1) -> StudyResult:
    """`jobs` folds are fitted at once. An exception from `progress` cancels the study."""
    # One thread leaves the other cores to the dashboard, and on tables this size is no slower.
    with threadpool_limits(1):
        return _Study(plan, progress or (lambda share, what: None), jobs).result()


class _Study:
    def __init__(self, plan: Plan, progress: Progress, jobs: int) -> None:
        self.plan, self.cohort, self.progress = plan, plan.cohort, progress
        self.jobs = jobs if plan.seconds >= _WORTH_PROCESSES else 1
        self.seconds_done = 0.0

    def result(self) -> StudyResult:
        cohort, contenders = self.cohort, self.plan.design.contenders
        runs = {arm: self._run(arm) for arm in self.plan.arms}
        ranked = sorted(contenders, key=lambda arm: -runs[arm].auc.value)
        winner = next((arm for arm in ranked if KINDS[arm.kind].exports), ranked[0])
        name, inputs, estimator = baseline(cohort.encoded, cohort.outcome, cohort.inputs)
        simple = replace(winner, inputs=inputs).dataset(cohort)
        rival = cross_validate(estimator, simple, winner.protocol).probabilities
        shares = np.bincount(cohort.y[cohort.counted]) / len(cohort.counted)
        models = [self._model(arm, runs[arm], (name, rival[:, cohort.counted])) for arm in ranked]
        findings = [*self._treatments(winner, runs[winner]), *self.plan.design.findings(runs)]
        majority = self._entry(
            "majority",
            f"Majority class ({cohort.outcome.classes[shares.argmax()]})",
            "Everyone gets the classes' shares of the sample.",
            np.tile(shares, (1, len(cohort.y), 1)),
        )
        result = StudyResult(
            settings=self.plan.settings,
            date=date.today().isoformat(),
            software=__version__,
            scheme=self.plan.scheme,
            cohort=cohort,
            models=tuple(models),
            baseline=self._entry("baseline", name, "Logistic regression, same folds.", rival),
            majority=majority,
            winner=winner.key,
            winner_auc=self._allowing_for_choice(winner, runs),
            tables=tuple(found for found in findings if isinstance(found, Table)),
            curves=tuple(found for found in findings if isinstance(found, Curves)),
        )
        self.progress(1.0, "Done")
        return result

    def _advance(self, seconds: float, what: str) -> None:
        self.seconds_done += seconds
        self.progress(min(self.seconds_done / self.plan.seconds, 0.99), what)

    def _run(self, arm: Arm) -> Run:
        seconds = arm.seconds_a_fit(self.cohort)
        self._advance(0, arm.label)
        return arm.run(self.cohort, lambda: self._advance(seconds, arm.label), self.jobs)

    def _model(self, arm: Arm, run: Run, rival: tuple[str, np.ndarray]) -> Entry:
        entry = self._entry(arm.key, arm.label, _method(arm), run.every_row, rival)
        self._advance(arm.seconds_a_fit(self.cohort), f"{arm.label}, on all rows")
        if not KINDS[arm.kind].exports:
            return entry
        final = arm.dataset(self.cohort).fit(arm.estimator(self.cohort))
        people = self.cohort.encoded.iloc[self.cohort.counted]
        screening = referral(people, run.y, run.probabilities[0], self.cohort.outcome.classes)
        return replace(entry, predictor=final.predictor_, screening=screening)

    def _entry(
        self,
        key: str,
        label: str,
        method: str,
        probabilities: np.ndarray,
        rival: tuple[str, np.ndarray] | None = None,
    ) -> Entry:
        cohort, counted = self.cohort, probabilities[:, self.cohort.counted]
        ranking = cohort.event, counted[..., -1]
        groups = subgroups(cohort.encoded.iloc[cohort.counted])
        validation = summarise(
            cohort.y[cohort.counted],
            counted,
            cohort.outcome.classes,
            scheme=self.plan.scheme,
            baseline=rival,
            subgroups=slices_by(groups, *ranking) if rival else (),
        )
        if np.ptp(ranking[1]) == 0:
            validation = replace(validation, calibration_slope=None)
        curve, area = precision_recall(*ranking), average_precision(*ranking)
        return Entry(key, label, method, validation, curve, area, probabilities.mean(axis=0))

    def _allowing_for_choice(self, winner: Arm, runs: Mapping[Arm, Run]) -> Interval:
        own, contenders = runs[winner].auc, self.plan.design.contenders
        if len(contenders) == 1:
            return own
        risks = [runs[arm].risks for arm in contenders]
        return lowered(own, auc_of_choosing(self.cohort.event, risks, self.plan.settings.seed))

    def _treatments(self, winner: Arm, run: Run) -> Iterator[Table]:
        names = self.cohort.treatments
        others = tuple(name for name in winner.inputs if name not in names)
        if not names or not others:
            return
        without, both = (
            run if set(inputs) == set(winner.inputs) else self._run(replace(winner, inputs=inputs))
            for inputs in (others, (*others, *names))
        )
        gain = auc_gain(run.event, both.risks, without.risks)
        yield Table(
            "With and without treatments",
            f"{winner.label}, on the same folds. The treatments are {listed(names)}.",
            ("Inputs", "AUC", "Paired difference"),
            (("Without", f"{without.auc:.3f}", ""), ("With", f"{both.auc:.3f}", f"{gain:+.3f}")),
        )


def lowered(figure: Interval, ceiling: float, *, lowest: float = 0.0) -> Interval:
    """The figure with its interval, moved down so as not to be above the ceiling."""
    drop = max(0.0, figure.value - ceiling)
    return Interval(figure.value - drop, max(lowest, figure.low - drop), figure.high - drop)


def _method(arm: Arm) -> str:
    if KINDS[arm.kind].prepares_itself:
        return f"{arm.label}."
    searched = "Its settings are chosen by a nested grid search. " * ("grid" in arm.options)
    return (
        f"{arm.label}. Imputation: {IMPUTERS[arm.imputer]}. Resampling: {SAMPLERS[arm.sampler]}. "
        f"{searched}Probabilities are calibrated on inner folds, at the real prevalence."
    )
