"""The evidence rule: whether a model's answer counts. It is computed from the card, never typed."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from bonecore.bundles.card import AGAINST_FRAX, Card
from bonecore.validation.results import Interval

_LOWEST_AUC_BOUND = 0.6
_FEWEST_EVENTS = 50
_SLOPES = (0.7, 1.4)

Entered = Literal["only age, sex and weight", "no T-score"]


@dataclass(frozen=True)
class Evidence:
    """`reasons` say why the answer is only exploratory, the weightiest first."""

    reasons: tuple[str, ...]
    basis: str  # what the model was tested on, and how it did

    @property
    def validated(self) -> bool:
        return not self.reasons

    @property
    def grade(self) -> str:
        return "validated" if self.validated else "exploratory"

    @property
    def summary(self) -> str:
        """The one line that goes with a result."""
        if self.validated:
            return f"Validated {self.basis}"
        return f"Exploratory, and not counted: {self.reasons[0]}."


def evidence(
    card: Card,
    *,
    within_population: bool = True,
    view: str | None = None,
    sex: str | None = None,
    age: float | None = None,
    simulated: bool = False,
    entered: Entered | None = None,
) -> Evidence:
    """The evidence for a model as a whole or, given more, for one input to it.

    `simulated` is for a generated film, the one input that a simulated model can count for.
    `entered` says what little is known of the patient, so that the AUC quoted is the one for that.
    """
    reasons = ["it learned from simulated patients"] if card.simulated and not simulated else []
    if view and card.view and view != card.view:
        reasons.append(f"it learned from {card.view} films, and this one is {view}")
    if not within_population:
        reasons.append("this patient lies outside the population it learned from")
    if card.is_about_density and card.labels.method != "DXA":
        reasons.append("its labels are not known to come from DXA")
    return Evidence((*reasons, *_weak_figures(card)), _basis(card, sex, age, entered))


def image_evidence(card: Card, view: str, **about: Any) -> Evidence:
    """Whether an image counts towards the estimate: it must also add to the clinical model."""
    found = evidence(card, view=view, **about)
    if card.gain_over_clinical and card.gain_over_clinical.low > 0:
        return found
    reason = "it has not been shown to add to the clinical variables"
    return Evidence((*found.reasons, reason), found.basis)


def card_evidence(card: Card) -> Evidence:
    """For a model as a whole. One that reads films is held to the rule for images."""
    return image_evidence(card, card.view) if card.view else evidence(card)


def _weak_figures(card: Card) -> list[str]:
    figures = card.validation
    auc, slope = figures.auc.get(figures.last_class), figures.calibration_slope
    reasons = []
    if auc and auc.low <= _LOWEST_AUC_BOUND:
        reasons.append(f"its AUC of {auc} is not clearly above {_LOWEST_AUC_BOUND}")
    if auc is None or figures.events < _FEWEST_EVENTS:
        reasons.append(f"it was tested on {figures.events} cases, and {_FEWEST_EVENTS} are needed")
    if slope is not None and not _SLOPES[0] <= slope <= _SLOPES[1]:
        reasons.append(f"its calibration slope of {slope:.2f} is outside {_SLOPES[0]}-{_SLOPES[1]}")
    return reasons


def _basis(card: Card, sex: str | None, age: float | None, entered: Entered | None) -> str:
    figures = card.validation
    cases = f"{figures.events:,} cases"
    band = card.screening.band(sex, age) if card.screening and sex and age else None
    if band:
        cases += f", {band.events:,} of them among {band.label}"
    auc = figures.auc.get(figures.last_class)
    quoted = f": AUC {auc}." if auc else "."
    if entered and (lesser := _auc_with(card, entered)):
        quoted = f": AUC {lesser} with {entered}."
    people = "simulated people" if card.simulated else "people"
    where = "externally" if figures.external else "internally"
    return f"{where} on {figures.n:,} {people} ({cases}){quoted}"


def _auc_with(card: Card, entered: Entered) -> Interval | None:
    """Where the card was also tested with the other inputs withheld."""
    slices = {f"{s.group}: {s.level}": s.auc for s in card.validation.subgroups}
    if entered == "only age, sex and weight":
        return slices.get(f"Entered: {entered}") or slices.get("Entered only: age, sex and weight")
    if f"Entered: {entered}" not in slices or (frax := card.table(AGAINST_FRAX)) is None:
        return None
    # Unlike the subgroup's, this figure allows for the model's having been chosen from several.
    cells = [row[1] for row in frax.rows if row[0] == "Without T-scores"]
    return Interval(*map(float, re.findall(r"[\d.]+", cells[0]))) if cells else None
