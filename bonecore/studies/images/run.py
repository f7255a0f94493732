"""Runs an image study: the patellar protocol, then each image stream fused with the clinical."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bonecore import __version__
from bonecore.clinical.bone_status import CLASSES
from bonecore.clinical.variable import Variable
from bonecore.errors import InputError
from bonecore.imaging.radiomics import describe_feature
from bonecore.models.fcbf_naive_bayes import FcbfNaiveBayes
from bonecore.studies.arms import Arm
from bonecore.studies.cohort import Cohort
from bonecore.studies.guards import FEWEST_PATIENTS, check_folds, guarded
from bonecore.studies.images.export import Provenance, fused_model
from bonecore.studies.images.fusion import FusionStudy
from bonecore.studies.images.measure import Measured, measure
from bonecore.studies.images.result import ImageResult
from bonecore.studies.images.scanners import scanner_check, scanner_names
from bonecore.studies.images.settings import USUAL_INPUTS, Analysis, command
from bonecore.studies.images.sheet import patient_key
from bonecore.studies.images.survey import REASONS, Exclusion, Survey, flow
from bonecore.studies.images.worklist import Worklist
from bonecore.studies.plan import Plan
from bonecore.studies.presets import patellar
from bonecore.studies.queue import Progress
from bonecore.studies.run import run_plan
from bonecore.validation.engine import Protocol

# A fused model is fitted within folds of its own, so it gets the first few repeats alone.
_FUSION_REPEATS = {"texture": 5, "dtct": 1}


def run_image_study(
    survey: Survey,
    worklist: Worklist,
    second: Worklist | None,
    analysis: Analysis,
    progress: Progress,
) -> ImageResult:
    measuring = 0.1 if analysis.dtct else 0.3
    with threadpool_limits(1):
        measured = measure(worklist, second, analysis, _part(progress, 0, measuring))
        return analyse(survey, measured, analysis, _part(progress, measuring, 1))


def analyse(
    survey: Survey, measured: Measured, analysis: Analysis, progress: Progress
) -> ImageResult:
    excluded = (*survey.excluded, *measured.excluded)
    _check_enough(len(measured.films), excluded)
    clinical = _clinical_cohort(survey, measured, analysis)
    lacking = np.delete(np.arange(len(measured.films)), clinical.rows)
    excluded += tuple(Exclusion(measured.films[row].name, "clinical") for row in lacking)
    iccs, repeatability = measured.repeatability()
    stable = iccs.index if analysis.least_icc is None else iccs.index[iccs >= analysis.least_icc]
    if stable.empty:
        raise InputError(f"No feature has an ICC of {analysis.least_icc:g}. Ask for less.")
    texture = measured.features.iloc[clinical.rows][stable].reset_index(drop=True)
    protocol = Protocol("k-fold", analysis.folds, analysis.repeats, analysis.seed)
    streams: dict[str, tuple[Any, Any, int]] = {"texture": (FcbfNaiveBayes(), texture, 5)}
    if measured.crops is not None:
        from bonecore.models.dtct.estimator import Dtct

        streams["dtct"] = Dtct(random_state=analysis.seed), measured.crops[clinical.rows], 3
    ends = [0, 0.15, 0.25, 1] if analysis.dtct else [0, 0.6, 1]
    parts = iter([_part(progress, *span) for span in pairwise(ends)])

    plan = _patellar_plan(clinical, texture, analysis, protocol)
    paper = run_plan(plan, next(parts))
    scanners = scanner_names([measured.films[row].scanner for row in clinical.rows])
    provenance = Provenance(
        survey,
        analysis,
        measured.scale(analysis),
        flow(len(clinical.rows), excluded, len(survey.without_film)),
        *scanner_check(clinical, scanners, replace(protocol, repeats=1)),
        command(survey.intake, analysis, second_reader=measured.second_reader),
    )
    models = {}
    for name, (estimator, seen, inner) in streams.items():
        outer = replace(protocol, repeats=min(protocol.repeats, _FUSION_REPEATS[name]))
        study = FusionStudy(clinical, scanners, Arm(analysis.clinical, clinical.inputs, outer))
        fused = study.run(name, estimator, seen, inner, next(parts))
        models[name] = fused_model(fused, clinical, provenance)
    return ImageResult(
        analysis=analysis,
        models=models,
        excluded=excluded,
        flow=provenance.flow,
        cohort=clinical,
        scanners=provenance.scanners,
        repeatability=repeatability,
        icc={str(name): None if np.isnan(value) else value for name, value in iccs.items()},
        decisions=measured.decisions,
        undated=sum(film.days_to_dxa is None for film in measured.films),
        patellar=(paper.leaderboard, *paper.tables),
        command=provenance.command,
        software=__version__,
    )


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda share, what: progress(start + share * (end - start), what)


def _check_enough(films: int, excluded: tuple[Exclusion, ...]) -> None:
    if films >= FEWEST_PATIENTS:
        return
    message = f"{films} films can be used, and {FEWEST_PATIENTS} patients are needed."
    for reason, count in Counter(exclusion.reason for exclusion in excluded).most_common(1):
        example = next(exclusion for exclusion in excluded if exclusion.reason == reason)
        message += f" {REASONS[reason]}: {count}, such as {example.name}. {example.detail}"
    raise InputError(message.strip())


def _clinical_cohort(survey: Survey, measured: Measured, analysis: Analysis) -> Cohort:
    """Through the guards of any study, so that no T-score slips in among the inputs."""
    rows = [film.row for film in measured.films]
    table = pd.DataFrame([row.values for row in rows]).assign(
        id=[patient_key(row.patient) for row in rows], bone_status=[row.status for row in rows]
    )
    if "age" not in table or table["age"].isna().mean() > 0.5:
        raise InputError("The study needs the patients' ages, in the sheet or the films' headers.")
    inputs = analysis.inputs or tuple(name for name in USUAL_INPUTS if name in table)
    settings = analysis.for_table(tuple(dict.fromkeys(("age", *inputs))))
    cohort = guarded(table, settings, patellar.PRESET.rules)
    if cohort.outcome.classes != CLASSES:
        raise InputError(f"The study needs patients of all three states: {', '.join(CLASSES)}.")
    check_folds(analysis.folds, cohort.y[cohort.counted])
    wording = cohort.labels.description.replace("bone_status", survey.outcome)
    return replace(cohort, labels=replace(cohort.labels, description=wording), t_score=None)


def _patellar_plan(
    clinical: Cohort, texture: pd.DataFrame, analysis: Analysis, protocol: Protocol
) -> Plan:
    features = (Variable(name, describe_feature(name), group="Texture") for name in texture)
    cohort = replace(
        clinical,
        variables=(*clinical.variables, *features),
        numbers=np.hstack([clinical.numbers, texture]),
        inputs=(*clinical.inputs, *texture),
        treatments=(),
    )
    design = patellar.PRESET.design(cohort, [Arm(patellar.KIND, cohort.inputs, protocol)])
    return Plan(analysis.for_table(), patellar.PRESET, cohort, design)
