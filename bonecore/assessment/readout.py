"""What a table model says of each patient, with the evidence for it."""

from dataclasses import dataclass
from functools import cache

import pandas as pd

from bonecore.assessment.evidence import Entered, Evidence, evidence
from bonecore.bundles.model import Model
from bonecore.models.fitted.t_score import TScorePredictor
from bonecore.validation.results import Band


@dataclass(frozen=True)
class TScoreEstimate:
    """The median, between the ends of its 80% interval."""

    low: float
    median: float
    high: float


@dataclass(frozen=True)
class Readout:
    probabilities: dict[str, float]  # by the model's classes, from the best to the worst
    evidence: Evidence
    t_score: TScoreEstimate | None
    threshold: float | None  # the risk from which this sex is referred
    band: Band | None  # how that threshold did for this sex and age

    @property
    def risk(self) -> float:
        """The chance of the worst class."""
        return next(reversed(self.probabilities.values()))


def readouts(patients: pd.DataFrame, model: Model) -> list[tuple[Readout | None, str]]:
    """For each row its readout, or None if it cannot be scored, and the model's note on it."""
    screened = model.screen(patients)
    found: list[Readout | None] = [None] * len(patients)
    if screened.scorable.any():
        predictor, rows, screening = model.predictor, screened.rows, model.card.screening
        chances = predictor.probabilities(rows).tolist()
        t_scores = predictor.t_score(rows) if isinstance(predictor, TScorePredictor) else None
        people = patients.reindex(columns=["sex", "age"]).to_numpy(object, na_value=None)
        entered = _entered(screened.numbers)

        @cache
        def backing(
            within: bool, sex: str | None, age: float | None, entered: Entered | None
        ) -> tuple[Evidence, Band | None]:
            band = screening.band(sex, age) if screening and sex and age else None
            found = evidence(
                model.card, within_population=within, sex=sex, age=age, entered=entered
            )
            return found, band

        for scored, row in enumerate(screened.scorable.nonzero()[0]):
            sex, age = people[row]
            age = age if isinstance(age, int | float) else None
            within = bool(screened.within_population[row])
            grounds, band = backing(within, sex, age and age // 1, entered[row])
            found[row] = Readout(
                probabilities=dict(zip(model.classes, chances[scored], strict=True)),
                evidence=grounds,
                t_score=None if t_scores is None else TScoreEstimate(*t_scores[scored].tolist()),
                threshold=screening.thresholds.get(sex) if screening else None,
                band=band,
            )
    return list(zip(found, screened.notes, strict=True))


def _entered(inputs: pd.DataFrame) -> list[Entered | None]:
    given, names = inputs.notna().to_numpy(), inputs.columns
    more = given[:, ~names.isin(("age", "sex", "weight_kg"))].any(axis=1)
    t_score = given[:, names.str.startswith("t_score")].any(axis=1)
    return [
        None if has_t_score else "no T-score" if has_more else "only age, sex and weight"
        for has_more, has_t_score in zip(more, t_score, strict=True)
    ]
