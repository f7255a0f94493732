"""A study before it starts: its cohort, its arms and how long they will take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bonecore.errors import InputError
from bonecore.models.registry import KINDS
from bonecore.studies.arms import Arm
from bonecore.studies.cohort import Cohort, Guard
from bonecore.studies.columns import column_named
from bonecore.studies.guards import check_folds, check_size, guarded
from bonecore.studies.presets import Design, Preset, preset_named
from bonecore.studies.settings import Settings
from bonecore.validation.engine import Protocol


@dataclass(frozen=True, eq=False)
class Plan:
    settings: Settings
    preset: Preset
    cohort: Cohort
    design: Design

    @property
    def scheme(self) -> str:
        protocol = self.design.contenders[0].protocol
        by = " by patient" if len(self.cohort.counted) < len(self.cohort.y) else ""
        again = f", repeated {protocol.repeats} times" if protocol.repeats > 1 else ""
        return f"Stratified {protocol.folds}-fold cross-validation{by}{again}."

    @property
    def arms(self) -> list[Arm]:
        return list(dict.fromkeys((*self.design.contenders, *self.design.others)))

    @cached_property
    def seconds(self) -> float:
        """A rough estimate, for one core."""
        final = [arm.seconds_a_fit(self.cohort) for arm in self.design.contenders]
        each = [
            arm.seconds_a_fit(self.cohort) * arm.protocol.folds * arm.protocol.repeats
            for arm in self.arms
        ]
        treatments = np.mean(each[: len(final)]) if self.cohort.treatments else 0
        return float(sum(each) + sum(final) + treatments)

    @property
    def duration(self) -> str:
        """Such as "about 4 minutes"."""
        if self.seconds < 45:
            return "under a minute"
        minutes = round(self.seconds / 60)
        if minutes < 90:
            return "about a minute" if minutes == 1 else f"about {minutes} minutes"
        return f"about {round(minutes / 60)} hours"


def columns_needed(table: pd.DataFrame, settings: Settings) -> set[str]:
    """Those about which no question of the table's reading may stay open."""
    inputs, excluded = (
        {column_named(table, name, f"--{option}") for name in getattr(settings, option)}
        for option in ("inputs", "exclude")
    )
    return (inputs or set(table)) - excluded | {column_named(table, settings.outcome, "--outcome")}


def plan_study(table: pd.DataFrame, settings: Settings) -> Plan:
    """Every refusal comes from here, in a moment, and not from a study that has begun."""
    preset = preset_named(settings.protocol)
    if settings.without and not preset.reruns_without:
        raise InputError("--without belongs to the patellar protocol (--protocol patellar).")
    cohort = guarded(table, settings, preset.rules)
    kept = cohort.counted[~cohort.subgroup[cohort.counted]]
    check_size(cohort.outcome, cohort.y[kept], "patients", "The others are in --without.")
    folds = settings.folds or preset.folds
    check_folds(folds, cohort.y[kept])

    width = len(cohort.inputs)
    limits = {
        kind: min(KINDS[kind].most_inputs, preset.most_inputs)
        for kind in settings.kinds or preset.kinds
    }
    kinds = tuple(kind for kind, most in limits.items() if width <= most)
    for kind in (kind for kind in limits if kind not in kinds):
        problem = f"{KINDS[kind].label} takes up to {limits[kind]:,} inputs here, not {width:,}."
        if settings.kinds or not kinds:
            raise InputError(f"{problem} Choose some with --inputs.")
        cohort = cohort.with_guards(Guard("model", f"{problem} It was left out."))
    protocol = Protocol("k-fold", folds, settings.repeats or preset.repeats, settings.seed)
    plain = [
        Arm(
            kind,
            cohort.inputs,
            protocol,
            imputer=settings.imputer or preset.imputer,
            sampler=settings.sampler or preset.sampler,
        )
        for kind in kinds
    ]
    return Plan(settings, preset, cohort, preset.design(cohort, plain))
