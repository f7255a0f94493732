"""A fused model as a bundle: its predictor and a card, and neither rows nor file names."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from bonecore import __version__
from bonecore.bundles.build import table_model
from bonecore.bundles.card import Card, Scale, Table
from bonecore.bundles.model import Model
from bonecore.clinical.variable import Variable
from bonecore.imaging.radiomics import describe_feature
from bonecore.models.registry import KINDS
from bonecore.studies.cohort import Cohort
from bonecore.studies.images.fusion import Fused
from bonecore.studies.images.result import STREAMS
from bonecore.studies.images.settings import Analysis
from bonecore.studies.images.survey import Survey

_ANY_SCORE = (-25.0, 0.0)  # a network is surer of its own films, so their range means nothing


@dataclass(frozen=True)
class Provenance:
    survey: Survey
    analysis: Analysis
    scale: Scale
    flow: Table
    scanners: Table
    scanner_predicts: bool
    command: str


def fused_model(fused: Fused, cohort: Cohort, provenance: Provenance) -> Model:
    predictor, survey, analysis = fused.predictor, provenance.survey, provenance.analysis
    names, network = predictor.image.inputs, predictor.network is not None
    mark = "simulated " * survey.simulated
    limits = {
        "It was tested only on the films that it learned from.": True,
        "Texture depends on the detector and its processing: it may not hold on another.": True,
        provenance.scanners.note: provenance.scanner_predicts,
        "Both image streams were tried, and no figure allows for choosing one.": analysis.dtct,
        "It learned from simulated films, and never counts for a real one.": survey.simulated,
    }
    card = Card(
        name=f"{fused.stream}-fusion",
        title=f"{STREAMS[fused.stream]} and clinical variables"
        + " (simulated films)" * survey.simulated,
        trained=date.today().isoformat(),
        intended_use=f"Estimating bone status from a {survey.view} knee film and clinical "
        "variables, in patients and on scanners like those it learned from.",
        method=f"{_image_method(len(names), analysis, network)} Late fusion with "
        f"{KINDS[analysis.clinical].label} on the clinical variables. {predictor.why}",
        data=f"{len(cohort.y):,} {mark}{survey.view} films of {len(cohort.counted):,} {mark}"
        "patients.",
        labels=cohort.labels,
        classes=cohort.outcome.classes,
        validation=fused.validation,
        limits=tuple(limit for limit, applies in limits.items() if applies),
        ranges=dict.fromkeys(names, _ANY_SCORE) if network else {},
        view=survey.view,
        scale=None if network else provenance.scale,
        gain_over_clinical=fused.gain,
        screening=fused.screening,
        tables=(
            *fused.tables,
            provenance.scanners,
            provenance.flow,
            Table("Reproducing it", provenance.command, ("BoneCore",), ((__version__,),)),
        ),
        simulated=survey.simulated,
    )
    labels = (f"Network's score for {name}" for name in card.classes)
    image = map(Variable, names, labels if network else map(describe_feature, names), strict=True)
    model = table_model(
        card,
        predictor,
        fused.rows,
        [*image, *cohort.variables],
        required=(*names, *cohort.required),
        explained=40,
    )
    if "sex" not in cohort.by_name:
        return model
    # Where all were women, sex is no input, and a man is outside the population all the same.
    codes = np.unique(cohort.encoded["sex"].dropna()).astype(int)
    seen = {"sex": tuple(cohort.by_name["sex"].levels[code] for code in codes)}
    return model.with_card(levels=model.card.levels | seen)


def _image_method(features: int, analysis: Analysis, network: bool) -> str:
    if network:
        return "A compact DTCT, trained from scratch on the knee's crop."
    at = f" at {analysis.resample:g} mm a pixel" if analysis.resample else ""
    among = f" with an ICC of {analysis.least_icc:g} or more" if analysis.least_icc else ""
    return f"Naive Bayes on {features} features of the patella{at}, chosen by FCBF from all{among}."
